package sim

import (
	"slices"

	"github.com/llptx/llptx/device/internal/ptx"
)

const (
	// maxStackBytes is the local memory that a thread may have on a GPU.
	maxStackBytes = 512 << 10
	// callOverhead is the stack that any call takes, so that recursion always overflows.
	callOverhead = 16
	// maxFrameBytes bounds all of a cluster's frames. Each takes its registers and frameOverhead.
	maxFrameBytes = 1 << 30
	frameOverhead = 4 << 10 // its record, and its share of stacks that grow by copying
)

// A frame is one activation of a function by some of a warp's threads.
type frame struct {
	fn     *function
	regs   []uint64
	base   uint64 // its local address, the same in every thread
	lanes  mask   // those that have not returned
	depth  int
	caller *frame
	site   *callSite
	resume int32            // the caller's step after the call
	tops   [warpSize]uint32 // the length of each stack before the call
}

// newFrame pushes a frame for fn on the stacks of the given lanes, after a gap.
func (w *warp) newFrame(fn *function, lanes mask, gap int) *frame {
	c := w.block.cluster
	var f *frame
	if spare := c.spareFrames[fn.index]; len(spare) > 0 {
		f, c.spareFrames[fn.index] = spare[len(spare)-1], spare[:len(spare)-1]
	} else if c.frameBytes += frameOverhead + 8*fn.registers*w.width; c.frameBytes > maxFrameBytes {
		w.fault(lanes.first(), "stack overflow: the calls in progress take more than %d bytes", maxFrameBytes)
	} else {
		f = &frame{fn: fn, regs: make([]uint64, fn.registers*w.width)}
	}
	top := 0
	for lane := range lanes.lanes {
		f.tops[lane] = uint32(len(w.stacks[lane]))
		top = max(top, len(w.stacks[lane]))
	}
	start := ptx.AlignUp(int64(top+gap), fn.frameAlign)
	if end := uint64(start + fn.frameSize); end > 0 {
		for lane := range lanes.lanes {
			w.growStack(lane, end)
		}
	}
	f.base, f.lanes, f.caller, f.depth = localBase+uint64(start), lanes, nil, 0
	fill(f.regs, garbage)
	fill(f.regs[int(framePointer)*w.width:][:w.width], f.base)
	return f
}

// leave takes lanes out of f, which is recycled after the last, and returns its caller.
func (w *warp) leave(f *frame, lanes mask) *frame {
	if f.lanes &^= lanes; f.lanes == 0 {
		spare := &w.block.cluster.spareFrames[f.fn.index]
		*spare = append(*spare, f)
	}
	return f.caller
}

func (w *warp) growStack(lane int, length uint64) {
	if length > maxStackBytes {
		w.fault(lane, "stack overflow: a thread has %d bytes of local memory", maxStackBytes)
	}
	old := len(w.stacks[lane])
	w.stacks[lane] = slices.Grow(w.stacks[lane], int(length)-old)[:length]
	fill(w.stacks[lane][old:], garbageByte)
}

// stackOperation decodes alloca, stacksave and stackrestore.
func (d *decoder) stackOperation() {
	t := d.op.Type()
	significant := uint64(1)<<t.Bits() - 1
	switch d.op.Name {
	case "alloca":
		dst, size, align := d.destination(), d.source(t), uint64(8)
		if d.remaining() > 0 {
			align = max(align, d.take().Bits)
		}
		if align&(align-1) != 0 || align > maxStackBytes {
			d.fail("alloca cannot align to %d bytes", align)
		}
		d.eachThread(func(w *warp, lane int) {
			start := uint64(place(int64(len(w.stacks[lane])), int64(align)))
			w.growStack(lane, start+min(w.get(size, lane)&significant, maxStackBytes))
			w.set(dst, lane, localBase+start)
		})
	case "stacksave":
		dst := d.destination()
		d.eachThread(func(w *warp, lane int) { w.set(dst, lane, localBase+uint64(len(w.stacks[lane]))) })
	case "stackrestore":
		saved := d.source(t)
		d.eachThread(func(w *warp, lane int) {
			top := w.get(saved, lane) & significant
			if top < w.frame.base+uint64(w.frame.fn.frameSize) || top > localBase+uint64(len(w.stacks[lane])) {
				w.fault(lane, "stackrestore to %#x, which is not a saved stack pointer of this call", top)
			}
			w.stacks[lane] = w.stacks[lane][:top-localBase]
		})
	}
}
