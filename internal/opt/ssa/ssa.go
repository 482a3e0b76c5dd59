// Package ssa turns variables that are assigned many times into values and phis.
//
// The result is pruned: a phi is made only when something reads it. The work for one
// variable follows its assignments and their dominance frontiers, not the blocks in which
// it is live, so many variables in many blocks cost their sum and not their product.
package ssa

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Var is a variable of one [Builder].
type Var uint32

// Builder constructs SSA form for the variables of one function. After [Builder.Reset], make
// the variables and name with [Builder.Define] every block that assigns them. Then go through
// the blocks in reverse postorder with [Builder.Get] and [Builder.Set], and end with
// [Builder.Finish]. The zero value is ready for Reset, and reusing it reuses its memory.
type Builder struct {
	f   *ir.Func
	dom *analysis.Dominators

	vars  []variable
	sites []site // from 1
	spans []span
	phis  []madePhi

	frontiers   frontiers
	siteAt      scratch.Map[ir.Block, siteID]
	work, stack []siteID
	args        []ir.Value
	preds       []ir.Block
}

type variable struct {
	typ ir.Type
	// value is what the variable holds at the point that the walk has reached in block.
	block ir.Block
	value ir.Value

	sites  siteID // a linked list, in which a block's first site hides any others
	placed bool
	// scope, if set, is the block outside whose subtree no phi has been placed yet.
	scope               ir.Block
	firstSpan, numSpans uint32
}

type siteID uint32

// site is a block in which a variable changes: by a phi, by assignment, or both.
type site struct {
	block           ir.Block
	merges, assigns bool
	phi, exit       ir.Value
	next            siteID
	parent          siteID // the nearest site that dominates this one
}

type madePhi struct {
	phi      ir.Value
	variable Var
}

// Reset starts on a function. If that has only one block, dom may be nil.
func (b *Builder) Reset(f *ir.Func, dom *analysis.Dominators) {
	b.f, b.dom, b.frontiers.known = f, dom, false
	b.vars, b.sites, b.spans, b.phis = b.vars[:0], append(b.sites[:0], site{}), b.spans[:0], b.phis[:0]
}

// NewVar returns a variable that is undef until it is assigned.
func (b *Builder) NewVar(t ir.Type) Var {
	b.vars = append(b.vars, variable{typ: t})
	return Var(len(b.vars) - 1)
}

// Define says that [Builder.Set] will be called for a variable in a block.
func (b *Builder) Define(v Var, block ir.Block) {
	if state := &b.vars[v]; b.inGraph(block) && b.sites[state.sites].block != block {
		b.addSite(state, site{block: block, assigns: true, exit: b.f.Undef(state.typ)})
	}
}

func (b *Builder) inGraph(block ir.Block) bool { return b.dom != nil && b.dom.Reachable(block) }

func (b *Builder) addSite(state *variable, s site) siteID {
	s.next, state.sites = state.sites, siteID(len(b.sites))
	b.sites = append(b.sites, s)
	return state.sites
}

// Set assigns a variable in a block. In an unreachable block it does nothing.
func (b *Builder) Set(v Var, block ir.Block, value ir.Value) {
	state := &b.vars[v]
	switch {
	case b.dom == nil:
	case !b.dom.Reachable(block):
		return
	case state.placed:
		b.sites[b.nearestSite(state, block)].exit = value
	case b.sites[state.sites].block == block:
		b.sites[state.sites].exit = value
	default: // many variables are read only where they are assigned, and never need placing
		b.addSite(state, site{block: block, assigns: true, exit: value})
	}
	state.block, state.value = block, value
}

// Get returns the value of a variable in a block, after the calls of [Builder.Set] so far. It
// may be a phi whose operands are not filled in until [Builder.Finish].
func (b *Builder) Get(v Var, block ir.Block) ir.Value {
	state := &b.vars[v]
	if state.block != block {
		state.block, state.value = block, b.atEntry(v, block)
	}
	return state.value
}

func (b *Builder) atEntry(v Var, block ir.Block) ir.Value {
	state := &b.vars[v]
	if state.sites == 0 || block == b.f.Entry() || !b.inGraph(block) {
		return b.f.Undef(state.typ)
	}
	if only := &b.sites[state.sites]; only.next == 0 && only.block != block && b.dom.Dominates(only.block, block) {
		return only.exit
	}
	if !state.placed {
		b.place(state, true)
	}
	if state.scope == block || state.scope != ir.NoBlock && !b.dom.Dominates(state.scope, block) {
		b.place(state, false)
	}
	at := b.nearestSite(state, block)
	if s := &b.sites[at]; s.block == block {
		if s.merges {
			return b.phiAt(v, at)
		}
		at = s.parent
	}
	return b.atExit(v, at)
}

func (b *Builder) atExit(v Var, at siteID) ir.Value {
	switch {
	case at == 0:
		return b.f.Undef(b.vars[v].typ)
	case b.sites[at].assigns:
		return b.sites[at].exit
	}
	return b.phiAt(v, at)
}

func (b *Builder) phiAt(v Var, at siteID) ir.Value {
	f, s := b.f, &b.sites[at]
	if s.phi == ir.NoValue {
		t := b.vars[v].typ
		b.args, b.preds = b.args[:0], b.preds[:0]
		for pred := range f.Preds(s.block) {
			b.args, b.preds = append(b.args, f.Poison(t)), append(b.preds, pred)
		}
		s.phi = f.NewBranching(ir.Inst{Op: ir.Phi, Type: t}, b.args, b.preds)
		f.InsertBefore(f.First(s.block), s.phi)
		b.phis = append(b.phis, madePhi{s.phi, v})
	}
	return s.phi
}

// Finish fills in the phis, and removes those that merge only one value.
func (b *Builder) Finish() {
	for i := 0; i < len(b.phis); i++ { // filling one phi can make more
		made := b.phis[i]
		for j, pred := range b.f.Targets(made.phi) {
			if b.dom.Reachable(pred) {
				b.f.SetArg(made.phi, j, b.atExit(made.variable, b.nearestSite(&b.vars[made.variable], pred)))
			}
		}
	}
	const sweeps = 3
	for range sweeps {
		if !b.removeTrivialPhis() {
			break
		}
	}
}

// Phis calls visit with each phi that is left after [Builder.Finish].
func (b *Builder) Phis(visit func(v Var, phi ir.Value)) {
	for _, made := range b.phis {
		if b.f.Op(made.phi) == ir.Phi {
			visit(made.variable, made.phi)
		}
	}
}

func (b *Builder) removeTrivialPhis() (removed bool) {
	b.Phis(func(_ Var, phi ir.Value) {
		if only := b.onlyValue(phi); only != ir.NoValue {
			b.f.Replace(phi, only)
			removed = true
		}
	})
	return removed
}

// onlyValue returns the one value that a phi merges with itself and with undef, if that
// value is available at the phi.
func (b *Builder) onlyValue(phi ir.Value) ir.Value {
	f, only := b.f, ir.NoValue
	for _, arg := range f.Args(phi) {
		if arg == phi || arg == only || f.IsUndef(arg) {
			continue
		}
		if only != ir.NoValue {
			return ir.NoValue
		}
		only = arg
	}
	switch from, at := f.BlockOf(only), f.BlockOf(phi); {
	case only == ir.NoValue:
		return f.Undef(f.Type(phi))
	case from == ir.NoBlock || from != at && b.dom.Dominates(from, at):
		return only
	}
	return ir.NoValue
}
