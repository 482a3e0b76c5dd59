package loop

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

// Limits on the search for what ends a loop.
const (
	maxExitTests     = 8
	maxConditionPart = 3
	// maxTrips keeps products of trip counts and sizes far from overflow.
	maxTrips = 1 << 31
)

// exitTest is a condition that is tested in every iteration that goes round, and that ends the
// loop unless it has one value.
type exitTest struct {
	condition ir.Value
	staysIf   bool
}

// trips says in which iteration, from 1, a test ends the loop, unless something else has by then.
type trips struct {
	exitTest
	count int // 0 if unknown
	// unsure is the number of iterations, from the first, in which the test may end the loop as well.
	unsure int
}

// exact reports whether the count is more than a bound.
func (t trips) exact() bool { return t.count > 0 && t.unsure <= 1 }

// exitTests lists the loop's tests, from the latch backwards.
func (e *editor) exitTests() []exitTest {
	f := e.f
	e.tests = e.tests[:0]
	for b := e.latch; len(e.tests) < maxExitTests; b = e.dom.Parent(b) {
		e.Charge(1)
		if branch := f.Last(b); f.Op(branch) == ir.CondBr && e.loops.Of(b) == e.id {
			if yes, no := e.contains(f.Targets(branch)[0]), e.contains(f.Targets(branch)[1]); yes != no {
				e.addTests(f.Arg(branch, 0), yes, maxConditionPart)
			}
		}
		if b == e.header {
			break
		}
	}
	return e.tests
}

func (e *editor) addTests(condition ir.Value, staysIf bool, depth int) {
	if x, y, isAnd, ok := analysis.Logical(e.f, condition); ok && isAnd == staysIf && depth > 0 {
		e.addTests(x, staysIf, depth-1)
		e.addTests(y, staysIf, depth-1)
	} else {
		e.tests = append(e.tests, exitTest{condition, staysIf})
	}
}

// countTrips returns the least bound that any test gives. A test that is no comparison of a
// counter is evaluated, for up to limit iterations.
func (e *editor) countTrips(limit int) (least trips) {
	for _, test := range e.exitTests() {
		t := trips{exitTest: test}
		if bound, ok := e.boundOf(test); ok {
			t.count, t.unsure = e.solve(bound)
		}
		if t.count == 0 {
			t.count, t.unsure = e.evaluateTrips(test, limit), 0
		}
		if t.count > 0 && (least.count == 0 || t.count < least.count) {
			least = t
		}
	}
	return least
}

// solve returns the fields of [trips] for a bound, if they are constants.
func (e *editor) solve(b bound) (count, unsure int) {
	base, first := e.firstValue(b.tested)
	limitBase, limit := e.firstValue(b.limit)
	if base != limitBase {
		return e.solveByRange(b)
	}
	from, to := b.rank(first), b.rank(limit)
	if base == ir.NoValue && b.pred != ir.NE {
		return b.tripsBetween(from, to), 0
	}
	// Only the distance is known. An ordering may fail at once, if the limit has wrapped.
	distance := lowBits(int64(to-from), b.bits)
	if lands := distance%b.stride() == 0 && !b.inclusive(); !lands && (b.pred == ir.NE || !b.cannotWrap()) {
		return 0, 0
	}
	if b.pred != ir.NE {
		unsure = 1
	}
	return b.tripsOver(distance), unsure
}

// solveByRange bounds the trips of an ordering by the ranges of its start and limit, as in
// "for (i = threadIdx.x; i < 256; i += 128)".
func (e *editor) solveByRange(b bound) (count, unsure int) {
	e.values.Reset(e.f)
	first, limit, ok := e.rankRanges(b)
	if !ok || b.pred == ir.NE {
		return 0, 0
	}
	if count = b.tripsBetween(first.least, limit.greatest); count == b.tripsBetween(first.greatest, limit.least) {
		return count, 0
	}
	return count, count
}

// rankRanges returns the ranks that the first value and the limit of a bound may have, if the
// counter cannot pass the limit without ending the loop.
func (e *editor) rankRanges(b bound) (first, limit rankRange, ok bool) {
	base, offset := e.firstValue(b.tested)
	if e.f.Kind(e.f.Type(b.tested)) != ir.IntKind || !e.invariant(base) {
		return first, limit, false
	}
	start := analysis.Exactly(offset)
	if base != ir.NoValue {
		start = analysis.BinaryBounds(ir.Add, 0, e.values.Of(base), start, b.bits)
	}
	first, limit = b.ranks(start), b.ranks(e.values.Of(b.limit))
	first.least = max(first.least, b.ranks(e.values.Of(b.tested)).least)
	if b.pred == ir.NE {
		return first, limit, b.stride() == 1 && first.greatest <= limit.least
	}
	overshoot := b.stride() - 1
	if b.inclusive() {
		overshoot++
	}
	return first, limit, b.cannotWrap() || analysis.LowBits(b.bits)-limit.greatest >= overshoot
}

// endsAtLatch reports whether the loop's one way out is a two-way branch at its latch.
func (e *editor) endsAtLatch() bool {
	from, _, ok := e.onlyExit()
	return ok && from == e.latch && e.f.Op(e.f.Last(from)) == ir.CondBr
}

func (e *editor) latchTest() exitTest {
	branch := e.f.Last(e.latch)
	return exitTest{e.f.Arg(branch, 0), e.f.Targets(branch)[0] == e.header}
}
