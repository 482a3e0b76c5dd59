package memory

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// How many instructions the search from one store passes, and all searches for each instruction there is.
const (
	maxLookAhead  = 600
	meanLookAhead = 32
)

// removeDeadStores removes each store, memset and memcpy whose bytes are, on every path,
// overwritten or out of scope before anything can read them. Another thread may read shared
// bytes only after something that orders the two, and that counts as a read.
func (o *optimiser) removeDeadStores() {
	left := meanLookAhead * o.f.NumValues()
	for _, store := range slices.Backward(o.stores) {
		l, budget := o.written(store), min(left, maxLookAhead)
		left -= budget
		if o.aliases.IsUnread(l.Object) || (o.aliases.IsStack(l.Object) || o.isWrittenAgain(store, &l)) && o.isDead(store, &l, &budget) {
			o.f.Remove(store)
			o.changed = pass.Insts
		}
		left += max(budget, 0)
	}
}

func (o *optimiser) written(store ir.Value) analysis.Location {
	if o.f.Op(store) == ir.Store {
		return o.aliases.Of(store)
	}
	return o.aliases.OfArg(store, 0)
}

// isWrittenAgain reports whether the walk met a write of all the same bytes after a store.
func (o *optimiser) isWrittenAgain(store ir.Value, l *analysis.Location) bool {
	o.found = o.covering(o.found[:0], l)
	i := slices.IndexFunc(o.found, func(id sourceID) bool { return o.f.Op(o.sources[id].inst) != ir.Load })
	return l.Size > 0 && i >= 0 && o.sources[o.found[i]].inst != store
}

// fate is what becomes of stored bytes on one path.
type fate uint8

const (
	undecided fate = iota
	dead
	live
)

func (o *optimiser) isDead(store ir.Value, l *analysis.Location, budget *int) bool {
	f, it := o.f, analysis.Iterations{NewScopes: true}
	o.reached.Clear()
	o.region = append(o.region[:0], f.BlockOf(store))
	for i := 0; i < len(o.region); i++ {
		b, v, result := o.region[i], f.Next(store), undecided
		if i > 0 {
			v = f.First(b)
			if o.defines(b, l.Root) {
				return false
			}
		}
		for ; v != ir.NoValue && result == undecided; v = f.Next(v) {
			result = o.fateAt(v, l, it)
			if v == store {
				result = dead
			}
			if *budget--; *budget < 0 || result == live {
				return false
			}
		}
		if result == dead {
			continue
		}
		for _, next := range f.Succs(b) {
			if *budget--; *budget < 0 || !o.aliases.IsStack(l.Object) && o.dominators().Index(next) <= o.dom.Index(b) {
				return false // a loop might never end, and so never overwrite
			}
			if o.reached.Add(next) {
				o.region = append(o.region, next)
			}
		}
	}
	return true
}

func (o *optimiser) fateAt(v ir.Value, l *analysis.Location, it analysis.Iterations) fate {
	f, as := o.f, o.aliases
	effects := analysis.EffectsOf(f, v)
	switch op := f.Op(v); {
	case op == ir.Ret && !as.IsStack(l.Object):
		return live
	case effects == 0:
		return undecided
	case effects.Has(analysis.MayStop|analysis.Ordered) && !as.IsStack(l.Object):
		return live
	case effects.Has(analysis.Reads) && as.Access(v, l, it)&ir.Reads != 0:
		return live
	case op == ir.Store || isFill(f, v) || isCopy(f, v):
		if later := o.written(v); later.Covers(l) {
			return dead
		}
	case f.Intrinsic(v) == ir.LifetimeEnd && f.Arg(v, 0) == as.ObjectValue(l.Object):
		return dead
	}
	return undecided
}
