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

var reductions = [...]combiner{
	ir.ReduceAdd: {op: ir.Add}, ir.ReduceMul: {op: ir.Mul},
	ir.ReduceAnd: {op: ir.And}, ir.ReduceOr: {op: ir.Or}, ir.ReduceXor: {op: ir.Xor},
	ir.ReduceSMin: {id: ir.SMin}, ir.ReduceSMax: {id: ir.SMax}, ir.ReduceUMin: {id: ir.UMin}, ir.ReduceUMax: {id: ir.UMax},
	ir.ReduceFAdd: {op: ir.FAdd}, ir.ReduceFMul: {op: ir.FMul},
	ir.ReduceFMin: {id: ir.MinNum}, ir.ReduceFMax: {id: ir.MaxNum},
	ir.ReduceFMinimum: {id: ir.Minimum}, ir.ReduceFMaximum: {id: ir.Maximum},
}

// reduce joins the lanes of a vector: in order if the rounding depends on that, and otherwise
// as a tree, whose operations can overlap.
func reduce(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	b.FastMath = f.Flags(v)
	args, c := f.CallArgs(v), reductions[f.Intrinsic(v)]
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
	place := func() int { // an index out of range gives poison
		i, _ := f.UintValue(args[len(args)-1])
		return int(min(i, uint64(len(lanes))))
	}
	switch f.Intrinsic(v) {
	case ir.VectorReverse:
		slices.Reverse(lanes)
	case ir.VectorInsert:
		copy(lanes[place():], b.Lanes(args[1]))
	case ir.VectorExtract:
		if lanes = lanes[place():]; len(lanes) < f.Len(t) {
			return f.Poison(t)
		}
		lanes = lanes[:f.Len(t)]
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

// activeLanes says of each lane i whether base + i, without wrapping, is below a limit.
func activeLanes(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	n, left := f.Len(f.Type(v)), b.Apply(ir.USubSat, f.Arg(v, 1), f.Arg(v, 0))
	left = b.Convert(left, lower.Holder(f, b.Width(left)), false)
	return b.Compare(ir.ULT, b.Steps(f.VectorType(f.Type(left), n)), b.Splat(left, n))
}

// maskedAccess loads or stores each lane whose bit of the mask is set, behind a branch of its own.
func maskedAccess(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	id, args, loads := f.Intrinsic(v), f.CallArgs(v), f.Type(v) != ir.Void
	at := lower.Pick(loads, 0, 1)
	ptr, mask, data := args[at], args[at+1], args[lower.Pick(loads, 2, 0)]
	elem, align := f.Elem(f.Type(data)), statedAlign(f, v, at)
	size, lanes := f.SizeOf(elem), b.Lanes(data)
	scattered, packed := id == ir.MaskedGather || id == ir.MaskedScatter, id == ir.MaskedExpandLoad || id == ir.MaskedCompressStore
	if !scattered && !packed && int64(f.Bits(elem)) != 8*size {
		return b.Refuse(v, "widen the elements to 8, 16, 32 or 64 bits", "a masked access to %s has lanes that are not aligned to bytes", f.TypeString(f.Type(data)))
	}
	for i, lane := range lanes {
		enabled := b.Member(mask, i)
		if f.IsUndef(enabled) {
			enabled = ir.False
		}
		lanes[i] = b.If(enabled, lower.Pick(loads, lane, ir.NoValue), func() ir.Value {
			address, known := ptr, align.At(size)
			if scattered {
				address, known = b.Member(ptr, i), align
			} else if !packed {
				address, known = advance(b, ptr, int64(i)*size), align.At(int64(i)*size)
			}
			if loads {
				return b.Load(elem, address, known)
			}
			b.Store(lane, address, known)
			return ir.NoValue
		})
		if packed && i < len(lanes)-1 {
			ptr = b.Select(enabled, advance(b, ptr, size), ptr)
		}
	}
	if loads {
		return b.Gather(f.Type(v), lanes)
	}
	return ir.NoValue
}

// advance returns the address some bytes on from ptr, where neither need be within an object.
func advance(b *lower.Builder, ptr ir.Value, bytes int64) ir.Value {
	if bytes == 0 {
		return ptr
	}
	return b.GEP(0, ir.I8, ptr, b.F.Int(b.F.IndexType(b.F.Type(ptr)), bytes))
}
