package analysis

import (
	"slices"

	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Loop is a natural loop of one function. Inner loops have smaller handles than those around them.
type Loop uint32

// NoLoop stands for the function's top level.
const NoLoop Loop = 0

// Loops is the nest of natural loops of a function. A cycle with several entries is no loop.
type Loops struct {
	loops     []loopNode
	innermost []Loop     // by block
	place     []uint32   // by block: its index in blocks
	blocks    []ir.Block // each loop's are a run
	stack     []ir.Block

	irreducible bool
}

type loopNode struct {
	header           ir.Block
	parent, top      Loop // top leads to the outermost loop found so far
	depth            uint32
	start, size, end uint32 // the loop's run of blocks; end is how far it is filled
	hasChildren      bool
}

// Compute analyses the function that dom describes, reusing the memory of earlier results.
func (ls *Loops) Compute(dom *Dominators) {
	ls.loops, ls.irreducible = append(ls.loops[:0], loopNode{}), false
	ls.innermost = scratch.Zeroed(ls.innermost, len(dom.nodes))
	for _, header := range slices.Backward(dom.Order()) {
		for _, pred := range dom.Preds(header) {
			if dom.Dominates(header, pred) {
				ls.stack = append(ls.stack, pred)
			} else if dom.Index(pred) > dom.Index(header) {
				ls.irreducible = true
			}
		}
		if len(ls.stack) > 0 {
			ls.collect(dom, header)
		}
	}
	ls.layOut(dom)
}

// collect walks back to a header from its latches, which are on the stack, adopting inner loops whole.
func (ls *Loops) collect(dom *Dominators, header ir.Block) {
	loop := Loop(len(ls.loops))
	ls.loops = append(ls.loops, loopNode{header: header, top: loop, size: 1})
	node := &ls.loops[loop]
	ls.innermost[header] = loop
	for len(ls.stack) > 0 {
		b := scratch.Pop(&ls.stack)
		if ls.innermost[b] == NoLoop {
			ls.innermost[b] = loop
			node.size++
		} else if top := ls.outermost(ls.innermost[b]); top != loop {
			inner := &ls.loops[top]
			inner.parent, inner.top, b = loop, loop, inner.header
			node.size, node.hasChildren = node.size+inner.size, true
		} else {
			continue
		}
		ls.stack = append(ls.stack, dom.Preds(b)...)
	}
}

func (ls *Loops) outermost(l Loop) Loop {
	for ls.loops[l].top != l {
		ls.loops[l].top = ls.loops[ls.loops[l].top].top
		l = ls.loops[l].top
	}
	return l
}

func (ls *Loops) layOut(dom *Dominators) {
	ls.blocks = scratch.Zeroed(ls.blocks, len(dom.Order()))
	ls.place = scratch.Zeroed(ls.place, len(dom.nodes))
	ls.loops[NoLoop].size = uint32(len(ls.blocks))
	for _, b := range dom.Order() {
		node := &ls.loops[ls.innermost[b]]
		if node.header == b {
			parent := &ls.loops[node.parent]
			node.start, node.end, node.depth = parent.end, parent.end, parent.depth+1
			parent.end += node.size
		}
		ls.blocks[node.end], ls.place[b] = b, node.end
		node.end++
	}
}

// Len returns the number of loops. Their handles run from 1 to Len, inner ones first.
func (ls *Loops) Len() int { return len(ls.loops) - 1 }

// Irreducible reports whether the function has a cycle that is no natural loop.
func (ls *Loops) Irreducible() bool { return ls.irreducible }

// Of returns the innermost loop that holds b.
func (ls *Loops) Of(b ir.Block) Loop {
	if int(b) >= len(ls.innermost) {
		return NoLoop
	}
	return ls.innermost[b]
}

// Header returns the block through which a loop is entered.
func (ls *Loops) Header(l Loop) ir.Block { return ls.loops[l].header }

// Parent returns the loop around l.
func (ls *Loops) Parent(l Loop) Loop { return ls.loops[l].parent }

// Depth returns 1 for an outermost loop, more for inner ones, and 0 for NoLoop.
func (ls *Loops) Depth(l Loop) int { return int(ls.loops[l].depth) }

// IsInnermost reports whether l holds no other loop.
func (ls *Loops) IsInnermost(l Loop) bool { return !ls.loops[l].hasChildren }

// Blocks returns the blocks of l, or for NoLoop all reachable ones. Each comes after its
// dominators and, back edges aside, its predecessors, and each inner loop's are together.
func (ls *Loops) Blocks(l Loop) []ir.Block { return ls.blocks[ls.loops[l].start:][:ls.loops[l].size] }

// Contains reports whether b is in the loop l, or in one inside it.
func (ls *Loops) Contains(l Loop, b ir.Block) bool {
	return ls.Of(b) != NoLoop && ls.place[b]-ls.loops[l].start < ls.loops[l].size
}
