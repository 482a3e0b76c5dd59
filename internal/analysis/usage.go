package analysis

import (
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Usage is what a function does with a pointer and with those computed from it.
type Usage uint8

// The usages. After PointerEscapes the others may be missing.
const (
	PointerRead Usage = 1 << iota
	PointerWritten
	PointerCompared
	PointerEscapes
)

// Has reports whether u includes any of the given usages.
func (u Usage) Has(some Usage) bool { return u&some != 0 }

// Tracer follows pointers through offsets, casts, selects and phis to their uses. The zero value is ready.
type Tracer struct {
	// Writers is the instructions of the latest trace that only write through the pointer, with no select or phi on the way.
	Writers []ir.Value

	work    []tracedPointer
	derived scratch.Set[ir.Value]
	merges  int
}

type tracedPointer struct {
	value  ir.Value
	merged bool
}

// maxTracedMerges bounds the selects and phis that one trace goes through.
const maxTracedMerges = 32

// Value returns the usage of a parameter or instruction.
func (t *Tracer) Value(f *ir.Func, ptr ir.Value) Usage {
	t.reset()
	t.work = append(t.work, tracedPointer{value: ptr})
	return t.follow(f)
}

// Operand returns the usage of operand i of an instruction, which may be a constant.
func (t *Tracer) Operand(f *ir.Func, user ir.Value, i int) Usage {
	t.reset()
	return t.visit(f, user, i, false) | t.follow(f)
}

func (t *Tracer) reset() {
	t.Writers, t.work, t.merges = t.Writers[:0], t.work[:0], 0
	t.derived.Clear()
}

func (t *Tracer) follow(f *ir.Func) (found Usage) {
	for len(t.work) > 0 && !found.Has(PointerEscapes) {
		from := scratch.Pop(&t.work)
		for user, i := range f.Uses(from.value) {
			found |= t.visit(f, user, i, from.merged)
		}
	}
	return found
}

func (t *Tracer) visit(f *ir.Func, user ir.Value, i int, merged bool) Usage {
	op := f.Op(user)
	merges := op == ir.Phi || op == ir.Select
	if !merges && !derivesPointer(f, user) {
		usage := usageOfOperand(f, user, i)
		if usage == PointerWritten && !merged {
			t.Writers = append(t.Writers, user)
		}
		return usage
	}
	if !t.derived.Add(user) {
		return 0
	}
	t.work = append(t.work, tracedPointer{user, merged || merges})
	if merges {
		t.merges++
	}
	if t.merges > maxTracedMerges {
		return PointerEscapes
	}
	return 0
}

func usageOfOperand(f *ir.Func, user ir.Value, i int) Usage {
	switch op := f.Op(user); {
	case op == ir.ICmp:
		return PointerCompared
	case op == ir.Load && !EffectsOf(f, user).Has(Ordered):
		return PointerRead
	case op == ir.Load: // it watches for the writes of the host, or of another kernel
		return PointerRead | PointerWritten
	case op == ir.Store && i == 1:
		return PointerWritten
	case (op == ir.AtomicRMW || op == ir.CmpXchg) && i == 0:
		return PointerRead | PointerWritten
	case op == ir.Call && f.Intrinsic(user) == ir.Assume:
		return 0
	case op == ir.Call && i < len(f.CallArgs(user)):
		if access, captured := ArgUse(f, user, i); !captured {
			return Usage(access)
		}
	}
	return PointerEscapes
}

// Origin returns what a pointer is an offset or a cast of, looking a bounded way back.
func Origin(f *ir.Func, ptr ir.Value) ir.Value {
	const maxSteps = 16
	for steps := 0; steps < maxSteps && derivesPointer(f, ptr); steps++ {
		ptr = f.Arg(ptr, 0)
	}
	return ptr
}

// IsFromHost reports whether a pointer is an argument of a kernel, or is read from one.
func IsFromHost(f *ir.Func, ptr ir.Value) bool {
	if f.Op(ptr) == ir.Load {
		return f.Space(f.Type(f.Pointer(ptr))) == nvvm.Param
	}
	return f.Op(ptr) == ir.Param && f.Owner.IsKernel() && !f.Owner.HasAttr(ir.ParamSlot(f.ParamIndex(ptr)), ir.AttrByVal)
}
