package ipo

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/ir"
)

// isExact reports whether every call of g runs this very body. Another copy of a linkonce_odr
// function means the same, but may still have accesses that have been optimised out of this one.
func isExact(g *ir.Global) bool { return g.Linkage.IsLocal() || g.Linkage == ir.External }

// inferAttributes states what a function that may stay a call does, for its callers' sake:
// which memory it touches, whether it returns and synchronises, and how it uses each pointer.
func inferAttributes(f *ir.Func, mayLoop bool, tracer *analysis.Tracer) {
	g := f.Owner
	memory, effects, recursive := effectsOfBody(f)
	if recursive { // the arguments of the inner call may point anywhere
		memory = memory.With(ir.OtherMemory, memory.On(ir.OtherMemory)|memory.On(ir.ArgMemory))
	}
	onlyReads := memory&ir.Everywhere(ir.Writes) == 0
	if stated, ok := f.FindAttr(g.AttrsAt(ir.FuncSlot), ir.AttrMemory); ok {
		memory &= ir.MemoryEffects(stated.Int)
	}
	if memory != ir.Everywhere(ir.ReadsWrites) {
		g.AddAttrs(ir.FuncSlot, ir.Attr{Kind: ir.AttrMemory, Int: uint64(memory)})
	}
	ends := !mayLoop && !recursive || onlyReads && g.HasAttr(ir.FuncSlot, ir.AttrMustProgress)
	if ends && !effects.Has(analysis.MayStop) && !g.HasAttr(ir.FuncSlot, ir.AttrNoReturn) {
		g.AddAttrs(ir.FuncSlot, ir.Attr{Kind: ir.AttrWillReturn})
	}
	if !effects.Has(analysis.Convergent) {
		g.DropAttr(ir.FuncSlot, ir.AttrConvergent)
	}
	if !effects.Has(analysis.Convergent | analysis.Ordered) {
		g.AddAttrs(ir.FuncSlot, ir.Attr{Kind: ir.AttrNoSync})
	}
	for i := range f.NumParams() {
		if f.Kind(f.Type(f.Param(i))) == ir.PtrKind {
			describeParam(g, ir.ParamSlot(i), tracer.Value(f, f.Param(i)))
		}
	}
}

// effectsOfBody sums up the instructions of f, apart from its calls of itself.
func effectsOfBody(f *ir.Func) (memory ir.MemoryEffects, all analysis.Effects, recursive bool) {
	for v := range f.Insts() {
		if f.CalledFunction(v) == f.Owner {
			recursive = true
			memory |= memoryOfOperands(f, v, ir.Reads) // it may copy them
			continue
		}
		if id := f.Intrinsic(v); id == ir.Assume || id == ir.NoAliasScopeDecl {
			continue
		}
		effects := analysis.EffectsOf(f, v)
		all |= effects
		memory |= ir.Everywhere(accessOf(effects, analysis.ReadsAny, analysis.WritesAny))
		if effects.Has(analysis.Ordered) {
			memory = memory.With(ir.InaccessibleMemory, ir.ReadsWrites)
		}
		if access := accessOf(effects, analysis.ReadsArgs, analysis.WritesArgs); access != ir.NoAccess {
			memory |= memoryOfOperands(f, v, access)
		}
	}
	return memory, all, recursive
}

func accessOf(effects, reads, writes analysis.Effects) (access ir.Access) {
	if effects.Has(reads) {
		access |= ir.Reads
	}
	if effects.Has(writes) {
		access |= ir.Writes
	}
	return access
}

// memoryOfOperands returns what callers can see of an access through the pointer operands of v.
func memoryOfOperands(f *ir.Func, v ir.Value, access ir.Access) (memory ir.MemoryEffects) {
	operands := []ir.Value{f.Pointer(v)}
	if f.Op(v) == ir.Call {
		operands = f.CallArgs(v)
	} else if operands[0] == ir.NoValue {
		operands = f.Args(v)
	}
	for _, ptr := range operands {
		if f.Kind(f.Scalar(f.Type(ptr))) != ir.PtrKind {
			continue
		}
		switch origin := analysis.Origin(f, ptr); {
		case f.Op(origin) == ir.Alloca, access == ir.Reads && fold.HasFixedContent(f.Global(origin)):
		case f.Op(origin) == ir.Param:
			memory = memory.With(ir.ArgMemory, access)
		case origin.IsConst():
			memory = memory.With(ir.OtherMemory, access)
		default:
			memory = memory.With(ir.ArgMemory, access).With(ir.OtherMemory, access)
		}
	}
	return memory
}

func describeParam(g *ir.Global, slot ir.Slot, usage analysis.Usage) {
	if usage.Has(analysis.PointerEscapes) {
		return
	}
	if !usage.Has(analysis.PointerCompared) {
		g.AddAttrs(slot, ir.Attr{Kind: ir.AttrCaptures, Int: uint64(ir.CapturesNone)})
	}
	if g.HasAttr(slot, ir.AttrReadNone) || g.HasAttr(slot, ir.AttrReadOnly) || g.HasAttr(slot, ir.AttrWriteOnly) {
		return
	}
	switch usage &^ analysis.PointerCompared {
	case 0, analysis.PointerRead:
		c := g.Module()
		isWritable := func(a ir.Attr) bool { return a.Kind == ir.AttrKeyword && a.Key == "writable" }
		g.Attrs = c.WithAttrsAt(g.Attrs, slot, c.AddAttrs(c.DropAttrs(g.AttrsAt(slot), isWritable), ir.Attr{Kind: ir.AttrReadOnly}))
	case analysis.PointerWritten:
		g.AddAttrs(slot, ir.Attr{Kind: ir.AttrWriteOnly})
	}
}

// followCallee makes a call convergent just if its callee is. Some front ends mark every call,
// since they cannot know, and a function may hold a warp-wide operation although it is nosync.
func followCallee(f *ir.Func, call ir.Value, callee *node) {
	attrs := f.Inst(call).Attrs
	set := f.AttrsAt(attrs, ir.FuncSlot)
	switch {
	case callee.HasAttr(ir.FuncSlot, ir.AttrConvergent) || f.HasAttr(set, ir.AttrConvergent) == callee.summary.converges:
		return
	case callee.summary.converges:
		set = f.AddAttrs(set, ir.Attr{Kind: ir.AttrConvergent})
	default:
		set = f.WithoutAttr(set, ir.AttrConvergent)
	}
	f.Edit(call).Attrs = f.WithAttrsAt(attrs, ir.FuncSlot, set)
}

// withArgsAsAnyMemory makes a memory attribute stay true when pointers become arguments, or cease to be.
func withArgsAsAnyMemory(c *ir.Context, attrs ir.AttrList) ir.AttrList {
	set := c.AttrsAt(attrs, ir.FuncSlot)
	stated, ok := c.FindAttr(set, ir.AttrMemory)
	if !ok {
		return attrs
	}
	memory := ir.MemoryEffects(stated.Int)
	either := memory.On(ir.ArgMemory) | memory.On(ir.OtherMemory)
	stated.Int = uint64(memory.With(ir.ArgMemory, either).With(ir.OtherMemory, either))
	return c.WithAttrsAt(attrs, ir.FuncSlot, c.AddAttrs(set, stated))
}
