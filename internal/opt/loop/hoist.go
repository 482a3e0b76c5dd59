package loop

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// hoist moves to the preheader the instructions that give the same result in every iteration.
// One that could trap moves only if the first iteration is sure to run it.
func (e *editor) hoist() {
	f := e.f
	certain := true
	for _, b := range e.blocks {
		e.Charge(1)
		if e.loops.Of(b) != e.id {
			certain = false // an inner loop might not end
			continue
		}
		for v := range f.InstsIn(b) {
			if e.canHoist(v, certain && e.dom.Dominates(b, e.latch)) {
				f.InsertBefore(f.Last(e.preheader), v)
				e.changed |= pass.Insts
			} else if analysis.EffectsOf(f, v).Has(analysis.MayStop) {
				certain = false
			}
		}
		certain = certain && !slices.ContainsFunc(f.Succs(b), func(succ ir.Block) bool { return !e.contains(succ) })
	}
}

func (e *editor) canHoist(v ir.Value, certain bool) bool {
	f := e.f
	op := f.Op(v)
	if op == ir.Phi || op == ir.Alloca || op.IsTerminator() {
		return false
	}
	for _, arg := range f.Args(v) {
		if !e.invariant(arg) {
			return false
		}
	}
	return analysis.EffectsOf(f, v) == 0 && (certain || analysis.IsSpeculatable(f, v))
}
