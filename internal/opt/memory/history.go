package memory

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Limits on one search.
const (
	maxSources = 24
	maxBlocks  = 128
	maxWrites  = 320
)

// Sources are filed under each granule of their root that they touch, or if large under one key.
const (
	granuleBits  = 4
	maxFiledSize = 64
	largeSources = -1 << 63
)

// history is what a walk over a function has seen of its memory: the writes of each block,
// and the accesses after which the content of some bytes is known.
type history struct {
	f       *ir.Func
	dom     *analysis.Dominators // nil until a search leaves its block
	aliases *analysis.Aliases

	writes      []write
	seen, ahead scratch.Map[ir.Block, span] // the writes of blocks visited, and of others that a search met
	foreseen    []write
	lookedAhead bool // and so took apart addresses that the walk may yet simplify

	sources  []source // from 1
	buckets  []sourceID
	hasLarge bool // some source is filed under largeSources
}

// write is an instruction that may change memory.
type write struct {
	analysis.Location // of a plain store
	inst              ir.Value
	plain             bool
}

// span is a run of writes.
type span struct{ start, end uint32 }

// point is a place in a block: the one just before history.writes[writes].
type point struct {
	block  ir.Block
	writes uint32
}

type sourceID uint32

// source says that at a point some bytes hold what a load, store, memset or memcpy read or wrote.
type source struct {
	offset, size, granule int64
	root                  analysis.Root
	inst                  ir.Value
	at                    point
	earlier, otherKey     sourceID // with the same key, and with only the same hash
}

func (h *history) reset(f *ir.Func, aliases *analysis.Aliases) {
	const firstBuckets = 16
	h.f, h.dom, h.aliases, h.hasLarge = f, nil, aliases, false
	h.writes, h.foreseen, h.sources = h.writes[:0], h.foreseen[:0], append(h.sources[:0], source{})
	h.buckets = scratch.Zeroed(h.buckets, firstBuckets)
	h.seen.Clear()
	h.ahead.Clear()
}

// here returns the point that the walk has reached in a block.
func (h *history) here(b ir.Block) point {
	n := uint32(len(h.writes))
	if !h.seen.Has(b) {
		h.seen.Set(b, span{n, n})
	}
	return point{b, n}
}

func (h *history) addWrite(b ir.Block, w write) {
	h.writes = scratch.Push(h.writes, w)
	h.seen.At(b).end = uint32(len(h.writes))
}

func (h *history) describe(v ir.Value) write {
	if isPlain(h.f, v, ir.Store) {
		return write{h.aliases.Of(v), v, true}
	}
	return write{inst: v}
}

// writesOf returns all the writes of a block, of which the walk may have seen only some.
func (h *history) writesOf(b ir.Block, finished bool) []write {
	if s := h.seen.Find(b); finished && s != nil {
		return h.writes[s.start:s.end]
	}
	h.lookedAhead = true
	if !h.ahead.Has(b) {
		start := len(h.foreseen)
		for v := range h.f.InstsIn(b) {
			if analysis.EffectsOf(h.f, v).Has(analysis.Writes) {
				h.foreseen = append(h.foreseen, h.describe(v))
			}
		}
		h.ahead.Set(b, span{uint32(start), uint32(len(h.foreseen))})
	}
	s := h.ahead.Get(b)
	return h.foreseen[s.start:s.end]
}

// writesBefore and writesAfter return the writes of a point's block on one side of it.
func (h *history) writesBefore(p point) []write { return h.writes[h.seen.Get(p.block).start:p.writes] }
func (h *history) writesAfter(p point) []write  { return h.writes[p.writes:h.seen.Get(p.block).end] }

// spare reports whether some writes leave a location alone. Each costs one of the budget.
func (h *history) spare(writes []write, l *analysis.Location, it analysis.Iterations, budget *int) bool {
	if *budget -= len(writes); *budget < 0 {
		return false
	}
	for i := len(writes) - 1; i >= 0; i-- {
		w := &writes[i]
		if w.plain && h.aliases.MayAlias(&w.Location, l, it) || !w.plain && h.aliases.Access(w.inst, l, it)&ir.Writes != 0 {
			return false
		}
	}
	return true
}

// latestUnder returns the link to the latest source under a key, which is 0 if there is none.
func (h *history) latestUnder(root analysis.Root, granule int64) *sourceID {
	link := &h.buckets[(uint64(root)*scratch.Golden+uint64(granule))*scratch.Golden>>32&uint64(len(h.buckets)-1)]
	for *link != 0 && (h.sources[*link].root != root || h.sources[*link].granule != granule) {
		link = &h.sources[*link].otherKey
	}
	return link
}

func (h *history) link(id sourceID) {
	s := &h.sources[id]
	latest := h.latestUnder(s.root, s.granule)
	s.earlier, s.otherKey, *latest = *latest, h.sources[*latest].otherKey, id
}

// file adds a source under every key that a search for some of its bytes may use.
func (h *history) file(s source) {
	first, last := s.offset>>granuleBits, (s.offset+s.size-1)>>granuleBits
	if s.size > maxFiledSize {
		first, last, h.hasLarge = largeSources, largeSources, true
	}
	for s.granule = first; s.granule <= last; s.granule++ {
		h.sources = scratch.Push(h.sources, s)
		h.link(sourceID(len(h.sources) - 1))
	}
	if len(h.sources) > len(h.buckets) {
		h.buckets = scratch.Zeroed(h.buckets, 4*len(h.buckets))
		for id := sourceID(1); int(id) < len(h.sources); id++ {
			h.link(id)
		}
	}
}

// covering appends the latest sources that hold all the bytes of a location, the last first.
func (h *history) covering(found []sourceID, l *analysis.Location) []sourceID {
	found = h.coveringUnder(found, l, l.Offset>>granuleBits)
	if small := len(found); h.hasLarge {
		if found = h.coveringUnder(found, l, largeSources); len(found) > small {
			slices.SortFunc(found, func(a, b sourceID) int { return int(b) - int(a) })
		}
	}
	return found
}

func (h *history) coveringUnder(found []sourceID, l *analysis.Location, granule int64) []sourceID {
	for id, left := *h.latestUnder(l.Root, granule), maxSources; id != 0 && left > 0; left-- {
		s := &h.sources[id]
		if l.Size <= s.size && uint64(l.Offset-s.offset) <= uint64(s.size-l.Size) && h.f.Op(s.inst) != ir.Removed {
			found = append(found, id)
		}
		id = s.earlier
	}
	return found
}

// defines reports whether a block computes part of a root, which then means another address each time.
func (h *history) defines(b ir.Block, root analysis.Root) bool {
	base, terms := h.aliases.Parts(root)
	mayBeHere := func(v ir.Value) bool { return h.f.BlockOf(v) == b || h.f.Op(v) == ir.Removed }
	return mayBeHere(base) || slices.ContainsFunc(terms, func(t analysis.Term) bool { return mayBeHere(t.Index) })
}
