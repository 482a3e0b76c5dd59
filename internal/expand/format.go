package expand

import (
	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/ir"
)

// format is the layout of half, bfloat, float or double.
type format struct {
	t        ir.Type
	bits     int
	fraction int   // the number of bits below the exponent
	bias     int64 // also the greatest exponent
}

func formatOf(t ir.Type) format {
	switch t {
	case ir.Half:
		return format{t, 16, 10, 15}
	case ir.BFloat:
		return format{t, 16, 7, 127}
	case ir.Float:
		return format{t, 32, 23, 127}
	}
	return format{t, 64, 52, 1023}
}

func (ft format) leastNormal() int64 { return 1 << ft.fraction }
func (ft format) infinity() int64    { return (2*ft.bias + 1) << ft.fraction }
func (ft format) quietNaN() int64    { return ft.infinity() | 1<<(ft.fraction-1) }
func (ft format) sign() int64        { return -1 << (ft.bits - 1) }

// magnitude returns the bits of x without its sign. They order numbers as the numbers do.
func (ft format) magnitude(b *lower.Builder, x ir.Value) ir.Value {
	return b.BinaryInt(ir.And, b.AsInt(x), ^ft.sign())
}

// isSpecial returns whether a magnitude is zero, infinite or not a number.
func (ft format) isSpecial(b *lower.Builder, magnitude ir.Value) ir.Value {
	return b.CompareInt(ir.UGE, b.BinaryInt(ir.Add, magnitude, -1), ft.infinity()-1)
}

// withSignOf returns the number that has a magnitude and the sign of x.
func (ft format) withSignOf(b *lower.Builder, magnitude, x ir.Value) ir.Value {
	return b.Reinterpret(b.Or(magnitude, b.BinaryInt(ir.And, b.AsInt(x), ft.sign())), ft.t)
}

// power returns 2^n for an i32 n in the range of normal numbers.
func (ft format) power(b *lower.Builder, n ir.Value) ir.Value {
	field := b.Convert(b.BinaryInt(ir.Add, n, ft.bias), b.F.IntType(ft.bits), false)
	return b.Reinterpret(b.Shift(ir.Shl, field, ft.fraction), ft.t)
}

// unpack splits a magnitude that is not special into a significand with its leading bit just above
// the fraction, and a biased i32 exponent, which is below 1 for a subnormal number.
func (ft format) unpack(b *lower.Builder, magnitude ir.Value) (significand, exponent ir.Value) {
	shift := b.Apply(ir.SMax, ft.shortfall(b, magnitude), b.F.Zero(ir.I32))
	normal := b.ShiftBy(ir.Shl, magnitude, shift)
	significand = b.BinaryInt(ir.Or, b.BinaryInt(ir.And, normal, ft.leastNormal()-1), ft.leastNormal())
	return significand, b.Sub(b.Convert(b.Shift(ir.LShr, normal, ft.fraction), ir.I32, false), shift)
}

// pack is the inverse of unpack, for a number that the format holds exactly. The significand
// may have leading zeros, or be zero.
func (ft format) pack(b *lower.Builder, significand, exponent ir.Value) ir.Value {
	room := b.BinaryInt(ir.Add, exponent, -1) // how far the exponent can fall before the number is subnormal
	shift := b.Apply(ir.SMin, ft.shortfall(b, significand), room)
	aligned := b.Select(b.IsNegative(shift), b.ShiftBy(ir.LShr, significand, b.Neg(shift)), b.ShiftBy(ir.Shl, significand, shift))
	field := b.Shift(ir.Shl, b.Convert(b.Sub(room, shift), b.F.Type(significand), false), ft.fraction)
	return b.Select(b.CompareInt(ir.EQ, significand, 0), b.Like(significand, 0), b.Add(aligned, field))
}

// shortfall returns how far the highest set bit of x is below the place of the leading bit.
func (ft format) shortfall(b *lower.Builder, x ir.Value) ir.Value {
	return b.BinaryInt(ir.Add, b.LeadingZeros(x), int64(ft.fraction+1-ft.bits))
}

// resizeFloat converts x to a wider or a narrower type.
func resizeFloat(b *lower.Builder, x ir.Value, to ir.Type) ir.Value {
	return b.Cast(lower.Pick(b.F.Bits(to) < b.Width(x), ir.FPTrunc, ir.FPExt), x, to)
}

// promote returns x as a float or a double, with the format of that.
func promote(b *lower.Builder, x ir.Value) (ir.Value, format) {
	if b.Width(x) < 32 {
		x = b.Cast(ir.FPExt, x, ir.Float)
	}
	return x, formatOf(b.F.Type(x))
}

func floatLike(b *lower.Builder, x ir.Value, n float64) ir.Value { return b.F.Float(b.F.Type(x), n) }
