package simplify

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/ir"
)

func (s *simplifier) conversion(e term) ir.Value {
	f := s.f
	if f.Type(e.x) == e.t {
		return e.x
	}
	if with := s.intoChoice(e.v); with != ir.NoValue {
		return with
	}
	x := s.term(e.x)
	switch e.op {
	case ir.Trunc:
		return s.truncate(e, x)
	case ir.ZExt, ir.SExt:
		return s.extend(e, x)
	case ir.BitCast:
		if x.op == ir.BitCast {
			return s.cast(ir.BitCast, x.x, e.t)
		}
		return ir.NoValue
	case ir.PtrToInt, ir.PtrToAddr:
		return s.pointerToInt(e, x)
	case ir.IntToPtr:
		return s.intToPointer(e, x)
	case ir.AddrSpaceCast:
		// Every specific pointer survives a trip through the generic space. The opposite trip
		// is kept: its middle cast is the evidence of where the pointer leads.
		return when(x.op == ir.AddrSpaceCast && f.Space(x.t) == nvvm.Generic && f.Type(x.x) == e.t, x.x)
	}
	return s.floatConversion(e, x)
}

func (s *simplifier) extend(e, x term) ir.Value {
	from := s.width(s.f.Type(e.x))
	switch {
	case x.op == ir.ZExt:
		return s.emit(ir.Inst{Op: ir.ZExt, Flags: x.flags, Type: e.t}, x.x)
	case x.op == ir.SExt && (e.op == ir.SExt || e.flags.Has(ir.NonNegative)):
		return s.cast(ir.SExt, x.x, e.t)
	case x.op == ir.Trunc && s.keepsValue(x, e.op == ir.SExt):
		return s.resize(e.op, x.x, e.t)
	case from == 0:
		return ir.NoValue
	case x.op == ir.Trunc && e.op == ir.ZExt && s.f.Type(x.x) == e.t && from != registerBits && s.width(e.t) != 0:
		return s.withInt(ir.And, 0, x.x, int64(analysis.LowBits(from)))
	case !s.bounds(e.x).NonNegative():
	case e.op == ir.SExt:
		return s.emit(ir.Inst{Op: ir.ZExt, Flags: ir.NonNegative, Type: e.t}, e.x)
	default:
		s.addFlags(e, ir.NonNegative)
	}
	return ir.NoValue
}

// keepsValue reports whether a truncation loses nothing of a signed or an unsigned number.
func (s *simplifier) keepsValue(trunc term, signed bool) bool {
	if trunc.flags.Has(wrapFlag(signed)) {
		return true
	}
	if s.width(s.f.Type(trunc.x)) == 0 {
		return false
	}
	if signed {
		return s.bounds(trunc.x).FitsSigned(s.width(trunc.t))
	}
	return s.bounds(trunc.x).FitsUnsigned(s.width(trunc.t))
}

func (s *simplifier) truncate(e, x term) ir.Value {
	from, to := s.width(s.f.Type(e.x)), s.width(e.t)
	switch {
	case x.extends():
		return s.resize(x.op, x.x, e.t)
	case x.op == ir.Trunc:
		return s.emit(ir.Inst{Op: ir.Trunc, Flags: e.flags & x.flags, Type: e.t}, x.x)
	case to == 0:
		return ir.NoValue
	}
	if with := s.fieldAt(e.x, 0, e.t); with != ir.NoValue {
		return with
	}
	if from != 0 {
		if with := s.narrowOperand(e, analysis.LowBits(to), from); with != ir.NoValue {
			return with
		}
	}
	if s.once(e.x) && s.narrows(x, e.t, narrowDepth) {
		return s.narrowed(x, e.t)
	}
	return ir.NoValue
}

// narrowDepth bounds the operations that are examined to see whether narrowing removes conversions.
const narrowDepth = 3

// narrows reports whether to compute a truncated e in the narrow type. That always pays from two
// registers to one. Below that it pays only if no conversions are left.
func (s *simplifier) narrows(e term, t ir.Type, depth int) bool {
	to, from := s.width(t), s.width(e.t)
	first, second := e.x, e.y
	switch e.op {
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor:
	case ir.Shl, ir.LShr, ir.AShr:
		if from == 0 || !s.bounds(e.y).NonNegative() || s.bounds(e.y).Max >= int64(to) ||
			e.op == ir.LShr && !s.bounds(e.x).FitsUnsigned(to) || e.op == ir.AShr && !s.bounds(e.x).FitsSigned(to) {
			return false
		}
	case ir.Select:
		first, second = e.y, s.f.Arg(e.v, 2)
	case ir.Call:
		if from == 0 || s.narrowExtreme(e, to) == ir.NotIntrinsic {
			return false
		}
	default:
		return false
	}
	return to >= registerBits && from != 0 || s.isNarrow(first, t, depth) && s.isNarrow(second, t, depth)
}

// isNarrow reports whether the truncation of v to t will cost nothing.
func (s *simplifier) isNarrow(v ir.Value, t ir.Type, depth int) bool {
	e := s.term(v)
	return v.IsConst() || e.extends() && s.f.Type(e.x) == t || depth > 0 && s.once(v) && s.narrows(e, t, depth-1)
}

func (s *simplifier) narrowed(e term, t ir.Type) ir.Value {
	switch e.op {
	case ir.Select:
		return s.build.Select(e.x, s.cast(ir.Trunc, e.y, t), s.cast(ir.Trunc, s.f.Arg(e.v, 2), t))
	case ir.Call:
		return s.intrinsic(s.narrowExtreme(e, s.width(t)), s.cast(ir.Trunc, e.x, t), s.cast(ir.Trunc, e.y, t))
	}
	return s.binary(e.op, 0, s.cast(ir.Trunc, e.x, t), s.cast(ir.Trunc, e.y, t))
}

// narrowExtreme returns the minimum or maximum that does the work of the call e at a smaller width, if one does.
func (s *simplifier) narrowExtreme(e term, width int) ir.Intrinsic {
	id := s.f.Intrinsic(e.v)
	pred, ok := fold.MinMaxPredicate(id)
	if !ok {
		return ir.NotIntrinsic
	}
	switch both := s.bounds(e.x).Union(s.bounds(e.y)); {
	case both.FitsSigned(width):
		return id
	case both.FitsUnsigned(width):
		return extremeFor(pred.Outcomes().Predicate(false))
	}
	return ir.NotIntrinsic
}
