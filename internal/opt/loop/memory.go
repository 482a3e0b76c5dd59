package loop

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// loopMemory is what is known of the memory that the loop at hand uses. It is found on demand.
type loopMemory struct {
	aliases      analysis.Aliases
	knowsAliases bool

	listed           bool
	readers, writers []ir.Value // an instruction that does both is a writer
	mayStop          bool

	stores   []fixedStore
	accesses []ir.Value // of the location that is being promoted
	last     scratch.Map[ir.Block, ir.Value]
	exits    []ir.Block
}

// fixedStore is a store to an invariant address.
type fixedStore struct {
	store ir.Value
	// certain says that the first iteration is sure to run it.
	certain bool
}

func (m *loopMemory) forgetLoop() { m.listed, m.stores = false, m.stores[:0] }

func (e *editor) aliases() *analysis.Aliases {
	if !e.memory.knowsAliases {
		e.memory.aliases.Reset(e.f)
		e.memory.knowsAliases = true
	}
	return &e.memory.aliases
}

func (e *editor) listAccesses() *loopMemory {
	m := &e.memory
	if m.listed {
		return m
	}
	m.listed, m.mayStop, m.readers, m.writers = true, false, m.readers[:0], m.writers[:0]
	for v := range e.insts() {
		effects := analysis.EffectsOf(e.f, v)
		m.mayStop = m.mayStop || effects.Has(analysis.MayStop)
		if effects.Has(analysis.Writes) {
			m.writers = append(m.writers, v)
		} else if effects.Has(analysis.Reads) {
			m.readers = append(m.readers, v)
		}
	}
	return m
}

// accessTo returns what an instruction, in any iteration, may do to a location.
func (e *editor) accessTo(l *analysis.Location, v ir.Value) ir.Access {
	if e.Charge(1); e.Exhausted() {
		return ir.ReadsWrites
	}
	return e.aliases().Access(v, l, analysis.Iterations{Loops: e.loops, Loop: e.id})
}

// isUnchanged reports whether nothing in the loop writes what a load reads.
func (e *editor) isUnchanged(load ir.Value) bool {
	l := e.aliases().Of(load)
	return e.aliases().IsInvariant(&l) ||
		!slices.ContainsFunc(e.listAccesses().writers, func(v ir.Value) bool { return e.accessTo(&l, v)&ir.Writes != 0 })
}

func (e *editor) isSafeToLoad(access ir.Value, t ir.Type) bool {
	return e.aliases().SafeToLoad(e.f.Pointer(access), e.f.StoreSize(t), e.f.Inst(access).Align)
}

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
	m.accesses = m.accesses[:0]
	for _, list := range [...][]ir.Value{m.writers, m.readers} {
		for _, v := range list {
			if e.isSameAccess(v, s.store) {
				m.accesses = append(m.accesses, v)
			} else if e.accessTo(&l, v) != ir.NoAccess {
				return false
			}
		}
	}
	return true
}

// isSameAccess reports whether v is a plain load or store, still in the loop, of what store writes.
func (e *editor) isSameAccess(v, store ir.Value) bool {
	f, value := e.f, v
	if f.Op(v) == ir.Store {
		value = f.Arg(v, 0)
	} else if f.Op(v) != ir.Load {
		return false
	}
	return f.Pointer(v) == f.Pointer(store) && f.Type(value) == f.Type(f.Arg(store, 0)) &&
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
	e.marked.Clear()
	for _, v := range m.accesses {
		e.marked.Add(v)
		like.Align = min(like.Align, f.Inst(v).Align)
	}
	build := e.beforeLoop()
	e.Var.Reset(f, t)
	e.Var.Define(e.preheader, build.Load(t, ptr, like.Align))

	// Loads become freezes until the end, so that the variable's definitions stay instructions.
	m.last.Clear()
	loads := m.accesses[:0]
	for v := range e.insts() {
		if b := f.BlockOf(v); e.marked.Has(v) && f.Op(v) == ir.Store {
			m.last.Set(b, f.Arg(v, 0))
			e.Var.Define(b, f.Arg(v, 0))
			f.Remove(v)
		} else if e.marked.Has(v) {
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
	rewire.RemoveIfDead(f, f.Prev(f.Last(e.preheader)))
}
