package sim

import "github.com/llptx/llptx/device/internal/ptx"

// matrixMove decodes ldmatrix and stmatrix, for 8x8 matrices of 16-bit elements.
// Lane 8m+r gives the address of row r of matrix m. Each lane holds, in its
// register m, two neighbours of row lane/4, or with .trans of that column.
func (d *decoder) matrixMove() {
	const side, elementBytes = 8, 2
	stores, transposed, count := d.op.Name == "stmatrix", d.op.Has("trans"), d.op.OneOf("x1", "x2", "x4")
	if !d.op.Has("sync") || !d.op.Has("aligned") || !d.op.Has("m8n8") || d.op.Type() != ptx.B16 || count == "" {
		d.unsupported()
	}
	d.syncWarp(d.immediate(1<<warpSize - 1))
	var a *access
	var regs []reg
	if n := int(count[1] - '0'); stores {
		a = d.address(side*elementBytes, true)
		regs = d.sources(d.take(), n, ptx.B32)
	} else {
		regs = d.targets(d.take(), n, ptx.B32)
		a = d.address(side*elementBytes, false)
	}
	d.effect(func(w *warp, active mask) {
		if active.count() != warpSize {
			w.fault(active.first(), "a matrix load or store needs all %d threads of the warp", warpSize)
		}
		var rows [warpSize][]byte
		for lane := range side * len(regs) {
			rows[lane], _ = w.bytes(a, lane)
		}
		for m, r := range regs {
			for lane := range warpSize {
				var loaded uint64
				for half := range 2 {
					row, column := lane/4, lane%4*2+half
					if transposed {
						row, column = column, row
					}
					element := rows[side*m+row][column*elementBytes:]
					if stores {
						putUint(element, elementBytes, w.get(r, lane)>>(16*half))
					}
					loaded |= getUint(element, elementBytes) << (16 * half)
				}
				if !stores {
					w.set(r, lane, loaded)
				}
			}
		}
	})
}
