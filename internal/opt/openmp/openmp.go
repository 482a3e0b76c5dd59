// Package openmp removes what OpenMP's device runtime costs a kernel that does not need it.
//
// The runtime is written for every program: it keeps a team's state in shared memory, and
// asks at each step which mode it runs in and how deeply regions nest. This package knows
// only the calls that a front end makes and the kernel environment. It does not stand in for
// the runtime, but tells the optimiser enough to fold the runtime's own code.
package openmp

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// The runtime's entry points.
const (
	entryPrefix    = "__kmpc_"
	targetInit     = "__kmpc_target_init"
	targetDeinit   = "__kmpc_target_deinit"
	distributeInit = "__kmpc_distribute_static_init_"
	allocShared    = "__kmpc_alloc_shared"
	freeShared     = "__kmpc_free_shared"
)

// The arguments of a call that starts a parallel region.
const (
	conditionArg = 2
	regionArg    = 5 // the outlined region
	wrapperArg   = 6 // what the workers of a generic kernel call to run it
)

// The leading bytes of a kernel environment's configuration.
const (
	usesStateMachine = iota
	mayNest
	executionMode

	spmdMode = 2 // a bit of executionMode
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
	p := survey(m)
	for _, k := range p.kernels {
		reached := p.reach(k.function)
		regions := regionsOf(reached)
		if isOpaque(reached) {
			continue
		}
		if inner := p.reach(p.outlined(regions, regionArg)...); !isOpaque(inner) && regionsOf(inner) == nil {
			k.set(mayNest, 0)
		}
		if regions == nil {
			k.set(usesStateMachine, 0) // the workers have nothing to wait for
		}
	}
	p.placeLocals()
	for _, k := range p.kernels {
		if k.isGeneric() && k.setting(usesStateMachine) != 0 && k.setting(mayNest) == 0 && !isOpaque(p.functions) {
			p.promote(r.Worker(0), k)
		}
	}
	p.numberWrappers()
	for _, g := range m.Globals() {
		// The runtime keeps these whole so that a compiler can recognise their calls.
		if name := g.Name(); g.Linkage.IsLocal() && name != allocShared && name != freeShared && !g.HasAttr(ir.FuncSlot, ir.AttrOptNone) &&
			(strings.HasPrefix(name, entryPrefix) || strings.HasPrefix(name, "_ZN4ompx")) {
			g.DropAttr(ir.FuncSlot, ir.AttrNoInline)
		}
	}
}

// program is the call graph of a module's own code, which stops at the runtime's entry points.
type program struct {
	*ir.Module
	functions []*function
	byGlobal  map[*ir.Global]*function
	kernels   []kernel
}

type function struct {
	*ir.Func
	callees []*function
	// names is the functions whose addresses it takes.
	names []*function
	// regions is its calls that start a parallel region, and locals those that allocate a shared local.
	regions, locals []ir.Value
	// opaque says that it calls code that is not in sight.
	opaque   bool
	hasTasks bool
}

// kernel is a target region.
type kernel struct {
	*function
	init        ir.Value
	environment *ir.Global
}

// site is an instruction and the function that it is in.
type site struct {
	*function
	inst ir.Value
}

func survey(m *ir.Module) *program {
	p := &program{Module: m, byGlobal: make(map[*ir.Global]*function)}
	for _, f := range m.Bodies() {
		if !strings.HasPrefix(f.Owner.Name(), entryPrefix) {
			p.byGlobal[f.Owner] = &function{Func: f}
			p.functions = append(p.functions, p.byGlobal[f.Owner])
		}
	}
	for _, f := range p.functions {
		for v := range f.Insts() {
			args := f.Args(v)
			if f.Op(v) == ir.Call {
				args = args[:len(args)-1]
				p.addCall(f, v)
			}
			for _, arg := range args {
				if named := p.byGlobal[f.Global(arg)]; named != nil {
					f.names = append(f.names, named)
				}
			}
		}
	}
	return p
}

func (p *program) addCall(f *function, call ir.Value) {
	callee, args := f.CalledFunction(call), f.CallArgs(call)
	switch {
	case isOutOfSight(f.Func, call):
		f.opaque = true
	case callee == nil:
	case p.byGlobal[callee] != nil:
		f.callees = append(f.callees, p.byGlobal[callee])
	case callee.Name() == "__kmpc_parallel_51" || callee.Name() == "__kmpc_parallel_60":
		if len(args) <= wrapperArg || p.byGlobal[f.Global(args[regionArg])] == nil ||
			p.byGlobal[f.Global(args[wrapperArg])] == nil && !f.IsZero(args[wrapperArg]) {
			f.opaque = true
		} else {
			f.regions = append(f.regions, call)
		}
	case strings.HasPrefix(callee.Name(), "__kmpc_parallel_") && callee.Name() != "__kmpc_parallel_level":
		f.opaque = true // a later runtime's way to start a region
	case strings.HasPrefix(callee.Name(), entryPrefix) && strings.Contains(callee.Name(), "task"):
		f.hasTasks = true
	case callee.Name() == allocShared && isAllocation(f.Func, call):
		f.locals = append(f.locals, call)
	case callee.Name() == targetInit && f.Owner.IsKernel() && len(args) > 0 && isEnvironment(f.Global(args[0])):
		p.kernels = append(p.kernels, kernel{f, call, f.Global(args[0])})
	}
}

// isOutOfSight reports whether a call may run code that the module does not show.
func isOutOfSight(f *ir.Func, call ir.Value) bool {
	callee := f.CalledFunction(call)
	switch {
	case callee == nil:
		return f.Asm(f.Callee(call)) == nil
	case callee.Body != nil:
		return callee.Linkage.IsInterposable()
	}
	return callee.Intrinsic() == ir.NotIntrinsic && !nvvm.IsSystemCall(callee.Name())
}

// reach returns some functions and all that they call or name, in a fixed order.
func (p *program) reach(roots ...*function) (reached []*function) {
	seen := make(map[*function]bool)
	add := func(some []*function) {
		for _, f := range some {
			if !seen[f] {
				seen[f], reached = true, append(reached, f)
			}
		}
	}
	add(roots)
	for i := 0; i < len(reached); i++ {
		add(reached[i].callees)
		add(reached[i].names)
	}
	return reached
}

func isOpaque(functions []*function) bool {
	return slices.ContainsFunc(functions, func(f *function) bool { return f.opaque })
}

func regionsOf(functions []*function) (regions []site) {
	for _, f := range functions {
		for _, call := range f.regions {
			regions = append(regions, site{f, call})
		}
	}
	return regions
}

// outlined returns the different functions that some regions pass as one argument.
func (p *program) outlined(regions []site, arg int) (functions []*function) {
	for _, r := range regions {
		if f := p.byGlobal[r.Global(r.Arg(r.inst, arg))]; f != nil && !slices.Contains(functions, f) {
			functions = append(functions, f)
		}
	}
	return functions
}

// exposed returns the functions that other code than the target regions may enter.
func (p *program) exposed() (functions []*function) {
	for _, f := range p.functions {
		if !f.Owner.Linkage.IsDiscardable() || f.Owner.IsKernel() {
			if !slices.ContainsFunc(p.kernels, func(k kernel) bool { return k.function == f }) {
				functions = append(functions, f)
			}
		}
	}
	return functions
}

// entriesBesides returns the functions that may be entered other than by the main thread of some kernels.
func (p *program) entriesBesides(some func(kernel) bool) []*function {
	entries := p.exposed()
	for _, f := range p.functions {
		entries = append(entries, f.names...)
	}
	for _, k := range p.kernels {
		if !some(k) {
			entries = append(entries, k.function)
		}
	}
	return entries
}

func isEnvironment(g *ir.Global) bool {
	if !fold.HasFixedContent(g) {
		return false
	}
	c := g.Module().Context
	if !c.IsAggregate(g.ValueType) || c.Len(g.ValueType) == 0 {
		return false
	}
	fields := c.Fields(c.Member(g.ValueType, 0))
	return len(fields) > executionMode && slices.Equal(fields[:executionMode+1], []ir.Type{ir.I8, ir.I8, ir.I8})
}

func (k kernel) setting(i int) uint64 {
	value, _ := k.UintValue(k.ConstMember(k.ConstMember(k.environment.Init, 0), i))
	return value
}

func (k kernel) isGeneric() bool { return k.setting(executionMode)&spmdMode == 0 }

// set changes one of the kernel's settings.
func (k kernel) set(setting int, value uint64) {
	whole := k.environment.Init
	k.environment.Init = withMember(k.Context, whole, 0, withMember(k.Context, k.ConstMember(whole, 0), setting, k.FromBits(ir.I8, value)))
}

func withMember(c *ir.Context, whole ir.Value, i int, member ir.Value) ir.Value {
	members := make([]ir.Value, c.Len(c.Type(whole)))
	for j := range members {
		members[j] = c.ConstMember(whole, j)
	}
	members[i] = member
	return c.Aggregate(c.Type(whole), members)
}
