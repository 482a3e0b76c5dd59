package openmp

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/sroa"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// promote turns a generic kernel into an SPMD one, which needs no workers, if all the threads
// can run its sequential code together. Each then computes the same values in its own registers
// and stack, and so takes the same branches. A write to any other memory is left to one:
//
//	barrier; if (tid == 0) store; barrier
//
// All the module's calls must be in sight, and its shared locals placed.
func (p *program) promote(c *pass.Context, k kernel) {
	if !k.isGeneric() || k.setting(usesStateMachine) == 0 || k.setting(mayNest) != 0 {
		return
	}
	// After a task, the runtime may have each thread run a region alone. And in an SPMD kernel
	// its barriers are those of the whole block, even in a region that has fewer threads.
	if all := traitsOf(p.reach(k.function)); all.has(usesTasks) || all.has(narrows|waits) {
		return
	}
	sequential := p.sequentialCode(k)
	writes, ok := p.sharedWrites(c, sequential)
	if !ok || slices.ContainsFunc(writes, func(w site) bool { return w.hasOtherCallers() }) {
		return
	}
	for _, w := range slices.Backward(writes) {
		leaveToOne(w.Func, w.inst)
	}
	for _, f := range sequential {
		if !f.hasOtherCallers() {
			f.Owner.AddAttrs(ir.FuncSlot, ir.Attr{Kind: ir.AttrConvergent})
			for _, call := range f.regions {
				f.SetArg(call, wrapperArg, f.Zero(ir.Ptr))
			}
		}
	}
	k.set(usesStateMachine, 0)
	k.set(executionMode, k.setting(executionMode)|spmdMode) // with both bits, the host launches no extra warp
}

// hasOtherCallers reports whether a function of one kernel's sequential code is anything else as well.
func (f *function) hasOtherCallers() bool { return f.anyThread || f.kernels > 1 }

// sequentialCode returns the functions that a kernel's main thread runs outside its regions.
func (p *program) sequentialCode(k kernel) []*function {
	code := p.newList()
	code.add(k.function)
	for i := 0; i < len(code.functions); i++ {
		for _, callee := range code.functions[i].callees {
			if !isUniformQuery(callee.Owner.Name()) {
				code.add(callee)
			}
		}
	}
	return code.functions
}

// sharedWrites returns the writes in sequential code to other memory than the stack, or
// false if it has anything else that the threads could not all run.
func (p *program) sharedWrites(c *pass.Context, code []*function) (writes []site, ok bool) {
	for _, f := range code {
		if f.Owner.HasAttr(ir.FuncSlot, ir.AttrOptNone) || takesCopies(f.Func) {
			return nil, false
		}
		c.Apply(f.Func, sroa.Pass) // a front end keeps even the addresses of locals in locals
	}
	for _, f := range code {
		for v := range f.Insts() {
			switch {
			case analysis.IsPlainWrite(f.Func, v):
				if f.Op(analysis.Origin(f.Func, target(f.Func, v))) != ir.Alloca {
					writes = append(writes, site{f, v})
				}
			case f.Op(v) == ir.Alloca && !p.staysOnStack(c, f.Func, v, 0), !p.isRepeatable(f, v):
				return nil, false
			}
		}
	}
	return writes, true
}

func takesCopies(f *ir.Func) bool {
	for i := range f.NumParams() {
		if f.Owner.HasAttr(ir.ParamSlot(i), ir.AttrByVal) {
			return true
		}
	}
	return false
}

// target returns the address that a store, fill or copy writes.
func target(f *ir.Func, write ir.Value) ir.Value {
	if f.Op(write) == ir.Store {
		return f.Pointer(write)
	}
	return f.Arg(write, 0)
}

// isRepeatable reports whether all the threads may run an instruction of sequential code in place of one.
func (p *program) isRepeatable(f *function, v ir.Value) bool {
	effects, callee := analysis.EffectsOf(f.Func, v), f.CalledFunction(v)
	if f.Op(v) != ir.Call {
		return effects&^analysis.ReadsArgs == 0
	}
	if callee == nil {
		return false
	}
	switch name, id := callee.Name(), callee.Intrinsic(); {
	case isParallel(name): // a region whose condition fails would be run by each thread
		condition := f.Arg(v, conditionArg)
		return f.Op(condition) == ir.ConstInt && !f.IsZero(condition)
	case strings.HasPrefix(name, distributeInit) && len(f.CallArgs(v)) > 0: // it writes a team's bounds through its arguments
		return !slices.ContainsFunc(f.CallArgs(v)[1:], func(arg ir.Value) bool {
			return f.Kind(f.Type(arg)) == ir.PtrKind && f.Op(analysis.Origin(f.Func, arg)) != ir.Alloca
		})
	case id == ir.NotIntrinsic:
		return name == targetInit || name == targetDeinit || isUniformQuery(name) || p.byGlobal[callee] != nil
	case id == ir.Assume || id.IsLifetimeMarker():
		return true
	default:
		return effects == 0 && !strings.Contains(name, ".sreg.")
	}
}

// staysOnStack reports whether every write to a local is in sight, and its address becomes no value.
func (p *program) staysOnStack(c *pass.Context, f *ir.Func, ptr ir.Value, depth int) bool {
	const maxDepth = 8
	for user, i := range f.Uses(ptr) {
		ok := false
		switch callee := f.CalledFunction(user); {
		case f.Op(user) == ir.GEP || f.Op(user) == ir.AddrSpaceCast:
			ok = depth < maxDepth && p.staysOnStack(c, f, user, depth+1)
		case callee == nil:
			ok = f.Op(user) == ir.Load || f.Op(user) == ir.Store && i == 1
		case p.byGlobal[callee] == nil:
			ok = true // an intrinsic or the runtime, which isRepeatable vouches for
		case i < callee.Body.NumParams():
			ok = pass.Scratch[analysis.Tracer](c).Value(callee.Body, callee.Body.Param(i))&^analysis.PointerRead == 0
		}
		if !ok || f.Kind(f.Type(user)) == ir.PtrKind && f.Op(user) == ir.Call {
			return false
		}
	}
	return true
}

func leaveToOne(f *ir.Func, write ir.Value) {
	m, head, build := f.Module(), f.BlockOf(write), f.Before(write)
	barrier := m.Declare(alignedBarrier, m.FuncType(ir.Void, []ir.Type{ir.I32}, false))
	build.Call(barrier, f.Int(ir.I32, 0))
	isFirst := build.CompareInt(ir.EQ, build.Call(m.Declare("llvm.nvvm.read.ptx.sreg.tid.x", m.FuncType(ir.I32, nil, false))), 0)
	tail := f.SplitBefore(write)
	only := f.NewBlockAfter(head)
	f.Append(only, write)
	build.MoveToEnd(only)
	build.Br(tail)
	build.MoveToEnd(head)
	build.CondBr(isFirst, only, tail)
	build.MoveBefore(f.First(tail))
	build.Call(barrier, f.Int(ir.I32, 0))
}
