package legalize

import (
	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/ir"
)

// An index past the end of a vector gives poison, so these rules may ignore its high bits.
// Neither goes through memory.

// extractAnyLane reads the lane at a run-time index: by a shift if the vector is packed in one
// register, and otherwise by a tree of selects on the bits of the index.
func extractAnyLane(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	vector, index := f.Arg(v, 0), b.Convert(f.Arg(v, 1), ir.I32, false)
	if bits, all := b.Width(v), b.Width(vector); (bits == 8 || bits == 16) && (all == 32 || all == 64) {
		shifted := b.ShiftBy(ir.LShr, b.AsInt(vector), b.BinaryInt(ir.Shl, index, lower.Pick[int64](bits == 8, 3, 4)))
		return b.Reinterpret(b.Convert(shifted, f.IntType(bits), false), f.Type(v))
	}
	lanes := b.Lanes(vector)
	for step := 1; step < len(lanes); step *= 2 {
		upper := b.CompareInt(ir.NE, b.BinaryInt(ir.And, index, int64(step)), 0)
		for i := 0; i+step < len(lanes); i += 2 * step {
			lanes[i] = b.Select(upper, lanes[i+step], lanes[i])
		}
	}
	return lanes[0]
}

// insertAnyLane replaces the lane at a run-time index, by a select in each lane.
func insertAnyLane(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	n, index := f.Len(f.Type(v)), b.Convert(f.Arg(v, 2), ir.I32, false)
	chosen := b.Compare(ir.EQ, b.Splat(index, n), b.Steps(f.VectorType(ir.I32, n)))
	return b.Select(chosen, b.Splat(f.Arg(v, 1), n), f.Arg(v, 0))
}
