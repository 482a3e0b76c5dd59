package analysis

import (
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// Effects says what an instruction does besides computing its result. An instruction with
// none may be merged with an equal one that dominates it, and dropped if it is unused.
type Effects uint8

// The effects.
const (
	// ReadsArgs and WritesArgs concern the objects that pointer operands point into.
	ReadsArgs Effects = 1 << iota
	WritesArgs
	// ReadsAny and WritesAny concern all memory whose address has escaped, which is how
	// fences, barriers and ordered atomics hold other accesses in place.
	ReadsAny
	WritesAny
	// Ordered instructions keep their order among themselves, and are never merged or dropped:
	// volatile and atomic accesses, and calls that use state that no load can see.
	Ordered
	// Convergent instructions involve other threads, so the set of threads that reach one
	// together must not change. It is never moved to another block, merged with one in
	// another block, or copied onto separate paths.
	Convergent
	// MayStop instructions might not pass control on: they may trap, exit or never end.
	MayStop

	Reads  = ReadsArgs | ReadsAny
	Writes = WritesArgs | WritesAny

	unknownEffects = Reads | Writes | Ordered | MayStop
)

// Has reports whether e includes any of the given effects.
func (e Effects) Has(some Effects) bool { return e&some != 0 }

// EffectsOf returns the effects of an instruction. Terminators have none.
func EffectsOf(f *ir.Func, v ir.Value) Effects {
	if op := f.Op(v); op < ir.Load || op > ir.Call {
		return 0
	}
	return memoryOrCallEffects(f, v)
}

func memoryOrCallEffects(f *ir.Func, v ir.Value) Effects {
	in := f.Inst(v)
	effects := ReadsArgs | WritesArgs
	switch in.Op {
	case ir.Call:
		return callEffects(f, v)
	case ir.Load:
		effects = ReadsArgs
	case ir.Store:
		effects = WritesArgs
	case ir.VAArg:
		effects |= ReadsAny
	}
	if in.Flags.Has(ir.Volatile) || in.Order != ir.NotAtomic {
		effects |= Ordered
	}
	if in.Order > ir.Monotonic || in.FailOrder > ir.Monotonic {
		effects |= ReadsAny | WritesAny
	}
	return effects
}

func callEffects(f *ir.Func, call ir.Value) Effects {
	callee := f.CalledFunction(call)
	if callee != nil && callee.Intrinsic() > ir.OtherIntrinsic {
		return genericEffects(f, call, callee.Intrinsic())
	}
	if in := nvvm.Of(callee); in != nil {
		return targetEffects(in.Effects)
	}
	effects := declaredEffects(callMemory(f, call))
	if f.CallHasAttr(call, ir.FuncSlot, ir.AttrConvergent) {
		effects |= Convergent
	}
	if asm := f.Asm(f.Callee(call)); asm != nil {
		return asmEffects(asm, effects)
	}
	if !f.CallHasAttr(call, ir.FuncSlot, ir.AttrWillReturn) {
		effects |= MayStop
	}
	// Several front ends mark nothing convergent, so the lack of that mark proves nothing.
	if !effects.Has(Convergent) && !f.CallHasAttr(call, ir.FuncSlot, ir.AttrNoSync) && !f.CallHasAttr(call, ir.FuncSlot, ir.AttrSpeculatable) {
		effects |= Convergent
	}
	return effects
}

// asmEffects takes inline assembly to touch any memory unless the call says otherwise:
// much CUDA code loads and stores in assembly without a memory clobber.
func asmEffects(asm *ir.Asm, declared Effects) Effects {
	if strings.Contains(asm.Constraints, "~{memory}") {
		declared |= Reads | Writes
	}
	if asm.SideEffects {
		declared |= Ordered | MayStop | Convergent
	}
	return declared
}

// callMemory returns what the attributes of a call and its callee allow it to do to memory.
func callMemory(f *ir.Func, call ir.Value) ir.MemoryEffects {
	memory := ir.Everywhere(ir.ReadsWrites)
	if a, ok := f.FindAttr(f.AttrsAt(f.Inst(call).Attrs, ir.FuncSlot), ir.AttrMemory); ok {
		memory &= ir.MemoryEffects(a.Int)
	}
	if callee := f.CalledFunction(call); callee != nil {
		if a, ok := f.FindAttr(callee.AttrsAt(ir.FuncSlot), ir.AttrMemory); ok {
			memory &= ir.MemoryEffects(a.Int)
		}
	}
	// A by-value argument is copied by the call itself, whatever the callee does.
	for i := range f.CallArgs(call) {
		if memory.On(ir.ArgMemory)&ir.Reads != 0 {
			break
		}
		if f.CallHasAttr(call, ir.ParamSlot(i), ir.AttrByVal) {
			memory = memory.With(ir.ArgMemory, memory.On(ir.ArgMemory)|ir.Reads)
		}
	}
	return memory
}

func declaredEffects(memory ir.MemoryEffects) Effects {
	effects := Effects(memory.On(ir.ArgMemory))*ReadsArgs | Effects(memory.On(ir.OtherMemory))*ReadsAny
	switch hidden := memory.On(ir.InaccessibleMemory); {
	case hidden&ir.Writes != 0:
		effects |= Ordered
	case hidden&ir.Reads != 0 && !effects.Has(ReadsAny):
		effects |= Ordered // nothing else would stop two such calls from merging
	}
	return effects
}

func genericEffects(f *ir.Func, call ir.Value, id ir.Intrinsic) Effects {
	if id.IsPure() {
		return 0
	}
	if IsTransfer(id) {
		effects := WritesArgs
		if id != ir.MemSet && id != ir.MemSetInline {
			effects |= ReadsArgs
		}
		if f.Arg(call, 3) != ir.False {
			effects |= Ordered
		}
		return effects
	}
	switch id {
	case ir.MaskedLoad, ir.MaskedExpandLoad:
		return ReadsArgs
	case ir.MaskedStore, ir.MaskedCompressStore, ir.LifetimeStart, ir.LifetimeEnd:
		return WritesArgs
	case ir.Assume, ir.NoAliasScopeDecl, ir.SideEffect, ir.Prefetch, ir.ReadCycleCounter, ir.ReadSteadyCounter:
		return Ordered
	case ir.DoNothing, ir.SDivFix, ir.UDivFix, ir.SDivFixSat, ir.UDivFixSat:
		return 0
	}
	return unknownEffects
}

func targetEffects(e nvvm.Effects) (effects Effects) {
	for _, row := range [...]struct {
		theirs nvvm.Effects
		ours   Effects
	}{
		{nvvm.ReadsArgs, ReadsArgs}, {nvvm.WritesArgs, WritesArgs}, {nvvm.ReadsMemory, Reads}, {nvvm.WritesMemory, Writes},
		{nvvm.HiddenState, Ordered}, {nvvm.Convergent, Convergent}, {nvvm.NoReturn, MayStop},
	} {
		if e.Has(row.theirs) {
			effects |= row.ours
		}
	}
	return effects
}

// IsRemovable reports whether an instruction may be dropped when nothing uses its result.
func IsRemovable(f *ir.Func, v ir.Value) bool {
	return !f.Op(v).IsTerminator() && !EffectsOf(f, v).Has(Writes|Ordered|MayStop)
}

// IsTransfer reports whether an intrinsic copies or fills bytes. Its arguments are then the
// destination, the source or the byte, the length, and whether it is volatile.
func IsTransfer(id ir.Intrinsic) bool { return ir.MemCpy <= id && id <= ir.MemSetInline }

// IsPlainWrite reports whether v is a store, fill or copy that may be dropped if nothing reads its target.
func IsPlainWrite(f *ir.Func, v ir.Value) bool {
	return (f.Op(v) == ir.Store || IsTransfer(f.Intrinsic(v))) && !EffectsOf(f, v).Has(Ordered)
}

// IsSpeculatable reports whether an instruction may run where the program would not have run
// it. Loads are not: whether one is safe depends on its address.
func IsSpeculatable(f *ir.Func, v ir.Value) bool {
	switch op := f.Op(v); {
	case op.IsDivision():
		divisor, ok := f.IntValue(f.SplatValue(f.Arg(v, 1)))
		return ok && divisor != 0 && (divisor != -1 || op == ir.UDiv || op == ir.URem)
	case op == ir.Call:
		if in := nvvm.Called(f, v); in != nil {
			return in.Effects.Has(nvvm.Speculatable)
		}
		return f.Intrinsic(v).IsPure() || f.CallHasAttr(v, ir.FuncSlot, ir.AttrSpeculatable) && EffectsOf(f, v) == 0
	default:
		return op.IsComputation()
	}
}

// ArgUse returns what a call may do through its pointer argument i, and whether the pointer
// may outlive the call, as its result or otherwise.
func ArgUse(f *ir.Func, call ir.Value, i int) (access ir.Access, captured bool) {
	if in := nvvm.Called(f, call); in != nil {
		arg := in.Arg(i)
		if arg.Read {
			access |= ir.Reads
		}
		if arg.Written {
			access |= ir.Writes
		}
		return access, arg.Escapes
	}
	id := f.Intrinsic(call)
	if IsTransfer(id) {
		if i == 0 {
			return ir.Writes, false
		}
		return ir.Reads, false
	}
	switch id {
	case ir.LifetimeStart, ir.LifetimeEnd:
		return ir.Writes, false
	case ir.MaskedLoad, ir.MaskedExpandLoad:
		return ir.Reads, i != 0
	case ir.MaskedStore, ir.MaskedCompressStore:
		return ir.Writes, i != 1
	case ir.Assume, ir.Prefetch, ir.ObjectSize, ir.InvariantStart, ir.InvariantEnd:
		return ir.NoAccess, false
	}
	slot := ir.ParamSlot(i)
	if f.CallHasAttr(call, slot, ir.AttrByVal) {
		return ir.Reads, false
	}
	access = callMemory(f, call).On(ir.ArgMemory)
	if f.CallHasAttr(call, slot, ir.AttrReadNone) {
		access = ir.NoAccess
	}
	if f.CallHasAttr(call, slot, ir.AttrReadOnly) {
		access &= ir.Reads
	}
	if f.CallHasAttr(call, slot, ir.AttrWriteOnly) {
		access &= ir.Writes
	}
	captures, ok := f.CallAttr(call, slot, ir.AttrCaptures)
	return access, !ok || ir.Captures(captures.Int) != ir.CapturesNone
}
