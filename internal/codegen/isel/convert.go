package isel

import (
	"math"

	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/ir"
)

// convert selects the casts that have a float on either side.
func (s *selector) convert(op ir.Op, arg ir.Value, t ir.Type) []ptx.Operand {
	from, to := s.shapeOf(arg), s.shape(t)
	switch {
	case from.words > 1:
		return s.unsupported(op.String(), s.f.Type(arg), t)
	case to.words > 1:
		return s.unsupported(op.String(), t, t)
	}
	signed, out := op == ir.FPToSI || op == ir.SIToFP, s.tuple(to.parts)
	for i, x := range s.of(arg) {
		source := from.typ
		switch {
		case !from.isFloat:
			x = s.extend(x, from.bits, signed, max(from.class, ptx.R32))
			if x.Class == ptx.R64 && s.width(x, signed) <= 32 {
				x = s.half(x, 0)
			}
			source = x.Class.Int(signed)
		case source == ptx.BF16 || source == ptx.F16 && to.isFloat:
			x, source = s.widenFloat(x, source), ptx.F32
		}
		if from.typ == ptx.BF16 && to.typ == ptx.F64 { // what is subnormal on the way is not to be flushed
			out[i] = s.b.Compute(ptx.R64, ptx.Opcode{"cvt", ".f64"}, source, x)
		} else if to.isFloat {
			out[i] = s.toFloat(to.typ, source, x)
		} else {
			out[i] = s.fit(s.cvt(max(to.class, ptx.R32).Int(signed), ".rzi", source, x), to.class)
		}
	}
	return out
}

// toFloat converts an integer, float or double, and rounds it once.
func (s *selector) toFloat(to, from ptx.Type, x ptx.Operand) ptx.Operand {
	switch {
	case to == from:
		return x
	case from == ptx.F32 && to == ptx.F64:
		return s.cvt(to, "", from, x)
	case from == ptx.F32:
		return s.narrowFloat(x, to)
	case to == ptx.BF16 && !s.Meets(hopper):
		rounded := func(mode string) ptx.Operand { return s.b.Compute(ptx.R32, ptx.Opcode{"cvt", mode, ".f32"}, from, x) }
		return s.narrowFloat(s.oddOf(rounded(".rm"), rounded(".rp")), to)
	}
	return s.cvt(to, ".rn", from, x)
}

// widenFloat converts a half or bfloat to float.
func (s *selector) widenFloat(x ptx.Operand, from ptx.Type) ptx.Operand {
	switch {
	case from == ptx.F16 && x.IsImm():
		return ptx.Imm(ptx.R32, int64(math.Float32bits(float32(ir.DecodeFloat(ir.Half, x.Uint())))))
	case from == ptx.F16 || !x.IsImm() && s.Meets(hopper):
		return s.cvt(ptx.F32, "", from, x)
	}
	if word, at := s.locate(x, 0, 16); at == 16 {
		return s.bitwise(and, word, imm32(-1<<16))
	}
	return s.shiftLeft(s.fit(x, ptx.R32), 16)
}

// narrowFloat rounds a float to half or bfloat.
func (s *selector) narrowFloat(x ptx.Operand, to ptx.Type) ptx.Operand {
	if to == ptx.F16 || s.Meets(ampere) {
		return s.note(s.cvt(to, ".rn", ptx.F32, x), fact{origin: fromRounding, a: x, typ: to})
	}
	// Adding just under half a unit, and the last bit that stays, rounds ties to even.
	rounded := s.add(s.add(x, s.bitwise(and, s.shiftRight(x, 16, false), imm32(1))), imm32(0x7fff))
	const quiet = 1 << 22
	return s.extract(s.pick(s.test(".nan", ptx.F32, x, x), ptx.B32, s.bitwise(or, x, imm32(quiet)), rounded), 16, 16, ptx.R16)
}

// roundToInteger selects floor, ceil, trunc and rint.
func (s *selector) roundToInteger(mode string, t ir.Type, args []ir.Value) []ptx.Operand {
	return s.eachFloat("rounding", t, wideOnly, args, func(f form, x operands) ptx.Operand {
		return s.b.Compute(x[0].Class, ptx.Opcode{"cvt", mode, f.flush, f.typ.String()}, f.typ, x[0])
	})
}
