package expand

import (
	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/ir"
)

func isSigned(id ir.Intrinsic) bool {
	switch id {
	case ir.SCmp, ir.SAddSat, ir.SSubSat, ir.SShlSat, ir.SAddOverflow, ir.SSubOverflow, ir.SMulOverflow,
		ir.SMulFix, ir.SMulFixSat, ir.SDivFix, ir.SDivFixSat, ir.FPToSISat:
		return true
	}
	return false
}

// wideExtreme does abs, min or max with a select.
func wideExtreme(b *lower.Builder, v ir.Value) ir.Value {
	id, x, y := b.F.Intrinsic(v), b.F.Arg(v, 0), b.F.Arg(v, 1)
	if id == ir.Abs {
		return b.Select(b.IsNegative(x), b.Neg(x), x)
	}
	prefers := [...]ir.Predicate{ir.SMin: ir.SLT, ir.SMax: ir.SGT, ir.UMin: ir.ULT, ir.UMax: ir.UGT}
	return b.Select(b.Compare(prefers[id], x, y), x, y)
}

func threeWayCompare(b *lower.Builder, v ir.Value) ir.Value {
	x, y := b.F.Arg(v, 0), b.F.Arg(v, 1)
	less := lower.Pick(isSigned(b.F.Intrinsic(v)), ir.SLT, ir.ULT)
	greater := b.Convert(b.Compare(less, y, x), b.F.Type(v), false)
	return b.Select(b.Compare(less, x, y), b.Like(v, -1), greater)
}

// signedSum returns x + y or x - y, and whether that overflows: whether it moved from x in the
// direction that the sign of y rules out.
func signedSum(b *lower.Builder, op ir.Op, x, y ir.Value) (sum, overflows ir.Value) {
	sum = b.Binary(op, x, y)
	wrongWay := lower.Pick(op == ir.Add, ir.SLT, ir.SGT)
	switch t := b.F.Type(x); {
	case b.F.Op(y) == ir.ConstInt:
		return sum, b.Compare(lower.Pick(b.F.BigValue(y, true).Sign() < 0, wrongWay.Inverse(), wrongWay), sum, x)
	case t == ir.I32 || t == ir.I64:
		return sum, b.Xor(b.Compare(wrongWay, sum, x), b.IsNegative(y))
	}
	// At other widths a comparison costs more than reading the same from the three signs.
	return sum, b.IsNegative(b.And(b.Xor(sum, x), b.Xor(lower.Pick(op == ir.Add, sum, x), y)))
}

func checkedSum(b *lower.Builder, v ir.Value) ir.Value {
	id, x, y := b.F.Intrinsic(v), b.F.Arg(v, 0), b.F.Arg(v, 1)
	switch id {
	case ir.UAddOverflow:
		sum := b.Add(x, y)
		return b.Pair(sum, b.Compare(ir.ULT, sum, x))
	case ir.USubOverflow:
		return b.Pair(b.Sub(x, y), b.Compare(ir.ULT, x, y))
	}
	return b.Pair(signedSum(b, lower.Pick(id == ir.SAddOverflow, ir.Add, ir.Sub), x, y))
}

// checkedProduct overflows if the upper half of the product does more than extend the lower.
func checkedProduct(b *lower.Builder, v ir.Value) ir.Value {
	signed, x, y := isSigned(b.F.Intrinsic(v)), b.F.Arg(v, 0), b.F.Arg(v, 1)
	if t := b.F.Type(x); t != ir.I32 && t != ir.I64 {
		product := b.MulWide(x, y, signed)
		low := b.Convert(product, t, false)
		if !signed {
			return b.Pair(low, b.CompareInt(ir.NE, b.Shift(ir.LShr, product, b.Width(x)), 0))
		}
		return b.Pair(low, b.Compare(ir.NE, product, b.Convert(low, b.F.Type(product), true)))
	}
	low, extension := b.Mul(x, y), b.Like(x, 0)
	if signed {
		extension = b.Shift(ir.AShr, low, b.Width(x)-1)
	}
	return b.Pair(low, b.Compare(ir.NE, b.MulHigh(x, y, signed), extension))
}

func saturatingSum(b *lower.Builder, v ir.Value) ir.Value {
	id, x, y := b.F.Intrinsic(v), b.F.Arg(v, 0), b.F.Arg(v, 1)
	op := lower.Pick(id == ir.SAddSat, ir.Add, ir.Sub)
	switch {
	case id == ir.UAddSat:
		return b.Add(b.Apply(ir.UMin, x, b.Not(y)), y)
	case id == ir.USubSat:
		return b.Sub(b.Apply(ir.UMax, x, y), y)
	case b.Width(v) < 32:
		return saturate(b, b.Binary(op, b.Convert(x, ir.I32, true), b.Convert(y, ir.I32, true)), b.F.Type(v), true)
	}
	sum, overflows := signedSum(b, op, x, y)
	return b.Select(overflows, limitOfSign(b, x), sum)
}

// limitOfSign returns the least signed integer if x is negative, and otherwise the greatest.
func limitOfSign(b *lower.Builder, x ir.Value) ir.Value {
	_, greatest := b.Limits(b.F.Type(x), b.Width(x), true)
	return b.Xor(b.Shift(ir.AShr, x, b.Width(x)-1), greatest)
}

// saturate narrows x to the nearest value of type t.
func saturate(b *lower.Builder, x ir.Value, t ir.Type, signed bool) ir.Value {
	least, greatest := b.Limits(b.F.Type(x), b.F.Bits(t), signed)
	if signed {
		x = b.Apply(ir.SMax, x, least)
	}
	return b.Convert(b.Apply(lower.Pick(signed, ir.SMin, ir.UMin), x, greatest), t, false)
}

func saturatingShift(b *lower.Builder, v ir.Value) ir.Value {
	x, by := b.F.Arg(v, 0), b.F.Arg(v, 1)
	back, limit := ir.LShr, b.Like(x, -1)
	if isSigned(b.F.Intrinsic(v)) {
		back, limit = ir.AShr, limitOfSign(b, x)
	}
	shifted := b.Binary(ir.Shl, x, by)
	return b.Select(b.Compare(ir.EQ, b.Binary(back, shifted, by), x), shifted, limit)
}

// fixedPoint multiplies or divides at twice the width, where nothing overflows, and rounds down.
func fixedPoint(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	id, t := f.Intrinsic(v), f.Type(v)
	signed, double := isSigned(id), lower.Holder(f, 2*f.Bits(t))
	x, y := b.Convert(f.Arg(v, 0), double, signed), b.Convert(f.Arg(v, 1), double, signed)
	scale, _ := f.UintValue(f.Arg(v, 2))
	var result ir.Value
	switch {
	case id <= ir.UMulFixSat:
		result = b.Shift(lower.Pick(signed, ir.AShr, ir.LShr), b.Mul(x, y), int(scale))
	case signed:
		x = b.Shift(ir.Shl, x, int(scale))
		result = b.Binary(ir.SDiv, x, y)
		roundedUp := b.And(b.Compare(ir.NE, b.Mul(result, y), x), b.IsNegative(b.Xor(x, y)))
		result = b.Add(result, b.Convert(roundedUp, double, true))
	default:
		result = b.Binary(ir.UDiv, b.Shift(ir.Shl, x, int(scale)), y)
	}
	if id == ir.SMulFixSat || id == ir.UMulFixSat || id >= ir.SDivFixSat {
		return saturate(b, result, t, signed)
	}
	return b.Convert(result, t, false)
}
