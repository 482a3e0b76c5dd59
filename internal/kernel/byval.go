package kernel

import (
	"slices"

	"github.com/llptx/llptx/ir"
)

// byValue returns the type and alignment of a byval parameter.
func byValue(g *ir.Global, i int) (ir.Type, ir.Align) {
	m, attrs := g.Module(), g.AttrsAt(ir.ParamSlot(i))
	byval, _ := m.FindAttr(attrs, ir.AttrByVal)
	if stack, ok := m.FindAttr(attrs, ir.AttrAlignStack); ok {
		return byval.Type, stack.Align()
	}
	align := m.AlignOf(byval.Type)
	if stated, ok := m.FindAttr(attrs, ir.AttrAlign); ok {
		align = max(align, stated.Align())
	}
	return byval.Type, align
}

// giveAddress turns parameter i into a by-value pointer with the same layout, if it is an
// array or struct value, and reports whether it did. Its members become loads, so one set of
// rules covers both ways of passing a struct.
func giveAddress(f *ir.Func, i int) bool {
	g, param := f.Owner, f.Param(i)
	t := f.Type(param)
	if !f.IsAggregate(t) || f.SizeOf(t) == 0 {
		return false
	}
	g.AddAttrs(ir.ParamSlot(i), ir.Attr{Kind: ir.AttrByVal, Type: t})
	_, align := byValue(g, i)

	b := f.Before(f.First(f.Entry()))
	whole := b.Load(t, f.Poison(ir.Ptr), align)
	retype(f, i, whole)

	type part struct {
		load   ir.Value
		offset int64
	}
	for parts := []part{{whole, 0}}; len(parts) > 0; parts = parts[1:] {
		from := parts[0]
		for user := range f.Uses(from.load) {
			if f.Op(user) == ir.ExtractValue {
				offset, at := from.offset+f.PathOffset(f.Type(f.Arg(user, 0)), f.Args(user)[1:]), f.Before(user)
				address := at.Offset(param, offset)
				f.Rewrite(user, ir.Inst{Op: ir.Load, Type: f.Type(user), Align: align.At(offset)}, address)
				parts = append(parts, part{user, offset})
			}
		}
		if f.IsAggregate(f.Type(from.load)) && !f.HasUses(from.load) {
			f.Remove(from.load)
		}
	}
	return true
}

// makeGeneric makes parameter i a generic pointer, if it is by value in another address space.
func makeGeneric(f *ir.Func, i int) {
	if t := f.Type(f.Param(i)); t != ir.Ptr && f.Owner.HasAttr(ir.ParamSlot(i), ir.AttrByVal) {
		b := f.Before(f.First(f.Entry()))
		retype(f, i, b.Cast(ir.AddrSpaceCast, f.Poison(ir.Ptr), t))
	}
}

// retype makes parameter i a generic pointer, and the only operand of an instruction that takes its place.
func retype(f *ir.Func, i int, standIn ir.Value) {
	g, param := f.Owner, f.Param(i)
	params := slices.Clone(f.ParamTypes(g.ValueType))
	params[i] = ir.Ptr
	g.ValueType = f.FuncType(f.Result(g.ValueType), params, f.IsVariadic(g.ValueType))
	f.ReplaceUses(param, standIn)
	f.Edit(param).Type = ir.Ptr
	f.SetArg(standIn, 0, param)
}
