package openmp

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

const alignedBarrier = "llvm.nvvm.barrier.cta.sync.aligned.all"

func isAlignedBarrier(f *ir.Func, v ir.Value) bool {
	return f.Intrinsic(v) == ir.OtherIntrinsic && calls(f, v, alignedBarrier)
}

// Barriers removes the aligned barriers of a kernel that order nothing: one with no access
// to memory since the barrier before it or the kernel's start, or up to the kernel's end.
var Barriers = pass.Pass{Name: "openmp-barriers", Func: func(_ *pass.Context, f *ir.Func) (changed pass.Changed) {
	if !f.Owner.IsKernel() {
		return pass.Nothing
	}
	for b := range f.Blocks() {
		quiet, last := b == f.Entry(), ir.NoValue
		for v := range f.InstsIn(b) {
			switch {
			case isAlignedBarrier(f, v) && quiet:
				f.Remove(v)
				changed = pass.Insts
			case isAlignedBarrier(f, v):
				quiet, last = true, v
			case f.Op(v) == ir.Ret && quiet && last != ir.NoValue:
				f.Remove(last)
				changed = pass.Insts
			case !isPrivate(f, v):
				quiet = false
			}
		}
	}
	return changed
}}

// isPrivate reports whether no other thread could tell on which side of a barrier v runs.
func isPrivate(f *ir.Func, v ir.Value) bool {
	id := f.Intrinsic(v)
	return id == ir.Assume || id.IsLifetimeMarker() || analysis.EffectsOf(f, v) == 0
}
