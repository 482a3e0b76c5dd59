package cfg

import (
	"math"
	"math/bits"
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

const (
	// maxSwitchSelects bounds the selects that replace a switch.
	maxSwitchSelects = 8
	// maxSparseness is how many entries a table may have for each case.
	maxSparseness = 8
)

// method is a way to get a phi's value from the condition of a switch.
type method uint8

const (
	bySelects method = iota
	byLine           // scale * condition + offset
	byBits           // a field of a constant
	byLoad           // an element of a constant array
)

// lookup is the plan for one phi.
type lookup struct {
	method
	least int64 // of the cases
	// entries is the phi's value for each number from least to the greatest case.
	entries []int64
	// For byLine, entry i is offset + scale*i. For byBits, it is offset plus field i of scale bits.
	scale, offset int64
}

// switchToValues replaces a switch that only chooses values, by arithmetic, tables or a few selects.
func (s *simplifier) switchToValues(b ir.Block) bool {
	f, join := s.f, s.onlyJoin(b, 0)
	if join == ir.NoBlock {
		return false
	}
	selects, cases := 0, len(f.Succs(b))-1
	for phi := range f.Phis(join) {
		s.Charge(cases * len(f.Args(phi)) / 8)
		if s.Exhausted() {
			return false
		}
		if s.plan(b, phi).method == bySelects {
			selects += cases
		}
	}
	if selects > maxSwitchSelects {
		return false
	}
	s.flatten(b, join, func(build *ir.Builder, phi ir.Value) ir.Value { return s.lookUp(build, phi, s.plan(b, phi)) })
	return true
}

// onlyJoin returns the block that the targets of b, from the first on, all lead to without doing anything, or NoBlock.
func (s *simplifier) onlyJoin(b ir.Block, first int) ir.Block {
	targets := s.f.Succs(b)[first:]
	join := s.pastEmptyArm(b, targets[0])
	for _, succ := range targets {
		if s.pastEmptyArm(b, succ) != join || s.Exhausted() {
			return ir.NoBlock
		}
	}
	return join
}

// pastEmptyArm returns a successor of b, or the block after it if it does nothing and only b leads to it.
func (s *simplifier) pastEmptyArm(b, succ ir.Block) ir.Block {
	f := s.f
	if f.Op(f.First(succ)) != ir.Br {
		return succ
	}
	for pred := range f.Preds(succ) {
		s.Charge(1)
		if pred != b {
			return succ
		}
	}
	return f.Succs(succ)[0]
}

// caseResult returns what a phi at the join takes from target i of the switch that ends b.
func (s *simplifier) caseResult(b ir.Block, phi ir.Value, i int) ir.Value {
	from := s.f.Succs(b)[i]
	if from == s.f.BlockOf(phi) {
		from = b
	}
	return s.f.Incoming(phi, from)
}

// plan picks the cheapest method for a phi. Its entries are good until the next plan.
func (s *simplifier) plan(b ir.Block, phi ir.Value) lookup {
	f, t, cases := s.f, s.f.Type(phi), len(s.f.Succs(b))-1
	l, ok := s.listEntries(b, phi)
	switch isInt := f.Kind(t) == ir.IntKind; {
	case !ok || cases < maxBranchCases:
	case isInt && l.fitLine():
		l.method = byLine
	case isInt && cases > maxBranchCases && (l.fitBits(analysis.LowBits(f.Bits(t)), 0) || l.fitBits(math.MaxUint64, slices.Min(l.entries))):
		l.method = byBits
	case s.tables != nil && ir.IsDataElem(t):
		l.method = byLoad
	}
	return l
}

// listEntries starts a plan, if the cases are close together and a phi has a number for each
// of them. A gap between them takes the default's, which must then be a number too.
func (s *simplifier) listEntries(b ir.Block, phi ir.Value) (l lookup, ok bool) {
	f, branch := s.f, s.f.Last(b)
	cases := f.Args(branch)[1:]
	least, size := caseRange(f, branch)
	otherwise, ok := numberOf(f, s.caseResult(b, phi, 0))
	if size == 0 || size > maxSparseness*len(cases) || size > len(cases) && !ok {
		return l, false
	}
	s.entries = s.entries[:0]
	for range size {
		s.entries = append(s.entries, otherwise)
	}
	for i, c := range cases {
		n, _ := f.IntValue(c)
		if s.entries[n-least], ok = numberOf(f, s.caseResult(b, phi, i+1)); !ok {
			return l, false
		}
	}
	return lookup{least: least, entries: s.entries}, true
}

// numberOf returns an integer constant of up to 64 bits, or the bits of such a float.
func numberOf(f *ir.Func, v ir.Value) (int64, bool) {
	if op := f.Op(v); op != ir.ConstInt && op != ir.ConstFloat || f.Bits(f.Type(v)) > 64 {
		return 0, false
	}
	return analysis.SignExtend(f.ConstBits(v), f.Bits(f.Type(v))), true
}

func (l *lookup) fitLine() bool {
	l.offset, l.scale = l.entries[0], l.entries[1]-l.entries[0]
	for i, entry := range l.entries {
		if entry != l.offset+l.scale*int64(i) {
			return false
		}
	}
	return true
}

// fitBits reports whether the entries, less an offset and masked, fit side by side in 64 bits.
func (l *lookup) fitBits(mask uint64, offset int64) bool {
	all := uint64(1)
	for _, entry := range l.entries {
		all |= uint64(entry-offset) & mask
	}
	l.offset, l.scale = offset, int64(bits.Len64(all))
	return int(l.scale)*len(l.entries) <= 64
}

// lookUp adds what gives a phi's value, before the switch.
func (s *simplifier) lookUp(build *ir.Builder, phi ir.Value, l lookup) ir.Value {
	f, b, t := s.f, build.Block(), s.f.Type(phi)
	args, result := f.Args(f.Last(b)), s.caseResult(b, phi, 0)
	if l.method == bySelects {
		for i, c := range args[1:] {
			result = choose(build, build.Compare(ir.EQ, args[0], c), s.caseResult(b, phi, i+1), result)
		}
		return result
	}
	var found ir.Value
	index := build.BinaryInt(ir.Add, args[0], -l.least)
	switch l.method {
	case byLine:
		scaled := build.BinaryInt(ir.Mul, build.Resize(ir.SExt, args[0], t), l.scale)
		found = build.BinaryInt(ir.Add, scaled, l.offset-l.scale*l.least)
	case byBits:
		if found = build.Resize(ir.ZExt, l.field(build, index), t); l.offset != 0 {
			found = build.BinaryInt(ir.Add, found, l.offset)
		}
	default:
		// An index that is out of range reads one more entry, which holds the default if it can.
		otherwise, isNumber := numberOf(f, result)
		if found = s.tables.load(build, t, append(l.entries, otherwise), index); isNumber {
			return found
		}
	}
	return choose(build, build.CompareInt(ir.ULT, index, int64(len(l.entries))), found, result)
}

// field adds the shift that takes an entry from a constant. It may be poison for an index out of range.
func (l *lookup) field(build *ir.Builder, index ir.Value) ir.Value {
	table, t, mask := uint64(0), ir.I32, analysis.LowBits(int(l.scale))
	if int(l.scale)*len(l.entries) > 32 {
		t = ir.I64
	}
	for i, entry := range l.entries {
		table |= uint64(entry-l.offset) & mask << (int64(i) * l.scale)
	}
	amount := build.BinaryInt(ir.Mul, build.Resize(ir.ZExt, index, t), l.scale)
	return build.BinaryInt(ir.And, build.Binary(ir.LShr, build.F.FromBits(t, table), amount), int64(mask))
}
