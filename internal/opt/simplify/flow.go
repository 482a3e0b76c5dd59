package simplify

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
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
