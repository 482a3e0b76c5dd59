package verify

import (
	"math/bits"

	"github.com/llptx/llptx/ir"
)

// checkMemory checks the instructions from alloca to va_arg.
func (v *verifier) checkMemory(in *ir.Inst, types []ir.Type) bool {
	op, t := in.Op, in.Type
	if in.Align > maxAlign {
		return v.failf("%s has an alignment above the limit of 4 GiB", op)
	}
	switch op {
	case ir.Alloca:
		return v.checkObject("the stack slot", in.Elem) && v.need(v.Kind(types[0]) == ir.IntKind, op, "an integer count", types[0]) &&
			v.checkPointer(op, t)
	case ir.Load:
		return v.checkPointer(op, types[0]) && v.checkSized("the loaded value", t) && v.checkAccess(in, t, ir.Release)
	case ir.Store:
		return v.checkPointer(op, types[1]) && v.checkSized("the stored value", types[0]) &&
			v.checkAccess(in, types[0], ir.Acquire) && v.expectResult(t, ir.Void)
	case ir.Fence:
		return v.checkOrdering(in, in.Order, in.Order >= ir.Acquire) && v.expectResult(t, ir.Void)
	case ir.CmpXchg:
		return v.checkPointer(op, types[0]) && v.checkExchange(in, types)
	case ir.AtomicRMW:
		return v.checkPointer(op, types[0]) && v.checkUpdate(in, types[1]) && v.expectResult(t, types[1])
	default:
		return v.checkPointer(op, types[0]) && v.checkSized("the argument", t)
	}
}

func (v *verifier) checkPointer(op ir.Op, t ir.Type) bool {
	return t == ir.Ptr || v.need(v.Kind(t) == ir.PtrKind, op, "a pointer", t)
}

// checkAccess checks a load or store, which cannot have the ordering unfit or one that includes it.
func (v *verifier) checkAccess(in *ir.Inst, t ir.Type, unfit ir.Ordering) bool {
	return in.Order == ir.NotAtomic ||
		v.checkOrdering(in, in.Order, in.Order != unfit && in.Order != ir.AcqRel) && v.checkAtomicType(in.Op, t)
}

func (v *verifier) checkOrdering(in *ir.Inst, order ir.Ordering, allowed bool) bool {
	switch {
	case order == ir.NotAtomic || order > ir.SeqCst:
		v.errorf("%s has no valid memory ordering", in.Op).Help("seq_cst is always allowed")
	case !allowed:
		v.errorf("%s cannot have the ordering %s", in.Op, order).Help("seq_cst is always allowed")
	default:
		return v.HasSyncScope(in.Scope) || v.failf("%s has a synchronisation scope without a name", in.Op)
	}
	return false
}

func (v *verifier) checkAtomicType(op ir.Op, t ir.Type) bool {
	width := v.Bits(t)
	return v.need(width >= 8 && bits.OnesCount(uint(width)) == 1, op, "an atomic value whose size is a power of two bytes", t)
}

func (v *verifier) checkExchange(in *ir.Inst, types []ir.Type) bool {
	t, fields := types[1], v.Fields(in.Type)
	return v.need(v.Kind(t) == ir.IntKind || v.Kind(t) == ir.PtrKind, in.Op, "an integer or pointer", t) &&
		v.checkAtomicType(in.Op, t) && v.expect("the new value", types[2], t) &&
		v.checkOrdering(in, in.Order, in.Order >= ir.Monotonic) &&
		v.checkOrdering(in, in.FailOrder, in.FailOrder == ir.Monotonic || in.FailOrder == ir.Acquire || in.FailOrder == ir.SeqCst) &&
		v.need(v.Kind(in.Type) == ir.StructKind && len(fields) == 2 && fields[0] == t && fields[1] == ir.I1,
			in.Op, "a result of the old value and an i1", in.Type)
}

func (v *verifier) checkUpdate(in *ir.Inst, t ir.Type) bool {
	if in.RMW >= ir.NumRMWOps {
		return v.failf("atomicrmw has an unknown operation")
	}
	fits, wanted := v.Kind(t) == ir.IntKind, "an integer"
	switch {
	case in.RMW == ir.RMWXchg:
		fits, wanted = v.Kind(t) <= ir.PtrKind, "an integer, float or pointer"
	case in.RMW.IsFloat():
		fits, wanted = v.laneKind(t) == ir.FloatKind, "a float or a vector of floats"
	}
	if !fits {
		v.errorf("atomicrmw %s needs %s, not %s", in.RMW, wanted, v.spell(t)).Help("use an operation for that type, or a cmpxchg loop")
		return false
	}
	return v.checkAtomicType(in.Op, t) && v.checkOrdering(in, in.Order, in.Order >= ir.Monotonic)
}
