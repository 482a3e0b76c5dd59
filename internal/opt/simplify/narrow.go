package simplify

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

// fitsRegister returns the extension that restores a value within b from its low 32 bits.
func fitsRegister(b analysis.Bounds) (extend ir.Op, ok bool) {
	return extension(b.Min < 0), b.FitsSigned(registerBits) || b.FitsUnsigned(registerBits)
}

// narrow computes in one register an i64 whose bounds fit there. Front ends index with i64,
// and the extension is free where the result scales into an address:
//
//	%i = add i64 %row, %column  ; becomes zext (add i32 (trunc %row), (trunc %column))
func (s *simplifier) narrow(v ir.Value) ir.Value {
	extend, ok := fitsRegister(s.bounds(v))
	if !ok {
		return ir.NoValue
	}
	switch e := s.term(v); {
	case e.op == ir.Phi:
		return s.narrowPhi(v, extend)
	case s.narrows(e, ir.I32, 0):
		return s.cast(extend, s.narrowed(e, ir.I32), ir.I64)
	}
	return ir.NoValue
}

// low returns the low 32 bits of a wider integer, in a form that needs no visit.
func (s *simplifier) low(build *ir.Builder, v ir.Value) ir.Value {
	if e := s.term(v); e.extends() {
		return build.Resize(e.op, e.x, ir.I32)
	} else if folded := s.folder.Cast(ir.Trunc, v, ir.I32); folded != ir.NoValue {
		return folded
	}
	return build.Cast(ir.Trunc, v, ir.I32)
}

func (s *simplifier) narrowPhi(v ir.Value, extend ir.Op) ir.Value {
	f := s.f
	s.values = s.values[:0]
	for i, from := range f.Targets(v) {
		if first := slices.Index(f.Targets(v), from); first < i {
			s.values = append(s.values, s.values[first])
		} else {
			atEnd := f.Before(f.Last(from))
			s.values = append(s.values, s.low(&atEnd, f.Arg(v, i)))
		}
	}
	phi := s.newPhi(v, ir.I32)
	s.facts.AssumeLowBits(phi, v)
	s.buildAfterPhis(v)
	return s.cast(extend, phi, ir.I64)
}

// narrowComparison compares the low halves of two i64 that both fit there.
func (s *simplifier) narrowComparison(e term) ir.Value {
	both := s.bounds(e.x).Union(s.bounds(e.y))
	if _, ok := fitsRegister(both); !ok {
		return ir.NoValue
	}
	if !both.FitsSigned(registerBits) {
		e.pred = e.pred.Outcomes().Predicate(false)
	}
	return s.compare(e.pred, s.low(&s.build, e.x), s.low(&s.build, e.y))
}
