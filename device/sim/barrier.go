package sim

import (
	"math"

	"github.com/llptx/llptx/device/internal/ptx"
	"github.com/llptx/llptx/device/sim/internal/alu"
)

const namedBarriers = 16

// A barrier is one of a block's named barriers. As on a GPU, it counts whole
// warps, and a warp arrives when all its live threads have.
type barrier struct {
	warps, expected int // expected is 0 for every live warp
	threads, votes  int // for bar.red
}

// A barrierWait is what a path asked of a barrier.
type barrierWait struct {
	id, expected int
	votes        int
	passes       bool   // bar.arrive, which does not wait for other warps
	reduction    string // "popc", "and", "or" or none
	result       reg
}

// barrier decodes bar and barrier, for a warp, a block or a cluster.
func (d *decoder) barrier() {
	d.op.Ignore("aligned")
	switch d.op.OneOf("warp", "cluster", "cta") {
	case "warp":
		d.op.Ignore("sync")
		d.syncWarp(d.source(ptx.B32))
	case "cluster":
		d.clusterBarrier()
	default:
		d.blockBarrier()
	}
}

func (d *decoder) blockBarrier() {
	kind := d.op.OneOf("sync", "arrive", "red")
	request := barrierWait{passes: kind == "arrive", result: sink}
	trailing := 0
	if kind == "red" {
		d.op.Ignore("u32", "pred")
		request.reduction, request.result, trailing = d.op.OneOf("popc", "and", "or"), d.destination(), 1
	}
	id, threads, predicate := d.source(ptx.U32), zero, zero
	if d.remaining() > trailing {
		threads = d.source(ptx.U32)
	}
	if kind == "red" {
		predicate = d.source(ptx.Pred)
	}
	d.control(func(w *warp, active mask) {
		// Threads that name another barrier come back to this step.
		number, same := w.agreeing(id, math.MaxUint32, active)
		w.send(w.path, active&^same, w.pc)
		count := int(uint32(w.get(threads, same.first())))
		if number >= namedBarriers {
			w.fault(same.first(), "there is no barrier %d; a block has %d", number, namedBarriers)
		}
		if count%warpSize != 0 {
			w.fault(same.first(), "a barrier's thread count must be a multiple of %d, not %d", warpSize, count)
		}
		wait := request
		wait.id, wait.expected = int(number), count/warpSize
		for lane := range same.lanes {
			wait.votes += int(w.get(predicate, lane) & 1)
		}
		w.path.state, w.path.barrier = atBarrier, wait
		w.settleBarriers()
		w.block.settleBarriers()
	})
}

// settleBarriers counts the warp in if all its live threads are at one barrier.
func (w *warp) settleBarriers() {
	id := -1
	for i := range w.paths {
		if p := &w.paths[i]; p.lanes != 0 {
			if p.state != atBarrier || id >= 0 && p.barrier.id != id {
				return
			}
			id = p.barrier.id
		}
	}
	b := &w.block.barriers[id]
	b.warps++
	b.threads += w.live.count()
	w.block.busyBarriers |= 1 << id
	for i := range w.paths {
		if p := &w.paths[i]; p.lanes != 0 {
			b.expected, b.votes = p.barrier.expected, b.votes+p.barrier.votes
			p.state = inBarrier
			if p.barrier.passes {
				w.send(p, p.lanes, p.pc+1)
			}
		}
	}
}

// settleBarriers releases each barrier that all its warps have reached.
func (b *block) settleBarriers() {
	for id := range b.busyBarriers.lanes {
		bar := b.barriers[id]
		if bar.expected == 0 || bar.expected == len(b.warps) {
			bar.expected = b.liveWarps
		}
		if bar.warps < bar.expected {
			continue
		}
		b.barriers[id] = barrier{}
		b.busyBarriers &^= 1 << id
		for _, w := range b.warps {
			for i := range w.paths {
				if p := &w.paths[i]; p.state == inBarrier && p.barrier.id == id {
					w.leaveBarrier(p, bar)
				}
			}
		}
	}
}

func (w *warp) leaveBarrier(p *path, b barrier) {
	if p.barrier.reduction != "" {
		result := uint64(b.votes)
		switch p.barrier.reduction {
		case "and":
			result = alu.Bit(b.votes == b.threads)
		case "or":
			result = alu.Bit(b.votes > 0)
		}
		for lane := range p.lanes.lanes {
			w.writeSlot(p.frame, slot{reg: p.barrier.result}, lane, result)
		}
	}
	w.send(p, p.lanes, p.pc+1)
}

func (d *decoder) clusterBarrier() {
	d.ordering()
	if d.op.OneOf("arrive", "wait") == "arrive" {
		d.effect(func(w *warp, active mask) {
			w.arrived |= active
			w.block.cluster.anyArrived = true
			w.block.cluster.settleBarrier()
		})
		return
	}
	d.control(func(w *warp, active mask) {
		// A thread stays in arrived until the barrier completes.
		w.path.state = atCluster
		w.send(w.path, active&^w.arrived, w.pc+1)
	})
}

// settleBarrier releases the cluster barrier if every live thread has arrived.
func (c *cluster) settleBarrier() {
	if !c.anyArrived {
		return
	}
	for _, w := range c.warps {
		if !w.arrived.contains(w.live) {
			return
		}
	}
	c.anyArrived = false
	for _, w := range c.warps {
		w.arrived = 0
		for i := range w.paths {
			if p := &w.paths[i]; p.state == atCluster {
				w.send(p, p.lanes, p.pc+1)
			}
		}
	}
}
