package kernel

import (
	"cmp"
	"slices"

	"github.com/llptx/llptx/ir"
)

// findRegions works out which bytes of the traced object need a copy: those that may be
// written, and those that one access may reach together with them. It reports false if the
// object must stay in one piece.
func (l *lowerer) findRegions(o object) bool {
	type touch struct {
		span
		written bool
	}
	var touches []touch
	for _, u := range l.uses {
		if u.role == marks || l.mirrors.Has(u.user) {
			continue
		}
		if u.role != reads && u.role != writes || l.pointerOf(u).merged || l.f.Op(u.user) == ir.ICmp ||
			l.f.Type(l.f.Arg(u.user, u.operand)) != ir.Ptr {
			return false
		}
		touches = append(touches, touch{u.bytes.within(span{0, o.size}), u.role == writes})
	}
	slices.SortFunc(touches, func(a, b touch) int { return cmp.Compare(a.lo, b.lo) })
	l.regions = l.regions[:0]
	for i := 0; i < len(touches); {
		group := touches[i]
		for i++; i < len(touches) && touches[i].lo < group.hi; i++ {
			group.hi, group.written = max(group.hi, touches[i].hi), group.written || touches[i].written
		}
		if group.written && group.size() == 0 {
			return false // a write outside the object
		}
		if group.written {
			l.regions = append(l.regions, group.span)
		}
	}
	return true
}

// copied returns the bytes in the regions.
func (l *lowerer) copied() (total int64) {
	for _, region := range l.regions {
		total += region.size()
	}
	return total
}

// copyRegions gives each region a stack slot, to which its accesses move. The rest read in place.
func (l *lowerer) copyRegions(b *ir.Builder, o object) {
	f := l.f
	slots := make([]ir.Value, len(l.regions))
	for i, region := range l.regions {
		region.lo &^= o.align.Bytes() - 1 // so that each access keeps its alignment
		slots[i] = copyToStack(b, o, region, f.ArrayType(ir.I8, int(region.size())))
	}
	for _, u := range l.uses {
		if u.role == marks || l.mirrors.Has(u.user) {
			continue
		}
		i, found := slices.BinarySearchFunc(l.regions, max(u.bytes.lo, 0), func(region span, offset int64) int {
			return cmp.Compare(min(max(offset, region.lo), region.hi-1), offset)
		})
		if found {
			at := f.Before(u.user)
			start := l.regions[i].lo &^ (o.align.Bytes() - 1)
			f.SetArg(u.user, u.operand, l.rebase(&at, f.Arg(u.user, u.operand), slots[i], start))
		}
	}
	l.readInPlace(b, o)
}

// rebase returns the address, in a slot that holds the object from start on, that matches ptr.
func (l *lowerer) rebase(b *ir.Builder, ptr, slot ir.Value, start int64) ir.Value {
	f, offset := l.f, -start
	for ; ptr != l.derived[0]; ptr = f.Arg(ptr, 0) {
		if f.Op(ptr) != ir.GEP {
			continue
		}
		for term := range f.GEPTerms(ptr) {
			offset += term.Offset
			if term.Index != ir.NoValue {
				slot = b.GEP(0, f.ArrayType(ir.I8, int(term.Scale)), slot, term.Index)
			}
		}
	}
	if offset == 0 {
		return slot
	}
	return b.GEP(0, ir.I8, slot, f.Int(ir.I64, offset))
}
