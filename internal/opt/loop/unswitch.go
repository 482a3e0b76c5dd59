package loop

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

// unswitch makes an invariant test that ends the loop at its header once, in front:
//
//	do { if (stop) break; body } while (...)      becomes      if (!stop) do body while (...)
//
// Such a test ends the first iteration or none. The loop is never copied for a test between
// two of its own paths: ptxas predicates those, and a warp that split on one would run both copies.
func (e *editor) unswitch() bool {
	f := e.f
	branch := f.Last(e.header)
	if f.Op(branch) != ir.CondBr || e.contains(f.Targets(branch)[0]) == e.contains(f.Targets(branch)[1]) {
		return false
	}
	e.tests = e.tests[:0]
	e.addTests(f.Arg(branch, 0), e.contains(f.Targets(branch)[0]), maxConditionPart)
	i := slices.IndexFunc(e.tests, func(t exitTest) bool { return t.condition.IsLocal() && e.invariant(t.condition) })
	if i < 0 || !e.headerIsCheap() {
		return false
	}
	for v := range f.InstsIn(e.header) {
		if analysis.EffectsOf(f, v)&^analysis.Reads != 0 {
			return false
		}
	}
	e.testInFront(e.tests[i], f.Targets(branch)[slices.IndexFunc(f.Targets(branch), func(b ir.Block) bool { return !e.contains(b) })])
	return true
}

// testInFront sends the threads that fail a test to exit, through a copy of the header.
func (e *editor) testInFront(test exitTest, exit ir.Block) {
	f, jump := e.f, e.f.Last(e.preheader)
	build, condition := f.Before(jump), test.condition
	if condition != f.Arg(f.Last(e.header), 0) {
		condition = build.Freeze(condition) // another part of the test may have hidden its poison
	}
	stay := f.SplitBefore(jump)
	leave := f.NewBlockAfter(e.preheader)
	build.MoveToEnd(e.preheader)
	if test.staysIf {
		build.CondBr(condition, stay, leave)
	} else {
		build.CondBr(condition, leave, stay)
	}
	build.MoveToEnd(leave)
	build.Br(e.header)
	for phi := range f.Phis(e.header) {
		f.AddCase(phi, f.Incoming(phi, stay), leave)
	}
	e.CopyInto(leave, e.header, exit)
	for user, i := range f.Uses(test.condition) {
		e.Charge(1)
		if !e.invariant(user) {
			f.SetArg(user, i, ir.Bool(test.staysIf))
		}
	}
	e.changedEdges()
}
