package vectorize

import (
	"slices"
	"sort"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

// How many accesses one may pass, and how many at one address are considered.
const (
	maxPassed = 192
	maxTried  = 4
)

// window is the aligned bytes that a joined access covers.
type window struct{ start, size int64 }

// lead joins an access with those that fill the widest window around it.
func (vz *vectorizer) lead(leader int32) {
	a := &vz.accesses[leader]
	limit := vz.limit(a)
	p := vz.attainable(a, limit)
	for size := min(limit, p.align.Bytes()); size > a.Size; size /= 2 {
		w := window{a.Offset - (a.Offset-p.offset)&(size-1), size}
		if end := w.start + size; w.start < end && a.End() <= end && vz.fill(leader, w) && vz.join(leader, w) {
			vz.attain(a.Root, ir.AlignTo(size))
			vz.retire(leader)
			return
		}
	}
	a.slot = -1
}

// fill finds members for a window, in order of address. Loads may leave a small gap
// between them, since those bytes belong to the same object.
func (vz *vectorizer) fill(leader int32, w window) bool {
	a := &vz.accesses[leader]
	vz.members = vz.members[:0]
	at, end, gaps := w.start, w.start+w.size, int64(0)
	for at < end {
		member, room := leader, end
		if at < a.Offset {
			room = a.Offset
		}
		if at != a.Offset {
			member = vz.find(leader, at, room-at)
		}
		if member >= 0 {
			vz.members = append(vz.members, member)
			at += vz.accesses[member].Size
			continue
		}
		const gap = 4
		if gaps += gap; a.kind == store || at == w.start || at+gap > room || at+gap == end || at%gap != w.start%gap || gaps > w.size/4 {
			return false
		}
		at += gap
	}
	return !slices.ContainsFunc(vz.members, func(member int32) bool { return !vz.canMove(member, leader) })
}

// find returns the access nearest to the leader that starts at an offset and fits the room, or -1.
func (vz *vectorizer) find(leader int32, offset, room int64) int32 {
	a := &vz.accesses[leader]
	want := slot{vz.sorted[a.slot].class, offset, leader}
	i := sort.Search(len(vz.sorted), func(i int) bool { return !vz.sorted[i].isBefore(want) })
	step := 1
	if a.kind == store {
		i, step = i-1, -1
	}
	for left := maxTried; left > 0 && uint(i) < uint(len(vz.sorted)); i, left = i+step, left-1 {
		s := vz.sorted[i]
		if s.class != want.class || s.offset != offset {
			break
		}
		if found := &vz.accesses[s.index]; found.slot >= 0 && found.Size <= room {
			return s.index
		}
	}
	return -1
}

// canMove reports whether a load may go up to the leader, or a store down to it.
func (vz *vectorizer) canMove(member, leader int32) bool {
	m := &vz.accesses[member]
	if m.kind == load {
		passed := vz.writes[vz.accesses[leader].writesBefore:m.writesBefore]
		return len(passed) == 0 || vz.aliases.IsInvariant(&m.Location) || len(passed) <= maxPassed &&
			!slices.ContainsFunc(passed, func(i int32) bool { return vz.conflict(i, &m.Location, ir.Writes) })
	}
	if leader-member > maxPassed {
		return false
	}
	for i := member + 1; i < leader; i++ {
		for at := i; at != 0 && !vz.accesses[i].moved; at = vz.accesses[at].joined {
			if vz.conflict(at, &m.Location, ir.ReadsWrites) {
				return false
			}
		}
	}
	return true
}

func (vz *vectorizer) conflict(i int32, l *analysis.Location, kinds ir.Access) bool {
	a := &vz.accesses[i]
	if a.kind == other {
		return vz.aliases.Access(a.inst, l, analysis.Iterations{})&kinds != 0
	}
	return vz.aliases.MayAlias(&a.Location, l, analysis.Iterations{})
}

// retire takes the members out of the running. Stores are then checked against loads where those now are.
func (vz *vectorizer) retire(leader int32) {
	first := &vz.accesses[leader]
	for _, member := range vz.members {
		m := &vz.accesses[member]
		m.slot = -1
		if m.kind == load && member != leader {
			m.moved, m.joined, first.joined = true, first.joined, member
		}
	}
}
