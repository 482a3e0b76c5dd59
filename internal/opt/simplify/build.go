package simplify

import (
	"github.com/llptx/llptx/ir"
)

// These methods add an instruction before the one being visited, unless it folds.

func (s *simplifier) emit(in ir.Inst, args ...ir.Value) ir.Value {
	if args[0].IsConst() {
		s.operands = append(s.operands[:0], args...)
		if folded := s.folder.Inst(&in, s.operands); folded != ir.NoValue {
			return folded
		}
	}
	return s.build.Emit(in, args...)
}

func (s *simplifier) binary(op ir.Op, flags ir.Flags, x, y ir.Value) ir.Value {
	return s.emit(ir.Inst{Op: op, Flags: flags, Type: s.f.Type(x)}, x, y)
}

func (s *simplifier) withInt(op ir.Op, flags ir.Flags, x ir.Value, c int64) ir.Value {
	return s.binary(op, flags, x, s.f.Int(s.f.Type(x), c))
}

func (s *simplifier) not(x ir.Value) ir.Value { return s.withInt(ir.Xor, 0, x, -1) }

func (s *simplifier) negate(x ir.Value) ir.Value {
	return s.binary(ir.Sub, 0, s.f.Zero(s.f.Type(x)), x)
}

func (s *simplifier) cast(op ir.Op, x ir.Value, to ir.Type) ir.Value {
	if s.f.Type(x) == to {
		return x
	}
	return s.emit(ir.Inst{Op: op, Type: to}, x)
}

// resize converts an integer by trunc, or by extend.
func (s *simplifier) resize(extend ir.Op, x ir.Value, to ir.Type) ir.Value {
	if s.f.Bits(s.f.Scalar(to)) < s.laneBits(x) {
		extend = ir.Trunc
	}
	return s.cast(extend, x, to)
}

func (s *simplifier) compare(pred ir.Predicate, x, y ir.Value) ir.Value {
	return s.build.Compare(pred, x, y)
}

func (s *simplifier) compareInt(pred ir.Predicate, x ir.Value, c int64) ir.Value {
	return s.build.CompareInt(pred, x, c)
}

func (s *simplifier) intrinsic(id ir.Intrinsic, args ...ir.Value) ir.Value {
	return s.build.Intrinsic(id, s.f.Type(args[0]), args...)
}

// truth returns true or false in the shape of t.
func (s *simplifier) truth(t ir.Type, holds bool) ir.Value {
	if holds {
		return s.f.Int(t, -1)
	}
	return s.f.Zero(t)
}
