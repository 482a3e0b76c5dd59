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

// Module returns the passes that optimise a linked module at a level from 0 to 3. They may
// leave definitions that nothing uses.
func Module(m *ir.Module, level int) []pass.Pass {
	if level == 0 {
		return []pass.Pass{ipo.Inline(ipo.Stages{})}
	}
	stages := ipo.Stages{Prepare: prepare, Optimise: reduce}
	passes := []pass.Pass{ipo.ConstantArgs, ipo.Inline(stages)}
	if openmp.IsLinked(m) {
		var state openmp.State
		inline := ipo.Inline(ipo.Stages{Prepare: prepare, Optimise: reduceWith(state.Fold())})
		passes = []pass.Pass{openmp.Regions, ipo.ConstantArgs, state.Survey(), inline}
	}
	return append(passes, ipo.Variables(stages), ipo.Signatures(stages))
}

// Late is the last of the optimiser, for a function that will not be inlined. It belongs
// after address spaces are inferred.
var Late = pass.Pass{Name: "late", Func: func(c *pass.Context, f *ir.Func) pass.Changed {
	if c.OptLevel < 3 || f.Owner.HasAttr(ir.FuncSlot, ir.AttrOptNone) {
		return pass.Nothing
	}
	if !hasLoops(c, f) || !changes(c, f, loop.Unroll) {
		return c.Apply(f, simplify.Narrow)
	}
	tidy(c, f)
	return pass.Edges | c.Apply(f, simplify.Narrow)
}}

// The bounds on how often one pass may give another more to do.
const (
	maxTidyRounds   = 4
	maxUnrollRounds = 6
	maxStateRounds  = 8
)

func prepare(c *pass.Context, f *ir.Func) { c.Apply(f, sroa.Pass) }

// reduce makes a function as small and plain as it can be.
func reduce(c *pass.Context, f *ir.Func) {
	c.Apply(f, sroa.Pass)
	tidy(c, f)
	reduceLoops(c, f)
	if changes(c, f, memory.Pass) {
		c.Apply(f, sroa.Pass)
		tidy(c, f)
	}
}

// tidy simplifies instructions and branches, and replaces the locals that this frees.
func tidy(c *pass.Context, f *ir.Func) {
	for range maxTidyRounds {
		simpler, straighter := changes(c, f, simplify.WithLoads), changes(c, f, cfg.Simplify)
		if freed := (simpler || straighter) && changes(c, f, sroa.Pass); !freed && !straighter {
			return
		}
	}
}

func reduceLoops(c *pass.Context, f *ir.Func) {
	for range maxUnrollRounds {
		if c.OptLevel < 2 || !hasLoops(c, f) {
			return
		}
		moved := changes(c, f, loop.Optimise)
		if !changes(c, f, loop.UnrollFull) {
			if moved {
				tidy(c, f)
			}
			return
		}
		tidy(c, f)
	}
}

// reduceWith returns [reduce] for a module that holds OpenMP's runtime.
func reduceWith(foldState pass.Pass) func(*pass.Context, *ir.Func) {
	return func(c *pass.Context, f *ir.Func) {
		c.Apply(f, sroa.Pass)
		tidy(c, f)
		for round := 0; round < maxStateRounds && changes(c, f, openmp.Locals, foldState); round++ {
			c.Apply(f, sroa.Pass)
			tidy(c, f)
		}
		c.Apply(f, openmp.Barriers)
		reduce(c, f)
	}
}

func changes(c *pass.Context, f *ir.Func, passes ...pass.Pass) bool {
	return c.Apply(f, passes...) != pass.Nothing
}

func hasLoops(c *pass.Context, f *ir.Func) bool {
	return f.Entry() != f.LastBlock() && c.Loops(f).Len() > 0
}
