package loop

import (
	"cmp"
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/ir"
)

// promote keeps in a register each location that the loop at hand stores to in every iteration:
//
//	do *p += a[i]; while (...)      becomes      t = *p; do t += a[i]; while (...); *p = t
//
// Nothing else in the loop may see the location, which rules out barriers and fences. No
// store is added to a path that had none, unless no other thread can reach the location.
// It reports whether it changed anything, which gives the loop new exit blocks.
func (e *editor) promote() (promoted bool) {
	f, m := e.f, &e.memory
	for _, s := range m.stores {
		if f.Op(s.store) != ir.Store || !e.canPromote(s) {
			continue
		}
		if !promoted && !e.separateExits() {
			return false
		}
		e.keepInRegister(s.store)
		promoted = true
	}
	return promoted
}

// canPromote also lists the accesses to the location of a store.
func (e *editor) canPromote(s fixedStore) bool {
	f, as := e.f, e.aliases()
	t, l := f.Type(f.Arg(s.store, 0)), as.Of(s.store)
	private := as.IsPrivate(l.Object)
	if f.IsAggregate(t) || !s.certain && (!private || !e.isSafeToLoad(s.store, t)) {
		return false
	}
	m := e.listAccesses()
	if m.mayStop && !private {
		return false
	}
	if !s.certain {
		l = l.Plain() // the promises of a store that never runs say nothing
	}
	if e.Exhausted() || !e.isSameAccess(m.obstacle, s.store) && e.obstructs(m.obstacle, &l, ir.ReadsWrites) {
		return false
	}
	m.accesses = m.accesses[:0]
	for _, list := range [...][]access{m.writers, m.readers} {
		for i := range list {
			if a := &list[i]; e.mayTouch(a, &l, ir.ReadsWrites) {
				if !e.isSameAccess(a.inst, s.store) {
					return false
				}
				m.accesses = append(m.accesses, a)
			}
		}
	}
	return true
}

// isSameAccess reports whether v is a plain load or store, still in the loop, of what store writes.
func (e *editor) isSameAccess(v, store ir.Value) bool {
	f := e.f
	if f.Op(v) != ir.Load && f.Op(v) != ir.Store {
		return false
	}
	return f.Pointer(v) == f.Pointer(store) && f.AccessType(v) == f.AccessType(store) &&
		!analysis.EffectsOf(f, v).Has(analysis.Ordered) && !e.invariant(v)
}

// separateExits lists in e.memory a block of its own for each way out of the loop, and reports whether there are any.
func (e *editor) separateExits() bool {
	m := &e.memory
	m.exits = m.exits[:0]
	m.last.Clear()
	for _, to := range e.exits() {
		if !m.last.Has(to) {
			m.last.Set(to, ir.NoValue)
			m.exits = append(m.exits, to)
		}
	}
	for i, to := range m.exits {
		m.exits[i] = e.Funnel(to, e.contains)
		e.changedEdges()
	}
	return len(m.exits) > 0
}

// keepInRegister replaces the accesses in e.memory by one load before the loop and a store after it.
func (e *editor) keepInRegister(store ir.Value) {
	f, m := e.f, &e.memory
	like, ptr, t := *f.Inst(store), f.Pointer(store), f.Type(f.Arg(store, 0))
	slices.SortFunc(m.accesses, func(a, b *access) int { return cmp.Compare(a.place, b.place) })
	for _, a := range m.accesses {
		like.Align = min(like.Align, f.Inst(a.inst).Align)
	}
	build := e.beforeLoop()
	e.Var.Reset(f, t)
	e.Var.Define(e.preheader, build.Load(t, ptr, like.Align))

	// Loads become freezes until the end, so that the variable's definitions stay instructions.
	m.last.Clear()
	loads := e.found[:0]
	for _, a := range m.accesses {
		if v, b := a.inst, f.BlockOf(a.inst); f.Op(v) == ir.Store {
			m.last.Set(b, f.Arg(v, 0))
			e.Var.Define(b, f.Arg(v, 0))
			f.Remove(v)
		} else {
			f.Rewrite(v, ir.Inst{Op: ir.Freeze, Type: t}, m.last.Get(b))
			loads = append(loads, v)
		}
	}
	for _, v := range loads {
		if f.Arg(v, 0) == ir.NoValue {
			f.SetArg(v, 0, e.Var.AtStart(f.BlockOf(v)))
		}
	}
	for _, exit := range m.exits {
		f.InsertBefore(f.Last(exit), f.New(like, e.Var.AtStart(exit), ptr))
	}
	for _, v := range loads {
		f.Replace(v, f.Arg(v, 0))
	}
	e.found = loads
	rewire.RemoveIfDead(f, f.Prev(f.Last(e.preheader)))
}
