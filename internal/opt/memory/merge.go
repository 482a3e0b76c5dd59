package memory

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/ssa"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// merger is the state of [optimiser.mergeLoads].
type merger struct {
	ssa    ssa.Builder
	latest scratch.Map[ir.Block, sourceID]
	ends   []blockValue
	merged []ir.Value
	onEdge []edgeLoad
	// firstMade is the least value that merging has made. A phi from there on has no operands yet.
	firstMade int
}

// blockValue is what a location holds at the end of a block.
type blockValue struct {
	block ir.Block
	value ir.Value
}

// edgeLoad is a load that waits at the end of a block for one of its edges to be split.
type edgeLoad struct {
	load ir.Value
	to   ir.Block
}

// mergeLoads replaces a load by a phi when its result is known on every path that leads to
// it. If the only other way in is the entry of a loop, it loads there:
//
//	loop:
//	  %sum = load float, ptr %p         ; becomes a phi of %next and a load before the loop
//	  %next = fadd float %sum, %x
//	  store float %next, ptr %p
func (o *optimiser) mergeLoads(f *ir.Func) {
	if len(o.loads) == 0 {
		return
	}
	o.ssa.Reset(f, o.dominators())
	o.merged, o.firstMade = o.merged[:0], f.NumValues()
	for _, pl := range o.loads {
		if l := o.aliases.Of(pl.load); o.defines(pl.at.block, l.Root) {
			o.carry(pl, &l)
		} else if o.findEnds(pl, &l) {
			o.merge(pl)
		}
	}
	o.ssa.Finish()
	for _, stub := range o.merged {
		f.Replace(stub, f.Arg(stub, 0))
		o.changed = pass.Insts
	}
	if len(o.merged) > 0 {
		o.aliases.ForgetAddresses() // a pointer that was loaded may now be a local's, whose escape can go
	}
}

// findEnds reports whether every path to a load passes a block at whose end its result is
// known, and lists those blocks.
func (o *optimiser) findEnds(pl placedLoad, l *analysis.Location) bool {
	f, home := o.f, pl.at.block
	if o.found = o.covering(o.found[:0], l); len(o.found) < 2 {
		return false
	}
	o.latest.Clear()
	for _, id := range slices.Backward(o.found) {
		o.latest.Set(o.sources[id].at.block, id)
	}
	budget, it := maxWrites, analysis.Iterations{NewScopes: true}
	if home == f.Entry() || !o.spare(o.writesBefore(pl.at), l, it, &budget) {
		return false
	}
	if o.searchBack(pl, l, ir.NoBlock, &budget) {
		return true
	}
	entry := o.loopEntry(home)
	return entry != ir.NoBlock && o.searchBack(pl, l, entry, &budget) && o.loadOnEntry(pl, entry)
}

// searchBack fills in the ends for a load, leaving out one edge into its block.
func (o *optimiser) searchBack(pl placedLoad, l *analysis.Location, skipped ir.Block, budget *int) bool {
	f, it := o.f, analysis.Iterations{NewScopes: true}
	o.reached.Clear()
	o.reached.Add(skipped)
	o.ends, o.region = o.ends[:0], append(o.region[:0], pl.at.block)
	for i := 0; i < len(o.region); i++ {
		for _, b := range o.dom.Preds(o.region[i]) {
			*budget--
			if !o.reached.Add(b) {
				continue
			}
			if !o.latest.Has(b) {
				if b == f.Entry() || b == pl.at.block || o.defines(b, l.Root) || !o.spare(o.writesOf(b, true), l, it, budget) {
					return false
				}
				o.region = append(o.region, b)
				continue
			}
			s := &o.sources[o.latest.Get(b)]
			if !o.isValueFor(s, pl.load) || !o.spare(o.writesAfter(s.at), l, it, budget) {
				return false
			}
			o.ends = append(o.ends, blockValue{b, o.content(s.inst)})
		}
	}
	return true
}

// isValueFor reports whether a source's own value can replace a load of the same bytes.
func (o *optimiser) isValueFor(s *source, load ir.Value) bool {
	value := o.content(s.inst)
	return value != ir.NoValue && o.f.Type(value) == o.f.Type(load) && mayStandIn(o.f, s.inst, load)
}

// merge turns a load into a stub for its value, which keeps its place among the sources.
func (o *optimiser) merge(pl placedLoad) {
	f, home := o.f, pl.at.block
	variable := o.ssa.NewVar(f.Type(pl.load))
	own := ir.NoValue
	for _, end := range o.ends {
		o.ssa.Define(variable, end.block)
	}
	for _, end := range o.ends {
		if end.block == home {
			own = end.value
		} else {
			o.ssa.Set(variable, end.block, end.value)
		}
	}
	f.Rewrite(pl.load, ir.Inst{Op: ir.BitCast, Type: f.Type(pl.load)}, o.ssa.Get(variable, home))
	if own != ir.NoValue {
		o.ssa.Set(variable, home, own)
	}
	o.merged = append(o.merged, pl.load)
}

// placeOnEdges moves the loads that belong on one edge of a branch into a block of their own.
func (o *optimiser) placeOnEdges() {
	f := o.f
	for i, e := range o.onEdge {
		if i > 0 && o.onEdge[i-1].to == e.to {
			f.InsertAfter(o.onEdge[i-1].load, e.load)
			continue
		}
		from := f.BlockOf(e.load)
		between := f.NewBlockAfter(from)
		f.Append(between, e.load)
		b := f.AtEnd(between)
		b.Loc = f.Inst(f.Last(from)).Loc
		b.Br(e.to)
		f.SetTarget(f.Last(from), slices.Index(f.Succs(from), e.to), between)
		f.RenameIncoming(e.to, from, between)
		o.changed = pass.Edges
	}
	o.onEdge = o.onEdge[:0]
}
