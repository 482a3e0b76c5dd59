package openmp

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// A front end cannot tell whether another thread will see a local whose address is taken, so
// it allocates each with __kmpc_alloc_shared, and frees it at the end of its scope.

const (
	localAlign = 16 // as the runtime gives
	// maxShared bounds the shared memory that all of a module's locals may take from its kernels.
	maxShared = 4 << 10
	maxLocal  = 64 << 10
)

func isAllocation(f *ir.Func, call ir.Value) bool {
	if f.Type(call) != ir.Ptr || len(f.CallArgs(call)) != 1 {
		return false
	}
	size, known := f.UintValue(f.Arg(call, 0))
	return known && size <= maxLocal
}

func localType(f *ir.Func, call ir.Value) ir.Type {
	size, _ := f.UintValue(f.Arg(call, 0))
	return f.ArrayType(ir.I8, int(size))
}

// placeLocals gives a fixed place to the locals of the code that only a generic kernel's main
// thread runs: a shared variable, or the stack if no region of the kernel could see them.
// All the module's calls must be in sight.
func (p *program) placeLocals() {
	room := int64(maxShared)
	for _, f := range p.functions {
		if f.locals == nil || f.anyThread {
			continue
		}
		mayShare := f.hasWorkers && room > 0 && !slices.Contains(p.reach(f.callees...), f) // recursion needs a place for each call
		for _, call := range f.locals {
			if t := localType(f.Func, call); !f.hasWorkers {
				moveToStack(f.Func, call)
			} else if mayShare && p.SizeOf(t) <= room {
				room -= p.SizeOf(t)
				replaceLocal(f.Func, call, p.newShared(t))
			}
		}
	}
}

func (p *program) newShared(t ir.Type) ir.Value {
	g := p.NewGlobal(ir.Variable, "omp_shared_local", t, nvvm.Shared)
	g.Linkage, g.Init, g.Align = ir.Internal, p.Undef(t), ir.AlignTo(localAlign)
	return p.Expr(ir.Inst{Op: ir.AddrSpaceCast, Type: ir.Ptr}, g.Addr())
}

// Locals moves to the stack each shared local whose address stays in its thread after all.
var Locals = pass.Pass{Name: "openmp-locals", Func: func(c *pass.Context, f *ir.Func) (changed pass.Changed) {
	for v := range f.Insts() {
		if calls(f, v, allocShared) && isAllocation(f, v) &&
			!pass.Scratch[analysis.Tracer](c).Value(f, v).Has(analysis.PointerEscapes) && moveToStack(f, v) {
			changed = pass.Insts
		}
	}
	return changed
}}

func moveToStack(f *ir.Func, call ir.Value) bool {
	if freesOf(f, call) == nil {
		return false
	}
	build := f.Before(f.First(f.Entry()))
	local := build.Alloca(localType(f, call), ir.AlignTo(localAlign))
	return replaceLocal(f, call, build.Cast(ir.AddrSpaceCast, local, ir.Ptr))
}

// replaceLocal puts other memory in place of an allocation whose end is in sight.
func replaceLocal(f *ir.Func, call, with ir.Value) bool {
	frees := freesOf(f, call)
	if frees == nil {
		return false
	}
	for _, free := range frees {
		f.Remove(free)
	}
	f.Replace(call, with)
	return true
}

// freesOf returns the calls that free an allocation, or nil if there may be others.
func freesOf(f *ir.Func, call ir.Value) (frees []ir.Value) {
	for user, operand := range f.Uses(call) {
		switch {
		case f.Op(user) == ir.Phi || f.Op(user) == ir.Select:
			for next := range f.Uses(user) {
				if f.Op(next) == ir.Phi || f.Op(next) == ir.Select || calls(f, next, freeShared) {
					return nil
				}
			}
		case operand == 0 && calls(f, user, freeShared) && f.Type(user) == ir.Void:
			frees = append(frees, user)
		}
	}
	return frees
}
