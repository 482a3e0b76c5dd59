// Package ptx holds the instructions of one function between selection and printing.
//
// An instruction is its final text, with a hole for each register's number. That is enough to
// drop what is never used, to give the two ends of a copy one register, and to print at the
// speed of copying; every other machine optimisation is left to ptxas.
package ptx

import (
	"math/bits"
	"strconv"
)

// Class is a kind of register. Integers and floats of one width share a class.
type Class uint8

// The register classes, narrowest first.
const (
	Pred Class = iota
	R16
	R32
	R64
	R128

	numClasses
)

var classes = [numClasses]struct {
	bits                      int
	prefix                    string
	untyped, signed, unsigned Type
}{
	Pred: {1, "%p", Bool, Bool, Bool},
	R16:  {16, "%rs", B16, S16, U16},
	R32:  {32, "%r", B32, S32, U32},
	R64:  {64, "%rd", B64, S64, U64},
	R128: {128, "%rq", B128, B128, B128},
}

// ClassFor returns the narrowest class, predicates aside, that holds up to 128 bits.
func ClassFor(bits int) Class {
	switch {
	case bits <= 16:
		return R16
	case bits <= 32:
		return R32
	case bits <= 64:
		return R64
	}
	return R128
}

// Bits returns the width of a register.
func (c Class) Bits() int { return classes[c].bits }

// Untyped returns the type that moves a whole register, such as .b32.
func (c Class) Untyped() Type { return classes[c].untyped }

// Int returns the signed or unsigned integer type that fills a register.
func (c Class) Int(signed bool) Type {
	if signed {
		return classes[c].signed
	}
	return classes[c].unsigned
}

// Type is the type suffix of an instruction.
type Type uint8

// The types.
const (
	Bool Type = iota
	B8
	B16
	B32
	B64
	B128
	U8
	U16
	U32
	U64
	S8
	S16
	S32
	S64
	F32
	F64
	// The types from here on have no literals.
	F16
	BF16
	F16x2
	BF16x2
	F32x2
	U16x2
	S16x2
)

var types = [...]struct {
	name  string
	class Class
}{
	Bool: {".pred", Pred}, B8: {".b8", R16}, B16: {".b16", R16}, B32: {".b32", R32}, B64: {".b64", R64}, B128: {".b128", R128},
	U8: {".u8", R16}, U16: {".u16", R16}, U32: {".u32", R32}, U64: {".u64", R64},
	S8: {".s8", R16}, S16: {".s16", R16}, S32: {".s32", R32}, S64: {".s64", R64},
	F32: {".f32", R32}, F64: {".f64", R64}, F16: {".f16", R16}, BF16: {".bf16", R16},
	F16x2: {".f16x2", R32}, BF16x2: {".bf16x2", R32}, F32x2: {".f32x2", R64}, U16x2: {".u16x2", R32}, S16x2: {".s16x2", R32},
}

// UntypedOf returns the type that moves 8, 16, 32, 64 or 128 bits.
func UntypedOf(width int) Type { return B8 + Type(bits.TrailingZeros(uint(width/8))) }

// IntType returns the integer type of 8, 16, 32 or 64 bits.
func IntType(width int, signed bool) Type {
	if signed {
		return UntypedOf(width) - B8 + S8
	}
	return UntypedOf(width) - B8 + U8
}

// String returns the suffix with its dot.
func (t Type) String() string { return types[t].name }

// Class returns the class of the registers that hold the type.
func (t Type) Class() Class { return types[t].class }

// Reg is a virtual register. Registers are small and dense.
type Reg uint32

// Operand is a register or a literal. Equal operands have equal values.
type Operand struct {
	// Imm is a literal's bits, sign-extended from the width of its class.
	Imm   int64
	Reg   Reg
	Class Class
	// Undef marks a literal zero that stands for any value.
	Undef bool
}

// Imm returns the literal of a class that has the low bits of x.
func Imm(c Class, x int64) Operand {
	shift := 64 - min(c.Bits(), 64)
	return Operand{Imm: x << shift >> shift, Class: c}
}

// Undef returns the operand whose value does not matter.
func Undef(c Class) Operand { return Operand{Class: c, Undef: true} }

// IsImm reports whether o is a literal.
func (o Operand) IsImm() bool { return o.Reg == 0 }

// Is reports whether o is the literal x.
func (o Operand) Is(x int64) bool { return o.Reg == 0 && o.Imm == x }

// Uint returns a literal's bits, zero-extended.
func (o Operand) Uint() uint64 {
	shift := 64 - min(o.Class.Bits(), 64)
	return uint64(o.Imm) << shift >> shift
}

// appendLiteral spells a literal for an instruction of type t.
func appendLiteral(dst []byte, o Operand, t Type) []byte {
	switch {
	case t == F32 && o.Class == R32:
		dst = append(dst, "0f"...)
	case t == F64 && o.Class == R64:
		dst = append(dst, "0d"...)
	default:
		return strconv.AppendInt(dst, o.Imm, 10)
	}
	for shift := o.Class.Bits() - 4; shift >= 0; shift -= 4 {
		dst = append(dst, "0123456789ABCDEF"[o.Imm>>shift&15])
	}
	return dst
}
