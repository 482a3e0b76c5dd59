package simplify

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/ir"
)

func (s *simplifier) comparison(e term) ir.Value {
	f := s.f
	if e.x == e.y {
		return s.truth(e.t, fold.Holds(e.pred, 0))
	}
	if known := s.facts.Decide(e.pred, e.x, e.y); known != ir.NoValue {
		return s.truth(e.t, known == ir.True)
	}
	t := f.Type(e.x)
	if s.narrowing && t == ir.I64 {
		if with := s.narrowComparison(e); with != ir.NoValue {
			return with
		}
	}
	switch width := s.width(t); {
	case width == 1 && e.hasConst:
		// The result depends on x, or it would have been decided.
		if s.folder.Compare(e.pred, ir.True, ir.Bool(e.c != 0)) == ir.True {
			return e.x
		}
		return s.not(e.x)
	case width != 0 && e.hasConst:
		return s.compareConstant(e, width)
	case width != 0:
		return s.compareVariables(e)
	case f.Kind(t) == ir.PtrKind:
		return s.comparePointers(e)
	}
	return ir.NoValue
}

// compareConstant simplifies a comparison that the bounds do not decide, so its constant is at no extreme that would.
func (s *simplifier) compareConstant(e term, width int) ir.Value {
	if id := s.f.Intrinsic(e.x); id == ir.SCmp || id == ir.UCmp {
		return s.compareOrder(e, id == ir.SCmp)
	}
	if e.pred.IsEquality() {
		return s.equalsConstant(e, s.sum(e.x), width)
	}
	signed, outcomes := e.pred.IsSigned(), e.pred.Outcomes()
	step := int64(1) // from the constant towards the values that satisfy the comparison
	if outcomes&ir.Less != 0 {
		step = -1
	}
	if outcomes&ir.Equal != 0 {
		return s.compareInt((outcomes &^ ir.Equal).Predicate(signed), e.x, e.c-step)
	}
	b, nearest := s.bounds(e.x), analysis.SignExtend(uint64(e.c+step), width)
	switch {
	case e.pred == ir.SLT && e.c == 0 && s.arrivesNonNegative(e.x):
		return s.f.Zero(e.t)
	case b.Outcomes(analysis.Exactly(nearest), signed, width)&outcomes == 0:
		return s.compareInt(ir.EQ, e.x, nearest)
	case b.Outcomes(analysis.Exactly(e.c), signed, width)&^(outcomes|ir.Equal) == 0:
		return s.compareInt(ir.NE, e.x, e.c)
	case !signed && uint64(min(e.c, nearest)) < 1<<min(b.TrailingZeros(), width-1) && e.c >= 0 && nearest >= 0:
		if step < 0 { // the only value below the constant is zero
			return s.compareInt(ir.EQ, e.x, 0)
		}
		return s.compareInt(ir.NE, e.x, 0)
	}
	switch x := s.sum(e.x); {
	case x.is(ir.Add) && x.flags&exactWrap(ir.Sub, e.c, x.c, width)&wrapFlag(signed) != 0 && s.once(e.x):
		return s.compareInt(e.pred, x.x, e.c-x.c)
	case x.op == ir.Sub && signed && x.flags.Has(nsw) && s.once(e.x) && (e.c == 0 || nearest == 0):
		if nearest == 0 {
			outcomes |= ir.Equal
		}
		return s.compare(outcomes.Predicate(true), x.x, x.y)
	case x.is(ir.Xor) && x.c == -1:
		return s.compareInt(e.pred.Swapped(), x.x, ^e.c)
	case x.op == ir.Xor && signed && min(e.c, nearest) == -1 && s.bounds(x.y).NonNegative():
		return s.compare(e.pred, x.x, e.y) // only the sign is asked for
	case x.extends():
		return s.compareExtended(e, x)
	case x.op == ir.Call:
		return s.compareExtreme(e, x)
	}
	if x := s.product(e.x); x.is(ir.Mul) && x.flags.Has(wrapFlag(signed)) && x.c > 0 && e.c >= 0 && s.once(e.x) {
		bound := e.c / x.c
		if step < 0 && e.c%x.c != 0 {
			bound++
		}
		return s.compareInt(e.pred, x.x, bound)
	}
	return ir.NoValue
}

// compareExtreme drops an operand of the minimum or maximum x that cannot settle the comparison e.
func (s *simplifier) compareExtreme(e, x term) ir.Value {
	pred, ok := fold.MinMaxPredicate(s.f.Intrinsic(x.v))
	if !ok || pred.IsSigned() != e.pred.IsSigned() {
		return ir.NoValue
	}
	// A minimum is below a number if either operand is, and above it if both are.
	switch neutral := ir.Bool(pred != e.pred); neutral {
	case s.facts.Decide(e.pred, x.y, e.y):
		return s.compare(e.pred, x.x, e.y)
	case s.facts.Decide(e.pred, x.x, e.y):
		return s.compare(e.pred, x.y, e.y)
	}
	return ir.NoValue
}

// compareOrder asks of the operands of a three-way comparison what e asks of its result.
func (s *simplifier) compareOrder(e term, signed bool) ir.Value {
	f, outcomes := s.f, ir.Outcomes(0)
	for order := range 3 {
		if s.folder.Compare(e.pred, f.Int(f.Scalar(f.Type(e.x)), int64(order-1)), f.SplatValue(e.y)) == ir.True {
			outcomes |= ir.Less << order
		}
	}
	if outcomes == 0 || outcomes == ir.AnyOutcome {
		return s.truth(e.t, outcomes != 0)
	}
	return s.compare(outcomes.Predicate(signed), f.Arg(e.x, 0), f.Arg(e.x, 1))
}

// equalsConstant solves x == c for the operand of x.
func (s *simplifier) equalsConstant(e, x term, width int) ir.Value {
	f := s.f
	switch {
	case x.extends():
		return s.compareExtended(e, x)
	case x.op == ir.Trunc && x.flags&noWrap != 0 && e.c >= 0:
		return s.compareInt(e.pred, x.x, e.c)
	case x.op == ir.PtrToInt && e.c == 0 && s.laneBits(x.x) == width:
		return s.compare(e.pred, x.x, f.Zero(f.Type(x.x)))
	case x.is(ir.Call) && x.c == e.c:
		// A maximum is its constant unless the other operand is greater.
		if beyond, ok := fold.MinMaxPredicate(f.Intrinsic(x.v)); ok && e.pred == ir.EQ {
			return s.compare(beyond.Inverse(), x.x, x.y)
		} else if ok {
			return s.compare(beyond, x.x, x.y)
		}
	case x.is(ir.And) && x.c == e.c && s.isPowerOfTwo(x.y, 0):
		return s.compareInt(e.pred.Inverse(), e.x, 0)
	case !s.once(e.x):
	case x.is(ir.Add):
		return s.compareInt(e.pred, x.x, e.c-x.c)
	case x.is(ir.Xor):
		return s.compareInt(e.pred, x.x, e.c^x.c)
	case x.op == ir.Sub && x.x.IsConst():
		return s.compare(e.pred, x.y, s.binary(ir.Sub, 0, x.x, e.y))
	case e.c != 0:
	case x.op == ir.Sub || x.op == ir.Xor:
		return s.compare(e.pred, x.x, x.y)
	case (x.op == ir.Shl || x.is(ir.Mul) && x.c != 0) && x.flags&noWrap != 0, x.flags.Has(ir.Exact):
		return s.compareInt(e.pred, x.x, 0)
	case x.is(ir.LShr) && uint64(x.c) < uint64(width):
		return s.belowIfEqual(e.pred, x.x, f.Int(x.t, 1<<x.c))
	case x.op == ir.UDiv:
		return s.belowIfEqual(e.pred, x.x, x.y)
	case x.is(ir.SRem) && x.c > 0 && s.isPowerOfTwo(x.y, 0):
		return s.compareInt(e.pred, s.withInt(ir.And, 0, x.x, x.c-1), 0)
	case x.is(ir.And):
		if inner := s.term(x.x); inner.is(ir.LShr) && uint64(inner.c) < uint64(width) && s.once(x.x) {
			return s.compareInt(e.pred, s.withInt(ir.And, 0, inner.x, x.c<<inner.c), 0)
		}
	}
	return ir.NoValue
}

func (s *simplifier) belowIfEqual(pred ir.Predicate, x, y ir.Value) ir.Value {
	if pred == ir.EQ {
		return s.compare(ir.ULT, x, y)
	}
	return s.compare(ir.UGE, x, y)
}

// compareExtended compares the operand of the extension x, if the other side fits its type.
func (s *simplifier) compareExtended(e, x term) ir.Value {
	narrow, y := s.f.Type(x.x), s.term(e.y)
	if !e.hasConst && (!y.extends() || s.laneBits(y.x) > s.laneBits(x.x)) {
		return ir.NoValue
	}
	pred, width, a, b := e.pred, s.width(narrow), s.bounds(e.x), s.bounds(e.y)
	switch {
	case a.FitsSigned(width) && b.FitsSigned(width):
	case a.FitsUnsigned(width) && b.FitsUnsigned(width):
		pred = pred.Outcomes().Predicate(false)
	default:
		return ir.NoValue
	}
	return s.compare(pred, x.x, s.cast(ir.Trunc, e.y, narrow))
}

func (s *simplifier) compareVariables(e term) ir.Value {
	x, y := s.sum(e.x), s.sum(e.y)
	if with := s.compareBy(e, x, y); with != ir.NoValue {
		return with
	}
	e.x, e.y, e.pred = e.y, e.x, e.pred.Swapped()
	return s.compareBy(e, y, x)
}

// compareBy simplifies the comparison e of x and y by the form of x.
func (s *simplifier) compareBy(e, x, y term) ir.Value {
	exact := flagsIf(!e.pred.IsEquality(), wrapFlag(e.pred.IsSigned()))
	switch {
	case x.extends():
		return s.compareExtended(e, x)
	case x.op == ir.Add && x.flags.Has(exact) && x.other(y.v) != ir.NoValue:
		return s.compareInt(e.pred, x.other(y.v), 0)
	case x.is(ir.Add) && x.x == y.v && (e.pred == ir.ULT || e.pred == ir.UGE):
		return s.compareInt(e.pred.Swapped(), x.x, ^x.c)
	case x.op == ir.Sub && x.flags.Has(exact) && x.x == y.v:
		return s.compareInt(e.pred.Swapped(), x.y, 0)
	case x.op == ir.Add && y.op == ir.Add && (x.flags & y.flags).Has(exact):
		if rest := y.other(x.x); rest != ir.NoValue {
			return s.compare(e.pred, x.y, rest)
		} else if rest = y.other(x.y); rest != ir.NoValue {
			return s.compare(e.pred, x.x, rest)
		}
	case x.op == ir.URem && x.y == y.v && !e.pred.IsSigned():
		return s.truth(e.t, fold.Holds(e.pred, -1))
	case x.op == ir.PtrToInt && y.op == ir.PtrToInt && s.f.Type(x.x) == s.f.Type(y.x) && s.laneBits(x.x) == s.laneBits(x.v):
		return s.compare(e.pred, x.x, y.x)
	case x.op == ir.Call && x.other(y.v) != ir.NoValue:
		// A minimum is never above its operands, nor a maximum below.
		if pred, ok := fold.MinMaxPredicate(s.f.Intrinsic(x.v)); ok && (e.pred == pred.Swapped() || e.pred == pred.Swapped().Inverse()) {
			return s.truth(e.t, e.pred != pred.Swapped())
		}
	}
	return ir.NoValue
}
