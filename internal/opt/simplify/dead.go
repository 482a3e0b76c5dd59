package simplify

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// DeadCode removes the instructions on which no effect, branch or result depends, cycles of phis included.
var DeadCode = pass.Pass{Name: "dce", Func: func(c *pass.Context, f *ir.Func) pass.Changed {
	return pass.Scratch[sweeper](c).sweep(f)
}}

type sweeper struct {
	live  []bool
	stack []ir.Value
}

func (d *sweeper) sweep(f *ir.Func) pass.Changed {
	d.live = scratch.Zeroed(d.live, f.NumValues())
	unmarked := 0
	for v := range f.Insts() {
		if unmarked++; !analysis.IsRemovable(f, v) {
			d.live[v], d.stack = true, append(d.stack, v)
		}
	}
	for ; len(d.stack) > 0; unmarked-- {
		for _, arg := range f.Args(scratch.Pop(&d.stack)) {
			if f.IsInst(arg) && !d.live[arg] {
				d.live[arg], d.stack = true, append(d.stack, arg)
			}
		}
	}
	if unmarked == 0 {
		return pass.Nothing
	}
	for v := range f.Insts() {
		if !d.live[v] {
			f.Remove(v)
		}
	}
	return pass.Insts
}

// remove deletes v and what only it used, so that rules can rely on counts of uses. What the
// forwarding of loads may remember is left for the final sweep.
func (s *simplifier) remove(v ir.Value) {
	f, stack := s.f, &s.dead.stack
	s.changed |= pass.Insts
	for v != ir.NoValue {
		*stack = append(*stack, f.Args(v)...)
		f.Remove(v)
		for v = ir.NoValue; v == ir.NoValue && len(*stack) > 0; {
			arg := scratch.Pop(stack)
			v = when(s.isDead(arg), arg)
		}
	}
}

func (s *simplifier) removeIfDead(v ir.Value) {
	if s.isDead(v) {
		s.remove(v)
	}
}

func (s *simplifier) isDead(v ir.Value) bool {
	f := s.f
	if !f.IsInst(v) || f.HasUses(v) || f.Op(v) == ir.Removed {
		return false
	}
	return f.Op(v).IsComputation() || s.memory == nil && analysis.IsRemovable(f, v)
}
