package loop

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

// deleteIfIdle deletes the loop at hand if it must end, has no effects, and leaves nothing
// behind but the last values of counters, which its trip count gives. That count may be of bits.
func (e *editor) deleteIfIdle() bool {
	f := e.f
	if !e.loops.IsInnermost(e.id) || e.loops.Irreducible() {
		return false
	}
	for v := range e.insts() {
		if analysis.EffectsOf(f, v)&^analysis.Reads != 0 {
			return false
		}
	}
	from, exit, ok := e.onlyExit()
	if !ok {
		return false
	}
	b, byCounter := e.runtimeBound(false)
	bitwise, byBits := bitBound{}, false
	if !byCounter && e.endsAtLatch() {
		bitwise, byBits = e.bitBoundOf(e.latchTest())
	}
	counted := byCounter || byBits
	if !counted && !e.hints().MustProgress && !f.Owner.HasAttr(ir.FuncSlot, ir.AttrMustProgress) {
		return false
	}
	var results []ir.Value
	for v := range e.insts() {
		if !e.readAfter(v) {
			continue
		}
		if _, ok := e.counterOf(v); !ok || !counted {
			return false
		}
		results = append(results, v)
	}
	var finals []ir.Value
	switch build := e.beforeLoop(); {
	case len(results) == 0:
	case byCounter:
		finals = e.finalValues(&build, results, e.backEdges(&build, b, e.atStart(&build, b.tested)))
	default:
		finals = e.finalValues(&build, results, e.bitBackEdges(&build, bitwise))
	}
	u := e.startCopying()
	for i, v := range results {
		u.cloner.Map(v, finals[i])
	}
	u.at(u.open).Br(exit)
	u.leaveBy(u.open, from, exit)
	u.open = ir.NoBlock
	u.finish()
	return true
}

// readAfter reports whether anything outside the loop uses v.
func (e *editor) readAfter(v ir.Value) bool {
	for user := range e.f.Uses(v) {
		if e.invariant(user) {
			return true
		}
	}
	return false
}

// finalValues adds what some counters are once the loop has gone round a number of times.
func (e *editor) finalValues(build *ir.Builder, counters []ir.Value, backEdges ir.Value) (finals []ir.Value) {
	f := e.f
	for _, v := range counters {
		c, _ := e.counterOf(v)
		steps := e.binaryInt(build, ir.Mul, build.Resize(ir.ZExt, backEdges, f.IntType(e.width(f.Type(v)))), c.step)
		finals = append(finals, e.advance(build, e.atStart(build, v), steps))
	}
	return finals
}
