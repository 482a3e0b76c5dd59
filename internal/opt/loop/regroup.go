package loop

import (
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// regroup brings together the invariant operands of two steps, and computes them in the preheader:
//
//	(i + a) + b         ; becomes i + (a + b)
//	gep p, (i + a)      ; becomes gep (gep p, a), i
//	gep (gep p, i), a   ; likewise
//
// Wrapping arithmetic is associative, so only the promises of the steps are lost. Constants
// stay where they are, to be folded into addresses.
func (e *editor) regroup(v ir.Value) {
	f := e.f
	in := *f.Inst(v)
	isStep := in.Op == ir.GEP && len(f.Args(v)) == 2 && f.Kind(in.Type) == ir.PtrKind && f.Type(f.Arg(v, 1)) == f.IndexType(in.Type)
	// A 32-bit sum needs its nsw to be widened in an address.
	if !isStep && (in.Op > ir.Xor || !in.Op.IsCommutative() || in.Flags.Has(ir.NoSignedWrap) && in.Type != ir.I64) {
		return
	}
	inner, fixed := e.varyingAndFixed(v)
	if !f.HasOneUse(inner) || f.Op(inner) == ir.Phi || len(f.Args(inner)) != 2 || e.loops.Of(f.BlockOf(inner)) != e.id {
		return
	}
	varying, other := e.varyingAndFixed(inner)
	if varying == ir.NoValue || f.Op(other) == ir.ConstInt {
		return
	}
	before := f.Before(f.Last(e.preheader))
	before.Loc, before.Pos, in.Flags = in.Loc, in.Pos, 0
	switch first := *f.Inst(inner); {
	case !isStep && first.Op == in.Op && !fixed.IsConst():
		f.Rewrite(v, in, varying, before.Emit(in, other, fixed))
	case isStep && first.Op == ir.Add:
		f.Rewrite(v, in, before.Emit(in, fixed, other), varying)
	case isStep && first.Op == ir.GEP && other == f.Arg(inner, 0) && !fixed.IsConst():
		first.Flags = 0
		f.Rewrite(v, first, before.Emit(in, other, fixed), varying)
	default:
		return
	}
	f.Remove(inner)
	e.changed |= pass.Insts
}

// varyingAndFixed returns the two operands of v, if just one is invariant, and otherwise NoValue.
func (e *editor) varyingAndFixed(v ir.Value) (varying, fixed ir.Value) {
	x, y := e.f.Arg(v, 0), e.f.Arg(v, 1)
	switch {
	case e.invariant(x) == e.invariant(y):
		return ir.NoValue, ir.NoValue
	case e.invariant(x):
		return y, x
	}
	return x, y
}
