package loop

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// sink moves out of the loop at hand the computations that only what follows it uses. Their
// operands still hold the last iteration's values there, and the exit's test says more about them.
// It reports whether that took a new block.
func (e *editor) sink() (split bool) {
	f := e.f
	for _, b := range slices.Backward(e.blocks) {
		e.Charge(1)
		if e.loops.Of(b) != e.id {
			continue
		}
		for v := f.Prev(f.Last(b)); v != ir.NoValue && f.Op(v) != ir.Phi; {
			prev := f.Prev(v)
			if user, i := e.onlyUseAfter(v); user != ir.NoValue {
				to := f.BlockOf(user)
				if f.Op(user) == ir.Phi {
					from := f.Targets(user)[i]
					to = from
					if e.contains(from) {
						to, split = e.Funnel(f.BlockOf(user), func(pred ir.Block) bool { return pred == from }), true
						e.changedEdges()
					}
				}
				f.InsertBefore(f.FirstNonPhi(to), v)
				e.changed |= pass.Insts
			}
			v = prev
		}
	}
	return split
}

// onlyUseAfter returns the one use of a computation, if that is outside the loop and in no other
// loop but those around it.
func (e *editor) onlyUseAfter(v ir.Value) (user ir.Value, operand int) {
	f := e.f
	user = f.OnlyUser(v)
	if user == ir.NoValue || !e.invariant(user) || !f.Op(v).IsComputation() {
		return ir.NoValue, 0
	}
	operand = slices.Index(f.Args(user), v)
	e.Charge(operand / 8)
	if l := e.loops.Of(rewire.UseBlock(f, user, operand)); l != analysis.NoLoop && !e.loops.Contains(l, e.header) {
		return ir.NoValue, 0
	}
	return user, operand
}
