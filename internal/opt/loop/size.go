package loop

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/cfg"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/ir"
)

// loopOverhead is the cost of going round, which copies of the body share: a test and a branch.
const loopOverhead = 2

// body is what unrolling needs to know of a loop's contents.
type body struct {
	insts    int
	cost     int // of one iteration, the overhead included
	effects  analysis.Effects
	copyable bool
	// calls says that the loop calls a function, beside which its overhead is nothing.
	calls bool
}

func (e *editor) measure() body {
	f, m := e.f, body{copyable: true}
	for v := range e.insts() {
		m.insts, m.cost = m.insts+1+len(f.Args(v))/4, m.cost+cfg.Cost(f, v)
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

// residue estimates the cost of an iteration once the loop is flat and its counters are
// constants, and counts the divisions and roots in that.
// It also reports whether the counters index a stack slot, which could then live in registers.
func (e *editor) residue() (cost, divisions int, indexesStack bool) {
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
			indexesStack = indexesStack || isStackSlot(f, args[0]) && cfg.Cost(f, v) > 0
		case op == ir.Select && folds(args[:1]):
		default:
			cost += cfg.Cost(f, v)
			if op == ir.FDiv || op == ir.FRem || op.IsDivision() && !args[1].IsConst() || f.Intrinsic(v) == ir.Sqrt {
				divisions++
			}
		}
	}
	return cost, divisions, indexesStack
}

// startsFixed reports whether a header phi is a constant in every iteration, going by its first step.
func (e *editor) startsFixed(phi ir.Value) bool {
	next := e.next(phi)
	args := e.f.Args(next)
	return e.initial(phi).IsConst() && e.f.Op(next).IsBinary() && args[0] == phi && args[1].IsConst()
}

func isStackSlot(f *ir.Func, ptr ir.Value) bool {
	for range maxChain {
		if op := f.Op(ptr); op != ir.GEP && op != ir.AddrSpaceCast {
			break
		}
		ptr = f.Arg(ptr, 0)
	}
	return f.Op(ptr) == ir.Alloca
}
