package simplify

import (
	"cmp"

	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// substituteKnown replaces the operands that a condition has fixed, or whose select, minimum or maximum it has decided.
func (s *simplifier) substituteKnown(v ir.Value) {
	f := s.f
	for i, arg := range f.Args(v) {
		if !arg.IsLocal() {
			continue
		}
		if known := s.knownHere(arg); known != arg {
			f.SetArg(v, i, known)
			s.removeIfDead(arg)
			s.changed |= pass.Insts
		}
	}
}

// knownHere returns what the conditions here make of an operand, which may be v itself.
func (s *simplifier) knownHere(v ir.Value) ir.Value {
	f := s.f
	if known := s.fixed(v); known != ir.NoValue {
		return known
	}
	switch op := f.Op(v); op {
	case ir.ZExt, ir.SExt:
		if known := s.fixed(f.Arg(v, 0)); known != ir.NoValue {
			return s.folder.Cast(op, known, f.Type(v))
		}
	case ir.Call:
		if s.facts.Mention(f.Arg(v, 0)) {
			return s.knownExtreme(v)
		}
	case ir.Select:
		if known := s.fixed(f.Arg(v, 0)); known != ir.NoValue && s.once(v) {
			return s.arm(f.Arg(v, 0), known == ir.True, v)
		}
	}
	return v
}

// fixed returns the constant that the conditions here make v, or NoValue.
func (s *simplifier) fixed(v ir.Value) ir.Value {
	if !s.facts.Mention(v) { // most values are spared a call
		return ir.NoValue
	}
	return s.onlyValue(v)
}

func (s *simplifier) onlyValue(v ir.Value) ir.Value {
	if b := s.bounds(v); b.IsConst() {
		return s.f.Int(s.f.Type(v), b.Min)
	}
	return ir.NoValue
}

// define finds the bounds of an integer, and returns the constant that it is if they leave one.
func (s *simplifier) define(v ir.Value) ir.Value {
	t := s.f.Type(v)
	if width := s.width(t); width != 0 {
		if b := s.facts.Define(v, width); b.IsConst() {
			return s.f.Int(t, b.Min)
		}
	}
	return ir.NoValue
}

// knownExtreme returns the operand that the conditions here make the minimum or maximum v, or else v.
func (s *simplifier) knownExtreme(v ir.Value) ir.Value {
	pred, ok := fold.MinMaxPredicate(s.f.Intrinsic(v))
	if !ok {
		return v
	}
	return cmp.Or(s.winner(pred, s.f.Arg(v, 0), s.f.Arg(v, 1)), v)
}

// winner returns x if "x pred y" or equality is known, y if the opposite is, and otherwise NoValue.
func (s *simplifier) winner(pred ir.Predicate, x, y ir.Value) ir.Value {
	possible := s.facts.Outcomes(x, y, pred.IsSigned()) &^ ir.Equal
	if x == y || possible&^pred.Outcomes() == 0 {
		return x
	}
	return when(possible&pred.Outcomes() == 0, y)
}

// given returns the constant that the condition asked is when another has some truth, or NoValue.
func (s *simplifier) given(condition ir.Value, truth bool, asked ir.Value) ir.Value {
	height := s.facts.Len()
	s.facts.Assume(condition, truth)
	known := ir.NoValue
	if b := s.bounds(asked); b.IsConst() {
		known = ir.Bool(b.Min != 0)
	} else if e := s.term(asked); e.op == ir.ICmp || e.op == ir.FCmp {
		known = s.facts.Decide(e.pred, e.x, e.y)
	}
	s.facts.Truncate(height)
	return known
}

// maxEdgeSteps bounds the blocks that are searched, back from an edge, for a comparison.
const maxEdgeSteps = 3

// testedOnEdge reports whether shows accepts one of the last conditions on the way to an edge. It
// gets each with its truth, and a comparison that failed with its predicate inverted.
func (s *simplifier) testedOnEdge(from, to ir.Block, shows func(test term, truth bool) bool) bool {
	f := s.f
	for range maxEdgeSteps {
		if from == ir.NoBlock {
			break
		}
		if branch := f.Last(from); f.Op(branch) == ir.CondBr && f.Targets(branch)[0] != f.Targets(branch)[1] {
			test, truth := s.term(f.Arg(branch, 0)), f.Targets(branch)[0] == to
			if test.op == ir.ICmp && !truth {
				test.pred = test.pred.Inverse()
			}
			if shows(test, truth) {
				return true
			}
		}
		from, to = f.OnlyPred(from), from
	}
	return false
}

// equalOnEdge reports whether the branches that lead to the block at hand through another have tested that x is c.
func (s *simplifier) equalOnEdge(x, c ir.Value, from ir.Block) bool {
	return s.testedOnEdge(from, s.block, func(test term, truth bool) bool {
		return test.v == x && c == ir.Bool(truth) || test.op == ir.ICmp && test.pred == ir.EQ && test.x == x && test.y == c
	})
}

// arrivesNonNegative reports whether v is a phi, perhaps plus a constant, whose every edge has ruled
// out a negative value. Python tests the sign of each index, even in "while j >= 0".
func (s *simplifier) arrivesNonNegative(v ir.Value) bool {
	f := s.f
	if e := s.term(v); e.is(ir.Add) && e.c > 0 && e.flags.Has(nsw) {
		v = e.x
	}
	if f.Op(v) != ir.Phi || len(f.Args(v)) > maxPhiInputs {
		return false
	}
	for i, arg := range f.Args(v) {
		if !s.facts.Of(arg).NonNegative() && !s.testedOnEdge(f.Targets(v)[i], f.BlockOf(v), func(test term, _ bool) bool {
			return test.is(ir.ICmp) && test.x == arg && (test.pred == ir.SGT && test.c >= -1 || test.pred == ir.SGE && test.c >= 0)
		}) {
			return false
		}
	}
	return true
}
