package sroa

import (
	"strings"

	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// bitBuilder takes scalars and vectors apart, and puts them together, as storing and loading
// their bytes would. It remembers what it did, so that undoing it costs no instruction.
type bitBuilder struct {
	ir.Builder
	parts   []part
	origins scratch.Map[ir.Value, part] // the value and offset that each was extracted from
	recipes scratch.Map[ir.Value, recipe]
}

// part is a value at a byte offset in another.
type part struct {
	value  ir.Value
	offset int64
}

// recipe says that a value is some parts laid over another.
type recipe struct {
	parts span
	rest  ir.Value
}

func (b *bitBuilder) reset(f *ir.Func) {
	b.F, b.parts = f, b.parts[:0]
	b.origins.Clear()
	b.recipes.Clear()
}

func intOfSize(f *ir.Func, bytes int64) ir.Type { return f.IntType(int(8 * bytes)) }

// isFullWidth reports whether t holds every bit of the bytes that it is stored in.
func isFullWidth(f *ir.Func, t ir.Type) bool { return int64(f.Bits(t)) == 8*f.StoreSize(t) }

// laneSize returns the bytes in an element of a vector, or 0 for other types and for odd elements.
func laneSize(f *ir.Func, t ir.Type) int64 {
	if bits := f.Bits(f.Elem(t)); f.Kind(t) == ir.VectorKind && bits >= 8 && bits&(bits-1) == 0 {
		return int64(bits / 8)
	}
	return 0
}

func (b *bitBuilder) size(v ir.Value) int64 { return b.F.StoreSize(b.F.Type(v)) }

// member returns member i of a vector or aggregate, which takes no instruction if it was inserted.
func (b *bitBuilder) member(whole ir.Value, i int) ir.Value {
	from, place := fold.Source(b.F, whole, i)
	if place < 0 {
		return from
	}
	return b.Extract(from, place)
}

// memberAt returns the value of type t that is nested in an aggregate at an offset.
func (b *bitBuilder) memberAt(v ir.Value, offset int64, t ir.Type) ir.Value {
	for f := b.F; f.Type(v) != t; {
		i := fold.MemberAt(f.Context, f.Type(v), offset)
		v, offset = b.member(v, i), offset-f.OffsetOf(f.Type(v), i)
	}
	return v
}

// extract returns the value of type t at an offset in v.
func (b *bitBuilder) extract(v ir.Value, offset int64, t ir.Type) ir.Value {
	f, size := b.F, b.F.StoreSize(t)
	if f.Type(v) != t {
		v, offset = b.source(v, offset, size)
	}
	lane := laneSize(f, f.Type(v))
	var result ir.Value
	switch {
	case f.Type(v) == t:
		return v
	case f.IsUndef(v):
		return f.Undef(t)
	case f.IsZero(v):
		return f.Zero(t)
	case size == b.size(v):
		result = b.convert(v, t)
	case lane > 0 && offset%lane+size <= lane:
		result = b.extract(b.member(v, int(offset/lane)), offset%lane, t)
	case lane > 0 && offset%size == 0 && b.size(v)%size == 0 && size&(size-1) == 0:
		words := b.convert(v, f.VectorType(intOfSize(f, size), int(b.size(v)/size)))
		result = b.convert(b.Extract(words, int(offset/size)), t)
	default:
		bits := b.convert(v, intOfSize(f, b.size(v)))
		if offset > 0 {
			bits = b.BinaryInt(ir.LShr, bits, 8*offset)
		}
		result = b.convert(b.Cast(ir.Trunc, bits, intOfSize(f, size)), t)
	}
	if result.IsLocal() && isFullWidth(f, t) && !b.recipes.Has(result) {
		b.origins.Set(result, part{v, offset})
	}
	return result
}

// source returns the value and offset that some bytes of v came from.
func (b *bitBuilder) source(v ir.Value, offset, size int64) (ir.Value, int64) {
	const maxSteps = 8
steps:
	for range maxSteps {
		if origin := b.origins.Get(v); origin.value != ir.NoValue {
			v, offset = origin.value, offset+origin.offset
			continue
		}
		r := b.recipes.Get(v)
		if r.rest == ir.NoValue {
			break
		}
		for _, pt := range within(b.parts, r.parts) {
			end := pt.offset + b.size(pt.value)
			if pt.offset <= offset && offset+size <= end {
				v, offset = pt.value, offset-pt.offset
				continue steps
			}
			if pt.offset < offset+size && offset < end {
				break steps
			}
		}
		v = r.rest
	}
	return v, offset
}

// convert returns v as another type of the same stored size.
func (b *bitBuilder) convert(v ir.Value, to ir.Type) ir.Value {
	f, from := b.F, b.F.Type(v)
	if f.Bits(from) != f.Bits(to) {
		v = b.Resize(ir.ZExt, b.Reinterpret(v, f.IntType(f.Bits(from))), f.IntType(f.Bits(to)))
	}
	return b.Reinterpret(v, to)
}

// assemble returns the value of type t that is made of b.parts[first:]. Bytes in no part are undef.
func (b *bitBuilder) assemble(t ir.Type, first int) ir.Value {
	f, size := b.F, b.F.StoreSize(t)
	parts := b.parts[first:first]
	for _, pt := range b.parts[first:] {
		if !f.IsUndef(pt.value) {
			parts = append(parts, pt)
		}
	}
	b.parts = b.parts[:first+len(parts)]
	if len(parts) == 0 {
		return f.Undef(t)
	}
	if whole := b.commonOrigin(parts, size); whole.value != ir.NoValue {
		return b.extract(whole.value, whole.offset, t)
	}
	var whole ir.Value
	if vector := b.vectorFor(t, parts); vector != ir.NoType {
		whole = f.Undef(vector)
		for _, pt := range parts {
			whole = b.Insert(whole, b.extract(pt.value, 0, f.Elem(vector)), int(pt.offset/b.size(pt.value)))
		}
	} else {
		for _, pt := range parts {
			whole = b.combine(whole, pt, intOfSize(f, size))
		}
	}
	return b.remember(b.convert(whole, t), first, f.Undef(t))
}

func (b *bitBuilder) remember(v ir.Value, firstPart int, rest ir.Value) ir.Value {
	if v.IsLocal() && isFullWidth(b.F, b.F.Type(v)) {
		b.recipes.Set(v, recipe{spanFrom(firstPart, b.parts), rest})
	}
	return v
}

// commonOrigin returns the range of one value that all the parts were extracted from, in place.
func (b *bitBuilder) commonOrigin(parts []part, size int64) (whole part) {
	for i, pt := range parts {
		origin := b.origins.Get(pt.value)
		origin.offset -= pt.offset
		if origin.value == ir.NoValue || i > 0 && origin != whole {
			return part{}
		}
		whole = origin
	}
	if whole.offset < 0 || whole.offset+size > b.size(whole.value) {
		return part{}
	}
	return whole
}

// vectorFor returns the vector type whose elements the parts are, if that is the better way to build a t.
func (b *bitBuilder) vectorFor(t ir.Type, parts []part) ir.Type {
	f, size, lane := b.F, b.F.StoreSize(t), b.size(parts[0].value)
	for _, pt := range parts {
		if b.size(pt.value) != lane || pt.offset%lane != 0 {
			return ir.NoType
		}
	}
	switch elem := f.Type(parts[0].value); {
	case size%lane != 0 || lane&(lane-1) != 0:
		return ir.NoType
	case laneSize(f, t) == lane:
		return t
	case elem == ir.Half || elem == ir.BFloat:
		return f.VectorType(elem, int(size/lane))
	case laneSize(f, t) > 0:
		return f.VectorType(intOfSize(f, lane), int(size/lane))
	}
	return ir.NoType
}

// combine adds a part to an integer, or to none, in which its bits are clear.
func (b *bitBuilder) combine(whole ir.Value, pt part, t ir.Type) ir.Value {
	bits := b.Cast(ir.ZExt, b.extract(pt.value, 0, intOfSize(b.F, b.size(pt.value))), t)
	if pt.offset > 0 {
		bits = b.Emit(ir.Inst{Op: ir.Shl, Type: t, Flags: ir.NoUnsignedWrap}, bits, b.F.Int(t, 8*pt.offset))
	}
	if whole == ir.NoValue {
		return bits
	}
	return b.Emit(ir.Inst{Op: ir.Or, Type: t, Flags: ir.Disjoint}, whole, bits)
}

// insert returns a word with a part of it replaced.
func (b *bitBuilder) insert(old ir.Value, pt part) ir.Value {
	f, t, size := b.F, b.F.Type(old), b.size(pt.value)
	if f.IsUndef(pt.value) {
		return old
	}
	var whole ir.Value
	if lane := laneSize(f, t); lane == size && pt.offset%lane == 0 {
		whole = b.Insert(old, b.extract(pt.value, 0, f.Elem(t)), int(pt.offset/lane))
	} else {
		word := intOfSize(f, f.StoreSize(t))
		if !f.IsUndef(old) {
			whole = b.BinaryInt(ir.And, b.extract(old, 0, word), ^((1<<(8*size) - 1) << (8 * pt.offset)))
		}
		whole = b.convert(b.combine(whole, pt, word), t)
	}
	b.parts = append(b.parts, pt)
	return b.remember(whole, len(b.parts)-1, old)
}

// repeat returns the value of type t whose every byte is fill.
func (b *bitBuilder) repeat(fill ir.Value, t ir.Type) ir.Value {
	f, size := b.F, int(b.F.StoreSize(t))
	if f.IsZero(fill) {
		return f.Zero(t)
	}
	word := intOfSize(f, int64(size))
	ones := f.FromBytes(word, strings.Repeat("\x01", size))
	return b.convert(b.Binary(ir.Mul, b.Cast(ir.ZExt, fill, word), ones), t)
}
