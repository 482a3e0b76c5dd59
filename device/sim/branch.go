package sim

import (
	"math"

	"github.com/llptx/llptx/device/internal/ptx"
)

// branch decodes the instructions that leave a basic block, other than call.
func (d *decoder) branch() {
	d.op.Ignore("uni")
	here := func() int32 { return int32(len(d.fn.code)) }
	switch d.op.Name {
	case "bra":
		d.jumps = append(d.jumps, pendingJump{here(), d.label(d.take())})
		d.emit(step{flow: jump, stops: true})
	case "brx":
		d.op.Ignore("idx")
		index := d.source(ptx.U32)
		var table []*label
		for _, name := range d.label(d.take()).targets {
			table = append(table, d.label(name))
		}
		d.tables[here()] = table
		d.finalControl(func(w *warp, active mask) {
			for active != 0 {
				i, same := w.agreeing(index, math.MaxUint32, active)
				if i >= uint64(len(table)) {
					w.fault(same.first(), "brx.idx has index %d, but only %d targets", i, len(table))
				}
				w.send(w.path, same, table[i].step)
				active &^= same
			}
		})
	case "ret":
		d.finalControl((*warp).ret)
	case "exit":
		d.finalControl((*warp).exit)
	case "trap":
		d.finalControl(func(w *warp, active mask) { w.fault(active.first(), "trap") })
	}
}

// agreeing returns the significant bits of r in the first active lane, and the active lanes that have the same.
func (w *warp) agreeing(r reg, significant uint64, active mask) (value uint64, same mask) {
	row := w.row(r)
	value = row[active.first()] & significant
	for lane := range active.lanes {
		if row[lane]&significant == value {
			same |= 1 << lane
		}
	}
	return value, same
}
