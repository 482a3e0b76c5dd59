package sroa

import (
	"github.com/llptx/llptx/ir"
)

// declare makes the variables and smaller locals of a local, says where the variables are
// assigned, and points what needs memory at the smaller locals.
func (p *promoter) declare(l *local) {
	f := p.f
	for i := l.pieces.start; i < l.pieces.end; i++ {
		if pc := &p.pieces[i]; pc.typ != ir.NoType {
			pc.variable = p.ssa.NewVar(pc.typ)
		} else {
			b := f.Before(l.alloca)
			in := *f.Inst(l.alloca)
			in.Elem = f.ArrayType(ir.I8, int(pc.end-p.memoryBase(l, pc)))
			pc.memory = b.Emit(in, f.Int(ir.I32, 1))
			p.waiting = append(p.waiting, pc.memory)
		}
	}
	for i := l.accesses.start; i < l.accesses.end; i++ {
		a := &p.accesses[i]
		if a.kind == pinnedAccess {
			p.repoint(a, &p.piecesIn(l, a.begin, a.end)[0])
			continue
		}
		block := f.BlockOf(a.inst)
		p.touched.Add(block)
		if a.kind.writes() || a.kind == startAccess {
			for _, pc := range p.piecesIn(l, a.begin, a.end) {
				if pc.typ != ir.NoType {
					p.ssa.Define(pc.variable, block)
				}
			}
		}
	}
}

// repoint makes an access use the smaller local that holds its bytes.
func (p *promoter) repoint(a *access, pc *piece) {
	f := p.f
	b := f.Before(a.inst)
	ptr := p.addressIn(&b, &p.locals[a.local], pc, a.at)
	f.SetArg(a.inst, int(a.operand), b.Cast(ir.AddrSpaceCast, ptr, f.Type(f.Arg(a.inst, int(a.operand)))))
	if a.at < pc.begin || a.at > pc.end {
		f.Edit(a.inst).Flags &^= ir.PoisonFlags
	}
}

// addressIn returns the new address of an offset in a local, given the piece that holds it in memory.
func (p *promoter) addressIn(b *ir.Builder, l *local, pc *piece, at int64) ir.Value {
	base := p.memoryBase(l, pc)
	if at < base || at > pc.end {
		return b.WrappingOffset(pc.memory, at-base)
	}
	return b.Offset(pc.memory, at-base)
}

// replaced returns the access that a field of an [accessPair] names, if its local is being replaced.
func (p *promoter) replaced(link int32) *access {
	if link == 0 || p.locals[p.accesses[link-1].local].kept {
		return nil
	}
	return &p.accesses[link-1]
}

func (p *promoter) rewrite(v ir.Value, block ir.Block) {
	f, pair := p.f, p.accessOf.Get(v)
	a, source := p.replaced(pair.main), p.replaced(pair.source)
	if a == nil && source == nil {
		return
	}
	p.bits.Builder = f.Before(v)
	if a == nil || a.kind == copyInAccess {
		p.rewriteCopy(v, a, source)
		f.Remove(v)
		return
	}
	l := &p.locals[a.local]
	switch a.kind {
	case loadAccess, storeAccess:
		if !p.rewriteValue(l, a, block) {
			return
		}
	case fillAccess:
		p.rewriteFill(l, a)
	case startAccess, endAccess:
		p.rewriteMarker(l, a, block)
	default:
		if f.Type(v) != ir.Void {
			f.ReplaceUses(v, f.Undef(f.Type(v)))
		}
	}
	f.Remove(v)
}

// rewriteValue rewrites a load or store, and reports whether it is no longer needed.
func (p *promoter) rewriteValue(l *local, a *access, block ir.Block) bool {
	f := p.f
	if l.whole != ir.NoType {
		if variable := p.pieces[l.pieces.start].variable; a.kind == loadAccess {
			f.ReplaceUses(a.inst, p.bits.memberAt(p.ssa.Get(variable, block), a.begin, f.Type(a.inst)))
		} else {
			p.ssa.Set(variable, block, f.Arg(a.inst, 0))
			p.debug.describe(f, variable, f.Arg(a.inst, 0), a.inst)
		}
		return true
	}
	switch pieces := p.piecesIn(l, a.begin, a.end); {
	case len(pieces) == 1 && pieces[0].typ == ir.NoType && pieces[0].begin <= a.begin && a.end <= pieces[0].end:
		p.repoint(a, &pieces[0])
		return false
	case a.kind == loadAccess:
		f.ReplaceUses(a.inst, p.read(l, a.begin, f.Type(a.inst)))
	default:
		p.write(l, a.begin, f.Arg(a.inst, 0))
	}
	return true
}

// read returns the value of type t at an offset in a local's variables.
func (p *promoter) read(l *local, at int64, t ir.Type) ir.Value {
	f, b := p.f, &p.bits
	end := at + f.StoreSize(t)
	pieces := p.piecesIn(l, at, end)
	if len(pieces) == 0 || at == end {
		return f.Undef(t)
	}
	if f.IsAggregate(t) {
		whole := f.Undef(t)
		for i := range f.Len(t) {
			if member := p.read(l, at+f.OffsetOf(t, i), f.Member(t, i)); !f.IsUndef(member) {
				whole = b.Insert(whole, member, i)
			}
		}
		return whole
	}
	first := len(b.parts)
	for _, pc := range pieces {
		value, from, to := p.ssa.Get(pc.variable, b.Block()), max(pc.begin, at), min(pc.end, end)
		if from == at && to == end {
			return b.extract(value, at-pc.begin, t)
		}
		if to-from < pc.end-pc.begin {
			value = b.extract(value, from-pc.begin, intOfSize(f, to-from))
		}
		b.parts = append(b.parts, part{value, from - at})
	}
	return b.assemble(t, first)
}

// write puts a value at an offset in a local's variables.
func (p *promoter) write(l *local, at int64, value ir.Value) {
	f, b, t := p.f, &p.bits, p.f.Type(value)
	end := at + f.StoreSize(t)
	if f.IsAggregate(t) {
		for i := 0; at < end && i < f.Len(t); i++ {
			if from := at + f.OffsetOf(t, i); len(p.piecesIn(l, from, from+f.StoreSize(f.Member(t, i)))) > 0 {
				p.write(l, from, b.member(value, i))
			}
		}
		return
	}
	block := b.Block()
	for _, pc := range p.piecesIn(l, at, end) {
		from, to := max(pc.begin, at), min(pc.end, end)
		if to-from == pc.end-pc.begin {
			p.ssa.Set(pc.variable, block, b.extract(value, from-at, pc.typ))
			continue
		}
		some := value
		if to-from < end-at {
			some = b.extract(value, from-at, intOfSize(f, to-from))
		}
		p.ssa.Set(pc.variable, block, b.insert(p.ssa.Get(pc.variable, block), part{some, from - pc.begin}))
	}
}

func (p *promoter) rewriteFill(l *local, a *access) {
	f, b := p.f, &p.bits
	fill := f.Arg(a.inst, 1)
	for _, pc := range p.piecesIn(l, a.begin, a.end) {
		from, to := max(pc.begin, a.begin), min(pc.end, a.end)
		if pc.typ == ir.NoType {
			b.Transfer(ir.MemSet, 0, p.addressIn(&b.Builder, l, &pc, from), fill, to-from, f.Inst(l.alloca).Align.At(from))
		} else {
			p.write(l, from, b.repeat(fill, p.typeOfPart(&pc, to-from)))
		}
	}
}

// typeOfPart returns the type in which to move some bytes of a piece.
func (p *promoter) typeOfPart(pc *piece, size int64) ir.Type {
	if size == pc.end-pc.begin {
		return pc.typ
	}
	return intOfSize(p.f, size)
}

// rewriteMarker passes a lifetime marker on to the smaller locals. A variable is undef at
// the start of its lifetime, which spares it a phi at the head of any loop around it.
func (p *promoter) rewriteMarker(l *local, a *access, block ir.Block) {
	for _, pc := range within(p.pieces, l.pieces) {
		if pc.typ == ir.NoType {
			p.bits.Intrinsic(p.f.Intrinsic(a.inst), ir.Void, pc.memory)
		} else if a.kind == startAccess && pc.begin < a.end {
			p.ssa.Set(pc.variable, block, p.f.Undef(pc.typ))
		}
	}
}
