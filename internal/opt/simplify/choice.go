package simplify

import (
	"github.com/llptx/llptx/ir"
)

// intoChoice applies v to each of the constants that its one variable operand chooses from:
//
//	(c ? 4 : 0) == 4  ; becomes c ? true : false
func (s *simplifier) intoChoice(v ir.Value) ir.Value {
	f := s.f
	at := 0
	if f.Arg(v, 0).IsConst() {
		at = len(f.Args(v)) - 1
	}
	choice := f.Arg(v, at)
	switch op := f.Op(choice); {
	case op == ir.Phi:
		return s.intoPhi(v, at)
	case op != ir.Select || f.Type(f.Arg(choice, 0)) != ir.I1 || !s.once(choice) && f.Type(v) != ir.I1:
		return ir.NoValue
	}
	a, b := s.foldWith(v, at, f.Arg(choice, 1)), s.foldWith(v, at, f.Arg(choice, 2))
	if a == ir.NoValue && b == ir.NoValue || (a == ir.NoValue || b == ir.NoValue) && (f.Op(v) != ir.ICmp || !s.once(choice)) {
		return ir.NoValue
	}
	if a == ir.NoValue {
		a = s.copyWith(v, at, f.Arg(choice, 1))
	} else if b == ir.NoValue {
		b = s.copyWith(v, at, f.Arg(choice, 2))
	}
	return s.build.Select(f.Arg(choice, 0), a, b)
}

// foldWith returns the constant that v is with another operand, or NoValue.
func (s *simplifier) foldWith(v ir.Value, at int, arg ir.Value) ir.Value {
	if !arg.IsConst() {
		return ir.NoValue
	}
	s.operands = append(s.operands[:0], s.f.Args(v)...)
	s.operands[at] = arg
	return s.folder.Inst(s.f.Inst(v), s.operands)
}

// copyWith adds a copy of v that has another operand.
func (s *simplifier) copyWith(v ir.Value, at int, arg ir.Value) ir.Value {
	s.operands = append(s.operands[:0], s.f.Args(v)...)
	s.operands[at] = arg
	return s.build.Emit(*s.f.Inst(v), s.operands...)
}

// intoPhi is intoChoice for operand at of v, which is a phi. An incoming value may also be one that v undoes or decodes.
func (s *simplifier) intoPhi(v ir.Value, at int) ir.Value {
	f := s.f
	phi := f.Arg(v, at)
	if len(f.Args(phi)) > maxPhiInputs || !s.once(phi) || f.Bits(f.Type(v)) > max(f.Bits(f.Type(phi)), registerBits) {
		return ir.NoValue
	}
	s.values = s.values[:0]
	for _, arg := range f.Args(phi) {
		folded := s.foldWith(v, at, arg)
		if undoesCast(f.Op(v), f.Op(arg)) && f.Type(f.Arg(arg, 0)) == f.Type(v) {
			folded = f.Arg(arg, 0)
		}
		if folded == ir.NoValue && (f.Op(v) != ir.ICmp || !s.encodesCondition(arg)) {
			return ir.NoValue
		}
		s.values = append(s.values, folded)
	}
	for i, from := range f.Targets(phi) {
		if s.values[i] == ir.NoValue {
			s.build.MoveBefore(f.Last(from))
			s.values[i] = s.copyWith(v, at, f.Arg(phi, i))
		}
	}
	return s.newPhi(phi, f.Type(v))
}

// encodesCondition reports whether v is only a tag, which goes once it is compared with a constant.
func (s *simplifier) encodesCondition(v ir.Value) bool {
	e, id := s.term(v), s.f.Intrinsic(v)
	return s.once(v) && (id == ir.SCmp || id == ir.UCmp || e.extends() && s.f.Type(e.x) == ir.I1 ||
		e.op == ir.Select && e.y.IsConst() && s.f.Arg(v, 2).IsConst())
}

// undoesCast reports whether a conversion back to the original type gives the original value.
func undoesCast(back, forth ir.Op) bool {
	return back == ir.Trunc && (forth == ir.ZExt || forth == ir.SExt) || back == ir.FPTrunc && forth == ir.FPExt ||
		back == ir.BitCast && forth == ir.BitCast
}
