package isel

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// flow is the order of the blocks, and the phis that each must feed.
type flow struct {
	// order has the reachable blocks, each after its dominators, so that values are selected before their users.
	order    []ir.Block
	blocks   []blockFlow // by block
	incoming []incoming  // the first is unused
	// merging has the registers through which each phi gets its values, in packed form.
	// Phis are counted in order of layout, and selected is how many have been.
	merging  [][]ptx.Operand
	selected int
	preds    []ptx.Label
	// labels counts those made for other places than the start of a block.
	labels int
}

type blockFlow struct {
	label       ptx.Label
	first, last int32 // in incoming
}

// incoming is a value that a block passes to a phi.
type incoming struct {
	phi, value    ir.Value
	ordinal, next int32 // of the phi; in incoming
	// inherited values are in the phi's registers when the block starts.
	inherited bool
}

// layOutBlocks keeps the blocks of each loop together, and puts last those that end the thread, such as failed assertions.
func (s *selector) layOutBlocks() {
	f := s.f
	if f.Entry() == f.LastBlock() {
		s.order = append(s.order[:0], f.Entry())
	} else {
		s.order = s.order[:0]
		for _, cold := range [...]bool{false, true} {
			for _, block := range s.c.Loops(f).Blocks(analysis.NoLoop) {
				if (f.Op(f.Last(block)) == ir.Unreachable && block != f.Entry()) == cold {
					s.order = append(s.order, block)
				}
			}
		}
	}
	s.blocks, s.incoming, s.labels = scratch.Zeroed(s.blocks, f.NumBlocks()), append(s.incoming[:0], incoming{}), 0
	s.merging, s.selected = s.merging[:0], 0
	for label, block := range s.order {
		s.blocks[block].label = ptx.Label(label)
	}
}

func (s *selector) addIncoming(phi ir.Value) {
	values, ordinal := s.f.Args(phi), int32(len(s.merging))
	s.merging = append(s.merging, nil)
	for i, pred := range s.f.Targets(phi) {
		from := &s.blocks[pred]
		if s.incoming[from.last].phi == phi { // a switch may have many edges to one block
			continue
		}
		at := int32(len(s.incoming))
		s.incoming = append(s.incoming, incoming{phi: phi, value: values[i], ordinal: ordinal})
		if from.last == 0 {
			from.first = at
		} else {
			s.incoming[from.last].next = at
		}
		from.last = at
	}
}

func (s *selector) beginBlock(label ptx.Label, block ir.Block) {
	s.label, s.preds = label, s.preds[:0]
	if label == 0 {
		s.b.Begin(label, nil)
		s.receiveParams()
		for _, variable := range s.sharedVariables {
			s.of(variable)
		}
		return
	}
	rolled := false
	for _, pred := range s.c.Dominators(s.f).Preds(block) {
		s.preds = append(s.preds, s.blocks[pred].label)
		rolled = rolled || s.blocks[pred].label >= label && s.f.LoopHints(s.f.Last(pred)).Disable
	}
	s.b.Begin(label, s.preds)
	if rolled {
		s.b.Statement(`.pragma "nounroll";`)
	}
	if len(s.preds) == 1 {
		s.inheritLiterals(block, s.order[s.preds[0]])
	}
}

// maxInherited bounds the incoming values of a phi that inheritLiterals searches.
const maxInherited = 16

// inheritLiterals spares a block the moves of literals to phis that its one predecessor has made already.
func (s *selector) inheritLiterals(block, pred ir.Block) {
	for at := s.blocks[block].first; at != 0; at = s.incoming[at].next {
		in := &s.incoming[at]
		if in.value.IsLocal() || s.f.IsUndef(in.value) || len(s.f.Args(in.phi)) > maxInherited || s.f.Incoming(in.phi, pred) != in.value {
			continue
		}
		in.inherited = true
		for _, o := range s.merging[in.ordinal] {
			s.b.Hold(o)
		}
	}
}

// feedPhis writes the values that a block passes on. Each goes to a register that only its phi
// reads, so this is right before a branch with any number of targets.
func (s *selector) feedPhis(block ir.Block) {
	for at := s.blocks[block].first; at != 0; at = s.incoming[at].next {
		in := s.incoming[at]
		if in.inherited {
			continue
		}
		x := s.pack(s.of(in.value), s.f.Type(in.phi))
		if s.merging[in.ordinal] == nil {
			registers := s.tuple(len(x))
			for i := range registers {
				registers[i] = s.b.NewMergingReg(x[i].Class)
			}
			s.merging[in.ordinal] = registers
		}
		for i, to := range s.merging[in.ordinal] {
			if !x[i].Undef {
				s.b.Copy(to, s.fit(x[i], to.Class))
			}
		}
	}
}

func (s *selector) phi(v ir.Value) []ptx.Operand {
	registers := s.merging[s.selected]
	s.selected++
	packed := s.tuple(len(registers))
	for i := range packed {
		packed[i] = s.b.Clone(registers[i])
	}
	return s.unpack(packed, s.f.Type(v))
}

func (s *selector) terminate(v ir.Value, op ir.Op, args []ir.Value) {
	s.feedPhis(s.order[s.label])
	switch targets := s.f.Targets(v); op {
	case ir.Ret:
		s.returnFrom(args)
	case ir.Unreachable: // without this, ptxas sees an edge to the next block, which may make a barrier divergent
		s.b.Statement("exit;")
	case ir.Br:
		s.fallOrJump(s.blocks[targets[0]].label)
	case ir.CondBr:
		s.branch(s.scalar(args[0]), s.blocks[targets[0]].label, s.blocks[targets[1]].label)
	case ir.Switch:
		s.selectSwitch(args, targets)
	}
}

// branch ends a block with a choice of two targets.
func (s *selector) branch(condition ptx.Operand, ifTrue, ifFalse ptx.Label) {
	if ifTrue == s.label+1 && !s.setsManyLiterals(ifFalse) {
		s.jumpIf("\t@!", condition, ifFalse)
	} else {
		s.jumpIf("\t@", condition, ifTrue)
		s.fallOrJump(ifFalse)
	}
}

// manyLiterals is about the fewest accumulators of a tiled product.
const manyLiterals = 16

// setsManyLiterals reports whether a block is like the way round a loop that clears its accumulators.
// ptxas takes four times the instructions for such a block when a conditional branch leads to it.
func (s *selector) setsManyLiterals(label ptx.Label) bool {
	block, n := s.order[label], 0
	if len(s.f.Succs(block)) != 1 || len(s.c.Dominators(s.f).Preds(block)) != 1 {
		return false
	}
	for at := s.blocks[block].first; at != 0 && n < manyLiterals; at = s.incoming[at].next {
		n += btoi(s.incoming[at].value.IsConst())
	}
	return n == manyLiterals
}

func (s *selector) jumpIf(guard string, condition ptx.Operand, to ptx.Label) {
	s.putGuard(guard, condition)
	s.b.PutLabel(to)
	s.b.Put(";")
	s.b.End(ptx.Kept)
}

func (s *selector) putGuard(guard string, condition ptx.Operand) {
	condition = s.b.InReg(condition)
	s.b.Put(guard)
	s.b.Use(condition, ptx.Bool)
	s.b.Put(" bra ")
}

// fallOrJump ends a block with one target.
func (s *selector) fallOrJump(to ptx.Label) {
	if to != s.label+1 {
		s.jump(to)
	}
}

func (s *selector) jump(to ptx.Label) {
	s.b.Put("\tbra.uni ")
	s.b.PutLabel(to)
	s.b.Put(";")
	s.b.End(ptx.Kept)
}
