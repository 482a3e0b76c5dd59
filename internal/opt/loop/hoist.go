package loop

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// hoist moves to the preheader the instructions that give the same result in every iteration.
// One that could trap moves only if the first iteration is sure to run it. The stores to
// invariant addresses are left in e.memory for [editor.promote].
func (e *editor) hoist() {
	f := e.f
	e.memory.forgetLoop()
	certain := true
	for _, b := range e.blocks {
		e.Charge(1)
		if e.loops.Of(b) != e.id {
			certain = false // an inner loop might not end
			continue
		}
		always := e.dom.Dominates(b, e.latch)
		for v := range f.InstsIn(b) {
			switch effects := analysis.EffectsOf(f, v); {
			case effects.Has(analysis.MayStop):
				certain = false
			case effects == analysis.WritesArgs && f.Op(v) == ir.Store:
				if e.invariant(f.Pointer(v)) {
					e.memory.stores = append(e.memory.stores, fixedStore{v, certain && always})
				}
			case e.canHoist(v, effects, certain && always):
				e.moveInFront(v, certain && always)
			default:
				e.regroup(v)
			}
		}
		certain = certain && !slices.ContainsFunc(f.Succs(b), func(succ ir.Block) bool { return !e.contains(succ) })
	}
}

func (e *editor) moveInFront(v ir.Value, certain bool) {
	if !certain {
		rewire.DropPromises(e.f, v)
	}
	e.f.InsertBefore(e.f.Last(e.preheader), v)
	e.changed |= pass.Insts
}

func (e *editor) canHoist(v ir.Value, effects analysis.Effects, certain bool) bool {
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
	if op == ir.Load && effects == analysis.ReadsArgs {
		return (certain || e.isSafeToLoad(v, f.Type(v))) && e.isUnchanged(v)
	}
	return effects == 0 && (certain || analysis.IsSpeculatable(f, v))
}
