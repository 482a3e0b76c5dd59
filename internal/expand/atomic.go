package expand

import (
	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

func isUpdate(op ir.Op) bool { return op == ir.CmpXchg || op == ir.AtomicRMW }

func chooseAtomic(c *pass.Context, f *ir.Func, v ir.Value) lower.Rule {
	in, t := f.Inst(v), f.AccessType(v)
	space, modifies := f.Space(f.Type(f.Pointer(v))), isUpdate(in.Op)
	switch {
	case space == nvvm.Local:
		return withoutAtomicity
	case modifies && (space == nvvm.Const || space == nvvm.Param):
		return refuseReadOnly
	case in.Align.Bytes() < f.StoreSize(t):
		return refuseMisaligned
	case f.Bits(t) > 128 || f.Bits(t) == 128 && c.SM < lower.Pick[nvvm.SM](modifies, 90, 70):
		return refuseWidth
	case !modifies:
		return lower.Pick[lower.Rule](f.Kind(t) == ir.VectorKind, onIntegers, nil)
	case in.Op == ir.CmpXchg:
		return lower.Pick[lower.Rule](canSwap(c.SM, f.Bits(t)), nil, swapWithinWord)
	case hasInstruction(f, c.SM, in.RMW, t):
		return nil
	case in.RMW == ir.RMWFSub && hasInstruction(f, c.SM, ir.RMWFAdd, t):
		return addNegated
	case f.Bits(t) < 32 && (in.RMW == ir.RMWAnd || in.RMW == ir.RMWOr || in.RMW == ir.RMWXor) && f.Kind(t) == ir.IntKind:
		return bitwiseWithinWord
	}
	return swapLoop
}

// canSwap reports whether a GPU can compare and swap some bits, 128 aside, by themselves.
func canSwap(sm nvvm.SM, bits int) bool { return bits >= 32 || bits == 16 && sm >= 70 }

func hasInstruction(f *ir.Func, sm nvvm.SM, op ir.RMWOp, t ir.Type) bool {
	switch op {
	case ir.RMWXchg:
		return f.Bits(t) >= 32 && f.Kind(t) != ir.VectorKind
	case ir.RMWAdd, ir.RMWSub, ir.RMWAnd, ir.RMWOr, ir.RMWXor, ir.RMWMax, ir.RMWMin, ir.RMWUMax, ir.RMWUMin:
		return t == ir.I32 || t == ir.I64
	case ir.RMWUIncWrap, ir.RMWUDecWrap:
		return t == ir.I32
	case ir.RMWFAdd:
		switch elem, isPair := f.Scalar(t), f.Len(t) == 2; {
		case t == ir.Float:
			return true
		case t == ir.Double, elem == ir.Half && isPair:
			return sm >= 60
		case t == ir.Half:
			return sm >= 70
		case t == ir.BFloat, elem == ir.BFloat && isPair:
			return sm >= 90
		}
	}
	return false
}

func refuseReadOnly(b *lower.Builder, v ir.Value) ir.Value {
	return b.Refuse(v, "put the variable in global or shared memory", "%v cannot write to %s memory",
		b.F.Op(v), nvvm.StateSpace(b.F.Space(b.F.Type(b.F.Pointer(v)))))
}

func refuseMisaligned(b *lower.Builder, v ir.Value) ir.Value {
	t := b.F.AccessType(v)
	return b.Refuse(v, "align the object to its size, and say so on the instruction",
		"an atomic %s must be aligned to %d bytes, but this is aligned to %d", b.F.TypeString(t), b.F.StoreSize(t), b.F.Inst(v).Align.Bytes())
}

func refuseWidth(b *lower.Builder, v ir.Value) ir.Value {
	return b.Refuse(v, "128 bits can be loaded and stored atomically from sm_70, and updated from sm_90; more need a lock",
		"%s cannot do an atomic %v of %s", b.CPU(), b.F.Op(v), b.F.TypeString(b.F.AccessType(v)))
}

// onIntegers loads or stores a vector as one integer.
func onIntegers(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	in := *f.Inst(v)
	if in.Op == ir.Store {
		f.SetArg(v, 0, b.AsInt(f.Arg(v, 0)))
		return v
	}
	in.Type = f.IntType(b.Width(v))
	return b.Reinterpret(b.Emit(in, f.Arg(v, 0)), f.Type(v))
}

func addNegated(b *lower.Builder, v ir.Value) ir.Value {
	b.F.SetArg(v, 1, b.FNeg(b.F.Arg(v, 1)))
	b.F.Edit(v).RMW = ir.RMWFAdd
	return v
}

var updates = [ir.NumRMWOps]combiner{
	ir.RMWAdd: {op: ir.Add}, ir.RMWSub: {op: ir.Sub}, ir.RMWAnd: {op: ir.And}, ir.RMWOr: {op: ir.Or}, ir.RMWXor: {op: ir.Xor},
	ir.RMWMax: {id: ir.SMax}, ir.RMWMin: {id: ir.SMin}, ir.RMWUMax: {id: ir.UMax}, ir.RMWUMin: {id: ir.UMin},
	ir.RMWUSubSat: {id: ir.USubSat}, ir.RMWFAdd: {op: ir.FAdd}, ir.RMWFSub: {op: ir.FSub},
	ir.RMWFMax: {id: ir.MaxNum}, ir.RMWFMin: {id: ir.MinNum}, ir.RMWFMaximum: {id: ir.Maximum}, ir.RMWFMinimum: {id: ir.Minimum},
}

// updated returns what an atomicrmw with the operand x leaves in memory that held old.
func updated(b *lower.Builder, op ir.RMWOp, old, x ir.Value) ir.Value {
	switch op {
	case ir.RMWXchg:
		return x
	case ir.RMWNand:
		return b.Not(b.And(old, x))
	case ir.RMWUIncWrap:
		return b.Select(b.Compare(ir.UGE, old, x), b.Like(x, 0), b.BinaryInt(ir.Add, old, 1))
	case ir.RMWUDecWrap: // zero wraps past every limit
		return b.Apply(ir.UMin, b.BinaryInt(ir.Add, old, -1), x)
	case ir.RMWUSubCond:
		return b.Select(b.Compare(ir.UGE, old, x), b.Sub(old, x), old)
	}
	return updates[op].combine(b, old, x)
}
