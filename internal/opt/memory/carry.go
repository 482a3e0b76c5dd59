package memory

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

// How far a load may move up to get out of a loop, and how much of its address may be repeated there.
const (
	maxHoistSteps   = 256
	maxAddressDepth = 6
)

// carry replaces a load in a loop's header by a phi, if the previous iteration accessed the same bytes:
//
//	%left = load a[i-1]     ; becomes a phi of %new and a load before the loop
//	store %new, a[i]
func (o *optimiser) carry(pl placedLoad, l *analysis.Location) {
	header := pl.at.block
	preds, budget := o.dom.Preds(header), maxWrites
	if len(preds) != 2 || o.loopEntry(header) == ir.NoBlock {
		return
	}
	entry, latch := preds[0], preds[1]
	stride, ok := o.stride(l.Root, header, latch)
	if !ok || stride == 0 {
		return
	}
	next := l.Plain() // as the previous iteration knows it
	next.Offset += stride
	s, ok := o.available(&next, point{latch, o.seen.Get(latch).end})
	if !ok || !o.isValueFor(&s, pl.load) || !o.spare(o.writesBefore(pl.at), l, analysis.Iterations{NewScopes: true}, &budget) {
		return
	}
	o.ends = append(o.ends[:0], blockValue{latch, o.content(s.inst)})
	if o.loadOnEntry(pl, entry) {
		o.merge(pl)
	}
}

// stride returns how far a root moves from one iteration of a loop to the next, if that is constant.
func (o *optimiser) stride(root analysis.Root, header, latch ir.Block) (stride int64, ok bool) {
	f := o.f
	base, terms := o.aliases.Parts(root)
	if f.Op(base) == ir.Removed || f.BlockOf(base) == header && f.Op(base) != ir.Phi {
		return 0, false
	} else if f.BlockOf(base) == header {
		next := o.aliases.Address(f.Incoming(base, latch))
		stride = next.Offset
		if next.Root != o.aliases.Address(base).Root {
			return 0, false
		}
	}
	for _, t := range terms {
		if f.BlockOf(t.Index) != header && f.Op(t.Index) != ir.Removed {
			continue
		}
		if f.Op(t.Index) != ir.Phi {
			return 0, false
		}
		next, step := o.aliases.Expand(analysis.Term{Scale: t.Scale, Index: f.Incoming(t.Index, latch), Extension: t.Extension}, 64)
		stride += step
		if len(next) != 1 || next[0] != t {
			return 0, false
		}
	}
	return stride, true
}

// loopEntry returns the one way into the loop that a block heads, or NoBlock.
func (o *optimiser) loopEntry(header ir.Block) ir.Block {
	preds := o.dom.Preds(header)
	if len(preds) < 2 || len(preds) > maxBlocks {
		return ir.NoBlock
	}
	for _, latch := range preds[1:] {
		if !o.dom.Dominates(header, latch) {
			return ir.NoBlock
		}
	}
	return preds[0]
}

// loadOnEntry repeats a load of a loop's header on the way in, if the header is sure to reach it.
func (o *optimiser) loadOnEntry(pl placedLoad, entry ir.Block) bool {
	f, header := o.f, pl.at.block
	for v, left := f.Prev(pl.load), maxHoistSteps; v != ir.NoValue; v, left = f.Prev(v), left-1 {
		if left == 0 || analysis.EffectsOf(f, v).Has(analysis.MayStop) {
			return false
		}
	}
	if !o.canRepeat(f.Pointer(pl.load), header, maxAddressDepth) {
		return false
	}
	first := o.repeat(pl.load, header, entry)
	f.Attach(first, ir.AttachTBAA, f.Attached(pl.load).Find(ir.AttachTBAA))
	if len(f.Succs(entry)) > 1 {
		o.onEdge = append(o.onEdge, edgeLoad{first, header})
	}
	o.ends = append(o.ends, blockValue{entry, first})
	return true
}

// canRepeat reports whether what a value is in a loop's first iteration can be computed before the loop.
func (o *optimiser) canRepeat(v ir.Value, header ir.Block, depth int) bool {
	f := o.f
	if f.BlockOf(v) != header || f.Op(v) == ir.Phi {
		return f.BlockOf(v) != header || int(v) < o.firstMade
	}
	for _, arg := range f.Args(v) {
		if depth == 0 || !o.canRepeat(arg, header, depth-1) {
			return false
		}
	}
	return f.Op(v).IsComputation() && analysis.IsSpeculatable(f, v)
}

// repeat computes, at the end of a loop's entry, what a value is in the first iteration.
func (o *optimiser) repeat(v ir.Value, header, entry ir.Block) ir.Value {
	f := o.f
	if f.BlockOf(v) != header {
		return v
	} else if f.Op(v) == ir.Phi {
		return f.Incoming(v, entry)
	}
	made := f.New(*f.Inst(v), f.Args(v)...)
	for i, arg := range f.Args(v) {
		f.SetArg(made, i, o.repeat(arg, header, entry))
	}
	f.InsertBefore(f.Last(entry), made)
	return made
}
