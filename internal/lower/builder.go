package lower

import (
	"math/big"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Builder writes the code for one instruction. It leaves out operations that plainly do
// nothing, so a general formula is also good code for its special cases.
type Builder struct {
	ir.Builder
	*pass.Context
	Values *analysis.Values
	at     ir.Value // the instruction before which code goes
}

// Refuse reports that v cannot be compiled, and returns v for a [Rule] to keep.
func (b *Builder) Refuse(v ir.Value, help, format string, args ...any) ir.Value {
	b.Errorf(b.F, v, format, args...).Help("%s", help)
	return v
}

// Width returns the number of bits of x.
func (b *Builder) Width(x ir.Value) int { return b.F.Bits(b.F.Type(x)) }

// Like returns the integer n in the type of x.
func (b *Builder) Like(x ir.Value, n int64) ir.Value { return b.F.Int(b.F.Type(x), n) }

// Limits returns the least and the greatest integer of a width, as constants of type t.
func (b *Builder) Limits(t ir.Type, bits int, signed bool) (least, greatest ir.Value) {
	low, high := new(big.Int), PowerOfTwo(bits)
	if signed {
		low.Neg(high.Rsh(high, 1))
	}
	return b.F.BigInt(t, low), b.F.BigInt(t, high.Sub(high, big.NewInt(1)))
}

// PowerOfTwo returns 2 to the power of n.
func PowerOfTwo(n int) *big.Int { return new(big.Int).SetBit(new(big.Int), n, 1) }

// Binary adds the arithmetic instruction op, unless a zero operand settles its result.
func (b *Builder) Binary(op ir.Op, x, y ir.Value) ir.Value {
	if op.IsCommutative() && x.IsConst() {
		x, y = y, x
	}
	if y.IsConst() && b.F.IsZero(y) {
		switch op {
		case ir.Add, ir.Sub, ir.Or, ir.Xor, ir.Shl, ir.LShr, ir.AShr:
			return x
		case ir.And, ir.Mul:
			return y
		}
	}
	if ir.Shl <= op && op <= ir.AShr && x.IsConst() && b.F.IsZero(x) {
		return x
	}
	return b.Builder.Binary(op, x, y)
}

// BinaryInt is [Builder.Binary] with a constant second operand.
func (b *Builder) BinaryInt(op ir.Op, x ir.Value, y int64) ir.Value {
	return b.Binary(op, x, b.Like(x, y))
}

// Add returns x + y.
func (b *Builder) Add(x, y ir.Value) ir.Value { return b.Binary(ir.Add, x, y) }

// Sub returns x - y.
func (b *Builder) Sub(x, y ir.Value) ir.Value { return b.Binary(ir.Sub, x, y) }

// Mul returns x * y.
func (b *Builder) Mul(x, y ir.Value) ir.Value { return b.Binary(ir.Mul, x, y) }

// And returns x & y.
func (b *Builder) And(x, y ir.Value) ir.Value { return b.Binary(ir.And, x, y) }

// Or returns x | y.
func (b *Builder) Or(x, y ir.Value) ir.Value { return b.Binary(ir.Or, x, y) }

// Xor returns x ^ y.
func (b *Builder) Xor(x, y ir.Value) ir.Value { return b.Binary(ir.Xor, x, y) }

// Neg returns -x.
func (b *Builder) Neg(x ir.Value) ir.Value { return b.Sub(b.Like(x, 0), x) }

// Shift shifts x by a constant. The operation is Shl, LShr or AShr.
func (b *Builder) Shift(op ir.Op, x ir.Value, by int) ir.Value { return b.BinaryInt(op, x, int64(by)) }

// ShiftBy shifts x by an amount of any integer type.
func (b *Builder) ShiftBy(op ir.Op, x, by ir.Value) ir.Value {
	return b.Binary(op, x, b.Convert(by, b.F.Type(x), false))
}

// IsNegative returns whether the integer x has its sign bit set.
func (b *Builder) IsNegative(x ir.Value) ir.Value { return b.CompareInt(ir.SLT, x, 0) }

// Select adds a select, unless there is no choice.
func (b *Builder) Select(condition, ifTrue, ifFalse ir.Value) ir.Value {
	switch {
	case condition == ir.True || ifTrue == ifFalse:
		return ifTrue
	case condition == ir.False:
		return ifFalse
	}
	return b.Builder.Select(condition, ifTrue, ifFalse)
}

// Convert truncates or extends an integer to another type.
func (b *Builder) Convert(x ir.Value, to ir.Type, signed bool) ir.Value {
	f := b.F
	switch {
	case f.Type(x) == to:
		return x
	case f.Op(x) == ir.ConstInt:
		return f.BigInt(to, f.BigValue(x, signed))
	case signed:
		return b.Resize(ir.SExt, x, to)
	}
	return b.Resize(ir.ZExt, x, to)
}

// AsInt returns the bits of x as one integer.
func (b *Builder) AsInt(x ir.Value) ir.Value { return b.Reinterpret(x, b.F.IntType(b.Width(x))) }

// Apply calls an intrinsic whose result has the type of its first argument.
func (b *Builder) Apply(id ir.Intrinsic, args ...ir.Value) ir.Value {
	return b.Intrinsic(id, b.F.Type(args[0]), args...)
}

// NVVM calls the intrinsic llvm.nvvm.name.
func (b *Builder) NVVM(name string, result ir.Type, args ...ir.Value) ir.Value {
	params := make([]ir.Type, len(args))
	for i, arg := range args {
		params[i] = b.F.Type(arg)
	}
	return b.Call(b.F.Module().Declare(nvvm.Prefix+name, b.F.FuncType(result, params, false)), args...)
}

// MulWide returns the full product of two integers, in the [Holder] of twice their width.
func (b *Builder) MulWide(x, y ir.Value, signed bool) ir.Value {
	double := Holder(b.F, 2*b.Width(x))
	return b.Mul(b.Convert(x, double, signed), b.Convert(y, double, signed))
}

// MulHigh returns the upper half of the full product of two integers.
func (b *Builder) MulHigh(x, y ir.Value, signed bool) ir.Value {
	t := b.F.Type(x)
	switch t {
	case ir.I32:
		return b.NVVM(Pick(signed, "mulhi.i", "mulhi.ui"), t, x, y)
	case ir.I64:
		return b.NVVM(Pick(signed, "mulhi.ll", "mulhi.ull"), t, x, y)
	}
	return b.Convert(b.Shift(ir.LShr, b.MulWide(x, y, signed), b.Width(x)), t, false)
}

// Slot returns a new stack slot of the function.
func (b *Builder) Slot(t ir.Type, align ir.Align) ir.Value {
	entry := b.F.Before(b.F.First(b.F.Entry()))
	return entry.Alloca(t, align)
}

// Pick returns one of two alternatives.
func Pick[T any](first bool, ifFirst, otherwise T) T {
	if first {
		return ifFirst
	}
	return otherwise
}
