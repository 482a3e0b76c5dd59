package cfg

import (
	"math/bits"

	"github.com/llptx/llptx/ir"
)

// maxSwitchSelects bounds the selects that replace a switch.
const maxSwitchSelects = 8

// switchToValues replaces a switch that only chooses values: for consecutive cases, by a linear
// function or by a table that fits in an integer; otherwise by a few selects.
func (s *simplifier) switchToValues(b ir.Block) bool {
	f := s.f
	branch := f.Last(b)
	join := s.pastEmptyArm(b, f.Targets(branch)[0])
	for _, succ := range f.Targets(branch) {
		if s.pastEmptyArm(b, succ) != join || s.Exhausted() {
			return false
		}
	}
	least, consecutive := caseRun(f, branch)
	selects := 0
	for phi := range f.Phis(join) {
		s.Charge(len(f.Args(branch)) * len(f.Args(phi)) / 8)
		if s.Exhausted() {
			return false
		}
		if _, _, linear := s.linearResult(b, phi); !consecutive || !linear && s.entryWidth(b, phi) == 0 {
			selects += len(f.Args(branch)) - 1
		}
	}
	if selects > maxSwitchSelects {
		return false
	}
	s.flatten(b, join, func(build *ir.Builder, phi ir.Value) ir.Value {
		x, result := f.Arg(branch, 0), s.caseResult(b, phi, 0)
		if scale, offset, ok := s.linearResult(b, phi); ok && consecutive {
			scaled := build.BinaryInt(ir.Mul, build.Resize(ir.SExt, x, f.Type(phi)), scale)
			return choose(build, inRun(build, branch, least), build.BinaryInt(ir.Add, scaled, offset), result)
		}
		if width := s.entryWidth(b, phi); width > 0 && consecutive {
			return choose(build, inRun(build, branch, least), s.lookUp(build, phi, least, width), result)
		}
		for i, c := range f.Args(branch)[1:] {
			result = choose(build, build.Compare(ir.EQ, x, c), s.caseResult(b, phi, i+1), result)
		}
		return result
	})
	return true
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

// linearResult returns the scale and offset that give a phi's value from each of several cases.
func (s *simplifier) linearResult(b ir.Block, phi ir.Value) (scale, offset int64, ok bool) {
	f := s.f
	cases := f.Args(f.Last(b))[1:]
	if len(cases) < maxBranchCases || f.Kind(f.Type(phi)) != ir.IntKind || f.Bits(f.Type(phi)) > 64 {
		return 0, 0, false
	}
	var x0, y0 int64
	for i, c := range cases {
		x, _ := f.IntValue(c)
		y, isConst := f.IntValue(s.caseResult(b, phi, i+1))
		switch {
		case !isConst || i > 0 && x == x0:
			return 0, 0, false
		case i == 0:
			x0, y0 = x, y
			continue
		case i == 1:
			scale = (y - y0) / (x - x0)
		}
		if y != y0+scale*(x-x0) {
			return 0, 0, false
		}
	}
	return scale, y0 - scale*x0, true
}

// entryWidth returns the bits that a phi's value needs in each case, if all fit in 64 bits
// together and selects would cost more. Otherwise it returns 0.
func (s *simplifier) entryWidth(b ir.Block, phi ir.Value) int {
	f, width := s.f, 1
	cases := len(f.Args(f.Last(b))) - 1
	if cases <= maxBranchCases || f.Kind(f.Type(phi)) != ir.IntKind {
		return 0
	}
	for i := range cases {
		n, ok := f.UintValue(s.caseResult(b, phi, i+1))
		if width = max(width, bits.Len64(n)); !ok || width*cases > 64 {
			return 0
		}
	}
	return width
}

// lookUp adds the shift that takes a phi's value from a table. It is poison for the default case.
func (s *simplifier) lookUp(build *ir.Builder, phi ir.Value, least int64, width int) ir.Value {
	f, b := s.f, build.Block()
	x, cases := f.Arg(f.Last(b), 0), f.Args(f.Last(b))[1:]
	table, t := uint64(0), ir.I32
	if width*len(cases) > 32 {
		t = ir.I64
	}
	for i, c := range cases {
		n, _ := f.IntValue(c)
		entry, _ := f.UintValue(s.caseResult(b, phi, i+1))
		table |= entry << (int(n-least) * width)
	}
	index := build.Resize(ir.ZExt, build.BinaryInt(ir.Add, x, -least), t)
	shifted := build.Binary(ir.LShr, f.FromBits(t, table), build.BinaryInt(ir.Mul, index, int64(width)))
	return build.Resize(ir.ZExt, build.BinaryInt(ir.And, shifted, 1<<width-1), f.Type(phi))
}
