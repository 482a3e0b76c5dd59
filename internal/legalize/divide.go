package legalize

import (
	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

func chooseDivision(c *pass.Context, f *ir.Func, v ir.Value) lower.Rule {
	t, divisor := f.Type(v), f.Arg(v, 1)
	switch wide := lower.IsWide(f, t); {
	case !wide && c.OptLevel == 0:
		return nil
	case f.Kind(t) == ir.VectorKind:
		if wide || f.Op(divisor) == ir.ConstAggregate {
			return lower.Scalarize
		}
	case f.Op(divisor) == ir.ConstInt && !f.IsZero(divisor):
		return divideByConstant
	case wide:
		return longDivision
	case t == ir.I64:
		return shortenDivision
	}
	return nil
}

func isRemainder(op ir.Op) bool { return op == ir.URem || op == ir.SRem }
func isSigned(op ir.Op) bool    { return op == ir.SDiv || op == ir.SRem }

// shortenDivision tries a 64-bit division in 32 bits first. That takes a quarter of the
// instructions, and most such divisions are of indices, which fit.
func shortenDivision(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	x, y := f.Arg(v, 0), f.Arg(v, 1)
	short := func() ir.Value {
		op := lower.Pick(isRemainder(f.Op(v)), ir.URem, ir.UDiv)
		return b.Convert(b.Binary(op, b.Convert(x, ir.I32, false), b.Convert(y, ir.I32, false)), ir.I64, false)
	}
	if isLikelyLong(b, x) || isLikelyLong(b, y) {
		return v
	}
	doubtful := f.Zero(ir.I64)
	for _, operand := range [...]ir.Value{x, y} {
		if usedBits(b, operand) > 32 {
			doubtful = b.Or(doubtful, operand)
		}
	}
	if f.IsZero(doubtful) {
		return short()
	}
	upper := b.Convert(b.Shift(ir.LShr, b.Freeze(doubtful), 32), ir.I32, false)
	return b.Bypass(v, b.CompareInt(ir.EQ, upper, 0), short)
}

// isLikelyLong reports whether x is known to pass 32 bits, or looks like a hash.
func isLikelyLong(b *lower.Builder, x ir.Value) bool {
	f := b.F
	if f.Op(x) == ir.Mul {
		factor, _ := f.IntValue(f.Arg(x, 1))
		return factor != int64(int32(factor))
	}
	return f.Op(x) == ir.Xor || b.Values.Of(x).One>>32 != 0
}

// longDivision divides wide integers by shifting and subtracting. It starts with the divisor
// lined up under the dividend, so it takes one round for each bit of the quotient.
func longDivision(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	op, t := f.Op(v), f.Type(v)
	x, y := f.Arg(v, 0), f.Arg(v, 1)
	rest, divisor := x, y
	var negative ir.Value
	if isSigned(op) {
		xNegative, yNegative := b.IsNegative(x), b.IsNegative(y)
		rest, divisor = b.Select(xNegative, b.Neg(x), x), b.Select(yNegative, b.Neg(y), y)
		negative = xNegative
		if op == ir.SDiv {
			negative = b.Xor(xNegative, yNegative)
		}
	}
	rounds := b.Sub(b.LeadingZeros(divisor), b.LeadingZeros(rest))
	rounds = b.Apply(ir.SMax, b.Freeze(rounds), f.Zero(ir.I32))
	divisor = b.ShiftBy(ir.Shl, divisor, rounds)

	quotient := f.Zero(t)
	vars := []*ir.Value{&rounds, &rest, &divisor}
	if !isRemainder(op) {
		vars = append(vars, &quotient)
	}
	b.RolledLoop(func() ir.Value {
		fits := b.Compare(ir.UGE, rest, divisor)
		rest = b.Select(fits, b.Sub(rest, divisor), rest)
		if !isRemainder(op) {
			quotient = b.Or(b.Shift(ir.Shl, quotient, 1), b.Convert(fits, t, false))
		}
		divisor, rounds = b.Shift(ir.LShr, divisor, 1), b.BinaryInt(ir.Add, rounds, -1)
		return b.CompareInt(ir.SGE, rounds, 0)
	}, vars...)

	result := lower.Pick(isRemainder(op), rest, quotient)
	if isSigned(op) {
		return b.Select(negative, b.Neg(result), result)
	}
	return result
}
