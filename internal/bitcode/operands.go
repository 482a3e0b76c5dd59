package bitcode

import (
	"slices"

	"github.com/llptx/llptx/ir"
)

// operands hands out the operands of a record in order.
type operands struct{ rest []uint64 }

func (o *operands) more() bool { return len(o.rest) > 0 }

func (o *operands) next() uint64 {
	check(len(o.rest) > 0, "a record has too few operands")
	x := o.rest[0]
	o.rest = o.rest[1:]
	return x
}

// optional returns the next operand, or 0 if there is none.
func (o *operands) optional() uint64 {
	if len(o.rest) == 0 {
		return 0
	}
	return o.next()
}

func (o *operands) take(n uint64) []uint64 {
	check(n <= uint64(len(o.rest)), "a record has too few operands")
	taken := o.rest[:n]
	o.rest = o.rest[n:]
	return taken
}

// counted reads a string that comes after its length.
func (o *operands) counted() string { return text(o.take(o.next())) }

// cString reads a string that ends in a zero.
func (o *operands) cString() string {
	s := text(o.take(uint64(slices.Index(o.rest, 0))))
	o.next()
	return s
}

// The operations of instructions and constant expressions, by number.
var (
	integerOps = [...]ir.Op{ir.Add, ir.Sub, ir.Mul, ir.UDiv, ir.SDiv, ir.URem, ir.SRem, ir.Shl, ir.LShr, ir.AShr, ir.And, ir.Or, ir.Xor}
	floatOps   = [len(integerOps)]ir.Op{ir.FAdd, ir.FSub, ir.FMul, 4: ir.FDiv, 6: ir.FRem}
	castOps    = [...]ir.Op{
		ir.Trunc, ir.ZExt, ir.SExt, ir.FPToUI, ir.FPToSI, ir.UIToFP, ir.SIToFP, ir.FPTrunc, ir.FPExt,
		ir.PtrToInt, ir.IntToPtr, ir.BitCast, ir.AddrSpaceCast, ir.PtrToAddr,
	}
)

// binary describes the arithmetic of a number on a type, with its flags.
func (r *reader) binary(number uint64, t ir.Type, flags uint64) ir.Inst {
	op := *pick(integerOps[:], number, "operation")
	if t > ir.I128 && r.Kind(r.Scalar(t)) == ir.FloatKind {
		op = floatOps[number]
		check(op != ir.Removed, "an integer operation has floating-point operands")
	}
	return ir.Inst{Op: op, Type: t, Flags: flagsOf(op, flags)}
}

// comparison describes the icmp or fcmp of a predicate's number on a type.
func (r *reader) comparison(number uint64, t ir.Type, flags uint64) ir.Inst {
	in := ir.Inst{Op: ir.ICmp, Pred: ir.Predicate(number), Type: r.WithScalar(t, ir.I1)}
	if number > uint64(ir.SLE) || in.Pred.String() == "" {
		unknown("predicate", number)
	}
	if in.Pred.IsFloat() {
		in.Op = ir.FCmp
	}
	in.Flags = flagsOf(in.Op, flags)
	return in
}

// flagsOf decodes the flags of an operation, whose bits mean different things for each.
func flagsOf(op ir.Op, mask uint64) ir.Flags {
	if mask == 0 {
		return 0
	}
	var meanings [8]ir.Flags
	switch op {
	case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.Trunc:
		meanings = [8]ir.Flags{ir.NoUnsignedWrap, ir.NoSignedWrap}
	case ir.UDiv, ir.SDiv, ir.LShr, ir.AShr:
		meanings[0] = ir.Exact
	case ir.Or:
		meanings[0] = ir.Disjoint
	case ir.ZExt, ir.UIToFP:
		meanings[0] = ir.NonNegative
	case ir.ICmp:
		meanings[0] = ir.SameSign
	case ir.GEP:
		meanings = [8]ir.Flags{ir.InBounds | ir.NoUnsignedSignedWrap, ir.NoUnsignedSignedWrap, ir.NoUnsignedWrap}
	case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FRem, ir.FNeg, ir.FCmp, ir.FPTrunc, ir.FPExt, ir.Select, ir.Phi, ir.Call:
		meanings = [8]ir.Flags{
			ir.FastMath, ir.NoNaNs, ir.NoInfs, ir.NoSignedZeros, ir.Reciprocal, ir.Contract, ir.ApproxFunc, ir.Reassoc,
		}
	}
	var flags ir.Flags
	for bit, meaning := range meanings {
		if mask>>bit&1 != 0 {
			flags |= meaning
		}
	}
	return flags
}

func callConv(number uint64) ir.CallConv {
	if uint64(ir.CallConv(number)) != number {
		unsupported("calling convention %d", number)
	}
	return ir.CallConv(number)
}
