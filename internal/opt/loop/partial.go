package loop

import (
	"math/bits"
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Unroll puts several iterations in the body of each small innermost loop, and as many as
// its metadata asks for in any loop. It belongs after [Optimise], which rotates loops.
var Unroll = pass.Pass{Name: "unroll", Func: unrollPartly}

// Limits on partial unrolling.
const (
	partialCost     = 75
	maxRuntimeCount = 8
	warpSize        = 32
)

func unrollPartly(c *pass.Context, f *ir.Func) pass.Changed {
	e := begin(c, f)
	if e == nil {
		return pass.Nothing
	}
	room := baseGrowth + growthFactor*f.NumValues()
	e.replaceLoops(func() bool { return e.widen(&room) })
	return e.changed
}

// widen unrolls the loop at hand in part if that pays and fits in room, which it reduces.
func (e *editor) widen(room *int) bool {
	h := e.hints()
	if h.Disable || h.Count == 0 && !e.loops.IsInnermost(e.id) {
		return false
	}
	m, t := e.measure(), e.countTrips(0)
	if !m.copyable || m.calls && !h.Asked() {
		return false
	}
	fixed := t.count > 0 && t.unsure == 0
	b, counted := e.runtimeBound(m.effects.Has(analysis.MayStop))
	each := e.repeatedCost(m)
	count := runtimeCount(h, each, t, b)
	if fixed {
		count = partialCount(h, each, t.count)
	}
	if 2*each > partialCost && counted && !fixed && !h.Asked() { // too large to gain from ptxas's unrolling either
		e.f.Attach(e.f.Last(e.latch), ir.AttachLoop, e.f.WithoutUnrolling(h.Node))
	}
	if count < 2 || m.unrolledCost(count) > askedCost || count*m.insts > *room {
		return false
	}
	// ptxas would make up to seven more copies of the body, for little gain.
	again := e.f.WithoutUnrolling(h.Node)
	// A remainder loop would split the threads that reach a convergent operation in one iteration.
	switch {
	case fixed:
		e.repeatBody(count, t, again)
	case counted && count < 1<<min(b.bits-1, 30) && !h.NoRuntime && !m.effects.Has(analysis.Convergent):
		e.unrollWithRemainder(count, b, m, again)
	case h.Count > 0:
		e.repeatBody(count, trips{}, again)
	default:
		return false
	}
	*room -= count * m.insts
	return true
}

// partialCount chooses the copies of a given cost for a known trip count: a divisor of it, or else a power of two.
func partialCount(h ir.LoopHints, each, trips int) int {
	if h.Count > 0 {
		return min(h.Count, trips)
	}
	limit := partialCost
	if h.Asked() {
		limit = askedCost / 2
	}
	most := min((limit-loopOverhead)/each, trips)
	for count := most; count > 1; count-- {
		if trips%count == 0 {
			return count
		}
	}
	return powerOfTwoUpTo(min(most, maxRuntimeCount))
}

// runtimeCount chooses the copies of a given cost for a loop that needs a remainder.
func runtimeCount(h ir.LoopHints, each int, t trips, b bound) int {
	if h.Count > 0 {
		return h.Count
	}
	if h.Full || t.count > 0 && t.count < maxBoundedTrips {
		return 0
	}
	most := maxRuntimeCount
	if b.stride() >= warpSize { // threads share the work, so each makes few trips
		most /= 2
	}
	return powerOfTwoUpTo(min((partialCost-loopOverhead)/each, most))
}

func powerOfTwoUpTo(n int) int { return 1 << bits.Len(uint(n)) >> 1 }

// repeatBody makes a loop of count iterations. Where the trip count is known, only the copy
// that it ends in keeps the test.
func (e *editor) repeatBody(count int, t trips, hints ir.MD) {
	u := e.startCopying()
	u.copyLoop(count, t, hints)
	u.finish()
}

func (u *unroller) copyLoop(count int, t trips, hints ir.MD) {
	header := u.startLoop()
	for i := range count {
		fixed := t.stay()
		if t.count == 0 || i == (t.count-1)%count {
			fixed = outcome{}
		}
		if !u.iterate(fixed) {
			return
		}
	}
	u.closeLoop(header, u.at(u.open).Br(header), hints)
}

// unrollWithRemainder runs the trips in groups of count, then the rest one by one:
//
//	if trips >= count { do { count iterations } while (a whole group is left); if none is left goto exit }
//	do { one iteration } while (the original test)
func (e *editor) unrollWithRemainder(count int, b bound, m body, hints ir.MD) {
	f, test := e.f, e.latchTest()
	_, exit, _ := e.onlyExit()
	build := e.beforeLoop()
	first := e.atStart(&build, b.tested)
	backEdges := e.backEdges(&build, b, first)
	if m.effects.Has(analysis.MayStop) { // the loop might never have reached a test of poison
		backEdges = build.Freeze(backEdges)
	}
	left := e.tripsModulo(&build, backEdges, count)
	short := build.CompareInt(ir.ULT, backEdges, int64(count-1))

	u := e.startCopying()
	initial, groups := slices.Clone(u.carried), u.newBlock()
	rest := f.ReserveBlock()
	u.at(e.preheader).CondBr(short, rest, groups)
	steps := e.binaryInt(u.at(groups), ir.Mul, e.binary(u.at(groups), ir.Sub, backEdges, left), b.step)
	end := e.advance(u.at(groups), first, steps)
	u.open = groups
	header := u.startLoop()
	for range count {
		u.iterate(test.stay())
	}
	after := ir.NoBlock
	if u.open != ir.NoBlock {
		after = u.newBlock()
		more := u.at(u.open).Compare(ir.NE, u.cloner.Value(b.tested), end)
		u.closeLoop(header, u.at(u.open).CondBr(more, header, after), hints)
		u.at(after).CondBr(u.at(after).CompareInt(ir.EQ, left, 0), exit, rest)
		u.leaveBy(after, e.latch, exit)
	}

	f.PlaceBlock(rest, u.last)
	u.open, u.last = rest, rest
	for i, v := range initial {
		phi := u.at(rest).Phi(f.Type(v))
		f.AddCase(phi, v, e.preheader)
		if after != ir.NoBlock {
			f.AddCase(phi, u.carried[i], after)
		}
		u.carried[i] = phi
	}
	if count == 2 {
		u.iterate(test.leave())
	} else {
		u.copyLoop(1, trips{}, f.WithoutUnrolling(hints))
	}
	u.finish()
}

// tripsModulo adds the remainder by count of one more than backEdges, a sum that may wrap.
func (e *editor) tripsModulo(build *ir.Builder, backEdges ir.Value, count int) ir.Value {
	if count == powerOfTwoUpTo(count) {
		return e.binaryInt(build, ir.And, e.binaryInt(build, ir.Add, backEdges, 1), int64(count-1))
	}
	remainder := e.binaryInt(build, ir.URem, backEdges, int64(count))
	return e.binaryInt(build, ir.URem, e.binaryInt(build, ir.Add, remainder, 1), int64(count))
}
