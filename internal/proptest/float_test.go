package proptest

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var floatFamilies = []family{
	floatArithmetic, floatArithmetic, floatArithmetic, floatArithmetic, floatFunction, floatFunction, fusedMultiplyAdd,
	floatSign, floatSign, floatExtreme, floatCompare, floatCompare, floatResize, floatResize, floatToInt, intToFloat,
	floatClass, floatExponent, floatParts, floatDirected,
}

// A float64 has more than twice the digits of the narrower types, so rounding the result of
// these operations once more gives what rounding the exact result would.
var floatOps = map[string]func(x, y float64) float64{
	"fadd": func(x, y float64) float64 { return x + y },
	"fsub": func(x, y float64) float64 { return x - y },
	"fmul": func(x, y float64) float64 { return x * y },
	"fdiv": func(x, y float64) float64 { return x / y },
	"frem": math.Mod,
}

var floatFunctions = map[string]func(float64) float64{
	"sqrt": math.Sqrt, "floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "round": math.Round,
	"rint": math.RoundToEven, "nearbyint": math.RoundToEven, "roundeven": math.RoundToEven,
	"canonicalize": func(x float64) float64 { return x },
}

// promised returns a result, or unknown if it or an operand breaks the promise of a flag, or
// is a zero whose sign may be ignored.
func promised(flags string, result lane, operands ...lane) lane {
	for _, l := range append(operands, result) {
		if l.isFloat() && (strings.Contains(flags, "nnan") && l.isNaN() || strings.Contains(flags, "ninf") && math.IsInf(l.float(), 0) ||
			strings.Contains(flags, "nsz") && l.magnitude() == 0) {
			return unknown
		}
	}
	return result
}

func floatArithmetic(p *program) {
	s, op, flags := p.floatShape(), pick(p.t, "fadd", "fadd", "fsub", "fmul", "fmul", "fdiv", "frem"), p.flags("nnan", "ninf", "nsz")
	p.binary(op, flags, p.operand(s), p.operand(s), func(x, y lane) lane {
		return promised(flags, s.round(floatOps[op](x.float(), y.float())), x, y)
	})
}

func floatFunction(p *program) {
	s, name := p.floatShape(), pick(p.t, "sqrt", "floor", "ceil", "trunc", "round", "rint", "nearbyint", "roundeven", "canonicalize")
	p.intrinsic(s, name, func(l ...lane) lane { return s.round(floatFunctions[name](l[0].float())) }, p.operand(s))
}

// exact returns a finite x with room for any sum of products.
func exact(x float64) *big.Float { return new(big.Float).SetPrec(8192).SetFloat64(x) }

func isOrdinary(x float64) bool { return x != 0 && !math.IsInf(x, 0) && !math.IsNaN(x) }

func fusedMultiplyAdd(p *program) {
	s := p.floatShape()
	p.intrinsic(s, "fma", func(l ...lane) lane {
		x, y, z := l[0].float(), l[1].float(), l[2].float()
		if fused := math.FMA(x, y, z); !isOrdinary(fused) {
			return s.round(fused)
		}
		product := exact(x)
		return s.roundExact(product.Add(product.Mul(product, exact(y)), exact(z)))
	}, p.operand(s), p.operand(s), p.operand(s))
}

func (l lane) withSign(negative bool) lane {
	l.raw = new(big.Int).SetBit(l.raw, l.bits-1, truth(negative).raw.Bit(0))
	return l
}

func floatSign(p *program) {
	s := p.floatShape()
	switch x := p.operand(s); below(p.t, 3) {
	case 0:
		p.strict(s, fmt.Sprint("fneg ", x), func(l ...lane) lane { return l[0].withSign(!l[0].negative()) }, x)
	case 1:
		p.intrinsic(s, "fabs", func(l ...lane) lane { return l[0].withSign(false) }, x)
	default:
		p.intrinsic(s, "copysign", func(l ...lane) lane {
			if l[1].anyNaN {
				return unknown
			}
			return l[0].withSign(l[1].negative())
		}, x, p.operand(s))
	}
}

func floatExtreme(p *program) {
	s, op, kind := p.floatShape(), pick(p.t, "min", "max"), pick(p.t, "num", "imum", "imumnum")
	p.intrinsic(s, op+kind, extremeOf(op, kind), p.variable(s), p.operand(s))
}

func extremeOf(op, kind string) func(l ...lane) lane {
	return func(l ...lane) lane {
		x, y := l[0].float(), l[1].float()
		mayBeSignaling := func(l lane) bool { return l.isSignaling() || l.anyNaN }
		switch {
		case kind == "num" && (slices.ContainsFunc(l, mayBeSignaling) || x == y && l[0].negative() != l[1].negative()):
			return unknown
		case kind != "imum" && math.IsNaN(x):
			return l[0].round(y)
		case kind != "imum" && math.IsNaN(y):
			return l[0].round(x)
		case op == "min":
			return l[0].round(min(x, y))
		}
		return l[0].round(max(x, y))
	}
}

func floatCompare(p *program) {
	s, flags := p.floatShape(), p.flags("nnan", "ninf")
	pred := pick(p.t, "olt", "ole", "ogt", "oge", "oeq", "one", "ord", "ult", "ule", "ugt", "uge", "ueq", "une", "uno")
	x, y := p.variable(s), p.operand(s)
	condition := p.strict(s.of(i1), fmt.Sprintf("fcmp %s%s %v, %s", flags, pred, x, y.name), func(l ...lane) lane {
		if l[0].isNaN() || l[1].isNaN() {
			return promised(flags, truth(pred[0] == 'u'), l...)
		}
		return promised(flags, truth(pred == "ord" || holds(pred[1:], cmp.Compare(l[0].float(), l[1].float()))), l...)
	}, x, y)
	p.maybeSelect(condition, x, y)
}

func floatResize(p *program) {
	from, op := p.floatShape(), "fpext"
	to := from.of(pick(p.t, p.floats[0], p.floats[1], single, double))
	if to.bits == from.bits {
		return
	}
	if to.bits < from.bits {
		op = "fptrunc"
	}
	x := p.variable(from)
	p.strict(to, fmt.Sprintf("%s %v to %v", op, x, to), func(l ...lane) lane { return to.round(l[0].float()) }, x)
}

func floatToInt(p *program) {
	from := p.floatShape()
	to, x := from.of(pick(p.t, p.ints...)), p.operand(from)
	prefix, signed := p.sign()
	convert := func(round func(float64) float64, saturates bool) func(l ...lane) lane {
		return func(l ...lane) lane {
			if l[0].isNaN() && saturates {
				return to.int(0)
			} else if l[0].isNaN() {
				return unknown
			}
			whole, _ := exact(max(min(round(l[0].float()), math.MaxFloat64), -math.MaxFloat64)).Int(nil)
			if !saturates && !to.holds(whole, signed) {
				return unknown
			}
			return to.wrap(to.clamp(whole, signed))
		}
	}
	switch op, kind := "fpto"+prefix+"i", below(p.t, 5); {
	case kind == 4 && signed && (to.bits == 32 || to.bits == 64):
		name := pick(p.t, "round", "rint")
		p.intrinsic(to, "l"+name, convert(floatFunctions[name], false), x)
	case kind >= 2:
		p.intrinsic(to, op+".sat", convert(math.Trunc, true), x)
	default:
		p.strict(to, fmt.Sprintf("%s %v to %v", op, x, to), convert(math.Trunc, false), x)
	}
}

func intToFloat(p *program) {
	to := p.floatShape()
	x := p.operand(to.of(pick(p.t, p.ints...)))
	prefix, signed := p.sign()
	p.strict(to, fmt.Sprintf("%sitofp %v to %v", prefix, x, to), func(l ...lane) lane {
		return to.roundExact(new(big.Float).SetInt(l[0].number(signed)))
	}, x)
}

func floatClass(p *program) {
	s, mask := p.floatShape(), pick(p.t, below(p.t, 1024), 1<<below(p.t, 10), 0x3, 0x204, 0x207, 0x1f8, 0x60, 0x108, 0x3fc)
	p.intrinsic(s.of(i1), "is.fpclass", func(l ...lane) lane {
		x, class := l[0], 1
		switch size := x.magnitude(); {
		case x.anyNaN && (mask&3 == 1 || mask&3 == 2):
			return unknown
		case x.isSignaling():
			class = 0
		case !x.isNaN():
			bounds := []uint64{1, 1 << s.fraction, s.infinity(), math.MaxUint64}
			class = 6 + slices.IndexFunc(bounds, func(bound uint64) bool { return size < bound })
			if x.negative() {
				class = 11 - class
			}
		}
		return truth(mask>>class&1 == 1)
	}, p.operand(s), immediate(mask))
}

func floatExponent(p *program) {
	s := p.floatShape()
	n := splat(s.of(i32), i32.int(below(p.t, 5*s.bias())-5*s.bias()/2))
	if rarely(p.t, 2) {
		n = p.binary("srem", "", p.variable(s.of(i32)), splat(s.of(i32), i32.int(pick(p.t, 3*s.bias(), 1<<30))), func(x, y lane) lane {
			return x.wrap(exactly("rem", x, y, true))
		})
	}
	p.intrinsic(s, "ldexp", func(l ...lane) lane {
		if !isOrdinary(l[0].float()) {
			return s.round(l[0].float())
		}
		return s.roundExact(new(big.Float).SetMantExp(exact(l[0].float()), int(max(min(l[1].number(true).Int64(), 5000), -5000))))
	}, p.operand(s), n)
}

func floatParts(p *program) {
	s := p.floatShape()
	if rarely(p.t, 2) {
		p.pairIntrinsic(s, s, "modf", func(l ...lane) [2]lane {
			whole, fraction := math.Modf(l[0].float())
			if math.IsInf(whole, 0) {
				fraction = math.Copysign(0, whole)
			}
			return [2]lane{s.round(fraction), s.round(whole)}
		}, p.operand(s))
		return
	}
	p.pairIntrinsic(s, s.of(i32), "frexp", func(l ...lane) [2]lane {
		fraction, exponent := math.Frexp(l[0].float())
		if fraction != 0 && !isOrdinary(fraction) {
			return [2]lane{s.round(fraction), unknown}
		}
		return [2]lane{s.round(fraction), i32.int(exponent)}
	}, p.operand(s))
}

// floatDirected narrows a float in a direction: to whichever of the nearest and its neighbours lies that way.
func floatDirected(p *program) {
	to, mode := p.floatShape(), pick(p.t, "upward", "downward", "towardzero")
	from := to.of(pick(p.t, double, single))
	if from.bits <= to.bits {
		return
	}
	x := p.operand(from)
	p.strict(to, fmt.Sprintf(`call %v @llvm.fptrunc.round(%v, metadata !"round.%s")`, to, x, mode), func(l ...lane) lane {
		nearest, size := to.round(l[0].float()), math.Abs(l[0].float())
		switch outwards := mode != "towardzero" && (mode == "downward") == l[0].negative(); {
		case outwards && math.Abs(nearest.float()) < size:
			return to.wrap(plus(nearest.raw, 1))
		case !outwards && math.Abs(nearest.float()) > size:
			return to.wrap(plus(nearest.raw, -1))
		}
		return nearest
	}, x)
}

// TestConversions gives the conversions a run of their own, since each pair of types has its own code.
func TestConversions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := newProgram(t)
		for range 8 {
			p.ints = []scalar{drawInt(t), {bits: 65 + below(t, 136)}}
			p.floats[0] = pick(t, single, double, half, bfloat)
			pick(t, intToFloat, floatToInt)(p)
		}
		p.verify(t)
	})
}
