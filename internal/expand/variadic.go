package expand

import (
	"slices"

	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// On NVPTX a caller packs its variable arguments into a buffer, each at its own alignment, and
// passes the buffer's address as one last argument. A va_list is a pointer into that buffer.

// Variadics gives each variadic function its last parameter. Until [Early] or [Pass] has rewritten
// the calls they do not match their callees, so nothing in between may reason about calls.
var Variadics = pass.Pass{Name: "expand-variadics", Module: func(_ *pass.Run, m *ir.Module) {
	for _, g := range m.Globals() {
		if g.Kind != ir.Variable && g.Intrinsic() == ir.NotIntrinsic && m.Kind(g.ValueType) == ir.FuncKind && m.IsVariadic(g.ValueType) {
			addBufferParameter(g)
		}
	}
}}

func withBuffer(c *ir.Context, signature ir.Type) ir.Type {
	return c.FuncType(c.Result(signature), append(slices.Clone(c.ParamTypes(signature)), ir.Ptr), false)
}

func addBufferParameter(g *ir.Global) {
	g.ValueType = withBuffer(g.Module().Context, g.ValueType)
	m := g.Module()
	g.Attrs = m.WithAttrsAt(g.Attrs, ir.FuncSlot, m.DropAttrs(g.AttrsAt(ir.FuncSlot), isMemoryAttr))
	if g.Body == nil {
		return
	}
	f := new(ir.Cloner).CloneBody(g, g.Body)
	for v := range f.Insts() {
		if f.Intrinsic(v) == ir.VAStart {
			b := f.Before(v)
			b.Store(f.Param(f.NumParams()-1), f.Arg(v, 0), ir.NoAlign)
			f.Remove(v)
		}
	}
}

// variadicCall packs the variable arguments of a call.
func variadicCall(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	in, args := *f.Inst(v), f.CallArgs(v)
	fixed := len(f.ParamTypes(in.Elem))
	layout := make([]ir.Type, len(args)-fixed)
	for i, arg := range args[fixed:] {
		layout[i] = f.Type(arg)
		if byValue, ok := f.CallAttr(v, ir.ParamSlot(fixed+i), ir.AttrByVal); ok {
			layout[i] = byValue.Type
		}
	}
	buffer := f.Zero(ir.Ptr)
	if len(layout) > 0 {
		t := f.StructType(layout...)
		slot := b.Slot(t, ir.NoAlign)
		b.Intrinsic(ir.LifetimeStart, ir.Void, slot) // so that the buffers of many calls share memory
		after := f.Before(f.Next(v))
		after.Intrinsic(ir.LifetimeEnd, ir.Void, slot)
		for i, arg := range args[fixed:] {
			address, align := b.Offset(slot, f.OffsetOf(t, i)), f.AlignOf(t).At(f.OffsetOf(t, i))
			if f.CallHasAttr(v, ir.ParamSlot(fixed+i), ir.AttrByVal) {
				b.Transfer(ir.MemCpy, 0, address, arg, f.StoreSize(layout[i]), align, f.ArgAlign(v, fixed+i))
			} else {
				b.Store(arg, address, align)
			}
		}
		buffer = b.Cast(ir.AddrSpaceCast, slot, ir.Ptr)
	}
	// What the call said of its memory, or of being a tail call, knew nothing of the buffer.
	sets := slices.Clone(f.Slots(in.Attrs))
	sets = sets[:min(len(sets), int(ir.ParamSlot(fixed)))]
	if len(sets) > 0 {
		sets[ir.FuncSlot] = f.DropAttrs(sets[ir.FuncSlot], isMemoryAttr)
	}
	in.Elem, in.Attrs, in.Flags = withBuffer(f.Context, in.Elem), f.AttrList(sets...), in.Flags&^(ir.Tail|ir.MustTail)
	return b.Emit(in, append(slices.Clone(args[:fixed]), buffer, f.Callee(v))...)
}

func isMemoryAttr(a ir.Attr) bool { return a.Kind == ir.AttrMemory }

// nextArgument does va_arg.
func nextArgument(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	list, t := f.Arg(v, 0), f.Type(v)
	address := b.Load(ir.Ptr, list, ir.NoAlign)
	if align := f.AlignOf(t).Bytes(); align > 1 {
		address = b.Apply(ir.PtrMask, b.WrappingOffset(address, align-1), f.Int(f.IndexType(ir.Ptr), -align))
	}
	b.Store(b.WrappingOffset(address, f.SizeOf(t)), list, ir.NoAlign)
	return b.Load(t, address, ir.NoAlign)
}

func copyArgumentList(b *lower.Builder, v ir.Value) ir.Value {
	b.Store(b.Load(ir.Ptr, b.F.Arg(v, 1), ir.NoAlign), b.F.Arg(v, 0), ir.NoAlign)
	return ir.NoValue
}
