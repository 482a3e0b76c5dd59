package cfg

import (
	"math"
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

// Limits on the search for what is known on an edge.
const (
	maxFactDistance = 4 // blocks back
	maxFactDepth    = 3 // operations into a condition
)

// edge is a way into a block, on which the branches just before it say something.
type edge struct{ from, to ir.Block }

// question asks for the truth of a condition, or of a comparison that need not exist.
type question struct {
	value ir.Value
	pred  ir.Predicate // 0 if this is no integer comparison
	x, y  ir.Value
}

func (s *simplifier) questionOf(v ir.Value) question {
	if f := s.f; f.Op(v) == ir.ICmp {
		return question{v, f.Inst(v).Pred, f.Arg(v, 0), f.Arg(v, 1)}
	}
	return question{value: v}
}

// known returns the constant that answers q on an edge, or NoValue.
func (s *simplifier) known(q question, on edge) ir.Value {
	f := s.f
	for range maxFactDistance {
		if on.from == ir.NoBlock {
			break
		}
		branch, answer := f.Last(on.from), ir.NoValue
		switch targets := f.Targets(branch); {
		case f.Op(branch) == ir.CondBr && targets[0] != targets[1]:
			answer = s.implied(q, f.Arg(branch, 0), targets[0] == on.to, maxFactDepth)
		case f.Op(branch) == ir.Switch && (f.Arg(branch, 0) == q.value || f.Arg(branch, 0) == q.x):
			s.Charge(len(targets) / 8)
			if i := slices.Index(targets, on.to); i > 0 && !slices.Contains(targets[i+1:], on.to) {
				answer = s.impliedByComparison(q, ir.EQ, f.Arg(branch, 0), f.Arg(branch, i))
			}
		}
		if answer != ir.NoValue {
			return answer
		}
		on = edge{f.OnlyPred(on.from), on.from}
	}
	return ir.NoValue
}

// implied answers q given the truth of a condition.
func (s *simplifier) implied(q question, fact ir.Value, holds bool, depth int) ir.Value {
	f := s.f
	s.Charge(2)
	if fact == q.value {
		return ir.Bool(holds)
	}
	if depth == 0 {
		return ir.NoValue
	}
	if f.Op(fact) == ir.ICmp {
		pred := f.Inst(fact).Pred
		if !holds {
			pred = pred.Inverse()
		}
		return s.impliedByComparison(q, pred, f.Arg(fact, 0), f.Arg(fact, 1))
	}
	if x := complemented(f, fact); x != ir.NoValue {
		return s.implied(q, x, !holds, depth-1)
	}
	if x, y, isAnd, ok := analysis.Logical(f, fact); ok && isAnd == holds {
		if answer := s.implied(q, x, holds, depth-1); answer != ir.NoValue {
			return answer
		}
		return s.implied(q, y, holds, depth-1)
	}
	return ir.NoValue
}

// complemented returns x for the condition "not x", and otherwise NoValue.
func complemented(f *ir.Func, condition ir.Value) ir.Value {
	if f.Op(condition) == ir.Xor && f.Arg(condition, 1) == ir.True {
		return f.Arg(condition, 0)
	}
	return ir.NoValue
}

// impliedByComparison answers q given that x and y satisfy pred.
func (s *simplifier) impliedByComparison(q question, pred ir.Predicate, x, y ir.Value) ir.Value {
	f := s.f
	if q.x == y && q.y == x {
		pred, x, y = pred.Swapped(), y, x
	}
	switch {
	case pred == ir.EQ && q.value == x && f.Op(y) == ir.ConstInt:
		return y
	case q.pred == 0 || q.x != x:
		return ir.NoValue
	case q.y == y:
		return answerFor(jointOutcomes(pred)&^jointOutcomes(q.pred) == 0, jointOutcomes(pred)&jointOutcomes(q.pred) == 0)
	case f.Op(y) != ir.ConstInt || f.Op(q.y) != ir.ConstInt || f.Bits(f.Type(y)) > 64:
		return ir.NoValue
	}
	shift := 64 - f.Bits(f.Type(y))
	given, asked := f.ConstBits(y)<<shift, f.ConstBits(q.y)<<shift
	have := satisfying(pred, given, 1<<shift)
	return answerFor(have.within(satisfying(q.pred, asked, 1<<shift)), have.within(satisfying(q.pred.Inverse(), asked, 1<<shift)))
}

func answerFor(yes, no bool) ir.Value {
	if yes || no {
		return ir.Bool(yes)
	}
	return ir.NoValue
}

// jointOutcomes returns the orderings of two integers that satisfy pred, as a set of five: equal,
// and less or greater as signed combined with less or greater as unsigned.
func jointOutcomes(pred ir.Predicate) uint8 {
	const equal, lessLess, lessGreater, greaterLess, greaterGreater = 1, 2, 4, 8, 16
	const ugt, ult = lessGreater | greaterGreater, lessLess | greaterLess
	const sgt, slt = greaterLess | greaterGreater, lessLess | lessGreater
	return [...]uint8{equal, ugt | ult, ugt, ugt | equal, ult, ult | equal, sgt, sgt | equal, slt, slt | equal}[pred-ir.EQ]
}

// arc is a run of integers that may wrap, held in the top bits of a word. The bounds of an empty
// one take in every integer, so it is within nothing, which only loses an edge that never runs.
type arc struct {
	first, last uint64
	empty       bool
}

// satisfying returns the integers x for which "x pred c" holds. unit is the integer one.
func satisfying(pred ir.Predicate, c, unit uint64) arc {
	least := uint64(0)
	if pred.IsSigned() {
		least = math.MaxInt64 + 1
	}
	switch pred {
	case ir.EQ:
		return arc{first: c, last: c}
	case ir.NE:
		return arc{first: c + unit, last: c - unit}
	case ir.ULT, ir.SLT:
		return arc{least, c - unit, c == least}
	case ir.ULE, ir.SLE:
		return arc{first: least, last: c}
	case ir.UGT, ir.SGT:
		return arc{c + unit, least - unit, c+unit == least}
	}
	return arc{first: c, last: least - unit}
}

func (a arc) within(b arc) bool {
	return !b.empty && a.first-b.first <= a.last-b.first && a.last-b.first <= b.last-b.first
}
