package sim

import (
	"math"
	"slices"

	"github.com/llptx/llptx/device/internal/ptx"
)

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
	d.op.Ignore("uni")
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
		addr, same := w.agreeing(pointer, math.MaxUint64, active)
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
