package simplify

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/cfg"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// flow is the control flow as the walk finds it. Edges that prove dead are ignored from then
// on, and cut when the walk ends.
type flow struct {
	dom    *analysis.Dominators
	states []blockState
	// block is the one being visited, and scopes the blocks that are known to dominate it.
	block  ir.Block
	scopes []scope
	clock  uint32
	// afterPhis is the first instruction of block that is no phi, once that has been looked for.
	afterPhis ir.Value
	// irreducible says that block has a predecessor that is neither visited nor dominated by it.
	irreducible bool

	headers []ir.Block // with a predecessor that was visited after them
	decided []ir.Block // whose branch always goes one way

	touched, kept scratch.Set[ir.Block]
}

type blockState struct {
	// time is when the block was entered, from 1.
	time       uint32
	only       ir.Block // the one successor that is still possible
	dead, open bool
}

type scope struct {
	block ir.Block
	facts int
}

func (fl *flow) resetFlow(f *ir.Func, dom *analysis.Dominators) {
	fl.dom, fl.states, fl.clock = dom, scratch.Zeroed(fl.states, f.NumBlocks()), 0
	fl.scopes, fl.headers, fl.decided = fl.scopes[:0], fl.headers[:0], fl.decided[:0]
}

// mayTake reports whether control may pass along an edge.
func (fl *flow) mayTake(from, to ir.Block) bool {
	state := &fl.states[from]
	return !state.dead && (state.only == ir.NoBlock || state.only == to) && fl.dom.Reachable(from)
}

// enter starts on b, unless no edge to it is live. It keeps the scopes that were open for all
// the live predecessors, which after a folded branch are more than the dominator tree knows of.
func (s *simplifier) enter(b ir.Block) bool {
	earliest, edges, from, isHeader := s.clock, 0, ir.NoBlock, false
	s.irreducible = false
	for _, pred := range s.dom.Preds(b) {
		switch time := s.states[pred].time; {
		case !s.mayTake(pred, b):
		case time != 0:
			earliest, edges, from = min(earliest, time), edges+1, pred
		default:
			isHeader, s.irreducible = true, s.irreducible || !s.dom.Dominates(b, pred)
		}
	}
	if s.irreducible {
		earliest = s.states[s.dom.Parent(b)].time
	}
	if s.clock > 0 && (earliest == 0 || edges == 0 && !s.irreducible) {
		s.states[b].dead = true
		return false
	}
	for len(s.scopes) > 0 && s.states[s.scopes[len(s.scopes)-1].block].time > earliest {
		closed := scratch.Pop(&s.scopes)
		s.states[closed.block].open = false
		s.facts.Truncate(closed.facts)
	}
	s.clock, s.afterPhis = s.clock+1, ir.NoValue
	s.block, s.states[b] = b, blockState{time: s.clock, open: true}
	s.scopes = append(s.scopes, scope{b, s.facts.Len()})
	if isHeader {
		s.headers = append(s.headers, b)
	}
	if edges == 1 && !s.irreducible && s.states[from].only == ir.NoBlock {
		s.learnFromEdge(s.f.Last(from), b)
	}
	return true
}

// maxLearntCases bounds the switches whose cases are searched for the one that leads to a block.
const maxLearntCases = 64

func (s *simplifier) learnFromEdge(branch ir.Value, to ir.Block) {
	f := s.f
	switch targets := f.Targets(branch); {
	case f.Op(branch) == ir.CondBr:
		s.facts.Assume(f.Arg(branch, 0), targets[0] == to)
	case f.Op(branch) == ir.Switch && len(targets) <= maxLearntCases && targets[0] != to:
		s.facts.AssumeEqual(f.Arg(branch, 0), f.Arg(branch, slices.Index(targets, to)))
	}
}

// available reports whether v is known to dominate the instruction that is being visited,
// given that it has been visited itself.
func (s *simplifier) available(v ir.Value) bool {
	b := s.f.BlockOf(v)
	return b == ir.NoBlock || s.states[b].open
}

// branch tests a condition in place of its negation.
func (s *simplifier) branch(v ir.Value) {
	f := s.f
	negated := f.Arg(v, 0)
	condition := s.complemented(negated)
	if condition == ir.NoValue {
		return
	}
	ifTrue, ifFalse := f.Targets(v)[0], f.Targets(v)[1]
	f.SetArg(v, 0, condition)
	f.SetTarget(v, 0, ifFalse)
	f.SetTarget(v, 1, ifTrue)
	f.Attach(v, ir.AttachProfile, ir.NoMD)
	s.removeIfDead(negated)
	s.changed |= pass.Insts
}

// narrowSwitch tests one register where the value and all the cases fit it.
func (s *simplifier) narrowSwitch(v ir.Value) {
	f := s.f
	if s.width(f.Type(f.Arg(v, 0))) <= registerBits {
		return
	}
	all := s.bounds(f.Arg(v, 0))
	for _, value := range f.Args(v)[1:] {
		all = all.Union(s.bounds(value))
	}
	if !all.FitsSigned(registerBits) && !all.FitsUnsigned(registerBits) {
		return
	}
	for i, value := range f.Args(v) {
		if f.Op(value) == ir.ZExt || f.Op(value) == ir.SExt {
			f.SetArg(v, i, s.resize(f.Op(value), f.Arg(value, 0), ir.I32))
		} else {
			f.SetArg(v, i, s.cast(ir.Trunc, value, ir.I32))
		}
		s.removeIfDead(value)
	}
	s.changed |= pass.Insts
}

func (s *simplifier) decideBranch(v ir.Value) {
	if op := s.f.Op(v); op != ir.CondBr && op != ir.Switch {
		return
	}
	if to := cfg.Destination(s.f, v, s.f.Arg(v, 0)); to != ir.NoBlock {
		s.states[s.block].only = to
		s.decided = append(s.decided, s.block)
	}
}

// cutDeadEdges makes the function's edges those that the walk found live.
func (s *simplifier) cutDeadEdges() {
	f := s.f
	if len(s.decided) == 0 && f.Entry() == f.LastBlock() {
		return
	}
	s.touched.Clear()
	for _, b := range s.decided {
		for _, succ := range f.Succs(b) {
			if s.touched.Add(succ) {
				s.dropDeadCases(succ)
			}
		}
		old, to := f.Last(b), s.states[b].only
		build := f.Before(old)
		if jump := build.Br(to); s.dom.Dominates(to, b) {
			f.Attach(jump, ir.AttachLoop, f.Attached(old).Find(ir.AttachLoop))
		}
		f.Remove(old)
	}
	s.editor.Reset(f)
	if s.editor.RemoveUnreached(func(b ir.Block) bool { return s.states[b].time != 0 }) || len(s.decided) > 0 {
		s.changed = pass.Edges
		s.c.Invalidate()
	}
}

// dropDeadCases leaves the phis of b with an entry for each edge that it is to keep.
func (s *simplifier) dropDeadCases(b ir.Block) {
	f := s.f
	for phi := range f.Phis(b) {
		s.kept.Clear()
		rewire.RemoveCases(f, phi, func(i int) bool {
			from := f.Targets(phi)[i]
			only := s.states[from].only
			return only != ir.NoBlock && (only != b || !s.kept.Add(from))
		})
	}
}

// buildAfterPhis makes what is built next, to replace a phi of the block at hand, follow the
// block's phis and come before that one's users. Those may have been built for an earlier phi.
func (s *simplifier) buildAfterPhis(phi ir.Value) {
	f := s.f
	if f.BlockOf(s.afterPhis) != s.block {
		s.afterPhis = f.FirstNonPhi(s.block)
	}
	for user := range f.Uses(phi) {
		if user >= s.firstNew && f.BlockOf(user) == s.block && f.Op(user) != ir.Phi {
			for f.Op(f.Prev(s.afterPhis)) != ir.Phi {
				s.afterPhis = f.Prev(s.afterPhis)
			}
			break
		}
	}
	s.build.MoveBefore(s.afterPhis)
}
