package build

import "github.com/llptx/llptx/ir"

// Integer is the integer types. Arithmetic on them wraps, as in Go.
type Integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// Float is the floating-point types.
type Float interface{ float32 | float64 }

// Number is the types that a kernel computes with.
type Number interface{ Integer | Float }

// class picks among the forms of an operation.
type class uint8

const (
	signed class = iota
	unsigned
	floating
)

type numberType struct {
	ir    ir.Type
	class class
}

func typeOf[T Number]() numberType {
	switch any(T(0)).(type) {
	case int8:
		return numberType{ir.I8, signed}
	case int16:
		return numberType{ir.I16, signed}
	case int32:
		return numberType{ir.I32, signed}
	case int64:
		return numberType{ir.I64, signed}
	case uint8:
		return numberType{ir.I8, unsigned}
	case uint16:
		return numberType{ir.I16, unsigned}
	case uint32:
		return numberType{ir.I32, unsigned}
	case uint64:
		return numberType{ir.I64, unsigned}
	case float32:
		return numberType{ir.Float, floating}
	}
	return numberType{ir.Double, floating}
}

// formFor returns the one of three forms that suits T.
func formFor[T Number, Form any](ifSigned, ifUnsigned, ifFloat Form) Form {
	return [...]Form{ifSigned, ifUnsigned, ifFloat}[typeOf[T]().class]
}

// Value is a number that each thread has when the kernel runs.
type Value[T Number] struct{ operand }

// Const returns a constant.
func Const[T Number](k *Kernel, x T) Value[T] {
	return Value[T]{k.everywhere(func(b *ir.Builder) ir.Value {
		if t := typeOf[T](); t.class != floating {
			return b.F.Int(t.ir, int64(x))
		}
		return b.F.Float(typeOf[T]().ir, float64(x))
	})}
}

// Int returns a constant of the type of the thread indices.
func (k *Kernel) Int(x int32) Value[int32] { return Const(k, x) }

func (x Value[T]) binary(op ir.Op, y Value[T]) Value[T] {
	return Value[T]{emit(func(b *ir.Builder) ir.Value { return b.Binary(op, x.ir, y.ir) }, x.operand, y.operand)}
}

func intrinsic[T Number](id ir.Intrinsic, args ...Value[T]) Value[T] {
	operands, values := make([]operand, len(args)), make([]ir.Value, len(args))
	for i, arg := range args {
		operands[i], values[i] = arg.operand, arg.ir
	}
	return Value[T]{emit(func(b *ir.Builder) ir.Value { return b.Intrinsic(id, typeOf[T]().ir, values...) }, operands...)}
}

// Add returns x + y.
func (x Value[T]) Add(y Value[T]) Value[T] { return x.binary(formFor[T](ir.Add, ir.Add, ir.FAdd), y) }

// Sub returns x - y.
func (x Value[T]) Sub(y Value[T]) Value[T] { return x.binary(formFor[T](ir.Sub, ir.Sub, ir.FSub), y) }

// Mul returns x * y.
func (x Value[T]) Mul(y Value[T]) Value[T] { return x.binary(formFor[T](ir.Mul, ir.Mul, ir.FMul), y) }

// Div returns x / y. For integers, dividing by zero or the least value by -1 is undefined.
func (x Value[T]) Div(y Value[T]) Value[T] { return x.binary(formFor[T](ir.SDiv, ir.UDiv, ir.FDiv), y) }

// Rem returns the remainder of [Value.Div], which has the sign of x.
func (x Value[T]) Rem(y Value[T]) Value[T] { return x.binary(formFor[T](ir.SRem, ir.URem, ir.FRem), y) }

// Min returns the lesser of x and y. A NaN loses to a number.
func (x Value[T]) Min(y Value[T]) Value[T] {
	return intrinsic(formFor[T](ir.SMin, ir.UMin, ir.MinNum), x, y)
}

// Max returns the greater of x and y. A NaN loses to a number.
func (x Value[T]) Max(y Value[T]) Value[T] {
	return intrinsic(formFor[T](ir.SMax, ir.UMax, ir.MaxNum), x, y)
}

// Neg returns -x.
func (x Value[T]) Neg() Value[T] {
	return Value[T]{emit(func(b *ir.Builder) ir.Value {
		if t := typeOf[T](); t.class != floating {
			return b.Binary(ir.Sub, b.F.Zero(t.ir), x.ir)
		}
		return b.FNeg(x.ir)
	}, x.operand)}
}

// Abs returns the magnitude of x.
func (x Value[T]) Abs() Value[T] {
	switch typeOf[T]().class {
	case signed:
		return x.Max(x.Neg())
	case floating:
		return intrinsic(ir.FAbs, x)
	}
	return x
}

// Convert returns x as another type. A float becomes an integer by rounding toward zero and
// clamping to the integer's range; a NaN becomes 0.
func Convert[To, From Number](x Value[From]) Value[To] {
	return Value[To]{emit(func(b *ir.Builder) ir.Value { return convert(b, x.ir, typeOf[From](), typeOf[To]()) }, x.operand)}
}

func convert(b *ir.Builder, x ir.Value, from, to numberType) ir.Value {
	switch {
	case from.class != floating && to.class != floating:
		return b.Resize([...]ir.Op{signed: ir.SExt, unsigned: ir.ZExt}[from.class], x, to.ir)
	case from.class != floating:
		return b.Cast([...]ir.Op{signed: ir.SIToFP, unsigned: ir.UIToFP}[from.class], x, to.ir)
	case to.class != floating:
		return b.Intrinsic([...]ir.Intrinsic{signed: ir.FPToSISat, unsigned: ir.FPToUISat}[to.class], to.ir, x)
	case to.ir == ir.Double:
		return b.Cast(ir.FPExt, x, to.ir)
	}
	return b.Cast(ir.FPTrunc, x, to.ir)
}
