package loop

import (
	"math"
	"math/bits"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// proveNoWrap marks the counters that the loop at hand ends too soon to wrap, even if another
// counter ends it. Later passes then know their sign, and can take constants out of their extensions.
func (e *editor) proveNoWrap() {
	f, trips := e.f, uint64(0)
	for phi := range f.Phis(e.header) {
		next, width := e.next(phi), e.width(f.Type(phi))
		if f.Op(next) != ir.Add || f.Arg(next, 0) != phi || f.Flags(next).Has(ir.NoSignedWrap) || width < 2 {
			continue
		}
		c, ok := e.recurrence(phi)
		if !ok {
			continue
		}
		if trips == 0 {
			trips = e.mostTrips()
		}
		steps := trips
		if f.HasOneUse(next) && trips != math.MaxUint64 { // nothing sees the last step
			steps--
		}
		if proven := e.provenNoWrap(phi, c, steps); !f.Flags(next).Has(proven) {
			f.Edit(next).Flags |= proven
			e.changed |= pass.Insts
		}
	}
}

// provenNoWrap returns the senses in which a counter does not wrap in a number of steps, which
// is the greatest number for no bound.
func (e *editor) provenNoWrap(phi ir.Value, c counter, steps uint64) (proven ir.Flags) {
	start := e.values.Of(e.initial(phi))
	fits := func(pred ir.Predicate) bool {
		b := bound{counter: c, pred: pred, bits: e.width(e.f.Type(phi))}
		over, distance := bits.Mul64(steps, b.stride())
		return steps != math.MaxUint64 && over == 0 && distance <= analysis.LowBits(b.bits)-b.ranks(start).greatest
	}
	if fits(ir.SLT) {
		proven |= ir.NoSignedWrap
	}
	if c.step > 0 && fits(ir.ULT) {
		proven |= ir.NoUnsignedWrap
	}
	return proven
}

// mostTrips bounds the iterations that the loop at hand starts. It returns the greatest number for no bound.
func (e *editor) mostTrips() uint64 {
	e.values.Reset(e.f)
	most := uint64(math.MaxUint64)
	for _, test := range e.exitTests() {
		b, ok := e.boundOf(test)
		if !ok {
			continue
		}
		first, limit, ok := e.rankRanges(b)
		if !ok {
			continue
		}
		if first.least > limit.greatest {
			return 1
		}
		if stays := b.staysOver(limit.greatest - first.least); stays < most-1 {
			most = stays + 1
		}
	}
	return most
}
