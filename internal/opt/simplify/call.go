package simplify

import (
	"math"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/ir"
)

func (s *simplifier) call(v ir.Value) ir.Value {
	f := s.f
	id := f.Intrinsic(v)
	if id == ir.NotIntrinsic {
		return ir.NoValue
	}
	e := s.term(v)
	switch id {
	case ir.OtherIntrinsic:
		return s.targetCall(e)
	case ir.Expect, ir.ExpectWithProbability, ir.SSACopy, ir.LaunderInvariantGroup, ir.StripInvariantGroup:
		return e.x
	case ir.Assume:
		s.assume(e)
	case ir.MemCpy, ir.MemCpyInline, ir.MemMove, ir.MemSet, ir.MemSetInline:
		if f.Arg(v, 3) == ir.False && (f.IsZero(f.Arg(v, 2)) || e.x == e.y) {
			s.remove(v)
		}
	case ir.FAbs:
		if x := s.term(e.x); x.op == ir.FNeg || f.Intrinsic(e.x) == ir.FAbs || f.Intrinsic(e.x) == ir.CopySign {
			return s.copyWith(v, 0, x.x)
		}
		return when(f.Op(e.x) == ir.UIToFP, e.x)
	case ir.FMA, ir.FMulAdd:
		return s.multiplyAdd(e, f.Arg(v, 2))
	case ir.MinNum, ir.MaxNum, ir.Minimum, ir.Maximum:
		return when(e.x == e.y, e.x)
	default:
		if width := s.width(f.Type(e.x)); width != 0 {
			return s.integerCall(e, id, width)
		}
	}
	return ir.NoValue
}

func (s *simplifier) assume(e term) {
	if e.x != ir.True {
		s.facts.Assume(e.x, true)
	} else if s.f.Bundles(e.v) == nil {
		s.remove(e.v)
	}
}

// targetCall turns an nvvm intrinsic into the generic operation that the other rules know.
func (s *simplifier) targetCall(e term) ir.Value {
	f := s.f
	in := nvvm.Called(f, e.v)
	if in == nil || in.NumArgs() == 0 || in.Effects&^nvvm.Speculatable != 0 {
		return ir.NoValue
	}
	generic, ok := s.folder.Equivalent(in, f.Type(e.x))
	switch {
	case !ok:
		return ir.NoValue
	case generic.Op == ir.Call:
		return s.build.Intrinsic(generic.Intrinsic, e.t, f.CallArgs(e.v)...)
	}
	return s.build.Emit(ir.Inst{Op: generic.Op, Type: e.t}, f.CallArgs(e.v)...)
}

func (s *simplifier) multiplyAdd(e term, addend ir.Value) ir.Value {
	if c, ok := s.float(addend); ok && c == 0 && e.flags.Has(ir.Contract) && (math.Signbit(c) || e.flags.Has(ir.NoSignedZeros)) {
		return s.binary(ir.FMul, e.flags&ir.FastMath, e.x, e.y)
	}
	return ir.NoValue
}

func (s *simplifier) integerCall(e term, id ir.Intrinsic, width int) ir.Value {
	f := s.f
	if pred, ok := fold.MinMaxPredicate(id); ok {
		return s.extreme(e, id, pred)
	}
	if op, signed, ok := fold.CheckedOp(id); ok && op != ir.Shl {
		return s.checked(e, op, signed, width)
	}
	switch id {
	case ir.Abs:
		if b := s.bounds(e.x); b.NonNegative() {
			return e.x
		} else if b.Max <= 0 {
			return s.negate(e.x)
		}
	case ir.BSwap, ir.BitReverse:
		if f.Intrinsic(e.x) == id {
			return f.Arg(e.x, 0)
		}
	case ir.Ctlz, ir.Cttz:
		if e.y == ir.False && s.bounds(e.x).NonZero() {
			return s.copyWith(e.v, 1, ir.True)
		}
	case ir.FShl, ir.FShr:
		return s.funnel(e, id == ir.FShl, width)
	}
	return ir.NoValue
}

// extreme simplifies a minimum or maximum, which is its first operand when pred holds.
func (s *simplifier) extreme(e term, id ir.Intrinsic, pred ir.Predicate) ir.Value {
	if with := s.winner(pred, e.x, e.y); with != ir.NoValue {
		return with
	}
	switch x := s.term(e.x); {
	case e.x.IsConst() && !e.y.IsConst():
		return s.intrinsic(id, e.y, e.x)
	case s.f.Intrinsic(e.x) != id:
	case x.other(e.y) != ir.NoValue:
		return e.x
	case x.hasConst && e.hasConst:
		return s.intrinsic(id, x.x, s.intrinsic(id, x.y, e.y))
	}
	return ir.NoValue
}

// checked makes plain arithmetic of an operation that saturates or reports overflow, if it
// cannot overflow, or if one comparison of its operands tells when it does.
func (s *simplifier) checked(e term, op ir.Op, signed bool, width int) ir.Value {
	f, flag := s.f, wrapFlag(signed)
	if e.x.IsConst() && op != ir.Sub {
		e.x, e.y = e.y, e.x
	}
	if !analysis.NoWrap(op, s.bounds(e.x), s.bounds(e.y), width).Has(flag) &&
		(op != ir.Sub || signed || s.facts.Decide(ir.UGE, e.x, e.y) != ir.True) {
		if f.Kind(e.t) != ir.StructKind {
			return ir.NoValue
		}
		overflows := s.overflowTest(op, signed, e.x, e.y, width)
		if overflows == ir.NoValue {
			return ir.NoValue
		}
		return s.build.Insert(s.build.Insert(f.Poison(e.t), s.binary(op, 0, e.x, e.y), 0), overflows, 1)
	}
	result := s.binary(op, flag, e.x, e.y)
	if f.Kind(e.t) != ir.StructKind {
		return result
	}
	return s.build.Insert(f.Zero(e.t), result, 0)
}

// overflowTest returns the one comparison that says whether x op y overflows, or NoValue.
func (s *simplifier) overflowTest(op ir.Op, signed bool, x, y ir.Value, width int) ir.Value {
	all := analysis.Unbounded(width)
	switch c, isConst := s.constant(y); {
	case op == ir.Sub && !signed:
		return s.compare(ir.ULT, x, y)
	case !isConst || c == 0 || op == ir.Mul && signed:
		return ir.NoValue
	case op == ir.Mul:
		return s.compareInt(ir.UGT, x, int64(analysis.LowBits(width)/(uint64(c)&analysis.LowBits(width))))
	case !signed:
		return s.compareInt(ir.UGT, x, ^c)
	case op == ir.Add && c > 0:
		return s.compareInt(ir.SGT, x, all.Max-c)
	case op == ir.Add:
		return s.compareInt(ir.SLT, x, all.Min-c)
	case c > 0:
		return s.compareInt(ir.SLT, x, all.Min+c)
	default:
		return s.compareInt(ir.SGT, x, all.Max+c)
	}
}

// funnel simplifies a funnel shift by a constant.
func (s *simplifier) funnel(e term, left bool, width int) ir.Value {
	f := s.f
	c, ok := s.constant(f.Arg(e.v, 2))
	amount := int64(uint64(c) & analysis.LowBits(width) % uint64(width))
	switch {
	case !ok:
		return ir.NoValue
	case amount == 0 && left:
		return e.x
	case amount == 0:
		return e.y
	case !left:
		amount = int64(width) - amount
	}
	switch {
	case f.IsZero(e.y):
		return s.withInt(ir.Shl, 0, e.x, amount)
	case f.IsZero(e.x):
		return s.withInt(ir.LShr, 0, e.y, int64(width)-amount)
	case !left:
		return s.intrinsic(ir.FShl, e.x, e.y, f.Int(e.t, amount))
	}
	return ir.NoValue
}
