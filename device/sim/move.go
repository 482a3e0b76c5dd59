package sim

import (
	"github.com/llptx/llptx/device/internal/ptx"
)

// move decodes mov, which also packs and unpacks vectors.
func (d *decoder) move() {
	n, t := d.vectorShape()
	if d.remaining() != 2 {
		d.fail("%s takes two operands", d.stmt.Name)
	}
	to, from := d.take(), d.take()
	switch {
	case n > 1 || t == ptx.B128:
		// Through temporaries, since the two vectors may share registers.
		values := d.sources(from, n, t)
		for i, r := range values {
			values[i] = d.temp()
			d.compute(copyLanes, values[i], r, zero, zero)
		}
		for i, r := range d.targets(to, n, t) {
			d.compute(copyLanes, r, values[i], zero, zero)
		}
	case to.Kind == ptx.Vector:
		whole, width := d.value(from, t), d.partWidth(t, to)
		for i, part := range to.Elems {
			d.compute(shiftRightLanes, d.target(part), whole, d.immediate(uint64(i)*width), zero)
		}
	case from.Kind == ptx.Vector:
		width := d.partWidth(t, from)
		whole := zero
		for i := len(from.Elems) - 1; i >= 0; i-- {
			next := d.temp()
			if i == 0 {
				next = d.target(to)
			}
			d.compute(shiftInLanes, next, whole, d.value(from.Elems[i], ptx.B32), d.immediate(width))
			whole = next
		}
	default:
		d.compute(copyLanes, d.target(to), d.value(from, t), zero, zero)
	}
}

// partWidth returns the bits in each element of a vector that packs into type t.
func (d *decoder) partWidth(t ptx.Type, vector ptx.Operand) uint64 {
	n := len(vector.Elems)
	if n == 0 || t.Size()%n != 0 {
		d.fail("%s cannot hold %d equal parts", t, n)
	}
	return uint64(t.Bits()) / uint64(n)
}

func shiftRightLanes(d, a, amount, _ []uint64) {
	for i := range d {
		d[i] = a[i] >> amount[i]
	}
}

// shiftInLanes shifts the low bits of part into whole from the right.
func shiftInLanes(d, whole, part, width []uint64) {
	for i := range d {
		d[i] = whole[i]<<width[i] | part[i]&(1<<width[i]-1)
	}
}
