package sroa

import (
	"sort"

	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/internal/opt/ssa"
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

const (
	wordSize = 4
	// maxUntyped is the longest range that is only copied, and still moves through registers.
	maxUntyped = 256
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
			l.pieces = spanFrom(first, p.pieces)
			l.kept = !p.isWorthwhile(l)
		}
		some = some || !l.kept
	}
	return some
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

// addPieces divides a local at the cuts between its cells.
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
