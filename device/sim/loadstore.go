package sim

import (
	"github.com/llptx/llptx/device/internal/ptx"
	"github.com/llptx/llptx/device/sim/internal/alu"
)

// ordering consumes the modifiers of the memory model and of caches, and
// reports whether the access is one that other threads may race with.
func (d *decoder) ordering() (strong bool) {
	d.op.Ignore("cta", "cluster", "gpu", "sys", "weak", "mmio")
	d.op.Ignore("ca", "cg", "cs", "lu", "cv", "wb", "wt", "nc")
	if d.op.Has("L2::cache_hint") {
		d.dropLastOperand()
	}
	for d.op.Prefixed("L1::") != "" || d.op.Prefixed("L2::") != "" {
	}
	return d.op.OneOf("volatile", "relaxed", "acquire", "release", "acq_rel") != ""
}

// dropLastOperand hides a cache policy from the rest of the decoder.
func (d *decoder) dropLastOperand() {
	if d.remaining() > 0 {
		shorter := *d.stmt
		shorter.Operands = shorter.Operands[:len(shorter.Operands)-1]
		d.stmt = &shorter
	}
}

// load decodes ld and ldu.
func (d *decoder) load() {
	strong := d.ordering()
	n, t := d.vectorShape()
	dst := d.targets(d.take(), n, t)
	a := d.address(n*t.Size(), false)
	size, integer := min(t.Size(), 8), alu.IntOf(t)
	unpack := func(w *warp, lane int, memory []byte) {
		for i, r := range dst {
			w.set(r, lane, integer.Extend(getUint(memory[i*size:], size)))
		}
	}
	if strong {
		a.allowOverhang()
		d.effect(func(w *warp, active mask) {
			w.poll()
			for lane := range active.lanes {
				w.exclusively(a, lane, func(memory []byte, _ ptx.Space) { unpack(w, lane, memory) })
			}
		})
		return
	}
	d.effect(func(w *warp, active mask) {
		var v view
		base, first := w.row(a.base), w.row(dst[0])
		for ; active != 0; active &= active - 1 {
			lane := active.first()
			addr := (base[lane] + a.offset) & a.significant
			if addr-v.base >= v.reach || addr&(a.size-1) != 0 {
				v = w.locate(a, lane, addr)
			}
			if memory := v.data[addr-v.base:]; len(dst) == 1 {
				first[lane] = integer.Extend(getUint(memory, size))
			} else {
				unpack(w, lane, memory)
			}
		}
	})
}

// store decodes st.
func (d *decoder) store() {
	strong := d.ordering()
	n, t := d.vectorShape()
	a := d.address(n*t.Size(), true)
	src := d.sources(d.take(), n, t)
	size := min(t.Size(), 8)
	pack := func(w *warp, lane int, memory []byte) {
		for i, r := range src {
			putUint(memory[i*size:], size, w.get(r, lane))
		}
	}
	if strong {
		d.eachThread(func(w *warp, lane int) {
			w.exclusively(a, lane, func(memory []byte, _ ptx.Space) { pack(w, lane, memory) })
		})
		return
	}
	d.effect(func(w *warp, active mask) {
		var v view
		for lane := range active.lanes {
			addr := a.addressIn(w, lane)
			if addr-v.base >= v.reach || addr&(a.size-1) != 0 {
				v = w.locate(a, lane, addr)
			}
			pack(w, lane, v.data[addr-v.base:])
		}
	})
}
