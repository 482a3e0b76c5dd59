package sim

import (
	"math/bits"
	"slices"
)

const (
	warpSize = 32

	// A warp's turn lasts for this many instructions. One that may be part of a
	// wait for another thread counts as pollCost of them.
	turnLength = 4096
	pollCost   = 512
	// Diverged threads that never poll give way to the others after this many turns.
	patience = 256
)

// A mask is a set of the lanes of a warp.
type mask uint32

// lanes iterates over the set, lowest first.
func (m mask) lanes(yield func(int) bool) {
	for ; m != 0 && yield(m.first()); m &= m - 1 {
	}
}

func (m mask) first() int           { return bits.TrailingZeros32(uint32(m)) }
func (m mask) count() int           { return bits.OnesCount32(uint32(m)) }
func (m mask) has(lane int) bool    { return m>>lane&1 != 0 }
func (m mask) contains(o mask) bool { return o&^m == 0 }

// A path is a set of threads at the same step of the same frame.
type path struct {
	frame   *frame
	pc      int32
	lanes   mask
	state   pathState
	yielded bool        // it has had its turn, and runs only if no other can
	waits   *collective // if state is atCollective
	barrier barrierWait // if state is atBarrier or inBarrier
}

type pathState uint8

const (
	ready        pathState = iota
	atCollective           // waiting for the threads in its member mask
	atBarrier              // waiting for the rest of its warp
	inBarrier              // waiting for other warps
	atCluster              // waiting in barrier.cluster.wait
)

// A warp executes up to 32 threads together. A register is a row of one value
// for each thread.
type warp struct {
	block *block
	index int
	width int // of a row: less than 32 if the block is that small

	live    mask
	paths   []path // never reallocated: each path has a lane of its own
	stacks  [warpSize][]byte
	inbox   exchange
	arrived mask // at the cluster barrier

	// What the running path sees.
	path      *path
	frame     *frame
	regs      []uint64
	constants []uint64
	pc        int32

	budget int
	polled bool
	turns  uint64
	clock  uint64 // instructions issued
}

// row returns the register's value in each lane.
func (w *warp) row(r reg) []uint64 { return w.rowFrom(r, 0)[:w.width] }

// rowFrom returns a slice that starts with the register's value in the given lane.
func (w *warp) rowFrom(r reg, lane int) []uint64 {
	if r < 0 {
		return w.constants[int(^r)*w.width+lane:]
	}
	return w.regs[int(r)*w.width+lane:]
}

func (w *warp) get(r reg, lane int) uint64    { return w.rowFrom(r, lane)[0] }
func (w *warp) set(r reg, lane int, v uint64) { w.regs[int(r)*w.width+lane] = v }

// poll notes that the threads may be waiting for others to change memory.
func (w *warp) poll() {
	w.polled = true
	w.budget -= pollCost
}

// takeTurn runs the warp for a while, and reports whether any thread could run.
func (w *warp) takeTurn() (ran bool) {
	w.budget, w.polled = turnLength, false
	for w.budget > 0 {
		p, alone := w.choosePath()
		if p == nil {
			return ran
		}
		ran = true
		w.enter(p)
		w.run(p, alone)
	}
	// Letting the other paths go ahead is what frees a lock held within the warp.
	if w.turns++; w.polled || w.turns%patience == 0 {
		if p, alone := w.choosePath(); p != nil && !alone {
			p.yielded = true
		}
	}
	return true
}

// choosePath returns the path to run, merged with any others at the same
// place, and whether no other is ready. It returns nil if none is.
func (w *warp) choosePath() (best *path, alone bool) {
	if len(w.paths) == 1 && w.paths[0].lanes != 0 && w.paths[0].state == ready {
		w.paths[0].yielded = false
		return &w.paths[0], true
	}
	w.paths = slices.DeleteFunc(w.paths, func(p path) bool { return p.lanes == 0 })
	for i := range w.paths {
		if p := &w.paths[i]; p.state == ready && (best == nil || p.before(best)) {
			best = p
		}
	}
	alone = true
	everyYielded := best != nil && best.yielded
	for i := range w.paths {
		p := &w.paths[i]
		p.yielded = p.yielded && !everyYielded
		switch {
		case p == best || p.state != ready:
		case p.frame == best.frame && p.pc == best.pc:
			best.lanes, p.lanes = best.lanes|p.lanes, 0
		default:
			alone = false
		}
	}
	return best, alone
}

// before reports whether p should run before q.
func (p *path) before(q *path) bool {
	switch {
	case p.yielded != q.yielded:
		return q.yielded
	case p.frame.depth != q.frame.depth:
		return p.frame.depth > q.frame.depth
	}
	return p.step().rank < q.step().rank
}

func (p *path) step() *step { return &p.frame.fn.code[p.pc] }

// enter makes p the path whose registers steps read and write.
func (w *warp) enter(p *path) {
	w.path, w.frame, w.regs, w.pc = p, p.frame, p.frame.regs, p.pc
}

// send moves some of p's threads to a step of the same frame, ready to run.
func (w *warp) send(p *path, lanes mask, pc int32) {
	switch lanes {
	case 0:
	case p.lanes:
		p.pc, p.state = pc, ready
	default:
		p.lanes &^= lanes
		w.paths = append(w.paths, path{frame: p.frame, pc: pc, lanes: lanes, yielded: p.yielded})
	}
}

// run executes p until it branches apart, might meet another path, or reaches a control step.
func (w *warp) run(p *path, alone bool) {
	code, pc, lanes := p.frame.fn.code, p.pc, p.lanes
	issued := 0
steps:
	for {
		s := &code[pc]
		issued += int(s.counts)
		active := lanes
		if s.guarded {
			active = w.test(s, lanes)
		}
		switch {
		case active == 0:
			pc++
		case s.flow == compute:
			// One call for each run of adjacent lanes.
			for active != 0 {
				from := active.first()
				past := uint64(active) + 1<<from
				active &= mask(past)
				d := w.regs[int(s.d)*w.width:][from:bits.TrailingZeros64(past)]
				s.lanes(d, w.rowFrom(s.a, from), w.rowFrom(s.b, from), w.rowFrom(s.c, from))
			}
			pc++
		case s.flow == effect:
			w.pc = pc
			s.run(w, active)
			pc++
		case s.flow == jump && active == lanes:
			pc = s.target
			if issued >= w.budget {
				p.pc = pc
				break steps
			}
		case s.flow == jump:
			p.pc = pc + 1
			w.send(p, active, s.target)
			break steps
		default:
			w.send(p, lanes&^active, pc+1)
			p.pc, w.pc = pc, pc
			s.run(w, active)
			break steps
		}
		if !alone && code[pc].leader {
			p.pc = pc
			break
		}
	}
	w.budget -= max(issued, 1)
	w.clock += uint64(issued)
	w.block.cluster.instructions += uint64(issued * lanes.count())
}

// test returns those of the lanes that pass the step's guard.
func (w *warp) test(s *step, lanes mask) mask {
	var set mask
	for _, p := range slices.Backward(w.row(s.guard)) {
		set = set<<1 | mask(p&1)
	}
	if s.negated {
		set = ^set
	}
	return set & lanes
}

// exit ends the running path's threads.
func (w *warp) exit(active mask) {
	w.path.lanes = 0
	w.live &^= active
	for f := w.frame; f != nil; {
		f = w.leave(f, active)
	}
	if w.live == 0 {
		w.block.liveWarps--
	} else {
		w.settleCollectives()
		w.settleBarriers()
	}
	w.block.settleBarriers()
	w.block.cluster.settleBarrier()
}
