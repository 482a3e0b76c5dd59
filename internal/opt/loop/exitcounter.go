package loop

import (
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// dropExitCounter ends the loop at hand by another counter, if the one that it tests has no other use.
func (e *editor) dropExitCounter() {
	f := e.f
	b, ok := e.runtimeBound(true)
	if !ok || f.Op(b.tested) != ir.Add {
		return
	}
	test, old := e.latchTest(), f.Arg(b.tested, 0)
	if !e.isHeaderPhi(old) || e.next(old) != b.tested || !f.HasOneUse(old) {
		return
	}
	for user := range f.Uses(b.tested) {
		if user != old && user != test.condition {
			return
		}
	}
	for phi := range f.Phis(e.header) {
		if phi != old && f.Type(phi) == f.Type(old) && e.canEndLoop(phi) {
			e.testInstead(phi, b)
			f.Replace(b.tested, f.Poison(f.Type(old)))
			f.Remove(old)
			return
		}
	}
}

// canEndLoop reports whether a header phi is never poison, and differs in every iteration.
func (e *editor) canEndLoop(phi ir.Value) bool {
	f, next := e.f, e.next(phi)
	if f.Op(next) != ir.Add || f.Arg(next, 0) != phi || f.Op(e.initial(phi)) != ir.ConstInt || f.HasOneUse(phi) && f.HasOneUse(next) {
		return false
	}
	c, ok := e.recurrence(phi)
	if !ok {
		return false
	}
	proven := e.provenNoWrap(phi, c, e.mostTrips())
	return proven.Has(f.Flags(next)) && (proven != 0 || c.step%2 != 0)
}

// testInstead makes the latch compare a counter with what it is when the bound ends the loop.
func (e *editor) testInstead(phi ir.Value, b bound) {
	f, test, next := e.f, e.latchTest(), e.next(phi)
	build := e.beforeLoop()
	trips := e.binaryInt(&build, ir.Add, e.backEdges(&build, b, e.atStart(&build, b.tested)), 1)
	end := e.binary(&build, ir.Add, e.binary(&build, ir.Mul, trips, f.Arg(next, 1)), e.initial(phi))
	pred := ir.EQ
	if test.staysIf {
		pred = ir.NE
	}
	build = f.Before(f.Last(e.latch))
	f.Replace(test.condition, build.Compare(pred, next, end))
	e.changed |= pass.Insts
}
