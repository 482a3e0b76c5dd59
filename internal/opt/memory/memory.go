// Package memory removes loads whose result is known, stores that nothing reads, and copies
// between locals. Every search has a fixed budget, and gives up when that is spent.
package memory

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Pass forwards and merges loads, and then removes dead stores and copies.
var Pass = pass.Pass{Name: "memory", Func: run}

// optimiser is the state of [Pass].
type optimiser struct {
	*Forwarder
	merger
	loads   []placedLoad // those that no dominating access settles
	stores  []ir.Value   // and memsets and memcpys
	uses    [2][]ir.Value
	earlier scratch.Set[ir.Value]
	reached scratch.Set[ir.Block]
	region  []ir.Block
	changed pass.Changed
}

type placedLoad struct {
	load ir.Value
	at   point
}

func run(c *pass.Context, f *ir.Func) pass.Changed {
	if !hasTwoAccesses(f) {
		return pass.Nothing
	}
	o := pass.Scratch[optimiser](c)
	o.Forwarder, o.changed = Forward(c, f), pass.Nothing
	o.loads, o.stores = o.loads[:0], o.stores[:0]
	if f.Entry() == f.LastBlock() {
		o.walk(f, f.Entry())
	} else {
		for _, b := range c.Dominators(f).Order() {
			o.walk(f, b)
		}
		o.mergeLoads(f)
	}
	if o.pending != nil { // none of the calls touches memory
		return pass.Nothing
	}
	o.removeDeadStores()
	o.removeCopies()
	o.placeOnEdges()
	return o.changed
}

func hasTwoAccesses(f *ir.Func) bool {
	found := false
	for v := range f.Insts() {
		if op := f.Op(v); op == ir.Load || op == ir.Store || op == ir.Call && f.Intrinsic(v) > ir.OtherIntrinsic {
			if found {
				return true
			}
			found = true
		}
	}
	return false
}

func (o *optimiser) walk(f *ir.Func, b ir.Block) {
	for v := range f.InstsIn(b) {
		op := f.Op(v)
		if op < ir.Load || op > ir.Call {
			continue
		}
		before, effects := f.NumValues(), analysis.EffectsOf(f, v)
		switch known := o.Visit(v, effects); {
		case known == v:
			f.Remove(v)
			o.changed = pass.Insts
		case known != ir.NoValue:
			f.Replace(v, known)
			o.changed = pass.Insts
		case effects.Has(analysis.Ordered):
		case op == ir.Load:
			o.loads = append(o.loads, placedLoad{v, o.here(b)})
		case op == ir.Store || isFill(f, v) || isCopy(f, v):
			o.stores = append(o.stores, v)
		}
		if f.NumValues() != before {
			o.changed = pass.Insts
		}
	}
}

func isFill(f *ir.Func, v ir.Value) bool {
	id := f.Intrinsic(v)
	return id == ir.MemSet || id == ir.MemSetInline
}

func isCopy(f *ir.Func, v ir.Value) bool {
	id := f.Intrinsic(v)
	return id == ir.MemCpy || id == ir.MemCpyInline
}

// isPlain reports whether v is an access of the given kind, neither volatile nor atomic.
func isPlain(f *ir.Func, v ir.Value, op ir.Op) bool {
	return f.Op(v) == op && !analysis.EffectsOf(f, v).Has(analysis.Ordered)
}
