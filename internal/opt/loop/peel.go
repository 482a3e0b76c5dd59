package loop

import (
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/ir"
)

// maxPeeledCost is the limit on a body that is copied in front of its loop.
const maxPeeledCost = 100

// peel runs the first iteration of the loop at hand in front of it, if a test such as "i == 0"
// then has one answer in all the others. The copy must fit in room, which it reduces.
func (e *editor) peel(room *int) bool {
	if !e.loops.IsInnermost(e.id) || !e.testsForFirstTrip() {
		return false
	}
	h, m := e.hints(), e.measure()
	if h.Disable || h.Asked() || !m.copyable || m.cost > maxPeeledCost || m.insts > *room {
		return false
	}
	*room -= m.insts
	u := e.startCopying()
	if u.iterate(outcome{}) {
		u.copyLoop(1, trips{}, h.Node)
	}
	u.finish()
	return true
}

func (e *editor) testsForFirstTrip() bool {
	f := e.f
	for phi := range f.Phis(e.header) {
		if f.Op(e.initial(phi)) != ir.ConstInt {
			continue
		}
		if c, ok := e.counterOf(phi); !ok || c.noWrap == 0 {
			continue
		}
		for user, i := range f.Uses(phi) {
			e.Charge(1)
			if f.Op(user) == ir.ICmp && i == 0 && !e.invariant(user) && e.changesAfterFirstTrip(user) {
				return true
			}
		}
	}
	return false
}

// changesAfterFirstTrip reports whether a comparison of a counter gives one answer first, and
// the other in the next two iterations.
func (e *editor) changesAfterFirstTrip(comparison ir.Value) bool {
	f, folder := e.f, fold.For(e.f, e.c.Config)
	phi := f.Arg(comparison, 0)
	c, _ := e.counterOf(phi)
	start, _ := f.IntValue(e.initial(phi))
	answer := func(trip int64) ir.Value {
		return folder.Inst(f.Inst(comparison), []ir.Value{f.Int(f.Type(phi), start+trip*c.step), f.Arg(comparison, 1)})
	}
	return answer(0) != answer(1) && answer(1) == answer(2)
}
