package loop

import (
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// UnrollFull replaces loops that run a known number of times by straight code, inner loops
// first, and peels first iterations that differ from the rest. Each thread runs the same
// operations in the same order, and threads that were together in an iteration are together in
// its copy, so convergent operations are no obstacle.
var UnrollFull = pass.Pass{Name: "unroll-full", Func: unrollFully}

// Limits on full unrolling. Costs are those of [cfg.Cost].
const (
	fullCost = 300
	// A short loop may cost this many times more, in step with the share of it that folds away.
	maxBoost        = 4
	maxBoostedTrips = 10
	// stackCost is the limit where unrolling can turn an array into registers.
	stackCost = 600
	// maxBoundedTrips is the limit for a loop that may stop early, if unrolling is asked for.
	maxBoundedTrips = 8
	// askedCost is the limit where the source asks for unrolling.
	askedCost = 32 << 10

	// A function may grow by this many instructions, and by growthFactor times its size.
	baseGrowth   = 400_000
	growthFactor = 4
	// maxNestRounds bounds the depth of nest that one run flattens.
	maxNestRounds = 12
)

func unrollFully(c *pass.Context, f *ir.Func) pass.Changed {
	e := begin(c, f)
	if e == nil {
		return pass.Nothing
	}
	room := baseGrowth + growthFactor*f.NumValues()
	for range maxNestRounds {
		if !e.replaceLoops(func() bool { return e.flatten(&room) || e.peel(&room) }) {
			break
		}
	}
	return e.changed
}

// flatten unrolls the loop at hand fully if that pays and fits in room, which it reduces.
func (e *editor) flatten(room *int) bool {
	h := e.hints()
	limit := fullCost
	if h.Disable {
		limit = 1
	} else if h.Asked() {
		limit = maxEvaluatedTrips
	}
	t := e.countTrips(limit)
	if t.count == 0 || t.count > 1 && h.Disable {
		return false
	}
	m := e.measure()
	growth := (t.count - 1) * m.insts
	if !m.copyable || growth > *room || t.count > 1 && !e.worthFlattening(h, t, m) {
		return false
	}
	*room -= growth
	e.Charge(-growth)
	e.f.Reserve(growth, 2*growth, 0)
	u := e.startCopying()
	for i := 1; i < t.count && u.iterate(t.outcomeIn(i)); i++ {
	}
	u.iterate(t.leave())
	u.finish()
	return true
}

// outcomeIn returns what is known of the test in an iteration before the last.
func (t trips) outcomeIn(iteration int) outcome {
	if iteration <= t.unsure {
		return outcome{}
	}
	return t.stay()
}

func (e *editor) worthFlattening(h ir.LoopHints, t trips, m body) bool {
	whole := t.count - e.lastTripIsTest()
	if h.Count > 0 && h.Count < whole {
		return false
	}
	if !t.exact() && (whole > maxBoundedTrips && h.Count == 0 || !h.Asked()) {
		return false
	}
	if m.unrolledCost(whole) < fullCost || h.Asked() && m.unrolledCost(whole) < askedCost {
		return true
	}
	residue, indexesStack := e.residue()
	switch flat := max(residue, 1) * whole; {
	case h.Asked():
		return flat < askedCost
	case indexesStack && flat+m.divisions*whole*divisionCost < stackCost:
		return true
	default:
		return whole <= maxBoostedTrips && flat < fullCost*min(m.cost*whole, maxBoost*flat)/flat
	}
}

// lastTripIsTest returns 1 for a loop that tests at its top, and so ends on a trip that does nothing else.
func (e *editor) lastTripIsTest() int {
	if e.f.Op(e.f.Last(e.latch)) == ir.Br {
		return 1
	}
	return 0
}
