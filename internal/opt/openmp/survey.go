package openmp

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// State folds a team's state, which the runtime keeps in internal shared variables. Those
// last for one launch, so only the code that a kernel can reach bears on what they hold in it.
// [State.Survey] must run once before [State.Fold], and no function may be added in between.
type State struct {
	variables  map[*ir.Global]variableSet // each has one bit
	footprints map[*ir.Global]footprint
	// exposed is the footprint of all that a call out of sight may lead to.
	exposed footprint
}

// variableSet is a set of the variables that a [State] tracks.
type variableSet uint64

const maxVariables = 64

// footprint is what some code may do to the variables. One whose address escapes is both read and written.
type footprint struct{ read, written variableSet }

func (fp *footprint) add(other footprint) (grew bool) {
	old := *fp
	fp.read, fp.written = fp.read|other.read, fp.written|other.written
	return *fp != old
}

func footprintOf(variable variableSet, usage analysis.Usage) (fp footprint) {
	if usage.Has(analysis.PointerRead | analysis.PointerEscapes) {
		fp.read = variable
	}
	if usage.Has(analysis.PointerWritten | analysis.PointerEscapes) {
		fp.written = variable
	}
	return fp
}

// Survey returns the pass that finds the footprint of each function and all that it leads to.
func (s *State) Survey() pass.Pass {
	return pass.Pass{Name: "openmp-survey", Module: s.survey}
}

// summary is one function's own part of a survey.
type summary struct {
	footprint
	callees, names []*ir.Global
	opaque         bool
}

func (s *State) survey(r *pass.Run, m *ir.Module) {
	s.variables, s.footprints, s.exposed = make(map[*ir.Global]variableSet), make(map[*ir.Global]footprint), footprint{}
	for _, g := range m.Globals() {
		if g.Kind == ir.Variable && g.Space() == nvvm.Shared && g.Linkage.IsLocal() && m.IsUndef(g.Init) &&
			m.SizeOf(g.ValueType) > 0 && len(s.variables) < maxVariables {
			s.variables[g] = 1 << len(s.variables)
		}
	}
	// What a constant holds is beyond tracing, in whichever function the constant is used.
	var held summary
	var mentions analysis.Mentions
	for _, g := range m.Globals() {
		mentions.InDefinition(g, s.escapesTo(&held))
	}
	bodies := m.Bodies()
	summaries := make([]summary, len(bodies))
	r.Each(bodies, func(c *pass.Context, i int) { summaries[i] = s.summarise(c, bodies[i]) })
	entered := held.names
	for i, f := range bodies {
		entered = append(entered, summaries[i].names...)
		if !f.Owner.Linkage.IsDiscardable() && !f.Owner.IsKernel() {
			entered = append(entered, f.Owner)
		}
	}
	for g, bit := range s.variables {
		if bit&held.written != 0 {
			delete(s.variables, g)
		}
	}
	for grew := true; grew; {
		grew = false
		for i, f := range bodies {
			sum := &summaries[i]
			for _, callee := range sum.callees {
				grew = sum.add(s.footprints[callee]) || grew
			}
			if sum.opaque {
				grew = sum.add(s.exposed) || grew
			}
			grew = grew || s.footprints[f.Owner] != sum.footprint
			s.footprints[f.Owner] = sum.footprint
		}
		for _, g := range entered {
			grew = s.exposed.add(s.footprints[g]) || grew
		}
	}
}

func (s *State) summarise(c *pass.Context, f *ir.Func) (sum summary) {
	folder, mentions, escape := fold.For(f, c.Config), pass.Scratch[analysis.Mentions](c), s.escapesTo(&sum)
	mentions.Reset()
	for v := range f.Insts() {
		args := f.Args(v)
		if f.Op(v) == ir.Call {
			sum.opaque = sum.opaque || isOutOfSight(f, v)
			if callee := f.CalledFunction(v); callee != nil {
				args, sum.callees = args[:len(args)-1], append(sum.callees, callee)
			}
		}
		for i, arg := range args {
			if arg.TableIndex() == 0 {
				continue
			}
			if g, _ := folder.Object(arg); s.variables[g] != 0 {
				sum.add(footprintOf(s.variables[g], pass.Scratch[analysis.Tracer](c).Operand(f, v, i)))
			} else {
				mentions.In(f.Context, arg, escape)
			}
		}
	}
	return sum
}

// escapesTo returns what counts a global as escaping in a summary.
func (s *State) escapesTo(sum *summary) func(*ir.Global) {
	return func(g *ir.Global) {
		sum.add(footprintOf(s.variables[g], analysis.PointerEscapes))
		if g.Kind == ir.Function {
			sum.names = append(sum.names, g)
		}
	}
}
