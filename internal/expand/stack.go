package expand

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// PTX has no atomic operations on the stack. It needs none, since no other thread can see it.

func withoutAtomicity(b *lower.Builder, v ir.Value) ir.Value {
	if isUpdate(b.F.Op(v)) {
		return updatePlainly(b, v, b.F.Pointer(v))
	}
	in := b.F.Edit(v)
	in.Order, in.Scope = ir.NotAtomic, ir.ScopeSystem
	return v
}

// updatePlainly does the cmpxchg or atomicrmw v with a load from ptr and a store.
func updatePlainly(b *lower.Builder, v, ptr ir.Value) ir.Value {
	f := b.F
	in := *f.Inst(v)
	old := b.Load(f.AccessType(v), ptr, in.Align)
	if in.Op == ir.AtomicRMW {
		b.Store(updated(b, in.RMW, old, f.Arg(v, 1)), ptr, in.Align)
		return old
	}
	matches := b.Compare(ir.EQ, old, f.Arg(v, 1))
	b.Store(b.Select(matches, f.Arg(v, 2), old), ptr, in.Align)
	return b.Pair(old, matches)
}

// guardStack makes an atomic update through a generic pointer ask first whether that is to the
// stack. A kernel that has no slots cannot meet such a pointer.
func guardStack(c *pass.Context, f *ir.Func) pass.Changed {
	hasUpdates, hasSlots := false, !f.Owner.IsKernel()
	for v := range f.Insts() {
		op := f.Op(v)
		hasUpdates, hasSlots = hasUpdates || isUpdate(op), hasSlots || op == ir.Alloca
	}
	if !hasUpdates || !hasSlots {
		return pass.Nothing
	}
	return lower.Apply(c, f, func(_ *pass.Context, f *ir.Func, v ir.Value) lower.Rule {
		return lower.Pick[lower.Rule](isUpdate(f.Op(v)) && mayBeOnStack(f, f.Pointer(v)), askAddress, nil)
	})
}

func askAddress(b *lower.Builder, v ir.Value) ir.Value {
	ptr := b.F.Pointer(v)
	return b.Bypass(v, b.NVVM("isspacep.local", ir.I1, ptr), func() ir.Value {
		return updatePlainly(b, v, b.Cast(ir.AddrSpaceCast, ptr, b.F.PtrType(nvvm.Local)))
	})
}

// mayBeOnStack reports false if a pointer is seen to come only from other memory, or from the host.
func mayBeOnStack(f *ir.Func, ptr ir.Value) bool {
	const maxSources = 32
	sources := append(make([]ir.Value, 0, maxSources), ptr)
	for i := 0; i < len(sources); i++ {
		var from []ir.Value
		switch v, op := sources[i], f.Op(sources[i]); {
		case f.Space(f.Type(v)) == nvvm.Local:
			return true
		case f.Space(f.Type(v)) != nvvm.Generic || v.IsConst() || analysis.IsFromHost(f, v):
		case op == ir.GEP || op == ir.BitCast || op == ir.AddrSpaceCast:
			from = f.Args(v)[:1]
		case op == ir.Select:
			from = f.Args(v)[1:]
		case op == ir.Phi:
			from = f.Args(v)
		default:
			return true
		}
		for _, source := range from {
			if len(sources) == maxSources {
				return true
			}
			if !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
		}
	}
	return false
}
