package analysis

import (
	"iter"
	"slices"

	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Dominators is the dominator tree of a function, with a snapshot of its reachable control
// flow. Computing it only reads the function, and builds no use lists.
type Dominators struct {
	nodes    []domNode  // by block
	order    []ir.Block // reverse postorder
	preorder []ir.Block // of the tree
	preds    []ir.Block

	search []searchNode // by depth-first number, from 1
	stack  []searchFrame
	path   []uint32
}

type domNode struct {
	number                     uint32 // depth-first; 0 if unreachable
	index                      uint32 // in order
	enter, size                uint32 // the subtree's run of preorder
	depth                      uint32
	firstPred, numPreds        uint32
	parent, child, nextSibling ir.Block
}

type searchNode struct {
	block                       ir.Block
	idom, ancestor, semi, label uint32
}

type searchFrame struct {
	block ir.Block
	left  int // successors still to visit
}

// Compute analyses f, reusing the memory of earlier results.
func (d *Dominators) Compute(f *ir.Func) {
	d.nodes = scratch.Zeroed(d.nodes, f.NumBlocks())
	d.visit(f)
	d.listPreds(f)
	d.findParents()
	d.numberTree()
}

// visit numbers the blocks depth first. It takes the last successor first, so that the
// reverse postorder has the first one first.
func (d *Dominators) visit(f *ir.Func) {
	d.order, d.search = d.order[:0], append(d.search[:0], searchNode{})
	enter := func(b ir.Block, parent uint32) {
		n := uint32(len(d.search))
		d.nodes[b].number = n
		d.search = append(d.search, searchNode{block: b, idom: parent, ancestor: parent, semi: n, label: n})
		d.stack = append(d.stack, searchFrame{b, len(f.Succs(b))})
	}
	enter(f.Entry(), 0)
	for len(d.stack) > 0 {
		top := &d.stack[len(d.stack)-1]
		if top.left == 0 {
			d.order = append(d.order, scratch.Pop(&d.stack).block)
			continue
		}
		top.left--
		succ := f.Succs(top.block)[top.left]
		d.nodes[succ].numPreds++
		if d.nodes[succ].number == 0 {
			enter(succ, d.nodes[top.block].number)
		}
	}
	slices.Reverse(d.order)
}

func (d *Dominators) listPreds(f *ir.Func) {
	var total uint32
	for i, b := range d.order {
		n := &d.nodes[b]
		n.index, n.firstPred, total, n.numPreds = uint32(i), total, total+n.numPreds, 0
	}
	d.preds = scratch.Zeroed(d.preds, int(total))
	for _, b := range d.order {
		for _, succ := range f.Succs(b) {
			n := &d.nodes[succ]
			d.preds[n.firstPred+n.numPreds] = b
			n.numPreds++
		}
	}
}

// findParents is the Semi-NCA algorithm: semidominators by path compression, then each
// immediate dominator as the nearest ancestor that is not below the semidominator.
func (d *Dominators) findParents() {
	for w := uint32(len(d.search) - 1); w > 1; w-- {
		semi := d.search[w].idom
		for _, pred := range d.Preds(d.search[w].block) {
			semi = min(semi, d.search[d.leastAbove(d.nodes[pred].number, w)].semi)
		}
		d.search[w].semi = semi
	}
	for w := 2; w < len(d.search); w++ {
		n := &d.search[w]
		for n.idom > n.semi {
			n.idom = d.search[n.idom].idom
		}
		d.nodes[n.block].parent = d.search[n.idom].block
	}
}

// leastAbove returns the node of least semidominator among v and its ancestors numbered after current.
func (d *Dominators) leastAbove(v, current uint32) uint32 {
	s := d.search
	for at := v; s[at].ancestor > current; at = s[at].ancestor {
		d.path = append(d.path, at)
	}
	for len(d.path) > 0 {
		n := &s[scratch.Pop(&d.path)]
		above := s[n.ancestor]
		n.ancestor = above.ancestor
		if s[above.label].semi < s[n.label].semi {
			n.label = above.label
		}
	}
	return s[v].label
}

func (d *Dominators) numberTree() {
	for _, b := range slices.Backward(d.order) {
		n := &d.nodes[b]
		n.size++
		if n.parent != ir.NoBlock {
			parent := &d.nodes[n.parent]
			parent.size += n.size
			n.nextSibling, parent.child = parent.child, b
		}
	}
	d.preorder = scratch.Zeroed(d.preorder, len(d.order))
	for _, b := range d.order {
		n := &d.nodes[b]
		d.preorder[n.enter] = b
		next := n.enter + 1
		for child := range d.Children(b) {
			c := &d.nodes[child]
			c.enter, c.depth, next = next, n.depth+1, next+c.size
		}
	}
}

// Order returns the reachable blocks in reverse postorder.
func (d *Dominators) Order() []ir.Block { return d.order }

// Index returns the place of a reachable block in [Dominators.Order].
func (d *Dominators) Index(b ir.Block) int { return int(d.nodes[b].index) }

// Subtree returns b and the blocks that it dominates, in a preorder that has siblings in
// reverse postorder.
func (d *Dominators) Subtree(b ir.Block) []ir.Block {
	return d.preorder[d.nodes[b].enter:][:d.nodes[b].size]
}

// Span returns the places, in the preorder of the whole tree, of a reachable block and of
// the first block after it that it does not dominate.
func (d *Dominators) Span(b ir.Block) (start, end uint32) {
	n := &d.nodes[b]
	return n.enter, n.enter + n.size
}

// Reachable reports whether a path led from the entry to b. A block made since is not reachable.
func (d *Dominators) Reachable(b ir.Block) bool {
	return int(b) < len(d.nodes) && d.nodes[b].number != 0
}

// Preds returns the reachable predecessors of b in reverse postorder, once for each edge.
func (d *Dominators) Preds(b ir.Block) []ir.Block {
	return d.preds[d.nodes[b].firstPred:][:d.nodes[b].numPreds]
}

// Parent returns the immediate dominator of b, or NoBlock.
func (d *Dominators) Parent(b ir.Block) ir.Block { return d.nodes[b].parent }

// Depth returns the number of blocks that strictly dominate b.
func (d *Dominators) Depth(b ir.Block) int { return int(d.nodes[b].depth) }

// Children yields the blocks that b immediately dominates, in reverse postorder.
func (d *Dominators) Children(b ir.Block) iter.Seq[ir.Block] {
	return func(yield func(ir.Block) bool) {
		for child := d.nodes[b].child; child != ir.NoBlock && yield(child); {
			child = d.nodes[child].nextSibling
		}
	}
}

// Dominates reports whether every path from the entry to the reachable block b goes through a.
// A block dominates itself.
func (d *Dominators) Dominates(a, b ir.Block) bool {
	return d.nodes[b].enter-d.nodes[a].enter < d.nodes[a].size
}

// Common returns the nearest block that dominates two reachable blocks.
func (d *Dominators) Common(a, b ir.Block) ir.Block {
	for !d.Dominates(a, b) {
		a = d.nodes[a].parent
	}
	return a
}
