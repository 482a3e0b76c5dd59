package isel

import (
	"cmp"
	"slices"

	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// The bounds on sharing slots. Past them, each has memory of its own.
const (
	maxSharedSlots  = 1024
	maxLifetimeWork = 1 << 22 // words of liveness, counted once for each pass over the blocks
)

// lifetimes finds the slots that are never live at once.
type lifetimes struct {
	markers []marker // in order of layout
	// unknownMarker says that a lifetime starts at a pointer that is not plainly one slot.
	unknownMarker bool

	words          int      // of one set of slots
	liveIn, liveAt []uint64 // a set for each block; for each slot, those that may be live when it starts
	live           []uint64
	bySize, placed []int
}

type marker struct {
	block  ir.Block
	slot   int
	starts bool
}

func (s *selector) addMarker(call ir.Value) {
	f, id := s.f, s.f.Intrinsic(call)
	if !id.IsLifetimeMarker() {
		return
	}
	ptr := f.Arg(call, 0)
	for f.Op(ptr) == ir.AddrSpaceCast || f.Op(ptr) == ir.BitCast {
		ptr = f.Arg(ptr, 0)
	}
	if !s.slotOf.Has(ptr) {
		s.unknownMarker = s.unknownMarker || id == ir.LifetimeStart && f.Op(ptr) != ir.Alloca && !f.IsUndef(ptr)
		return
	}
	m := marker{f.BlockOf(call), s.slotOf.Get(ptr), id == ir.LifetimeStart}
	s.markers = append(s.markers, m)
	s.slots[m.slot].started = s.slots[m.slot].started || m.starts
}

// shareSlots places each slot, the largest first, at the lowest offset where it meets none that
// is live with it. It returns false if it has placed none.
func (s *selector) shareSlots() bool {
	n := len(s.slots)
	if len(s.markers) == 0 || n < 2 || n > maxSharedSlots || s.unknownMarker || s.OptLevel == 0 || !s.findLiveSlots() {
		return false
	}
	s.bySize, s.placed = s.bySize[:0], s.placed[:0]
	for i := range n {
		s.bySize = append(s.bySize, i)
	}
	slices.SortStableFunc(s.bySize, func(a, b int) int { return cmp.Compare(s.slots[b].size, s.slots[a].size) })
	for _, i := range s.bySize {
		sl, start := &s.slots[i], int64(0)
		for _, j := range s.placed { // in order of offset
			if other := &s.slots[j]; s.clash(i, j) && other.offset < sl.align.RoundUp(start)+sl.size {
				start = max(start, other.offset+other.size)
			}
		}
		s.place(sl, start)
		at, _ := slices.BinarySearchFunc(s.placed, sl.offset, func(j int, offset int64) int { return cmp.Compare(s.slots[j].offset, offset) })
		s.placed = slices.Insert(s.placed, at, i)
	}
	return true
}

// clash reports whether two slots may be live at once: then one is live when the other starts.
func (fr *frame) clash(a, b int) bool {
	startsUnder := func(a, b int) bool { return fr.liveAt[a*fr.words+b/64]>>(b%64)&1 != 0 }
	return !fr.slots[a].started || !fr.slots[b].started || startsUnder(a, b) || startsUnder(b, a)
}

// findLiveSlots fills liveAt, by carrying sets of slots forward until none grows.
func (s *selector) findLiveSlots() bool {
	s.words = (len(s.slots) + 63) / 64
	work := s.words * (len(s.order) + len(s.markers))
	if work > maxLifetimeWork {
		return false
	}
	s.liveIn, s.liveAt = scratch.Zeroed(s.liveIn, s.words*len(s.order)), scratch.Zeroed(s.liveAt, s.words*len(s.slots))
	for left := maxLifetimeWork; left >= work; left -= work {
		if !s.carryLiveSlots() {
			return true
		}
	}
	return false
}

// carryLiveSlots makes one pass over the blocks, and reports whether another is needed.
func (s *selector) carryLiveSlots() (again bool) {
	markers := s.markers
	for label, block := range s.order {
		s.live = append(s.live[:0], s.liveIn[label*s.words:][:s.words]...)
		for ; len(markers) > 0 && markers[0].block == block; markers = markers[1:] {
			m := markers[0]
			s.live[m.slot/64] &^= 1 << (m.slot % 64)
			if m.starts {
				include(s.liveAt[m.slot*s.words:], s.live)
				s.live[m.slot/64] |= 1 << (m.slot % 64)
			}
		}
		for _, succ := range s.f.Succs(block) {
			to := int(s.blocks[succ].label)
			again = include(s.liveIn[to*s.words:], s.live) && to <= label || again
		}
	}
	return again
}

// include adds one set to another, and reports whether that grew.
func include(set, more []uint64) (grew bool) {
	for i, word := range more {
		grew = grew || word&^set[i] != 0
		set[i] |= word
	}
	return grew
}
