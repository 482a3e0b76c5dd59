package lower

import "github.com/llptx/llptx/ir"

// WordBits is the width of the widest register.
const WordBits = 64

// IsWide reports whether t is an integer wider than a register, or a vector of such.
func IsWide(f *ir.Func, t ir.Type) bool {
	if t <= ir.Token {
		return t == ir.I128
	}
	t = f.Scalar(t)
	return f.Kind(t) == ir.IntKind && f.Bits(t) > WordBits
}

// Holder returns the narrowest of i32, i64 and the multiples of 64 bits that has at least bits.
func Holder(f *ir.Func, bits int) ir.Type {
	if bits <= 32 {
		return ir.I32
	}
	return f.IntType((bits + WordBits - 1) &^ (WordBits - 1))
}

// Words extends an integer to a whole number of i64 words and returns them, the lowest first.
func (b *Builder) Words(x ir.Value, signed bool) []ir.Value {
	f := b.F
	words := make([]ir.Value, (b.Width(x)+WordBits-1)/WordBits)
	if op := f.Op(x); op == ir.ZExt || op == ir.SExt && (signed || b.Width(x)%WordBits == 0) {
		x, signed = f.Arg(x, 0), op == ir.SExt
	}
	n := (b.Width(x) + WordBits - 1) / WordBits
	switch x = b.Convert(x, f.IntType(n*WordBits), signed); {
	case n == 1:
		words[0] = x
	case f.Op(x) == ir.ConstInt:
		data := string(f.AppendBytes(nil, x))
		for i := range n {
			words[i] = f.FromBytes(ir.I64, data[8*i:8*i+8])
		}
	default:
		copy(words, b.Lanes(b.Cast(ir.BitCast, x, f.VectorType(ir.I64, n))))
	}
	if n < len(words) {
		fill := b.Fill(words[n-1], signed)
		for i := n; i < len(words); i++ {
			words[i] = fill
		}
	}
	return words
}

// Fill returns the word that extends an integer whose highest word is top.
func (b *Builder) Fill(top ir.Value, signed bool) ir.Value {
	if signed {
		return b.Shift(ir.AShr, top, WordBits-1)
	}
	return b.Like(top, 0)
}

// FromWords is the inverse of [Builder.Words].
func (b *Builder) FromWords(t ir.Type, words []ir.Value) ir.Value {
	whole := b.Gather(b.F.VectorType(ir.I64, len(words)), words)
	return b.Convert(b.AsInt(whole), t, false)
}

// LeadingZeros returns, as an i32, the number of zeros above the highest set bit of an integer.
func (b *Builder) LeadingZeros(x ir.Value) ir.Value {
	bits := b.Width(x)
	if bits <= 32 {
		return b.BinaryInt(ir.Add, b.Apply(ir.Ctlz, b.Convert(x, ir.I32, false), ir.False), int64(bits-32))
	}
	var count ir.Value
	for i, word := range b.Words(x, false) {
		if i > 0 && word.IsConst() && b.F.IsZero(word) {
			continue
		}
		own := b.Convert(b.Apply(ir.Ctlz, word, ir.False), ir.I32, false)
		own = b.BinaryInt(ir.Add, own, int64(bits-(i+1)*WordBits))
		if i > 0 {
			own = b.Select(b.CompareInt(ir.NE, word, 0), own, count)
		}
		count = own
	}
	return count
}
