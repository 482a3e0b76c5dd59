package sim

import (
	"github.com/llptx/llptx/device/internal/ptx"
	"github.com/llptx/llptx/device/sim/internal/alu"
)

// asyncCopy decodes cp.async. A copy completes at once, which the ISA allows,
// so there is never anything to wait for.
func (d *decoder) asyncCopy() {
	if !d.op.Has("async") || d.op.Has("bulk") {
		d.unsupported()
	}
	if d.op.OneOf("commit_group", "wait_group", "wait_all") != "" {
		d.ignore()
		d.effect(func(*warp, mask) {})
		return
	}
	if d.op.Has("mbarrier") {
		d.op.Ignore("arrive", "b64")
		// Without .noinc, the arrival is one that the instruction itself adds.
		count := int64(alu.Bit(d.op.Has("noinc")))
		d.updateMbarrier(d.address(8, true), func(m *mbarrier, _ *warp, _ int) { m.pending -= count })
		return
	}
	d.ordering()
	if d.remaining() < 3 {
		d.fail("%s has too few operands", d.stmt.Name)
	}
	size := int(min(d.stmt.Operands[2].Bits, maxAccess))
	if size != 4 && size != 8 && size != 16 {
		d.fail("%s copies 4, 8 or 16 bytes", d.stmt.Name)
	}
	to, from := d.address(size, true), d.address(size, false)
	d.take()
	length := d.immediate(uint64(size))
	if d.remaining() > 0 { // the number of bytes to read, or a predicate that says to read none
		s, _ := d.lookUp(d.stmt.Operands[d.next].Name)
		given := d.source(ptx.U32)
		if s.decl != nil && s.decl.Type == ptx.Pred {
			given = d.derive(alu.Each(func(skip, n, _ uint64) uint64 { return (1 - skip&1) * n }), given, length)
		}
		length = given
	}
	d.eachThread(func(w *warp, lane int) {
		dst, _ := w.bytes(to, lane)
		clear(dst)
		n := uint64(min(uint32(w.get(length, lane)), uint32(size)))
		if n == to.size {
			src, _ := w.bytes(from, lane)
			copy(dst, src)
			return
		}
		part := *from
		for part.size = 1; part.offset-from.offset < n; part.offset++ {
			src, _ := w.bytes(&part, lane)
			dst[part.offset-from.offset] = src[0]
		}
	})
}
