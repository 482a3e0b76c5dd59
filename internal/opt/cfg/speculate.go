package cfg

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/ir"
)

// What may run needlessly to save a branch. ptxas predicates short branches itself, so the gain
// is in the straight code that later passes get, and the limits are low.
const (
	maxSelectCost      = 5
	maxSelects         = 4
	maxJoinCost        = 3
	maxSpeculatedInsts = 16
	tooCostly          = 1000
)

// speculationCost returns the cost of running the body of b whether or not it is reached.
func (s *simplifier) speculationCost(b ir.Block) int {
	f := s.f
	s.removeTrivialPhis(b)
	total, insts := 0, 0
	for v := f.First(b); v != f.Last(b); v = f.Next(v) {
		cost := Cost(f, v)
		if insts++; insts > maxSpeculatedInsts || cost >= costly || !analysis.IsSpeculatable(f, v) {
			return tooCostly
		}
		if t := f.Type(v); f.Kind(t) == ir.VectorKind {
			cost *= f.Len(t)
		}
		total += cost
	}
	return total
}

// speculate moves the body of a block to the end of its predecessor.
func (s *simplifier) speculate(b, pred ir.Block) {
	f := s.f
	for v := f.First(b); v != f.Last(b); v = f.First(b) {
		f.SetRecords(v, nil)
		rewire.DropPromises(f, v)
		f.InsertBefore(f.Last(pred), v)
	}
}

// selectsNeeded returns how many phis of b take different values from two predecessors.
func (s *simplifier) selectsNeeded(b, one, other ir.Block) (n int) {
	f := s.f
	s.ChargePhis(b)
	for phi := range f.Phis(b) {
		if f.Incoming(phi, one) != f.Incoming(phi, other) {
			n++
		}
	}
	return n
}

// choose returns a select, or something simpler.
func choose(build *ir.Builder, condition, ifTrue, ifFalse ir.Value) ir.Value {
	switch f := build.F; {
	case ifTrue == ifFalse || f.Op(ifFalse) == ir.Poison:
		return ifTrue
	case f.Op(ifTrue) == ir.Poison:
		return ifFalse
	case ifTrue == ir.True && ifFalse == ir.False:
		return condition
	}
	return build.Select(condition, ifTrue, ifFalse)
}

// arm follows one edge of b. It returns where that leads, through a block of its own if
// there is one, and the last block on the way.
func (s *simplifier) arm(b, succ ir.Block) (last, to ir.Block) {
	if f := s.f; succ != b && f.OnlyPred(succ) == b && f.Op(f.Last(succ)) == ir.Br {
		return succ, f.Succs(succ)[0]
	}
	return b, succ
}

// convertToSelects runs both arms of a cheap diamond or triangle, and selects their results.
// The arms have no effects and cannot trap, and a select ignores poison in the arm not taken.
func (s *simplifier) convertToSelects(b ir.Block) bool {
	f := s.f
	yes, join := s.arm(b, f.Succs(b)[0])
	no, other := s.arm(b, f.Succs(b)[1])
	if join != other || yes == no {
		return false
	}
	total := 0
	for _, arm := range [...]ir.Block{yes, no} {
		if arm != b {
			total += s.speculationCost(arm)
		}
	}
	if total > maxSelectCost || s.selectsNeeded(join, yes, no) > maxSelects {
		return false
	}
	// A branch at the join that repeats this one is better removed than fed with selects.
	if op := f.Op(f.Last(join)); (op == ir.CondBr || op == ir.Switch) && s.thread(join) {
		s.revisit(join)
		return true
	}
	s.flatten(b, join, func(build *ir.Builder, phi ir.Value) ir.Value {
		return choose(build, f.Arg(f.Last(b), 0), f.Incoming(phi, yes), f.Incoming(phi, no))
	})
	return true
}

// flatten makes b run all its arms and go on to their join, whose phis get what pick builds.
func (s *simplifier) flatten(b, join ir.Block, pick func(build *ir.Builder, phi ir.Value) ir.Value) {
	f := s.f
	branch := f.Last(b)
	s.picked.Clear()
	s.picked.Add(b)
	s.blocks = s.blocks[:0]
	for _, arm := range f.Succs(b) {
		if arm != join && s.picked.Add(arm) {
			s.blocks = append(s.blocks, arm)
			s.speculate(arm, b)
		}
	}
	build := f.Before(branch)
	for phi := range f.Phis(join) {
		v := pick(&build, phi)
		rewire.RemoveCases(f, phi, func(i int) bool { return s.picked.Has(f.Targets(phi)[i]) })
		f.AddCase(phi, v, b)
	}
	condition, hints := f.Arg(branch, 0), s.loopHints(b)
	f.Attach(build.Br(join), ir.AttachLoop, hints)
	f.Remove(branch)
	for _, arm := range s.blocks {
		s.takeBackEdge(b, arm)
		f.RemoveBlock(arm)
	}
	rewire.RemoveIfDead(f, condition)
	s.revisit(join)
}

// joinConditions merges two tests that share a destination:
//
//	b:     br i1 %x, label %next, label %shared      ; %both = select i1 %x, i1 %y, i1 false
//	next:  br i1 %y, label %rest, label %shared      ; br i1 %both, label %rest, label %shared
//
// A select, unlike an "and", does not let poison in %y through when %x decides.
func (s *simplifier) joinConditions(b ir.Block) bool {
	f := s.f
	for side, next := range f.Succs(b) {
		shared := f.Succs(b)[1-side]
		if next == b || f.OnlyPred(next) != b || f.Op(f.Last(next)) != ir.CondBr {
			continue
		}
		sharedSide := slices.Index(f.Succs(next), shared)
		if sharedSide < 0 || f.Succs(next)[1-sharedSide] == shared || s.is(b, latch) && !s.is(shared, header) {
			continue
		}
		if cost := s.speculationCost(next); cost <= maxJoinCost && cost+s.selectsNeeded(shared, b, next) <= maxJoinCost {
			s.join(b, side, sharedSide)
			return true
		}
	}
	return false
}

// join merges successor side of b into b. sharedSide is that block's edge to b's other successor.
func (s *simplifier) join(b ir.Block, side, sharedSide int) {
	f := s.f
	branch, next, shared := f.Last(b), f.Succs(b)[side], f.Succs(b)[1-side]
	rest := f.Succs(next)[1-sharedSide]
	s.speculate(next, b)
	build, first := f.Before(branch), f.Arg(branch, 0)
	viaNext := func(through, direct ir.Value) ir.Value {
		if side == 1 {
			through, direct = direct, through
		}
		return choose(&build, first, through, direct)
	}
	for phi := range f.Phis(shared) {
		f.SetArg(phi, slices.Index(f.Targets(phi), b), viaNext(f.Incoming(phi, next), f.Incoming(phi, b)))
	}
	f.SetArg(branch, 0, viaNext(f.Arg(f.Last(next), 0), ir.Bool(sharedSide == 0)))
	f.SetTarget(branch, sharedSide, shared)
	f.SetTarget(branch, 1-sharedSide, rest)
	f.Attach(branch, ir.AttachProfile, ir.NoMD)
	f.DropIncoming(shared, next)
	s.ChargePhis(rest)
	f.RenameIncoming(rest, next, b)
	s.takeBackEdge(b, next)
	f.RemoveBlock(next)
	s.revisit(shared)
}
