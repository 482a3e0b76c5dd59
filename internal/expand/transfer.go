package expand

import (
	"math/bits"

	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

const (
	widestAccess = 16 // bytes
	// maxStraight is the number of accesses past which a transfer is a loop.
	maxStraight = 32
	// batchBytes is how much a copy loads before it stores, to overlap latencies at a bounded cost in registers.
	batchBytes = 64
	// loopAccesses is the most that one round of a loop over a known length stores.
	loopAccesses = 8
	// maxHeldBytes is the size up to which a memmove loads everything before it stores.
	maxHeldBytes = 128
)

// transfer is a memcpy, memmove or memset that is being written out.
type transfer struct {
	*lower.Builder
	to, from           ir.Value // from is NoValue for a memset
	toAlign, fromAlign ir.Align
	fills              [5]ir.Value // what a memset stores, by the logarithm of its size
	flags              ir.Flags
	scopes             ir.Attachments // what the call said of aliasing
}

// transferMemory writes out a memcpy, memmove or memset with the widest accesses that the
// alignment allows: in a straight line if it is small, and otherwise as a loop.
func transferMemory(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	id := f.Intrinsic(v)
	t := transfer{Builder: b, to: f.Arg(v, 0), toAlign: knownAlign(b, v, 0), flags: volatility(f, v)}
	for _, a := range f.Attached(v) {
		if a.Kind == ir.AttachAliasScope || a.Kind == ir.AttachNoAlias {
			t.scopes = append(t.scopes, a)
		}
	}
	unit := min(t.toAlign.Bytes(), widestAccess)
	if id == ir.MemSet || id == ir.MemSetInline {
		t.fills[0] = f.Arg(v, 1)
	} else {
		t.from, t.fromAlign = f.Arg(v, 1), knownAlign(b, v, 1)
		unit = min(unit, t.fromAlign.Bytes())
	}
	length := b.Convert(f.Arg(v, 2), f.IndexType(f.Type(t.to)), false)
	overlaps := id == ir.MemMove && mayOverlap(f.Space(f.Type(t.to)), f.Space(f.Type(t.from)))
	size, known := f.UintValue(length)
	switch small := known && size/uint64(unit) <= maxStraight; {
	case small && !overlaps:
		t.straight(t.Like(length, 0), int64(size), unit, batchBytes)
	case small && size <= maxHeldBytes:
		t.straight(t.Like(length, 0), int64(size), unit, maxHeldBytes)
	case overlaps:
		t.eitherWay(length, t.divisor(length, unit))
	default:
		t.forwards(length, unit)
	}
	return ir.NoValue
}

func mayOverlap(a, b ir.AddrSpace) bool {
	if a == nvvm.Generic || b == nvvm.Generic {
		return true
	}
	within, certain := nvvm.Within(a, b)
	around, alsoCertain := nvvm.Within(b, a)
	return within || around || !certain || !alsoCertain
}

// straight transfers size bytes from an offset, which is a multiple of unit. It loads batch bytes at a time.
func (t *transfer) straight(offset ir.Value, size, unit, batch int64) {
	type piece struct {
		place int64
		value ir.Value
	}
	if size == 0 {
		return
	}
	known, isConstant := t.F.IntValue(offset)
	if !isConstant {
		known = unit
	}
	to, toAlign := t.at(t.to, offset), t.toAlign.At(known)
	from, fromAlign := t.at(t.from, offset), t.fromAlign.At(known)
	pieces := make([]piece, 0, maxStraight)
	for place := int64(0); place < size; {
		for unit > size-place {
			unit /= 2
		}
		pieces = append(pieces, piece{place, t.fetch(t.at(from, t.Like(offset, place)), fromAlign.At(place), unit)})
		if place += unit; place == size || place-pieces[0].place >= batch {
			for _, p := range pieces {
				t.mark(t.Store(p.value, t.Offset(to, p.place), toAlign.At(p.place)))
			}
			pieces = pieces[:0]
		}
	}
}

// at returns the address at an offset from base, or NoValue for the source of a memset.
func (t *transfer) at(base, offset ir.Value) ir.Value {
	if base == ir.NoValue || t.F.IsZero(offset) {
		return base
	}
	return t.GEP(ir.InBounds, ir.I8, base, t.Convert(offset, t.F.IndexType(t.F.Type(base)), false))
}

// forwards transfers as many whole rounds of a loop as there are, and then the rest.
func (t *transfer) forwards(length ir.Value, unit int64) {
	zero := t.Like(length, 0)
	if size, known := t.F.IntValue(length); known {
		round := min(unit*loopAccesses, batchBytes)
		whole := t.Like(length, size&-round)
		t.loop(zero, whole, t.Like(length, round), round, unit, t.RolledLoop)
		t.straight(whole, size&(round-1), unit, batchBytes)
		return
	}
	if t.divisor(length, unit) == unit {
		t.loop(zero, length, t.Like(length, unit), unit, unit, t.Loop)
		return
	}
	whole := t.BinaryInt(ir.And, length, -unit)
	t.loop(zero, whole, t.Like(length, unit), unit, unit, t.Loop)
	t.loop(whole, length, t.Like(length, 1), 1, 1, t.RolledLoop)
}

// eitherWay moves a whole number of units, from the end if the destination is the higher.
func (t *transfer) eitherWay(length ir.Value, unit int64) {
	to, from := t.to, t.from
	if t.F.Type(to) != t.F.Type(from) {
		to, from = t.Cast(ir.AddrSpaceCast, to, ir.Ptr), t.Cast(ir.AddrSpaceCast, from, ir.Ptr)
	}
	backwards, back := t.Freeze(t.Compare(ir.UGT, to, from)), t.Like(length, -unit)
	start := t.Select(backwards, t.Add(length, back), t.Like(length, 0))
	t.loop(start, t.Select(backwards, back, length), t.Select(backwards, back, t.Like(length, unit)), unit, unit, t.Loop)
}

// loop transfers size bytes at each offset from start up to, but not at, end. It is made by
// repeat, which is Loop or RolledLoop.
func (t *transfer) loop(start, end, step ir.Value, size, unit int64, repeat func(func() ir.Value, ...*ir.Value)) {
	f := t.F
	if t.from == ir.NoValue {
		t.fill(unit) // once, outside the loop
	}
	runs := ir.Bool(start != end)
	if f.Op(start) != ir.ConstInt || f.Op(end) != ir.ConstInt {
		runs = t.Compare(ir.NE, end, start)
	}
	t.If(runs, ir.NoValue, func() ir.Value {
		offset := start
		repeat(func() ir.Value {
			t.straight(offset, size, unit, size)
			offset = t.Add(offset, step)
			return t.Compare(ir.NE, offset, end)
		}, &offset)
		return ir.NoValue
	})
}

// fetch returns the next bytes to store, which for a copy are at address.
func (t *transfer) fetch(address ir.Value, align ir.Align, size int64) ir.Value {
	if t.from == ir.NoValue {
		return t.fill(size)
	}
	unit := t.F.IntType(int(8 * min(size, 8)))
	if size == widestAccess {
		unit = t.F.VectorType(ir.I32, widestAccess/4)
	}
	return t.mark(t.Load(unit, address, align))
}

// fill returns size copies of a memset's byte.
func (t *transfer) fill(size int64) ir.Value {
	const ones = 0x0101010101010101
	f, made := t.F, &t.fills[bits.TrailingZeros64(uint64(size))]
	switch n, known := f.UintValue(t.fills[0]); {
	case *made != ir.NoValue:
	case size == widestAccess || size == 8 && !known:
		*made = t.Splat(t.fill(4), int(size/4))
	case known:
		*made = f.Int(f.IntType(int(8*size)), int64(n*ones))
	default:
		*made = t.BinaryInt(ir.Mul, t.Convert(t.fills[0], f.IntType(int(8*size)), false), ones)
	}
	return *made
}

func (t *transfer) mark(access ir.Value) ir.Value {
	t.F.Edit(access).Flags = t.flags
	if t.scopes != nil {
		t.F.SetAttached(access, t.scopes)
	}
	return access
}

// fillPattern stores a value of any type a number of times.
func fillPattern(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	to, pattern, t := f.Arg(v, 0), f.Arg(v, 1), f.Type(f.Arg(v, 1))
	count := b.Convert(f.Arg(v, 2), f.IndexType(f.Type(to)), false)
	return b.If(b.CompareInt(ir.NE, count, 0), ir.NoValue, func() ir.Value {
		i := b.Like(count, 0)
		b.Loop(func() ir.Value {
			store := b.Store(pattern, b.GEP(ir.InBounds, t, to, i), knownAlign(b, v, 0).At(f.SizeOf(t)))
			f.Edit(store).Flags = volatility(f, v)
			i = b.BinaryInt(ir.Add, i, 1)
			return b.Compare(ir.NE, i, count)
		}, &i)
		return ir.NoValue
	})
}

func volatility(f *ir.Func, call ir.Value) ir.Flags {
	return lower.Pick(f.Arg(call, 3) == ir.True, ir.Volatile, 0)
}

// knownAlign returns what is known of the alignment of argument i.
func knownAlign(b *lower.Builder, call ir.Value, i int) ir.Align {
	return max(b.F.ArgAlign(call, i), b.Values.Align(b.F.Arg(call, i)))
}

// divisor returns the greatest power of two, up to unit, that is known to divide a length.
func (t *transfer) divisor(length ir.Value, unit int64) int64 {
	return 1 << min(t.Values.Of(length).TrailingZeros(), bits.TrailingZeros64(uint64(unit)))
}
