// Package opt puts the optimiser's passes in order. A pass runs again only when another has
// changed something that it could use.
package opt

import (
	"github.com/llptx/llptx/internal/opt/cfg"
	"github.com/llptx/llptx/internal/opt/ipo"
	"github.com/llptx/llptx/internal/opt/loop"
	"github.com/llptx/llptx/internal/opt/memory"
	"github.com/llptx/llptx/internal/opt/openmp"
	"github.com/llptx/llptx/internal/opt/simplify"
	"github.com/llptx/llptx/internal/opt/sroa"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// largeFunction is the number of values from which a function is worth pruning before it is inlined.
const largeFunction = 2000

// Module returns the passes that optimise a linked module at a level from 0 to 3. They may
// leave definitions that nothing uses.
func Module(m *ir.Module, level int) []pass.Pass {
	if level == 0 {
		return []pass.Pass{ipo.Inline(ipo.Stages{})}
	}
	stages := ipo.Stages{Prepare: prepare, Optimise: reduce}
	passes := []pass.Pass{ipo.ConstantArgs(largeFunction), ipo.Inline(stages)}
	if openmp.IsLinked(m) {
		var state openmp.State
		inline := ipo.Inline(ipo.Stages{Prepare: prepare, Optimise: reduceWith(state.Fold())})
		passes = []pass.Pass{openmp.Regions, ipo.ConstantArgs(largeFunction), state.Survey(), inline}
	}
	return append(passes, ipo.Variables(stages), ipo.InlineRest(stages), ipo.Signatures(stages), cfg.Tables)
}

// Late is the last of the optimiser, for a function that will not be inlined. It belongs
// after address spaces are inferred.
var Late = pass.Pass{Name: "late", Func: func(c *pass.Context, f *ir.Func) pass.Changed {
	if f.Owner.HasAttr(ir.FuncSlot, ir.AttrOptNone) {
		return pass.Nothing
	}
	s := schedule{Context: c, f: f, stale: true, last: true}
	if c.OptLevel == 3 && s.hasLoops() {
		s.settle() // how far a loop is unrolled depends on its size
		s.run(loop.Induction, loop.Unroll)
	}
	s.settle()
	return pass.Insts // each pass has dropped the analyses that it spoils
}}

// The bounds on how often one pass may give another more to do.
const (
	maxSettleRounds = 4
	maxUnrollRounds = 6
	maxStateRounds  = 8
)

func prepare(c *pass.Context, f *ir.Func) { c.Apply(f, sroa.Pass) }

// reduce makes a function as small and plain as it can be.
func reduce(c *pass.Context, f *ir.Func) {
	s := schedule{Context: c, f: f, stale: true}
	s.settle()
	s.finish()
}

// reduceWith returns [reduce] for a module that holds OpenMP's runtime.
func reduceWith(foldState pass.Pass) func(*pass.Context, *ir.Func) {
	return func(c *pass.Context, f *ir.Func) {
		s := schedule{Context: c, f: f, stale: true}
		for range maxStateRounds {
			s.settle()
			if !s.run(openmp.Locals, foldState) {
				break
			}
		}
		c.Apply(f, openmp.Barriers)
		s.finish()
	}
}

// schedule runs passes over one function. Simplifying costs as much as all the other passes
// together, so it waits until something needs it.
type schedule struct {
	*pass.Context
	f *ir.Func
	// stale says that the function has changed since it was simplified.
	stale bool
	// last says that the passes for loops are done.
	last bool
}

// run applies passes, and reports whether they changed anything.
func (s *schedule) run(passes ...pass.Pass) bool {
	changed := s.Apply(s.f, passes...) != pass.Nothing
	s.stale = s.stale || changed
	return changed
}

// settle simplifies a stale function, and again for as long as that frees more locals.
func (s *schedule) settle() {
	if !s.stale {
		return
	}
	simplifier := simplify.WithLoads
	if s.last {
		simplifier = simplify.Narrow
	}
	s.Apply(s.f, sroa.Pass, cfg.Simplify)
	for range maxSettleRounds {
		s.stale = false
		if s.Apply(s.f, simplifier) == pass.Nothing {
			return
		}
		made := s.f.NumValues()
		s.Apply(s.f, cfg.Simplify)
		s.stale = s.f.NumValues() > made // merging blocks gives the simplifier little
		if !s.run(sroa.Pass) {
			return
		}
	}
}

// finish takes a settled function through the passes for loops and memory.
func (s *schedule) finish() {
	s.flattenLoops()
	if s.OptLevel > 1 && s.run(memory.Pass) {
		// An iterator that holds an array keeps its counter beside it, and only now is that a phi.
		s.run(sroa.Pass)
		if s.hasLocals() && s.hasLoops() {
			s.settle()
			s.flattenLoops()
		}
	}
	if s.stale { // the rest is left for the function that this one is inlined into, or for Late
		s.run(cfg.Simplify)
	}
}

func (s *schedule) flattenLoops() {
	for round := 0; round < maxUnrollRounds && s.OptLevel > 1 && s.hasLoops(); round++ {
		s.run(loop.Optimise)
		if !s.run(loop.UnrollFull) {
			break
		}
		s.settle()
	}
}

func (s *schedule) hasLocals() bool {
	for v := range s.f.InstsIn(s.f.Entry()) {
		if s.f.Op(v) == ir.Alloca {
			return true
		}
	}
	return false
}

func (s *schedule) hasLoops() bool {
	return s.f.Entry() != s.f.LastBlock() && s.Loops(s.f).Len() > 0
}
