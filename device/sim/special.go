package sim

import (
	"strings"

	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/sim/internal/alu"
)

// specialRegister returns the function that fills a row with the named
// register, or nil if there is none.
func specialRegister(name string) func(w *warp, row []uint64) {
	base, component, _ := strings.Cut(name, ".")
	axis := strings.Index("xyz", component)
	if len(component) == 1 && axis >= 0 {
		if base == "%tid" {
			return func(w *warp, row []uint64) { copy(row, w.block.cluster.launch.threadIDs[axis][w.index*warpSize:]) }
		}
		if read := dimRegister(base); read != nil {
			return func(w *warp, row []uint64) { fill(row, uint64(axes(read(w.block))[axis])) }
		}
	}
	if read := uniformRegister(name); read != nil {
		return func(w *warp, row []uint64) { fill(row, read(w)) }
	}
	if read := laneRegister(name); read != nil {
		return func(_ *warp, row []uint64) {
			for lane := range row {
				row[lane] = read(uint64(lane))
			}
		}
	}
	return nil
}

func axes(d device.Dim) [3]uint32 { return [3]uint32{d.X, d.Y, d.Z} }

func dimRegister(name string) func(b *block) device.Dim {
	switch name {
	case "%ntid":
		return func(b *block) device.Dim { return b.cluster.launch.Block }
	case "%ctaid":
		return func(b *block) device.Dim { return b.id }
	case "%nctaid":
		return func(b *block) device.Dim { return b.cluster.launch.Grid }
	case "%clusterid":
		return func(b *block) device.Dim { return b.cluster.id }
	case "%nclusterid":
		return func(b *block) device.Dim { return b.cluster.launch.clusters }
	case "%cluster_ctaid":
		return func(b *block) device.Dim { return coordinates(uint64(b.rank), b.cluster.launch.Cluster) }
	case "%cluster_nctaid":
		return func(b *block) device.Dim { return b.cluster.launch.Cluster.Filled() }
	}
	return nil
}

func uniformRegister(name string) func(w *warp) uint64 {
	fixed := func(v uint64) func(*warp) uint64 { return func(*warp) uint64 { return v } }
	switch name {
	case "%warpid":
		return func(w *warp) uint64 { return uint64(w.index) }
	case "%nwarpid":
		return fixed(64)
	case "%nsmid", "%gridid":
		return fixed(1)
	case "%smid", "%current_graph_exec", "%clock_hi", "%globaltimer_hi":
		return fixed(0)
	case "%cluster_ctarank":
		return func(w *warp) uint64 { return uint64(w.block.rank) }
	case "%cluster_nctarank":
		return func(w *warp) uint64 { return uint64(len(w.block.cluster.blocks)) }
	case "%is_explicit_cluster":
		return func(w *warp) uint64 { return alu.Bit(w.block.cluster.launch.Cluster != device.Dim{}) }
	case "%dynamic_smem_size":
		return func(w *warp) uint64 { return uint64(w.block.cluster.launch.Shared) }
	case "%total_smem_size", "%aggr_smem_size":
		return func(w *warp) uint64 { return uint64(w.block.cluster.launch.sharedBytes()) }
	case "%clock", "%clock64", "%globaltimer", "%globaltimer_lo":
		// Time is counted in instructions, and passes whenever it is read.
		return func(w *warp) uint64 {
			w.clock++
			return w.clock
		}
	}
	if family := strings.TrimRight(name, "0123456789"); family == "%envreg" || family == "%pm" {
		return fixed(0)
	}
	return nil
}

func laneRegister(name string) func(lane uint64) uint64 {
	switch name {
	case "%laneid":
		return func(lane uint64) uint64 { return lane }
	case "%lanemask_eq":
		return func(lane uint64) uint64 { return 1 << lane }
	case "%lanemask_lt":
		return func(lane uint64) uint64 { return 1<<lane - 1 }
	case "%lanemask_le":
		return func(lane uint64) uint64 { return 2<<lane - 1 }
	case "%lanemask_gt":
		return func(lane uint64) uint64 { return -(2 << lane) }
	case "%lanemask_ge":
		return func(lane uint64) uint64 { return -(1 << lane) }
	}
	return nil
}
