package sim

import (
	"github.com/llptx/llptx/device/internal/ptx"
	"github.com/llptx/llptx/device/sim/internal/alu"
)

// An mbarrier is the content of an mbarrier object, which packs into 64 bits.
type mbarrier struct {
	phase, expected, pending int64
	transactions             int64 // may be negative for a while
}

// mbarrierField masks a count. From bit 0 come the phase, the expected and pending counts, and the transactions.
const mbarrierField = 1<<20 - 1

func unpackMbarrier(x uint64) mbarrier {
	return mbarrier{int64(x & 1), int64(x >> 1 & mbarrierField), int64(x >> 21 & mbarrierField), int64(x) >> 41}
}

func (m mbarrier) pack() uint64 {
	return uint64(m.phase | m.expected&mbarrierField<<1 | m.pending&mbarrierField<<21 | m.transactions<<41)
}

// updateMbarrier emits a step that changes an mbarrier, and starts its next phase if this one is over.
func (d *decoder) updateMbarrier(a *access, change func(m *mbarrier, w *warp, lane int)) {
	d.eachThread(func(w *warp, lane int) {
		memory, space := w.bytes(a, lane)
		m := unpackMbarrier(getUint(memory, 8))
		change(&m, w, lane)
		if space != ptx.Shared {
			w.fault(lane, "an mbarrier must be in shared memory")
		}
		if m.pending < 0 {
			w.fault(lane, "more threads arrived at the mbarrier than it expects")
		}
		if m.pending == 0 && m.transactions == 0 {
			m.phase, m.pending = m.phase^1, m.expected
		}
		putUint(memory, 8, m.pack())
	})
}

func (d *decoder) mbarrier() {
	d.ordering()
	d.op.Ignore("b64")
	count := func(w *warp, r reg, lane int) int64 { return int64(uint32(w.get(r, lane))) }
	switch kind := d.op.OneOf("init", "inval", "expect_tx", "complete_tx", "arrive", "arrive_drop", "test_wait", "try_wait", "pending_count"); kind {
	case "init", "inval":
		a, n := d.address(8, true), d.optionalSource(ptx.U32, garbage)
		d.updateMbarrier(a, func(m *mbarrier, w *warp, lane int) {
			*m = mbarrier{expected: count(w, n, lane), pending: count(w, n, lane)}
		})
	case "expect_tx", "complete_tx":
		a, n, sign := d.address(8, true), d.source(ptx.U32), 1-2*int64(alu.Bit(kind == "complete_tx"))
		d.updateMbarrier(a, func(m *mbarrier, w *warp, lane int) { m.transactions += sign * count(w, n, lane) })
	case "arrive", "arrive_drop":
		d.op.Ignore("noComplete")
		state, a, arrivals, bytes := d.destination(), d.address(8, true), d.optionalSource(ptx.U32, 1), zero
		if d.op.Has("expect_tx") {
			arrivals, bytes = d.immediate(1), arrivals
		}
		d.updateMbarrier(a, func(m *mbarrier, w *warp, lane int) {
			before, n := m.pack(), count(w, arrivals, lane)
			m.transactions += count(w, bytes, lane)
			m.pending -= n
			m.expected -= n * int64(alu.Bit(kind == "arrive_drop"))
			w.set(state, lane, before)
		})
	case "test_wait", "try_wait":
		d.op.Ignore("parity") // a state's lowest bit is its parity too
		done, a, state := d.destination(), d.address(8, false), d.source(ptx.B64)
		d.optionalSource(ptx.U32, 0) // how long to wait
		d.effect(func(w *warp, active mask) {
			w.poll()
			for lane := range active.lanes {
				memory, _ := w.bytes(a, lane)
				w.set(done, lane, getUint(memory, 8)^w.get(state, lane))
			}
		})
	case "pending_count":
		pending := alu.Each(func(state, _, _ uint64) uint64 { return uint64(unpackMbarrier(state).pending) })
		d.compute(pending, d.destination(), d.source(ptx.B64), zero, zero)
	default:
		d.unsupported()
	}
}
