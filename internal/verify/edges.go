package verify

import (
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// edges lists the predecessors of every block, unreachable ones included.
type edges struct {
	listed bool
	starts []uint32 // of each block's run of preds
	preds  []ir.Block

	counted ir.Block // the block whose predecessors are in counts
	counts  scratch.Map[ir.Block, uint32]
	entries scratch.Map[ir.Block, phiEntry]
}

// phiEntry is what one phi says of one predecessor.
type phiEntry struct {
	value ir.Value
	count uint32
}

// list is a counting sort of the function's edges by their targets.
func (e *edges) list(f *ir.Func) {
	e.listed = true
	e.starts = scratch.Zeroed(e.starts, f.NumBlocks()+1)
	for b := range f.Blocks() {
		for _, succ := range f.Succs(b) {
			e.starts[succ]++
		}
	}
	for b := 1; b < len(e.starts); b++ {
		e.starts[b] += e.starts[b-1]
	}
	e.preds = scratch.Zeroed(e.preds, int(e.starts[f.NumBlocks()]))
	for b := range f.Blocks() {
		for _, succ := range f.Succs(b) {
			e.starts[succ]--
			e.preds[e.starts[succ]] = b
		}
	}
}

// count fills in counts for b, and returns the number of edges to it.
func (e *edges) count(f *ir.Func, b ir.Block) int {
	if !e.listed {
		e.list(f)
	}
	preds := e.preds[e.starts[b]:e.starts[b+1]]
	if e.counted != b {
		e.counted = b
		e.counts.Clear()
		for _, pred := range preds {
			*e.counts.At(pred)++
		}
	}
	return len(preds)
}

// checkEdges checks that each block ends in a terminator whose targets exist.
func (v *verifier) checkEdges() bool {
	f, before := v.f, v.errors
	v.edges.listed, v.edges.counted = false, ir.NoBlock
	for b := range f.Blocks() {
		last := f.Last(b)
		v.pos = f.Pos(last)
		if op := f.Op(last); !op.IsTerminator() || op >= ir.NumOps || !f.HasTargets(last) {
			v.errorf("%s does not end in a terminator", v.blockName(b)).Help("end it with br, switch, ret or unreachable")
			continue
		}
		for _, succ := range f.Targets(last) {
			if !f.HasBlock(succ) {
				v.errorf("a branch goes to a block that is not in the function").Help("place the block, or branch elsewhere")
			} else if succ == f.Entry() {
				v.errorf("a branch goes to the entry block, which may have no predecessors").Help("start the function with another block")
			}
		}
	}
	return v.errors == before
}

func (v *verifier) blockName(b ir.Block) string {
	if name := v.f.BlockName(b); name != "" {
		return "the block %" + name
	}
	return "a block"
}

func (v *verifier) checkPhi(phi ir.Value, at place) bool {
	f, t := v.f, v.f.Type(phi)
	if prev := f.Prev(phi); prev != ir.NoValue && f.Op(prev) != ir.Phi {
		v.errorf("a phi follows an instruction that is not one").Help("move it to the start of its block")
	}
	if !v.need(v.isData(t), ir.Phi, "values", t) {
		return false
	}
	for _, got := range v.types {
		if !v.expect("an incoming value", got, t) {
			return false
		}
	}
	if !f.HasTargets(phi) {
		return v.failf("a phi has values without incoming blocks")
	}
	return !at.sound || v.checkIncoming(phi, at)
}

func (v *verifier) checkIncoming(phi ir.Value, at place) bool {
	const help = "a phi needs one entry for each edge into its block"
	f, e := v.f, &v.edges
	want := e.count(f, at.block)
	e.entries.Clear()
	for i, from := range f.Targets(phi) {
		if !e.counts.Has(from) {
			v.errorf("a phi names %s that is not a predecessor", v.blockName(from)).Help(help)
			return false
		}
		entry, value := e.entries.At(from), f.Arg(phi, i)
		switch entry.count++; {
		case entry.count > e.counts.Get(from):
			v.errorf("a phi has more entries for %s than there are edges from it", v.blockName(from)).Help(help)
			return false
		case entry.count > 1 && entry.value != value:
			v.errorf("a phi has different values for two edges from %s", v.blockName(from)).Help("make them equal, or split an edge")
			return false
		case at.ordered && f.IsInst(value) && v.dom.Reachable(from) && !v.dom.Dominates(f.BlockOf(value), from):
			v.undominated(value)
		}
		entry.value = value
	}
	if got := len(f.Args(phi)); got != want {
		v.errorf("a phi has %d entries, but its block has %d incoming edges", got, want).Help(help)
		return false
	}
	return true
}
