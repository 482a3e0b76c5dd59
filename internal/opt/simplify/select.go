package simplify

import (
	"cmp"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/ir"
)

func (s *simplifier) selection(v ir.Value) ir.Value {
	f := s.f
	condition, a, b := f.Arg(v, 0), f.Arg(v, 1), f.Arg(v, 2)
	switch {
	case a == b, s.isInt(condition, -1):
		return a
	case f.IsZero(condition), f.IsUndef(condition):
		return b
	case f.IsUndef(b):
		return s.standIn(a, b)
	case f.IsUndef(a):
		return s.standIn(b, a)
	case s.complemented(condition) != ir.NoValue && f.Type(v) != ir.I1:
		return s.reselect(v, s.complemented(condition), b, a)
	}
	if x, y := s.arm(condition, true, a), s.arm(condition, false, b); x != a || y != b {
		return s.reselect(v, condition, x, y)
	}
	t, test := f.Type(v), s.term(condition)
	if t == ir.I1 {
		return s.selectBoolean(v, condition, a, b)
	}
	if s.width(t) != 0 && f.WithScalar(t, ir.I1) == f.Type(condition) {
		switch {
		case s.isInt(a, 1) && f.IsZero(b):
			return s.cast(ir.ZExt, condition, t)
		case f.IsZero(a) && s.isInt(b, 1):
			return s.cast(ir.ZExt, s.not(condition), t)
		case test.op == ir.ICmp && f.Type(test.x) == t:
			if with := s.selectByComparison(test, a, b); with != ir.NoValue {
				return with
			}
		}
	}
	if test.op == ir.FCmp && (f.Flags(v) | test.flags&ir.NoNaNs).Has(ir.NoNaNs|ir.NoSignedZeros) {
		return s.floatExtreme(test, a, b, f.Flags(v))
	}
	if with := s.selectAddend(condition, a, b); with != ir.NoValue {
		return with
	}
	return s.selectOperand(condition, a, b)
}

func (s *simplifier) reselect(v, condition, a, b ir.Value) ir.Value {
	return s.emit(ir.Inst{Op: ir.Select, Type: s.f.Type(v), Flags: s.f.Flags(v)}, condition, a, b)
}

// arm returns what one side of a select comes to, given the truth that picks it.
func (s *simplifier) arm(condition ir.Value, truth bool, v ir.Value) ir.Value {
	f := s.f
	switch {
	case v == condition:
		return s.truth(f.Type(v), truth)
	case f.Op(v) == ir.Call && f.Op(condition) == ir.ICmp && f.Type(condition) == ir.I1:
		defer s.facts.Truncate(s.facts.Len())
		s.facts.Assume(condition, truth)
		return s.knownExtreme(v)
	case f.Op(v) != ir.Select || f.Arg(v, 0) != condition:
		return v
	case truth:
		return f.Arg(v, 1)
	}
	return f.Arg(v, 2)
}

// selectBoolean brings a select with a constant to the forms "c ? b : false" and "c ? true : b".
func (s *simplifier) selectBoolean(v, condition, a, b ir.Value) ir.Value {
	switch {
	case a == ir.True && b == ir.False:
		return condition
	case a == ir.False:
		return s.build.Select(s.not(condition), b, ir.False)
	case b == ir.True:
		return s.build.Select(s.not(condition), ir.True, a)
	}
	x, y, isAnd, ok := analysis.Logical(s.f, v)
	switch {
	case !ok:
		return ir.NoValue
	case !s.neverPoison(y, poisonDepth):
		return s.conditions(x, y, isAnd, false)
	case isAnd:
		return s.binary(ir.And, 0, x, y)
	}
	return s.binary(ir.Or, 0, x, y)
}

// selectByComparison finds minima, maxima and absolute values.
func (s *simplifier) selectByComparison(test term, a, b ir.Value) ir.Value {
	if with := cmp.Or(s.clamp(test, a, b), s.floorDivision(test, a, b)); with != ir.NoValue {
		return with
	}
	pred := test.pred
	if a != test.x && (b == test.x || b != test.y) {
		a, b, pred = b, a, pred.Inverse()
	}
	switch {
	case a != test.x:
		return ir.NoValue
	case b == test.y && pred == ir.EQ:
		return b
	case b == test.y && pred == ir.NE:
		return a
	case pred.IsEquality():
		return ir.NoValue
	}
	if b == test.y || s.isBoundary(test, b) {
		return s.intrinsic(extremeFor(pred), a, b)
	}
	if s.negated(b) == a && pred.IsSigned() && s.isBoundary(test, s.f.Zero(s.f.Type(a))) {
		if pred.Outcomes()&ir.Less != 0 {
			return s.negate(s.intrinsic(ir.Abs, a, ir.False))
		}
		return s.intrinsic(ir.Abs, a, ir.Bool(s.f.Flags(b).Has(nsw)))
	}
	return ir.NoValue
}

// extremeFor returns the minimum or maximum that is its first operand when an ordering holds.
func extremeFor(pred ir.Predicate) ir.Intrinsic {
	switch pred {
	case ir.UGT, ir.UGE:
		return ir.UMax
	case ir.ULT, ir.ULE:
		return ir.UMin
	case ir.SGT, ir.SGE:
		return ir.SMax
	}
	return ir.SMin
}

// clamp finds the second bound of a value that has one: x < low ? low : min(x, high).
func (s *simplifier) clamp(test term, bound, rest ir.Value) ir.Value {
	inner := s.term(rest)
	pred, ok := fold.MinMaxPredicate(s.f.Intrinsic(rest))
	if !ok || pred != test.pred || inner.x != test.x || !inner.hasConst || !s.isBoundary(test, bound) || s.winner(pred, bound, inner.y) != bound {
		return ir.NoValue
	}
	return s.intrinsic(extremeFor(pred.Swapped()), rest, bound)
}

// isBoundary reports whether v is one of the two constants between which a strict comparison changes its answer.
func (s *simplifier) isBoundary(test term, v ir.Value) bool {
	c, ok := s.constant(v)
	if !ok || !test.hasConst {
		return false
	}
	switch test.pred {
	case ir.SLT, ir.ULT:
		return c == test.c || c == test.c-1 && c < test.c && (test.pred == ir.SLT || c != -1)
	case ir.SGT, ir.UGT:
		return c == test.c || c == test.c+1 && c > test.c && (test.pred == ir.SGT || c != 0)
	}
	return false
}

// selectOperand selects between the operands in which two like operations differ:
//
//	c ? x+y : x+z  ; becomes x + (c ? y : z)
func (s *simplifier) selectOperand(condition, a, b ir.Value) ir.Value {
	f := s.f
	if f.Op(a) != f.Op(b) || !s.once(a) || !s.once(b) || f.Type(condition) != ir.I1 {
		return ir.NoValue
	}
	x, y := s.term(a), s.term(b)
	in := ir.Inst{Op: x.op, Type: x.t, Flags: x.flags & y.flags}
	switch {
	case x.op == ir.FNeg, x.extends() && f.Type(x.x) == f.Type(y.x):
		return s.emit(in, s.build.Select(condition, x.x, y.x))
	case !x.op.IsBinary() || x.op.IsDivision(): // a poison condition must not reach a division
	case x.x == y.x && (x.y.IsLocal() || y.y.IsLocal()):
		return s.emit(in, x.x, s.build.Select(condition, x.y, y.y))
	case x.y == y.y:
		return s.emit(in, s.build.Select(condition, x.x, y.x), x.y)
	}
	return ir.NoValue
}

// selectAddend selects what is added to a 64-bit integer, so that an address can be taken
// apart past it. Python's negative indices are of this form. ptxas predicates a narrower sum.
//
//	c ? x+y : x  ; becomes x + (c ? y : 0)
func (s *simplifier) selectAddend(condition, a, b ir.Value) ir.Value {
	f := s.f
	if f.Type(a) != ir.I64 {
		return ir.NoValue
	}
	arms := [...]ir.Value{a, b}
	for i, arm := range arms {
		if sum, x := s.term(arm), arms[1-i]; sum.op == ir.Add && sum.other(x) != ir.NoValue && s.once(arm) {
			arms[i], arms[1-i] = sum.other(x), f.Zero(ir.I64)
			return s.binary(ir.Add, sum.flags, x, s.build.Select(condition, arms[0], arms[1]))
		}
	}
	return ir.NoValue
}
