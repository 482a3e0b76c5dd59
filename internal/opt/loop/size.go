package loop

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/cfg"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/ir"
)

// loopOverhead is the cost of going round, which copies of the body share: a test and a branch.
const loopOverhead = 2

// divisionCost is what a division or root costs beyond [cfg.Cost], once ptxas has expanded it.
const divisionCost = 24

// branchCost weighs each way on from a branch in the body, across which ptxas cannot interleave copies.
const branchCost = 3

// body is what unrolling needs to know of a loop's contents.
type body struct {
	insts     int
	cost      int // of one iteration, the overhead included
	divisions int // and roots
	effects   analysis.Effects
	copyable  bool
	// calls says that the loop calls a function, beside which its overhead is nothing.
	calls bool
}

func (e *editor) measure() body {
	f, m := e.f, body{copyable: true}
	for v := range e.insts() {
		m.insts, m.cost = m.insts+1+len(f.Args(v))/4, m.cost+cfg.Cost(f, v)
		if isDivision(f, v) {
			m.divisions++
		}
		if f.Op(v) == ir.Call {
			m.effects |= analysis.EffectsOf(f, v)
			m.copyable = m.copyable && rewire.CanRepeat(f, v)
			m.calls = m.calls || f.Intrinsic(v) == ir.NotIntrinsic && f.Asm(f.Callee(v)) == nil
		}
	}
	m.cost = max(m.cost, loopOverhead+1)
	m.copyable = m.copyable && (!e.loops.Irreducible() || e.isReducible())
	return m
}

// unrolledCost returns the cost of count copies of the body in one loop.
func (m body) unrolledCost(count int) int { return (m.cost-loopOverhead)*count + loopOverhead }

// isReducible reports whether each cycle within the loop is a loop itself.
func (e *editor) isReducible() bool {
	for _, b := range e.blocks {
		for _, succ := range e.f.Succs(b) {
			if e.contains(succ) && e.dom.Index(succ) <= e.dom.Index(b) && !e.dom.Dominates(succ, b) {
				return false
			}
		}
	}
	return true
}

// isDivision reports whether ptxas expands v to a division or a root.
func isDivision(f *ir.Func, v ir.Value) bool {
	op := f.Op(v)
	return op == ir.FDiv || op == ir.FRem || op.IsDivision() && !f.Arg(v, 1).IsConst() || op == ir.Call && f.Intrinsic(v) == ir.Sqrt
}

// repeatedCost returns what each further copy of the body costs the machine. Addresses that
// move by a constant cost nothing, since the copies share them and differ in their offsets.
func (e *editor) repeatedCost(m body) int {
	f, cost := e.f, m.cost-loopOverhead+m.divisions*divisionCost
	e.marked.Clear()
	for v := range e.insts() {
		switch op := f.Op(v); {
		case op.IsBinary() && f.Type(v) == ir.I64:
			cost++
		case (op == ir.CondBr || op == ir.Switch) && f.BlockOf(v) != e.latch:
			cost += branchCost * len(f.Targets(v))
		}
		ptr := f.Pointer(v)
		if ptr == ir.NoValue || e.linearity(ptr, 0, maxChain) != linear || !e.hasConstantStride(ptr) {
			continue
		}
		for ; !e.isHeaderPhi(ptr) && e.marked.Add(ptr); ptr = f.Arg(ptr, e.varyingOperand(ptr)) {
			cost -= cfg.Cost(f, ptr)
		}
	}
	return max(cost, 1)
}

// hasConstantStride reports whether a linear value grows by a constant.
func (e *editor) hasConstantStride(v ir.Value) bool {
	for ; !e.isHeaderPhi(v); v = e.f.Arg(v, e.varyingOperand(v)) {
		if e.f.Op(v) == ir.Mul && !e.f.Arg(v, 1).IsConst() {
			return false
		}
	}
	_, ok := e.counterOf(v)
	return ok
}

// residue estimates the cost of an iteration once the loop is flat and its counters are constants.
// It also reports whether they index a stack slot that could then live in registers.
func (e *editor) residue() (cost int, indexesStack bool) {
	f, constant := e.f, &e.marked
	constant.Clear()
	for phi := range f.Phis(e.header) {
		if e.startsFixed(phi) {
			constant.Add(phi)
		}
	}
	folds := func(args []ir.Value) bool {
		for _, arg := range args {
			if !arg.IsConst() && !constant.Has(arg) {
				return false
			}
		}
		return true
	}
	for v := range e.insts() {
		switch op, args := f.Op(v), f.Args(v); {
		case op == ir.Phi:
		case (op.IsComputation() || op.IsTerminator() || f.Intrinsic(v).IsPure()) && folds(args):
			constant.Add(v)
		case op == ir.GEP && folds(args[1:]):
			indexesStack = indexesStack || cfg.Cost(f, v) > 0 && e.isCountedSlot(args[0])
		case op == ir.Select && folds(args[:1]):
		default:
			cost += cfg.Cost(f, v)
		}
	}
	return cost, indexesStack
}

// startsFixed reports whether a header phi is a constant in every iteration, going by its first step.
func (e *editor) startsFixed(phi ir.Value) bool {
	next := e.next(phi)
	args := e.f.Args(next)
	return e.initial(phi).IsConst() && e.f.Op(next).IsBinary() && args[0] == phi && args[1].IsConst()
}

// isCountedSlot reports whether ptr points into a stack slot that only counters and constants index.
func (e *editor) isCountedSlot(ptr ir.Value) bool {
	f := e.f
	for range maxChain {
		if op := f.Op(ptr); op != ir.GEP && op != ir.AddrSpaceCast {
			break
		}
		ptr = f.Arg(ptr, 0)
	}
	return f.Op(ptr) == ir.Alloca && e.hasCountedIndices(ptr, maxIndexDepth)
}

// maxIndexDepth bounds how far the pointers into a slot, and their indices, are followed.
const maxIndexDepth = 4

func (e *editor) hasCountedIndices(ptr ir.Value, depth int) bool {
	f := e.f
	for user := range f.Uses(ptr) {
		e.Charge(1)
		if f.Op(user) != ir.GEP || depth == 0 {
			continue
		}
		if e.Exhausted() || usesData(f, f.Args(user)[1:], maxIndexDepth) || !e.hasCountedIndices(user, depth-1) {
			return false
		}
	}
	return true
}

// usesData reports whether any of some values is plainly computed from a load or a call.
func usesData(f *ir.Func, values []ir.Value, depth int) bool {
	return depth > 0 && slices.ContainsFunc(values, func(v ir.Value) bool {
		op := f.Op(v)
		return op == ir.Load || op == ir.Call && !f.Intrinsic(v).IsPure() || (op.IsBinary() || op.IsCast()) && usesData(f, f.Args(v), depth-1)
	})
}
