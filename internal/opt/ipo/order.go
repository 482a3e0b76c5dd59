package ipo

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/par"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// cycles returns the strongly connected components of the graph, or of its calls alone. Each
// comes after those that it names.
func (gr *graph) cycles(callsOnly bool) [][]nodeID {
	cycles := analysis.NewCycles(len(gr.nodes), func(from nodeID, i int) (nodeID, bool) {
		refs := gr.nodes[from].refs
		if i == len(refs) || callsOnly && refs[i].call == ir.NoValue {
			return noNode, i < len(refs)
		}
		return refs[i].to, true
	})
	// A function with one call is reached from its caller, so that it comes first even in a cycle.
	for _, sole := range [...]bool{false, true} {
		for id := range gr.nodes {
			if gr.nodes[id].sole == sole {
				cycles.Visit(nodeID(id))
			}
		}
	}
	return cycles.Groups
}

// groups returns the graph's cycles, with callees before their callers within each where
// the calls allow it.
func (gr *graph) groups() [][]nodeID {
	groups := gr.cycles(false)
	if len(groups) == len(gr.nodes)-1 {
		return groups
	}
	rank := make([]int, len(gr.nodes))
	for i, id := range slices.Concat(gr.cycles(true)...) {
		rank[id] = i
	}
	for _, group := range groups {
		slices.SortFunc(group, func(a, b nodeID) int { return cmp.Compare(rank[a], rank[b]) })
	}
	return groups
}

// urgencies returns, for each group, the size after inlining of the largest function that
// waits for it. Serving that one first keeps it from running alone at the end.
func (gr *graph) urgencies(groups [][]nodeID, groupOf []int32) []float32 {
	sizes := make([]float32, len(groups))
	for i, group := range groups {
		for _, id := range group {
			if body := gr.nodes[id].Body; body != nil {
				sizes[i] += float32(body.NumValues())
			}
			for _, ref := range gr.nodes[id].refs {
				sizes[i] += sizes[groupOf[ref.to]]
			}
		}
	}
	for i, group := range slices.Backward(groups) {
		for _, id := range group {
			for _, ref := range gr.nodes[id].refs {
				sizes[groupOf[ref.to]] = max(sizes[groupOf[ref.to]], sizes[i])
			}
		}
	}
	return sizes
}

// parallelWork is the number of instructions below which a second worker costs more than it saves.
const parallelWork = 1500

// bottomUp visits the graph's groups in parallel, each once all that it names has been
// visited. So a visit sees the same module however the work is scheduled.
func (gr *graph) bottomUp(r *pass.Run, visit func(worker int, group []nodeID)) {
	groups := gr.groups()
	groupOf, work := make([]int32, len(gr.nodes)), 0
	for i, group := range groups {
		for _, id := range group {
			groupOf[id] = int32(i)
			if gr.nodes[id].Body != nil {
				work += gr.nodes[id].Body.NumValues()
			}
		}
	}
	if work < parallelWork || r.Pool.Workers() == 1 {
		r.Pool.Serial().For(len(groups), func(worker, i int) { visit(worker, groups[i]) })
		return
	}

	// Each group has a linked list of those that wait for it.
	type waiter struct{ group, next int32 }
	waiters, firstWaiter := make([]waiter, 1), make([]int32, len(groups))
	awaited := make([]atomic.Int32, len(groups))
	var ready []int32
	for i := int32(len(groups) - 1); i >= 0; i-- {
		for _, id := range groups[i] {
			for _, ref := range gr.nodes[id].refs {
				if other := groupOf[ref.to]; other != i {
					waiters = append(waiters, waiter{i, firstWaiter[other]})
					firstWaiter[other] = int32(len(waiters) - 1)
					awaited[i].Add(1)
				}
			}
		}
		if awaited[i].Load() == 0 {
			ready = append(ready, i)
		}
	}
	urgency := gr.urgencies(groups, groupOf)
	slices.SortStableFunc(ready, func(a, b int32) int { return cmp.Compare(urgency[a], urgency[b]) })
	par.Drain(r.Pool, ready, func(worker int, i int32, add func(int32)) {
		visit(worker, groups[i])
		for at := firstWaiter[i]; at != 0; at = waiters[at].next {
			if group := waiters[at].group; awaited[group].Add(-1) == 0 {
				add(group)
			}
		}
	})
}
