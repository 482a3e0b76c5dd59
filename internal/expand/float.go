package expand

import (
	"math"

	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/ir"
)

// floatRemainder is the exact frem: long division of the significands, one round for each bit
// of the quotient. Under afn it is x - trunc(x/y)*y, which is wrong for large quotients.
func floatRemainder(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	x, ft := promote(b, f.Arg(v, 0))
	y, _ := promote(b, f.Arg(v, 1))
	if f.Flags(v).Has(ir.ApproxFunc) {
		return resizeFloat(b, approximateRemainder(b, x, y, f.Flags(v)), f.Type(v))
	}
	mx, my := ft.magnitude(b, b.Freeze(x)), ft.magnitude(b, b.Freeze(y))
	invalid := b.Or(b.CompareInt(ir.UGE, mx, ft.infinity()), b.CompareInt(ir.UGE, b.BinaryInt(ir.Add, my, -1), ft.infinity()))
	trivial := b.Select(invalid, b.Like(mx, ft.quietNaN()), mx)
	magnitude := b.If(b.And(b.Not(invalid), b.Compare(ir.UGE, mx, my)), trivial, func() ir.Value {
		rest, exponent := ft.unpack(b, mx)
		divisor, least := ft.unpack(b, my)
		var reduced ir.Value
		b.RolledLoop(func() ir.Value {
			reduced = b.Apply(ir.UMin, rest, b.Sub(rest, divisor)) // the difference wraps if it is negative
			rest, exponent = b.Shift(ir.Shl, reduced, 1), b.BinaryInt(ir.Add, exponent, -1)
			return b.Compare(ir.SGE, exponent, least)
		}, &rest, &exponent)
		return ft.pack(b, reduced, least)
	})
	return resizeFloat(b, ft.withSignOf(b, magnitude, x), f.Type(v))
}

func approximateRemainder(b *lower.Builder, x, y ir.Value, flags ir.Flags) ir.Value {
	b.FastMath = flags &^ ir.PoisonFlags // the quotient may overflow where the remainder does not
	whole := b.Apply(ir.FTrunc, b.Binary(ir.FDiv, x, y))
	rest := b.Apply(ir.FMA, b.FNeg(whole), y, x)
	if flags.Has(ir.NoInfs) {
		return rest
	}
	return b.Select(isInfinite(b, y), x, rest)
}

func isInfinite(b *lower.Builder, x ir.Value) ir.Value {
	return b.Compare(ir.FloatOEQ, b.Apply(ir.FAbs, x), floatLike(b, x, math.Inf(1)))
}

// unfused returns x plus or minus y, for a formula that needs x as it was rounded. Where
// everything fuses, that takes an fma: no product can be fused into one.
func unfused(b *lower.Builder, op ir.Op, x, y ir.Value) ir.Value {
	if !b.FMA {
		return b.Binary(op, x, y)
	}
	return b.Apply(ir.FMA, y, floatLike(b, y, lower.Pick(op == ir.FAdd, 1.0, -1.0)), x)
}

// roundAway adds the number just below one half, and truncates. The sum reaches the next integer
// only from a tie or above, where it is rounded up.
func roundAway(b *lower.Builder, v ir.Value) ir.Value {
	x, ft := promote(b, b.F.Arg(v, 0))
	nearlyHalf := b.F.FromBits(ft.t, ir.EncodeFloat(ft.t, 0.5)-1)
	sum := unfused(b, ir.FAdd, x, b.Apply(ir.CopySign, nearlyHalf, x))
	return resizeFloat(b, b.Apply(ir.FTrunc, sum), b.F.Type(v))
}

// roundToInteger does lround or lrint, whose result is arbitrary but not poison when out of range.
func roundToInteger(b *lower.Builder, v ir.Value) ir.Value {
	id := b.F.Intrinsic(v)
	rounded := b.Apply(lower.Pick(id == ir.LRound || id == ir.LLRound, ir.Round, ir.RInt), b.F.Arg(v, 0))
	return b.Freeze(b.Cast(ir.FPToSI, rounded, b.F.Type(v)))
}

// canonicalize makes a NaN quiet. The product flushes a subnormal number wherever arithmetic does.
func canonicalize(b *lower.Builder, v ir.Value) ir.Value {
	x, ft := b.F.Arg(v, 0), formatOf(b.F.Type(v))
	quiet := b.F.FromBits(ft.t, uint64(ft.quietNaN()))
	return b.Select(b.Compare(ir.FloatUNO, x, x), quiet, b.Binary(ir.FMul, x, floatLike(b, x, 1)))
}

// loadExponent multiplies by 2^n, in up to three steps that are each a normal number. A step
// down stops short of the subnormal numbers for any x that will not end as zero, so the
// product is rounded once.
func loadExponent(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	x, ft := promote(b, f.Arg(v, 0))
	n, least, greatest := f.Arg(v, 1), 1-ft.bias, ft.bias
	if known, ok := f.IntValue(n); ok && least <= known && known <= greatest {
		return resizeFloat(b, b.Binary(ir.FMul, x, floatLike(b, x, math.Ldexp(1, int(known)))), f.Type(v))
	}
	if b.Width(n) > 32 {
		n = saturate(b, n, ir.I32, true)
	}
	n = b.Convert(n, ir.I32, true)
	for range 2 {
		down := b.Select(b.CompareInt(ir.SLT, n, least), b.Like(n, least+int64(ft.fraction)+1), b.Like(n, 0))
		step := b.Select(b.CompareInt(ir.SGT, n, greatest), b.Like(n, greatest), down)
		x, n = b.Binary(ir.FMul, x, ft.power(b, step)), b.Sub(n, step)
	}
	n = b.Apply(ir.SMin, b.Apply(ir.SMax, n, b.Like(n, least)), b.Like(n, greatest))
	return resizeFloat(b, b.Binary(ir.FMul, x, ft.power(b, n)), f.Type(v))
}

// splitExponent does frexp. Zero, infinity and NaN stay as they are, with the exponent 0.
func splitExponent(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	x := f.Arg(v, 0)
	ft := formatOf(f.Type(x))
	magnitude := ft.magnitude(b, x)
	special := ft.isSpecial(b, magnitude)
	significand, exponent := ft.unpack(b, magnitude)
	fraction := ft.withSignOf(b, b.BinaryInt(ir.Add, significand, (ft.bias-2)<<ft.fraction), x)
	exponent = b.Select(special, b.Like(exponent, 0), b.BinaryInt(ir.Add, exponent, 1-ft.bias))
	return b.Pair(b.Select(special, x, fraction), b.Convert(exponent, f.Member(f.Type(v), 1), true))
}

// splitFraction does modf.
func splitFraction(b *lower.Builder, v ir.Value) ir.Value {
	x := b.F.Arg(v, 0)
	whole := b.Apply(ir.FTrunc, x)
	fraction := b.Select(isInfinite(b, x), floatLike(b, x, 0), unfused(b, ir.FSub, x, whole))
	return b.Pair(b.Apply(ir.CopySign, fraction, x), whole)
}

// integerPower does powi by squaring, for which LLVM promises no order of evaluation.
func integerPower(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	b.FastMath = f.Flags(v) &^ ir.PoisonFlags
	x, _ := promote(b, f.Arg(v, 0))
	n, one := f.Arg(v, 1), floatLike(b, x, 1)
	power := one
	if known, ok := f.IntValue(n); ok {
		for rest := uint64(max(known, -known)); rest != 0; rest >>= 1 {
			if rest&1 != 0 && power == one {
				power = x
			} else if rest&1 != 0 {
				power = b.Binary(ir.FMul, power, x)
			}
			if rest > 1 {
				x = b.Binary(ir.FMul, x, x)
			}
		}
		if known < 0 {
			power = b.Binary(ir.FDiv, one, power)
		}
		return resizeFloat(b, power, f.Type(v))
	}
	rest := b.Freeze(b.Apply(ir.Abs, b.Convert(n, lower.Holder(f, b.Width(n)), true), ir.False))
	b.Loop(func() ir.Value {
		power = b.Select(b.Convert(rest, ir.I1, false), b.Binary(ir.FMul, power, x), power)
		x, rest = b.Binary(ir.FMul, x, x), b.Shift(ir.LShr, rest, 1)
		return b.CompareInt(ir.NE, rest, 0)
	}, &x, &rest, &power)
	return resizeFloat(b, b.Select(b.IsNegative(n), b.Binary(ir.FDiv, one, power), power), f.Type(v))
}

// approximate builds tan, exp and log under afn from the approximations that the GPU has.
func approximate(b *lower.Builder, v ir.Value) ir.Value {
	b.FastMath = b.F.Flags(v) &^ ir.PoisonFlags
	x, _ := promote(b, b.F.Arg(v, 0))
	var result ir.Value
	switch id := b.F.Intrinsic(v); id {
	case ir.Tan:
		result = b.Binary(ir.FDiv, b.Apply(ir.Sin, x), b.Apply(ir.Cos, x))
	case ir.Exp, ir.Exp10:
		result = b.Apply(ir.Exp2, b.Binary(ir.FMul, x, floatLike(b, x, lower.Pick(id == ir.Exp, math.Log2E, math.Ln10/math.Ln2))))
	default:
		result = b.Binary(ir.FMul, b.Apply(ir.Log2, x), floatLike(b, x, lower.Pick(id == ir.Log, math.Ln2, math.Ln2/math.Ln10)))
	}
	return resizeFloat(b, result, b.F.Type(v))
}
