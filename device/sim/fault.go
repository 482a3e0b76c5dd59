package sim

import (
	"fmt"

	"github.com/llptx/llptx/device"
)

// A Fault is an error in a running kernel. It ends the launch.
type Fault struct {
	Kernel   string
	Function string // the one that was running
	Block    device.Dim
	Thread   device.Dim
	Line     int // of the PTX
	Cause    string
}

func (f *Fault) Error() string {
	where := ""
	if f.Function != f.Kernel {
		where = " in " + f.Function
	}
	return fmt.Sprintf("kernel %s, block (%v), thread (%v), PTX line %d%s: %s", f.Kernel, f.Block, f.Thread, f.Line, where, f.Cause)
}

// fault abandons the launch because of a lane of the running path. It does not return.
func (w *warp) fault(lane int, format string, args ...any) {
	l := w.block.cluster.launch
	f := &Fault{
		Kernel:   l.Kernel,
		Function: l.Kernel,
		Block:    w.block.id,
		Thread:   coordinates(uint64(w.index*warpSize+lane), l.Block),
		Line:     l.program.entry.syntax.Line,
		Cause:    fmt.Sprintf(format, args...),
	}
	if w.frame != nil {
		f.Function, f.Line = w.frame.fn.syntax.Name, int(w.frame.fn.code[w.pc].line)
	}
	panic(f)
}

// reportDeadlock faults at the first waiting thread of a cluster in which none can run.
func (c *cluster) reportDeadlock() {
	for _, w := range c.warps {
		for i := range w.paths {
			if p := &w.paths[i]; p.lanes != 0 {
				w.enter(p)
				w.fault(p.lanes.first(), "deadlock: %s", w.describeWait(p))
			}
		}
	}
}

func (w *warp) describeWait(p *path) string {
	switch p.state {
	case atCollective:
		return fmt.Sprintf("%s waits for the lanes %#08x, which do not all reach it with that mask",
			p.waits.name, uint32(w.inbox.members[p.lanes.first()]&w.live))
	case atBarrier:
		return fmt.Sprintf("barrier %d waits for other threads of this warp, which wait elsewhere", p.barrier.id)
	case inBarrier:
		return fmt.Sprintf("barrier %d waits for threads that never reach it; %d have",
			p.barrier.id, w.block.barriers[p.barrier.id].threads)
	}
	return "the cluster barrier waits for threads that never reach it"
}
