package expand

import (
	"math"

	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/ir"
)

// The bits of the mask of llvm.is.fpclass.
const (
	signalingNaN = 1 << iota
	quietNaN
	negativeInfinity
	negativeNormal
	negativeSubnormal
	negativeZero
	positiveZero
	positiveSubnormal
	positiveNormal
	positiveInfinity

	anyNaN      = signalingNaN | quietNaN
	anyInfinity = negativeInfinity | positiveInfinity
	anyFinite   = positiveInfinity - negativeNormal
)

// testClass does llvm.is.fpclass. Each class is a range of magnitudes, so neighbouring classes
// share one comparison of the bits, which is also blind to the flushing of subnormal numbers.
func testClass(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	x := f.Arg(v, 0)
	mask, _ := f.UintValue(f.Arg(v, 1))
	if pred, ok := againstInfinity(mask); ok {
		return b.Compare(pred, b.Apply(ir.FAbs, x), floatLike(b, x, math.Inf(1)))
	}
	ft := formatOf(f.Type(x))
	starts := [...]int64{0, 1, ft.leastNormal(), ft.infinity(), ft.infinity() + 1, ft.quietNaN(), -ft.sign()}
	positive := [...]uint64{positiveZero, positiveSubnormal, positiveNormal, positiveInfinity, signalingNaN, quietNaN}
	negative := [...]uint64{negativeZero, negativeSubnormal, negativeNormal, negativeInfinity, signalingNaN, quietNaN}

	result := ir.False
	test := func(bits ir.Value, offset int64, wanted func(class int) bool) {
		for first := 0; first < len(positive); first++ {
			end := first
			for end < len(positive) && wanted(end) {
				end++
			}
			if end > first {
				past := b.BinaryInt(ir.Sub, bits, offset+starts[first])
				result = b.Or(result, b.CompareInt(ir.ULT, past, starts[end]-starts[first]))
			}
			first = end
		}
	}
	test(ft.magnitude(b, x), 0, func(i int) bool { return mask&positive[i] != 0 && mask&negative[i] != 0 })
	test(b.AsInt(x), 0, func(i int) bool { return mask&positive[i] != 0 && mask&negative[i] == 0 })
	test(b.AsInt(x), ft.sign(), func(i int) bool { return mask&positive[i] == 0 && mask&negative[i] != 0 })
	return result
}

// againstInfinity returns the comparison of |x| with infinity that tests for mask, if there is one.
func againstInfinity(mask uint64) (pred ir.Predicate, ok bool) {
	for _, group := range [...]struct {
		classes uint64
		pred    ir.Predicate
	}{{anyFinite, ir.FloatOLT}, {anyInfinity, ir.FloatOEQ}, {anyNaN, ir.FloatUNO}} {
		if mask&group.classes == group.classes {
			pred, mask = pred|group.pred, mask&^group.classes
		}
	}
	return pred, mask == 0
}
