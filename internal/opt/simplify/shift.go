package simplify

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

func (s *simplifier) shift(e term, width int) ir.Value {
	x := s.term(e.x)
	switch {
	case e.hasConst && uint64(e.c) >= uint64(width):
		return s.f.Poison(e.t)
	case width == 1:
		return e.x
	case e.op == ir.AShr && s.bounds(e.x).NonNegative():
		return s.binary(ir.LShr, e.flags, e.x, e.y)
	case x.y == e.y && undoes(e, x):
		return x.x
	case !e.hasConst:
		return ir.NoValue
	case x.hasConst && ir.Shl <= x.op && x.op <= ir.AShr && uint64(x.c) < uint64(width):
		if with := s.joinShifts(e, x, width); with != ir.NoValue {
			return with
		}
	}
	if e.op != ir.Shl {
		return s.shiftRight(e, x, width)
	}
	if with := s.moveField(e, x, width); with != ir.NoValue {
		return with
	}
	if p := s.product(e.v); p.op == ir.Mul {
		if with := s.scale(p, width); with != ir.NoValue {
			return with
		}
	}
	if e.flags == 0 {
		return s.narrowOperand(e, analysis.LowBits(width)>>e.c, width)
	}
	return ir.NoValue
}

// undoes reports whether the shift e restores what the shift x moved, given equal amounts.
func undoes(e, x term) bool {
	if e.op == ir.Shl {
		return (x.op == ir.LShr || x.op == ir.AShr) && x.flags.Has(ir.Exact)
	}
	return x.op == ir.Shl && x.flags.Has(wrapFlag(e.op == ir.AShr))
}

// joinShifts simplifies a shift by a constant of another.
func (s *simplifier) joinShifts(e, x term, width int) ir.Value {
	all := analysis.LowBits(width)
	switch total := e.c + x.c; {
	case e.op == x.op && total < int64(width):
		return s.withInt(e.op, e.flags&x.flags, x.x, total)
	case e.op == x.op && e.op == ir.AShr, e.op == ir.LShr && x.op == ir.AShr && e.c == int64(width-1):
		return s.withInt(e.op, 0, x.x, int64(width-1))
	case e.op == x.op:
		return s.f.Zero(e.t)
	case undoes(e, x) && e.c > x.c:
		return s.withInt(e.op, flagsIf(e.op != ir.Shl, e.flags), x.x, e.c-x.c)
	case undoes(e, x):
		return s.withInt(x.op, x.flags, x.x, x.c-e.c)
	case e.c != x.c:
	case e.op == ir.Shl:
		return s.withInt(ir.And, 0, x.x, int64(all<<e.c))
	case e.op == ir.LShr && x.op == ir.Shl:
		return s.withInt(ir.And, 0, x.x, int64(all>>e.c))
	case x.op == ir.Shl:
		if inner := s.term(x.x); inner.extends() && s.laneBits(inner.x) == width-int(e.c) {
			return s.cast(ir.SExt, inner.x, e.t)
		}
	}
	return ir.NoValue
}

// moveField shifts once where the left shift e moves a field that the mask x has taken out:
//
//	((v >> 3) & 7) << 5  ; becomes (v << 2) & 224
func (s *simplifier) moveField(e, x term, width int) ir.Value {
	if !x.is(ir.And) || !s.once(x.v) {
		return ir.NoValue
	}
	down := s.term(x.x)
	if !down.is(ir.LShr) || uint64(down.c) >= uint64(width) || !s.once(down.v) {
		return ir.NoValue
	}
	op, mask := ir.Shl, uint64(x.c)&(analysis.LowBits(width)>>down.c)
	if down.c > e.c {
		op = ir.LShr
	}
	return s.withInt(ir.And, 0, s.withInt(op, 0, down.x, max(e.c-down.c, down.c-e.c)), int64(mask<<e.c))
}

func (s *simplifier) shiftRight(e, x term, width int) ir.Value {
	signed := e.op == ir.AShr
	if x.op == extension(signed) && s.once(e.x) && s.laneBits(x.x) >= registerBits && e.c < int64(s.laneBits(x.x)) {
		return s.cast(x.op, s.withInt(e.op, e.flags, x.x, e.c), e.t)
	}
	if x.is(ir.Mul) && x.flags.Has(wrapFlag(signed)) && x.c > 0 && int64(analysis.Exactly(x.c).TrailingZeros()) >= e.c {
		return s.withInt(ir.Mul, wrapFlag(signed), x.x, x.c>>e.c)
	}
	// Unrolled indices, such as (8*t + 3) >> 5, then share their variable part.
	if sum := s.sum(e.x); sum.is(ir.Add) && sum.flags.Has(wrapFlag(signed)) && sum.c > 0 && carryFree(s.bounds(sum.x), s.bounds(sum.y), int(e.c)) {
		return s.withInt(ir.Add, wrapFlag(signed), s.withInt(e.op, 0, sum.x, e.c), sum.c>>e.c)
	}
	all := analysis.LowBits(width)
	return s.narrowOperand(e, all<<e.c&all, width)
}

// joinFunnel turns (x << a) | (y >> b), where a and b make up the width, into a funnel shift. The
// two sides share no bit, so op may also add them, unless the amounts are masked and may both be zero.
func (s *simplifier) joinFunnel(op ir.Op, left, right term, width int) ir.Value {
	if left.op != ir.Shl || right.op != ir.LShr || width < registerBits || width&(width-1) != 0 || !s.once(left.v) || !s.once(right.v) {
		return ir.NoValue
	}
	mayMask := op == ir.Or && left.x == right.x
	switch {
	case left.hasConst && right.hasConst && left.c+right.c == int64(width), s.complementary(left.y, right.y, width, mayMask):
		return s.intrinsic(ir.FShl, left.x, right.x, left.y)
	case s.complementary(right.y, left.y, width, mayMask):
		return s.intrinsic(ir.FShr, left.x, right.x, right.y)
	}
	return ir.NoValue
}

// complementary reports whether b is width - a, or with mayMask, that modulo the width.
func (s *simplifier) complementary(a, b ir.Value, width int, mayMask bool) bool {
	e, mask := s.term(b), int64(width-1)
	if e.op == ir.Sub {
		return s.isInt(e.x, int64(width)) && e.y == a
	}
	if !mayMask || !e.is(ir.And) || e.c != mask {
		return false
	}
	difference, masked := s.term(e.x), s.term(a)
	c, ok := s.constant(difference.x)
	return difference.op == ir.Sub && ok && c&mask == 0 && (difference.y == a || masked.is(ir.And) && masked.c == mask && masked.x == difference.y)
}
