// Package ipo optimises across functions: it inlines, infers attributes, and narrows what
// the functions and variables that are private to a module take, give and hold.
package ipo

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Stages is what [Inline] runs on the functions that it visits. Either may be nil.
type Stages struct {
	// Prepare gets a function that is about to be merged into its only caller.
	Prepare func(*pass.Context, *ir.Func)
	// Optimise gets any other function once its callees are inlined, and again whenever
	// that lets more be inlined.
	Optimise func(*pass.Context, *ir.Func)
}

func (s Stages) prepare(c *pass.Context, f *ir.Func)  { runStage(s.Prepare, c, f) }
func (s Stages) optimise(c *pass.Context, f *ir.Func) { runStage(s.Optimise, c, f) }

func runStage(stage func(*pass.Context, *ir.Func), c *pass.Context, f *ir.Func) {
	if stage != nil && !f.Owner.HasAttr(ir.FuncSlot, ir.AttrOptNone) {
		stage(c, f)
	}
}

// Inline returns the pass that replaces calls with the bodies of their callees.
//
// It works up from the leaves, so that a function is optimised once however often it is
// copied. A function with only one call gains nothing from that, and a chain of them would
// be optimised again at each link, so those are merged from the top down instead. A body
// that nothing names any more is freed at once, which leaves a declaration.
//
// The threads that enter an inlined body together are those that made the call together,
// so convergent operations are no obstacle.
func Inline(stages Stages) pass.Pass {
	return pass.Pass{Name: "inline", Module: func(r *pass.Run, m *ir.Module) {
		gr := buildGraph(r, m)
		gr.markSoleCalls(r.OptLevel)
		gr.inline(r, stages, false)
	}}
}

// InlineRest returns the pass that follows [Inline] for the functions that have come down to
// one call. It optimises only the callers that they go into.
func InlineRest(stages Stages) pass.Pass {
	isCandidate := func(g *ir.Global) bool {
		return g.Body != nil && g.Linkage.IsDiscardable() && !g.IsKernel() && !g.HasAttr(ir.FuncSlot, ir.AttrNoInline)
	}
	return pass.Pass{Name: "inline-rest", Module: func(r *pass.Run, m *ir.Module) {
		if !slices.ContainsFunc(m.Globals(), isCandidate) {
			return
		}
		if gr := buildGraph(r, m); gr.markSoleCalls(r.OptLevel) {
			gr.inline(r, Stages{Optimise: stages.Optimise}, true)
		}
	}}
}

func (gr *graph) inline(r *pass.Run, stages Stages, optimised bool) {
	inliners := make([]*inliner, r.Pool.Workers())
	gr.bottomUp(r, func(worker int, group []nodeID) {
		for _, id := range group {
			c := r.Worker(worker)
			if inliners[worker] == nil {
				inliners[worker] = &inliner{graph: gr, c: c, stages: stages, optimised: optimised, workspace: c.Workspace()}
			}
			inliners[worker].visit(&gr.nodes[id])
		}
	})
}

// markSoleCalls counts the users of each node, and reports whether any has a sole call.
func (gr *graph) markSoleCalls(level int) (some bool) {
	for i := range gr.nodes {
		n := &gr.nodes[i]
		gr.retain(n.refs)
		for _, ref := range n.refs {
			if to := &gr.nodes[ref.to]; to.mentions == 1 && to != n && ref.call != ir.NoValue && to.isDiscardable() {
				to.sole = level > 0 && permissionFor(n.Body, ref.call, to.Global) != forbidden
				some = some || to.sole
			}
		}
	}
	return some
}

// maxRounds bounds how often one function is searched for calls. Each further round serves
// a call that optimising has made direct or cheap.
const maxRounds = 8

// inliner is one worker's state.
type inliner struct {
	*graph
	c      *pass.Context
	stages Stages
	// optimised says that every function has been optimised already.
	optimised bool

	splicer   splicer
	estimator estimator
	tracer    analysis.Tracer
	summariser
	workspace *ir.Workspace
	cloner    ir.Cloner
	// calls is a stack of calls to consider, with the earliest on top. Those that would
	// split a block wait in branching, where the latest is on top, so that no tail moves twice.
	calls, branching []ir.Value
	// room is the instructions that the function at hand may still gain.
	room int
	// nesting is how deeply it has copied functions that are kept as well.
	nesting int
	// settled says that it has been optimised, so that its calls' arguments are worth a look.
	settled bool
}

func (in *inliner) visit(n *node) {
	f := n.Body
	if f == nil {
		return
	}
	if n.isDiscardable() && n.users.Load() == 0 {
		in.release(n.free())
		return
	}
	if n.sole && in.postpone(n) {
		return
	}
	// A small body stays where it is, unless unrolling may make it large. A large one mostly
	// ends as a fraction of what it has been.
	const largeBody = 200
	if growth := in.expectedGrowth(n); f.NumValues()+growth < largeBody && !in.mayLoop(f) {
		f.Reserve(growth, 2*growth, 0)
		in.workspace.LendLists(f)
		in.optimise(n)
		in.workspace.TakeLists(f)
	} else {
		in.workspace.Lend(f, 2*growth)
		in.optimise(n)
		in.workspace.Vacate(f, &in.cloner)
	}
	in.finish(n)
}

// postpone leaves the work on a function to its only caller, if it can be merged into that.
func (in *inliner) postpone(n *node) bool {
	in.workspace.LendLists(n.Body)
	defer in.workspace.TakeLists(n.Body)
	in.stages.prepare(in.c, n.Body)
	in.summarise(n)
	if !n.summary.copyable || hasPromises(n.Body) {
		n.summary = summary{}
		return false
	}
	n.summary.deferred = true
	n.summary.insts += in.expectedGrowth(n)
	return true
}

// optimise inlines into a function and optimises it, for as long as that brings up more calls.
func (in *inliner) optimise(n *node) {
	f, expand := n.Body, pass.Pass{Name: "inline-calls", Func: in.inlineCalls}
	in.room, in.nesting = baseGrowth+growthFactor*f.NumValues(), 0
	for round := range maxRounds {
		in.settled = round > 0 || in.optimised
		if inlined := len(n.refs) > 0 && in.c.Apply(f, expand) != pass.Nothing; in.settled && !inlined {
			return
		}
		in.stages.optimise(in.c, f)
	}
}

// expectedGrowth estimates the instructions that inlining will add to n.
func (gr *graph) expectedGrowth(n *node) (insts int) {
	for _, ref := range n.refs {
		if about := &gr.nodes[ref.to].summary; ref.call != ir.NoValue && (about.deferred || about.copyable && about.size <= smallLimit) {
			insts += about.insts
		}
	}
	return min(insts, baseGrowth)
}

// finish readies a function for its callers, and lets go of what it no longer names.
func (in *inliner) finish(n *node) {
	if old := n.refs; len(old) > 0 {
		in.scan(in.c, n)
		in.retain(n.refs)
		in.release(old)
	}
	if n.mentions > 0 && n.Body != nil {
		in.summarise(n)
		if in.c.OptLevel > 1 && !in.optimised && n.summary.copyable && stateScopes(in.c, n.Body, n.summary.mayLoop) {
			in.summarise(n)
		}
		n.summary.nesting = in.nesting
		if in.c.OptLevel > 0 && n.mayStayCall() && isExact(n.Global) && !n.HasAttr(ir.FuncSlot, ir.AttrOptNone) {
			inferAttributes(n.Body, n.summary.mayLoop, &in.tracer)
		}
		n.Body.ForgetUses()
	}
}

func (n *node) mayStayCall() bool {
	return n.calls > 0 && (!n.summary.copyable || n.summary.size > smallLimit || n.HasAttr(ir.FuncSlot, ir.AttrNoInline))
}

// inlineCalls inlines the calls of f that are worth it, and those of the deferred bodies that this brings in.
func (in *inliner) inlineCalls(_ *pass.Context, f *ir.Func) (changed pass.Changed) {
	in.calls, in.branching = in.calls[:0], in.branching[:0]
	for v := range f.Insts() {
		if in.idOf(f.CalledFunction(v)) != noNode {
			in.calls = append(in.calls, v)
		}
	}
	slices.Reverse(in.calls)
	for len(in.calls)+len(in.branching) > 0 {
		if len(in.calls) == 0 {
			in.inlineCall(f, scratch.Pop(&in.branching))
			continue
		}
		call := scratch.Pop(&in.calls)
		callee := in.of(f.CalledFunction(call))
		if callee.summary.known && adoptSignature(f, call, callee.Global) {
			changed |= pass.Insts
		}
		if !in.shouldInline(f, call, callee) {
			if callee.summary.known {
				followCallee(f, call, callee)
			}
			continue
		}
		in.charge(callee)
		if callee.summary.straight {
			in.inlineCall(f, call)
			changed |= pass.Insts
		} else {
			in.branching = append(in.branching, call)
			changed |= pass.Edges
		}
	}
	if in.splicer.scopes.declared {
		in.splicer.scopes.declared = false
		dropDeclarations(in.c, f)
	}
	return changed
}

// charge counts a callee that is about to be inlined against the limits.
func (in *inliner) charge(callee *node) {
	if callee.summary.deferred {
		return
	}
	in.room -= callee.summary.insts
	nesting := callee.summary.nesting
	if !callee.isDiscardable() {
		nesting++
	}
	in.nesting = max(in.nesting, nesting)
}

func (in *inliner) inlineCall(f *ir.Func, call ir.Value) {
	callee := in.of(f.CalledFunction(call))
	copied := in.splicer.splice(f, call, callee.Body, &callee.summary)
	if callee.summary.deferred {
		for _, v := range slices.Backward(copied) {
			in.calls = append(in.calls, v)
		}
	}
}
