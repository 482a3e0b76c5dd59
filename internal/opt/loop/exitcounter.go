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
		if phi == old || f.Type(phi) != f.Type(old) {
			continue
		}
		if proven, ok := e.canEndLoop(phi); ok {
			f.Edit(e.next(phi)).Flags &= proven
			e.testInstead(phi, b)
			f.Replace(b.tested, f.Poison(f.Type(old)))
			f.Remove(old)
			return
		}
	}
}

// canEndLoop reports whether a header phi differs in every iteration, and returns the flags with
// which its step is never poison. Only a 64-bit step may lose others, since no address extends it.
func (e *editor) canEndLoop(phi ir.Value) (proven ir.Flags, ok bool) {
	f, next := e.f, e.next(phi)
	if f.Op(next) != ir.Add || f.Arg(next, 0) != phi || f.Op(e.initial(phi)) != ir.ConstInt || f.HasOneUse(phi) && f.HasOneUse(next) {
		return 0, false
	}
	c, ok := e.recurrence(phi)
	if !ok {
		return 0, false
	}
	proven = e.provenNoWrap(phi, c, e.mostTrips())
	return proven, (proven.Has(f.Flags(next)) || f.Type(phi) == ir.I64) && (proven != 0 || c.step%2 != 0)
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
