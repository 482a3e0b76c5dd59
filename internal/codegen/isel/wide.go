package isel

import (
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/ir"
)

// wideArithmetic selects the sum, difference or product of integers of more than 64 bits.
func (s *selector) wideArithmetic(in *ir.Inst, sh *shape, x, y []ptx.Operand) []ptx.Operand {
	out := s.tuple(sh.parts)
	for at := 0; at < len(out); at += sh.words {
		out, x, y := out[at:][:sh.words], x[at:][:sh.words], y[at:][:sh.words]
		switch in.Op {
		case ir.Add:
			s.carryChain("add", out, x, y)
		case ir.Sub:
			s.carryChain("sub", out, x, y)
		case ir.Mul:
			s.wideMultiply(out, x, y)
		default:
			return s.unsupported(in.Op.String(), in.Type, in.Type)
		}
	}
	return out
}

// carryChain sets out, which may be x, to the sum or difference of x and y. It is one statement
// to the rest of the compiler, since the carry flag ties its instructions together.
func (s *selector) carryChain(name string, out, x, y []ptx.Operand) {
	for len(y) > 0 && y[0].Is(0) {
		out[0], out, x, y = x[0], out[1:], x[1:], y[1:]
	}
	if len(y) == 0 {
		return
	}
	s.require("arithmetic on integers of more than 64 bits", wideCarries)
	b := &s.b
	for i := range out {
		carryIn, carryOut := "", ""
		if i > 0 {
			b.Put("\n")
			carryIn = "c"
		}
		if i < len(out)-1 {
			carryOut = ".cc"
		}
		b.Put("\t", name, carryIn, carryOut, ".s64 ")
		result := b.NewReg(ptx.R64)
		b.Def(result)
		b.Uses(ptx.S64, x[i], y[i])
		out[i] = result
	}
	b.End(ptx.Compound)
}

// wideMultiply is long multiplication, less the products that are known to be zero.
func (s *selector) wideMultiply(out, x, y []ptx.Operand) {
	zero, top := ptx.Imm(ptx.R64, 0), len(out)-1
	for i := range out {
		out[i] = zero
	}
	accumulate := func(sum, row []ptx.Operand) {
		for len(sum) > 0 && (sum[0].Is(0) || row[0].Is(0)) {
			sum[0], sum, row = s.add(sum[0], row[0]), sum[1:], row[1:]
		}
		if len(sum) == 1 {
			sum[0] = s.add(sum[0], row[0])
		} else {
			s.carryChain("add", sum, sum, row)
		}
	}
	row := s.tuple(len(out))
	for i, factor := range y {
		for j := i; j <= top; j++ {
			row[j] = s.multiply(x[j-i], factor, false)
		}
		accumulate(out[i:], row[i:])
		for j := i + 1; j <= top; j++ {
			row[j] = zero
			if s.provenWidth(x[j-i-1], false)+s.provenWidth(factor, false) > 64 {
				row[j] = s.b.Op("mul.hi", ptx.U64, x[j-i-1], factor)
			}
		}
		accumulate(out[i+1:], row[i+1:])
	}
}
