package loop

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/cfg"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/ir"
)

// Limits on the header that rotation copies.
const (
	maxRotatedCost  = 16
	maxRotatedInsts = 64
)

// rotate moves the test of the loop at hand from its top to its bottom:
//
//	while (test) body      becomes      if (test) do body while (test)
//
// That saves a branch in each iteration, and the body is then sure to run once the loop is
// entered, so what is invariant in it can go in front.
func (e *editor) rotate() bool {
	f := e.f
	branch := f.Last(e.header)
	if f.Op(f.Last(e.latch)) != ir.Br || f.Op(branch) != ir.CondBr {
		return false
	}
	if e.contains(f.Targets(branch)[0]) == e.contains(f.Targets(branch)[1]) {
		return false
	}
	// A copy of an invariant would meet it in a phi, and no longer look invariant.
	for v := range f.InstsIn(e.header) {
		e.Charge(1)
		if analysis.EffectsOf(f, v) == 0 && e.canHoist(v, 0, false) {
			e.moveInFront(v, false)
		}
	}
	if !e.headerIsCheap() {
		return false
	}
	hints := e.hints().Node
	e.CopyInto(e.preheader, e.header, ir.NoBlock)
	e.Merge(e.latch, e.header)
	f.Attach(branch, ir.AttachLoop, hints)
	e.changedEdges()
	return true
}

func (e *editor) headerIsCheap() bool {
	f := e.f
	cost, insts := 0, 0
	for v := f.FirstNonPhi(e.header); v != ir.NoValue; v = f.Next(v) {
		cost, insts = cost+cfg.Cost(f, v), insts+1
		if cost > maxRotatedCost || insts > maxRotatedInsts || !rewire.CanCopy(f, v) || f.Intrinsic(v) == ir.NoAliasScopeDecl {
			return false
		}
	}
	return true
}
