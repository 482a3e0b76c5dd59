package link

import (
	"fmt"
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// The named metadata that means something to the link.
const (
	flagsName    = "llvm.module.flags"
	compileUnits = "llvm.dbg.cu"
)

// flagRule says how two module flags of one name combine, numbered as in the IR.
type flagRule int64

const (
	mustMatch flagRule = iota + 1
	shouldMatch
	require
	override
	appendAll
	appendUnique
	greatest
	least
)

// mergeMetadata adds the named metadata of u to m. Of a library it takes only what
// describes the code that was taken.
func (l *linker) mergeMetadata(m *ir.Module, u *unit) {
	for _, named := range u.module.Named {
		switch {
		case named.Name == flagsName:
			l.mergeFlags(m, u)
		case named.Name == nvvm.AnnotationsName || named.Name == compileUnits:
			m.SetNamedNodes(named.Name, slices.Concat(m.NamedNodes(named.Name), named.Nodes))
		case u.Role == Input:
			m.SetNamedNodes(named.Name, appendNew(l.ir, m.NamedNodes(named.Name), named.Nodes))
		}
	}
}

// markManaged says of each managed variable what its annotation implies: that the host reads and writes it.
func markManaged(m *ir.Module) {
	for g, key := range nvvm.Marks(m) {
		if key == "managed" && g.Init != ir.NoValue {
			g.ExternallyInitialized = true
		}
	}
}

// dropAnnotations removes the entries of !nvvm.annotations that are about dead globals.
func dropAnnotations(m *ir.Module, isDead func(*ir.Global) bool) {
	if nodes := m.NamedNodes(nvvm.AnnotationsName); len(nodes) > 0 {
		m.SetNamedNodes(nvvm.AnnotationsName, slices.DeleteFunc(nodes, func(entry ir.MD) bool {
			g := m.BaseGlobal(m.MDValue(m.MDOperand(entry, 0)))
			return g != nil && isDead(g)
		}))
	}
}

func flagIsSet(m *ir.Module, name string) bool {
	n, _ := m.IntValue(m.MDValue(m.Flag(name)))
	return n != 0
}

// flag is the parts of one module flag.
type flag struct {
	node, name, value ir.MD
	rule              flagRule
}

func readFlag(c *ir.Context, node ir.MD) flag {
	rule, _ := c.IntValue(c.MDValue(c.MDOperand(node, 0)))
	return flag{node: node, rule: flagRule(rule), name: c.MDOperand(node, 1), value: c.MDOperand(node, 2)}
}

func (l *linker) mergeFlags(m *ir.Module, u *unit) {
	c := l.ir
	merged := slices.Clone(m.NamedNodes(flagsName))
	places := make(map[ir.MD]int)
	for i, node := range merged {
		if f := readFlag(c, node); f.rule != require {
			places[f.name] = i
		}
	}
	for _, node := range u.module.NamedNodes(flagsName) {
		f := readFlag(c, node)
		if i, ok := places[f.name]; ok && f.rule != require {
			merged[i] = l.mergeFlag(readFlag(c, merged[i]), f, u)
		} else {
			merged = append(merged, node)
		}
	}
	m.SetNamedNodes(flagsName, merged)
	for _, node := range merged {
		if f := readFlag(c, node); f.rule == require {
			if name := c.MDOperand(f.value, 0); !sameMD(c, m.Flag(c.MDText(name)), c.MDOperand(f.value, 1)) {
				l.diags.Errorf(u.module.Pos, "once %s is linked, the module flag %q lacks the value that %q of %s requires",
					u.Name, c.MDText(name), c.MDText(f.name), l.flagOwner(f.name)).Help(flagHelp)
			}
		}
	}
}

const flagHelp = "compile all the modules with the same options"

// mergeFlag returns the flag that results from held and f, a flag of u.
func (l *linker) mergeFlag(held, f flag, u *unit) ir.MD {
	c := l.ir
	have, _ := c.UintValue(c.MDValue(held.value))
	offered, _ := c.UintValue(c.MDValue(f.value))
	rule := max(held.rule, f.rule)
	report := l.diags.Errorf
	switch {
	case f.rule == override && held.rule != override:
		return f.node
	case held.rule == override && f.rule != override:
		return held.node
	case rule == appendAll:
		return withFlagValue(c, held, c.MDTuple(slices.Concat(operands(c, held.value), operands(c, f.value))...))
	case rule == appendUnique:
		return withFlagValue(c, held, c.MDTuple(appendNew(c, operands(c, held.value), operands(c, f.value))...))
	case rule == greatest && offered > have, rule == least && offered < have:
		return withFlagValue(c, held, f.value)
	case rule == greatest, rule == least, sameMD(c, held.value, f.value):
		return held.node
	case held.rule != mustMatch && rule == shouldMatch:
		report = l.diags.Warnf
	}
	report(u.module.Pos, "the module flag %q has one value in %s and another in %s",
		c.MDText(f.name), l.flagOwner(f.name), u.Name).Help(flagHelp)
	return held.node
}

func withFlagValue(c *ir.Context, f flag, value ir.MD) ir.MD {
	return c.MDTuple(c.MDOperand(f.node, 0), f.name, value)
}

// flagOwner names the first source that came with a flag.
func (l *linker) flagOwner(name ir.MD) string {
	for _, u := range l.taken() {
		if slices.ContainsFunc(u.flags, func(node ir.MD) bool { return l.ir.MDOperand(node, 1) == name }) {
			return u.Name
		}
	}
	return l.inputs[0].Name
}

func operands(c *ir.Context, tuple ir.MD) []ir.MD {
	var all []ir.MD
	for _, field := range c.MDNode(tuple).Fields {
		all = append(all, field.Ref)
	}
	return all
}

// appendNew returns nodes, and those of more that equal none before them.
func appendNew(c *ir.Context, nodes, more []ir.MD) []ir.MD {
	seen := make(map[string]bool)
	all := slices.Clone(nodes)
	for _, node := range nodes {
		seen[mdKey(c, node)] = true
	}
	for _, node := range more {
		if key := mdKey(c, node); !seen[key] {
			seen[key] = true
			all = append(all, node)
		}
	}
	return all
}

func sameMD(c *ir.Context, a, b ir.MD) bool { return a == b || mdKey(c, a) == mdKey(c, b) }

// mdKey is equal for equal strings and constants, and for plain tuples of those.
func mdKey(c *ir.Context, md ir.MD) string {
	if node := c.MDNode(md); node.Kind == ir.MDTuple && !node.Distinct {
		return fmt.Sprint(operands(c, md))
	}
	return fmt.Sprint(md)
}
