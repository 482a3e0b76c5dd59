package loop

import (
	"math/bits"

	"github.com/llptx/llptx/ir"
)

// bitBound is an exit test of a value that loses a bit in each iteration:
//
//	while (x) { x &= x - 1; n++ }      runs popcount(x) times
//	while (x > 1) { x >>= 1; n++ }     runs 32 - clz(x >> 1) times
type bitBound struct {
	tested ir.Value
	// counter is the intrinsic that counts the bits, once the tested value has lost its ignored low ones.
	counter ir.Intrinsic
	ignored int
	// signed says that a negative value fails the test.
	signed bool
}

// bitBoundOf describes the latch's test, if it is such a bound.
func (e *editor) bitBoundOf(test exitTest) (b bitBound, ok bool) {
	f := e.f
	if f.Op(test.condition) != ir.ICmp {
		return b, false
	}
	pred, tested := f.Inst(test.condition).Pred, f.Arg(test.condition, 0)
	if !test.staysIf {
		pred = pred.Inverse()
	}
	limit, ok := f.IntValue(f.Arg(test.condition, 1))
	if limit > 0 && (pred == ir.UGE || pred == ir.SGE) {
		pred, limit = ir.Greater.Predicate(pred.IsSigned()), limit-1
	}
	if !ok || e.width(f.Type(tested)) < 2 || limit < 0 || limit&(limit+1) != 0 || pred != ir.UGT && pred != ir.SGT && (pred != ir.NE || limit != 0) {
		return b, false
	}
	b = bitBound{tested: tested, ignored: bits.Len64(uint64(limit)), signed: pred == ir.SGT}
	for phi := range f.Phis(e.header) {
		if next := e.next(phi); (tested == phi || tested == next) && f.Op(next).IsBinary() {
			b.counter = b.counterFor(f, phi, next)
			return b, b.counter != ir.NotIntrinsic
		}
	}
	return b, false
}

// counterFor returns the intrinsic that counts the steps from a phi to its next value, if any does.
func (b bitBound) counterFor(f *ir.Func, phi, next ir.Value) ir.Intrinsic {
	op, x, y := f.Op(next), f.Arg(next, 0), f.Arg(next, 1)
	if op == ir.And && y == phi {
		x, y = y, x
	}
	switch byOne := y == f.Int(f.Type(phi), 1); {
	case x != phi:
	case byOne && (op == ir.LShr || op == ir.AShr && b.signed):
		return ir.Ctlz
	case b.ignored > 0:
	case byOne && op == ir.Shl && !b.signed:
		return ir.Cttz
	case op == ir.And && f.Op(y) == ir.Add && f.Arg(y, 0) == phi && f.Arg(y, 1) == f.Int(f.Type(phi), -1):
		return ir.CtPop
	}
	return ir.NotIntrinsic
}

// bitBackEdges adds the number of times that the loop goes round. The bound must be its only way out.
func (e *editor) bitBackEdges(build *ir.Builder, b bitBound) ir.Value {
	f, t, first := e.f, e.f.Type(b.tested), e.atStart(build, b.tested)
	if b.signed {
		first = build.Intrinsic(ir.SMax, t, first, f.Zero(t))
	}
	if b.counter == ir.CtPop {
		return build.Intrinsic(ir.CtPop, t, first)
	}
	zeros := build.Intrinsic(b.counter, t, e.binaryInt(build, ir.LShr, first, int64(b.ignored)), ir.False)
	return build.Binary(ir.Sub, f.Int(t, int64(f.Bits(t))), zeros)
}
