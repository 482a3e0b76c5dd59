package ptx

import (
	"slices"
	"sort"

	"github.com/llptx/llptx/internal/scratch"
)

// The bounds on the coalescer's work. Past them, copies stay.
const (
	maxSegments   = 1024 // of one web
	visitsPerInst = 32   // of blocks, while finding where registers are live
)

// A point is a moment in the layout: instruction i reads at 2i and writes at 2i+1.
type point uint32

// segment is a stretch of the layout, less its end, over which a register holds one value.
type segment struct {
	start, end point
	value      Reg
}

// web is a register that is copied from or to, together with those that it has absorbed.
type web struct {
	reg      Reg
	value    Reg   // the register that first held its value
	last     int32 // its latest occurrence, plus one
	segments []segment
	// unknown webs have no segments, because finding them would take too long.
	unknown bool
}

type occurrence struct {
	at    point
	block Label
	prev  int32
	isDef bool
	value Reg // that is written
}

// coalescer gives both ends of a copy one register wherever that is safe: when at each point where
// both are live they hold the same value. Every phi starts out with a register for its incoming
// values apart from its result, so whatever copies are left are right, in any order.
type coalescer struct {
	*Body
	webs        []web
	occurrences []occurrence
	copies      []int
	pool, found []segment // the memory of the webs' segments; a buffer
	visits      int

	liveUntil []point // by block, for the register at hand
	touched   []Label
	stack     []Label
}

func (c *coalescer) run(b *Body, copies int) {
	c.Body, c.webs, c.occurrences, c.copies = b, c.webs[:0], c.occurrences[:0], c.copies[:0]
	c.visits, c.liveUntil = visitsPerInst*len(b.insts), scratch.Zeroed(c.liveUntil, len(b.blocks))
	c.webs, c.occurrences = slices.Grow(c.webs, copies+copies/2), slices.Grow(c.occurrences, 4*copies)
	c.findWebs()
	c.findOccurrences()
	c.pool = slices.Grow(c.pool[:0], 4*len(c.webs))
	for i := range c.webs {
		w := &c.webs[i]
		w.segments = c.found[:0]
		c.findSegments(w)
		c.found, w.segments = w.segments, append(c.takeSegments(len(w.segments)), w.segments...)
	}
	for _, tie := range b.ties {
		c.merge(c.webOf(tie[0]), c.webOf(tie[1]))
	}
	// A phi's own two registers come first. Then later copies do, which close loops.
	for _, fromMerging := range [...]bool{true, false} {
		for _, i := range slices.Backward(c.copies) {
			if refs := b.refsOf(i); b.regs[refs[1].reg].merging == fromMerging {
				c.tryCopy(i, c.webOf(refs[0].reg), c.webOf(refs[1].reg))
			}
		}
	}
	for i := range c.webs {
		r := c.webs[i].reg
		b.regs[r].leader = c.webOf(r).reg
	}
}

// takeSegments returns an empty list with room for n.
func (c *coalescer) takeSegments(n int) []segment {
	if len(c.pool)+n > cap(c.pool) {
		c.pool = make([]segment, 0, 2*cap(c.pool)+n)
	}
	start := len(c.pool)
	c.pool = c.pool[:start+n]
	return c.pool[start:start:len(c.pool)]
}

func (c *coalescer) findWebs() {
	for i := range c.insts {
		if c.insts[i].traits&(isCopy|isDead) != isCopy {
			continue
		}
		refs := c.refsOf(i)
		c.copies = append(c.copies, i)
		c.addWeb(refs[0].reg)
		c.addWeb(refs[1].reg)
	}
	for _, tie := range c.ties {
		c.addWeb(tie[0])
		c.addWeb(tie[1])
	}
}

func (c *coalescer) addWeb(r Reg) {
	if c.regs[r].number != 0 {
		return
	}
	c.webs = append(c.webs, web{reg: r, value: r})
	c.regs[r].number = int32(len(c.webs))
}

// webOf returns the web that has absorbed r.
func (c *coalescer) webOf(r Reg) *web {
	for c.regs[r].leader != r {
		c.regs[r].leader = c.regs[c.regs[r].leader].leader
		r = c.regs[r].leader
	}
	return &c.webs[c.regs[r].number-1]
}

func (c *coalescer) findOccurrences() {
	for label := range Label(len(c.blocks)) {
		for i, end := int(c.blocks[label].first), c.blockEnd(label); i < end; i++ {
			if c.insts[i].traits&isDead != 0 {
				continue
			}
			for _, r := range c.refsOf(i) {
				if c.regs[r.reg].number != 0 {
					c.addOccurrence(r, i, label)
				}
			}
		}
	}
}

func (c *coalescer) addOccurrence(r ref, i int, label Label) {
	w, traits := &c.webs[c.regs[r.reg].number-1], c.insts[i].traits
	o := occurrence{at: point(2 * i), block: label, prev: w.last, isDef: r.isDef, value: r.reg}
	if r.isDef && traits&Compound == 0 {
		o.at++
	}
	if traits&isCopy != 0 {
		to, from := c.refsOf(i)[0].reg, c.refsOf(i)[1].reg
		o.value = to
		if !c.regs[from].merging {
			o.value = c.webOf(from).value
		}
	}
	if r.isDef {
		w.value = o.value
	}
	c.occurrences = append(c.occurrences, o)
	w.last = int32(len(c.occurrences))
}

func (c *coalescer) startOf(label Label) point { return point(2 * c.blocks[label].first) }
func (c *coalescer) endOf(label Label) point   { return point(2 * c.blockEnd(label)) }

func (c *coalescer) findSegments(w *web) {
	if !c.regs[w.reg].merging {
		c.findLiveBlocks(w)
		return
	}
	for i := w.last; i != 0; i = c.occurrences[i-1].prev {
		if o := &c.occurrences[i-1]; o.isDef {
			w.segments = append(w.segments, segment{o.at, c.endOf(o.block), o.value})
		} else {
			w.segments = append(w.segments, segment{c.startOf(o.block), o.at + 1, o.value})
		}
	}
	slices.Reverse(w.segments)
}

// findLiveBlocks walks back from the uses of a register to its one definition.
func (c *coalescer) findLiveBlocks(w *web) {
	var def occurrence
	for i := w.last; i != 0; i = c.occurrences[i-1].prev {
		o := &c.occurrences[i-1]
		if o.isDef {
			def = *o
		}
		c.reach(o.block, o.at+1)
	}
	for len(c.stack) > 0 {
		label := scratch.Pop(&c.stack)
		if label == def.block || label == 0 {
			continue
		}
		preds := c.preds[c.blocks[label-1].preds:c.blocks[label].preds]
		if c.visits < len(preds) {
			w.unknown = true
			continue
		}
		c.visits -= len(preds)
		for _, pred := range preds {
			c.reach(pred, c.endOf(pred))
		}
	}
	c.sortTouched()
	for _, label := range c.touched {
		s := segment{max(c.startOf(label), def.at), c.liveUntil[label], w.value}
		if last := len(w.segments) - 1; last >= 0 && w.segments[last].end == s.start {
			w.segments[last].end = s.end
		} else {
			w.segments = append(w.segments, s)
		}
		c.liveUntil[label] = 0
	}
	c.touched = c.touched[:0]
}

// sortTouched puts the blocks that a register is live in into order. Mostly they lie close together.
func (c *coalescer) sortTouched() {
	if len(c.touched) < 2 {
		return
	}
	first, last := slices.Min(c.touched), slices.Max(c.touched)
	if int(last-first) > 8*len(c.touched) {
		slices.Sort(c.touched)
		return
	}
	c.touched = c.touched[:0]
	for label := first; label <= last; label++ {
		if c.liveUntil[label] != 0 {
			c.touched = append(c.touched, label)
		}
	}
}

func (c *coalescer) reach(label Label, until point) {
	if c.liveUntil[label] == 0 {
		c.touched, c.stack = append(c.touched, label), append(c.stack, label)
	}
	c.liveUntil[label] = max(c.liveUntil[label], until)
}

func (c *coalescer) tryCopy(i int, a, b *web) {
	if a != b {
		if len(a.segments) < len(b.segments) {
			a, b = b, a
		}
		if a.unknown || b.unknown || len(a.segments) > maxSegments || interfere(a, b) {
			return
		}
		c.merge(a, b)
	}
	c.insts[i].traits |= isDead
}

// overlapping returns the run of w's segments that meet s.
func (w *web) overlapping(s segment) (from, to int) {
	from = sort.Search(len(w.segments), func(i int) bool { return w.segments[i].end > s.start })
	for to = from; to < len(w.segments) && w.segments[to].start < s.end; {
		to++
	}
	return from, to
}

func interfere(a, b *web) bool {
	for _, s := range b.segments {
		from, to := a.overlapping(s)
		for _, t := range a.segments[from:to] {
			if t.value != s.value {
				return true
			}
		}
	}
	return false
}

// merge makes a absorb b.
func (c *coalescer) merge(a, b *web) {
	if most := len(a.segments) + len(b.segments); most > cap(a.segments) {
		a.segments = append(c.takeSegments(2*most), a.segments...)
	}
	for _, s := range b.segments {
		from, to := a.overlapping(s)
		if from < to {
			if a.segments[from].value != s.value { // only tied registers get here
				s.value = b.reg
			}
			s.start, s.end = min(s.start, a.segments[from].start), max(s.end, a.segments[to-1].end)
		}
		a.segments = slices.Replace(a.segments, from, to, s)
	}
	a.unknown = a.unknown || b.unknown
	c.regs[b.reg].leader = a.reg
}
