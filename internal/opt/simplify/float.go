package simplify

import (
	"math"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// float returns the number that v is, or repeats.
func (s *simplifier) float(v ir.Value) (float64, bool) { return s.f.FloatValue(s.f.SplatValue(v)) }

// floatNegated returns x for "fneg x", and otherwise NoValue.
func (s *simplifier) floatNegated(v ir.Value) ir.Value {
	if s.f.Op(v) == ir.FNeg {
		return s.f.Arg(v, 0)
	}
	return ir.NoValue
}

func (s *simplifier) floatNegate(flags ir.Flags, x ir.Value) ir.Value {
	return s.emit(ir.Inst{Op: ir.FNeg, Type: s.f.Type(x), Flags: flags}, x)
}

// floatArithmetic applies the rules that are exact, and those that the flags allow. A strictfp
// function has only constrained intrinsics, which no rule touches.
func (s *simplifier) floatArithmetic(e term) ir.Value {
	if c, ok := s.float(e.y); ok && e.op != ir.FRem {
		return s.floatConstant(e, c)
	}
	x, y := s.floatNegated(e.x), s.floatNegated(e.y)
	switch c, ok := s.float(e.x); {
	case e.op == ir.FSub && ok && c == 0 && (math.Signbit(c) || e.flags.Has(ir.NoSignedZeros)):
		return s.floatNegate(e.flags, e.y)
	case e.op == ir.FSub && e.x == e.y && e.flags.Has(ir.NoNaNs):
		return s.f.Zero(e.t)
	case e.op == ir.FAdd && y != ir.NoValue:
		return s.binary(ir.FSub, e.flags, e.x, y)
	case e.op == ir.FAdd && x != ir.NoValue:
		return s.binary(ir.FSub, e.flags, e.y, x)
	case e.op == ir.FSub && y != ir.NoValue:
		return s.binary(ir.FAdd, e.flags, e.x, y)
	case (e.op == ir.FMul || e.op == ir.FDiv) && x != ir.NoValue && y != ir.NoValue:
		return s.binary(e.op, e.flags, x, y)
	}
	return ir.NoValue
}

// floatConstant simplifies an addition, subtraction, multiplication or division whose second operand is c.
func (s *simplifier) floatConstant(e term, c float64) ir.Value {
	f, x := s.f, s.term(e.x)
	switch {
	case math.IsNaN(c):
		return ir.NoValue
	case e.op == ir.FSub:
		return s.binary(ir.FAdd, e.flags, e.x, f.Float(e.t, -c))
	case e.op == ir.FAdd && c == 0:
		return when(math.Signbit(c) || e.flags.Has(ir.NoSignedZeros) || x.op == ir.SIToFP || x.op == ir.UIToFP, e.x)
	case e.op == ir.FDiv:
		fraction, _ := math.Frexp(c)
		if inverse := f.Float(e.t, 1/c); s.isNormal(inverse) && s.isNormal(e.y) && (math.Abs(fraction) == 0.5 || e.flags.Has(ir.Reciprocal)) {
			return s.binary(ir.FMul, e.flags, e.x, inverse)
		}
	case e.op == ir.FMul && c == 1:
		return e.x
	case e.op == ir.FMul && c == -1:
		return s.floatNegate(e.flags, e.x)
	case e.op == ir.FMul && c == 0 && e.flags.Has(ir.NoNaNs|ir.NoSignedZeros):
		return e.y
	case e.op == ir.FMul && x.op == ir.FNeg:
		return s.binary(ir.FMul, e.flags, x.x, f.Float(e.t, -c))
	case x.op == e.op && x.y.IsConst() && (e.flags & x.flags).Has(ir.Reassoc|ir.NoSignedZeros):
		if joined := s.folder.Binary(e.op, x.y, e.y); s.isNormal(joined) {
			return s.binary(e.op, e.flags&x.flags, x.x, joined)
		}
	}
	return ir.NoValue
}

// isNormal reports whether v is a constant that is neither zero, subnormal, infinite nor NaN.
func (s *simplifier) isNormal(v ir.Value) bool {
	if _, ok := s.float(v); !ok {
		return false
	}
	v = s.f.SplatValue(v)
	mask := ir.EncodeFloat(s.f.Type(v), math.Inf(1))
	exponent := s.f.ConstBits(v) & mask
	return exponent != 0 && exponent != mask
}

// precision returns the bits in the significand of a float type, or 0 for the types that have no rules.
func (s *simplifier) precision(t ir.Type) int {
	if t = s.f.Scalar(t); t > ir.Double {
		return 0
	}
	return [...]int{ir.Half: 11, ir.BFloat: 8, ir.Float: 24, ir.Double: 53}[t]
}

// unextended returns the value of type t that v is the exact extension of, or NoValue.
func (s *simplifier) unextended(v ir.Value, t ir.Type) ir.Value {
	f := s.f
	if c, ok := s.float(v); ok {
		narrow := f.Float(t, c)
		back, _ := s.float(narrow)
		return when(back == c && (c == 0 || s.isNormal(narrow)), narrow)
	}
	if f.Op(v) == ir.FPExt && f.Type(f.Arg(v, 0)) == t {
		return f.Arg(v, 0)
	}
	return ir.NoValue
}

func (s *simplifier) floatComparison(e term) ir.Value {
	f, x := s.f, s.term(e.x)
	c, isConst := s.float(e.y)
	switch known := s.facts.Decide(e.pred, e.x, e.y); {
	case known != ir.NoValue:
		return s.truth(e.t, known == ir.True)
	case isConst && math.IsNaN(c):
		return s.truth(e.t, e.pred&ir.FloatUNO != 0)
	case e.flags.Has(ir.NoNaNs) && (e.pred == ir.FloatORD || e.pred == ir.FloatUNO):
		return s.truth(e.t, e.pred == ir.FloatORD)
	case x.op == ir.FPExt && f.Scalar(f.Type(x.x)) == ir.Float && !s.folder.Flushes():
		if y := s.unextended(e.y, f.Type(x.x)); y != ir.NoValue {
			return s.emit(ir.Inst{Op: ir.FCmp, Pred: e.pred, Flags: e.flags, Type: e.t}, x.x, y)
		}
	}
	return s.decideFloat(e)
}

// floatExtreme turns a select of the lesser or greater of two numbers into a minimum or maximum.
func (s *simplifier) floatExtreme(test term, a, b ir.Value, flags ir.Flags) ir.Value {
	pred := test.pred
	if a == test.y && b == test.x {
		pred = pred.Swapped()
	} else if a != test.x || b != test.y {
		return ir.NoValue
	}
	id := ir.MinNum
	switch pred & ir.FloatONE {
	case ir.FloatOLT:
	case ir.FloatOGT:
		id = ir.MaxNum
	default:
		return ir.NoValue
	}
	s.build.FastMath = flags&^ir.PoisonFlags | flags&test.flags // a select promises nothing of its other arm
	return s.intrinsic(id, a, b)
}

func (s *simplifier) floatConversion(e, x term) ir.Value {
	f := s.f
	switch e.op {
	case ir.FPTrunc:
		return s.floatTruncate(e, x)
	case ir.SIToFP, ir.UIToFP:
		return s.intToFloat(e, x)
	case ir.FPExt:
		if x.op == ir.FPExt {
			return s.cast(ir.FPExt, x.x, e.t)
		}
	default:
		// An integer that the float holds exactly comes back as it was.
		if (x.op == ir.SIToFP || x.op == ir.UIToFP) && s.laneBits(x.x) <= s.precision(x.t) {
			return s.resize(extension(x.op == ir.SIToFP), x.x, e.t)
		}
		if x.op == ir.FPExt && f.Scalar(f.Type(x.x)) == ir.Float {
			return s.cast(e.op, x.x, e.t)
		}
	}
	return ir.NoValue
}

// intToFloat converts from one register where the integer fits it.
func (s *simplifier) intToFloat(e, x term) ir.Value {
	if s.width(s.f.Type(e.x)) <= registerBits {
		return ir.NoValue
	}
	narrow := s.f.WithScalar(x.t, ir.I32)
	switch b := s.bounds(e.x); {
	case b.FitsUnsigned(registerBits):
		return s.cast(ir.UIToFP, s.cast(ir.Trunc, e.x, narrow), e.t)
	case b.FitsSigned(registerBits) && e.op == ir.SIToFP:
		return s.cast(ir.SIToFP, s.cast(ir.Trunc, e.x, narrow), e.t)
	}
	return ir.NoValue
}

// floatTruncate does in float what a literal without a suffix made double. Double has more than twice
// the precision, so rounding one operation twice is the same as rounding it once.
func (s *simplifier) floatTruncate(e, x term) ir.Value {
	f := s.f
	if x.op == ir.FPExt && f.Type(x.x) == e.t {
		return x.x
	}
	if f.Scalar(e.t) != ir.Float || f.Scalar(x.t) != ir.Double || x.op < ir.FAdd || x.op > ir.FDiv || !s.once(e.x) ||
		x.op == ir.FDiv && s.c.Div != nvvm.IEEE {
		return ir.NoValue
	}
	a, b := s.unextended(x.x, e.t), s.unextended(x.y, e.t)
	if a == ir.NoValue || b == ir.NoValue {
		return ir.NoValue
	}
	return s.binary(x.op, x.flags&^ir.NoInfs, a, b)
}
