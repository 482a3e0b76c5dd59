// Package address makes addresses cheaper to compute, just before they are selected. ptxas cannot
// do this, because it needs the promises that arithmetic does not wrap. What is built here makes
// no promise of its own, so it may be computed where the original was not.
package address

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// maxOffset is the greatest offset that a machine instruction holds.
const maxOffset = 1<<23 - 1

// removeDead removes what is left of the addresses that were replaced.
func removeDead(f *ir.Func, stale []ir.Value) pass.Changed {
	if len(stale) == 0 {
		return pass.Nothing
	}
	for _, v := range stale {
		rewire.RemoveIfDead(f, v)
	}
	return pass.Insts
}

func pointerOperand(f *ir.Func, access ir.Value) int {
	if f.Op(access) == ir.Store {
		return 1
	}
	return 0
}

// widen extends the index of a term.
func widen(b *ir.Builder, t analysis.Term, to ir.Type) ir.Value {
	if t.Extension == analysis.Unsigned {
		return b.Resize(ir.ZExt, t.Index, to)
	}
	return b.Resize(ir.SExt, t.Index, to)
}

// advance adds a term to a pointer.
func advance(b *ir.Builder, ptr ir.Value, t analysis.Term) ir.Value {
	if t.Scale == 0 {
		return ptr
	}
	index := widen(b, t, b.F.IndexType(b.F.Type(ptr)))
	if t.Scale < 0 {
		return b.GEP(0, ir.I8, ptr, b.BinaryInt(ir.Mul, index, t.Scale))
	}
	return b.GEP(0, b.F.ArrayType(ir.I8, int(t.Scale)), ptr, index)
}

// offsetType returns the integer type in which the offsets from a pointer are added up.
func offsetType(f *ir.Func, ptr ir.Type) ir.Type {
	switch f.Space(ptr) {
	case nvvm.Shared, nvvm.SharedCluster, nvvm.Local, nvvm.Const, nvvm.Param:
		return f.IntType(analysis.SmallSpaceBits)
	}
	return f.IndexType(ptr)
}
