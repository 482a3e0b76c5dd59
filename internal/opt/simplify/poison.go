package simplify

import (
	"slices"

	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/ir"
)

// poisonDepth bounds the search of neverPoison.
const poisonDepth = 3

// neverPoison reports whether v is known to be neither poison nor undef.
func (s *simplifier) neverPoison(v ir.Value, depth int) bool {
	f := s.f
	in, args := f.Inst(v), f.Args(v)
	switch op := f.Op(v); op {
	case ir.ConstInt, ir.ConstFloat, ir.ConstZero, ir.ConstData, ir.GlobalAddr, ir.Freeze, ir.Alloca:
		return true
	case ir.Param:
		return f.Owner.HasAttr(ir.ParamSlot(f.ParamIndex(v)), ir.AttrNoUndef)
	case ir.Load:
		return f.Attached(v).Find(ir.AttachNoUndef) != ir.NoMD
	case ir.Call:
		return f.CallHasAttr(v, ir.ResultSlot, ir.AttrNoUndef)
	case ir.Shl, ir.LShr, ir.AShr:
		if amount, ok := s.constant(args[1]); !ok || uint64(amount) >= uint64(s.width(in.Type)) {
			return false
		}
	case ir.FPToSI, ir.FPToUI, ir.ExtractElement, ir.InsertElement, ir.ShuffleVector:
		return false
	default:
		if !op.IsComputation() && op != ir.ConstAggregate {
			return false
		}
	}
	return depth > 0 && in.Flags&ir.PoisonFlags == 0 && len(args) <= maxPhiInputs &&
		!slices.ContainsFunc(args, func(arg ir.Value) bool { return !s.neverPoison(arg, depth-1) })
}

// standIn returns v in a form that may also take the place of an undefined value. Undef may
// become any value but poison, and a freeze costs no instruction.
func (s *simplifier) standIn(v, undefined ir.Value) ir.Value {
	if s.f.Op(undefined) != ir.Undef || s.neverPoison(v, poisonDepth) {
		return v
	}
	if s.f.Kind(s.f.Scalar(s.f.Type(v))) == ir.PtrKind {
		return ir.NoValue // a freeze would hide the pointer's object
	}
	return s.build.Freeze(v)
}

// undefinedOperand passes poison on, and takes undef to be zero where it cannot be passed on.
func (s *simplifier) undefinedOperand(e term) ir.Value {
	f := s.f
	switch {
	case f.Op(e.x) == ir.Poison || f.Op(e.y) == ir.Poison:
		return f.Poison(e.t)
	case fold.KeepsUndef(e.op):
		return f.Undef(e.t)
	case f.IsUndef(e.x):
		f.SetArg(e.v, 0, f.Zero(f.Type(e.x)))
	default:
		f.SetArg(e.v, 1, f.Zero(f.Type(e.y)))
	}
	return e.v
}
