package cfg

import (
	"math"
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/ir"
)

// maxBranchCases is the most cases that are compared one by one however a switch is lowered.
const maxBranchCases = 3

func (s *simplifier) simplifySwitch(b ir.Block) bool {
	s.Charge(len(s.f.Succs(b)))
	return s.dropCases(b) || s.switchOnSelect(b) || s.switchToBranch(b) || s.switchToValues(b)
}

// dropCases removes the cases that go to the default or nowhere. If the default goes nowhere,
// the last case takes its place in a switch that is small or only chooses values.
func (s *simplifier) dropCases(b ir.Block) bool {
	f := s.f
	branch := f.Last(b)
	before, otherwise := len(f.Args(branch)), f.Targets(branch)[0]
	rewire.RemoveCases(f, branch, func(i int) bool {
		to := f.Targets(branch)[i]
		drop := i > 0 && (to == otherwise || s.neverRuns(to))
		if drop {
			s.revisit(to)
		}
		return drop
	})
	s.TrimIncoming(otherwise, b, 1)
	last := len(f.Args(branch)) - 1
	switch {
	case last == 0:
		s.jump(b, otherwise)
	case s.neverRuns(otherwise) && (last <= maxBranchCases || s.onlyJoin(b, 1) != ir.NoBlock):
		s.revisit(otherwise)
		f.SetTarget(branch, 0, f.Targets(branch)[last])
		f.RemoveCase(branch, last)
	default:
		return last+1 != before
	}
	return true
}

// switchOnSelect turns a switch on one of two constants into a branch on what chose it.
func (s *simplifier) switchOnSelect(b ir.Block) bool {
	f := s.f
	branch := f.Last(b)
	v := f.Arg(branch, 0)
	var ifTrue, ifFalse ir.Value
	switch {
	case f.Op(v) == ir.Select:
		ifTrue, ifFalse = f.Arg(v, 1), f.Arg(v, 2)
	case f.Op(v) == ir.ZExt && f.Type(f.Arg(v, 0)) == ir.I1:
		ifTrue, ifFalse = f.Int(f.Type(v), 1), f.Zero(f.Type(v))
	}
	yes, no := Destination(f, branch, ifTrue), Destination(f, branch, ifFalse)
	if yes == ir.NoBlock || no == ir.NoBlock {
		return false
	}
	s.cut = true
	s.branchOn(b, f.Arg(v, 0), yes, no)
	return true
}

// branchOn replaces the switch of b by a conditional branch to two of its successors.
func (s *simplifier) branchOn(b ir.Block, condition ir.Value, yes, no ir.Block) {
	f := s.f
	if yes == no {
		s.jump(b, yes)
		return
	}
	old := f.Last(b)
	s.revisitSuccs(b)
	s.KeepEdges(b, yes, no)
	build, tested := f.Before(old), f.Arg(old, 0)
	f.Attach(build.CondBr(condition, yes, no), ir.AttachLoop, f.Attached(old).Find(ir.AttachLoop))
	f.Remove(old)
	rewire.RemoveIfDead(f, tested)
}

// caseRange returns the least case of a switch, and how many numbers there are from it to the
// greatest. That size is 0 if it is huge, or more than the type of the condition holds.
func caseRange(f *ir.Func, branch ir.Value) (least int64, size int) {
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for _, c := range f.Args(branch)[1:] {
		n, _ := f.IntValue(c)
		least, greatest = min(least, n), max(greatest, n)
	}
	width := f.Bits(f.Type(f.Arg(branch, 0)))
	if width > 64 || uint64(greatest-least) >= analysis.LowBits(min(width, 30)) {
		return 0, 0
	}
	return least, int(greatest-least) + 1
}

// inMask adds the test that the condition of a switch is one of its cases, given their range of up to 32.
func inMask(build *ir.Builder, branch ir.Value, least int64, size int) ir.Value {
	f, mask := build.F, uint64(0)
	for _, c := range f.Args(branch)[1:] {
		n, _ := f.IntValue(c)
		mask |= 1 << (n - least)
	}
	index := build.BinaryInt(ir.Add, f.Arg(branch, 0), -least)
	bit := build.Binary(ir.LShr, f.FromBits(ir.I32, mask), build.Resize(ir.ZExt, index, ir.I32))
	return build.Select(build.CompareInt(ir.ULT, index, int64(size)), build.Cast(ir.Trunc, bit, ir.I1), ir.False)
}

// switchToBranch turns a switch whose cases all go to one place into a test of a range, of two
// values, or of a bit.
func (s *simplifier) switchToBranch(b ir.Block) bool {
	f := s.f
	branch := f.Last(b)
	args, targets := f.Args(branch), f.Targets(branch)
	if slices.ContainsFunc(targets[1:], func(to ir.Block) bool { return to != targets[1] }) {
		return false
	}
	build := f.Before(branch)
	var test ir.Value
	switch least, size := caseRange(f, branch); {
	case len(args) == 2:
		test = build.Compare(ir.EQ, args[0], args[1])
	case size == len(args)-1:
		test = build.CompareInt(ir.ULT, build.BinaryInt(ir.Add, args[0], -least), int64(size))
	case len(args) == 3:
		test = build.Binary(ir.Or, build.Compare(ir.EQ, args[0], args[1]), build.Compare(ir.EQ, args[0], args[2]))
	case 0 < size && size <= 32:
		test = inMask(&build, branch, least, size)
	default:
		return false
	}
	s.branchOn(b, test, targets[1], targets[0])
	return true
}
