package sroa

import (
	"slices"

	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// cell is what is known of one byte of a local.
type cell struct {
	// typ is the narrowest type of which an access starts here.
	typ   ir.Type
	marks marks
}

type marks uint16

const (
	cut     marks = 1 << iota // an access starts here, or ends just before
	typed                     // a load or store covers the byte
	read                      // something reads the byte
	written                   // something writes it
	pinned                    // it stays in memory
	// These are on the first byte of a word that some access covers whole.
	wordRead
	wordWritten
	wordTyped
)

// markCells records what the accesses do to each byte. It returns false if that is too
// much work, or if the local is best left alone.
func (p *promoter) markCells(l *local) bool {
	const baseBudget, budgetPerAccess = 1 << 18, 1 << 10
	accesses := within(p.accesses, l.accesses)
	var extent, work int64
	for _, a := range accesses {
		if a.kind < startAccess {
			extent, work = max(extent, a.end), work+a.end-a.begin
		}
	}
	if extent+work > baseBudget+budgetPerAccess*int64(len(accesses)) {
		return false
	}
	first := len(p.cells)
	p.cells = scratch.Extended(p.cells, first+int(extent)+1)
	l.cells = spanFrom(first, p.cells)
	cells, pins, writes := within(p.cells, l.cells), 0, 0
	cells[extent].marks = cut // an aggregate may end in padding
	for _, a := range accesses {
		switch a.kind {
		case loadAccess:
			p.markValue(cells, a.begin, p.f.AccessType(a.inst), typed|read, wordTyped|wordRead)
		case storeAccess:
			p.markValue(cells, a.begin, p.f.AccessType(a.inst), typed|written, wordTyped|wordWritten)
		case fillAccess, copyInAccess:
			mark(cells, a.begin, a.end, written, wordWritten)
		case copyOutAccess:
			mark(cells, a.begin, a.end, read, wordRead)
		case pinnedAccess:
			mark(cells, a.begin, a.end, pinned, 0)
			pins++
		}
		if a.kind.writes() {
			writes++
		}
	}
	if pins == 0 {
		return true
	}
	// A local that is filled by one copy may yet be replaced by the source of that copy.
	isCopy := writes == 1 && slices.ContainsFunc(accesses, func(a access) bool { return a.end-a.begin == l.size && a.kind.writes() })
	return !isCopy && spreadPins(cells, accesses)
}

// mark cuts a range of bytes out, and marks each of them and the first of each whole word.
func mark(cells []cell, begin, end int64, each, onWords marks) {
	cells[begin].marks |= cut
	cells[end].marks |= cut
	for at := begin; at < end; at++ {
		cells[at].marks |= each
		if at%wordSize == 0 && at+wordSize <= end {
			cells[at].marks |= onWords
		}
	}
}

// markValue marks the scalars in a loaded or stored value. A vector counts as its elements,
// or as words of narrow elements, which is how it is held in registers.
func (p *promoter) markValue(cells []cell, at int64, t ir.Type, each, onWords marks) {
	f, size := p.f, p.f.StoreSize(t)
	switch {
	case size == 0:
	case f.IsAggregate(t):
		for i := range f.Len(t) {
			p.markValue(cells, at+f.OffsetOf(t, i), f.Member(t, i), each, onWords)
		}
	case size > wordSize && laneSize(f, t) > 0:
		part := f.Elem(t)
		if lanes := wordSize / laneSize(f, t); lanes > 1 && size%wordSize == 0 {
			part = f.VectorType(part, int(lanes))
		}
		for end := at + size; at < end; at += f.StoreSize(part) {
			p.markValue(cells, at, part, each, onWords)
		}
	default:
		mark(cells, at, at+size, each, onWords)
		if !isFullWidth(f, t) {
			t = intOfSize(f, size)
		}
		if old := cells[at].typ; old == ir.NoType || p.rank(t) < p.rank(old) {
			cells[at].typ = t
		}
	}
}

// rank orders the types that start at one byte: the narrowest first, then those that say most.
func (p *promoter) rank(t ir.Type) int64 {
	preference := [...]int64{ir.PtrKind: 0, ir.FloatKind: 1, ir.VectorKind: 2, ir.IntKind: 3}
	return p.f.StoreSize(t)*int64(len(preference)) + preference[p.f.Kind(t)]
}

// spreadPins pins the whole of each load and store that touches a pinned byte.
func spreadPins(cells []cell, accesses []access) bool {
	const sweeps = 4
	isPinned := func(c cell) bool { return c.marks&pinned != 0 }
	for range sweeps {
		stable := true
		for _, a := range accesses {
			if a.kind > storeAccess {
				continue
			}
			if bytes := cells[a.begin:a.end]; slices.ContainsFunc(bytes, isPinned) &&
				slices.ContainsFunc(bytes, func(c cell) bool { return !isPinned(c) }) {
				mark(cells, a.begin, a.end, pinned, 0)
				stable = false
			}
		}
		if stable {
			return true
		}
	}
	return false
}

// shareTypes gives bytes that are only copied the types that they have at the other end of
// the copy, so that values pass through temporaries as they are.
func (p *promoter) shareTypes() {
	const sweeps = 4
	for sweep, changed := 0, len(p.cells) > 0; sweep < sweeps && changed; sweep++ {
		changed = false
		for i := range p.accesses {
			if sweep%2 == 1 {
				i = len(p.accesses) - 1 - i
			}
			if p.accesses[i].kind != copyInAccess {
				continue
			}
			if pair := p.accessOf.Get(p.accesses[i].inst); pair.main != 0 && pair.source != 0 {
				to, from := p.cellsOf(&p.accesses[i]), p.cellsOf(&p.accesses[pair.source-1])
				changed = p.lendTypes(to, from) || changed
				changed = p.lendTypes(from, to) || changed
			}
		}
	}
}

// cellsOf returns the cells of an access, and the one after them.
func (p *promoter) cellsOf(a *access) []cell {
	return within(p.cells, p.locals[a.local].cells)[a.begin : a.end+1]
}

// lendTypes gives untyped bytes the types at the other end of a copy, and reports whether it gave any.
func (p *promoter) lendTypes(to, from []cell) (changed bool) {
	for at := range int64(len(to) - 1) {
		t := from[at].typ
		if t == ir.NoType || to[at].marks&typed != 0 {
			continue
		}
		end := at + p.f.StoreSize(t)
		if end < int64(len(to)) && !slices.ContainsFunc(to[at:end], func(c cell) bool { return c.marks&typed != 0 }) {
			mark(to, at, end, typed, 0)
			to[at].typ, changed = t, true
		}
	}
	return changed
}
