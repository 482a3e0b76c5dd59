package sim

import (
	"github.com/llptx/llptx/device"
)

// A cluster is one worker's blocks. It is reset for each cluster of the grid.
type cluster struct {
	launch     *launch
	id         device.Dim
	blocks     []*block
	warps      []*warp // of all the blocks
	anyArrived bool    // at the cluster barrier

	spareFrames  [][]*frame // by function
	frameBytes   int
	instructions uint64
}

type block struct {
	cluster      *cluster
	id           device.Dim
	rank         int
	warps        []*warp
	liveWarps    int
	shared       bank
	barriers     [namedBarriers]barrier
	busyBarriers mask
}

func newCluster(l *launch) *cluster {
	p := l.program
	c := &cluster{launch: l, spareFrames: make([][]*frame, len(p.functions))}
	for rank, constants := range l.constants {
		b := &block{cluster: c, rank: rank}
		origin := uint64(rank) << rankShift
		for _, v := range p.shared {
			b.shared = append(b.shared, object{v.Name, origin + v.addr, make([]byte, v.Size)})
		}
		b.shared = append(b.shared, object{"dynamic shared memory", origin + p.dynamicSharedAddress(), make([]byte, l.Shared)})
		for index := range int(l.Block.Count()+warpSize-1) / warpSize {
			b.warps = append(b.warps, &warp{block: b, index: index, width: l.width, constants: constants, paths: make([]path, 0, 2*warpSize)})
		}
		c.blocks, c.warps = append(c.blocks, b), append(c.warps, b.warps...)
	}
	return c
}

func (c *cluster) reset(index uint64) {
	l := c.launch
	c.id, c.anyArrived = coordinates(index, l.clusters), false
	size := l.Cluster.Filled()
	for _, b := range c.blocks {
		within := coordinates(uint64(b.rank), size)
		b.id = device.Dim{X: c.id.X*size.X + within.X, Y: c.id.Y*size.Y + within.Y, Z: c.id.Z*size.Z + within.Z}
		b.liveWarps, b.barriers, b.busyBarriers = len(b.warps), [namedBarriers]barrier{}, 0
		for _, v := range b.shared {
			fill(v.data, garbageByte)
		}
		for _, w := range b.warps {
			w.live = mask(uint64(1)<<min(int(l.Block.Count())-w.index*warpSize, warpSize) - 1)
			w.arrived, w.frame, w.paths = 0, nil, w.paths[:0]
		}
	}
}

// start gives the warp its kernel's frame. Doing so only at its first turn lets
// the warps of a short kernel reuse one frame, which stays in the cache.
func (w *warp) start() {
	for lane := range w.width {
		w.stacks[lane] = w.stacks[lane][:0]
	}
	w.paths = append(w.paths, path{frame: w.newFrame(w.block.cluster.launch.program.entry, w.live, 0), lanes: w.live})
}

// run gives the warps turns until all have exited, and reports whether they did.
func (c *cluster) run() bool {
	l := c.launch
	for polls := 0; l.ctx.Err() == nil; {
		var live, ran, polled bool
		for _, w := range c.warps {
			if w.live == 0 {
				continue
			}
			if w.frame == nil {
				w.start()
			}
			ran = w.takeTurn() || ran
			live, polled = live || w.live != 0, polled || w.polled
		}
		switch {
		case !live:
			return true
		case !ran:
			c.reportDeadlock()
		case polled:
			if polls++; polls%roundsBeforeHelp == 0 && l.workers.Load() < maxResident && l.nextCluster.Load() < l.clusters.Count() {
				l.startWorker()
			}
		}
	}
	return false
}
