package simplify

import (
	"slices"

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
		unmarked++
		if !analysis.IsRemovable(f, v) {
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
// forwarding of loads may remember is left until the walk ends.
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
	if f.Op(v).IsComputation() {
		return true
	}
	if s.memory != nil {
		s.deferred = append(s.deferred, v)
		return false
	}
	return analysis.IsRemovable(f, v)
}

// removeDeferred ends the forwarding of loads, and removes what was kept for its sake.
func (s *simplifier) removeDeferred() {
	s.memory = nil
	for len(s.deferred) > 0 {
		s.removeIfDead(scratch.Pop(&s.deferred))
	}
}

// maxCycleSteps bounds the search from a phi for something that needs it.
const maxCycleSteps = 32

// mayHaveDeadCycle reports whether some phi of a loop is not plainly needed. Counting uses
// removes all other dead code, so most functions are spared a sweep.
func (s *simplifier) mayHaveDeadCycle() bool {
	for _, b := range s.headers {
		for phi := range s.f.Phis(b) {
			if !s.isPlainlyNeeded(phi) {
				return true
			}
		}
	}
	return false
}

func (s *simplifier) isPlainlyNeeded(phi ir.Value) bool {
	f := s.f
	s.values = append(s.values[:0], phi)
	for i := 0; i < len(s.values); i++ {
		for user := range f.Uses(s.values[i]) {
			if !analysis.IsRemovable(f, user) {
				return true
			} else if len(s.values) == maxCycleSteps {
				break
			} else if !slices.Contains(s.values, user) {
				s.values = append(s.values, user)
			}
		}
	}
	return false
}
