package sim

import (
	"github.com/llptx/llptx/device/internal/ptx"
	"github.com/llptx/llptx/device/sim/internal/alu"
)

// addressOperation decodes the instructions that convert or examine addresses.
func (d *decoder) addressOperation() {
	toSpecific := d.op.Has("to")
	space, remote := d.stateSpace()
	window, t := windowOf(space), d.op.Type()
	if t == 0 {
		t = ptx.U64
	}
	n := alu.IntOf(t)
	dst, a := d.destination(), d.source(t)
	switch d.op.Name {
	case "cvta":
		if toSpecific {
			window = -window
		}
		d.compute(addLanes, dst, a, d.immediate(window), zero)
	case "isspacep":
		d.compute(alu.Each(func(addr, own, _ uint64) uint64 {
			found := spaceOf(addr)
			if found == ptx.Param && space == ptx.Global {
				return 1
			}
			return alu.Bit(found == space && (space != ptx.Shared || remote || uint32(addr)>>rankShift == uint32(own)>>rankShift))
		}), dst, a, d.program.constant(0, blockShared), zero)
	case "mapa":
		d.compute(alu.Each(func(addr, rank, _ uint64) uint64 {
			return n.Extend(addr)&^(windowOffset-sharedOffset) | min(uint64(uint32(rank)), 0xFF)<<rankShift
		}), dst, a, d.source(ptx.U32), zero)
	case "getctarank":
		d.compute(alu.Each(func(addr, _, _ uint64) uint64 { return addr & windowOffset >> rankShift }), dst, a, zero, zero)
	}
}
