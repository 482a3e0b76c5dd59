package simplify

import (
	"math/bits"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/ir"
)

// Integers of any width are followed back a byte or a bit at a time. That undoes the packing
// that splitting a struct or passing it in a register leaves, and finds reversals:
//
//	zext (trunc x) | zext (trunc (x >> 16)) << 16  ; becomes x

// The most pieces in a value that is followed, and the most operations looked at for each.
const (
	maxPieces     = 64
	maxTraceSteps = 256
)

// origin is the piece of a value that starts at a bit. Without a value, it is all zero.
type origin struct {
	value ir.Value
	at    int
}

// tracer finds the origin of one piece of a result.
type tracer struct {
	*simplifier
	result      ir.Type
	place, size int // of the piece in the result
	steps       int
}

// trace follows a piece back for as long as it is only moved. It stops early at a value that
// could be the result as it stands.
func (t *tracer) trace(o origin) origin {
	f := t.f
	for ; t.steps > 0 && o.value != ir.NoValue; t.steps-- {
		op := f.Op(o.value)
		if op == ir.ConstInt && t.onesIn(o) == 0 {
			return origin{}
		}
		next, ok := t.step(o)
		if !ok {
			break
		}
		shiftsOrMasks := ir.Shl <= op && op <= ir.And // an "or" has traced its operands to their ends
		if o = next; op == ir.Or || !shiftsOrMasks && o.at == t.place && f.Type(o.value) == t.result {
			break
		}
	}
	return o
}

// onesIn counts the set bits in a piece of a constant.
func (t *tracer) onesIn(o origin) int {
	word, small := t.f.UintValue(o.value)
	word >>= o.at
	if !small {
		wide := t.f.BigValue(o.value, false)
		word = 0
		for i := range t.size {
			word |= uint64(wide.Bit(o.at+i)) << i
		}
	}
	return bits.OnesCount64(word & analysis.LowBits(t.size))
}

// step returns where the operation that makes a piece takes it from, if it only moves it.
func (t *tracer) step(o origin) (origin, bool) {
	f, e := t.f, t.term(o.value)
	if f.Kind(e.t) == ir.VectorKind {
		width := t.laneBits(e.v)
		if lane := fold.Member(f, e.v, o.at/width); lane != ir.NoValue || e.op != ir.BitCast {
			return origin{lane, o.at % width}, lane != ir.NoValue && o.at%width+t.size <= width
		}
	}
	switch e.op {
	case ir.Trunc, ir.ZExt, ir.SExt, ir.BitCast:
		return t.within(e.x, o.at, e.op == ir.ZExt)
	case ir.Shl, ir.LShr, ir.AShr:
		amount, ok := f.UintValue(e.y)
		if !ok || amount >= uint64(f.Bits(e.t)) {
			break
		} else if e.op == ir.Shl {
			return t.within(e.x, o.at-int(amount), true)
		}
		return t.within(e.x, o.at+int(amount), e.op == ir.LShr)
	case ir.And:
		if f.Op(e.y) == ir.ConstInt {
			ones := t.onesIn(origin{e.y, o.at})
			return origin{when(ones != 0, e.x), o.at}, ones == 0 || ones == t.size
		}
	case ir.Or:
		if !t.joins(e.v) {
			break
		}
		t.steps--
		y := t.trace(origin{e.y, o.at})
		x := t.trace(origin{e.x, o.at})
		if x.value == ir.NoValue {
			return y, true
		}
		return x, y.value == ir.NoValue
	}
	return o, false
}

// within returns the piece of v at a bit, which is zero if it lies outside v and zeros fill that.
func (t *tracer) within(v ir.Value, at int, fillsZeros bool) (origin, bool) {
	width := t.f.Bits(t.f.Type(v))
	if at+t.size <= 0 || at >= width {
		return origin{}, fillsZeros
	}
	return origin{v, at}, at >= 0 && at+t.size <= width
}

// gather returns the one value of the width of t whose pieces, in order or reversed, are the
// bits of v from start on.
func (s *simplifier) gather(v ir.Value, start int, t ir.Type, size int) (source ir.Value, reversed bool) {
	f := s.f
	width := f.Bits(t)
	if width%size != 0 || width/size > maxPieces {
		return ir.NoValue, false
	}
	for place := 0; place < width; place += size {
		tr := tracer{s, t, place, size, maxTraceSteps}
		o, want := tr.trace(origin{v, start + place}), place
		if place == 0 {
			source, reversed = o.value, o.at != 0
		}
		if reversed {
			want = width - size - place
		}
		if o != (origin{source, want}) || source == ir.NoValue || source == v || f.Bits(f.Type(source)) != width {
			return ir.NoValue, false
		}
	}
	return source, reversed
}

// fieldAt returns a simpler way to the integer of type t that starts at a bit of v, or NoValue.
func (s *simplifier) fieldAt(v ir.Value, start int, t ir.Type) ir.Value {
	f := s.f
	if f.Kind(t) != ir.IntKind {
		return ir.NoValue
	}
	id := ir.BSwap
	source, reversed := s.gather(v, start, t, 8)
	if source == ir.NoValue && (f.Op(v) == ir.Or || f.Bits(t)%8 != 0) {
		id = ir.BitReverse
		source, reversed = s.gather(v, start, t, 1)
	}
	switch {
	case source == ir.NoValue || reversed && id == ir.BSwap && f.Bits(t)%16 != 0:
		return ir.NoValue
	case reversed:
		return s.intrinsic(id, s.cast(ir.BitCast, source, t))
	}
	return s.cast(ir.BitCast, source, t)
}

// joins reports whether an "or" may be putting pieces side by side. Wide integers have no bounds to prove it.
func (s *simplifier) joins(or ir.Value) bool {
	return s.f.Flags(or).Has(ir.Disjoint) || s.width(s.f.Type(or)) == 0
}

// rejoin simplifies the last "or" of those that put a value together.
func (s *simplifier) rejoin(e term) ir.Value {
	if e.op != ir.Or || !s.joins(e.v) || s.f.Op(s.f.OnlyUser(e.v)) == ir.Or {
		return ir.NoValue
	}
	return s.fieldAt(e.v, 0, e.t)
}
