// Package loop transforms natural loops: it rotates and unrolls them, moves invariant work out
// of them, and rewrites their induction variables.
//
// Each pass analyses the function once for all the loops that are disjoint. A change to one
// loop touches only its own blocks, its preheader and the phis after it, so what is known of the
// others stays true.
package loop

import (
	"iter"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// editor works on the loops of one function, one at a time.
type editor struct {
	pass.Forgetful
	rewire.Editor
	c       *pass.Context
	f       *ir.Func
	dom     *analysis.Dominators
	loops   *analysis.Loops
	changed pass.Changed

	// The loop at hand is in canonical form. Its preheader is the one way in, and leads nowhere
	// else; its latch is the one way round, and is in no inner loop.
	id                       analysis.Loop
	header, preheader, latch ir.Block
	blocks                   []ir.Block

	marked   scratch.Set[ir.Value]
	stale    scratch.Set[analysis.Loop]
	values   analysis.Values
	tests    []exitTest
	found    []ir.Value
	slice    evaluator
	memory   loopMemory
	unroller unroller
}

// begin returns the worker's editor with the loops of f in canonical form, or nil if there are none.
func begin(c *pass.Context, f *ir.Func) *editor {
	if f.Entry() == f.LastBlock() || c.Loops(f).Len() == 0 {
		return nil
	}
	e := pass.Scratch[editor](c)
	e.Reset(f)
	e.c, e.f, e.changed, e.memory.knowsAliases = c, f, pass.Nothing, false
	e.analyse()
	return e
}

// analyse finds the loops, and puts them in canonical form.
func (e *editor) analyse() {
	e.dom, e.loops = e.c.Dominators(e.f), e.c.Loops(e.f)
	if e.RemoveUnreached(e.dom.Reachable) {
		e.changed = pass.Edges
	}
	added := false
	for l := range e.outerFirst() {
		added = e.canonicalise(l) || added
	}
	if added {
		e.changedEdges()
		e.dom, e.loops = e.c.Dominators(e.f), e.c.Loops(e.f)
	}
}

// changedEdges makes the next analysis start afresh. The present one stays readable until then.
func (e *editor) changedEdges() {
	e.changed = pass.Edges
	e.c.Invalidate()
}

func (e *editor) innerFirst() iter.Seq[analysis.Loop] {
	return func(yield func(analysis.Loop) bool) {
		for l := 1; l <= e.loops.Len() && !e.Exhausted() && yield(analysis.Loop(l)); l++ {
		}
	}
}

func (e *editor) outerFirst() iter.Seq[analysis.Loop] {
	return func(yield func(analysis.Loop) bool) {
		for l := e.loops.Len(); l > 0 && yield(analysis.Loop(l)); l-- {
		}
	}
}

// canonicalise gives a loop its preheader and latch, and reports whether that took new blocks.
// The loops around it must have theirs already.
func (e *editor) canonicalise(l analysis.Loop) (added bool) {
	f, header := e.f, e.loops.Header(l)
	inside := func(b ir.Block) bool { return e.loops.Contains(l, b) }
	entries, latches, hints := 0, 0, ir.NoMD
	var entry, latch ir.Block
	for pred := range f.Preds(header) {
		if !inside(pred) {
			entry, entries = pred, entries+1
			continue
		}
		latch, latches = pred, latches+1
		if own := f.Attached(f.Last(pred)).Find(ir.AttachLoop); own != ir.NoMD && e.loops.Of(pred) == l {
			hints = own
		}
	}
	if entries > 1 || f.Op(f.Last(entry)) != ir.Br {
		e.Funnel(header, func(b ir.Block) bool { return !inside(b) })
		added = true
	}
	if latches > 1 || e.loops.Of(latch) != l {
		after := latch
		latch = e.Funnel(header, inside)
		f.PlaceBlock(latch, after)
		for pred := range f.Preds(latch) {
			if e.loops.Of(pred) == l {
				f.Attach(f.Last(pred), ir.AttachLoop, ir.NoMD)
			}
		}
		f.Attach(f.Last(latch), ir.AttachLoop, hints)
		added = true
	}
	return added
}

// focus makes l the loop at hand.
func (e *editor) focus(l analysis.Loop) {
	e.id, e.header, e.blocks = l, e.loops.Header(l), e.loops.Blocks(l)
	for pred := range e.f.Preds(e.header) {
		if e.contains(pred) {
			e.latch = pred
		} else {
			e.preheader = pred
		}
	}
}

func (e *editor) contains(b ir.Block) bool { return e.loops.Contains(e.id, b) }

// invariant reports whether v comes from outside the loop.
func (e *editor) invariant(v ir.Value) bool { return !e.contains(e.f.BlockOf(v)) }

// insts yields the loop's instructions, each after its operands unless it is a phi.
func (e *editor) insts() iter.Seq[ir.Value] {
	return func(yield func(ir.Value) bool) {
		for _, b := range e.blocks {
			for v := range e.f.InstsIn(b) {
				e.Charge(1)
				if !yield(v) {
					return
				}
			}
		}
	}
}

// exits yields each edge out of the loop.
func (e *editor) exits() iter.Seq2[ir.Block, ir.Block] {
	return func(yield func(from, to ir.Block) bool) {
		e.Charge(len(e.blocks))
		for _, b := range e.blocks {
			for _, succ := range e.f.Succs(b) {
				if !e.contains(succ) && !yield(b, succ) {
					return
				}
			}
		}
	}
}

// onlyExit returns the edge out of a loop that has exactly one.
func (e *editor) onlyExit() (from, to ir.Block, ok bool) {
	for b, succ := range e.exits() {
		if ok {
			return ir.NoBlock, ir.NoBlock, false
		}
		from, to, ok = b, succ, true
	}
	return from, to, ok
}

// usedOutside reports whether v is read after the loop, other than by a phi on an edge out of it.
func (e *editor) usedOutside(v ir.Value) bool {
	for user, i := range e.f.Uses(v) {
		if !e.contains(rewire.UseBlock(e.f, user, i)) {
			return true
		}
	}
	return false
}

// isHeaderPhi reports whether v carries a value round the loop.
func (e *editor) isHeaderPhi(v ir.Value) bool {
	return e.f.Op(v) == ir.Phi && e.f.BlockOf(v) == e.header
}

// hints returns what the source asks for the loop in focus.
func (e *editor) hints() ir.LoopHints {
	h := e.f.LoopHints(e.f.Last(e.latch))
	h.Disable = h.Disable || h.OnlyForced && !h.Asked()
	return h
}

// initial and next return what a header phi starts as, and what it becomes.
func (e *editor) initial(phi ir.Value) ir.Value { return e.f.Incoming(phi, e.preheader) }
func (e *editor) next(phi ir.Value) ir.Value    { return e.f.Incoming(phi, e.latch) }

// beforeLoop returns a builder at the end of the preheader.
func (e *editor) beforeLoop() ir.Builder { return e.f.Before(e.f.Last(e.preheader)) }

// replaceLoops offers each loop to replace, unless one inside it has just been replaced.
// If any was, it analyses the function again and returns true.
func (e *editor) replaceLoops(replace func() bool) (replaced bool) {
	e.stale.Clear()
	for l := range e.innerFirst() {
		if !e.stale.Has(l) {
			e.focus(l)
			if !replace() {
				continue
			}
		}
		replaced = true
		if parent := e.loops.Parent(l); parent != analysis.NoLoop {
			e.stale.Add(parent)
		}
	}
	if replaced {
		e.analyse()
	}
	return replaced
}
