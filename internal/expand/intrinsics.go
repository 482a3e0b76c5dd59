package expand

import (
	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/ir"
)

func chooseIntrinsic(f *ir.Func, v ir.Value, id ir.Intrinsic) lower.Rule {
	switch {
	case id <= ir.UDivFixSat:
		return laneRule(f, v, chooseInteger(f, id, f.Scalar(f.Type(f.Arg(v, 0)))))
	case id <= ir.PowI:
		t := f.Type(f.Arg(v, 0))
		return floatRule(f, v, t, chooseFloat(f, v, id, f.Scalar(t)))
	case id == ir.PtrMask:
		return maskPointer
	case id == ir.Constrained:
		return unconstrain
	}
	return chooseStructural(id)
}

// chooseInteger returns the rule for an intrinsic on the scalar type t.
func chooseInteger(f *ir.Func, id ir.Intrinsic, t ir.Type) lower.Rule {
	switch id {
	case ir.Abs, ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		return lower.Pick[lower.Rule](lower.IsWide(f, t), wideExtreme, nil)
	case ir.CtPop, ir.Ctlz, ir.Cttz, ir.BitReverse, ir.BSwap, ir.FShl, ir.FShr:
		return lower.Pick(t == ir.I32 || t == ir.I64, nil, chooseBits(id))
	case ir.SCmp, ir.UCmp:
		return threeWayCompare
	case ir.CLMul:
		return carrylessMultiply
	case ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat:
		return saturatingSum
	case ir.SShlSat, ir.UShlSat:
		return saturatingShift
	case ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow:
		return checkedSum
	case ir.SMulOverflow, ir.UMulOverflow:
		return checkedProduct
	}
	return fixedPoint
}

func chooseBits(id ir.Intrinsic) lower.Rule {
	switch id {
	case ir.CtPop:
		return countOnes
	case ir.Ctlz:
		return countLeadingZeros
	case ir.Cttz:
		return countTrailingZeros
	case ir.BitReverse, ir.BSwap:
		return reverse
	}
	return funnelShift
}

// chooseFloat returns the rule for an intrinsic whose first argument has the scalar type t.
func chooseFloat(f *ir.Func, v ir.Value, id ir.Intrinsic, t ir.Type) lower.Rule {
	switch id {
	case ir.Round:
		return roundAway
	case ir.LRound, ir.LLRound, ir.LRInt, ir.LLRInt:
		return roundToInteger
	case ir.Canonicalize:
		return canonicalize
	case ir.IsFPClass:
		return testClass
	case ir.FPToSISat, ir.FPToUISat:
		return lower.Pick[lower.Rule](t != ir.Double && f.Scalar(f.Type(v)) == ir.I32, nil, saturatingConvert)
	case ir.FPTruncRound:
		return truncateRounding
	case ir.ToFP16:
		return func(b *lower.Builder, v ir.Value) ir.Value { return b.AsInt(resizeFloat(b, b.F.Arg(v, 0), ir.Half)) }
	case ir.FromFP16:
		return func(b *lower.Builder, v ir.Value) ir.Value {
			return resizeFloat(b, b.Reinterpret(b.F.Arg(v, 0), ir.Half), b.F.Type(v))
		}
	case ir.LdExp:
		return loadExponent
	case ir.FrExp:
		return splitExponent
	case ir.ModF:
		return splitFraction
	case ir.PowI:
		return integerPower
	case ir.Tan, ir.Exp, ir.Exp10, ir.Log, ir.Log10: // the link has put a library in the place of the accurate ones
		return lower.Pick[lower.Rule](t != ir.Double && f.Flags(v).Has(ir.ApproxFunc), approximate, nil)
	}
	return nil
}

// chooseStructural returns the rule for an intrinsic that does not work lane by lane.
func chooseStructural(id ir.Intrinsic) lower.Rule {
	if ir.ReduceAdd <= id && id <= ir.ReduceFMaximum {
		return reduce
	}
	switch id {
	case ir.VectorReverse, ir.VectorInsert, ir.VectorExtract, ir.VectorInterleave2, ir.VectorDeinterleave2,
		ir.VectorSpliceLeft, ir.VectorSpliceRight:
		return rearrange
	case ir.PartialReduceAdd, ir.PartialReduceFAdd:
		return reducePartly
	case ir.VectorCompress:
		return compress
	case ir.CttzElements:
		return firstSetLane
	case ir.ExtractLastActive:
		return lastActiveLane
	case ir.StepVector:
		return func(b *lower.Builder, v ir.Value) ir.Value { return b.Steps(b.F.Type(v)) }
	case ir.ActiveLaneMask:
		return activeLanes
	case ir.MemCpy, ir.MemCpyInline, ir.MemMove, ir.MemSet, ir.MemSetInline:
		return transferMemory
	case ir.MemSetPattern:
		return fillPattern
	case ir.MaskedLoad, ir.MaskedGather, ir.MaskedExpandLoad, ir.MaskedStore, ir.MaskedScatter, ir.MaskedCompressStore:
		return maskedAccess
	case ir.VACopy:
		return copyArgumentList
	case ir.Expect, ir.ExpectWithProbability, ir.LaunderInvariantGroup, ir.StripInvariantGroup,
		ir.ThreadLocalAddress, ir.SSACopy, ir.PtrAnnotation, ir.Annotation:
		return func(b *lower.Builder, v ir.Value) ir.Value { return b.F.Arg(v, 0) }
	case ir.Prefetch, ir.VAEnd, ir.InvariantStart, ir.InvariantEnd, ir.FakeUse, ir.VarAnnotation, ir.DebugIntrinsic,
		ir.ConvergenceToken, ir.PseudoProbe, ir.ReturnAddress, ir.FrameAddress:
		return drop
	case ir.AllowRuntimeCheck, ir.AllowUBSanCheck:
		return func(*lower.Builder, ir.Value) ir.Value { return ir.True }
	case ir.IsConstant:
		return isConstant
	case ir.ObjectSize:
		return unknownSize
	case ir.GetRounding:
		const toNearest = 1
		return func(b *lower.Builder, v ir.Value) ir.Value { return b.Like(v, toNearest) }
	case ir.UBSanTrap:
		return func(b *lower.Builder, _ ir.Value) ir.Value { return b.Intrinsic(ir.Trap, ir.Void) }
	}
	return nil
}

// drop removes a hint, or gives null for an address that PTX does not reveal, as LLVM allows.
func drop(b *lower.Builder, v ir.Value) ir.Value {
	if t := b.F.Type(v); t != ir.Void {
		return b.F.Zero(t)
	}
	return ir.NoValue
}

// isConstant answers llvm.is.constant, now that nothing more will be folded.
func isConstant(b *lower.Builder, v ir.Value) ir.Value {
	op := b.F.Op(b.F.Arg(v, 0))
	return ir.Bool(ir.ConstInt <= op && op <= ir.ConstData)
}

// unknownSize gives the answer of llvm.objectsize that is true of any object.
func unknownSize(b *lower.Builder, v ir.Value) ir.Value {
	wantsLeast := b.F.Arg(v, 1) == ir.True
	return b.Like(v, lower.Pick[int64](wantsLeast, 0, -1))
}

func maskPointer(b *lower.Builder, v ir.Value) ir.Value {
	ptr, mask := b.F.Arg(v, 0), b.F.Arg(v, 1)
	return b.Cast(ir.IntToPtr, b.And(b.Cast(ir.PtrToInt, ptr, b.F.Type(mask)), mask), b.F.Type(v))
}
