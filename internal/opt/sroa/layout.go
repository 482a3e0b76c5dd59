package sroa

import (
	"slices"
	"sort"

	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/internal/opt/ssa"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// piece is a range of a local that becomes one variable, or one smaller local. Bytes that
// are never read, or never written, are in no piece.
type piece struct {
	begin, end int64
	// typ is NoType for a piece that stays in memory.
	typ      ir.Type
	variable ssa.Var
	memory   ir.Value
}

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

const (
	wordSize = 4
	// maxUntyped is the longest range that is only copied, and still moves through registers.
	maxUntyped = 256
	// maxWholeScalars is the size of the largest aggregate that may stay one variable.
	maxWholeScalars = 16
)

// layOut divides the locals into pieces, and reports whether any local is to be replaced.
func (p *promoter) layOut() (some bool) {
	for i := range p.locals {
		l := &p.locals[i]
		if l.whole = p.onlyType(l); l.whole == ir.NoType {
			l.kept = !p.markCells(l)
		}
		p.link(l)
	}
	p.shareTypes()
	for i := range p.locals {
		l := &p.locals[i]
		if first := len(p.pieces); !l.kept {
			p.addPieces(l)
			l.pieces = runFrom(first, p.pieces)
			l.kept = !p.isWorthwhile(l)
		}
		some = some || !l.kept
	}
	return some
}

// onlyType returns the one type with which a local is stored, if it is only stored whole, and
// only loaded whole or a member at a time. It is Void if the local is never accessed.
func (p *promoter) onlyType(l *local) ir.Type {
	f, accesses, only := p.f, within(p.accesses, l.accesses), ir.Void
	for i := range accesses {
		switch a := &accesses[i]; {
		case a.kind >= startAccess:
		case a.kind > storeAccess:
			return ir.NoType
		case a.kind == storeAccess:
			t := f.AccessType(a.inst)
			if a.begin != 0 || t != only && only != ir.Void {
				return ir.NoType
			}
			only = t
		}
	}
	if f.IsAggregate(only) && f.Scalars(only) > maxWholeScalars {
		return ir.NoType
	}
	for i := range accesses {
		if a := &accesses[i]; a.kind == loadAccess && !holds(f, only, a.begin, f.Type(a.inst)) {
			return ir.NoType
		}
	}
	return only
}

// holds reports whether a type has another at an offset: as itself, or nested in it.
func holds(f *ir.Func, whole ir.Type, offset int64, part ir.Type) bool {
	for whole != part && f.IsAggregate(whole) && f.Len(whole) > 0 {
		i := fold.MemberAt(f.Context, whole, offset)
		whole, offset = f.Member(whole, i), offset-f.OffsetOf(whole, i)
	}
	return whole == part && offset == 0
}

// link lets a local's accesses be found from their instructions.
func (p *promoter) link(l *local) {
	for i := l.accesses.start; i < l.accesses.end && !l.kept; i++ {
		switch a := &p.accesses[i]; a.kind {
		case pinnedAccess:
		case copyOutAccess:
			p.accessOf.At(a.inst).source = i + 1
		default:
			p.accessOf.At(a.inst).main = i + 1
		}
	}
}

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
	l.cells = runFrom(first, p.cells)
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
			if span := cells[a.begin:a.end]; slices.ContainsFunc(span, isPinned) &&
				slices.ContainsFunc(span, func(c cell) bool { return !isPinned(c) }) {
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

func (p *promoter) addPieces(l *local) {
	if l.whole != ir.NoType {
		if l.whole != ir.Void {
			p.pieces = append(p.pieces, piece{end: p.f.StoreSize(l.whole), typ: l.whole})
		}
		return
	}
	cells := within(p.cells, l.cells)
	for at, size := int64(0), int64(len(cells)-1); at < size; {
		here, end := cells[at].marks, at+1
		if here&pinned != 0 {
			for cells[end].marks&pinned != 0 {
				end++
			}
			p.pieces, at = append(p.pieces, piece{begin: at, end: end}), end
			continue
		}
		for cells[end].marks&cut == 0 {
			end++
		}
		switch {
		case end-at < wordSize && isPackedWord(cells, at):
			end = at + wordSize
			p.pieces = append(p.pieces, piece{begin: at, end: end, typ: p.packedType(cells[at].typ)})
		case here&(read|written) != read|written:
		case p.f.StoreSize(cells[at].typ) == end-at:
			p.pieces = append(p.pieces, piece{begin: at, end: end, typ: cells[at].typ})
		case here&typed == 0 && end-at > maxUntyped:
			p.pieces = append(p.pieces, piece{begin: at, end: end})
		default:
			p.addUntyped(l, at, end, here&typed == 0)
		}
		at = end
	}
}

// isPackedWord reports whether a word with narrow accesses also goes in and out whole, so
// that splitting it would mean unpacking and packing it again.
func isPackedWord(cells []cell, at int64) bool {
	const whole = wordRead | wordWritten | wordTyped
	return cells[at].marks&whole == whole
}

func (p *promoter) packedType(first ir.Type) ir.Type {
	if first == ir.Half || first == ir.BFloat {
		return p.f.VectorType(first, 2)
	}
	return ir.I32
}

// addUntyped divides bytes that no access gives a type: by the alloca's own, or else into words.
func (p *promoter) addUntyped(l *local, at, end int64, useDeclared bool) {
	f, alloca := p.f, p.f.Inst(l.alloca)
	for at < end {
		t := ir.NoType
		if useDeclared {
			t = scalarAt(f, alloca.Elem, at)
		}
		size := f.StoreSize(t)
		if size < wordSize || size > end-at || !isFullWidth(f, t) {
			size = min(2*wordSize, ir.AlignTo(at).Bytes())
			if !useDeclared || t != ir.I8 || alloca.Align.Bytes() < size {
				size = min(size, wordSize)
			}
			for size > end-at {
				size /= 2
			}
			t = intOfSize(f, size)
		}
		p.pieces, at = append(p.pieces, piece{begin: at, end: at + size, typ: t}), at+size
	}
}

// scalarAt returns the scalar that starts at an offset in an array of t, or NoType.
func scalarAt(f *ir.Func, t ir.Type, offset int64) ir.Type {
	for f.SizeOf(t) > 0 {
		switch offset %= f.SizeOf(t); f.Kind(t) {
		case ir.StructKind:
			i := fold.MemberAt(f.Context, t, offset)
			t, offset = f.Member(t, i), offset-f.OffsetOf(t, i)
		case ir.ArrayKind, ir.VectorKind:
			t = f.Elem(t)
		default:
			if offset == 0 {
				return t
			}
			return ir.NoType
		}
	}
	return ir.NoType
}

// isWorthwhile reports whether replacing a local frees any memory, and can be done in order:
// a copy within one local cannot be split while some of it stays in memory.
func (p *promoter) isWorthwhile(l *local) bool {
	var inMemory int64
	hasVariable := false
	for _, pc := range within(p.pieces, l.pieces) {
		if pc.typ == ir.NoType {
			inMemory += pc.end - p.memoryBase(l, &pc)
		} else {
			hasVariable = true
		}
	}
	if inMemory == 0 {
		return true
	}
	for _, a := range within(p.accesses, l.accesses) {
		if pair := p.accessOf.Get(a.inst); a.kind == copyInAccess && pair.source != 0 && p.accesses[pair.source-1].local == a.local {
			return false
		}
	}
	return inMemory <= l.size && (hasVariable || inMemory < l.size)
}

// memoryBase returns the offset at which a piece's new local starts, which keeps every address as aligned as it was.
func (p *promoter) memoryBase(l *local, pc *piece) int64 {
	return pc.begin &^ (p.f.Inst(l.alloca).Align.Bytes() - 1)
}

// piecesIn returns the pieces of a local that overlap a range.
func (p *promoter) piecesIn(l *local, begin, end int64) []piece {
	all := within(p.pieces, l.pieces)
	if l.whole != ir.NoType {
		return all
	}
	all = all[sort.Search(len(all), func(i int) bool { return all[i].end > begin }):]
	n := 0
	for n < len(all) && all[n].begin < end {
		n++
	}
	return all[:n]
}
