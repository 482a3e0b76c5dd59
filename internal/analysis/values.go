package analysis

import (
	"math"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// How far a query looks through definitions whose bounds are not cached, and how many
// incoming values a phi may have.
const (
	queryDepth   = 8
	phiDepth     = 2
	maxPhiInputs = 16
)

// Values finds the [Bounds] of integers, and the alignment of pointers, on demand. Of anything
// else it knows nothing. Answers are cached, so they survive edits that keep each value's
// meaning; after any other edit, or the removal of a flag, call [Values.Forget].
type Values struct {
	f     *ir.Func
	cache scratch.Map[ir.Value, Bounds]
	// tentative counts the phis being examined. What is found beneath one is cut short, and is not cached.
	tentative int
}

// Reset starts on a function.
func (vs *Values) Reset(f *ir.Func) {
	vs.f = f
	vs.Forget()
}

// Forget empties the cache.
func (vs *Values) Forget() { vs.cache.Clear() }

// Of returns the bounds that v has wherever it is used.
func (vs *Values) Of(v ir.Value) Bounds { return vs.of(v, queryDepth) }

// Align returns the alignment that a pointer is known to have.
func (vs *Values) Align(ptr ir.Value) ir.Align { return ir.AlignTo(int64(^vs.Of(ptr).Zero)) }

// width returns the width of the lanes of an integer or pointer type, or 0 if it has no bounds.
func (vs *Values) width(t ir.Type) int {
	if ir.I1 <= t && t <= ir.I64 {
		return int([...]uint8{ir.I1: 1, 8, 16, 32, 64}[t])
	}
	t = vs.f.Scalar(t)
	if kind := vs.f.Kind(t); kind != ir.IntKind && kind != ir.PtrKind || vs.f.Bits(t) > 64 {
		return 0
	}
	return vs.f.Bits(t)
}

func (vs *Values) of(v ir.Value, depth int) Bounds {
	if cached := vs.cache.Find(v); cached != nil {
		return *cached
	}
	f := vs.f
	width := vs.width(f.Type(v))
	if width == 0 {
		return Unbounded(64)
	}
	if v.IsConst() {
		if n, ok := f.IntValue(v); ok {
			return Exactly(n)
		} else if n, ok = f.IntValue(f.SplatValue(v)); ok {
			return Exactly(n)
		}
	}
	if depth == 0 {
		return Unbounded(width)
	}
	b := vs.compute(v, width, func(arg ir.Value) Bounds { return vs.of(arg, depth-1) })
	if v.IsLocal() && vs.tentative == 0 {
		vs.cache.Set(v, b)
	}
	return b
}

// compute derives the bounds of v from those of its operands.
func (vs *Values) compute(v ir.Value, width int, of func(ir.Value) Bounds) Bounds {
	f := vs.f
	in, args := f.Inst(v), f.Args(v)
	switch op := in.Op; op {
	case ir.Trunc, ir.ZExt, ir.SExt:
		if from := vs.width(f.Type(args[0])); from != 0 {
			return castBounds(op, in.Flags, of(args[0]), from, width)
		}
	case ir.PtrToInt, ir.PtrToAddr, ir.IntToPtr:
		return multipleOf(of(args[0]).TrailingZeros(), width)
	case ir.AddrSpaceCast:
		return multipleOf(min(of(args[0]).TrailingZeros(), windowAlignBits), width)
	case ir.Select:
		return vs.under(args[0], true, args[1], of(args[1]), of).Union(vs.under(args[0], false, args[2], of(args[2]), of))
	case ir.ExtractElement:
		return of(args[0])
	case ir.Phi:
		return vs.phi(v, width)
	case ir.GEP:
		return multipleOf(vs.gepZeros(v, of), width)
	case ir.Alloca:
		return aligned(in.Align, width)
	case ir.GlobalAddr:
		if g := f.Global(v); g.Kind == ir.Variable {
			return aligned(g.Align, width)
		}
	case ir.Param:
		return vs.declared(f.Owner.AttrsAt(ir.ParamSlot(f.ParamIndex(v))), width)
	case ir.Load:
		return vs.attached(v, width)
	case ir.Call:
		b := vs.call(v, width, of).intersect(vs.attached(v, width), width)
		return b.intersect(vs.declared(f.AttrsAt(in.Attrs, ir.ResultSlot), width), width)
	default:
		if ir.Add <= op && op <= ir.Xor {
			return BinaryBounds(op, in.Flags, of(args[0]), of(args[1]), width)
		}
	}
	return Unbounded(width)
}

// windowAlignBits is how many low bits of an address are the same in its own space and the generic one.
const windowAlignBits = 12

func multipleOf(zeros, width int) Bounds { return withBits(LowBits(min(zeros, width-1)), 0, width) }

func aligned(align ir.Align, width int) Bounds { return withBits(uint64(align.Bytes()-1), 0, width) }

func (vs *Values) gepZeros(gep ir.Value, of func(ir.Value) Bounds) int {
	zeros, offset := of(vs.f.Arg(gep, 0)).TrailingZeros(), int64(0)
	for term := range vs.f.GEPTerms(gep) {
		offset += term.Offset
		if term.Index != ir.NoValue {
			zeros = min(zeros, of(term.Index).TrailingZeros()+Exactly(term.Scale).TrailingZeros())
		}
	}
	return min(zeros, Exactly(offset).TrailingZeros())
}

// under narrows the bounds of v, given the truth of a condition that may compare it.
func (vs *Values) under(condition ir.Value, truth bool, v ir.Value, b Bounds, of func(ir.Value) Bounds) Bounds {
	if pred, other, ok := vs.comparison(condition, truth, v); ok {
		return b.given(pred, of(other), vs.width(vs.f.Type(v)))
	}
	return b
}

// comparison states a condition as "v pred other".
func (vs *Values) comparison(condition ir.Value, truth bool, v ir.Value) (pred ir.Predicate, other ir.Value, ok bool) {
	if vs.f.Op(condition) != ir.ICmp {
		return 0, ir.NoValue, false
	}
	args := vs.f.Args(condition)
	pred = vs.f.Inst(condition).Pred
	if !truth {
		pred = pred.Inverse()
	}
	if args[1] == v {
		return pred.Swapped(), args[0], true
	}
	return pred, args[1], args[0] == v
}

// declared returns what the attributes of a parameter or result promise.
func (vs *Values) declared(attrs ir.AttrSet, width int) Bounds {
	if a, ok := vs.f.FindAttr(attrs, ir.AttrRange); ok {
		return vs.halfOpen(a.Low, a.High, width)
	}
	if a, ok := vs.f.FindAttr(attrs, ir.AttrAlign); ok {
		return aligned(a.Align(), width)
	}
	return Unbounded(width)
}

// attached returns what !range promises.
func (vs *Values) attached(v ir.Value, width int) Bounds {
	f := vs.f
	node := f.Attached(v).Find(ir.AttachRange)
	if node == ir.NoMD || len(f.MDNode(node).Fields) != 2 {
		return Unbounded(width)
	}
	return vs.halfOpen(f.MDValue(f.MDOperand(node, 0)), f.MDValue(f.MDOperand(node, 1)), width)
}

func (vs *Values) halfOpen(low, high ir.Value, width int) Bounds {
	least, okLow := vs.f.IntValue(low)
	end, okHigh := vs.f.IntValue(high)
	if !okLow || !okHigh {
		return Unbounded(width)
	}
	return between(least, SignExtend(uint64(end-1), width), width)
}

func (vs *Values) call(v ir.Value, width int, of func(ir.Value) Bounds) Bounds {
	args := vs.f.Args(v)
	switch id := vs.f.Intrinsic(v); id {
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		return minMaxBounds(id, of(args[0]), of(args[1]), width)
	case ir.Abs:
		if a := of(args[0]); a.Min > Unbounded(width).Min {
			return between(max(0, a.Min, -a.Max), max(a.Max, -a.Min), width)
		} else if args[1] == ir.True {
			return between(0, math.MaxInt64, width)
		}
	case ir.CtPop:
		return betweenUnsigned(0, uint64(width), width)
	case ir.Ctlz, ir.Cttz:
		if args[1] == ir.True || of(args[0]).NonZero() {
			return betweenUnsigned(0, uint64(width-1), width)
		}
		return betweenUnsigned(0, uint64(width), width)
	case ir.SCmp, ir.UCmp:
		return between(-1, 1, width)
	case ir.USubSat:
		return Unbounded(width).given(ir.ULE, of(args[0]), width)
	case ir.PtrMask:
		return multipleOf(max(of(args[0]).TrailingZeros(), of(args[1]).TrailingZeros()), width)
	case ir.OtherIntrinsic:
		if in := nvvm.Called(vs.f, v); in != nil {
			if least, greatest, ok := specialRange(vs.f.Owner, in); ok {
				return between(int64(least), int64(greatest), width)
			}
		}
	}
	return Unbounded(width)
}
