// Package rewire changes a function's edges and keeps it in SSA form. It needs no dominator
// tree, so a pass can make one change after another without recomputing anything.
package rewire

import (
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Editor makes the changes that need scratch space. The zero value is ready for [Editor.Reset].
type Editor struct {
	// Var repairs the uses of one value at a time.
	Var Variable

	f      *ir.Func
	budget int
	cloner ir.Cloner
	seen   scratch.Set[ir.Block]
	succs  []ir.Block
}

// The budget for one function, in steps of roughly one operand or block.
const (
	baseBudget     = 200_000
	budgetPerValue = 50
)

// Reset starts work on a function, with a budget in proportion to its size.
func (e *Editor) Reset(f *ir.Func) {
	e.f, e.budget, e.Var.steps = f, baseBudget+budgetPerValue*f.NumValues(), 0
}

// Charge counts work that is not constant against the budget.
func (e *Editor) Charge(steps int) { e.budget -= steps }

// Exhausted reports whether the budget is spent. Edits still work; the pass should start no more.
func (e *Editor) Exhausted() bool { return e.Var.steps > e.budget }

// ChargePhis charges for searching each phi of b once.
func (e *Editor) ChargePhis(b ir.Block) {
	for phi := range e.f.Phis(b) {
		e.Charge(1 + len(e.f.Args(phi))/8)
	}
}

// Jump makes b end in a branch to one of its successors, and takes its other edges out of the phis.
func (e *Editor) Jump(b, to ir.Block) {
	e.KeepEdges(b, to)
	old := e.f.Last(b)
	build := e.f.Before(old)
	build.Br(to)
	e.f.Remove(old)
}

// KeepEdges readies the phis of the successors of b for a terminator with one edge to each of keep.
func (e *Editor) KeepEdges(b ir.Block, keep ...ir.Block) {
	e.seen.Clear()
	for _, succ := range keep {
		e.seen.Add(succ)
		e.TrimIncoming(succ, b, 1)
	}
	for _, succ := range e.f.Succs(b) {
		if e.seen.Add(succ) {
			e.TrimIncoming(succ, b, 0)
		}
	}
}

// Merge appends to b the block next, which only b leads to, by a plain branch.
func (e *Editor) Merge(b, next ir.Block) {
	f := e.f
	for v := range f.InstsIn(next) {
		e.Charge(1)
		if f.Op(v) == ir.Phi {
			f.Replace(v, SoleIncoming(f, v))
		}
	}
	f.Remove(f.Last(b))
	f.MoveTail(f.First(next), b)
	f.RemoveBlock(next)
	e.seen.Clear()
	for _, succ := range f.Succs(b) {
		if e.seen.Add(succ) {
			e.ChargePhis(succ)
			f.RenameIncoming(succ, next, b)
		}
	}
}

// RemoveUnreached removes the blocks that reached rejects, and reports whether there were any.
func (e *Editor) RemoveUnreached(reached func(ir.Block) bool) (removed bool) {
	f := e.f
	e.seen.Clear()
	for b := range f.Blocks() {
		if reached(b) {
			continue
		}
		for _, succ := range f.Succs(b) {
			if !reached(succ) || !e.seen.Add(succ) {
				continue
			}
			for phi := range f.Phis(succ) {
				RemoveCases(f, phi, func(i int) bool { return !reached(f.Targets(phi)[i]) })
			}
		}
		Discard(f, b)
		removed = true
	}
	return removed
}

// TrimIncoming leaves each phi of b with at most keep entries for a predecessor.
func (e *Editor) TrimIncoming(b, from ir.Block, keep int) {
	e.ChargePhis(b)
	for phi := range e.f.Phis(b) {
		kept := 0
		RemoveCases(e.f, phi, func(i int) bool {
			if e.f.Targets(phi)[i] != from {
				return false
			}
			kept++
			return kept > keep
		})
	}
}

// Funnel sends the edges to b from the predecessors that pick chooses through a new block,
// which it returns. The new block has phis where those predecessors bring different values.
func (e *Editor) Funnel(b ir.Block, pick func(pred ir.Block) bool) ir.Block {
	f := e.f
	funnel := f.NewBlockAfter(f.PrevBlock(b))
	build := f.Before(f.Last(b))
	for branch, i := range f.Edges(b) {
		if pick(f.BlockOf(branch)) {
			build = f.Before(branch)
			f.SetTarget(branch, i, funnel)
		}
	}
	build.MoveToEnd(funnel)
	for phi := range f.Phis(b) {
		e.Charge(len(f.Args(phi)))
		merged := mergeIncoming(&build, phi, pick)
		RemoveCases(f, phi, func(i int) bool { return pick(f.Targets(phi)[i]) })
		f.AddCase(phi, merged, funnel)
	}
	build.Br(b)
	return funnel
}

// mergeIncoming returns one value for the chosen entries of a phi: theirs, or a new phi of them.
func mergeIncoming(build *ir.Builder, phi ir.Value, pick func(ir.Block) bool) ir.Value {
	f, merged, differ := build.F, ir.NoValue, false
	for i, pred := range f.Targets(phi) {
		if pick(pred) {
			differ = differ || merged != ir.NoValue && merged != f.Arg(phi, i)
			merged = f.Arg(phi, i)
		}
	}
	if !differ {
		return merged
	}
	merged = build.Phi(f.Type(phi))
	for i, pred := range f.Targets(phi) {
		if pick(pred) {
			f.AddCase(merged, f.Arg(phi, i), pred)
		}
	}
	return merged
}

// CopyInto makes pred, which ends in a plain branch to b and which b does not dominate, run
// a copy of b instead. If only is set, the copy goes to that successor without testing.
func (e *Editor) CopyInto(pred, b, only ir.Block) {
	f, c := e.f, &e.cloner
	c.Reset(f, f)
	e.ChargePhis(b)
	for phi := range f.Phis(b) {
		c.Map(phi, f.Incoming(phi, pred))
	}
	f.DropIncoming(b, pred)
	jump := f.Last(pred)
	for v := f.FirstNonPhi(b); v != f.Last(b); v = f.Next(v) {
		f.InsertBefore(jump, c.Clone(v))
	}
	if only != ir.NoBlock {
		f.SetTarget(jump, 0, only)
	} else {
		branch := c.Clone(f.Last(b))
		f.Attach(branch, ir.AttachLoop, ir.NoMD)
		f.InsertBefore(jump, branch)
		f.Remove(jump)
	}
	c.Finish()
	e.succs = append(e.succs[:0], f.Succs(pred)...)
	for _, succ := range e.succs {
		e.ChargePhis(succ)
		for phi := range f.Phis(succ) {
			f.AddCase(phi, c.Value(f.Incoming(phi, b)), pred)
		}
	}
	for v := range f.InstsIn(b) {
		if f.HasUses(v) {
			e.Var.Reset(f, f.Type(v))
			e.Var.Define(b, v)
			e.Var.Define(pred, c.Value(v))
			e.Var.Rewrite(v, func(at ir.Block) bool { return at != b })
		}
	}
}

// Discard removes a block that can no longer run. What still uses its values gets poison.
// The phis of its successors are the caller's to mend.
func Discard(f *ir.Func, b ir.Block) {
	for v := f.Last(b); v != ir.NoValue; v = f.Last(b) {
		if f.HasUses(v) {
			f.ReplaceUses(v, f.Poison(f.Type(v)))
		}
		f.Remove(v)
	}
	f.RemoveBlock(b)
}
