package cfg

import (
	"slices"

	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/ir"
)

// Limits on the block that threading copies.
const (
	maxThreadedCost  = 8
	maxThreadedInsts = 48
	maxThreadedPreds = 256
	maxEvaluateDepth = 5
)

// foldBranch removes a test whose answer is known, or does not matter.
func (s *simplifier) foldBranch(b ir.Block) bool {
	f := s.f
	branch := f.Last(b)
	targets, to := f.Targets(branch), Destination(f, branch, f.Arg(branch, 0))
	if to == ir.NoBlock {
		to = s.agreedDestination(b)
	}
	if to == ir.NoBlock && f.Op(branch) == ir.CondBr {
		if targets[0] == targets[1] || s.neverRuns(targets[1]) {
			to = targets[0]
		} else if s.neverRuns(targets[0]) {
			to = targets[1]
		}
	}
	if to == ir.NoBlock {
		return false
	}
	s.cut = true
	s.jump(b, to)
	return true
}

// destinationFrom returns where the branch of b goes when b is entered from pred, or NoBlock.
func (s *simplifier) destinationFrom(pred, b ir.Block) ir.Block {
	branch := s.f.Last(b)
	s.Charge(1 + len(s.f.Targets(branch))/8)
	return Destination(s.f, branch, s.evaluate(s.f.Arg(branch, 0), edge{pred, b}, maxEvaluateDepth))
}

// agreedDestination returns where the branch of b goes however b is entered, or NoBlock.
func (s *simplifier) agreedDestination(b ir.Block) (to ir.Block) {
	for pred := range s.f.Preds(b) {
		next := s.destinationFrom(pred, b)
		if next == ir.NoBlock || to != ir.NoBlock && next != to || s.Exhausted() {
			return ir.NoBlock
		}
		to = next
	}
	return to
}

// thread sends the predecessors that decide the branch of b to a copy of b without the branch:
//
//	b:  %ok = phi i1 [ false, %p ], [ %x, %q ]      ; %p now goes to %no
//	    br i1 %ok, label %yes, label %no
//
// The copy runs exactly when b would have run on that path. Loop headers are left alone, since
// a way round one would be a second entry to its loop, and so are the edges that lead to them.
func (s *simplifier) thread(b ir.Block) bool {
	f := s.f
	if b == f.Entry() || s.is(b, header) || f.OnlyPred(b) != ir.NoBlock || !s.worthCopying(b) {
		return false
	}
	to, others := ir.NoBlock, false
	s.picked.Clear()
	s.blocks = slices.AppendSeq(s.blocks[:0], f.Preds(b))
	s.Charge(len(s.blocks))
	if len(s.blocks) > maxThreadedPreds {
		return false
	}
	for _, pred := range s.blocks {
		next := s.destinationFrom(pred, b)
		if to == ir.NoBlock && next != b && !s.is(next, header) {
			to = next
		}
		if next == to && to != ir.NoBlock {
			s.picked.Add(pred)
		} else {
			others = true
		}
	}
	if to == ir.NoBlock {
		return false
	}
	s.cut = true
	if !others {
		s.jump(b, to)
		return true
	}
	s.revisitSuccs(b)
	copied := s.Funnel(b, s.picked.Has)
	s.CopyInto(copied, b, to)
	for v := f.Prev(f.Last(copied)); v != ir.NoValue; {
		prev := f.Prev(v)
		if f.Op(v).IsComputation() && !f.HasUses(v) {
			f.Remove(v)
		}
		v = prev
	}
	s.revisit(copied)
	s.revisitPreds(copied)
	return true
}

func (s *simplifier) worthCopying(b ir.Block) bool {
	f := s.f
	total, insts := 0, 0
	for v := f.Prev(f.Last(b)); v != ir.NoValue && f.Op(v) != ir.Phi; v = f.Prev(v) {
		total, insts = total+Cost(f, v), insts+1
		if total > maxThreadedCost || insts > maxThreadedInsts || f.Op(v) == ir.Alloca || !rewire.CanCopy(f, v) {
			return false
		}
	}
	return true
}

// evaluate returns what v is when its block is entered by an edge: a constant, a value from
// before the block, or NoValue.
func (s *simplifier) evaluate(v ir.Value, on edge, depth int) ir.Value {
	f := s.f
	if on.from == ir.NoBlock || depth == 0 {
		return ir.NoValue
	}
	if f.BlockOf(v) == on.to {
		if f.Op(v) != ir.Phi {
			return s.evaluateInst(v, on, depth)
		}
		v = f.Incoming(v, on.from)
	}
	if v.IsLocal() {
		if answer := s.known(s.questionOf(v), on); answer != ir.NoValue {
			return answer
		}
	}
	return v
}

func (s *simplifier) evaluateInst(v ir.Value, on edge, depth int) ir.Value {
	f := s.f
	var args [3]ir.Value
	op, n, constant := f.Op(v), len(f.Args(v)), true
	if !op.IsComputation() || n > len(args) {
		return ir.NoValue
	}
	for i, arg := range f.Args(v) {
		args[i] = s.evaluate(arg, on, depth-1)
		constant = constant && args[i].IsConst()
		if !constant && !mayFoldPartly(op, args[i]) {
			return ir.NoValue
		}
	}
	switch x, y := args[0], args[1]; {
	case constant:
		s.operands = args
		return s.folder.Inst(f.Inst(v), s.operands[:n])
	case op == ir.Select && (x == ir.False || y == args[2]):
		return args[2]
	case op == ir.Select && x == ir.True:
		return y
	case op == ir.And && (x == ir.False || y == ir.False), op == ir.Or && (x == ir.True || y == ir.True):
		return ir.Bool(op == ir.Or)
	case op == ir.ICmp && f.Type(v) == ir.I1:
		return s.known(question{pred: f.Inst(v).Pred, x: x, y: y}, on)
	case op == ir.ExtractValue && n == 2:
		return fold.Member(f, x, int(f.ConstBits(y)))
	}
	return ir.NoValue
}

// mayFoldPartly reports whether an operation whose operands are not all constants may still
// have a known result, given what one of them is.
func mayFoldPartly(op ir.Op, operand ir.Value) bool {
	return op == ir.Select || op == ir.And || op == ir.Or || operand != ir.NoValue && (op == ir.ICmp || op == ir.ExtractValue)
}
