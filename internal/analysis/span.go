package analysis

import "github.com/llptx/llptx/ir"

// Span returns the places, in the preorder of the whole tree, of a reachable block and of
// the first block after it that it does not dominate.
func (d *Dominators) Span(b ir.Block) (start, end uint32) {
	n := &d.nodes[b]
	return n.enter, n.enter + n.size
}
