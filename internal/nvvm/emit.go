package nvvm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/llptx/llptx/ir"
)

// Operands is the code generator's view of one call.
//
// An i1 is a .pred register; i8, i16, half and bfloat are .b16; i32, float,
// <2 x half>, <2 x bfloat>, <2 x i16> and <4 x i8> are one .b32; i64 and double
// are .b64. An i128 is two .b64 elements, the low one first. Other vectors, and
// struct results, have a register for each element. A pointer has 32 or 64 bits.
//
// A method may write instructions of its own to set an operand up, provided
// that they precede the text that AppendPTX returns.
type Operands interface {
	Constants
	// AppendResult appends register i of the result, whether or not it is used.
	AppendResult(b []byte, i int) []byte
	// AppendValue appends an i16, i32, i64, float or double argument as a register or a literal.
	AppendValue(b []byte, arg int) []byte
	// AppendRegister appends a register that holds an element of an argument.
	AppendRegister(b []byte, arg, elem int) []byte
	// AppendAddress appends a pointer argument in its own address space,
	// with the brackets: [%rd1], [%r2+16] or [name+4].
	AppendAddress(b []byte, arg int) []byte
	// Pointer returns the address space of a pointer argument and the width of its register.
	Pointer(arg int) (space ir.AddrSpace, bits int)
}

// AppendPTX appends the PTX for a call: one statement with its semicolon, or one
// block in braces, without indentation or a line break. The intrinsic must have
// PTX, and the call must have passed CheckDeclaration and CheckImmediates.
func (in *Intrinsic) AppendPTX(b []byte, config *Config, call Operands) []byte {
	e := emitter{in, config, call}
	if in.emit != nil {
		return in.emit(e, b)
	}
	return e.expand(b, in.ptx)
}

type emitter struct {
	in     *Intrinsic
	config *Config
	call   Operands
}

// expand appends a template from the table: text with escapes, where I is an
// index and N a count, each one byte that counts up from '0'.
//
//	$dIN       N results from I on, with commas between
//	$vIN $rIN  N arguments from I on, as values or as registers
//	$eIN       the N elements of argument I, as registers
//	$aI        argument I as an address
//	$sI $wI    the state space of pointer argument I, and its width
//	$iI        immediate argument I in decimal
//	$?Ia|b|c)  the alternative that immediate argument I selects
func (e emitter) expand(b []byte, template string) []byte {
	for {
		text, escape, found := strings.Cut(template, "$")
		b = append(b, text...)
		if !found {
			return b
		}
		op, i := escape[0], int(escape[1]-'0')
		template = escape[2:]
		switch op {
		case 'a':
			b = e.call.AppendAddress(b, i)
		case 's':
			space, _ := e.call.Pointer(i)
			b = append(b, StateSpace(space)...)
		case 'w':
			_, bits := e.call.Pointer(i)
			b = strconv.AppendInt(b, int64(bits), 10)
		case 'i':
			value, _ := e.call.Constant(i)
			b = strconv.AppendUint(b, value, 10)
		case '?':
			var alternatives string
			alternatives, template, _ = strings.Cut(template, ")")
			b = e.expand(b, item(alternatives, "|", e.position(i)))
		default:
			b = e.appendList(b, op, i, int(template[0]-'0'))
			template = template[1:]
		}
	}
}

func (e emitter) appendList(b []byte, op byte, first, count int) []byte {
	for k := range count {
		if k > 0 {
			b = append(b, ", "...)
		}
		switch op {
		case 'd':
			b = e.call.AppendResult(b, first+k)
		case 'v':
			b = e.appendValue(b, first+k)
		case 'r':
			b = e.call.AppendRegister(b, first+k, 0)
		case 'e':
			b = e.call.AppendRegister(b, first, k)
		}
	}
	return b
}

// appendValue keeps in a register any constant that ptxas would reject as a
// literal: a call that is out of range is only wrong if it runs.
func (e emitter) appendValue(b []byte, arg int) []byte {
	if len(e.in.args[arg].values) > 0 && e.position(arg) < 0 {
		return e.call.AppendRegister(b, arg, 0)
	}
	return e.call.AppendValue(b, arg)
}

// position returns the place of a constant argument among the values that it may have, or -1.
func (e emitter) position(arg int) int {
	value, ok := e.call.Constant(arg)
	switch values := e.in.args[arg].values; {
	case !ok:
		return -1
	case len(values) > 0:
		return slices.Index(values, value)
	}
	return int(value)
}

// item returns item n of a list.
func item(list, separator string, n int) string {
	for range n {
		_, list, _ = strings.Cut(list, separator)
	}
	list, _, _ = strings.Cut(list, separator)
	return list
}

// emitSqrt writes llvm.nvvm.sqrt.f, which follows the options of the compilation.
func emitSqrt(e emitter, b []byte) []byte {
	if e.config.Sqrt == Approx {
		b = append(b, "sqrt.approx"...)
	} else {
		b = append(b, "sqrt.rn"...)
	}
	if e.config.FTZ {
		b = append(b, ".ftz"...)
	}
	return e.expand(b, e.in.ptx)
}

// emitByMode writes libNVVM's shfl.sync and vote.sync, whose second argument
// selects one of the template's lines. Front ends such as Numba rely on inlining
// to make it constant; where it is not, each line is guarded by a comparison.
func emitByMode(e emitter, b []byte) []byte {
	const modeArg = 1
	if mode := e.position(modeArg); mode >= 0 {
		return e.expand(b, item(e.in.ptx, "\n", mode))
	}
	b = append(b, "{ .reg .pred %is_mode;"...)
	for mode := range e.in.args[modeArg].values {
		b = e.call.AppendRegister(append(b, " setp.eq.u32 %is_mode, "...), modeArg, 0)
		b = strconv.AppendInt(append(b, ", "...), int64(mode), 10)
		b = e.expand(append(b, "; @%is_mode "...), item(e.in.ptx, "\n", mode))
	}
	return append(b, " }"...)
}
