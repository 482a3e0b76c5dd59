package alu

import (
	"math"

	"github.com/llptx/llptx/device/internal/ptx"
	"github.com/llptx/llptx/device/sim/internal/ieee"
)

// formatOf returns the format of a floating-point type, or of each half of a packed one.
func formatOf(t ptx.Type) ieee.Format {
	switch t.Elem() {
	case ptx.F16:
		return ieee.F16
	case ptx.BF16:
		return ieee.BF16
	case ptx.TF32:
		return ieee.TF32
	case ptx.F32:
		return ieee.F32
	case ptx.E4M3x2:
		return ieee.E4M3
	case ptx.E5M2x2:
		return ieee.E5M2
	}
	return ieee.F64
}

// rounding consumes .rn, .rz, .rm or .rp with the given suffix.
func rounding(o *ptx.Opcode, suffix string) (m ieee.Mode, found bool) {
	for m, name := range [...]string{ieee.NearestEven: "rn", ieee.TowardZero: "rz", ieee.Down: "rm", ieee.Up: "rp"} {
		if o.Has(name + suffix) {
			return ieee.Mode(m), true
		}
	}
	return ieee.NearestEven, false
}

// A limiter applies .ftz, .sat and .relu to a result.
type limiter struct {
	format         ieee.Format
	ftz, sat, relu bool
}

func limiterOf(o *ptx.Opcode, f ieee.Format) limiter {
	return limiter{f, o.Has("ftz"), o.Has("sat"), o.Has("relu")}
}

func (l limiter) idle() bool { return !l.ftz && !l.sat && !l.relu }

func (l limiter) flush(x uint64) uint64 {
	if l.ftz {
		return l.format.Flush(x)
	}
	return x
}

func (l limiter) apply(x uint64) uint64 {
	f := l.format
	switch negative := x&f.Sign() != 0; {
	case f.IsNaN(x):
		return choose(l.sat, 0, x)
	case negative && (l.sat || l.relu):
		return 0
	case l.sat && f.Abs(x) > f.One():
		return f.One()
	}
	return l.flush(x)
}

func floating(o *ptx.Opcode, t ptx.Type, given int) Op {
	f := formatOf(t)
	if o.Name == "testp" {
		return classify(o, t)
	}
	mode, _ := rounding(o, "")
	limit := limiterOf(o, f)
	compute, sources := arithmetic(o, o.Name, f, mode, given)
	switch {
	case compute == nil:
		return Op{}
	case !limit.idle():
		return elementwise(t, sources, func(a, b, c uint64) uint64 {
			return limit.apply(compute(limit.flush(a), limit.flush(b), limit.flush(c)))
		})
	}
	result := elementwise(t, sources, compute)
	if fast := hostSingle(o.Name); fast != nil && t == ptx.F32 && mode == ieee.NearestEven {
		result.Lanes = fast
	}
	return result
}

// hostSingle returns a quicker form of the commonest f32 operations, which
// rounds to nearest on the host's own arithmetic.
func hostSingle(name string) Lanes {
	switch name {
	case "add":
		return Each(func(a, b, _ uint64) uint64 { return ieee.Result32(single(a) + single(b)) })
	case "sub":
		return Each(func(a, b, _ uint64) uint64 { return ieee.Result32(single(a) - single(b)) })
	case "mul":
		return Each(func(a, b, _ uint64) uint64 { return ieee.Result32(single(a) * single(b)) })
	case "fma", "mad":
		return ieee.FMA32
	}
	return nil
}

func single(x uint64) float32 { return math.Float32frombits(uint32(x)) }

// arithmetic returns an operation on values of format f, and its number of operands.
func arithmetic(o *ptx.Opcode, name string, f ieee.Format, m ieee.Mode, given int) (compute scalar, sources int) {
	approximate := o.OneOf("approx", "full")
	switch name {
	case "add":
		return func(a, b, _ uint64) uint64 { return f.Add(a, b, m) }, 2
	case "sub":
		return func(a, b, _ uint64) uint64 { return f.Add(a, choose(f.IsNaN(b), b, b^f.Sign()), m) }, 2
	case "mul":
		return func(a, b, _ uint64) uint64 { return f.Mul(a, b, m) }, 2
	case "fma", "mad":
		return func(a, b, c uint64) uint64 { return f.FMA(a, b, c, m) }, 3
	case "div":
		return func(a, b, _ uint64) uint64 {
			// div.approx multiplies by a reciprocal, which is flushed when subnormal.
			if approximate == "approx" && math.Abs(f.Value(b)) > 0x1p126 {
				return f.Mul(a, b&f.Sign(), m)
			}
			return f.Div(a, b, m)
		}, 2
	case "rcp":
		kept := ones(64)
		if approximate != "" && f == ieee.F64 {
			kept <<= 32 // the hardware estimates only the upper word
		}
		return func(a, _, _ uint64) uint64 { return f.Div(f.One(), a, m) & kept }, 1
	case "sqrt":
		return func(a, _, _ uint64) uint64 { return f.Sqrt(a, m) }, 1
	case "neg":
		return func(a, _, _ uint64) uint64 { return a ^ f.Sign() }, 1
	case "abs":
		return func(a, _, _ uint64) uint64 { return f.Abs(a) }, 1
	case "copysign":
		return func(a, b, _ uint64) uint64 { return a&f.Sign() | f.Abs(b) }, 2
	case "min", "max":
		pick := extremum(o, name, f)
		if given == 3 {
			return func(a, b, c uint64) uint64 { return pick(pick(a, b, 0), c, 0) }, 3
		}
		return pick, 2
	}
	if function := transcendental(name); function != nil {
		return func(a, _, _ uint64) uint64 { return f.Round(function(f.Value(a)), m) }, 1
	}
	return nil, 0
}

// transcendental returns the function that an .approx instruction estimates.
// The executor gives its value rounded, which is within every bound of the ISA.
func transcendental(name string) func(float64) float64 {
	switch name {
	case "rsqrt":
		return func(x float64) float64 { return 1 / math.Sqrt(x) }
	case "sin":
		return math.Sin
	case "cos":
		return math.Cos
	case "lg2":
		return math.Log2
	case "ex2":
		return math.Exp2
	case "tanh":
		return math.Tanh
	}
	return nil
}

// extremum returns "min" or "max" of two floats under the modifiers .NaN, .abs
// and .xorsign, which it consumes.
func extremum(o *ptx.Opcode, name string, f ieee.Format) func(a, b, _ uint64) uint64 {
	wantLess, keepNaN, magnitude, xorSign := name == "min", o.Has("NaN"), o.Has("abs"), o.Has("xorsign")
	return func(a, b, _ uint64) uint64 {
		sign := choose(xorSign, (a^b)&f.Sign(), 0)
		if magnitude {
			a, b = f.Abs(a), f.Abs(b)
		}
		switch aNaN, bNaN := f.IsNaN(a), f.IsNaN(b); {
		case aNaN && bNaN, keepNaN && (aNaN || bNaN):
			return f.NaN()
		case aNaN || bNaN:
			return sign | choose(aNaN, b, a)
		}
		x, y := f.Value(a), f.Value(b)
		less := x < y || x == y && math.Signbit(x) // -0 is below +0
		return sign | choose(less == wantLess, a, b)
	}
}

func classify(o *ptx.Opcode, t ptx.Type) Op {
	f := formatOf(t)
	var test func(x uint64) bool
	switch o.OneOf("finite", "infinite", "number", "notanumber", "normal", "subnormal") {
	case "finite":
		test = func(x uint64) bool { return f.Abs(x) < f.Inf() }
	case "infinite":
		test = func(x uint64) bool { return f.Abs(x) == f.Inf() }
	case "number":
		test = func(x uint64) bool { return !f.IsNaN(x) }
	case "notanumber":
		test = f.IsNaN
	case "normal": // the ISA counts zero as normal
		test = func(x uint64) bool { return f.Abs(x) < f.Inf() && !f.Subnormal(x) }
	case "subnormal":
		test = f.Subnormal
	default:
		return Op{}
	}
	return op(Each(func(a, _, _ uint64) uint64 { return Bit(test(a)) }), t)
}
