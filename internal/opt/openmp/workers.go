package openmp

import (
	"slices"

	"github.com/llptx/llptx/ir"
)

// numberWrappers makes the workers of generic kernels call their regions directly. The main
// thread hands them the address of a wrapper, which the runtime's loop then calls:
//
//	call void %work(i16 0, i32 %thread)
//
// Each wrapper gets a number in place of its address, and each kernel a copy of the loop
// that switches on the number. That needs every region that a worker can meet to be in sight.
func (p *program) numberWrappers() {
	init := p.Lookup(targetInit).Body
	var kernels []kernel
	var roots []*function
	// A generic kernel without the runtime's loop may have one of its own, which compares addresses.
	others := p.exposed()
	for _, k := range p.kernels {
		if k.isGeneric() && k.setting(usesStateMachine) != 0 {
			kernels, roots = append(kernels, k), append(roots, k.function)
		} else if k.isGeneric() {
			others = append(others, k.function)
		}
	}
	reached := p.reach(roots...)
	regions := regionsOf(reached)
	wrappers, work := p.outlined(regions, wrapperArg), onlyIndirectCall(init)
	if wrappers == nil || work == ir.NoValue || !takesTwoIntegers(p.Context, init.Inst(work).Elem) ||
		traitsOf(reached).has(opaque) || traitsOf(p.reach(others...)).has(startsRegion) ||
		slices.ContainsFunc(wrappers, func(w *function) bool { return !takesTwoIntegers(p.Context, w.Owner.ValueType) }) {
		return
	}
	for i, w := range wrappers {
		w.number = 1 + i
	}
	var cloner ir.Cloner
	for _, k := range kernels {
		own := p.NewGlobal(ir.Function, targetInit, init.Owner.ValueType, 0)
		own.Linkage, own.Attrs, own.Conv, own.Pos = ir.Internal, init.Owner.Attrs, init.Owner.Conv, init.Owner.Pos
		f := cloner.CloneBody(own, init)
		dispatch(f, cloner.Value(work), p.outlined(regionsOf(p.reach(k.function)), wrapperArg))
		k.SetArg(k.init, len(k.Args(k.init))-1, own.Addr())
	}
	for _, r := range regions {
		if w := p.byGlobal[r.Global(r.Arg(r.inst, wrapperArg))]; w != nil {
			r.SetArg(r.inst, wrapperArg, p.Expr(ir.Inst{Op: ir.IntToPtr, Type: ir.Ptr}, p.Int(ir.I64, int64(w.number))))
		}
	}
}

// takesTwoIntegers reports whether a signature is a wrapper's. The runtime and the front end
// differ on the width of the first parameter.
func takesTwoIntegers(c *ir.Context, signature ir.Type) bool {
	params := c.ParamTypes(signature)
	return len(params) == 2 && c.Kind(params[0]) == ir.IntKind && c.Kind(params[1]) == ir.IntKind &&
		c.Result(signature) == ir.Void && !c.IsVariadic(signature)
}

func onlyIndirectCall(f *ir.Func) (only ir.Value) {
	for v := range f.Insts() {
		if f.Op(v) == ir.Call && f.Callee(v).IsLocal() {
			if only != ir.NoValue {
				return ir.NoValue
			}
			only = v
		}
	}
	return only
}

// dispatch replaces an indirect call with a switch among some numbered wrappers.
func dispatch(f *ir.Func, call ir.Value, wrappers []*function) {
	head, build := f.BlockOf(call), f.Before(call)
	number := build.Cast(ir.PtrToInt, f.Callee(call), ir.I64)
	tail, never := f.SplitBefore(call), f.NewBlockAfter(head)
	build.MoveToEnd(never)
	build.Unreachable()
	build.MoveToEnd(head)
	choice := build.Switch(number, never)
	for _, wrapper := range wrappers {
		b := f.NewBlockAfter(f.PrevBlock(tail))
		f.AddCase(choice, f.Int(ir.I64, int64(wrapper.number)), b)
		build.MoveToEnd(b)
		level := build.Resize(ir.ZExt, f.Arg(call, 0), wrapper.Type(wrapper.Param(0)))
		build.Call(wrapper.Owner, level, build.Resize(ir.ZExt, f.Arg(call, 1), wrapper.Type(wrapper.Param(1))))
		build.Br(tail)
	}
	f.Remove(call)
}
