package cfg

import (
	"math"
	"slices"

	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/ir"
)

// maxBranchCases is the most cases that are compared one by one however a switch is lowered.
const maxBranchCases = 3

func (s *simplifier) simplifySwitch(b ir.Block) bool {
	s.Charge(len(s.f.Succs(b)))
	return s.dropCases(b) || s.switchOnSelect(b) || s.switchToBranch(b) || s.switchToValues(b)
}

// dropCases removes the cases that go to the default or nowhere. In a small switch whose
// default goes nowhere, the last case becomes the default.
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
	case s.neverRuns(otherwise) && last <= maxBranchCases:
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

// caseSpan returns the least case of a switch, and how far above it the greatest is.
func caseSpan(f *ir.Func, branch ir.Value) (least int64, span uint64) {
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for _, c := range f.Args(branch)[1:] {
		n, ok := f.IntValue(c)
		if !ok {
			return 0, math.MaxUint64
		}
		least, greatest = min(least, n), max(greatest, n)
	}
	return least, uint64(greatest - least)
}

// caseRun returns the least case of a switch whose cases are consecutive numbers.
func caseRun(f *ir.Func, branch ir.Value) (least int64, ok bool) {
	least, span := caseSpan(f, branch)
	cases, bits := len(f.Args(branch))-1, f.Bits(f.Type(f.Arg(branch, 0)))
	return least, span == uint64(cases-1) && (bits >= 32 || cases < 1<<bits)
}

// inMask adds the test that the condition of a switch is one of its cases, if they are within
// 32 of each other. Otherwise it returns NoValue.
func inMask(build *ir.Builder, branch ir.Value) ir.Value {
	f, mask := build.F, uint64(0)
	least, span := caseSpan(f, branch)
	if span >= 32 {
		return ir.NoValue
	}
	for _, c := range f.Args(branch)[1:] {
		n, _ := f.IntValue(c)
		mask |= 1 << (n - least)
	}
	index := build.BinaryInt(ir.Add, f.Arg(branch, 0), -least)
	bit := build.Binary(ir.LShr, f.FromBits(ir.I32, mask), build.Resize(ir.ZExt, index, ir.I32))
	return build.Select(build.CompareInt(ir.ULE, index, int64(span)), build.Cast(ir.Trunc, bit, ir.I1), ir.False)
}

// inRun adds the test that the condition of a switch is one of its consecutive cases.
func inRun(build *ir.Builder, branch ir.Value, least int64) ir.Value {
	args := build.F.Args(branch)
	if len(args) == 2 {
		return build.Compare(ir.EQ, args[0], args[1])
	}
	return build.CompareInt(ir.ULT, build.BinaryInt(ir.Add, args[0], -least), int64(len(args)-1))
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
	if least, ok := caseRun(f, branch); ok || len(args) == 2 {
		test = inRun(&build, branch, least)
	} else if len(args) == 3 {
		test = build.Binary(ir.Or, build.Compare(ir.EQ, args[0], args[1]), build.Compare(ir.EQ, args[0], args[2]))
	} else if test = inMask(&build, branch); test == ir.NoValue {
		return false
	}
	s.branchOn(b, test, targets[1], targets[0])
	return true
}
