// Package opt puts the optimiser's passes in order.
package opt

import (
	"github.com/llptx/llptx/internal/opt/cfg"
	"github.com/llptx/llptx/internal/opt/ipo"
	"github.com/llptx/llptx/internal/opt/loop"
	"github.com/llptx/llptx/internal/opt/memory"
	"github.com/llptx/llptx/internal/opt/sroa"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Module returns the passes that optimise a linked module at a level from 0 to 3. They may
// leave definitions that nothing uses.
func Module(level int) []pass.Pass {
	if level == 0 {
		return []pass.Pass{ipo.Inline(ipo.Stages{})}
	}
	stages := ipo.Stages{Prepare: prepare, Optimise: reduce}
	return []pass.Pass{ipo.ConstantArgs, ipo.Inline(stages), ipo.Variables(stages), ipo.Signatures(stages)}
}

func prepare(c *pass.Context, f *ir.Func) { c.Apply(f, sroa.Pass) }

// maxUnrollRounds bounds how often unrolling one loop may reveal the trip count of another.
const maxUnrollRounds = 4

// reduce makes a function as small and plain as it can be.
func reduce(c *pass.Context, f *ir.Func) {
	c.Apply(f, sroa.Pass, cfg.Simplify, memory.Pass)
	for range maxUnrollRounds {
		if f.Entry() == f.LastBlock() || c.Loops(f).Len() == 0 {
			break
		}
		c.Apply(f, loop.Optimise)
		if c.OptLevel < 2 || c.Apply(f, loop.UnrollFull) == pass.Nothing {
			break
		}
		c.Apply(f, sroa.Pass, cfg.Simplify)
	}
}
