package loop

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// loopMemory is what is known of the memory that the loop at hand uses. It is found on demand.
type loopMemory struct {
	aliases      analysis.Aliases
	knowsAliases bool

	listed           bool
	readers, writers []access // an instruction that does both is a writer
	// obstacle is what last kept an access in the loop, and so the likeliest to keep the next.
	obstacle ir.Value
	mayStop  bool

	stores   []fixedStore
	accesses []*access // of the location that is being promoted
	last     scratch.Map[ir.Block, ir.Value]
	exits    []ir.Block
}

// access is an instruction that uses memory.
type access struct {
	inst  ir.Value
	place int // in the loop
	// plain marks a load or store that is neither volatile nor atomic.
	plain bool
	// pointers counts the operands of any other instruction that are addresses. If there
	// is one, the location has its object.
	pointers int
	location analysis.Location
}

// fixedStore is a store to an invariant address.
type fixedStore struct {
	store ir.Value
	// certain says that the first iteration is sure to run it.
	certain bool
}

func (m *loopMemory) forgetLoop() { m.listed, m.stores, m.obstacle = false, m.stores[:0], ir.NoValue }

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
		if !effects.Has(analysis.Reads | analysis.Writes) {
			continue
		}
		a := access{inst: v, place: len(m.readers) + len(m.writers)}
		a.plain = e.f.Op(v) != ir.Call && (effects == analysis.ReadsArgs || effects == analysis.WritesArgs)
		if a.plain {
			a.location = e.aliases().Of(v)
		} else {
			e.findPointers(&a)
		}
		if effects.Has(analysis.Writes) {
			m.writers = append(m.writers, a)
		} else {
			m.readers = append(m.readers, a)
		}
	}
	return m
}

func (e *editor) findPointers(a *access) {
	f, operands := e.f, e.f.Args(a.inst)
	if f.Op(a.inst) == ir.Call {
		operands = f.CallArgs(a.inst)
	}
	for _, v := range operands {
		if t := f.Type(v); f.Kind(t) == ir.PtrKind {
			a.pointers, a.location.Address = a.pointers+1, e.aliases().Address(v)
		}
	}
}

// mayTouch reports whether an access, in any iteration, may use an invariant location in one of some ways.
func (e *editor) mayTouch(a *access, l *analysis.Location, ways ir.Access) bool {
	e.Charge(1)
	switch as, own := &e.memory.aliases, &a.location; {
	case !a.plain:
		apart := a.pointers == 0 || a.pointers == 1 && own.Object != l.Object && as.Distinct(own.Object, l.Object)
		return (!apart || !as.IsPrivate(l.Object)) && e.obstructs(a.inst, l, ways)
	case own.Root == l.Root:
		return own.Offset-l.Offset < l.Size && l.Offset-own.Offset < own.Size
	default:
		return (own.Object == l.Object || !as.Distinct(own.Object, l.Object)) && e.obstructs(a.inst, l, ways)
	}
}

func (e *editor) obstructs(v ir.Value, l *analysis.Location, ways ir.Access) bool {
	if v == ir.NoValue || e.aliases().Access(v, l, analysis.Iterations{Loops: e.loops, Loop: e.id})&ways == 0 {
		return false
	}
	e.memory.obstacle = v
	return true
}

// isUnchanged reports whether nothing in the loop writes what a load reads.
func (e *editor) isUnchanged(load ir.Value) bool {
	l := e.aliases().Of(load)
	if e.aliases().IsInvariant(&l) {
		return true
	}
	if e.Exhausted() || e.obstructs(e.memory.obstacle, &l, ir.Writes) {
		return false
	}
	writers := e.listAccesses().writers
	for i := range writers {
		if e.mayTouch(&writers[i], &l, ir.Writes) {
			return false
		}
	}
	return true
}

func (e *editor) isSafeToLoad(access ir.Value, t ir.Type) bool {
	return e.aliases().SafeToLoad(e.f.Pointer(access), e.f.StoreSize(t), e.f.Inst(access).Align)
}
