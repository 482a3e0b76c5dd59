package loop

import (
	"math"
	"math/bits"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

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

type rankRange struct{ least, greatest uint64 }

// ranks returns the ranks of the values within some bounds.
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

// tripsOver returns the trips for a distance to the limit, or 0 if they are too many.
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
