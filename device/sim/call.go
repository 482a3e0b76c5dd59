package sim

import (
	"slices"

	"github.com/llptx/llptx/device/internal/ptx"
)

const (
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

// A slot is where an argument or a result is: a register, or bytes of a frame.
type slot struct {
	reg          reg
	offset, size int
	inFrame      bool
	variadic     bool // reg takes the argument's address
}

func (s symbol) slot() slot {
	return slot{s.reg, int(s.offset), int(s.decl.Size), s.space == ptx.Local && !s.variadic, s.variadic}
}

type callSite struct{ args, results []slot }

// call decodes call (results), function, (arguments), prototype.
func (d *decoder) call() {
	d.op.Has("uni")
	site := new(callSite)
	target := d.take()
	if target.Kind == ptx.List {
		site.results, target = d.slots(target, d.target), d.take()
	}
	for d.remaining() > 0 {
		if o := d.take(); o.Kind == ptx.List {
			site.args = d.slots(o, func(e ptx.Operand) reg { return d.value(e, ptx.B64) })
		}
	}
	p := d.program
	if index, direct := p.module.funcIndex[target.Name]; direct {
		callee := p.reach(index)
		d.control(func(w *warp, _ mask) { w.call(w.path, callee, site) })
		return
	}
	p.indirect = true
	pointer := d.register(target.Name).reg
	d.control(func(w *warp, active mask) {
		// Threads with another callee come back to this step.
		addr, same := w.agreeing(pointer, 1<<64-1, active)
		index := (addr - functionWindow) / functionSize
		if index >= uint64(len(p.functions)) || addr%functionSize != 0 || p.functions[index] == nil {
			w.fault(same.first(), "call through %#x, which is not the address of a device function", addr)
		}
		others := active &^ same
		w.send(w.path, others, w.pc)
		w.block.cluster.instructions -= uint64(others.count())
		w.call(w.path, p.functions[index], site)
	})
}

func (d *decoder) slots(list ptx.Operand, register func(ptx.Operand) reg) (slots []slot) {
	for _, o := range list.Elems {
		if s, ok := d.lookUp(o.Name); ok && s.reg == framePointer {
			slots = append(slots, s.slot())
		} else {
			slots = append(slots, slot{reg: register(o)})
		}
	}
	return slots
}

// call moves p, the running path, into callee.
func (w *warp) call(p *path, callee *function, site *callSite) {
	switch {
	case callee.err != nil:
		w.fault(p.lanes.first(), "cannot call %s: %v", callee.syntax.Name, callee.err)
	case callee.syntax.Entry:
		w.fault(p.lanes.first(), "cannot call %s, which is a kernel", callee.syntax.Name)
	case callee.builtin != nil:
		w.callBuiltin(p, callee, site)
		return
	}
	w.checkSignature(callee, site)
	f := w.newFrame(callee, p.lanes, callOverhead)
	f.caller, f.depth, f.site, f.resume = p.frame, p.frame.depth+1, site, p.pc+1
	for i, arg := range site.args {
		w.transfer(p.lanes, f, callee.params[i], p.frame, arg)
	}
	p.frame, p.pc = f, 0
}

func (w *warp) checkSignature(callee *function, site *callSite) {
	fits := func(a, b slot) bool {
		switch {
		case a.inFrame && b.inFrame:
			return a.size == b.size
		case b.variadic:
			return a.inFrame
		}
		return max(a.size, b.size) <= 8
	}
	params := callee.params
	if n := len(params); n == len(site.args)+1 && params[n-1].variadic {
		params = params[:n-1]
	}
	if !slices.EqualFunc(site.args, params, fits) || len(site.results) > 0 && !slices.EqualFunc(site.results, callee.results, fits) {
		w.fault(w.path.lanes.first(), "the call's arguments or results do not match those of %s", callee.syntax.Name)
	}
}

// ret returns from the running path's function.
func (w *warp) ret(active mask) {
	f := w.frame
	if f.caller == nil {
		w.exit(active)
		return
	}
	for i, result := range f.site.results {
		w.transfer(active, f.caller, result, f, f.fn.results[i])
	}
	for lane := range active.lanes {
		w.stacks[lane] = w.stacks[lane][:f.tops[lane]]
	}
	w.path.pc = f.resume
	w.path.frame = w.leave(f, active)
}

// transfer copies an argument or a result between two frames.
func (w *warp) transfer(lanes mask, to *frame, dst slot, from *frame, src slot) {
	for lane := range lanes.lanes {
		switch {
		case dst.variadic:
			w.writeSlot(to, dst, lane, from.base+uint64(src.offset))
		case dst.inFrame && src.inFrame:
			copy(w.slotBytes(to, dst, lane), w.slotBytes(from, src, lane))
		default:
			w.writeSlot(to, dst, lane, w.readSlot(from, src, lane))
		}
	}
}

func (w *warp) slotBytes(f *frame, s slot, lane int) []byte {
	return w.stacks[lane][int(f.base-localBase)+s.offset:][:s.size]
}

func (w *warp) readSlot(f *frame, s slot, lane int) uint64 {
	switch {
	case s.inFrame:
		var word [8]byte
		copy(word[:], w.slotBytes(f, s, lane))
		return getUint(word[:], 8)
	case s.reg < 0:
		return w.get(s.reg, lane)
	}
	return f.regs[int(s.reg)*w.width+lane]
}

func (w *warp) writeSlot(f *frame, s slot, lane int, v uint64) {
	if s.inFrame {
		var word [8]byte
		putUint(word[:], 8, v)
		copy(w.slotBytes(f, s, lane), word[:])
	} else {
		f.regs[int(s.reg)*w.width+lane] = v
	}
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
