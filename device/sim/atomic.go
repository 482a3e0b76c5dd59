package sim

import (
	"encoding/binary"

	"github.com/llptx/llptx/device/internal/ptx"
	"github.com/llptx/llptx/device/sim/internal/alu"
	"github.com/llptx/llptx/device/sim/internal/ieee"
)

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
	d.op.Ignore("noftz")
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

// allowOverhang lets an atomic access to a 32-bit word reach past the edge of an object, since PTX has
// no other way to update one byte atomically. It must leave the bytes outside as they were.
func (a *access) allowOverhang() { a.mayOverhang = a.size == 4 }

// exclusively calls f with the memory of one lane's access, as an atomic operation.
func (w *warp) exclusively(a *access, lane int, f func(memory []byte, space ptx.Space)) {
	addr := a.addressIn(w, lane)
	v := w.locate(a, lane, addr)
	if v.space == ptx.Global { // only one goroutine sees any other space
		lock := w.block.cluster.launch.memory.lockOf(addr)
		lock.Lock()
		defer lock.Unlock()
	}
	start := int(int64(addr - v.base))
	inside := v.data[max(start, 0):min(start+int(a.size), len(v.data))]
	if len(inside) == int(a.size) {
		f(inside, v.space)
		return
	}
	word, skipped := binary.LittleEndian.AppendUint32(nil, garbage>>32), max(-start, 0)
	copy(word[skipped:], inside)
	f(word, v.space)
	if a.writes {
		copy(inside, word[skipped:])
	}
	fill(word[skipped:][:len(inside)], garbageByte)
	if getUint(word, len(word)) != garbage>>32 {
		w.fault(lane, "%s at %#x is out of bounds: it changes bytes beside an object, which has %d bytes", a, addr, len(v.data))
	}
}
