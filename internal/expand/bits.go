package expand

import (
	"slices"

	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/ir"
)

// The rules here bring bit operations of any width down to i32 and i64.

// registers returns x, zero-extended, as one i32 or as i64 words.
func registers(b *lower.Builder, x ir.Value) []ir.Value {
	if b.Width(x) <= 32 {
		return []ir.Value{b.Convert(x, ir.I32, false)}
	}
	return b.Words(x, false)
}

func countOnes(b *lower.Builder, v ir.Value) ir.Value {
	count := b.F.Zero(ir.I32)
	for _, word := range registers(b, b.F.Arg(v, 0)) {
		count = b.Add(count, b.Convert(b.Apply(ir.CtPop, word), ir.I32, false))
	}
	return b.Convert(count, b.F.Type(v), false)
}

func countLeadingZeros(b *lower.Builder, v ir.Value) ir.Value {
	return b.Convert(b.LeadingZeros(b.F.Arg(v, 0)), b.F.Type(v), false)
}

func countTrailingZeros(b *lower.Builder, v ir.Value) ir.Value {
	words := registers(b, b.F.Arg(v, 0))
	last, each := len(words)-1, b.Width(words[0])
	if used := b.Width(v) % each; used != 0 { // a bit just past the width stops the count
		words[last] = b.BinaryInt(ir.Or, words[last], 1<<used)
	}
	var count ir.Value
	for i, word := range slices.Backward(words) {
		own := b.BinaryInt(ir.Add, b.Convert(b.Apply(ir.Cttz, word, ir.False), ir.I32, false), int64(i*each))
		if i < last {
			own = b.Select(b.CompareInt(ir.NE, word, 0), own, count)
		}
		count = own
	}
	return b.Convert(count, b.F.Type(v), false)
}

// reverse does llvm.bswap or llvm.bitreverse on whole registers, and shifts their padding out.
func reverse(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	words := registers(b, f.Arg(v, 0))
	for i, word := range words {
		words[i] = b.Apply(f.Intrinsic(v), word)
	}
	slices.Reverse(words)
	whole := words[0]
	if len(words) > 1 {
		whole = b.FromWords(lower.Holder(f, b.Width(v)), words)
	}
	return b.Convert(b.Shift(ir.LShr, whole, b.Width(whole)-b.Width(v)), f.Type(v), false)
}

func funnelShift(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	high, low, bits, left := f.Arg(v, 0), f.Arg(v, 1), b.Width(v), f.Intrinsic(v) == ir.FShl
	by := reduceAmount(b, f.Arg(v, 2))
	switch n, known := f.UintValue(by); {
	case known && n == 0:
		return lower.Pick(left, high, low)
	case known:
		up := lower.Pick(left, int(n), bits-int(n))
		return b.Or(b.Shift(ir.Shl, high, up), b.Shift(ir.LShr, low, bits-up))
	case bits <= 16:
		both := b.Or(b.Shift(ir.Shl, b.Convert(high, ir.I32, false), bits), b.Convert(low, ir.I32, false))
		if left {
			by = b.Sub(b.Like(by, int64(bits)), by)
		}
		return b.Convert(b.ShiftBy(ir.LShr, both, by), f.Type(v), false)
	}
	rest := b.Sub(b.Like(by, int64(bits-1)), by) // the other shift is in two steps, as it may be by the whole width
	if left {
		return b.Or(b.ShiftBy(ir.Shl, high, by), b.ShiftBy(ir.LShr, b.Shift(ir.LShr, low, 1), rest))
	}
	return b.Or(b.ShiftBy(ir.Shl, b.Shift(ir.Shl, high, 1), rest), b.ShiftBy(ir.LShr, low, by))
}

// reduceAmount returns an integer modulo its own width, as an i32.
func reduceAmount(b *lower.Builder, by ir.Value) ir.Value {
	f, bits := b.F, b.Width(by)
	switch {
	case bits == 1:
		return f.Zero(ir.I32)
	case f.Op(by) == ir.ConstInt:
		n := f.BigValue(by, false)
		return f.BigInt(ir.I32, n.Mod(n, f.BigValue(f.Int(ir.I32, int64(bits)), false)))
	case bits&(bits-1) == 0:
		return b.BinaryInt(ir.And, b.Convert(by, ir.I32, false), int64(bits-1))
	}
	return b.Convert(b.BinaryInt(ir.URem, by, int64(bits)), ir.I32, false)
}

// carrylessMultiply takes one round for each bit of the second operand, up to its highest.
func carrylessMultiply(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	x, y, product := f.Arg(v, 0), f.Arg(v, 1), b.Like(v, 0)
	if b.Width(v) == 1 {
		return b.And(x, y)
	}
	y = b.Freeze(y)
	b.Loop(func() ir.Value {
		product = b.Select(b.Convert(y, ir.I1, false), b.Xor(product, x), product)
		x, y = b.Shift(ir.Shl, x, 1), b.Shift(ir.LShr, y, 1)
		return b.CompareInt(ir.NE, y, 0)
	}, &x, &y, &product)
	return product
}
