package ipo

import (
	"slices"
	"sync/atomic"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Variables returns the pass that makes constants of the variables that nothing writes, and
// drops the stores to those that nothing reads. Both need every access to be in sight: the
// variable is internal, the host does not set it, and its address goes nowhere. Functions
// that name such a variable go through Stages.Optimise again.
func Variables(stages Stages) pass.Pass {
	return pass.Pass{Name: "variables", Module: func(r *pass.Run, m *ir.Module) {
		if slices.ContainsFunc(m.Globals(), isPrivateVariable) {
			s := survey{graph: buildGraph(r, m)}
			s.run(r, stages)
		}
	}}
}

func isPrivateVariable(g *ir.Global) bool {
	return g != nil && g.Kind == ir.Variable && g.Linkage.IsLocal() && !g.Constant && !g.ExternallyInitialized &&
		g.Section == "" && g.Module().SizeOf(g.ValueType) > 0
}

// survey finds out how a module uses its private variables.
type survey struct {
	*graph
	usages []atomic.Uint32 // an analysis.Usage for each node
}

// write is an instruction that does nothing but write one variable.
type write struct {
	inst ir.Value
	to   nodeID
}

func (s *survey) run(r *pass.Run, stages Stages) {
	s.usages = make([]atomic.Uint32, len(s.nodes))
	var users []*ir.Func
	for i := range s.nodes {
		switch n := &s.nodes[i]; {
		case n.Global == nil || !slices.ContainsFunc(n.refs, func(r ref) bool { return isPrivateVariable(s.nodes[r.to].Global) }):
		case n.Body == nil || n.Rare != nil:
			s.escape(n.refs)
		default:
			users = append(users, n.Body)
		}
	}
	writes := make([][]write, len(users))
	r.Each(users, func(c *pass.Context, i int) { writes[i] = s.examine(c, users[i]) })

	frozen := make([]bool, len(s.nodes))
	for id := range s.nodes {
		if n := &s.nodes[id]; isPrivateVariable(n.Global) && !s.usage(nodeID(id)).Has(analysis.PointerWritten|analysis.PointerEscapes) {
			n.Constant, frozen[id] = true, true
		}
	}
	r.Each(users, func(c *pass.Context, i int) {
		f := users[i]
		changed := slices.ContainsFunc(s.of(f.Owner).refs, func(r ref) bool { return frozen[r.to] })
		for _, w := range writes[i] {
			if f.Op(w.inst) != ir.Removed && !s.usage(w.to).Has(analysis.PointerRead|analysis.PointerEscapes) {
				f.Remove(w.inst)
				changed = true
			}
		}
		if changed {
			stages.optimise(c, f)
		}
	})
}

func (s *survey) usage(id nodeID) analysis.Usage { return analysis.Usage(s.usages[id].Load()) }

func (s *survey) escape(refs []ref) {
	for _, ref := range refs {
		s.usages[ref.to].Or(uint32(analysis.PointerEscapes))
	}
}

// examine adds the uses in one function to the survey, and returns its writes.
func (s *survey) examine(c *pass.Context, f *ir.Func) (writes []write) {
	tracer, scanner, folder := pass.Scratch[analysis.Tracer](c), pass.Scratch[scanner](c), fold.For(f, c.Config)
	scanner.reset(s.graph)
	for v := range f.Insts() {
		for i, arg := range f.Args(v) {
			if arg.TableIndex() == 0 {
				continue
			}
			g, _ := folder.Object(arg)
			if g == nil {
				scanner.In(f.Context, arg, scanner.add)
			} else if isPrivateVariable(g) {
				s.usages[s.idOf(g)].Or(uint32(tracer.Operand(f, v, i)))
				for _, writer := range tracer.Writers {
					if analysis.IsPlainWrite(f, writer) {
						writes = append(writes, write{writer, s.idOf(g)})
					}
				}
			}
		}
	}
	s.escape(scanner.found)
	return writes
}
