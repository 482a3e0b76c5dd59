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
	}
	return nil
}

func isRemainder(op ir.Op) bool { return op == ir.URem || op == ir.SRem }
func isSigned(op ir.Op) bool    { return op == ir.SDiv || op == ir.SRem }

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
		if negative = xNegative; op == ir.SDiv {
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
	b.Loop(func() ir.Value {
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
