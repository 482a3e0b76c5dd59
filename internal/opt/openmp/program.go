package openmp

import (
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// program is the call graph of a module's own code, which stops at the runtime's entry points.
type program struct {
	*ir.Module
	functions []*function
	byGlobal  map[*ir.Global]*function
	kernels   []kernel
	// searches counts the lists of functions that have been started.
	searches int
}

type function struct {
	*ir.Func
	callees []*function
	// names is the functions whose addresses it takes.
	names []*function
	// regions is its calls that start a parallel region, and locals those that allocate a shared local.
	regions, locals []ir.Value
	traits          traits
	isTarget        bool

	// kernels counts those that reach it.
	kernels int
	// anyThread says that it may be entered other than by the main thread of a generic kernel.
	anyThread bool
	// hasWorkers says that a generic kernel with a parallel region reaches it.
	hasWorkers bool

	listed int // the latest search that has met it
	number int // of a wrapper, from 1
}

// traits is what some code does that bears on how a kernel may run.
type traits uint8

const (
	opaque       traits = 1 << iota // it calls code that is not in sight
	startsRegion                    // it starts a parallel region
	narrows                         // it may leave some of the team's threads out of a region
	waits                           // it may have the runtime wait for the other threads of a region
	usesTasks
)

func (t traits) has(all traits) bool { return t&all == all }

func traitsOf(functions []*function) (all traits) {
	for _, f := range functions {
		all |= f.traits
	}
	return all
}

// site is an instruction and the function that it is in.
type site struct {
	*function
	inst ir.Value
}

func newProgram(m *ir.Module) *program {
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
	p.findThreads()
	return p
}

func (p *program) addCall(f *function, call ir.Value) {
	callee := f.CalledFunction(call)
	switch {
	case isOutOfSight(f.Func, call):
		f.traits |= opaque
	case callee == nil:
	case strings.HasPrefix(callee.Name(), entryPrefix):
		p.addRuntimeCall(f, call, callee.Name())
	case p.byGlobal[callee] != nil:
		f.callees = append(f.callees, p.byGlobal[callee])
		if callee.Name() == setNumThreads {
			f.traits |= narrows
		}
	}
}

func (p *program) addRuntimeCall(f *function, call ir.Value, name string) {
	switch args := f.CallArgs(call); {
	case isParallel(name):
		p.addRegion(f, call)
	case strings.HasPrefix(name, "__kmpc_parallel_") && name != "__kmpc_parallel_level":
		f.traits |= opaque // a later runtime's way to start a region
	case strings.Contains(name, "task"):
		f.traits |= usesTasks
	case name == allocShared && isAllocation(f.Func, call):
		f.locals = append(f.locals, call)
	case name == targetInit && f.Owner.IsKernel() && len(args) > 0 && isEnvironment(f.Global(args[0])):
		p.kernels, f.isTarget = append(p.kernels, kernel{f, call, f.Global(args[0])}), true
	case !neverWaits(name):
		f.traits |= waits
	}
}

func (p *program) addRegion(f *function, call ir.Value) {
	args := f.CallArgs(call)
	if len(args) <= wrapperArg || p.byGlobal[f.Global(args[regionArg])] == nil ||
		p.byGlobal[f.Global(args[wrapperArg])] == nil && !f.IsZero(args[wrapperArg]) {
		f.traits |= opaque
		return
	}
	f.regions, f.traits = append(f.regions, call), f.traits|startsRegion
	if threads, _ := f.IntValue(args[threadsArg]); threads != anyThreads {
		f.traits |= narrows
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

// list is some different functions, in the order in which they were met. Only a program's latest list may grow.
type list struct {
	functions []*function
	search    int
}

func (p *program) newList() list {
	p.searches++
	return list{search: p.searches}
}

func (l *list) add(some ...*function) {
	for _, f := range some {
		if f != nil && f.listed != l.search {
			f.listed, l.functions = l.search, append(l.functions, f)
		}
	}
}

// reach returns some functions and all that they call or name, in a fixed order.
func (p *program) reach(roots ...*function) []*function {
	reached := p.newList()
	reached.add(roots...)
	for i := 0; i < len(reached.functions); i++ {
		reached.add(reached.functions[i].callees...)
		reached.add(reached.functions[i].names...)
	}
	return reached.functions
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
func (p *program) outlined(regions []site, arg int) []*function {
	passed := p.newList()
	for _, r := range regions {
		passed.add(p.byGlobal[r.Global(r.Arg(r.inst, arg))])
	}
	return passed.functions
}

// exposed returns the functions that other code than the target regions may enter.
func (p *program) exposed() (functions []*function) {
	for _, f := range p.functions {
		if !f.isTarget && (!f.Owner.Linkage.IsDiscardable() || f.Owner.IsKernel()) {
			functions = append(functions, f)
		}
	}
	return functions
}

// findThreads works out which kernels reach each function, and which of their threads may run it.
func (p *program) findThreads() {
	entries := p.exposed()
	for _, f := range p.functions {
		entries = append(entries, f.names...)
	}
	for _, f := range p.reach(entries...) {
		f.anyThread = true
	}
	for _, k := range p.kernels {
		reached, generic := p.reach(k.function), k.isGeneric()
		hasWorkers := generic && traitsOf(reached).has(startsRegion)
		for _, f := range reached {
			f.kernels, f.anyThread, f.hasWorkers = f.kernels+1, f.anyThread || !generic, f.hasWorkers || hasWorkers
		}
	}
}
