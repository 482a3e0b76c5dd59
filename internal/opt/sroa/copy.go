package sroa

import (
	"slices"

	"github.com/llptx/llptx/ir"
)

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

// readForCopy reads the bytes from at to end for a later move, or copies them now if both ends are memory.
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
