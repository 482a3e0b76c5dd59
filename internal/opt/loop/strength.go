package loop

import (
	"slices"

	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Induction makes loops step their addresses instead of multiplying, and count once:
//
//	for (i = 0, left = n; left > 0; i++, left--) a[i * s] = b[i]
//	for (i = 0, p = a; i != n; i++, p += s) *p = b[i]
//
// What it leaves is harder to analyse, so it comes late, just before [Unroll].
var Induction = pass.Pass{Name: "induction", Func: rewriteInduction}

// maxStepped bounds the addresses that a loop steps, since each takes registers.
const maxStepped = 8

func rewriteInduction(c *pass.Context, f *ir.Func) pass.Changed {
	e := begin(c, f)
	if e == nil {
		return pass.Nothing
	}
	for l := range e.innerFirst() {
		e.focus(l)
		e.stepAddresses()
		e.dropExitCounter()
	}
	return e.changed
}

// stepAddresses gives a phi of its own to each address that takes a wide multiplication in
// every iteration. On 32 bits, or with a constant factor, multiplying is as cheap as adding.
func (e *editor) stepAddresses() {
	f := e.f
	e.found = e.found[:0]
	for _, b := range e.blocks {
		if e.Charge(1); e.loops.Of(b) != e.id || !e.dom.Dominates(b, e.latch) {
			continue
		}
		for v := range f.InstsIn(b) {
			ptr := e.withoutOffset(f.Pointer(v))
			if len(e.found) < maxStepped && f.Op(ptr) == ir.GEP && !slices.Contains(e.found, ptr) && e.linearity(ptr, maxChain) == multiplied {
				e.found = append(e.found, ptr)
			}
		}
	}
	for _, ptr := range e.found {
		if f.Op(ptr) != ir.Removed {
			e.step(ptr)
		}
	}
}

func (e *editor) withoutOffset(ptr ir.Value) ir.Value {
	if x, _, _, ok := e.plusConstant(ptr); ok {
		return x
	}
	return ptr
}

// linearity says how a value depends on the number of the iteration.
type linearity uint8

const (
	nonlinear linearity = iota
	linear
	multiplied // linear, by way of a multiplication of 64 bits by a variable
)

// linearity follows v back to an induction variable, through operations of one width whose
// other operands are invariant. Those are linear even when they wrap.
func (e *editor) linearity(v ir.Value, depth int) linearity {
	f := e.f
	if e.isHeaderPhi(v) {
		next := e.next(v)
		if f.Op(next) == ir.Add && slices.Contains(f.Args(next), v) && e.varyingOperand(next) >= 0 && e.width(f.Type(v)) == 64 {
			return linear
		}
		return nonlinear
	}
	i := e.varyingOperand(v)
	if e.Charge(1); i < 0 || depth == 0 || e.width(f.Type(v)) != 64 {
		return nonlinear
	}
	switch op, inner := f.Op(v), e.linearity(f.Arg(v, i), depth-1); {
	case op == ir.Mul && inner == linear && !f.Arg(v, 1-i).IsConst():
		return multiplied
	case op == ir.Mul, op == ir.Add, op == ir.Sub, op == ir.GEP, op == ir.Shl && f.Arg(v, 1).IsConst():
		return inner
	}
	return nonlinear
}

// varyingOperand returns which operand of v changes in the loop, or -1 unless exactly one does.
func (e *editor) varyingOperand(v ir.Value) int {
	found := -1
	for i, arg := range e.f.Args(v) {
		if !e.invariant(arg) {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

// step replaces a linear address by a phi.
func (e *editor) step(ptr ir.Value) {
	f, build := e.f, e.beforeLoop()
	first, stride := e.atStart(&build, ptr), e.stride(&build, ptr)
	build = f.Before(f.First(e.header))
	phi := build.Phi(f.Type(ptr))
	build = f.Before(f.Last(e.latch))
	f.AddCase(phi, first, e.preheader)
	f.AddCase(phi, e.advance(&build, phi, stride), e.latch)
	f.ReplaceUses(ptr, phi)
	rewire.RemoveIfDead(f, ptr)
	e.changed |= pass.Insts
}

// stride adds to the preheader what a linear value grows by in each iteration.
func (e *editor) stride(build *ir.Builder, v ir.Value) ir.Value {
	f := e.f
	if e.isHeaderPhi(v) {
		return f.Arg(e.next(v), 1-e.varyingOperand(e.next(v)))
	}
	i := e.varyingOperand(v)
	inner := e.stride(build, f.Arg(v, i))
	switch op := f.Op(v); {
	case op == ir.Mul || op == ir.Shl:
		return e.binary(build, op, inner, f.Arg(v, 1-i))
	case op == ir.Sub && i == 1:
		return e.binary(build, op, f.Zero(f.Type(v)), inner)
	case op == ir.GEP && i > 0:
		for term := range f.GEPTerms(v) {
			if term.Index == f.Arg(v, i) {
				return e.binaryInt(build, ir.Mul, inner, term.Scale)
			}
		}
	}
	return inner
}

// dropExitCounter ends the loop at hand by another counter, if the one that it tests has no other use.
func (e *editor) dropExitCounter() {
	f := e.f
	b, ok := e.runtimeBound(e.measure())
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
