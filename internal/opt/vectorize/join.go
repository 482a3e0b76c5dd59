package vectorize

import (
	"slices"

	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// wordSize is the size of a register, into which small lanes are packed.
const wordSize = 4

// laneSize returns the size of the widest lanes that hold a type without repacking it, or 0 if none do.
func laneSize(f *ir.Func, t ir.Type) int64 {
	if f.IsAggregate(t) {
		return 0
	}
	bits, size := f.Bits(f.Scalar(t)), f.StoreSize(t)
	if bits < 8 || bits > 64 || bits&(bits-1) != 0 || size&(size-1) != 0 {
		return 0
	}
	return max(int64(bits/8), min(size, wordSize))
}

// laneType returns the element type for joining the members, or NoType if they go badly together.
func (vz *vectorizer) laneType(w window) ir.Type {
	f := vz.f
	scalar, least, greatest := f.Scalar(f.AccessType(vz.accesses[vz.members[0]].inst)), w.size, int64(0)
	for _, member := range vz.members {
		t := f.AccessType(vz.accesses[member].inst)
		least, greatest = min(least, laneSize(f, t)), max(greatest, laneSize(f, t))
		if f.Scalar(t) != scalar {
			scalar = ir.NoType
		}
	}
	for _, member := range vz.members {
		if (vz.accesses[member].Offset-w.start)%least != 0 {
			return ir.NoType
		}
	}
	switch {
	case least < wordSize && (least != greatest || w.size > widest):
		return ir.NoType
	case scalar != ir.NoType && f.StoreSize(scalar) == least:
		return scalar
	}
	return f.IntType(int(8 * least))
}

// join replaces the members by one access, at the leader.
func (vz *vectorizer) join(leader int32, w window) bool {
	f, a, lane := vz.f, &vz.accesses[leader], vz.laneType(w)
	if lane == ir.NoType {
		return false
	}
	b, size := f.Before(a.inst), f.StoreSize(lane)
	t, ptr := f.VectorType(lane, int(w.size/size)), b.Offset(f.Pointer(a.inst), w.start-a.Offset)
	whole := f.Poison(t)
	if a.kind == load {
		whole = b.Load(t, ptr, ir.AlignTo(w.size))
		vz.keepHints(whole)
	}
	for _, member := range vz.members {
		m := &vz.accesses[member]
		first, lanes := int((m.Offset-w.start)/size), int(m.Size/size)
		if a.kind == load {
			at := f.Before(m.inst)
			f.ReplaceUses(m.inst, at.Reinterpret(take(&at, whole, first, lanes), f.Type(m.inst)))
		} else {
			whole = put(&b, whole, f.Arg(m.inst, 0), first, lanes)
			vz.notePair(whole)
		}
	}
	if a.kind == store {
		vz.keepHints(b.Store(whole, ptr, ir.AlignTo(w.size)))
	}
	for _, member := range vz.members {
		vz.stale = append(vz.stale, f.Pointer(vz.accesses[member].inst))
		f.Remove(vz.accesses[member].inst)
	}
	vz.changed = pass.Insts
	return true
}

// keepHints gives the joined access the hints about caches that all the members have.
func (vz *vectorizer) keepHints(joined ir.Value) {
	for _, kind := range [...]ir.AttachKind{ir.AttachInvariantLoad, ir.AttachNonTemporal} {
		hint := func(member int32) ir.MD { return vz.f.Attached(vz.accesses[member].inst).Find(kind) }
		if !slices.ContainsFunc(vz.members, func(member int32) bool { return hint(member) == ir.NoMD }) {
			vz.f.Attach(joined, kind, hint(vz.members[0]))
		}
	}
}

// take returns one lane of a vector, or a shorter vector of several.
func take(b *ir.Builder, whole ir.Value, first, lanes int) ir.Value {
	if lanes == 1 {
		return b.Extract(whole, first)
	}
	part := b.F.Poison(b.F.VectorType(b.F.Elem(b.F.Type(whole)), lanes))
	for i := range lanes {
		part = b.Insert(part, b.Extract(whole, first+i), i)
	}
	return part
}

// put sets some lanes of a vector to the bytes of a value.
func put(b *ir.Builder, whole, value ir.Value, first, lanes int) ir.Value {
	lane := b.F.Elem(b.F.Type(whole))
	if lanes == 1 {
		return b.Insert(whole, b.Reinterpret(value, lane), first)
	}
	value = b.Reinterpret(value, b.F.VectorType(lane, lanes))
	for i := range lanes {
		whole = b.Insert(whole, b.Extract(value, i), first+i)
	}
	return whole
}
