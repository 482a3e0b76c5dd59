package memory

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// How many uses a local may have, and how long a block, for a copy into it to be removed.
const (
	maxLocalUses  = 4096
	maxOrderSteps = 4096
)

// removeCopies drops a local that is filled by one memcpy, and uses the original instead. That is
// right if neither ever changes, or if the copy ends the life of one local and starts the other's.
func (o *optimiser) removeCopies() {
	f := o.f
	for _, call := range o.stores {
		if !isCopy(f, call) {
			continue
		}
		local, original := f.Arg(call, 0), f.Arg(call, 1)
		size := o.aliases.OfArg(call, 0).Size
		if f.Op(local) != ir.Alloca || local == original || f.Type(local) != f.Type(original) || size <= 0 || size != analysis.Extent(f, local) {
			continue
		}
		if !o.findUses(&o.uses[0], local) || !o.mirrorsConstant(call) && !o.takesOver(call) {
			continue
		}
		f.Remove(call)
		o.removeMarkers(o.uses[0])
		f.Replace(local, original)
		o.aliases.Reset(f)
		o.changed = pass.Insts
	}
}

// findUses lists the loads, stores and calls that reach a local, if nothing else can.
func (o *optimiser) findUses(uses *[]ir.Value, local ir.Value) bool {
	f, all := o.f, append((*uses)[:0], local)
	for i := 0; i < len(all) && len(all) < maxLocalUses; i++ {
		switch op := f.Op(all[i]); op {
		case ir.Alloca, ir.GEP:
			for user := range f.Uses(all[i]) {
				all = append(all, user)
			}
		case ir.Load, ir.Store, ir.Call:
		default:
			return false
		}
	}
	*uses = slices.DeleteFunc(all, func(v ir.Value) bool { return f.Op(v) == ir.Alloca || f.Op(v) == ir.GEP })
	return len(all) < maxLocalUses && o.aliases.IsPrivate(o.aliases.Address(local).Object)
}

// removeMarkers drops what would be untrue of two locals made one: lifetimes and promises not to alias.
func (o *optimiser) removeMarkers(uses []ir.Value) {
	for _, v := range uses {
		if o.f.Intrinsic(v).IsLifetimeMarker() {
			o.f.Remove(v)
		} else if o.f.Op(v) != ir.Removed {
			o.f.Attach(v, ir.AttachNoAlias, ir.NoMD)
			o.f.Attach(v, ir.AttachTBAA, ir.NoMD)
		}
	}
}

// mirrorsConstant reports whether a copy of a constant variable or parameter is all that writes a local.
func (o *optimiser) mirrorsConstant(call ir.Value) bool {
	f, local, original := o.f, o.aliases.OfArg(call, 0), o.f.Arg(call, 1)
	if f.IsInst(original) || !o.aliases.IsConstant(o.aliases.Address(original)) {
		return false
	}
	local = local.Plain()
	isOtherWrite := func(v ir.Value) bool {
		if v == call || f.Intrinsic(v).IsLifetimeMarker() {
			return false
		}
		return !isPlain(f, v, f.Op(v)) || o.aliases.Access(v, &local, analysis.Iterations{})&ir.Writes != 0
	}
	if o.aliases.Values.Align(original) < f.Inst(f.Arg(call, 0)).Align || slices.ContainsFunc(o.uses[0], isOtherWrite) {
		return false
	}
	// Where the copy has not run, the local may still be read, but the original need not be there.
	return analysis.Extent(f, original) >= local.Size || o.listEarlier(call) && o.allFollow(o.uses[0], call)
}

// listEarlier notes the instructions before a copy in its block, unless they are too many.
func (o *optimiser) listEarlier(call ir.Value) bool {
	o.earlier.Clear()
	for v, left := o.f.Prev(call), maxOrderSteps; v != ir.NoValue; v, left = o.f.Prev(v), left-1 {
		if left == 0 {
			return false
		}
		o.earlier.Add(v)
	}
	return true
}

// accesses reports whether a use of a local, other than a copy, may run and touch it.
func (o *optimiser) accesses(v, call ir.Value) bool {
	return v != call && !o.f.Intrinsic(v).IsLifetimeMarker() && o.dominators().Reachable(o.f.BlockOf(v))
}

// allFollow reports whether the copy given to [optimiser.listEarlier] dominates the accesses among some uses.
func (o *optimiser) allFollow(uses []ir.Value, call ir.Value) bool {
	return !slices.ContainsFunc(uses, func(v ir.Value) bool {
		return o.accesses(v, call) && (o.earlier.Has(v) || !o.dom.Dominates(o.f.BlockOf(call), o.f.BlockOf(v)))
	})
}

// takesOver reports whether a copy that runs once comes after every use of one local and before
// every use of another. If so, it makes the first fit to serve as both.
func (o *optimiser) takesOver(call ir.Value) bool {
	f, local, original := o.f, o.f.Arg(call, 0), o.f.Arg(call, 1)
	if f.Op(original) != ir.Alloca || f.BlockOf(original) != f.Entry() || analysis.Extent(f, original) != analysis.Extent(f, local) {
		return false
	}
	home, loops := f.BlockOf(call), o.c.Loops(f)
	if loops.Irreducible() || loops.Of(home) != analysis.NoLoop || !o.findUses(&o.uses[1], original) {
		return false
	}
	mayFollow := func(v ir.Value) bool {
		return o.accesses(v, call) && !o.earlier.Has(v) && !o.endsBefore(f.BlockOf(v), home, loops)
	}
	if !o.listEarlier(call) || !o.allFollow(o.uses[0], call) || slices.ContainsFunc(o.uses[1], mayFollow) {
		return false
	}
	o.removeMarkers(o.uses[1])
	f.Edit(original).Align = max(f.Inst(original).Align, f.Inst(local).Align)
	if first := f.First(f.Entry()); first != original {
		f.InsertBefore(first, original)
	}
	return true
}

// endsBefore reports whether no path leads to b from a block that is in no loop.
func (o *optimiser) endsBefore(b, home ir.Block, loops *analysis.Loops) bool {
	for l := loops.Of(b); l != analysis.NoLoop; l = loops.Parent(l) {
		b = loops.Header(l)
	}
	return o.dom.Index(b) < o.dom.Index(home)
}
