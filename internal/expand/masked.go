package expand

import (
	"slices"

	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/ir"
)

// activeLanes says of each lane i whether base + i, without wrapping, is below a limit.
func activeLanes(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	n, left := f.Len(f.Type(v)), b.Apply(ir.USubSat, f.Arg(v, 1), f.Arg(v, 0))
	left = b.Convert(left, lower.Holder(f, b.Width(left)), false)
	return b.Compare(ir.ULT, b.Steps(f.VectorType(f.Type(left), n)), b.Splat(left, n))
}

// firstSetLane counts the zero lanes at the start of a vector.
func firstSetLane(b *lower.Builder, v ir.Value) ir.Value {
	lanes := b.Lanes(b.F.Arg(v, 0))
	count := b.Like(v, int64(len(lanes)))
	for i, lane := range slices.Backward(lanes) {
		count = b.Select(b.CompareInt(ir.NE, lane, 0), b.Like(v, int64(i)), count)
	}
	return count
}

func lastActiveLane(b *lower.Builder, v ir.Value) ir.Value {
	last := b.F.Arg(v, 2)
	for i, lane := range b.Lanes(b.F.Arg(v, 0)) {
		last = b.Select(b.Member(b.F.Arg(v, 1), i), lane, last)
	}
	return last
}

// compress moves the active lanes of a vector to its start, over those of another. It goes
// through the stack, since in registers each lane could end up in any other.
func compress(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	elem, n := f.Elem(f.Type(v)), f.Len(f.Type(v))
	slot := b.Slot(f.ArrayType(elem, n+1), ir.NoAlign) // the last element takes the inactive lanes
	at := func(index ir.Value) ir.Value { return b.GEP(ir.InBounds, elem, slot, index) }
	for i, lane := range b.Lanes(f.Arg(v, 2)) {
		b.Store(lane, at(f.Int(ir.I32, int64(i))), ir.NoAlign)
	}
	lanes, filled := b.Lanes(f.Arg(v, 0)), f.Zero(ir.I32)
	for i, lane := range lanes {
		active := b.Freeze(b.Member(f.Arg(v, 1), i))
		b.Store(lane, at(b.Select(active, filled, b.Like(filled, int64(n)))), ir.NoAlign)
		filled = b.Add(filled, b.Convert(active, ir.I32, false))
	}
	for i := range lanes {
		lanes[i] = b.Load(elem, at(f.Int(ir.I32, int64(i))), ir.NoAlign)
	}
	return b.Gather(f.Type(v), lanes)
}

// maskedAccess loads or stores each lane whose bit of the mask is set, behind a branch of its own.
func maskedAccess(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	id, args, loads := f.Intrinsic(v), f.CallArgs(v), f.Type(v) != ir.Void
	at := lower.Pick(loads, 0, 1)
	ptr, mask, data := args[at], args[at+1], args[lower.Pick(loads, 2, 0)]
	elem, align := f.Elem(f.Type(data)), f.ArgAlign(v, at)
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
				address, known = b.WrappingOffset(ptr, int64(i)*size), align.At(int64(i)*size)
			}
			if loads {
				return b.Load(elem, address, known)
			}
			b.Store(lane, address, known)
			return ir.NoValue
		})
		if packed && i < len(lanes)-1 {
			ptr = b.Select(enabled, b.WrappingOffset(ptr, size), ptr)
		}
	}
	if loads {
		return b.Gather(f.Type(v), lanes)
	}
	return ir.NoValue
}
