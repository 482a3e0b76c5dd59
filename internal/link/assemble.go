package link

import (
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/verify"
	"github.com/llptx/llptx/ir"
)

// assemble moves what is live into m, the first input's module, and drops the rest.
func (l *linker) assemble(m *ir.Module) {
	units := l.taken()
	kept := make([][]*ir.Global, len(units))
	for i, u := range units {
		u.module.RemoveGlobals(func(g *ir.Global) bool { return !l.survives(u, g) })
		kept[i] = u.module.Globals()
		for _, g := range kept[i] {
			if l.isHidden(u, g) {
				g.Linkage, g.Visibility, g.DSOLocal, g.Comdat = ir.Internal, ir.DefaultVisibility, true, nil
			} else if g.Linkage.IsLocal() && (l.Internalize || u.Role != Input || l.beaten[g.Comdat]) {
				g.Comdat = nil
			}
		}
	}
	for i, u := range units[1:] {
		for _, g := range kept[i+1] {
			l.adopt(m, g, u)
		}
		m.ModuleAsm += u.module.ModuleAsm
		l.mergeMetadata(m, u)
	}
	if len(units) > 1 {
		unifyComdats(m)
		if verify.Aliases(m, l.diags) {
			unifyAddresses(m)
		}
	}
	dropAnnotations(m, func(g *ir.Global) bool {
		_, live := l.live[g]
		return !live && m.Lookup(g.Name()) != g
	})
}

// survives reports whether g, a global of u, is in the result.
func (l *linker) survives(u *unit, g *ir.Global) bool {
	if _, live := l.live[g]; live {
		return g.Linkage != ir.Appending || l.KeepUnused || l.ir.Len(g.ValueType) > 0
	}
	return l.KeepUnused && !l.Internalize && u.Role == Input && g.IsDeclaration() && isSymbol(g) && l.ir.Global(g.Addr()) == g
}

// isHidden reports whether g, a global of u, becomes internal.
func (l *linker) isHidden(u *unit, g *ir.Global) bool {
	if u.Role == Input && !l.Internalize || !isSymbol(g) || g.IsDeclaration() || l.exported[g] || isHostVariable(g) {
		return false
	}
	// The host may look up any variable in device memory that an input shows and uses.
	return u.Role != Input || g.Kind != ir.Variable || g.Space() == nvvm.Shared ||
		g.Visibility == ir.Hidden || g.Linkage.IsDiscardable()
}

// adopt adds g, a global of u, to m. Of two globals with one name, the local one is renamed.
func (l *linker) adopt(m *ir.Module, g *ir.Global, u *unit) {
	name := g.Name()
	held := m.Lookup(name)
	switch {
	case held == nil || g.Linkage.IsLocal():
		m.Adopt(g)
	case held.Linkage.IsLocal():
		m.Rename(held, "")
		m.Adopt(g)
		m.Rename(held, name)
	case g.Linkage == ir.Appending || held.Linkage == ir.Appending:
		l.appendList(held, g, u)
	case g.IsDeclaration() && held.IsDeclaration() && g.Space() == held.Space():
		if held.Linkage == ir.ExternWeak {
			held.Linkage = g.Linkage
		}
		g.Redirect(held)
	default:
		l.diags.Errorf(g.Pos, "@%s of %s clashes with another module's", name, u.Name).Help("rename one of them")
	}
}

func (l *linker) appendList(list, more *ir.Global, u *unit) {
	if list.Linkage != more.Linkage || l.ir.Elem(list.ValueType) != l.ir.Elem(more.ValueType) {
		l.diags.Errorf(more.Pos, "cannot append @%s of %s, which is %s %s, to that of %s, which is %s %s",
			more.Name(), u.Name, more.Linkage, l.ir.TypeString(more.ValueType),
			l.fileOf(list), list.Linkage, l.ir.TypeString(list.ValueType)).
			Help("give both appending linkage and the same element type")
		return
	}
	setEntries(list, slices.Concat(entries(list), entries(more)))
	if more.Space() == list.Space() {
		more.Redirect(list)
	}
}

// fileOf names the file that g was read from, even after it has been adopted.
func (l *linker) fileOf(g *ir.Global) string {
	if file := l.diags.File(g.Pos); file != nil {
		return file.Name
	}
	return "an earlier module"
}

// unifyComdats leaves m with one comdat of each name.
func unifyComdats(m *ir.Module) {
	byName := make(map[string]*ir.Comdat)
	for _, g := range m.Globals() {
		switch {
		case g.Comdat == nil:
		case byName[g.Comdat.Name] == nil:
			byName[g.Comdat.Name] = g.Comdat
		case byName[g.Comdat.Name] != g.Comdat && g.Linkage.IsLocal():
			g.Comdat = nil
		default:
			g.Comdat = byName[g.Comdat.Name]
		}
	}
}
