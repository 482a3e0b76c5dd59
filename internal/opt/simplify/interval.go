package simplify

import (
	"math"

	"github.com/llptx/llptx/ir"
)

// interval is the least and greatest values of a float that is finite, and so not NaN.
type interval struct{ low, high float64 }

const (
	// intervalDepth bounds the operations that are followed to find an interval.
	intervalDepth = 6
	// Between tiny and huge, no float is near being flushed or overflowing.
	tiny, huge = 0x1p-100, 0x1p100
)

// finite returns the interval of a float or double that is computed from integers and constants.
// It lets sin and cos of an index drop their reduction of huge arguments, which needs a stack.
func (s *simplifier) finite(v ir.Value, depth int) (r interval, ok bool) {
	f := s.f
	if c, isConst := s.float(v); isConst {
		return interval{c, c}, c == 0 || tiny < math.Abs(c) && math.Abs(c) < huge
	}
	if t := f.Type(v); depth == 0 || t != ir.Float && t != ir.Double {
		return r, false
	}
	e := s.term(v)
	switch e.op {
	case ir.SIToFP, ir.UIToFP:
		return s.integerInterval(e)
	case ir.Select:
		if r, ok = s.finite(e.y, depth-1); ok {
			other, ok := s.finite(f.Arg(v, 2), depth-1)
			return interval{min(r.low, other.low), max(r.high, other.high)}, ok
		}
		return r, false
	case ir.FNeg, ir.FPExt, ir.FPTrunc, ir.FAdd, ir.FSub, ir.FMul, ir.FDiv:
	default:
		if f.Intrinsic(v) != ir.FAbs {
			return r, false
		}
	}
	// Reassociation may round quite differently.
	if r, ok = s.finite(e.x, depth-1); !ok || e.flags.Has(ir.Reassoc) {
		return r, false
	}
	switch {
	case e.op == ir.Call:
		return interval{max(0, r.low, -r.high), max(r.high, -r.low)}, true
	case e.op == ir.FNeg:
		return interval{-r.high, -r.low}, true
	case e.op.IsCast():
		return r.rounded()
	}
	other, ok := s.finite(e.y, depth-1)
	if !ok {
		return r, false
	}
	return r.combine(e.op, other)
}

func (s *simplifier) integerInterval(e term) (interval, bool) {
	width, b := s.width(s.f.Type(e.x)), s.bounds(e.x)
	r := interval{float64(b.Min), float64(b.Max)}
	if e.op == ir.UIToFP {
		least, greatest := b.Unsigned(width)
		r = interval{float64(least), float64(greatest)}
	}
	r, ok := r.rounded()
	return r, ok && width != 0
}

func (a interval) combine(op ir.Op, b interval) (interval, bool) {
	switch op {
	case ir.FAdd:
		return interval{a.low + b.low, a.high + b.high}.rounded()
	case ir.FSub:
		return interval{a.low - b.high, a.high - b.low}.rounded()
	case ir.FDiv:
		if b.low <= 0 && b.high >= 0 {
			return a, false
		}
		b = interval{1 / b.high, 1 / b.low}
	}
	p, q, r, t := a.low*b.low, a.low*b.high, a.high*b.low, a.high*b.high
	return interval{min(p, q, r, t), max(p, q, r, t)}.rounded()
}

// rounded widens an exact interval by more than any rounding, approximate division or flushing
// can move a float. It fails long before a value could overflow.
func (a interval) rounded() (interval, bool) {
	const slack = 0x1p-16
	below := func(x float64) float64 {
		switch {
		case x < 0:
			return min(x*(1+slack), -tiny)
		case x < tiny:
			return 0
		}
		return x * (1 - slack)
	}
	return interval{below(a.low), -below(-a.high)}, -huge < a.low && a.high < huge
}

// decideFloat returns the constant that the intervals of its operands make a comparison, or NoValue.
func (s *simplifier) decideFloat(e term) ir.Value {
	a, ok := s.finite(e.x, intervalDepth)
	if !ok {
		return ir.NoValue
	}
	b, ok := s.finite(e.y, intervalDepth)
	if !ok && !(e.y.IsConst() && math.IsInf(b.low, 0)) {
		return ir.NoValue
	}
	var possible ir.Predicate
	if a.low < b.high {
		possible |= ir.FloatOLT
	}
	if a.high > b.low {
		possible |= ir.FloatOGT
	}
	if a.low <= b.high && b.low <= a.high {
		possible |= ir.FloatOEQ
	}
	return when(possible&e.pred == 0 || possible&^e.pred == 0, s.truth(e.t, possible&e.pred != 0))
}
