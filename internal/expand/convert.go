package expand

import (
	"math"

	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/ir"
)

// wideToFloat converts the leading bits of a wide integer, and scales the result. The lowest
// of those bits records whether any were dropped, so the number is rounded once and rightly.
func wideToFloat(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	x, t, signed := f.Arg(v, 0), f.Type(v), f.Op(v) == ir.SIToFP
	magnitude := x
	if signed {
		magnitude = b.Apply(ir.Abs, x, ir.False)
	}
	// A 16-bit type keeps few enough bits that the float on the way to it is exact.
	kept, ft := f.Bits(t), formatOf(lower.Pick(t == ir.Double, t, ir.Float))
	dropped := b.Width(x) - kept
	zeros := b.LeadingZeros(b.BinaryInt(ir.Or, magnitude, 1))
	normal := b.ShiftBy(ir.Shl, magnitude, zeros)
	leading := b.Convert(b.Shift(ir.LShr, normal, dropped), f.IntType(kept), false)
	inexact := b.CompareInt(ir.NE, b.Convert(normal, f.IntType(dropped), false), 0)
	rounded := b.Cast(ir.UIToFP, b.Or(leading, b.Convert(inexact, f.Type(leading), false)), ft.t)

	exponent := b.Sub(b.Like(zeros, int64(dropped)), zeros)
	if int64(dropped) > ft.bias {
		exponent = b.Apply(ir.SMin, exponent, b.Like(exponent, ft.bias))
	}
	result := b.Binary(ir.FMul, rounded, ft.power(b, exponent))
	if signed {
		result = b.Select(b.IsNegative(x), b.FNeg(result), result)
	}
	return resizeFloat(b, result, t)
}

// floatToWide converts a number below 2^63 directly, and shifts the significand of any other.
func floatToWide(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	t := f.Type(v)
	x, ft := promote(b, f.Arg(v, 0))
	size := b.Apply(ir.FAbs, x)
	bits := b.AsInt(size)
	significand := b.BinaryInt(ir.Or, b.BinaryInt(ir.And, bits, ft.leastNormal()-1), ft.leastNormal())
	exponent := b.Convert(b.Shift(ir.LShr, bits, ft.fraction), ir.I32, false)
	large := b.ShiftBy(ir.Shl, b.Convert(significand, t, false), b.BinaryInt(ir.Sub, exponent, ft.bias+int64(ft.fraction)))
	small := b.Convert(b.Cast(ir.FPToUI, size, ir.I64), t, false)
	result := b.Select(b.Compare(ir.FloatOLT, size, floatLike(b, x, 1<<63)), small, large)
	if f.Op(v) == ir.FPToSI {
		return b.Select(b.Compare(ir.FloatOLT, x, floatLike(b, x, 0)), b.Neg(result), result)
	}
	return result
}

// saturatingConvert does fptosi.sat and fptoui.sat.
func saturatingConvert(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	id, t := f.Intrinsic(v), f.Type(v)
	signed := isSigned(id)
	x, ft := promote(b, f.Arg(v, 0))
	if f.Bits(t) < 32 && ft.t == ir.Float {
		return saturate(b, b.Intrinsic(id, ir.I32, x), t, signed)
	}
	least, greatest := b.Limits(t, f.Bits(t), signed)
	bound := math.Ldexp(1, f.Bits(t)-lower.Pick(signed, 1, 0)) // exact, or else infinite
	result := b.Cast(lower.Pick(signed, ir.FPToSI, ir.FPToUI), x, t)
	result = b.Select(b.Compare(ir.FloatOGE, x, floatLike(b, x, bound)), greatest, result)
	if !signed {
		return b.Select(b.Compare(ir.FloatULE, x, floatLike(b, x, 0)), least, result)
	}
	result = b.Select(b.Compare(ir.FloatOLE, x, floatLike(b, x, -bound)), least, result)
	return b.Select(b.Compare(ir.FloatUNO, x, x), f.Zero(t), result)
}
