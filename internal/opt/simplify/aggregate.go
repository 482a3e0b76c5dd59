package simplify

import (
	"slices"

	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/ir"
)

// extract adds an extraction along a path of indices, which may be empty.
func (s *simplifier) extract(whole ir.Value, path []ir.Value) ir.Value {
	for _, index := range path {
		i, _ := fold.Place(s.f, whole, index)
		whole = s.build.Extract(whole, i)
	}
	return whole
}

func (s *simplifier) extraction(v ir.Value) ir.Value {
	f := s.f
	whole, path := f.Arg(v, 0), f.Args(v)[1:]
	i, ok := fold.Place(f, whole, path[0])
	if !ok {
		return ir.NoValue
	}
	switch from, at := fold.Source(f, whole, i); {
	case at < 0:
		return s.extract(from, path[1:])
	case from != whole || len(path) > 1:
		return s.extract(s.build.Extract(from, at), path[1:])
	}
	switch e := s.term(whole); {
	case e.op == ir.InsertValue && len(f.Args(whole)) > 3:
		// The insertion goes deep into the member: extract the member first.
		if at, _ := fold.Place(f, whole, f.Arg(whole, 2)); at == i {
			before := s.build.Extract(e.x, i)
			s.values = append(append(s.values[:0], before, e.y), f.Args(whole)[3:]...)
			return s.build.Emit(ir.Inst{Op: ir.InsertValue, Type: f.Type(v)}, s.values...)
		}
	case e.op == ir.Select && f.Type(e.x) == ir.I1:
		if a, b := fold.Member(f, e.y, i), fold.Member(f, f.Arg(whole, 2), i); a != ir.NoValue && b != ir.NoValue {
			return s.build.Select(e.x, a, b)
		}
	case e.op == ir.Call && i == 0 && s.once(whole):
		if op, _, ok := fold.CheckedOp(f.Intrinsic(whole)); ok && f.Op(v) == ir.ExtractValue {
			return s.binary(op, 0, e.x, e.y)
		}
	case f.Op(v) == ir.ExtractElement:
		return s.lane(e, i, f.Type(v))
	}
	return ir.NoValue
}

// lane computes one lane of the vector operation e, where that is no more work than extracting it.
func (s *simplifier) lane(e term, i int, t ir.Type) ir.Value {
	f := s.f
	in := ir.Inst{Op: e.op, Pred: e.pred, Flags: e.flags, Type: t}
	switch {
	case e.op == ir.BitCast && f.Kind(f.Type(e.x)) == ir.IntKind:
		if bits := s.fieldAt(e.x, i*f.Bits(t), f.IntType(f.Bits(t))); bits != ir.NoValue {
			return s.cast(ir.BitCast, bits, t)
		}
	case e.op.IsCast() && f.Len(f.Type(e.x)) == f.Len(e.t):
		if s.once(e.v) || e.op == ir.BitCast && fold.Member(f, e.x, i) != ir.NoValue {
			return s.emit(in, s.build.Extract(e.x, i))
		}
	case (e.op.IsBinary() || e.op == ir.ICmp || e.op == ir.FCmp) && s.once(e.v):
		if fold.Member(f, e.x, i) != ir.NoValue || fold.Member(f, e.y, i) != ir.NoValue {
			return s.emit(in, s.build.Extract(e.x, i), s.build.Extract(e.y, i))
		}
	}
	return ir.NoValue
}

func (s *simplifier) insertion(v ir.Value) ir.Value {
	f := s.f
	whole, member, path := f.Arg(v, 0), f.Arg(v, 1), f.Args(v)[2:]
	i, ok := fold.Place(f, whole, path[0])
	switch {
	case f.Op(member) == ir.Poison:
		return whole
	case !ok:
		return ir.NoValue
	case f.Op(whole) == f.Op(v) && slices.Equal(f.Args(whole)[2:], path):
		return s.copyWith(v, 0, f.Arg(whole, 0))
	}
	from := s.extractedFrom(member, i)
	if from == ir.NoValue || len(path) > 1 || f.Type(from) != f.Type(v) {
		return ir.NoValue
	}
	if from == whole {
		return whole
	}
	// A value that is put together again from its own members is itself.
	n := f.Len(f.Type(v))
	if n > maxSplitMembers || i != n-1 {
		return ir.NoValue
	}
	for m := range n - 1 {
		if s.extractedFrom(fold.Member(f, whole, m), m) != from {
			return ir.NoValue
		}
	}
	return from
}

// extractedFrom returns the value of which v extracts member i, or NoValue.
func (s *simplifier) extractedFrom(v ir.Value, i int) ir.Value {
	f := s.f
	if op := f.Op(v); op != ir.ExtractValue && op != ir.ExtractElement || len(f.Args(v)) != 2 {
		return ir.NoValue
	}
	at, ok := fold.Place(f, f.Arg(v, 0), f.Arg(v, 1))
	return when(ok && at == i, f.Arg(v, 0))
}

// shuffle removes a shuffle whose lanes are all those of one vector, in order.
func (s *simplifier) shuffle(v ir.Value) ir.Value {
	f, same := s.f, ir.NoValue
	if f.Len(f.Type(v)) > maxSplitMembers {
		return ir.NoValue
	}
	for i := range f.Len(f.Type(v)) {
		from, at := fold.Source(f, v, i)
		if at < 0 && f.Op(from) == ir.Poison {
			continue
		}
		if at != i || f.Type(from) != f.Type(v) || same != ir.NoValue && from != same {
			return ir.NoValue
		}
		same = from
	}
	return same
}
