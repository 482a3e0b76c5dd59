package ir

import (
	"iter"
	"slices"
)

// Block is a basic block of one [Func]. Blocks are small and dense: index scratch arrays
// of [Func.NumBlocks] by them.
type Block uint32

// NoBlock is the absence of a block.
const NoBlock Block = 0

type block struct {
	first, last Value
	prev, next  Block
	placed      bool
}

// NumBlocks returns one more than the greatest block, removed ones included.
func (f *Func) NumBlocks() int { return max(len(f.blocks), 1) }

// Entry returns the first block.
func (f *Func) Entry() Block { return f.first }

// LastBlock returns the last block in layout order.
func (f *Func) LastBlock() Block { return f.last }

// NextBlock returns the block after b in layout order, or NoBlock.
func (f *Func) NextBlock(b Block) Block { return f.blocks[b].next }

// PrevBlock returns the block before b in layout order, or NoBlock.
func (f *Func) PrevBlock(b Block) Block { return f.blocks[b].prev }

// HasBlock reports whether b is in the layout: placed, and not removed since.
func (f *Func) HasBlock(b Block) bool { return int(b) < len(f.blocks) && f.blocks[b].placed }

// Blocks yields the blocks in layout order. The loop's body may add and remove blocks.
func (f *Func) Blocks() iter.Seq[Block] {
	return func(yield func(Block) bool) {
		for b := f.first; b != NoBlock; b = f.blocks[b].next {
			if f.blocks[b].placed && !yield(b) {
				return
			}
		}
	}
}

// NewBlock adds an empty block at the end.
func (f *Func) NewBlock() Block { return f.NewBlockAfter(f.last) }

// NewBlockAfter adds an empty block after another, or at the start for NoBlock.
func (f *Func) NewBlockAfter(after Block) Block {
	b := f.ReserveBlock()
	f.PlaceBlock(b, after)
	return b
}

// ReserveBlock returns a block that is not in the layout until [Func.PlaceBlock].
func (f *Func) ReserveBlock() Block {
	if len(f.blocks) == 0 {
		f.blocks = append(f.blocks, block{})
	}
	f.blocks = append(f.blocks, block{})
	if f.tracking {
		f.edges.growHeads(len(f.blocks))
	}
	return Block(len(f.blocks) - 1)
}

// PlaceBlock puts or moves b just after another block, or at the start for NoBlock.
func (f *Func) PlaceBlock(b, after Block) {
	if b == after {
		return
	}
	f.unplace(b)
	next := f.first
	if after != NoBlock {
		next = f.blocks[after].next
	}
	f.chainBlocks(after, b)
	f.chainBlocks(b, next)
	f.blocks[b].placed = true
}

func (f *Func) chainBlocks(a, b Block) {
	if a == NoBlock {
		f.first = b
	} else {
		f.blocks[a].next = b
	}
	if b == NoBlock {
		f.last = a
	} else {
		f.blocks[b].prev = a
	}
}

func (f *Func) unplace(b Block) {
	if f.blocks[b].placed {
		f.chainBlocks(f.blocks[b].prev, f.blocks[b].next)
		f.blocks[b].placed = false
	}
}

// RemoveBlock removes b and its instructions. Branches to it, phis that name it and uses
// of its values are the caller's to mend.
func (f *Func) RemoveBlock(b Block) {
	for f.blocks[b].last != NoValue {
		f.Remove(f.blocks[b].last)
	}
	f.unplace(b)
}

// First returns the first instruction of b, or NoValue.
func (f *Func) First(b Block) Value { return f.blocks[b].first }

// Last returns the last instruction of b, which in valid IR is its terminator.
func (f *Func) Last(b Block) Value { return f.blocks[b].last }

// FirstNonPhi returns the first instruction of b after its phis.
func (f *Func) FirstNonPhi(b Block) Value {
	v := f.blocks[b].first
	for f.insts[v].Op == Phi {
		v = f.insts[v].next
	}
	return v
}

// Phis yields the phis of b. The loop's body may remove them.
func (f *Func) Phis(b Block) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for v := range f.InstsIn(b) {
			if f.insts[v].Op != Phi || !yield(v) {
				return
			}
		}
	}
}

func (in *inst) numTargets() uint32 {
	switch in.Op {
	case Br, CondBr:
		return 1 + in.numArgs
	case Switch, Phi:
		return in.numArgs
	}
	return 0
}

// Targets returns the successors of a terminator or the incoming blocks of a phi, one for
// each edge. The rules of [Func.Args] apply.
func (f *Func) Targets(v Value) []Block {
	in := &f.insts[v]
	end := in.targets + in.numTargets()
	return f.targets[in.targets:end:end]
}

// Succs returns the successors of b, one for each edge.
func (f *Func) Succs(b Block) []Block {
	if last := f.blocks[b].last; f.insts[last].Op != Phi {
		return f.Targets(last)
	}
	return nil
}

// Incoming returns the value that a phi takes from a predecessor, or NoValue.
func (f *Func) Incoming(phi Value, from Block) Value {
	if i := slices.Index(f.Targets(phi), from); i >= 0 {
		return f.Arg(phi, i)
	}
	return NoValue
}

// RenameIncoming makes the phis of b name the predecessor to where they name from.
func (f *Func) RenameIncoming(b, from, to Block) {
	for phi := range f.Phis(b) {
		targets := f.Targets(phi)
		for i := range targets {
			if targets[i] == from {
				targets[i] = to
			}
		}
	}
}

// DropIncoming removes one edge's entry for a predecessor from each phi of b.
func (f *Func) DropIncoming(b, from Block) {
	for phi := range f.Phis(b) {
		if i := slices.Index(f.Targets(phi), from); i >= 0 {
			f.RemoveCase(phi, i)
		}
	}
}

// SplitBefore moves v and what follows it to a new block, which it returns. The old block
// is left without a terminator. The work is in proportion to the part that moves, so to
// split one block many times, go from its end to its start.
func (f *Func) SplitBefore(v Value) Block {
	head := f.insts[v].block
	tail := f.NewBlockAfter(head)
	f.MoveTail(v, tail)
	for _, succ := range f.Succs(tail) {
		f.RenameIncoming(succ, head, tail)
	}
	return tail
}

// MoveTail moves v and what follows it in its block to the end of another block.
func (f *Func) MoveTail(v Value, to Block) {
	from := f.insts[v].block
	last := f.blocks[from].last
	f.chain(from, f.insts[v].prev, NoValue)
	f.chain(to, f.blocks[to].last, v)
	f.blocks[to].last = last
	for ; v != NoValue; v = f.insts[v].next {
		f.insts[v].block = to
	}
}
