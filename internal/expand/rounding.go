package expand

import (
	"slices"

	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/ir"
)

// direction is a rounding mode, spelled as in PTX.
type direction string

const (
	toNearest  direction = "rn"
	towardZero direction = "rz"
	upward     direction = "rp"
	downward   direction = "rm"
)

const roundingHelp = "PTX rounds to nearest even, and float and double arithmetic also upward, downward or toward zero"

// directionOf returns the direction that LLVM's metadata names, or "" if PTX lacks it. A GPU
// has no rounding mode to change, so the dynamic one is to nearest.
func directionOf(name string) direction {
	switch name {
	case "", "round.dynamic", "round.tonearest":
		return toNearest
	case "round.towardzero":
		return towardZero
	case "round.upward":
		return upward
	case "round.downward":
		return downward
	}
	return ""
}

func truncateRounding(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	mode := f.MDText(f.WrappedMD(f.Arg(v, 1)))
	if directionOf(mode) == "" {
		return b.Refuse(v, roundingHelp, "cannot round as %q", mode)
	}
	return truncateToward(b, f.Arg(v, 0), f.Type(v), directionOf(mode))
}

// truncateToward rounds to nearest, and steps to the neighbour if that went the wrong way.
func truncateToward(b *lower.Builder, x ir.Value, t ir.Type, dir direction) ir.Value {
	if t == ir.Float {
		return b.NVVM("d2f."+string(dir), t, x)
	}
	nearest := b.Cast(ir.FPTrunc, x, t)
	if dir == toNearest {
		return nearest
	}
	back, bits := b.Cast(ir.FPExt, nearest, b.F.Type(x)), b.AsInt(nearest)
	var wrong, step ir.Value
	if dir == towardZero {
		wrong, step = b.Compare(ir.FloatOGT, b.Apply(ir.FAbs, back), b.Apply(ir.FAbs, x)), b.Like(bits, -1)
	} else {
		up := lower.Pick[int64](dir == upward, 1, -1)
		wrong = b.Compare(lower.Pick(dir == upward, ir.FloatOLT, ir.FloatOGT), back, x)
		step = b.Select(b.IsNegative(bits), b.Like(bits, -up), b.Like(bits, up))
	}
	return b.Reinterpret(b.Select(wrong, b.Add(bits, step), bits), t)
}

// unconstrain turns llvm.experimental.constrained.* into the plain operation, since a GPU raises
// no floating-point exceptions, or into the instruction for the rounding mode that it names.
func unconstrain(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	u, t := f.Unconstrain(v), f.Type(v)
	args, dir := slices.Clone(u.Args), directionOf(u.Rounding)
	switch {
	case u.Op == ir.Removed:
		return v
	case dir != toNearest && u.Op != ir.FRem && u.Op != ir.FPExt:
		return roundDirected(b, v, u, dir)
	case u.Op == ir.Call:
		b.FastMath = f.Flags(v)
		return b.Intrinsic(u.Intrinsic, t, args...)
	}
	in := ir.Inst{Op: u.Op, Type: t, Pred: u.Pred}
	if !u.Op.IsCast() {
		in.Flags = f.Flags(v) & ir.FastMath
	}
	return b.Emit(in, args...)
}

// roundDirected does a constrained operation that does not round to nearest.
func roundDirected(b *lower.Builder, v ir.Value, u ir.Unconstrained, dir direction) ir.Value {
	f := b.F
	t := f.Type(v)
	results := make([]ir.Value, max(f.Len(t), 1))
	for lane := range results {
		args := slices.Clone(u.Args)
		for i, arg := range args {
			if f.Kind(f.Type(arg)) == ir.VectorKind {
				args[i] = b.Member(arg, lane)
			}
		}
		if results[lane] = directedLane(b, u, f.Scalar(t), args, dir); results[lane] == ir.NoValue {
			return b.Refuse(v, roundingHelp, "cannot round %s as %q", f.CalledFunction(v).Name(), u.Rounding)
		}
	}
	if f.Kind(t) == ir.VectorKind {
		return b.Gather(t, results)
	}
	return results[0]
}

// directedLane returns NoValue if PTX cannot do the operation in that direction.
func directedLane(b *lower.Builder, u ir.Unconstrained, t ir.Type, args []ir.Value, dir direction) ir.Value {
	x, suffix := args[0], lower.Pick(t == ir.Float, "f", "d")
	arithmetic := func(name string) ir.Value { return b.NVVM(name+"."+string(dir)+"."+suffix, t, args...) }
	switch {
	case dir == "" || b.Width(x) > 64:
	case u.Op == ir.FPTrunc:
		return truncateToward(b, x, t, dir)
	case u.Intrinsic == ir.RInt || u.Intrinsic == ir.NearbyInt:
		return b.Apply(lower.Pick(dir == towardZero, ir.FTrunc, lower.Pick(dir == upward, ir.Ceil, ir.Floor)), x)
	case t != ir.Float && t != ir.Double:
	case u.Op == ir.SIToFP || u.Op == ir.UIToFP:
		from := lower.Pick(u.Op == ir.SIToFP, "ll2", "ull2")
		return b.NVVM(from+suffix+"."+string(dir), t, b.Convert(x, ir.I64, u.Op == ir.SIToFP))
	case u.Op == ir.FSub:
		args[1] = b.FNeg(args[1])
		return arithmetic("add")
	case u.Op == ir.FAdd || u.Op == ir.FMul || u.Op == ir.FDiv:
		return arithmetic(u.Op.String()[len("f"):])
	case u.Intrinsic == ir.FMA || u.Intrinsic == ir.FMulAdd:
		return arithmetic("fma")
	case u.Intrinsic == ir.Sqrt:
		return arithmetic("sqrt")
	}
	return ir.NoValue
}
