package sroa

import (
	"slices"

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
		return b.GEP(0, ir.I8, pc.memory, p.f.Int(p.f.IndexType(p.f.Type(pc.memory)), at-base))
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

// side is one end of a copy, as a series of pieces with offsets counted from start.
type side struct {
	local  *local // nil for other memory, which is one piece
	pieces []piece
	start  int64
	ptr    ir.Value
	align  ir.Align
}

// move is a value on its way to an offset in the target of a copy.
type move struct {
	part
	to *piece
}

func (p *promoter) sideOf(call ir.Value, operand int, a *access, whole []piece) side {
	if a != nil {
		l := &p.locals[a.local]
		return side{local: l, pieces: p.piecesIn(l, a.begin, a.end), start: a.begin, align: p.f.Inst(l.alloca).Align}
	}
	return side{pieces: whole, ptr: p.f.Arg(call, operand), align: p.f.ArgAlign(call, operand)}
}

func (p *promoter) addressOn(s *side, pc *piece, offset int64) (ir.Value, ir.Align) {
	if s.local == nil {
		return p.bits.Offset(s.ptr, offset), s.align.At(offset)
	}
	return p.addressIn(&p.bits.Builder, s.local, pc, s.start+offset), s.align.At(s.start + offset)
}

// rewriteCopy moves each range that both ends of a copy have a piece for. It reads all
// before it writes any, since the ends may be one local.
func (p *promoter) rewriteCopy(call ir.Value, target, source *access) {
	f, b := p.f, &p.bits
	length, _ := f.IntValue(f.Arg(call, 2))
	p.outside[0] = piece{end: length}
	to, from := p.sideOf(call, 0, target, p.outside[:]), p.sideOf(call, 1, source, p.outside[:])
	p.moves = p.moves[:0]
	for at := int64(0); len(to.pieces) > 0 && len(from.pieces) > 0; {
		dst, src := &to.pieces[0], &from.pieces[0]
		at = max(at, dst.begin-to.start, src.begin-from.start)
		end := min(length, dst.end-to.start)
		if dst.typ == ir.NoType || src.typ == ir.NoType || !p.inVariables(from.pieces, from.start+end) {
			end = min(end, src.end-from.start)
		}
		if at < end {
			p.readForCopy(call, &to, &from, at, end)
			at = end
		}
		if src.end-from.start <= at || at == length {
			from.pieces = from.pieces[1:]
		}
		if dst.end-to.start <= at {
			to.pieces = to.pieces[1:]
		}
	}
	for _, m := range p.moves {
		if m.to.typ != ir.NoType {
			p.write(to.local, to.start+m.offset, m.value)
		} else if !f.IsUndef(m.value) {
			ptr, align := p.addressOn(&to, m.to, m.offset)
			p.inheritTags(b.Store(m.value, ptr, align), call, m.offset)
		}
	}
}

// inVariables reports whether none of the pieces that start before end is in memory.
func (p *promoter) inVariables(pieces []piece, end int64) bool {
	first := slices.IndexFunc(pieces, func(pc piece) bool { return pc.begin >= end || pc.typ == ir.NoType })
	return first < 0 || pieces[first].begin >= end
}

func (p *promoter) readForCopy(call ir.Value, to, from *side, at, end int64) {
	b, dst, src := &p.bits, &to.pieces[0], &from.pieces[0]
	if dst.typ == ir.NoType && src.typ == ir.NoType {
		target, targetAlign := p.addressOn(to, dst, at)
		source, sourceAlign := p.addressOn(from, src, at)
		b.Transfer(ir.MemCpy, 0, target, source, end-at, targetAlign, sourceAlign)
		return
	}
	shape := dst
	if dst.typ == ir.NoType {
		shape = src
	}
	t := p.typeOfPart(shape, end-at)
	var value ir.Value
	if src.typ == ir.NoType {
		ptr, align := p.addressOn(from, src, at)
		value = b.Load(t, ptr, align)
		p.inheritTags(value, call, at)
	} else {
		value = p.read(from.local, from.start+at, t)
	}
	p.moves = append(p.moves, move{part{value, at}, dst})
}

// inheritTags gives a load or store what a copy says about the aliasing of those bytes.
func (p *promoter) inheritTags(v, call ir.Value, offset int64) {
	f := p.f
	tags := make(ir.Attachments, 0, 4)
	for _, tag := range f.Attached(call) {
		if tag.Kind == ir.AttachTBAAStruct && f.Attached(call).Find(ir.AttachTBAA) == ir.NoMD {
			tag = ir.Attachment{Kind: ir.AttachTBAA, Node: fieldTag(f, tag.Node, offset, f.StoreSize(f.AccessType(v)))}
		}
		if tag.Node != ir.NoMD && (tag.Kind == ir.AttachTBAA || tag.Kind == ir.AttachAliasScope || tag.Kind == ir.AttachNoAlias) {
			tags = append(tags, tag)
		}
	}
	f.SetAttached(v, tags)
}

// fieldTag finds a field in a !tbaa.struct node, which lists an offset, a size and a tag for each.
func fieldTag(f *ir.Func, fields ir.MD, offset, size int64) ir.MD {
	const maxFields = 64
	for i := 0; i < 3*maxFields && f.MDOperand(fields, i+2) != ir.NoMD; i += 3 {
		at, _ := f.IntValue(f.MDValue(f.MDOperand(fields, i)))
		length, _ := f.IntValue(f.MDValue(f.MDOperand(fields, i+1)))
		if tag := f.MDOperand(fields, i+2); at == offset && length == size && f.MDKind(tag) == ir.MDTuple {
			return tag
		}
	}
	return ir.NoMD
}
