package cfg

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

type frame struct {
	block ir.Block
	left  int // successors still to visit
}

// prune folds constant branches and removes the blocks that the entry does not lead to, and
// reports whether there were any. It marks headers and latches, and queues the blocks that
// are left so that they are visited in reverse postorder.
func (s *simplifier) prune() bool {
	f := s.f
	s.marks, s.queue = scratch.Zeroed(s.marks, f.NumBlocks()), s.queue[:0]
	s.enter(f.Entry())
	for len(s.frames) > 0 {
		top := &s.frames[len(s.frames)-1]
		if top.left == 0 {
			s.marks[top.block] &^= onPath
			s.queue = append(s.queue, scratch.Pop(&s.frames).block)
			continue
		}
		top.left--
		if succ := f.Succs(top.block)[top.left]; s.is(succ, onPath) {
			s.marks[succ] |= header
			s.marks[top.block] |= latch
		} else if !s.is(succ, reached) {
			s.enter(succ)
		}
	}
	if !s.RemoveUnreached(func(b ir.Block) bool { return s.is(b, reached) }) {
		return false
	}
	s.changed = pass.Edges
	return true
}

func (s *simplifier) enter(b ir.Block) {
	f := s.f
	if last := f.Last(b); f.Op(last) == ir.CondBr || f.Op(last) == ir.Switch {
		if to := Destination(f, last, f.Arg(last, 0)); to != ir.NoBlock {
			hints := s.loopHints(b)
			s.Jump(b, to)
			if to == b || s.is(to, onPath) {
				f.Attach(f.Last(b), ir.AttachLoop, hints)
			}
			s.changed = pass.Edges
		}
	}
	s.marks[b] = reached | onPath | queued
	s.frames = append(s.frames, frame{b, len(f.Succs(b))})
}

// Destination returns where a conditional branch or switch goes when its condition has the
// given value, or NoBlock if that is no plain constant.
func Destination(f *ir.Func, branch, condition ir.Value) ir.Block {
	if !condition.IsConst() || f.Op(condition) != ir.ConstInt && !f.IsUndef(condition) {
		return ir.NoBlock
	}
	targets := f.Targets(branch)
	if f.Op(branch) == ir.Switch {
		return targets[1+slices.Index(f.Args(branch)[1:], condition)]
	}
	if condition == ir.True {
		return targets[0]
	}
	return targets[1]
}

// removeBlock removes a block that has no predecessors.
func (s *simplifier) removeBlock(b ir.Block) {
	s.revisitSuccs(b)
	s.KeepEdges(b)
	rewire.Discard(s.f, b)
}

func (s *simplifier) removeTrivialPhis(b ir.Block) {
	f := s.f
	for phi := range f.Phis(b) {
		s.Charge(1)
		if with := rewire.SoleIncoming(f, phi); with != ir.NoValue {
			for user := range f.Uses(phi) {
				if op := f.Op(user); op == ir.Phi || op.IsTerminator() {
					s.revisit(f.BlockOf(user))
				}
			}
			f.Replace(phi, with)
			s.changed |= pass.Insts
		} else if !f.HasUses(phi) {
			f.Remove(phi)
			s.changed |= pass.Insts
		}
	}
}

// trimBeforeUnreachable removes what must run on into an unreachable: no execution that
// has a meaning gets there. An emptied block then lets the branches to it fold.
func (s *simplifier) trimBeforeUnreachable(b ir.Block) (trimmed bool) {
	f := s.f
	const kept = analysis.MayStop | analysis.Ordered | analysis.Convergent
	for v := f.Prev(f.Last(b)); v != ir.NoValue && !analysis.EffectsOf(f, v).Has(kept); v = f.Prev(f.Last(b)) {
		f.Replace(v, f.Poison(f.Type(v)))
		trimmed = true
	}
	return trimmed
}

// neverRuns reports whether it is undefined behaviour to enter b.
func (s *simplifier) neverRuns(b ir.Block) bool { return s.f.Op(s.f.First(b)) == ir.Unreachable }
