package simplify

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

// divide simplifies divisions and remainders. The GPU has no instruction for either, so
// each that goes, or becomes narrower or unsigned, saves many.
func (s *simplifier) divide(e term, width int) ir.Value {
	f := s.f
	signed, quotient := e.op == ir.SDiv || e.op == ir.SRem, e.op == ir.UDiv || e.op == ir.SDiv
	a, b := s.bounds(e.x), s.bounds(e.y)
	switch {
	case width == 1 && quotient:
		return e.x
	case width == 1:
		return f.Zero(e.t)
	case signed && a.NonNegative() && b.NonNegative():
		if quotient {
			return s.binary(ir.UDiv, e.flags, e.x, e.y)
		}
		return s.binary(ir.URem, e.flags, e.x, e.y)
	case !signed && s.facts.Decide(ir.ULT, e.x, e.y) == ir.True:
		if quotient {
			return f.Zero(e.t)
		}
		return e.x
	}
	if with := s.divideProduct(e, signed, quotient, width); with != ir.NoValue {
		return with
	}
	if with := s.divideByPower(e, width); with != ir.NoValue {
		return with
	}
	// One bit is spare in the signed case, since the least integer divided by -1 overflows.
	if width > registerBits && (signed && a.FitsSigned(registerBits) && a.Min > -1<<31 && b.FitsSigned(registerBits) ||
		!signed && a.FitsUnsigned(registerBits) && b.FitsUnsigned(registerBits)) {
		narrow := f.WithScalar(e.t, ir.I32)
		return s.cast(extension(signed), s.binary(e.op, e.flags, s.cast(ir.Trunc, e.x, narrow), s.cast(ir.Trunc, e.y, narrow)), e.t)
	}
	return ir.NoValue
}

// divideProduct cancels the divisor against the dividend.
func (s *simplifier) divideProduct(e term, signed, quotient bool, width int) ir.Value {
	x, flag := s.product(e.x), wrapFlag(signed)
	exact, positive := x.op == ir.Mul && x.flags.Has(flag), e.hasConst && x.hasConst && e.c > 0 && x.c > 0
	switch {
	case exact && !quotient && (x.other(e.y) != ir.NoValue || positive && x.c%e.c == 0):
		return s.f.Zero(e.t)
	case exact && quotient && positive && x.c%e.c == 0:
		return s.withInt(ir.Mul, flag, x.x, x.c/e.c)
	case exact && quotient && positive && e.c%x.c == 0:
		return s.withInt(e.op, e.flags, x.x, e.c/x.c)
	case exact && quotient:
		return x.other(e.y)
	case x.op == e.op && quotient && positive && exactWrap(ir.Mul, x.c, e.c, width).Has(nsw):
		return s.withInt(e.op, 0, x.x, x.c*e.c)
	case x.op == e.op && !quotient && (x.y == e.y || positive && x.c%e.c == 0):
		return s.binary(e.op, 0, x.x, e.y)
	}
	return ir.NoValue
}

// divideByPower shifts or masks for a divisor that is a power of two.
func (s *simplifier) divideByPower(e term, width int) ir.Value {
	k, isPower := log2(e.c, width)
	switch y := s.term(e.y); {
	case e.hasConst && e.c == -1 && e.op == ir.SDiv:
		return s.negate(e.x)
	case e.hasConst && e.c == -1 && e.op == ir.SRem:
		return s.f.Zero(e.t)
	case y.op == ir.Shl && s.isInt(y.x, 1) && e.op == ir.UDiv:
		return s.binary(ir.LShr, e.flags, e.x, y.y)
	case e.op == ir.URem && s.isPowerOfTwo(e.y, powerDepth):
		return s.binary(ir.And, 0, e.x, s.withInt(ir.Add, 0, e.y, -1))
	case e.op == ir.UDiv && !e.y.IsConst() && s.isPowerOfTwo(e.y, powerDepth):
		return s.binary(ir.LShr, e.flags, e.x, s.intrinsic(ir.Cttz, e.y, ir.True))
	case !e.hasConst || !isPower:
	case e.op == ir.UDiv:
		return s.withInt(ir.LShr, e.flags, e.x, k)
	case e.c > 0 && (e.flags.Has(ir.Exact) || int64(s.bounds(e.x).TrailingZeros()) >= k):
		if e.op == ir.SRem {
			return s.f.Zero(e.t)
		}
		return s.withInt(ir.AShr, ir.Exact, e.x, k)
	}
	return ir.NoValue
}

// powerDepth bounds the operations that are followed to show that a value is a power of two.
const powerDepth = 4

// isPowerOfTwo reports whether v has at most one bit set, as has the stride of a reduction or an FFT:
//
//	for (s = 1; s < n; s *= 2) ... tid % (2 * s)
func (s *simplifier) isPowerOfTwo(v ir.Value, depth int) bool {
	if possible := ^s.facts.Of(v).Zero & analysis.LowBits(s.laneBits(v)); possible&(possible-1) == 0 || depth == 0 {
		return possible&(possible-1) == 0
	}
	switch e := s.term(v); {
	case movesBits(e), e.op == ir.ZExt:
		return s.isPowerOfTwo(e.x, depth-1)
	case e.op == ir.Phi && len(s.f.Args(v)) == 2:
		isPower := func(arg ir.Value) bool {
			step := s.term(arg)
			return movesBits(step) && step.x == v || s.isPowerOfTwo(arg, depth-1)
		}
		return isPower(e.x) && isPower(e.y)
	}
	return false
}

// movesBits reports whether e shifts its first operand, and brings in zeros.
func movesBits(e term) bool {
	return e.op == ir.Shl || e.op == ir.LShr || (e.is(ir.Mul) || e.is(ir.UDiv)) && e.c == 2
}

// floorDivision finds the corrections that make a quotient or remainder round down, as Python's
// do. By a power of two, that is a plain shift or mask:
//
//	r = x % 16; r < 0 ? r + 16 : r  ; becomes x & 15
func (s *simplifier) floorDivision(test term, ifNegative, otherwise ir.Value) ir.Value {
	remainder, minusOne := s.term(test.x), s.isInt(test.y, -1)
	switch odd := remainder.c == 2 && minusOne; { // only one remainder by 2 is negative
	case test.pred == ir.SGT && minusOne, test.pred == ir.NE && odd:
		ifNegative, otherwise = otherwise, ifNegative
	case test.pred == ir.SLT && s.isInt(test.y, 0), test.pred == ir.EQ && odd:
	default:
		return ir.NoValue
	}
	corrected, plain := s.term(ifNegative), s.term(otherwise)
	k, isPower := log2(remainder.c, 64)
	switch {
	case !remainder.is(ir.SRem) || remainder.c < 0 || !isPower || !corrected.is(ir.Add) || corrected.x != otherwise:
	case otherwise == remainder.v && corrected.c == remainder.c:
		return s.withInt(ir.And, 0, remainder.x, remainder.c-1)
	case plain.op == ir.SDiv && plain.x == remainder.x && plain.y == remainder.y && corrected.c == -1:
		return s.withInt(ir.AShr, 0, remainder.x, k)
	}
	return ir.NoValue
}
