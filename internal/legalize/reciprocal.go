package legalize

import (
	"math/big"
	"math/bits"

	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/ir"
)

// maxReciprocalBits is the width past which the product takes more code than a loop is worth.
const maxReciprocalBits = 256

// divideByConstant multiplies by a fixed-point reciprocal, after Granlund and Montgomery,
// "Division by Invariant Integers using Multiplication".
//
//	%q = udiv i32 %x, 10  ; becomes mulhi(%x, 0xCCCCCCCD) >> 3
func divideByConstant(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	op, t, x := f.Op(v), f.Type(v), f.Arg(v, 0)
	signed := isSigned(op)
	d := f.BigValue(f.Arg(v, 1), signed)
	negative := d.Sign() < 0
	d.Abs(d)
	switch {
	case op == ir.URem && isPowerOfTwo(d):
		return b.And(x, f.BigInt(t, d.Sub(d, big.NewInt(1))))
	case f.Bits(t) > maxReciprocalBits && !isPowerOfTwo(d):
		return longDivision(b, v)
	}

	var q ir.Value
	switch used := usedBits(b, x); {
	case f.Flags(v).Has(ir.Exact):
		q = exactQuotient(b, x, d, signed)
	case signed && used == f.Bits(t):
		q = signedQuotient(b, b.Convert(x, lower.Holder(f, f.Bits(t)), true), d)
	default:
		q = unsignedQuotient(b, b.Convert(x, lower.Holder(f, f.Bits(t)), false), d, used)
	}
	switch q = b.Convert(q, t, false); {
	case isRemainder(op) && isPowerOfTwo(d):
		return b.Sub(x, b.Shift(ir.Shl, q, d.BitLen()-1))
	case isRemainder(op): // whose sign does not depend on the divisor's
		return b.Add(x, b.Mul(q, f.BigInt(t, d.Neg(d))))
	case negative:
		return b.Neg(q)
	}
	return q
}

// usedBits returns a number of bits that holds x as an unsigned number.
func usedBits(b *lower.Builder, x ir.Value) int {
	if b.Width(x) > lower.WordBits {
		return b.Width(x)
	}
	_, greatest := b.Values.Of(x).Unsigned(b.Width(x))
	return bits.Len64(greatest)
}

func isPowerOfTwo(d *big.Int) bool { return int(d.TrailingZeroBits()) == d.BitLen()-1 }

// exactQuotient divides a multiple of d, by multiplying with the inverse of its odd part.
func exactQuotient(b *lower.Builder, x ir.Value, d *big.Int, signed bool) ir.Value {
	twos := d.TrailingZeroBits()
	x = b.Shift(lower.Pick(signed, ir.AShr, ir.LShr), x, int(twos))
	if isPowerOfTwo(d) {
		return x
	}
	odd := new(big.Int).Rsh(d, twos)
	return b.Mul(x, b.F.BigInt(b.F.Type(x), odd.ModInverse(odd, lower.PowerOfTwo(b.Width(x)))))
}

// reciprocal returns 2^scale / d rounded up, and whether x * that >> scale is x / d for every x
// below 2^used: the error of rounding, times x, must stay below one part in d.
func reciprocal(d *big.Int, scale, used int) (m *big.Int, exact bool) {
	m, rest := new(big.Int).QuoRem(lower.PowerOfTwo(scale), d, new(big.Int))
	return m.Add(m, big.NewInt(1)), rest.Sub(d, rest).Cmp(lower.PowerOfTwo(scale-used)) <= 0
}

// unsignedQuotient divides an x that is below 2^used.
func unsignedQuotient(b *lower.Builder, x ir.Value, d *big.Int, used int) ir.Value {
	t, width, log := b.F.Type(x), b.Width(x), d.BitLen()-1
	if isPowerOfTwo(d) {
		return b.Shift(ir.LShr, x, log)
	}
	if log == width-1 {
		return b.Convert(b.Compare(ir.UGE, x, b.F.BigInt(t, d)), t, false)
	}
	for _, shift := range [...]int{0, log} {
		if m, exact := reciprocal(d, width+shift, used); exact {
			return b.Shift(ir.LShr, b.MulHigh(x, b.F.BigInt(t, m), false), shift)
		}
	}
	if twos := int(d.TrailingZeroBits()); twos > 0 {
		return unsignedQuotient(b, b.Shift(ir.LShr, x, twos), new(big.Int).Rsh(d, uint(twos)), used-twos)
	}
	// The reciprocal needs one bit more than x has. That bit adds x, halved so as not to overflow.
	m, _ := reciprocal(d, width+log+1, used)
	high := b.MulHigh(x, b.F.BigInt(t, m), false)
	return b.Shift(ir.LShr, b.Add(b.Shift(ir.LShr, b.Sub(x, high), 1), high), log)
}

// signedQuotient divides by a positive d, rounding towards zero.
func signedQuotient(b *lower.Builder, x ir.Value, d *big.Int) ir.Value {
	width, log := b.Width(x), d.BitLen()-1
	if log == 0 {
		return x
	}
	if isPowerOfTwo(d) {
		sign := b.Shift(ir.AShr, x, lower.Pick(log == 1, 0, width-1))
		return b.Shift(ir.AShr, b.Add(x, b.Shift(ir.LShr, sign, width-log)), log)
	}
	var m *big.Int
	var shift int
	for _, shift = range [...]int{0, log - 1, log} { // the last is always exact
		var exact bool
		if m, exact = reciprocal(d, width+shift, width-1); exact {
			break
		}
	}
	high := b.MulHigh(x, b.F.BigInt(b.F.Type(x), m), true)
	if m.BitLen() == width { // it was read as negative
		high = b.Add(high, x)
	}
	return b.Add(b.Shift(ir.AShr, high, shift), b.Shift(ir.LShr, high, width-1))
}
