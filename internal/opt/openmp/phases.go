package openmp

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// phases divides a kernel at its aligned barriers. All the threads of a team leave such a
// barrier together, so until the next they all run code of one phase: a connected part of what
// is left when the barriers are cut out. No thread changes a field during a phase that has no
// store to it, so what is assumed of the field there holds until a phase that has one.
//
// The runtime follows each change of state with a barrier and such an assumption.
type phases struct {
	// stretches is the runs of instructions between barriers, each with a link towards the
	// one that stands for its phase. Those of a block are together.
	stretches []stretch
	first     scratch.Map[ir.Block, stretchID]
	of        scratch.Map[ir.Value, stretchID]
}

type stretchID int32

type stretch struct {
	block ir.Block
	link  stretchID
}

func (ph *phases) compute(f *ir.Func, order []ir.Block) {
	var last scratch.Map[ir.Block, stretchID]
	start := func(b ir.Block) {
		last.Set(b, stretchID(len(ph.stretches)))
		ph.stretches = append(ph.stretches, stretch{b, last.Get(b)})
	}
	for _, b := range order {
		start(b)
		ph.first.Set(b, last.Get(b))
		for v := range f.InstsIn(b) {
			if isAlignedBarrier(f, v) {
				start(b)
			}
			ph.of.Set(v, last.Get(b))
		}
	}
	for _, b := range order {
		for _, succ := range f.Succs(b) {
			ph.stretches[ph.phase(ph.first.Get(succ))].link = ph.phase(last.Get(b))
		}
	}
}

func (ph *phases) phase(s stretchID) stretchID {
	for ph.stretches[s].link != s {
		ph.stretches[s].link = ph.stretches[ph.stretches[s].link].link
		s = ph.stretches[s].link
	}
	return s
}

func (w *walker) foldByPhase() (changed bool) {
	var ph phases
	for _, fd := range w.fields {
		if w.untraced.written&fd.variable != 0 || !slices.ContainsFunc(fd.loads, func(load ir.Value) bool { return !onlyAssumed(w.f, load) }) {
			continue
		}
		if ph.stretches == nil {
			ph.compute(w.f, w.dom.Order())
		}
		during := ph.contents(w.f, w.dom, &fd)
		for _, load := range fd.loads {
			if held := during[ph.of.Get(load)]; held.isConstant() && !onlyAssumed(w.f, load) {
				w.f.Replace(load, ir.Value(held))
				changed = true
			}
		}
	}
	return changed
}

// contents returns what a field holds throughout each stretch.
func (ph *phases) contents(f *ir.Func, dom *analysis.Dominators, fd *field) []content {
	stored, assumed := make([]content, len(ph.stretches)), make([]content, len(ph.stretches))
	for _, store := range fd.stores {
		phase := ph.phase(ph.of.Get(store))
		stored[phase] = stored[phase].meet(contentOf(f.Arg(store, 0)))
	}
	for _, load := range fd.loads {
		if s := ph.of.Get(load); stored[ph.phase(s)] == nothing && assumed[s] == nothing {
			assumed[s] = ph.assumption(f, load)
		}
	}
	during := make([]content, len(ph.stretches))
	var atEnd scratch.Map[ir.Block, content]
	for changed := true; changed; {
		changed = false
		for i, s := range ph.stretches {
			held := stored[ph.phase(stretchID(i))]
			switch {
			case assumed[i] != nothing:
				held = assumed[i]
			case ph.first.Get(s.block) != stretchID(i):
				held = held.meet(during[i-1])
			default:
				for _, pred := range dom.Preds(s.block) {
					held = held.meet(atEnd.Get(pred))
				}
			}
			changed, during[i] = changed || during[i] != held, held
			if i+1 == len(ph.stretches) || ph.stretches[i+1].block != s.block {
				atEnd.Set(s.block, held)
			}
		}
	}
	return during
}

// assumption returns the constant that a load is assumed to equal in its own stretch, or nothing.
func (ph *phases) assumption(f *ir.Func, load ir.Value) content {
	for test := range f.Uses(load) {
		if f.Op(test) != ir.ICmp || f.Inst(test).Pred != ir.EQ || f.Op(f.Arg(test, 1)) != ir.ConstInt {
			continue
		}
		for assume := range f.Uses(test) {
			if f.Intrinsic(assume) == ir.Assume && f.Arg(assume, 0) == test && ph.of.Get(assume) == ph.of.Get(load) && isCertain(f, assume) {
				return content(f.Arg(test, 1))
			}
		}
	}
	return nothing
}

// isCertain reports whether a thread that starts the stretch of v gets as far as v.
func isCertain(f *ir.Func, v ir.Value) bool {
	for v = f.Prev(v); v != ir.NoValue && !isAlignedBarrier(f, v); v = f.Prev(v) {
		if analysis.EffectsOf(f, v).Has(analysis.MayStop) {
			return false
		}
	}
	return true
}
