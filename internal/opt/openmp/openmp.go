// Package openmp removes what OpenMP's device runtime costs a kernel that does not need it.
//
// The runtime is written for every program: it keeps a team's state in shared memory, and
// asks at each step which mode it runs in and how deeply regions nest. This package knows
// only the calls that a front end makes and the kernel environment. It does not stand in for
// the runtime, but tells the optimiser enough to fold the runtime's own code.
package openmp

import (
	"strings"

	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// IsLinked reports whether a module holds its own copy of the runtime.
func IsLinked(m *ir.Module) bool {
	init := m.Lookup(targetInit)
	return init != nil && init.Body != nil && init.Linkage.IsLocal()
}

// Regions specialises each kernel for the parallel regions that it can reach, before inlining.
var Regions = pass.Pass{Name: "openmp-regions", Module: specialise}

func specialise(r *pass.Run, m *ir.Module) {
	if !IsLinked(m) {
		return
	}
	p := newProgram(m)
	for _, k := range p.kernels {
		p.dropUnusedModes(k)
	}
	if free := p.Lookup(freeShared); free != nil && len(p.ParamTypes(free.ValueType)) > 0 {
		free.AddAttrs(ir.ParamSlot(0), ir.Attr{Kind: ir.AttrCaptures, Int: uint64(ir.CapturesNone)})
	}
	if !traitsOf(p.functions).has(opaque) {
		p.placeLocals()
		for _, k := range p.kernels {
			p.promote(r.Worker(0), k)
		}
	}
	p.numberWrappers()
	allowInlining(m)
}

// dropUnusedModes turns off nesting, and the workers' loop, in a kernel that has no use for them.
func (p *program) dropUnusedModes(k kernel) {
	reached := p.reach(k.function)
	if traitsOf(reached).has(opaque) {
		return
	}
	regions := regionsOf(reached)
	if !traitsOf(p.reach(p.outlined(regions, regionArg)...)).has(startsRegion) {
		k.set(mayNest, 0)
	}
	if regions == nil {
		k.set(usesStateMachine, 0)
	}
}

// allowInlining frees the functions that the runtime keeps whole so that a compiler can recognise their calls.
func allowInlining(m *ir.Module) {
	for _, g := range m.Globals() {
		if name := g.Name(); g.Linkage.IsLocal() && name != allocShared && name != freeShared && !g.HasAttr(ir.FuncSlot, ir.AttrOptNone) &&
			(strings.HasPrefix(name, entryPrefix) || strings.HasPrefix(name, "_ZN4ompx")) {
			g.DropAttr(ir.FuncSlot, ir.AttrNoInline)
		}
	}
}
