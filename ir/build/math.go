package build

import "github.com/llptx/llptx/ir"

// And returns x & y.
func And[T Integer](x, y Value[T]) Value[T] { return x.binary(ir.And, y) }

// Or returns x | y.
func Or[T Integer](x, y Value[T]) Value[T] { return x.binary(ir.Or, y) }

// Xor returns x ^ y.
func Xor[T Integer](x, y Value[T]) Value[T] { return x.binary(ir.Xor, y) }

// Shl returns x << n, for n below the width of T.
func Shl[T Integer](x, n Value[T]) Value[T] { return x.binary(ir.Shl, n) }

// Shr returns x >> n, for n below the width of T.
func Shr[T Integer](x, n Value[T]) Value[T] {
	return x.binary(formFor[T](ir.AShr, ir.LShr, ir.LShr), n)
}

// FMA returns x*y + z with one rounding.
func FMA[T Float](x, y, z Value[T]) Value[T] { return intrinsic(ir.FMA, x, y, z) }

// Sqrt returns the square root of x.
func Sqrt[T Float](x Value[T]) Value[T] { return intrinsic(ir.Sqrt, x) }

// Floor returns the greatest whole number that is at most x.
func Floor[T Float](x Value[T]) Value[T] { return intrinsic(ir.Floor, x) }

// Ceil returns the least whole number that is at least x.
func Ceil[T Float](x Value[T]) Value[T] { return intrinsic(ir.Ceil, x) }

// Exp returns e to the power x. Compiling it needs libdevice.
func Exp[T Float](x Value[T]) Value[T] { return intrinsic(ir.Exp, x) }

// Log returns the natural logarithm of x. Compiling it needs libdevice.
func Log[T Float](x Value[T]) Value[T] { return intrinsic(ir.Log, x) }

// Pow returns x to the power y. Compiling it needs libdevice.
func Pow[T Float](x, y Value[T]) Value[T] { return intrinsic(ir.Pow, x, y) }

// Sin returns the sine of x. Compiling it needs libdevice.
func Sin[T Float](x Value[T]) Value[T] { return intrinsic(ir.Sin, x) }

// Cos returns the cosine of x. Compiling it needs libdevice.
func Cos[T Float](x Value[T]) Value[T] { return intrinsic(ir.Cos, x) }

// Tanh returns the hyperbolic tangent of x. Compiling it needs libdevice.
func Tanh[T Float](x Value[T]) Value[T] { return intrinsic(ir.TanH, x) }
