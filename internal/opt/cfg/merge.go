package cfg

import (
	"slices"

	"github.com/llptx/llptx/ir"
)

// absorbSuccessor appends to b the block that it alone leads to.
func (s *simplifier) absorbSuccessor(b ir.Block) bool {
	f := s.f
	next := f.Succs(b)[0]
	if next == b || f.OnlyPred(next) != b {
		return false
	}
	if pred := f.OnlyPred(b); pred != ir.NoBlock && f.Op(f.Last(pred)) == ir.Br && s.is(pred, queued) {
		return false // merging from the head of a chain moves each instruction once
	}
	s.removeTrivialPhis(next)
	s.Merge(b, next)
	s.marks[b] &^= latch
	s.inherit(b, next, latch)
	return true
}

// bypass sends the predecessors of a block that holds only phis straight to its successor.
//
// A loop keeps its preheader, and a latch where several paths meet: that is where the
// threads of a warp come together again before the next iteration.
func (s *simplifier) bypass(b ir.Block) bool {
	f := s.f
	to := f.Succs(b)[0]
	if b == f.Entry() || to == b || s.is(b, header) || f.FirstNonPhi(b) != f.Last(b) {
		return false
	}
	if s.is(to, header) {
		pred := f.OnlyPred(b)
		if pred == ir.NoBlock || !s.is(b, latch) || s.is(pred, latch) {
			return false
		}
	}
	if !s.phisFeedOnly(b, to) || !s.predsAgree(b, to) {
		return false
	}
	for phi := range f.Phis(to) {
		s.Charge(len(f.Args(phi)) / 8)
		i := slices.Index(f.Targets(phi), b)
		v := f.Arg(phi, i)
		f.RemoveCase(phi, i)
		if f.BlockOf(v) == b {
			for j, pred := range f.Targets(v) {
				f.AddCase(phi, f.Arg(v, j), pred)
			}
			continue
		}
		for pred := range f.Preds(b) {
			f.AddCase(phi, v, pred)
		}
	}
	s.revisit(to)
	s.revisitPreds(b)
	for branch, i := range f.Edges(b) {
		s.takeBackEdge(f.BlockOf(branch), b)
		f.SetTarget(branch, i, to)
	}
	f.RemoveBlock(b)
	return true
}

// phisFeedOnly reports whether the phis of b are used only by those of its successor, on that edge.
func (s *simplifier) phisFeedOnly(b, succ ir.Block) bool {
	f := s.f
	for phi := range f.Phis(b) {
		for user, i := range f.Uses(phi) {
			if f.Op(user) != ir.Phi || f.BlockOf(user) != succ || f.Targets(user)[i] != b {
				return false
			}
		}
	}
	return true
}

// predsAgree reports whether each block that leads to succ both directly and through b
// brings its phis the same values either way.
func (s *simplifier) predsAgree(b, succ ir.Block) bool {
	f := s.f
	if f.Op(f.First(succ)) != ir.Phi {
		return true
	}
	for pred := range f.Preds(b) {
		s.Charge(1 + len(f.Succs(pred))/8)
		if !slices.Contains(f.Succs(pred), succ) {
			continue
		}
		s.ChargePhis(succ)
		for phi := range f.Phis(succ) {
			through := f.Incoming(phi, b)
			if f.BlockOf(through) == b {
				through = f.Incoming(through, pred)
			}
			if through != f.Incoming(phi, pred) {
				return false
			}
		}
	}
	return true
}
