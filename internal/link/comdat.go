package link

import "github.com/llptx/llptx/ir"

// chooseComdats picks one of the inputs' comdats of each name, and marks the others beaten.
func (l *linker) chooseComdats() {
	chosen := make(map[string]*ir.Global) // a member of each
	l.beaten = make(map[*ir.Comdat]bool)
	for _, u := range l.inputs {
		for _, g := range u.module.Globals() {
			if g.Comdat == nil || l.beaten[g.Comdat] {
				continue
			}
			held := chosen[g.Comdat.Name]
			switch {
			case held == nil:
				chosen[g.Comdat.Name] = g
			case held.Comdat == g.Comdat || g.Comdat.Selection == "nodeduplicate" || isLocalGroup(g) || isLocalGroup(held):
			case l.comdatDisplaces(g, held):
				l.beaten[held.Comdat], chosen[g.Comdat.Name] = true, g
			default:
				l.beaten[g.Comdat] = true
			}
		}
	}
}

// leader returns the global that the comdat of g is named after, or nil.
func leader(g *ir.Global) *ir.Global { return g.Module().Lookup(g.Comdat.Name) }

// isLocalGroup reports whether the comdat of g is named after something private to its module.
func isLocalGroup(g *ir.Global) bool { return leader(g) != nil && leader(g).Linkage.IsLocal() }

// comdatDisplaces reports whether the comdat of g is chosen over that of held, an earlier one.
func (l *linker) comdatDisplaces(g, held *ir.Global) bool {
	var sizes [2]int64
	var contents [2]ir.Value
	for i, member := range [...]*ir.Global{g, held} {
		if key := leader(member); key != nil && key.Kind == ir.Variable {
			sizes[i], contents[i] = l.ir.SizeOf(key.ValueType), key.Init
		}
	}
	rule, heldRule := g.Comdat.Selection, held.Comdat.Selection
	isLoose := func(rule string) bool { return rule == "any" || rule == "largest" }
	var fault string
	switch {
	case isLoose(rule) && isLoose(heldRule):
		return (rule == "largest" || heldRule == "largest") && sizes[0] > sizes[1]
	case rule != heldRule:
		fault = "selection kind"
	case sizes[0] != sizes[1]:
		fault = "size"
	case rule == "exactmatch" && contents[0] != contents[1]:
		fault = "content"
	default:
		return false
	}
	l.diags.Errorf(g.Pos, "the comdat $%s has one %s in %s and another in %s",
		g.Comdat.Name, fault, l.unitOf(held).Name, l.unitOf(g).Name).Help("build both from the same source")
	return false
}

// groupComdats records the members of the comdats of m that have more than their leader,
// since such a group is kept whole.
func groupComdats(groups map[*ir.Comdat][]*ir.Global, m *ir.Module) map[*ir.Comdat][]*ir.Global {
	for _, g := range m.Globals() {
		if g.Comdat == nil || g.Comdat.Name == g.Name() {
			continue
		}
		if groups == nil {
			groups = make(map[*ir.Comdat][]*ir.Global)
		}
		members := groups[g.Comdat]
		if key := leader(g); members == nil && key != nil && key.Comdat == g.Comdat {
			members = append(members, key)
		}
		groups[g.Comdat] = append(members, g)
	}
	return groups
}
