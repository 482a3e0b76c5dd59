package loop

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Sink moves an instruction whose result is used only past some branch to there, so that
// other paths neither compute it nor hold a register for it. It never moves one into a loop.
var Sink = pass.Pass{Name: "sink", Func: sink}

// maxSinkDistance bounds the levels of the dominator tree between an instruction and a use.
const maxSinkDistance = 32

type sinker struct {
	f     *ir.Func
	dom   *analysis.Dominators
	loops *analysis.Loops
}

func sink(c *pass.Context, f *ir.Func) (changed pass.Changed) {
	if f.Entry() == f.LastBlock() {
		return pass.Nothing
	}
	s := sinker{f, c.Dominators(f), c.Loops(f)}
	if s.loops.Irreducible() {
		return pass.Nothing
	}
	order := s.dom.Order()
	for i := len(order) - 1; i >= 0; i-- {
		if b := order[i]; len(s.dom.Subtree(b)) > 1 {
			changed |= s.sinkFrom(b)
		}
	}
	return changed
}

func (s sinker) sinkFrom(b ir.Block) (changed pass.Changed) {
	f, written := s.f, false
	for v := f.Prev(f.Last(b)); v != ir.NoValue && f.Op(v) != ir.Phi; {
		prev, to := f.Prev(v), b
		switch effects := analysis.EffectsOf(f, v); {
		case effects == 0 && f.Op(v) != ir.Alloca:
			to = s.target(v, false)
		case effects == analysis.ReadsArgs && !written:
			to = s.target(v, true)
		default:
			written = written || effects.Has(analysis.Writes)
		}
		if to != b {
			f.InsertBefore(f.FirstNonPhi(to), v)
			changed = pass.Insts
		}
		v = prev
	}
	return changed
}

// target returns the last block, on the way from v to all its uses, that a branch may skip.
// With adjacent, only a successor will do.
func (s sinker) target(v ir.Value, adjacent bool) ir.Block {
	f, from, common := s.f, s.f.BlockOf(v), ir.NoBlock
	for user, i := range f.Uses(v) {
		at := rewire.UseBlock(f, user, i)
		if at == from || !s.dom.Reachable(at) || s.dom.Depth(at) > s.dom.Depth(from)+maxSinkDistance {
			return from
		}
		if common == ir.NoBlock {
			common = at
		}
		common = s.dom.Common(common, at)
	}
	for b := common; b != ir.NoBlock && b != from; b = s.dom.Parent(b) {
		l, preds := s.loops.Of(b), s.dom.Preds(b)
		if l != analysis.NoLoop && !s.loops.Contains(l, from) || adjacent && (len(preds) > 1 || preds[0] != from) {
			continue
		}
		if l != s.loops.Of(from) || len(preds) == 1 && s.loops.Of(preds[0]) == l {
			return b
		}
	}
	return from
}
