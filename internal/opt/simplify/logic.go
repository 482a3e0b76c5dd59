package simplify

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

// logic simplifies and, or and xor. ptxas makes one instruction of any function of three
// values, so the rules only cancel operands and bring constants and comparisons together.
func (s *simplifier) logic(e term, width int) ir.Value {
	if with := s.skip(e, analysis.LowBits(width)); with != ir.NoValue {
		return with
	}
	x := s.term(e.x)
	if e.hasConst {
		return s.logicConstant(e, x, width)
	}
	y := s.term(e.y)
	if with := s.logicOf(e, x, y, width); with != ir.NoValue {
		return with
	}
	if with := s.logicOf(e, y, x, width); with != ir.NoValue {
		return with
	}
	switch {
	case e.t == ir.I1 && e.op != ir.Xor:
		return s.conditions(e.x, e.y, e.op == ir.And, true)
	case x.op != y.op || !s.once(e.x) && !s.once(e.y):
	case x.extends() && s.f.Type(x.x) == s.f.Type(y.x) && s.worthNarrowing(x.x):
		return s.cast(x.op, s.binary(e.op, 0, x.x, y.x), e.t)
	case x.is(ir.And) && y.hasConst && x.x == y.x:
		return s.binary(ir.And, 0, x.x, s.binary(e.op, 0, x.y, y.y))
	case x.op == ir.And && e.op != ir.And:
		return s.factor(e, x, y)
	}
	return ir.NoValue
}

// factor takes out the operand that x and y share, where their operation distributes over that of e.
func (s *simplifier) factor(e, x, y term) ir.Value {
	if y.other(x.x) == ir.NoValue {
		x.x, x.y = x.y, x.x
	}
	if y.other(x.x) == ir.NoValue || !s.once(x.v) || !s.once(y.v) {
		return ir.NoValue
	}
	return s.binary(x.op, 0, s.binary(e.op, 0, x.y, y.other(x.x)), x.x)
}

// worthNarrowing reports whether values of the type of v fill a predicate or a register.
func (s *simplifier) worthNarrowing(v ir.Value) bool {
	width := s.laneBits(v)
	return width == 1 || width == registerBits
}

func (s *simplifier) logicConstant(e, x term, width int) ir.Value {
	all := analysis.LowBits(width)
	switch {
	case x.is(e.op):
		return s.binary(e.op, e.flags&x.flags, x.x, s.binary(e.op, 0, x.y, e.y))
	case e.op == ir.Xor && e.c == -1 && (x.op == ir.ICmp || x.op == ir.FCmp) && s.once(e.x):
		return s.emit(ir.Inst{Op: x.op, Pred: x.pred.Inverse(), Flags: x.flags, Type: e.t}, x.x, x.y)
	case e.op == ir.Xor && e.c == -1 && x.is(ir.Add) && s.once(e.x):
		return s.binary(ir.Sub, 0, s.f.Int(e.t, ^x.c), x.x)
	case e.op == ir.Xor && e.c == -1 && x.op == ir.Sub && x.x.IsConst():
		return s.binary(ir.Add, 0, x.y, s.not(x.x))
	case x.op == ir.ZExt && s.once(e.x) && s.worthNarrowing(x.x) && (e.op == ir.And || uint64(e.c)&all <= analysis.LowBits(s.laneBits(x.x))):
		return s.cast(ir.ZExt, s.withInt(e.op, 0, x.x, e.c), e.t)
	case e.op == ir.And:
		return s.narrowOperand(e, uint64(e.c)&all, width)
	case e.op == ir.Or && e.flags.Has(ir.Disjoint) && x.is(ir.Add):
		return s.withInt(ir.Add, noWrap, e.x, e.c)
	}
	return ir.NoValue
}

// logicOf simplifies e, whose operands are a and b, by the form of a.
func (s *simplifier) logicOf(e, a, b term, width int) ir.Value {
	if a.op < ir.Shl || a.op > ir.Xor {
		return ir.NoValue
	}
	rest := when(a.op >= ir.And, a.other(b.v))
	switch {
	case rest == ir.NoValue:
	case a.op == ir.Xor && e.op == ir.Xor:
		return rest
	case a.op == ir.Xor && s.isInt(rest, -1):
		return s.truth(e.t, e.op == ir.Or)
	case a.op == e.op:
		return a.v
	case a.op != ir.Xor && e.op != ir.Xor:
		return b.v
	}
	if e.op != ir.And {
		return s.joinFunnel(e.op, a, b, width)
	}
	return ir.NoValue
}

// conditions simplifies "a and b", or "a or b", where one decides the other. Unless both
// are always evaluated, b may be poison when a settles the result.
func (s *simplifier) conditions(a, b ir.Value, isAnd, both bool) ir.Value {
	if known := s.given(a, isAnd, b); known != ir.NoValue {
		if known == ir.Bool(isAnd) {
			return a
		}
		return known
	}
	x, y := s.term(a), s.term(b)
	if x.op != y.op || x.op != ir.ICmp && x.op != ir.FCmp {
		return ir.NoValue
	}
	if both || x.x == y.x && y.hasConst && y.flags == 0 {
		if known := s.given(b, isAnd, a); known != ir.NoValue {
			if known == ir.Bool(isAnd) {
				return b
			}
			return known
		}
	}
	return s.joinComparisons(x, y, isAnd)
}

// joinComparisons makes one comparison of two that have the same operands.
func (s *simplifier) joinComparisons(x, y term, isAnd bool) ir.Value {
	if x.x == y.y && x.y == y.x {
		y.x, y.y, y.pred = y.y, y.x, y.pred.Swapped()
	}
	switch {
	case x.x != y.x || x.y != y.y:
		return ir.NoValue
	case x.op == ir.FCmp && isAnd:
		return s.compare(x.pred&y.pred, x.x, x.y)
	case x.op == ir.FCmp:
		return s.compare(x.pred|y.pred, x.x, x.y)
	case x.pred.IsSigned() != y.pred.IsSigned() && !x.pred.IsEquality() && !y.pred.IsEquality():
		return ir.NoValue
	}
	outcomes := x.pred.Outcomes() | y.pred.Outcomes()
	if isAnd {
		outcomes = x.pred.Outcomes() & y.pred.Outcomes()
	}
	if outcomes == 0 || outcomes == ir.AnyOutcome {
		return ir.Bool(outcomes != 0)
	}
	return s.compare(outcomes.Predicate(x.pred.IsSigned() || y.pred.IsSigned()), x.x, x.y)
}
