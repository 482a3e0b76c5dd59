package kernel

import (
	"slices"

	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// SeparateEntries leaves each kernel an entry point and nothing else, as PTX requires. An alias
// of a kernel becomes a kernel of its own, and a call to a kernel goes to a device function
// with the same body.
var SeparateEntries = pass.Pass{Name: "separate-entries", Module: separateEntries}

// IsOpenMPRegion reports whether g is the kernel of an OpenMP target region. The "kernel"
// attribute alone makes no kernel, and a CUDA kernel linked beside regions lacks it.
func IsOpenMPRegion(g *ir.Global) bool {
	_, marked := g.StringAttr("kernel")
	return marked && g.IsKernel()
}

func separateEntries(r *pass.Run, m *ir.Module) {
	var cloner ir.Cloner
	replaceAliases(m, &cloner)

	bodies := m.Bodies()
	calls := make([][]ir.Value, len(bodies))
	r.Scan(bodies, func(_ *pass.Context, i int) { calls[i] = kernelCalls(bodies[i]) })
	twins := make(map[*ir.Global]*ir.Global)
	for i := 0; i < len(bodies); i++ {
		f := bodies[i]
		for _, call := range calls[i] {
			callee := f.CalledFunction(call)
			if callee.Body == nil {
				r.Worker(0).Errorf(f, call, "@%s is a kernel of another module, and PTX cannot call a kernel", callee.Name()).
					Help("link that module in, or call a device function that both kernels share")
				continue
			}
			if twins[callee] == nil {
				twin := copyFunction(&cloner, callee, callee.Name()+".body")
				twin.Conv, twins[callee] = ir.CConv, twin
				bodies, calls = append(bodies, twin.Body), append(calls, kernelCalls(twin.Body))
			}
			f.Edit(call).Conv = ir.CConv
			f.SetArg(call, len(f.Args(call))-1, twins[callee].Addr())
		}
	}
}

func kernelCalls(f *ir.Func) (calls []ir.Value) {
	for v := range f.Insts() {
		if callee := f.CalledFunction(v); callee != nil && callee.IsKernel() {
			calls = append(calls, v)
		}
	}
	return calls
}

func replaceAliases(m *ir.Module, cloner *ir.Cloner) {
	replaced := make(map[*ir.Global]bool)
	for _, alias := range slices.Clone(m.Globals()) {
		target := alias
		for target != nil && target.Kind == ir.Alias {
			target = m.Global(target.Init)
		}
		if target == nil || target == alias || !target.IsKernel() || target.Body == nil {
			continue
		}
		// The host cannot name a local alias or a private kernel, so one entry serves both.
		if !alias.Linkage.IsLocal() {
			name := alias.Name()
			if target.Linkage != ir.Private {
				target = copyFunction(cloner, target, "")
			}
			m.Rename(alias, "")
			m.Rename(target, name)
			target.Linkage, target.Visibility = alias.Linkage, alias.Visibility
		}
		alias.Redirect(target)
		replaced[alias] = true
	}
	if len(replaced) > 0 {
		m.RemoveGlobals(func(g *ir.Global) bool { return replaced[g] })
	}
}

// copyFunction adds an internal function with the body, attributes and convention of g.
func copyFunction(cloner *ir.Cloner, g *ir.Global, name string) *ir.Global {
	twin := g.Module().NewGlobal(ir.Function, name, g.ValueType, g.Space())
	twin.Linkage, twin.Attrs, twin.Conv, twin.Pos, twin.Attached = ir.Internal, g.Attrs, g.Conv, g.Pos, g.Attached
	cloner.CloneBody(twin, g.Body)
	return twin
}
