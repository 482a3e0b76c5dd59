package ipo

import (
	"slices"

	"github.com/llptx/llptx/internal/opt/cfg"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// ConstantArgs returns the pass that gives an internal function, if it has at least some number
// of values, what all its calls agree on. A parameter that is always one constant becomes that
// constant, and a switch on one that is always some constant loses the cases that no call asks
// for. Before inlining, that saves optimising and copying the part of a general routine that
// a program does not use.
func ConstantArgs(leastValues int) pass.Pass {
	isCandidate := func(g *ir.Global) bool { return isPrivateFunction(g) && g.Body.NumValues() >= leastValues }
	return pass.Pass{Name: "constant-args", Module: func(r *pass.Run, m *ir.Module) {
		if !slices.ContainsFunc(m.Globals(), isCandidate) {
			return
		}
		gr := buildGraph(r, m)
		changed := gr.passConstants(gr.sites(isCandidate))
		r.Each(changed, func(c *pass.Context, i int) {
			if f := changed[i]; c.Apply(f, cfg.Simplify) != pass.Nothing {
				pass.Scratch[ir.Cloner](c).CloneBody(f.Owner, f) // passes pay for every value that there has been
			}
		})
	}}
}

func isPrivateFunction(g *ir.Global) bool {
	return g.Body != nil && g.Linkage.IsLocal() && !g.IsKernel() && !g.HasAttr(ir.FuncSlot, ir.AttrOptNone)
}

// site is a call and the function that it is in.
type site struct {
	*ir.Func
	call ir.Value
}

// sites returns, by node, the calls of each wanted function whose every use is a call of its own type.
func (gr *graph) sites(wanted func(*ir.Global) bool) [][]site {
	sites, total := make([][]site, len(gr.nodes)), 0
	for i := range gr.nodes {
		total += int(gr.nodes[i].calls)
	}
	all := make([]site, total)
	for i := range gr.nodes {
		if n := &gr.nodes[i]; n.calls > 0 && n.calls == n.mentions && wanted(n.Global) {
			sites[i], all = all[:0:n.calls], all[n.calls:]
		}
	}
	for i := range gr.nodes {
		f := &gr.nodes[i]
		for _, ref := range f.refs {
			switch {
			case sites[ref.to] == nil:
			case f.Body.Inst(ref.call).Elem != gr.nodes[ref.to].ValueType || f.Body.Bundles(ref.call) != nil:
				sites[ref.to] = nil
			default:
				sites[ref.to] = append(sites[ref.to], site{f.Body, ref.call})
			}
		}
	}
	return sites
}

// passConstants works down from the callers, and returns the functions that it changes.
// It removes no call and makes none.
func (gr *graph) passConstants(sites [][]site) (changed []*ir.Func) {
	var values []ir.Value
	for _, group := range slices.Backward(gr.cycles(true)) {
		for _, id := range group {
			f, did := gr.nodes[id].Body, false
			for i := 0; sites[id] != nil && i < f.NumParams(); i++ {
				if values = constantsFor(values[:0], f, i, sites[id]); len(values) > 0 {
					did = restrict(f, f.Param(i), values) || did
				}
			}
			if did {
				changed = append(changed, f)
				f.Owner.Attrs = withArgsAsAnyMemory(f.Context, f.Owner.Attrs)
				for _, s := range sites[id] {
					s.Edit(s.call).Attrs = withArgsAsAnyMemory(f.Context, s.Inst(s.call).Attrs)
				}
			}
		}
	}
	return changed
}

// maxConstants bounds the different constants that are tracked for one parameter.
const maxConstants = 16

// constantsFor appends the values that parameter i of f can have, or none if it may be unknown.
func constantsFor(values []ir.Value, f *ir.Func, i int, sites []site) []ir.Value {
	for _, s := range sites {
		switch arg := s.Arg(s.call, i); {
		case s.CallHasAttr(s.call, ir.ParamSlot(i), ir.AttrByVal):
			return values[:0]
		case s.Func == f && arg == f.Param(i), arg.IsConst() && f.IsUndef(arg), slices.Contains(values, arg):
		case !arg.IsConst() || len(values) == maxConstants:
			return values[:0]
		default:
			values = append(values, arg)
		}
	}
	return values
}

// restrict tells f that a parameter is one of some constants, and reports whether that changed it.
func restrict(f *ir.Func, param ir.Value, values []ir.Value) (changed bool) {
	if len(values) == 1 {
		changed = f.HasUses(param)
		f.ReplaceUses(param, values[0])
		return changed
	}
	if slices.ContainsFunc(values, func(v ir.Value) bool { return f.Op(v) != ir.ConstInt }) {
		return false
	}
	for user := range f.Uses(param) {
		if f.Op(user) != ir.Switch {
			continue
		}
		rewire.RemoveCases(f, user, func(i int) bool {
			if i == 0 || slices.Contains(values, f.Arg(user, i)) {
				return false
			}
			f.DropIncoming(f.Targets(user)[i], f.BlockOf(user))
			changed = true
			return true
		})
	}
	return changed
}
