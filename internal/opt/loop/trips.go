package loop

import (
	"math"
	"math/bits"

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

// bound is an exit test of the form "stay while tested pred limit", where the limit is
// invariant and tested is a counter that moves towards it.
type bound struct {
	counter
	pred          ir.Predicate
	tested, limit ir.Value
	bits          int
}

func (e *editor) boundOf(test exitTest) (bound, bool) {
	f := e.f
	if f.Op(test.condition) != ir.ICmp {
		return bound{}, false
	}
	b := bound{pred: f.Inst(test.condition).Pred, tested: f.Arg(test.condition, 0), limit: f.Arg(test.condition, 1)}
	if !test.staysIf {
		b.pred = b.pred.Inverse()
	}
	if e.invariant(b.tested) {
		b.pred, b.tested, b.limit = b.pred.Swapped(), b.limit, b.tested
	}
	c, ok := e.counterOf(b.tested)
	b.counter, b.bits = c, e.width(f.Type(b.tested))
	up := b.pred == ir.ULT || b.pred == ir.ULE || b.pred == ir.SLT || b.pred == ir.SLE
	return b, ok && e.invariant(b.limit) && b.pred != ir.EQ && (b.pred == ir.NE || up == (c.step > 0))
}

func (b bound) stride() uint64 { return uint64(max(b.step, -b.step)) }

// inclusive reports whether the loop stays when the counter equals the limit.
func (b bound) inclusive() bool {
	return b.pred == ir.ULE || b.pred == ir.SLE || b.pred == ir.UGE || b.pred == ir.SGE
}

// cannotWrap reports whether wrapping past the limit would be undefined.
func (b bound) cannotWrap() bool {
	switch {
	case b.pred == ir.NE:
		return b.noWrap != 0
	case b.pred.IsSigned():
		return b.noWrap.Has(ir.NoSignedWrap)
	}
	return b.noWrap.Has(ir.NoUnsignedWrap)
}

// rank maps a value to its distance from the end of the type that the counter moves away from.
func (b bound) rank(x int64) uint64 {
	if b.pred.IsSigned() {
		x ^= 1 << (b.bits - 1)
	}
	if b.step < 0 {
		x = ^x
	}
	return lowBits(x, b.bits)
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

type rankRange struct{ least, greatest uint64 }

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

func (b bound) ranks(r analysis.Bounds) rankRange {
	low, high := r.Min, r.Max
	if !b.pred.IsSigned() {
		x, y := r.Unsigned(b.bits)
		low, high = int64(x), int64(y)
	}
	return rankRange{min(b.rank(low), b.rank(high)), max(b.rank(low), b.rank(high))}
}

// tripsBetween returns the trips of an ordering between two ranks, or 0 if the counter may wrap instead.
func (b bound) tripsBetween(from, to uint64) int {
	if from > to {
		return 1
	}
	count := b.tripsOver(to - from)
	if room := analysis.LowBits(b.bits) - from; count > 0 && !b.cannotWrap() && uint64(count-1) > room/b.stride() {
		return 0
	}
	return count
}

func (b bound) tripsOver(distance uint64) int {
	if stays := b.staysOver(distance); stays < maxTrips {
		return int(stays) + 1
	}
	return 0
}

// staysOver returns how often the test passes, given how far the limit is from the first value.
func (b bound) staysOver(distance uint64) uint64 {
	stays := distance / b.stride()
	if (b.inclusive() || distance%b.stride() != 0) && stays < math.MaxUint64 {
		stays++
	}
	return stays
}

// hasRuntimeCount reports whether [editor.backEdges] can count a bound cheaply.
func (b bound) hasRuntimeCount() bool {
	return bits.OnesCount64(b.stride()) == 1 && (b.stride() == 1 && !b.inclusive() || b.cannotWrap())
}

// backEdges adds the number of times that the loop goes round, given the counter's first value.
// The bound must be the loop's only way out.
func (e *editor) backEdges(build *ir.Builder, b bound, first ir.Value) ir.Value {
	f := e.f
	t := f.IntType(b.bits)
	from, to := build.Cast(ir.PtrToInt, first, t), build.Cast(ir.PtrToInt, b.limit, t)
	if b.inclusive() {
		to = e.binaryInt(build, ir.Add, to, b.step/int64(b.stride()))
	}
	if b.step < 0 {
		from, to = to, from
	}
	var distance ir.Value
	if b.pred == ir.NE {
		distance = e.binary(build, ir.Sub, to, from)
	} else {
		larger := ir.UMax
		if b.pred.IsSigned() {
			larger = ir.SMax
		}
		distance = e.binary(build, ir.Sub, build.Intrinsic(larger, t, to, from), from)
		distance = e.binaryInt(build, ir.Add, distance, int64(b.stride()-1))
	}
	return e.binaryInt(build, ir.LShr, distance, int64(bits.TrailingZeros64(b.stride())))
}

// runtimeBound returns the test of a loop that leaves only from its latch, after a number of
// trips that can be worked out beforehand. mayStop says that a call in it might never return.
func (e *editor) runtimeBound(mayStop bool) (bound, bool) {
	if !e.endsAtLatch() {
		return bound{}, false
	}
	test := e.latchTest()
	b, ok := e.boundOf(test)
	mayMissLimit := b.pred == ir.NE && b.stride() > 1 && mayStop
	return b, ok && b.hasRuntimeCount() && !mayMissLimit && e.f.HasOneUse(test.condition)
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
