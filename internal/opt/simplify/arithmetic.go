package simplify

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// integer simplifies the integer operations on two operands.
func (s *simplifier) integer(e term) ir.Value {
	with, width := s.identity(e), s.width(e.t)
	if with != ir.NoValue {
		return with
	} else if width == 0 {
		return s.rejoin(e)
	}
	switch e.op {
	case ir.Add:
		with = s.add(e, width)
	case ir.Sub:
		with = s.subtract(e, width)
	case ir.Mul:
		with = s.multiply(e, width)
	case ir.Shl, ir.LShr, ir.AShr:
		with = s.shift(e, width)
	case ir.And, ir.Or, ir.Xor:
		with = s.logic(e, width)
	default:
		with = s.divide(e, width)
	}
	if with != ir.NoValue {
		return with
	}
	s.inferFlags(e, width)
	return s.rejoin(e)
}

// identity applies the rules that hold at any width.
func (s *simplifier) identity(e term) ir.Value {
	f := s.f
	if e.x == e.y {
		switch e.op {
		case ir.And, ir.Or:
			return e.x
		case ir.Sub, ir.Xor, ir.URem, ir.SRem:
			return f.Zero(e.t)
		case ir.UDiv, ir.SDiv:
			return f.Int(e.t, 1)
		}
	}
	if !e.y.IsConst() {
		return when(e.op >= ir.UDiv && e.op <= ir.AShr && f.IsZero(e.x), e.x)
	}
	switch c, ok := f.IntValue(f.SplatValue(e.y)); {
	case !ok:
	case c == 0 && e.op.IsDivision():
		return f.Poison(e.t)
	case c == 0 && (e.op == ir.Mul || e.op == ir.And), c == -1 && e.op == ir.Or:
		return e.y
	case c == 0, c == -1 && e.op == ir.And, c == 1 && ir.Mul <= e.op && e.op <= ir.SDiv:
		return e.x
	case c == 1 && (e.op == ir.URem || e.op == ir.SRem):
		return f.Zero(e.t)
	}
	return ir.NoValue
}

// inferFlags records what the bounds of the operands prove, for the passes that widen indices and count loops.
func (s *simplifier) inferFlags(e term, width int) {
	var proven ir.Flags
	switch e.op {
	case ir.Add, ir.Sub, ir.Mul, ir.Shl:
		if !e.flags.Has(noWrap) {
			proven = analysis.NoWrap(e.op, s.bounds(e.x), s.bounds(e.y), width)
		}
		if !(e.flags | proven).Has(nuw) && s.facts.Mention(e.x) {
			proven |= flagsIf(e.op == ir.Sub && s.facts.Decide(ir.UGE, e.x, e.y) == ir.True ||
				e.is(ir.Add) && e.c == 1 && s.facts.Decide(ir.NE, e.x, s.f.Int(e.t, -1)) == ir.True, nuw)
		}
	case ir.Or:
		proven = flagsIf(s.bounds(e.x).Zero|s.bounds(e.y).Zero == ^uint64(0), ir.Disjoint)
	case ir.LShr, ir.AShr:
		proven = flagsIf(e.hasConst && int64(s.bounds(e.x).TrailingZeros()) >= e.c, ir.Exact)
	}
	s.addFlags(e, proven)
}

func (s *simplifier) addFlags(e term, flags ir.Flags) {
	if !e.flags.Has(flags) {
		s.f.Edit(e.v).Flags |= flags
		s.changed |= pass.Insts
	}
}

func (s *simplifier) add(e term, width int) ir.Value {
	x := s.sum(e.x)
	switch {
	case width == 1:
		return s.binary(ir.Xor, 0, e.x, e.y)
	case e.hasConst:
		return s.addConstant(e, x, width)
	case e.x == e.y:
		return s.withInt(ir.Shl, e.flags, e.x, 1)
	}
	y := s.sum(e.y)
	if with := s.addTo(e, x, y, width); with != ir.NoValue {
		return with
	}
	return s.addTo(e, y, x, width)
}

func (s *simplifier) addConstant(e, x term, width int) ir.Value {
	switch {
	case x.is(ir.Add):
		return s.withInt(ir.Add, e.flags&x.flags&exactWrap(ir.Add, x.c, e.c, width), x.x, x.c+e.c)
	case x.op == ir.Sub && x.x.IsConst():
		return s.binary(ir.Sub, 0, s.binary(ir.Add, 0, x.x, e.y), x.y)
	case x.is(ir.Xor) && x.c == -1:
		return s.binary(ir.Sub, 0, s.f.Int(e.t, e.c-1), x.x)
	case x.extends() && s.once(x.v):
		// The extension of a sum that does not wrap is the sum of the extensions.
		inner := s.sum(x.x)
		distributes := x.op == ir.SExt && inner.flags.Has(nsw) || x.op == ir.ZExt && inner.flags.Has(nuw) && inner.c >= 0
		if inner.is(ir.Add) && inner.c == -e.c && distributes {
			return s.cast(x.op, inner.x, e.t)
		}
	}
	return ir.NoValue
}

// addTo simplifies the sum e of a and b by the form of a.
func (s *simplifier) addTo(e, a, b term, width int) ir.Value {
	switch {
	case a.op == ir.Sub && a.y == b.v:
		return a.x
	case a.op == ir.Sub && s.f.IsZero(a.x):
		return s.binary(ir.Sub, e.flags&a.flags&nsw, b.v, a.y)
	case a.op == ir.Sub && b.op == ir.Sub && a.y == b.x:
		return s.binary(ir.Sub, 0, a.x, b.y)
	case a.op == ir.Shl && b.op == ir.LShr:
		return s.joinFunnel(ir.Add, a, b, width)
	case a.is(ir.Add) && s.once(a.v) && !b.v.IsConst():
		return s.constantLast(e, a, a.x, b.v, a.c, width)
	case a.op == ir.Mul || a.op == ir.Shl:
		if p := s.product(a.v); p.is(ir.Mul) && p.x == b.v && s.once(a.v) {
			return s.withInt(ir.Mul, flagsIf(p.c > 0, e.flags&p.flags&exactWrap(ir.Add, p.c, 1, width)), p.x, p.c+1)
		}
	}
	return ir.NoValue
}

// constantLast turns e, of which inner adds a constant to one operand, into (x op y) + c. The
// constant can then join others or an address, and x op y can be shared. An index keeps its
// form if it would lose the nsw that lets its extension be taken apart.
func (s *simplifier) constantLast(e, inner term, x, y ir.Value, c int64, width int) ir.Value {
	flags := e.flags & inner.flags
	flags &= analysis.NoWrap(e.op, s.bounds(x), s.bounds(y), width)&nsw | flagsIf(e.op == ir.Add, nuw)
	if width <= registerBits && e.flags.Has(nsw) && !flags.Has(nsw) {
		return ir.NoValue
	}
	return s.withInt(ir.Add, flags, s.binary(e.op, flags, x, y), c)
}

func (s *simplifier) subtract(e term, width int) ir.Value {
	f := s.f
	least := analysis.Unbounded(width).Min
	switch {
	case width == 1:
		return s.binary(ir.Xor, 0, e.x, e.y)
	case e.hasConst:
		return s.withInt(ir.Add, flagsIf(e.c != least, e.flags&nsw), e.x, -e.c)
	case s.isInt(e.x, -1):
		return s.not(e.y)
	}
	x, y := s.sum(e.x), s.sum(e.y)
	if with := s.cancel(x, y); with != ir.NoValue {
		return with
	}
	switch {
	case e.x.IsConst() && y.is(ir.Add):
		return s.binary(ir.Sub, 0, s.binary(ir.Sub, 0, e.x, y.y), y.x)
	case e.x.IsConst() && y.op == ir.Sub && y.x.IsConst():
		return s.binary(ir.Add, 0, y.y, s.binary(ir.Sub, 0, e.x, y.x))
	case e.x.IsConst() && y.is(ir.Xor) && y.c == -1:
		return s.binary(ir.Add, 0, y.x, s.withInt(ir.Add, 0, e.x, 1))
	case y.op == ir.Sub && f.IsZero(y.x):
		return s.binary(ir.Add, e.flags&y.flags&nsw, e.x, y.y)
	case f.IsZero(e.x) && y.op == ir.Sub && s.once(e.y):
		return s.binary(ir.Sub, e.flags&y.flags&nsw, y.y, y.x)
	case f.IsZero(e.x) && y.op == ir.ZExt && s.laneBits(y.x) == 1:
		return s.cast(ir.SExt, y.x, e.t)
	case y.is(ir.And) && y.x == e.x:
		return s.withInt(ir.And, 0, e.x, ^y.c)
	case x.is(ir.Add) && s.once(e.x):
		return s.constantLast(e, x, x.x, e.y, x.c, width)
	case y.is(ir.Add) && s.once(e.y) && y.c != least:
		return s.constantLast(e, y, e.x, y.x, -y.c, width)
	case x.op == ir.PtrToInt && y.op == ir.PtrToInt:
		return s.pointerDifference(x.x, y.x, e.t)
	}
	return ir.NoValue
}

// cancel drops what both sides of x - y have.
func (s *simplifier) cancel(x, y term) ir.Value {
	switch {
	case x.op == ir.Add && x.other(y.v) != ir.NoValue:
		return x.other(y.v)
	case y.op == ir.Add && y.other(x.v) != ir.NoValue:
		return s.negate(y.other(x.v))
	case y.op == ir.Sub && y.x == x.v:
		return y.y
	case x.op == ir.Sub && x.x == y.v:
		return s.negate(x.y)
	case x.op == ir.Add && y.op == ir.Add && y.other(x.x) != ir.NoValue:
		return s.binary(ir.Sub, 0, x.y, y.other(x.x))
	case x.op == ir.Add && y.op == ir.Add && y.other(x.y) != ir.NoValue:
		return s.binary(ir.Sub, 0, x.x, y.other(x.y))
	case x.op == ir.Sub && y.op == ir.Sub && x.y == y.y:
		return s.binary(ir.Sub, 0, x.x, y.x)
	}
	return ir.NoValue
}

func (s *simplifier) multiply(e term, width int) ir.Value {
	switch k, isPower := log2(e.c, width); {
	case width == 1:
		return s.binary(ir.And, 0, e.x, e.y)
	case !e.hasConst:
		if with := s.multiplyBy(e, e.x, e.y); with != ir.NoValue {
			return with
		}
		return s.multiplyBy(e, e.y, e.x)
	case e.c == -1:
		return s.binary(ir.Sub, e.flags&nsw, s.f.Zero(e.t), e.x)
	case isPower:
		return s.withInt(ir.Shl, e.flags&^flagsIf(e.c < 0, nsw), e.x, k)
	}
	return s.scale(e, width)
}

// multiplyBy simplifies the product e of a and b by the form of a.
func (s *simplifier) multiplyBy(e term, a, b ir.Value) ir.Value {
	switch x := s.term(a); {
	case x.op == ir.Shl && s.isInt(x.x, 1):
		return s.binary(ir.Shl, e.flags&x.flags, b, x.y)
	case x.op == ir.ZExt && s.laneBits(x.x) == 1:
		return s.build.Select(x.x, b, s.f.Zero(e.t))
	case (x.op == ir.UDiv || x.op == ir.SDiv) && x.flags.Has(ir.Exact) && x.y == b:
		return x.x
	case s.negated(a) != ir.NoValue && s.negated(b) != ir.NoValue:
		return s.binary(ir.Mul, 0, s.negated(a), s.negated(b))
	}
	return ir.NoValue
}

// scale simplifies e, which multiplies by a constant.
func (s *simplifier) scale(e term, width int) ir.Value {
	switch x := s.product(e.x); {
	case x.is(ir.Mul):
		return s.withInt(ir.Mul, e.flags&x.flags&exactWrap(ir.Mul, x.c, e.c, width), x.x, x.c*e.c)
	case x.is(ir.SDiv) && x.flags.Has(ir.Exact) && x.c == e.c:
		return x.x
	case x.op == ir.Sub && s.f.IsZero(x.x) && e.op == s.f.Op(e.v):
		return s.withInt(ir.Mul, 0, x.y, -e.c)
	}
	x := s.sum(e.x)
	if !x.is(ir.Add) || !s.once(e.x) {
		return ir.NoValue
	}
	// (x + a) * c becomes x*c + a*c, under the conditions of constantLast.
	b := s.bounds(x.x)
	fits := analysis.NoWrap(ir.Mul, b, analysis.Exactly(e.c), width).Has(nsw) || b.NonNegative() && x.c > 0
	flags := e.flags & x.flags & exactWrap(ir.Mul, x.c, e.c, width) & (nuw | flagsIf(fits, nsw))
	if width <= registerBits && e.flags.Has(nsw) && !flags.Has(nsw) {
		return ir.NoValue
	}
	return s.withInt(ir.Add, flags, s.withInt(ir.Mul, flags, x.x, e.c), x.c*e.c)
}
