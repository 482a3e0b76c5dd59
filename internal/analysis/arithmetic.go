package analysis

import (
	"math"
	"math/bits"

	"github.com/llptx/llptx/ir"
)

// exactRange returns the range of an add, sub, mul or shl in unbounded signed arithmetic,
// saturated to 64 bits, and whether it fits the width.
func exactRange(op ir.Op, a, b Bounds, width int) (least, greatest int64, fits bool) {
	var okLeast, okGreatest bool
	switch op {
	case ir.Add:
		least, okLeast = saturatingAdd(a.Min, b.Min)
		greatest, okGreatest = saturatingAdd(a.Max, b.Max)
	case ir.Sub:
		least, okLeast = saturatingSub(a.Min, b.Max)
		greatest, okGreatest = saturatingSub(a.Max, b.Min)
	case ir.Shl:
		low, high := shiftRange(b, width)
		if high == 63 {
			return math.MinInt64, math.MaxInt64, false
		}
		b.Min, b.Max = 1<<low, 1<<high
		fallthrough
	default:
		p, okP := saturatingMul(a.Min, b.Min)
		q, okQ := saturatingMul(a.Min, b.Max)
		r, okR := saturatingMul(a.Max, b.Min)
		s, okS := saturatingMul(a.Max, b.Max)
		least, greatest, okLeast, okGreatest = min(p, q, r, s), max(p, q, r, s), okP && okQ, okR && okS
	}
	return least, greatest, okLeast && okGreatest && Bounds{Min: least, Max: greatest}.FitsSigned(width)
}

func saturatingAdd(a, b int64) (int64, bool) {
	if sum := a + b; (sum > a) == (b > 0) {
		return sum, true
	}
	return a>>63 ^ math.MaxInt64, false
}

func saturatingSub(a, b int64) (int64, bool) {
	if difference := a - b; (difference < a) == (b > 0) {
		return difference, true
	}
	return a>>63 ^ math.MaxInt64, false
}

func saturatingMul(a, b int64) (int64, bool) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	if int64(high)-a>>63&b-b>>63&a == int64(low)>>63 {
		return int64(low), true
	}
	return (a^b)>>63 ^ math.MaxInt64, false
}

// shiftRange returns the least and greatest amounts of a shift that is not poison.
func shiftRange(amount Bounds, width int) (least, greatest int) {
	low, high := amount.Unsigned(width)
	return int(min(low, uint64(width-1))), int(min(high, uint64(width-1)))
}

// NoWrap returns those of nuw and nsw that an add, sub, mul or shl of such operands deserves.
func NoWrap(op ir.Op, a, b Bounds, width int) (flags ir.Flags) {
	if _, _, fits := exactRange(op, a, b, width); fits {
		flags = ir.NoSignedWrap
	}
	least, x := a.Unsigned(width)
	_, y := b.Unsigned(width)
	var carry, result uint64
	switch op {
	case ir.Add:
		result, carry = bits.Add64(x, y, 0)
	case ir.Sub:
		result, carry = bits.Sub64(least, y, 0)
	case ir.Shl:
		carry, result = bits.Mul64(x, 1<<min(y, uint64(width-1)))
	default:
		carry, result = bits.Mul64(x, y)
	}
	if carry == 0 && result <= LowBits(width) {
		flags |= ir.NoUnsignedWrap
	}
	return flags
}

// BinaryBounds returns the bounds of the result of an integer operation.
func BinaryBounds(op ir.Op, flags ir.Flags, a, b Bounds, width int) Bounds {
	switch op {
	case ir.Add, ir.Sub, ir.Mul, ir.Shl:
		return wrappingBounds(op, flags, a, b, width)
	case ir.And:
		r := Bounds{a.Zero | b.Zero, a.One & b.One, math.MinInt64, max(a.Max, b.Max)}
		if a.Min >= 0 {
			r.Max = a.Max
		}
		if b.Min >= 0 {
			r.Max = min(r.Max, b.Max)
		}
		return r.tighten(width)
	case ir.Or:
		r := Bounds{a.Zero & b.Zero, a.One | b.One, min(a.Min, b.Min), math.MaxInt64}
		if sum, ok := saturatingAdd(a.Max, b.Max); ok && r.Min >= 0 {
			r.Min, r.Max = max(a.Min, b.Min), sum
		}
		return r.tighten(width)
	case ir.Xor:
		if b.Max == -1 && b.IsConst() {
			return Bounds{a.One, a.Zero, ^a.Max, ^a.Min}
		}
		return withBits(a.Zero&b.Zero|a.One&b.One, a.Zero&b.One|a.One&b.Zero, width)
	case ir.LShr, ir.AShr:
		return rightShiftBounds(op, a, b, width)
	}
	return divisionBounds(op, a, b, width)
}

func wrappingBounds(op ir.Op, flags ir.Flags, a, b Bounds, width int) Bounds {
	r := Bounds{Min: math.MinInt64, Max: math.MaxInt64}
	if least, greatest, fits := exactRange(op, a, b, width); fits || flags.Has(ir.NoSignedWrap) {
		r.Min, r.Max = least, greatest
	} else if op != ir.Sub && least >= 0 && uint64(greatest) <= LowBits(min(width, 62)) {
		r.Zero = ^LowBits(bits.Len64(uint64(greatest)))
	}
	switch op {
	case ir.Add:
		r.Zero, r.One = sumBits(a.Zero, a.One, b.Zero, b.One, 0)
	case ir.Sub:
		r.Zero, r.One = sumBits(a.Zero, a.One, b.One, b.Zero, 1)
		if flags.Has(ir.NoUnsignedWrap) && a.Min >= 0 {
			r.Min, r.Max = max(r.Min, 0), min(r.Max, a.Max)
		}
	case ir.Mul:
		r.Zero |= LowBits(a.TrailingZeros() + b.TrailingZeros())
		r.One = a.One & b.One & 1
	case ir.Shl:
		low, high := shiftRange(b, width)
		r.Zero |= LowBits(a.TrailingZeros() + low)
		if low == high {
			r.Zero, r.One = r.Zero|a.Zero<<low, a.One<<low
		}
	}
	return r.tighten(width)
}

// sumBits adds the least and the greatest operands: a carry on which the two sums agree is known.
func sumBits(aZero, aOne, bZero, bOne, carry uint64) (zero, one uint64) {
	greatest, least := ^aZero+^bZero+carry, aOne+bOne+carry
	known := (aZero | aOne) & (bZero | bOne) & (^(greatest ^ aZero ^ bZero) | least ^ aOne ^ bOne)
	return ^greatest & known, least & known
}

func rightShiftBounds(op ir.Op, a, b Bounds, width int) Bounds {
	low, high := shiftRange(b, width)
	if op == ir.LShr && a.Min < 0 {
		mask := LowBits(width)
		least, greatest := a.Unsigned(width)
		r := betweenUnsigned(least>>high, greatest>>low, width)
		if low == high {
			r.Zero, r.One = r.Zero|^(^a.Zero&mask>>low), r.One|a.One&mask>>low
		}
		return r.tighten(width)
	}
	r := Bounds{Min: min(a.Min>>low, a.Min>>high), Max: max(a.Max>>low, a.Max>>high)}
	if low == high {
		r.Zero, r.One = uint64(int64(a.Zero)>>low), uint64(int64(a.One)>>low)
	}
	return r.tighten(width)
}

func divisionBounds(op ir.Op, a, b Bounds, width int) Bounds {
	least, greatest := a.Unsigned(width)
	low, high := b.Unsigned(width)
	switch {
	case high == 0:
	case op == ir.UDiv:
		return betweenUnsigned(least/high, greatest/max(low, 1), width)
	case op == ir.URem:
		return betweenUnsigned(0, min(greatest, high-1), width)
	case op == ir.SDiv && b.Min >= 0 && b.Max > 0:
		first := max(b.Min, 1)
		return between(min(a.Min/first, a.Min/b.Max), max(a.Max/first, a.Max/b.Max), width)
	case op == ir.SRem:
		size := max(max(b.Max, 1)-1, ^b.Min)
		return between(max(min(a.Min, 0), -size), min(max(a.Max, 0), size), width)
	}
	return Unbounded(width)
}

func castBounds(op ir.Op, flags ir.Flags, a Bounds, from, to int) Bounds {
	switch {
	case op == ir.SExt || from == to || op == ir.ZExt && a.Min >= 0 || op == ir.Trunc && a.FitsSigned(to):
		return a
	case op == ir.ZExt && flags.Has(ir.NonNegative):
		return a.given(ir.SGE, Exactly(0), from)
	case op == ir.ZExt:
		least, greatest := a.Unsigned(from)
		return Bounds{a.Zero | ^LowBits(from), a.One & LowBits(from), int64(least), int64(greatest)}.tighten(to)
	case flags.Has(ir.NoSignedWrap):
		return a.tighten(to)
	}
	return withBits(a.Zero, a.One, to)
}

func minMaxBounds(id ir.Intrinsic, a, b Bounds, width int) Bounds {
	r := a.Union(b)
	switch {
	case id == ir.SMin || id == ir.UMin && r.Min >= 0:
		r.Max = min(a.Max, b.Max)
	case id == ir.SMax || id == ir.UMax && r.Min >= 0:
		r.Min = max(a.Min, b.Min)
	case id == ir.UMin:
		return r.given(ir.ULE, a, width).given(ir.ULE, b, width)
	}
	return r.tighten(width)
}
