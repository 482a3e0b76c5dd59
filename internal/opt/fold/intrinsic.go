package fold

import (
	"math/big"
	"math/bits"
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

func (fd Folder) call(t ir.Type, callee ir.Value, args []ir.Value) ir.Value {
	g := fd.Global(callee)
	if g == nil || g.Intrinsic() == ir.NotIntrinsic || len(args) == 0 || len(args) != len(fd.ParamTypes(g.ValueType)) {
		return ir.NoValue
	}
	if in := nvvm.Of(g); in != nil {
		return fd.targetIntrinsic(in, t, args)
	}
	switch id := g.Intrinsic(); {
	case !id.IsPure():
		return ir.NoValue
	case ir.ReduceAdd <= id && id <= ir.ReduceUMax:
		return fd.reduce(id, t, args[0])
	case id == ir.IsConstant && fd.Op(args[0]) < ir.ConstAggregate:
		return ir.True
	case fd.Kind(fd.Type(args[0])) != ir.VectorKind:
		return fd.intrinsic(id, t, args)
	case id.IsElementwise() && fd.Kind(t) == ir.VectorKind:
		return fd.eachLane(t, args, func(t ir.Type, lane []ir.Value) ir.Value { return fd.intrinsic(id, t, lane) })
	}
	return ir.NoValue
}

func (fd Folder) intrinsic(id ir.Intrinsic, t ir.Type, args []ir.Value) ir.Value {
	switch {
	case id.IsElementwise() && slices.ContainsFunc(args, func(arg ir.Value) bool { return fd.Op(arg) == ir.Poison }):
		return fd.Poison(t)
	case fd.Op(args[0]) == ir.ConstFloat:
		return fd.floatIntrinsic(id, t, args)
	case slices.ContainsFunc(args, func(arg ir.Value) bool { return fd.Op(arg) != ir.ConstInt }):
		return ir.NoValue
	}
	x, y := args[0], args[min(1, len(args)-1)]
	if pred, ok := MinMaxPredicate(id); ok {
		if fd.Compare(pred, x, y) == ir.True {
			return x
		}
		return y
	}
	if op, signed, ok := CheckedOp(id); ok {
		return fd.checked(op, signed, t, x, y)
	}
	switch id {
	case ir.SCmp, ir.UCmp:
		return fd.Int(t, int64(fd.order(x, y, id == ir.SCmp)))
	case ir.Abs:
		return fd.BigInt(t, new(big.Int).Abs(fd.BigValue(x, true)))
	case ir.FromFP16:
		return fd.floatResult(t, ir.DecodeFloat(ir.Half, fd.ConstBits(x)))
	}
	if result := fd.bitwise(id, args); result != nil {
		return fd.BigInt(t, result)
	}
	return ir.NoValue
}

// MinMaxPredicate returns the comparison under which an integer minimum or maximum is its first argument.
func MinMaxPredicate(id ir.Intrinsic) (ir.Predicate, bool) {
	switch id {
	case ir.SMin:
		return ir.SLT, true
	case ir.SMax:
		return ir.SGT, true
	case ir.UMin:
		return ir.ULT, true
	case ir.UMax:
		return ir.UGT, true
	}
	return 0, false
}

// CheckedOp returns the operation of an intrinsic that saturates or reports overflow.
func CheckedOp(id ir.Intrinsic) (op ir.Op, signed, ok bool) {
	switch id {
	case ir.SAddSat, ir.SAddOverflow:
		return ir.Add, true, true
	case ir.UAddSat, ir.UAddOverflow:
		return ir.Add, false, true
	case ir.SSubSat, ir.SSubOverflow:
		return ir.Sub, true, true
	case ir.USubSat, ir.USubOverflow:
		return ir.Sub, false, true
	case ir.SShlSat, ir.UShlSat:
		return ir.Shl, id == ir.SShlSat, true
	case ir.SMulOverflow, ir.UMulOverflow:
		return ir.Mul, id == ir.SMulOverflow, true
	}
	return ir.Removed, false, false
}

func (fd Folder) checked(op ir.Op, signed bool, t ir.Type, x, y ir.Value) ir.Value {
	wrapped := fd.integer(op, fd.Type(x), x, y)
	if fd.IsUndef(wrapped) {
		return fd.Poison(t)
	}
	nearest, fits := fd.saturate(fd.Type(x), exactly(op, fd.BigValue(x, signed), fd.BigValue(y, signed && op != ir.Shl)), signed)
	if fd.Kind(t) == ir.StructKind {
		return fd.Aggregate(t, []ir.Value{wrapped, ir.Bool(!fits)})
	}
	return nearest
}

// bitwise folds the intrinsics that count or move bits, or returns nil.
func (fd Folder) bitwise(id ir.Intrinsic, args []ir.Value) *big.Int {
	a, width, result := fd.BigValue(args[0], false), fd.Bits(fd.Type(args[0])), new(big.Int)
	switch id {
	case ir.CtPop:
		count := 0
		for _, word := range a.Bits() {
			count += bits.OnesCount(uint(word))
		}
		return result.SetInt64(int64(count))
	case ir.Ctlz:
		return result.SetInt64(int64(width - a.BitLen()))
	case ir.Cttz:
		return result.SetUint64(uint64(a.SetBit(a, width, 1).TrailingZeroBits()))
	case ir.BSwap:
		return result.SetBytes(fd.AppendBytes(nil, args[0]))
	case ir.BitReverse:
		for i := range width {
			result.SetBit(result, width-1-i, a.Bit(i))
		}
		return result
	case ir.FShl, ir.FShr:
		shift := int(result.Mod(fd.BigValue(args[2], false), big.NewInt(int64(width))).Int64())
		if id == ir.FShl {
			shift = width - shift
		}
		return a.Rsh(a.Or(a.Lsh(a, uint(width)), fd.BigValue(args[1], false)), uint(shift))
	}
	return nil
}

func (fd Folder) reduce(id ir.Intrinsic, t ir.Type, vector ir.Value) ir.Value {
	op, joiner := id.Combiner()
	result := fd.ConstMember(vector, 0)
	for i := 1; i < fd.Len(fd.Type(vector)) && result != ir.NoValue; i++ {
		pair := []ir.Value{result, fd.ConstMember(vector, i)}
		if joiner != ir.NotIntrinsic {
			result = fd.intrinsic(joiner, t, pair)
		} else {
			result = fd.scalar(op, 0, t, pair)
		}
	}
	return result
}
