package sim

import (
	"github.com/llptx/llptx/device/internal/ptx"
	"github.com/llptx/llptx/device/sim/internal/alu"
	"github.com/llptx/llptx/device/sim/internal/ieee"
)

// ordering consumes the modifiers of the memory model and of caches, and
// reports whether the access is one that other threads may race with.
func (d *decoder) ordering() (strong bool) {
	d.op.OneOf("cta", "cluster", "gpu", "sys")
	d.op.OneOf("ca", "cg", "cs", "lu", "cv", "wb", "wt")
	d.op.Has("nc")
	d.op.Has("mmio")
	d.op.Has("weak")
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

// atomic decodes atom and red.
func (d *decoder) atomic() {
	d.ordering()
	name := d.op.OneOf("add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas")
	n, t := d.vectorShape()
	update := d.atomicUpdate(name, t)
	var dst, expected []reg
	if d.op.Name == "atom" {
		dst = d.targets(d.take(), n, t)
	}
	a := d.address(n*t.Size(), true)
	if name == "cas" || name == "and" || name == "or" || name == "xor" {
		a.allowOverhang()
	}
	if name == "cas" {
		expected = d.sources(d.take(), n, t)
	}
	operand := d.sources(d.take(), n, t)
	size, integer := min(t.Size(), 8), alu.IntOf(t)
	d.effect(func(w *warp, active mask) {
		if name == "cas" || name == "exch" {
			w.poll()
		}
		for lane := range active.lanes {
			w.exclusively(a, lane, func(memory []byte, space ptx.Space) {
				if space == ptx.Local {
					w.fault(lane, "atomic operation on local memory")
				}
				var old [maxAccess]byte
				copy(old[:], memory)
				matches := true
				for i, r := range expected {
					matches = matches && integer.Extend(getUint(old[i*size:], size)) == integer.Extend(w.get(r, lane))
				}
				for i := 0; matches && i < len(operand); i++ {
					putUint(memory[i*size:], size, update(getUint(old[i*size:], size), w.get(operand[i], lane), space))
				}
				for i, r := range dst {
					w.set(r, lane, getUint(old[i*size:], size))
				}
			})
		}
	})
}

// atomicUpdate returns the new value of memory, given the old one and the operand.
func (d *decoder) atomicUpdate(name string, t ptx.Type) func(old, operand uint64, in ptx.Space) uint64 {
	if name == "exch" || name == "cas" {
		return func(_, operand uint64, _ ptx.Space) uint64 { return operand }
	}
	d.op.Has("noftz")
	combine := alu.Combine(d.op, name, t)
	if combine == nil {
		d.unsupported()
	}
	return func(old, operand uint64, in ptx.Space) uint64 {
		if f := ieee.F32; t == ptx.F32 && in == ptx.Global { // the ISA flushes subnormals here alone
			return f.Flush(combine(f.Flush(old), f.Flush(operand), 0))
		}
		return combine(old, operand, 0)
	}
}
