package analysis

import (
	"math"
	"math/bits"

	"github.com/llptx/llptx/ir"
)

// Bounds is what is known of an integer of up to 64 bits, or of each lane of a vector of them,
// unless it is poison. It describes the value sign-extended to 64 bits, so true is -1.
type Bounds struct {
	// Zero and One are the bits that are known to be clear and to be set.
	Zero, One uint64
	// Min and Max are the least and greatest values, as signed numbers.
	Min, Max int64
}

// Exactly returns the bounds of a constant.
func Exactly(x int64) Bounds { return Bounds{^uint64(x), uint64(x), x, x} }

// Unbounded returns the bounds that hold for every integer of a width.
func Unbounded(width int) Bounds {
	greatest := int64(math.MaxInt64) >> max(64-width, 0)
	return Bounds{Min: ^greatest, Max: greatest}
}

// LowBits returns a mask of the n lowest bits.
func LowBits(n int) uint64 { return 1<<uint(n) - 1 }

// SignExtend returns the number that the low bits of x are as a signed integer of a width.
func SignExtend(x uint64, width int) int64 {
	spare := uint(64-width) & 63
	return int64(x<<spare) >> spare
}

// IsConst reports whether only one value is possible, which is then Min.
func (b Bounds) IsConst() bool { return b.Min == b.Max }

// NonNegative reports whether the sign bit is clear.
func (b Bounds) NonNegative() bool { return b.Min >= 0 }

// NonZero reports whether zero is impossible.
func (b Bounds) NonZero() bool { return b.One != 0 || b.Min > 0 }

// TrailingZeros returns how many low bits are known to be clear.
func (b Bounds) TrailingZeros() int { return bits.TrailingZeros64(^b.Zero) }

// FitsSigned reports whether truncating to a width and sign-extending again keeps the value.
func (b Bounds) FitsSigned(width int) bool {
	all := Unbounded(width)
	return all.Min <= b.Min && b.Max <= all.Max
}

// FitsUnsigned reports whether truncating to a smaller width and zero-extending again keeps the value.
func (b Bounds) FitsUnsigned(width int) bool { return b.Min >= 0 && uint64(b.Max) <= LowBits(width) }

// Unsigned returns the least and greatest values as unsigned numbers of the value's width.
func (b Bounds) Unsigned(width int) (least, greatest uint64) {
	mask := LowBits(width)
	if b.Min >= 0 || b.Max < 0 {
		return uint64(b.Min) & mask, uint64(b.Max) & mask
	}
	return b.One & mask, ^b.Zero & mask
}

// Union returns the bounds of a value that satisfies either b or c.
func (b Bounds) Union(c Bounds) Bounds {
	return Bounds{b.Zero & c.Zero, b.One & c.One, min(b.Min, c.Min), max(b.Max, c.Max)}
}

func (b Bounds) intersect(c Bounds, width int) Bounds {
	return Bounds{b.Zero | c.Zero, b.One | c.One, max(b.Min, c.Min), min(b.Max, c.Max)}.tighten(width)
}

// tighten makes the bits and the range, each valid for the low bits of a value, inform each
// other. A contradiction means poison or dead code, about which anything may be said.
func (b Bounds) tighten(width int) Bounds {
	zero, one := uint64(SignExtend(b.Zero, width)), uint64(SignExtend(b.One, width))
	unknownSign := ^LowBits(width-1) &^ (zero | one)
	least, greatest := max(b.Min, int64(one|unknownSign)), min(b.Max, int64(^zero&^unknownSign))
	greatest &^= int64(zero & ^(zero + 1)) // the low bits that are known to be clear
	common := ^LowBits(bits.Len64(uint64(least ^ greatest)))
	zero, one = zero|common&^uint64(least), one|common&uint64(least)
	if least > greatest || zero&one != 0 {
		return Unbounded(width)
	}
	return Bounds{zero, one, least, greatest}
}

func between(least, greatest int64, width int) Bounds {
	return Bounds{Min: least, Max: greatest}.tighten(width)
}

func betweenUnsigned(least, greatest uint64, width int) Bounds {
	if a, b := SignExtend(least, width), SignExtend(greatest, width); a <= b && least <= greatest {
		return between(a, b, width)
	}
	return Unbounded(width)
}

func withBits(zero, one uint64, width int) Bounds {
	return Bounds{zero, one, math.MinInt64, math.MaxInt64}.tighten(width)
}

// Outcomes returns the ways in which a value within b can compare with one within c.
func (b Bounds) Outcomes(c Bounds, signed bool, width int) (possible ir.Outcomes) {
	less, greater := b.Min < c.Max, b.Max > c.Min
	if !signed {
		bLeast, bGreatest := b.Unsigned(width)
		cLeast, cGreatest := c.Unsigned(width)
		less, greater = bLeast < cGreatest, bGreatest > cLeast
	}
	if less {
		possible |= ir.Less
	}
	if greater {
		possible |= ir.Greater
	}
	if b.Min <= c.Max && c.Min <= b.Max && b.Zero&c.One|b.One&c.Zero == 0 {
		possible |= ir.Equal
	}
	return possible
}

// given returns b narrowed by the knowledge that "b pred c" holds.
func (b Bounds) given(pred ir.Predicate, c Bounds, width int) Bounds {
	all, outcomes := Unbounded(width), pred.Outcomes()
	strict := int64(1)
	if outcomes&ir.Equal != 0 {
		strict = 0
	}
	switch {
	case pred == ir.EQ:
		return b.intersect(c, width)
	case pred == ir.NE:
		if c.IsConst() && !b.IsConst() && b.Min == c.Min {
			b.Min++
		} else if c.IsConst() && !b.IsConst() && b.Max == c.Min {
			b.Max--
		}
	case outcomes&ir.Less != 0:
		if !pred.IsSigned() && c.Min >= 0 {
			b.Min = max(b.Min, 0)
		}
		if (pred.IsSigned() || c.Min >= 0) && c.Max > all.Min {
			b.Max = min(b.Max, c.Max-strict)
		}
	default:
		if !pred.IsSigned() && c.Max < 0 {
			b.Max = min(b.Max, -1)
		}
		if (pred.IsSigned() || c.Max < 0 || b.Min >= 0) && c.Min < all.Max {
			b.Min = max(b.Min, c.Min+strict)
		}
	}
	return b.tighten(width)
}
