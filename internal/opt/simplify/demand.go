package simplify

import (
	"math/bits"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

// How many operations are rebuilt, and how many stepped over, to drop bits that nothing needs.
const (
	demandDepth = 3
	maxSkipped  = 16
)

// narrowOperand simplifies the first operand of e, of which only the bits in mask matter.
func (s *simplifier) narrowOperand(e term, mask uint64, width int) ir.Value {
	x := s.demand(e.x, mask, width, demandDepth)
	switch {
	case x == e.x:
		return ir.NoValue
	case e.op == ir.Trunc:
		return s.cast(ir.Trunc, x, e.t)
	}
	return s.binary(e.op, 0, x, e.y)
}

// demand returns a simpler value that agrees with v on the bits in mask, or else v. This is
// what takes a field back out of an integer that others were packed into:
//
//	(a<<32 | zext b) & 0xffff  ; becomes (zext b) & 0xffff
func (s *simplifier) demand(v ir.Value, mask uint64, width, depth int) ir.Value {
	for range maxSkipped {
		if op := s.f.Op(v); !v.IsLocal() || op < ir.Add || op > ir.SExt { // not arithmetic or a change of width
			return v
		}
		e := s.term(v)
		next := s.skip(e, mask)
		if next == ir.NoValue {
			if depth > 0 && s.once(v) {
				return s.rebuild(e, mask, width, depth-1)
			}
			break
		}
		if !s.once(v) {
			depth = 0 // v stays, and needs its operands as they are
		}
		v = next
	}
	return v
}

// skip returns the operand of e that agrees with it on the bits in mask, or NoValue.
func (s *simplifier) skip(e term, mask uint64) ir.Value {
	if e.op != ir.Add && e.op != ir.Sub && (e.op < ir.And || e.op > ir.Xor) {
		return ir.NoValue
	}
	a, b := s.bounds(e.x), s.bounds(e.y)
	likeX, likeY := b.Zero, a.Zero // the bits on which the result is that operand
	switch e.op {
	case ir.And:
		likeX, likeY = b.One|a.Zero, a.One|b.Zero
	case ir.Or:
		likeX, likeY = b.Zero|a.One, a.Zero|b.One
	case ir.Add, ir.Sub:
		if e.op == ir.Sub || !carryFree(a, b, bits.TrailingZeros64(mask)) {
			mask = withCarries(mask)
		} else {
			mask = withCarries(mask) &^ (mask&-mask - 1)
		}
	}
	if mask&^likeX == 0 {
		return e.x
	}
	return when(mask&^likeY == 0 && e.op != ir.Sub, e.y)
}

// carryFree reports whether a sum never carries out of its n low bits.
func carryFree(a, b analysis.Bounds, n int) bool {
	low := analysis.LowBits(min(n, 63))
	return ^a.Zero&low+^b.Zero&low <= low
}

// withCarries adds the bits that can carry into those of mask.
func withCarries(mask uint64) uint64 { return analysis.LowBits(bits.Len64(mask)) }

// rebuild makes e anew, without its flags, if its operands can be simpler.
func (s *simplifier) rebuild(e term, mask uint64, width, depth int) ir.Value {
	all, x, y := analysis.LowBits(width), e.x, e.y
	shifts := e.hasConst && uint64(e.c) < uint64(width)
	switch e.op {
	case ir.Add, ir.Sub, ir.Mul:
		mask = withCarries(mask)
		fallthrough
	case ir.And, ir.Or, ir.Xor:
		x, y = s.demand(x, mask, width, depth), s.demand(y, mask, width, depth)
	case ir.Shl:
		if shifts {
			x = s.demand(x, mask>>e.c, width, depth)
		}
	case ir.LShr:
		if shifts {
			x = s.demand(x, mask<<e.c&all, width, depth)
		}
	case ir.AShr:
		if shifts && mask&^(all>>e.c) == 0 {
			return s.binary(ir.LShr, e.flags, x, y)
		}
	case ir.Trunc, ir.ZExt, ir.SExt:
		from := s.width(s.f.Type(x))
		if e.op == ir.SExt && mask&^analysis.LowBits(from) == 0 {
			return s.cast(ir.ZExt, x, e.t)
		}
		if from != 0 && e.op != ir.SExt {
			if x = s.demand(x, mask&analysis.LowBits(from), from, depth); x != e.x {
				return s.cast(e.op, x, e.t)
			}
		}
	}
	if x == e.x && y == e.y {
		return e.v
	}
	return s.binary(e.op, 0, x, y)
}
