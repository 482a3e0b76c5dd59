package simplify

import (
	"math/bits"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

const (
	nsw    = ir.NoSignedWrap
	nuw    = ir.NoUnsignedWrap
	noWrap = nsw | nuw

	// registerBits is the width of the GPU's registers. Wider arithmetic costs double, and narrower saves nothing.
	registerBits = 32
)

// term is a value taken apart for matching.
type term struct {
	v, x, y ir.Value // the value, and its first two operands
	t       ir.Type
	flags   ir.Flags
	op      ir.Op
	pred    ir.Predicate
	// hasConst says that y is the integer c, or a splat of it, and is at most 64 bits wide.
	hasConst bool
	c        int64
}

func (s *simplifier) term(v ir.Value) term {
	in, args := s.f.Inst(v), s.f.Args(v)
	e := term{v: v, t: in.Type, flags: in.Flags, op: in.Op, pred: in.Pred}
	if len(args) > 0 {
		e.x = args[0]
	}
	if len(args) > 1 {
		if e.y = args[1]; e.y.IsConst() {
			e.c, e.hasConst = s.constant(e.y)
		}
	}
	return e
}

// is reports whether e applies op to a constant.
func (e *term) is(op ir.Op) bool { return e.op == op && e.hasConst }

// other returns the operand of e that is not v, or NoValue if v is neither.
func (e *term) other(v ir.Value) ir.Value {
	if e.x == v {
		return e.y
	}
	return when(e.y == v, e.x)
}

func (e *term) extends() bool { return e.op == ir.ZExt || e.op == ir.SExt }

// sum returns the term with a disjoint "or" read as the addition that it is.
func (s *simplifier) sum(v ir.Value) term {
	e := s.term(v)
	if e.op == ir.Or && e.flags.Has(ir.Disjoint) {
		e.op, e.flags = ir.Add, noWrap
	}
	return e
}

// product returns the term with a left shift by a constant read as a multiplication.
func (s *simplifier) product(v ir.Value) term {
	e := s.term(v)
	if e.is(ir.Shl) && 0 <= e.c && e.c < int64(s.width(e.t)-1) {
		e.op, e.c, e.y = ir.Mul, 1<<e.c, ir.NoValue
	}
	return e
}

// when returns v if ok, and otherwise NoValue.
func when(ok bool, v ir.Value) ir.Value {
	if ok {
		return v
	}
	return ir.NoValue
}

// flagsIf returns flags if ok, and otherwise none.
func flagsIf(ok bool, flags ir.Flags) ir.Flags {
	if ok {
		return flags
	}
	return 0
}

// width returns the width of an integer type or of its lanes, and 0 for one that is wider than 64 bits or no integer.
func (s *simplifier) width(t ir.Type) int {
	if t <= ir.Ptr {
		return int([ir.Ptr + 1]uint8{ir.I1: 1, 8, 16, 32, 64}[t])
	}
	if t = s.f.Scalar(t); s.f.Kind(t) == ir.IntKind && s.f.Bits(t) <= 64 {
		return s.f.Bits(t)
	}
	return 0
}

// laneBits returns the width of a value or of its lanes, however great.
func (s *simplifier) laneBits(v ir.Value) int { return s.f.Bits(s.f.Scalar(s.f.Type(v))) }

// constant returns the integer of up to 64 bits that v is, or repeats.
func (s *simplifier) constant(v ir.Value) (int64, bool) {
	f := s.f
	if !v.IsConst() {
		return 0, false
	}
	if t := f.Type(v); t > ir.I64 {
		if s.width(t) == 0 {
			return 0, false
		}
		v = f.SplatValue(v)
	}
	return f.IntValue(v)
}

// isInt reports whether v is the integer n, of any width, or repeats it.
func (s *simplifier) isInt(v ir.Value, n int64) bool {
	if !v.IsConst() {
		return false
	}
	c, ok := s.f.IntValue(s.f.SplatValue(v))
	return ok && c == n
}

// complemented returns x for "not x", and otherwise NoValue.
func (s *simplifier) complemented(v ir.Value) ir.Value {
	if f := s.f; f.Op(v) == ir.Xor && s.isInt(f.Arg(v, 1), -1) {
		return f.Arg(v, 0)
	}
	return ir.NoValue
}

// negated returns x for "0 - x", and otherwise NoValue.
func (s *simplifier) negated(v ir.Value) ir.Value {
	if f := s.f; f.Op(v) == ir.Sub && f.IsZero(f.Arg(v, 0)) {
		return f.Arg(v, 1)
	}
	return ir.NoValue
}

func (s *simplifier) once(v ir.Value) bool { return s.f.HasOneUse(v) }

func (s *simplifier) bounds(v ir.Value) analysis.Bounds { return s.facts.At(v) }

// exactWrap returns those of nuw and nsw that hold for an operation on two constants.
func exactWrap(op ir.Op, a, b int64, width int) ir.Flags {
	return analysis.NoWrap(op, analysis.Exactly(a), analysis.Exactly(b), width)
}

// log2 returns the exponent of a constant that is a power of two when read as unsigned.
func log2(c int64, width int) (int64, bool) {
	u := uint64(c) & analysis.LowBits(width)
	return int64(bits.TrailingZeros64(u)), bits.OnesCount64(u) == 1
}

// extension returns the conversion that widens a signed or an unsigned number.
func extension(signed bool) ir.Op {
	if signed {
		return ir.SExt
	}
	return ir.ZExt
}

// wrapFlag returns the flag that makes a signed or an unsigned operation exact.
func wrapFlag(signed bool) ir.Flags {
	if signed {
		return nsw
	}
	return nuw
}
