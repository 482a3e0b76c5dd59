package memory

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// region is the blocks on the paths from one block to another that it dominates.
type region struct {
	from, to ir.Block
	// blocks starts with to, and has it again if a path goes through it. It lacks from.
	blocks            []ir.Block
	hasLoop, tooLarge bool

	reached scratch.Set[ir.Block]
}

// find lists a region, unless that is the latest one: neighbouring loads tend to have neighbouring sources.
func (r *region) find(dom *analysis.Dominators, from, to ir.Block) {
	if r.from == from && r.to == to {
		return
	}
	r.from, r.to, r.blocks, r.hasLoop, r.tooLarge = from, to, append(r.blocks[:0], to), false, false
	r.reached.Clear()
	r.reached.Add(from)
	for i := 0; i < len(r.blocks); i++ {
		preds, index := dom.Preds(r.blocks[i]), dom.Index(r.blocks[i])
		if len(preds) > maxBlocks || len(r.blocks) > maxBlocks {
			r.tooLarge = true
			return
		}
		for _, pred := range preds {
			r.hasLoop = r.hasLoop || dom.Index(pred) >= index
			if r.reached.Add(pred) {
				r.blocks = append(r.blocks, pred)
			}
		}
	}
}
