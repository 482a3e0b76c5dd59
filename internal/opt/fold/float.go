package fold

import (
	"math"
	"math/big"

	"github.com/llptx/llptx/ir"
)

// Arithmetic on half, bfloat and float is done in double and rounded again. That is exact for
// the basic operations and square roots, since double has more than twice their precision.

func (fd Folder) flushed(t ir.Type, a float64) bool {
	return t == ir.Float && a != 0 && math.Abs(a) < 0x1p-126 && fd.Flushes()
}

// floatOperand refuses a subnormal that the GPU may flush, so that folding changes no result.
func (fd Folder) floatOperand(x ir.Value) (float64, bool) {
	a, ok := fd.FloatValue(x)
	return a, ok && !fd.flushed(fd.Type(x), a)
}

// floatResult rounds a to t. Hosts differ in the NaNs that they make, so all become the preferred one.
func (fd Folder) floatResult(t ir.Type, a float64) ir.Value {
	switch {
	case t < ir.Half || t > ir.Double || fd.flushed(t, a):
		return ir.NoValue
	case math.IsNaN(a):
		a = math.Float64frombits(0x7ff8 << 48)
	}
	return fd.Float(t, a)
}

func (fd Folder) float(op ir.Op, pred ir.Predicate, x, y ir.Value) ir.Value {
	if op == ir.FNeg {
		return fd.withSign(x, func(own bool) bool { return !own })
	}
	a, okA := fd.floatOperand(x)
	b, okB := fd.floatOperand(y)
	if !okA || !okB {
		return ir.NoValue
	}
	switch op {
	case ir.FCmp:
		return ir.Bool(pred&floatOrder(a, b) != 0)
	case ir.FAdd:
		a += b
	case ir.FSub:
		a -= b
	case ir.FMul:
		a *= b
	case ir.FDiv:
		a /= b
	case ir.FRem:
		a = math.Mod(a, b)
	}
	return fd.floatResult(fd.Type(x), a)
}

func floatOrder(a, b float64) ir.Predicate {
	switch {
	case a == b:
		return ir.FloatOEQ
	case a < b:
		return ir.FloatOLT
	case a > b:
		return ir.FloatOGT
	}
	return ir.FloatUNO
}

// withSign sets the sign bit of x and keeps the rest, even of a NaN.
func (fd Folder) withSign(x ir.Value, negative func(own bool) bool) ir.Value {
	if _, ok := fd.FloatValue(x); !ok {
		return ir.NoValue
	}
	t, bits := fd.Type(x), fd.ConstBits(x)
	sign := uint64(1) << (fd.Bits(t) - 1)
	if negative(bits&sign != 0) {
		return fd.FromBits(t, bits|sign)
	}
	return fd.FromBits(t, bits&^sign)
}

// roundToOdd returns the neighbour of an inexact double whose last bit is set, given the sign
// of what was lost. Rounding that to a narrower type is the same as rounding once.
func roundToOdd(a, lost float64) float64 {
	if lost == 0 || math.IsNaN(lost) || math.IsInf(a, 0) || math.Float64bits(a)&1 == 1 {
		return a
	}
	return math.Nextafter(a, math.Copysign(math.Inf(1), lost))
}

func fusedMultiplyAdd(t ir.Type, a, b, c float64) float64 {
	if t == ir.Double {
		return math.FMA(a, b, c)
	}
	product := float64(a * b) // exact; the conversion keeps Go from fusing it with the sums
	sum := product + c
	part := sum - product
	return roundToOdd(sum, (product-(sum-part))+(c-part))
}

func (fd Folder) intToFloat(x ir.Value, to ir.Type, signed bool) ir.Value {
	const maxExact = 1 << 53 // in a double
	if n, ok := fd.IntValue(x); ok && 0 <= n && n <= maxExact {
		return fd.floatResult(to, float64(n))
	}
	n := fd.BigValue(x, signed)
	if n == nil {
		return ir.NoValue
	}
	a, accuracy := n.Float64()
	if to != ir.Double {
		a = roundToOdd(a, -float64(accuracy))
	}
	return fd.floatResult(to, a)
}

// floatToInt rounds towards zero and saturates, taking NaN to zero. It reports whether the value fitted.
func (fd Folder) floatToInt(a float64, to ir.Type, signed bool) (ir.Value, bool) {
	if math.IsNaN(a) {
		return fd.Zero(to), false
	}
	n, _ := big.NewFloat(a).Int(nil)
	if n == nil {
		n = powerOfTwo(fd.Bits(to))
		if a < 0 {
			n.Neg(n)
		}
	}
	return fd.saturate(to, n, signed)
}

// floatIntrinsic folds the intrinsics whose first argument is a float.
func (fd Folder) floatIntrinsic(id ir.Intrinsic, t ir.Type, args []ir.Value) ir.Value {
	var in [3]float64
	for i, arg := range args[:min(len(args), len(in))] {
		a, ok := fd.floatOperand(arg)
		if !ok && fd.Op(arg) != ir.ConstInt {
			return ir.NoValue
		}
		in[i] = a
	}
	a, b := in[0], in[1]
	n, _ := fd.IntValue(args[len(args)-1])
	switch id {
	case ir.FAbs, ir.CopySign:
		return fd.withSign(args[0], func(bool) bool { return math.Signbit(b) })
	case ir.IsFPClass:
		return ir.Bool(n>>fd.class(args[0])&1 != 0)
	case ir.ToFP16:
		return bitCast(fd.Context, fd.floatResult(ir.Half, a), t)
	case ir.LRound, ir.LLRound:
		a = math.Round(a)
	case ir.LRInt, ir.LLRInt, ir.RInt, ir.NearbyInt, ir.RoundEven:
		a = math.RoundToEven(a)
	case ir.FPToSISat, ir.FPToUISat, ir.Canonicalize:
	case ir.Sqrt:
		a = math.Sqrt(a)
	case ir.FMA, ir.FMulAdd:
		a = fusedMultiplyAdd(t, a, b, in[2])
	case ir.MinNum, ir.MinimumNum:
		a = min(numberOr(a, b), numberOr(b, a))
	case ir.MaxNum, ir.MaximumNum:
		a = max(numberOr(a, b), numberOr(b, a))
	case ir.Minimum:
		a = min(a, b)
	case ir.Maximum:
		a = max(a, b)
	case ir.Floor:
		a = math.Floor(a)
	case ir.Ceil:
		a = math.Ceil(a)
	case ir.FTrunc:
		a = math.Trunc(a)
	case ir.Round:
		a = math.Round(a)
	case ir.LdExp:
		a = math.Ldexp(a, int(max(-1<<16, min(n, 1<<16))))
	case ir.Exp2:
		if a != math.Trunc(a) || math.Abs(a) > 1<<16 {
			return ir.NoValue
		}
		a = math.Ldexp(1, int(a))
	default:
		return ir.NoValue // the rest are approximations, which the host would not reproduce
	}
	if fd.Kind(t) == ir.IntKind {
		result, _ := fd.floatToInt(a, t, id != ir.FPToUISat)
		return result
	}
	return fd.floatResult(t, a)
}

func numberOr(a, other float64) float64 {
	if math.IsNaN(a) {
		return other
	}
	return a
}

// class returns the bit of llvm.is.fpclass's mask that x belongs to.
func (fd Folder) class(x ir.Value) int {
	const signalling, quiet, positiveZero = 0, 1, 6
	t := fd.Type(x)
	a, _ := fd.FloatValue(x)
	exponent := fd.ConstBits(x) & ir.EncodeFloat(t, math.Inf(1))
	const quietBit = 1 << 51
	size := 2 // zero, subnormal, normal or infinite
	switch {
	case math.IsNaN(a) && math.Float64bits(a)&quietBit == 0:
		return signalling
	case math.IsNaN(a):
		return quiet
	case math.IsInf(a, 0):
		size = 3
	case a == 0:
		size = 0
	case exponent == 0:
		size = 1
	}
	if math.Signbit(a) {
		return positiveZero - 1 - size
	}
	return positiveZero + size
}
