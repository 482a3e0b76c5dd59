package fold

import (
	"cmp"
	"math/big"

	"github.com/llptx/llptx/ir"
)

func (fd Folder) integer(op ir.Op, t ir.Type, x, y ir.Value) ir.Value {
	if fd.Op(x) != ir.ConstInt || fd.Op(y) != ir.ConstInt {
		return ir.NoValue
	}
	width := fd.Bits(t)
	if width > 64 {
		return fd.wideInteger(op, t, x, y)
	}
	a, _ := fd.IntValue(x)
	b, _ := fd.IntValue(y)
	mask := ^uint64(0) >> (64 - width)
	ua, ub := uint64(a)&mask, uint64(b)&mask
	if op.IsDivision() && b == 0 || ir.Shl <= op && op <= ir.AShr && ub >= uint64(width) {
		return fd.Poison(t)
	}
	switch op {
	case ir.Add:
		a += b
	case ir.Sub:
		a -= b
	case ir.Mul:
		a *= b
	case ir.UDiv:
		a = int64(ua / ub)
	case ir.SDiv:
		a /= b
	case ir.URem:
		a = int64(ua % ub)
	case ir.SRem:
		a %= b
	case ir.Shl:
		a <<= ub
	case ir.LShr:
		a = int64(ua >> ub)
	case ir.AShr:
		a >>= ub
	case ir.And:
		a &= b
	case ir.Or:
		a |= b
	case ir.Xor:
		a ^= b
	}
	return fd.Int(t, a)
}

func (fd Folder) wideInteger(op ir.Op, t ir.Type, x, y ir.Value) ir.Value {
	signed := op == ir.SDiv || op == ir.SRem || op == ir.AShr
	a, b := fd.BigValue(x, signed), fd.BigValue(y, signed)
	shift, small := fd.UintValue(y)
	if op.IsDivision() && b.Sign() == 0 || ir.Shl <= op && op <= ir.AShr && (!small || shift >= uint64(fd.Bits(t))) {
		return fd.Poison(t)
	}
	return fd.BigInt(t, exactly(op, a, b))
}

// exactly applies op to unbounded integers, and leaves the result in a.
func exactly(op ir.Op, a, b *big.Int) *big.Int {
	switch op {
	case ir.Add:
		return a.Add(a, b)
	case ir.Sub:
		return a.Sub(a, b)
	case ir.Mul:
		return a.Mul(a, b)
	case ir.UDiv, ir.SDiv:
		return a.Quo(a, b)
	case ir.URem, ir.SRem:
		return a.Rem(a, b)
	case ir.Shl:
		return a.Lsh(a, uint(b.Uint64()))
	case ir.LShr, ir.AShr:
		return a.Rsh(a, uint(b.Uint64()))
	case ir.And:
		return a.And(a, b)
	case ir.Or:
		return a.Or(a, b)
	}
	return a.Xor(a, b)
}

// Compare folds the comparison of two integers or pointers.
func (fd Folder) Compare(pred ir.Predicate, x, y ir.Value) ir.Value {
	switch {
	case x == y:
		return ir.Bool(Holds(pred, 0))
	case fd.Kind(fd.Type(x)) == ir.PtrKind:
		return fd.comparePointers(pred, x, y)
	case fd.Op(x) != ir.ConstInt || fd.Op(y) != ir.ConstInt:
		return ir.NoValue
	}
	return ir.Bool(Holds(pred, fd.order(x, y, pred.IsSigned())))
}

// order compares two integers as [cmp.Compare] does.
func (fd Folder) order(x, y ir.Value, signed bool) int {
	a, smallA := fd.IntValue(x)
	b, smallB := fd.IntValue(y)
	switch {
	case !smallA || !smallB:
		return fd.BigValue(x, signed).Cmp(fd.BigValue(y, signed))
	case signed:
		return cmp.Compare(a, b)
	}
	return cmp.Compare(uint64(a), uint64(b)) // sign extension keeps the unsigned order
}

// Holds reports whether an integer predicate is true of operands that [cmp.Compare] gives order for.
func Holds(pred ir.Predicate, order int) bool { return pred.Outcomes()&(ir.Less<<(order+1)) != 0 }

func (fd Folder) cast(op ir.Op, x ir.Value, to ir.Type) ir.Value {
	switch op {
	case ir.Trunc, ir.ZExt, ir.SExt:
		return fd.resize(x, to, op != ir.ZExt)
	case ir.PtrToInt, ir.PtrToAddr:
		return fd.resize(fd.numericAddress(x), to, false)
	case ir.IntToPtr:
		return fd.intToPtr(x, to)
	case ir.AddrSpaceCast:
		return fd.spaceCast(x, to)
	case ir.UIToFP, ir.SIToFP:
		return fd.intToFloat(x, to, op == ir.SIToFP)
	}
	a, ok := fd.floatOperand(x)
	switch {
	case !ok:
		return ir.NoValue
	case op == ir.FPToSI || op == ir.FPToUI:
		result, fits := fd.floatToInt(a, to, op == ir.FPToSI)
		if !fits {
			return fd.Poison(to)
		}
		return result
	}
	return fd.floatResult(to, a)
}

func (fd Folder) resize(x ir.Value, to ir.Type, signed bool) ir.Value {
	if fd.Op(x) != ir.ConstInt {
		return ir.NoValue
	}
	if a, ok := fd.IntValue(x); ok && (signed || a >= 0) {
		return fd.Int(to, a)
	}
	if a, ok := fd.UintValue(x); ok && fd.Bits(to) <= 64 {
		return fd.Int(to, int64(a))
	}
	return fd.BigInt(to, fd.BigValue(x, signed))
}

// saturate returns the integer of type t that is nearest to a, and whether it equals a.
func (fd Folder) saturate(t ir.Type, a *big.Int, signed bool) (ir.Value, bool) {
	least, greatest := new(big.Int), powerOfTwo(fd.Bits(t))
	if signed {
		least.Neg(greatest.Rsh(greatest, 1))
	}
	greatest.Sub(greatest, big.NewInt(1))
	switch {
	case a.Cmp(least) < 0:
		return fd.BigInt(t, least), false
	case a.Cmp(greatest) > 0:
		return fd.BigInt(t, greatest), false
	}
	return fd.BigInt(t, a), true
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }
