package expand

import (
	"slices"

	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/ir"
)

// combiner is the instruction, or else the intrinsic, that joins two values.
type combiner struct {
	op ir.Op
	id ir.Intrinsic
}

func (c combiner) combine(b *lower.Builder, x, y ir.Value) ir.Value {
	if c.id != ir.NotIntrinsic {
		return b.Apply(c.id, x, y)
	}
	return b.Binary(c.op, x, y)
}

// reduce joins the lanes of a vector: in order if the rounding depends on that, and otherwise
// as a tree, whose operations can overlap.
func reduce(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	b.FastMath = f.Flags(v)
	op, id := f.Intrinsic(v).Combiner()
	args, c := f.CallArgs(v), combiner{op, id}
	values := b.Lanes(args[len(args)-1])
	hasStart := len(args) == 2
	if hasStart && !isIdentity(f, c.op, args[0], f.Flags(v)) {
		values = slices.Insert(values, 0, args[0])
	}
	if hasStart && !f.Flags(v).Has(ir.Reassoc) {
		for _, next := range values[1:] {
			values[0] = c.combine(b, values[0], next)
		}
		return values[0]
	}
	for step := 1; step < len(values); step *= 2 {
		for i := 0; i+step < len(values); i += 2 * step {
			values[i] = c.combine(b, values[i], values[i+step])
		}
	}
	return values[0]
}

// reducePartly adds a longer vector to a shorter one, part by part.
func reducePartly(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	b.FastMath = f.Flags(v)
	op, sums := lower.Pick(f.Intrinsic(v) == ir.PartialReduceAdd, ir.Add, ir.FAdd), b.Lanes(f.Arg(v, 0))
	for i, lane := range b.Lanes(f.Arg(v, 1)) {
		sums[i%len(sums)] = b.Binary(op, sums[i%len(sums)], lane)
	}
	return b.Gather(f.Type(v), sums)
}

// isIdentity reports whether x leaves the other operand of an fadd or fmul as it is.
func isIdentity(f *ir.Func, op ir.Op, x ir.Value, flags ir.Flags) bool {
	n, ok := f.FloatValue(x)
	if op == ir.FMul {
		return ok && n == 1
	}
	return ok && n == 0 && (!f.IsZero(x) || flags.Has(ir.NoSignedZeros))
}

// rearrange does the intrinsics that only move lanes.
func rearrange(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	t, args := f.Type(v), f.CallArgs(v)
	lanes := b.Lanes(args[0])
	place, _ := f.UintValue(args[len(args)-1])
	switch f.Intrinsic(v) {
	case ir.VectorReverse:
		slices.Reverse(lanes)
	case ir.VectorInsert:
		copy(lanes[place:], b.Lanes(args[1]))
	case ir.VectorExtract:
		lanes = lanes[place:][:f.Len(t)]
	case ir.VectorSpliceLeft:
		lanes = append(lanes[place:], b.Lanes(args[1])[:place]...)
	case ir.VectorSpliceRight:
		lanes = append(lanes[len(lanes)-int(place):], b.Lanes(args[1])[:len(lanes)-int(place)]...)
	case ir.VectorInterleave2:
		var both []ir.Value
		for i, odd := range b.Lanes(args[1]) {
			both = append(both, lanes[i], odd)
		}
		lanes = both
	default:
		var halves [2][]ir.Value
		for i, lane := range lanes {
			halves[i%2] = append(halves[i%2], lane)
		}
		return b.Pair(b.Gather(f.Member(t, 0), halves[0]), b.Gather(f.Member(t, 1), halves[1]))
	}
	return b.Gather(t, lanes)
}
