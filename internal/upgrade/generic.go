package upgrade

import (
	"slices"

	"github.com/llptx/llptx/ir"
)

// genericRecipe covers the target-independent intrinsics whose parameters have changed.
func (old form) genericRecipe(id ir.Intrinsic) recipe {
	n := len(old.params)
	r := recipe{id: id, result: old.result, declaredEarly: true}
	switch {
	case id.IsLifetimeMarker() && n == 2 && old.result == ir.Void:
		r.operands, r.expand = old.argsExcept(0), markLifetime
		r.declaredEarly = false
	case (id == ir.Ctlz || id == ir.Cttz) && n == 1:
		r.operands = append(old.args(), old.literal(ir.I1, 0))
	case id == ir.ObjectSize && (n == 2 || n == 3):
		r.operands = append(old.args(), old.literal(ir.I1, 0), old.literal(ir.I1, 0))[:4]
	case (id == ir.MemCpy || id == ir.MemMove || id == ir.MemSet) && n == 5:
		r.operands, r.expand = old.argsExcept(3), transferMemory
	case (id == ir.MaskedLoad || id == ir.MaskedGather) && n == 4:
		r.operands, r.expand = old.argsExcept(1), accessMasked
	case (id == ir.MaskedStore || id == ir.MaskedScatter) && n == 4:
		r.operands, r.expand = old.argsExcept(2), accessMasked
	case (id == ir.VarAnnotation || id == ir.PtrAnnotation) && n == 4:
		r.name = overload(old.Context, id.String(), old.params[:2]...)
		r.operands = append(old.args(), operand{typ: old.params[1], constant: old.Zero(old.params[1])})
	default:
		return recipe{}
	}
	return r
}

// markLifetime drops the size from a lifetime marker. Today's markers take the alloca
// itself, and one that names anything else has no modern form.
func markLifetime(s *site) ir.Value {
	f, object := s.F, s.args[1]
	for steps := 0; steps < ir.MaxNesting && keepsAddress(f, object); steps++ {
		object = f.Arg(object, 0)
	}
	switch {
	case f.Op(object) != ir.Alloca:
		return ir.NoValue
	case f.Type(object) != f.Type(s.args[1]):
		return s.Intrinsic(s.id, ir.Void, object)
	}
	return s.Call(s.declared(), object)
}

func keepsAddress(f *ir.Func, v ir.Value) bool {
	op := f.Op(v)
	return op == ir.BitCast || op == ir.AddrSpaceCast || op == ir.GEP && f.AllZero(f.Args(v)[1:])
}

// transferMemory moves the alignment of memcpy, memmove or memset from an argument to the pointers.
func transferMemory(s *site) ir.Value {
	f, call := s.F, s.callSuccessor()
	sets := slices.Clone(f.Slots(f.Inst(s.call).Attrs))
	if dropped := int(ir.ParamSlot(3)); dropped < len(sets) {
		sets = slices.Delete(sets, dropped, dropped+1)
	}
	f.Edit(call).Attrs = f.AttrList(sets...)
	s.alignParam(call, 0, s.alignment(3))
	if s.id != ir.MemSet {
		s.alignParam(call, 1, s.alignment(3))
	}
	return call
}

// accessMasked moves the alignment of a masked access from an argument to the pointer.
func accessMasked(s *site) ir.Value {
	f, call := s.F, s.callSuccessor()
	pointer, value := 0, call
	if s.id == ir.MaskedStore || s.id == ir.MaskedScatter {
		pointer, value = 1, s.args[0]
	}
	align := s.alignment(pointer + 1)
	if align == ir.NoAlign {
		align = f.AlignOf(f.Scalar(f.Type(value)))
	}
	s.alignParam(call, pointer, align)
	f.Edit(call).Flags = f.Flags(s.call) & (ir.Tail | ir.NoTail)
	f.SetAttached(call, f.Attached(s.call))
	return call
}

func (s *site) alignParam(call ir.Value, i int, align ir.Align) {
	if f, slot := s.F, ir.ParamSlot(i); align != ir.NoAlign {
		in := f.Edit(call)
		in.Attrs = f.WithAttrsAt(in.Attrs, slot, f.AddAttrs(f.AttrsAt(in.Attrs, slot), ir.AlignAttr(align)))
	}
}
