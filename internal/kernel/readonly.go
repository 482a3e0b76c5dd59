package kernel

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// MarkReadOnly marks as invariant the loads from memory that nothing writes while the kernel
// runs, which lets them use ld.global.nc. That is a constant variable, or the memory behind a
// noalias kernel parameter that is neither written nor watched through: noalias rules out any
// other way in, and every thread runs the same code.
var MarkReadOnly = pass.Pass{Name: "mark-read-only", Func: markReadOnly}

func markReadOnly(c *pass.Context, f *ir.Func) pass.Changed {
	t := pass.Scratch[tracer](c)
	var roots []ir.Value
	for i := 0; i < f.NumParams() && f.Owner.IsKernel(); i++ {
		has := func(kind ir.AttrKind) bool { return f.Owner.HasAttr(ir.ParamSlot(i), kind) }
		if !has(ir.AttrNoAlias) || has(ir.AttrByVal) {
			continue
		}
		if has(ir.AttrReadOnly) || onlyReadsPlainly(t, f, f.Param(i)) {
			roots = append(roots, f.Param(i))
		}
	}
	t.trace(f, roots...)
	changed, empty := pass.Nothing, ir.NoMD
	for v := range f.Insts() {
		if f.Op(v) != ir.Load || isWatch(f, v) {
			continue
		}
		if ptr := f.Pointer(v); t.owns(ptr) && f.Space(f.Type(ptr)) <= nvvm.Global || inConstantVariable(f, ptr) {
			if empty == ir.NoMD {
				empty = f.MDTuple()
			}
			f.Attach(v, ir.AttachInvariantLoad, empty)
			changed = pass.Insts
		}
	}
	return changed
}

func onlyReadsPlainly(t *tracer, f *ir.Func, param ir.Value) bool {
	t.trace(f, param)
	return !slices.ContainsFunc(t.uses, func(u use) bool { return u.role >= writes || isWatch(f, u.user) })
}

// isWatch reports whether v is a volatile or atomic load, which expects others to write.
func isWatch(f *ir.Func, v ir.Value) bool {
	return f.Op(v) == ir.Load && analysis.EffectsOf(f, v).Has(analysis.Ordered)
}

func inConstantVariable(f *ir.Func, ptr ir.Value) bool {
	g := f.Global(analysis.Origin(f, ptr))
	return g != nil && g.Constant && g.Space() <= nvvm.Global
}
