package alu

import "github.com/llptx/llptx/device/internal/ptx"

// An outcome is a set of the ways in which two values can be related.
type outcome uint64

const (
	less outcome = 1 << iota
	equal
	greater
	unordered
)

var comparisons = [...]struct {
	name  string
	holds outcome
}{
	{"eq", equal}, {"ne", less | greater},
	{"lt", less}, {"le", less | equal}, {"gt", greater}, {"ge", greater | equal},
	{"lo", less}, {"ls", less | equal}, {"hi", greater}, {"hs", greater | equal},
	{"equ", equal | unordered}, {"neu", less | greater | unordered},
	{"ltu", less | unordered}, {"leu", less | equal | unordered},
	{"gtu", greater | unordered}, {"geu", greater | equal | unordered},
	{"num", less | equal | greater}, {"nan", unordered},
}

func comparisonOf(o *ptx.Opcode) outcome {
	for _, c := range comparisons {
		if o.Has(c.name) {
			return c.holds
		}
	}
	return 0
}

// compare returns 1 if a and b are related in one of the ways in holds.
func (n Int) compare(holds outcome, a, b uint64) uint64 {
	a, b = n.order(a), n.order(b)
	return uint64(holds) >> ((Bit(a >= b) + Bit(a > b)) & 3) & 1
}

// comparer returns the test of two values of type t, which is not packed.
func comparer(o *ptx.Opcode, holds outcome, t ptx.Type) scalar {
	if !t.Float() {
		n := IntOf(t)
		return func(a, b, _ uint64) uint64 { return n.compare(holds, a, b) }
	}
	f := formatOf(t)
	limit := limiter{format: f, ftz: o.Has("ftz")}
	return func(a, b, _ uint64) uint64 {
		found := unordered
		switch x, y := f.Value(limit.flush(a)), f.Value(limit.flush(b)); {
		case x < y:
			found = less
		case x == y:
			found = equal
		case x > y:
			found = greater
		}
		return Bit(holds&found != 0)
	}
}

// booleanOperator consumes .and, .or or .xor, which adds a predicate to the
// operands. Without one, the function that it returns gives its first argument.
func booleanOperator(o *ptx.Opcode, types *[]ptx.Type) scalar {
	name := o.OneOf("and", "or", "xor")
	if name == "" {
		return func(a, _, _ uint64) uint64 { return a }
	}
	*types = append(*types, ptx.Pred)
	return Combine(o, name, ptx.Pred)
}

// setPredicate is setp. Its second result is for the upper half of a packed
// type, and otherwise for the opposite comparison.
func setPredicate(o *ptx.Opcode, t ptx.Type) Op {
	holds := comparisonOf(o)
	if holds == 0 || t == 0 {
		return Op{}
	}
	result := Op{Types: []ptx.Type{t, t}}
	test, combine := comparer(o, holds, t.Elem()), booleanOperator(o, &result.Types)
	result.General = func(in Inputs) (uint64, uint64) {
		p := test(in[0], in[1], 0)
		q := p ^ 1
		if t.Packed() {
			q = test(in[0]>>16, in[1]>>16, 0)
		}
		return combine(p, in[2], 0), combine(q, in[2], 0)
	}
	if n := IntOf(t); len(result.Types) == 2 && !t.Float() {
		result.Lanes = Each(func(a, b, _ uint64) uint64 { return n.compare(holds, a, b) })
	} else if len(result.Types) == 2 {
		result.Lanes = Each(test)
	}
	return result
}

func set(o *ptx.Opcode, to, from ptx.Type) Op {
	compare := setPredicate(o, from)
	if !compare.Valid() {
		return Op{}
	}
	yes := choose(to.Float(), formatOf(to).One(), ones(64))
	return op(Each(func(a, b, c uint64) uint64 {
		p, q := compare.General(Inputs{a, b, c})
		return choose(from.Packed(), join(p&1*yes, q&1*yes, 16), p&1*yes)
	}), compare.Types...)
}

func selectBySign(o *ptx.Opcode, t, condition ptx.Type) Op {
	test := comparer(o, greater|equal, condition)
	return op(Each(func(a, b, c uint64) uint64 { return choose(test(c, 0, 0) != 0, a, b) }), t, t, condition)
}
