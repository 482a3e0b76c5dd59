// Package cfg simplifies control flow: it removes blocks and branches that do nothing, turns
// cheap branches into selects, and sends jumps straight to where they are known to lead.
//
// No rewrite moves a convergent operation or copies one, and none enters a loop except
// through its header, so flow that is reducible stays so.
package cfg

import (
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Simplify applies all the rewrites of this package until none is left, or its budget is spent.
var Simplify = pass.Pass{Name: "simplify-cfg", Func: func(c *pass.Context, f *ir.Func) pass.Changed {
	return simplifyFlow(c, f, nil)
}}

// maxRounds bounds the walks of the whole function. Another is needed only after cutting off a loop.
const maxRounds = 4

// stepsPerVisit is what looking at a block costs of the budget.
const stepsPerVisit = 10

type simplifier struct {
	pass.Forgetful
	rewire.Editor
	f      *ir.Func
	folder fold.Folder
	tables *tables // nil if no variables may be added

	marks    []mark     // by block
	queue    []ir.Block // a stack of blocks to visit
	frames   []frame
	blocks   []ir.Block
	picked   scratch.Set[ir.Block]
	operands [3]ir.Value
	tails    []ir.Value
	entries  []int64
	changed  pass.Changed
	// cut says that an edge has gone, which may have left a cycle that nothing enters.
	cut bool
	// searchedTailCalls says that the function is known to call itself, and has been dealt with.
	searchedTailCalls bool
}

// mark is what is known of a block.
type mark uint8

const (
	reached mark = 1 << iota
	onPath
	queued
	header // a back edge leads here
	latch  // a back edge leaves from here
)

func simplifyFlow(c *pass.Context, f *ir.Func, tables *tables) pass.Changed {
	if f.Entry() == f.LastBlock() {
		return pass.Nothing
	}
	s := pass.Scratch[simplifier](c)
	s.Reset(f)
	s.f, s.folder, s.tables, s.changed, s.searchedTailCalls = f, fold.For(f, c.Config), tables, pass.Nothing, false
	for round := 0; ; round++ {
		if pruned := s.prune(); round > 0 && !pruned || round == maxRounds {
			break
		}
		s.cut = false
		for len(s.queue) > 0 && !s.Exhausted() {
			b := scratch.Pop(&s.queue)
			s.marks[b] &^= queued
			for f.HasBlock(b) && !s.Exhausted() && s.visit(b) {
				s.changed = pass.Edges
				s.revisitPreds(b)
			}
		}
		if !s.cut {
			break
		}
	}
	return s.changed
}

// visit makes one change at b, if it can.
func (s *simplifier) visit(b ir.Block) bool {
	f := s.f
	s.Charge(stepsPerVisit)
	if b != f.Entry() && !f.HasPreds(b) {
		s.removeBlock(b)
		return true
	}
	s.removeTrivialPhis(b)
	if s.sinkCommon(b) {
		return true
	}
	switch last := f.Last(b); f.Op(last) {
	case ir.Br:
		return s.absorbSuccessor(b) || s.bypass(b)
	case ir.CondBr:
		return s.foldBranch(b) || s.thread(b) || s.hoistCommon(b) || s.convertToSelects(b) || s.joinConditions(b)
	case ir.Switch:
		return s.foldBranch(b) || s.thread(b) || s.simplifySwitch(b)
	case ir.Ret:
		return s.loopTailCalls(b)
	case ir.Unreachable:
		return s.trimBeforeUnreachable(b)
	}
	return false
}

func (s *simplifier) is(b ir.Block, m mark) bool { return s.marks[b]&m != 0 }

// inherit makes b a header or latch, as picked by m, if from is one.
func (s *simplifier) inherit(b, from ir.Block, m mark) { s.marks[b] |= s.marks[from] & m }

func (s *simplifier) revisit(b ir.Block) {
	s.marks = scratch.Extended(s.marks, int(b)+1)
	if !s.is(b, queued) {
		s.marks[b] |= queued
		s.queue = append(s.queue, b)
	}
}

func (s *simplifier) revisitPreds(b ir.Block) {
	for pred := range s.f.Preds(b) {
		s.Charge(1)
		s.revisit(pred)
	}
}

// revisitSuccs is for a block that is about to lose edges.
func (s *simplifier) revisitSuccs(b ir.Block) {
	s.Charge(len(s.f.Succs(b)))
	for _, succ := range s.f.Succs(b) {
		s.revisit(succ)
	}
}

// jump makes b go to one of its successors without testing.
func (s *simplifier) jump(b, to ir.Block) {
	f := s.f
	condition, hints := f.Arg(f.Last(b), 0), s.loopHints(b)
	s.revisitSuccs(b)
	s.Jump(b, to)
	if s.is(to, header) {
		f.Attach(f.Last(b), ir.AttachLoop, hints)
	} else {
		s.marks[b] &^= latch
	}
	rewire.RemoveIfDead(f, condition)
}

// loopHints returns the llvm.loop metadata of the branch that ends b.
func (s *simplifier) loopHints(b ir.Block) ir.MD {
	return s.f.Attached(s.f.Last(b)).Find(ir.AttachLoop)
}

// takeBackEdge notes that the edges of from now leave b.
func (s *simplifier) takeBackEdge(b, from ir.Block) {
	s.inherit(b, from, latch)
	if hints := s.loopHints(from); hints != ir.NoMD {
		s.f.Attach(s.f.Last(b), ir.AttachLoop, hints)
	}
}
