package link

import "github.com/llptx/llptx/ir"

// checkLayout refuses a global that keeps a type in memory otherwise than its own module's data
// layout says. Its sizes and byte offsets, which the front end worked out, would be wrong.
func (l *linker) checkLayout(g *ir.Global) {
	u := l.unitOf(g)
	if u == nil || l.target.OverridesLayout {
		return
	}
	if !u.layoutCompared {
		u.layoutCompared, u.isMoved = true, l.ir.MovedTypes(u.module.DataLayout)
	}
	if u.isMoved == nil {
		return
	}
	pos, moved := g.Pos, ir.NoType
	if g.Kind == ir.Variable && u.isMoved(g.ValueType) {
		moved = g.ValueType
	} else if f := g.Body; f != nil {
		for v := range f.Insts() {
			if t := typeInMemory(f, v); t != ir.NoType && u.isMoved(t) {
				pos, moved = f.Pos(v), t
				break
			}
		}
	}
	if moved != ir.NoType {
		l.diags.Errorf(pos, "the data layout of %s puts %s in memory otherwise than the one in use", u.Name, l.ir.TypeString(moved)).
			Help("compile all the modules for the same target, with the same width of pointers")
	}
}

func typeInMemory(f *ir.Func, v ir.Value) ir.Type {
	switch {
	case f.Op(v) == ir.Alloca || f.Op(v) == ir.GEP:
		return f.Inst(v).Elem
	case f.Pointer(v) != ir.NoValue:
		return f.AccessType(v)
	}
	return ir.NoType
}
