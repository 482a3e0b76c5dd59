package isel

import (
	"math"

	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// support says what an instruction needs beyond float and double. Where it has half or bfloat, it has pairs of them.
type support struct{ half, bfloat, floatPairs *nvvm.Requirement }

var (
	products    = support{&halfUnits, &ampere, &blackwell}
	comparisons = support{&halfUnits, &hopper, &never}
	extremes    = support{&ampere, &ampere, &never}
	wideOnly    = support{&never, &never, &never}
)

// form is the type that an operation is done in.
type form struct {
	typ ptx.Type
	// original differs from typ if the operands are widened to float, and the result is rounded back.
	original ptx.Type
	flush    string // ".ftz" or nothing
}

func (s *selector) formFor(t ptx.Type, has support) form {
	switch {
	case t == ptx.F16 && !s.Meets(*has.half), t == ptx.BF16 && !s.Meets(*has.bfloat):
		return form{typ: ptx.F32, original: t}
	case t == ptx.F32 && s.FTZ:
		return form{t, t, ".ftz"}
	}
	return form{typ: t, original: t}
}

func (s *selector) promote(o ptx.Operand, f form) ptx.Operand {
	if f.typ == f.original {
		return o
	}
	return s.widenFloat(o, f.original)
}

func packedType(t ptx.Type) ptx.Type {
	switch t {
	case ptx.F16:
		return ptx.F16x2
	case ptx.BF16:
		return ptx.BF16x2
	}
	return ptx.F32x2
}

// operands is those of one floating-point instruction.
type operands [3]ptx.Operand

// eachFloat applies op to the lanes of args: two at a time where the target can, and as floats where
// it lacks their type. Rounding twice is harmless there, since a float has over twice the precision.
func (s *selector) eachFloat(name string, t ir.Type, has support, args []ir.Value, op func(form, operands) ptx.Operand) []ptx.Operand {
	sh := s.shape(t)
	if sh.words > 1 {
		return s.unsupported(name, t, t)
	}
	f := s.formFor(sh.typ, has)
	paired := sh.lanes%2 == 0 && (f.typ >= ptx.F16 || f.original == ptx.F32 && s.Meets(*has.floatPairs))
	var lanes [len(operands{})][]ptx.Operand
	for i, arg := range args {
		lanes[i] = s.of(arg)
		if paired {
			lanes[i] = s.regroup(lanes[i], sh, sh.class+1)
		}
	}
	if paired {
		f.typ, f.original = packedType(f.typ), packedType(f.typ)
	}
	out := s.tuple(len(lanes[0]))
	for i := range out {
		var x operands
		for j := range args {
			x[j] = s.promote(lanes[j][i], f)
		}
		out[i] = op(f, x)
		if f.typ != f.original {
			out[i] = s.narrowFloat(out[i], f.original)
		}
	}
	if paired {
		return s.ungroup(s.tuple(sh.parts), out, sh)
	}
	return out
}

// compute adds a floating-point instruction.
func (s *selector) compute(name, mode string, f form, args ...ptx.Operand) ptx.Operand {
	return s.b.Compute(f.typ.Class(), ptx.Opcode{name, mode, f.flush}, f.typ, args...)
}

// floatArithmetic selects fadd, fsub and fmul. Without a rounding mode ptxas may fuse them too,
// so one is stated unless contraction is allowed. It would fuse across an arithmetic fence, even
// through calls and memory, so in a module that has one the mode is always stated.
func (s *selector) floatArithmetic(v ir.Value, in *ir.Inst, args []ir.Value) []ptx.Operand {
	contract := s.FMA || in.Flags.Has(ir.Contract)
	return s.eachFloat(in.Op.String(), in.Type, products, args, func(f form, x operands) ptx.Operand {
		fuses := contract && f.typ == f.original
		if fuses && in.Op != ir.FMul {
			if fused, ok := s.fuse(f, x[0], x[1], in.Op == ir.FSub); ok {
				return fused
			}
		}
		var result ptx.Operand
		if name := in.Op.String()[1:]; (f.typ == ptx.BF16 || f.typ == ptx.BF16x2) && !s.Meets(hopper) {
			result = s.throughFMA(in.Op, f, x[0], x[1])
		} else if fuses && !s.symbols.HasArithmeticFence {
			result = s.compute(name, "", f, x[0], x[1])
		} else {
			result = s.compute(name, ".rn", f, x[0], x[1])
		}
		if fuses && in.Op == ir.FMul && v.IsLocal() {
			s.note(result, fact{origin: fromProduct, a: x[0], b: x[1], typ: f.typ, label: s.label, uses: s.uses[v].count})
		}
		return result
	})
}

// fenceArithmetic copies a value to registers of which no fact is known.
func (s *selector) fenceArithmetic(x []ptx.Operand) []ptx.Operand {
	out := s.tuple(len(x))
	for i := range out {
		out[i] = s.b.Clone(x[i])
	}
	return out
}

// throughFMA computes with bfloats on GPUs that have only their fma.
func (s *selector) throughFMA(op ir.Op, f form, x, y ptx.Operand) ptx.Operand {
	const one, minusOne, minusZero = 0x3f803f80, 0xbf80bf80, 0x80008000
	switch op {
	case ir.FAdd:
		return s.compute("fma", ".rn", f, y, ptx.Imm(x.Class, one), x)
	case ir.FSub:
		return s.compute("fma", ".rn", f, y, ptx.Imm(x.Class, minusOne), x)
	}
	return s.compute("fma", ".rn", f, x, y, ptx.Imm(x.Class, minusZero))
}

// fuse returns x plus or minus y as an fma, if either is a product of this block that allows it.
// Of two it takes the one with fewer users, which is more likely to go away.
func (s *selector) fuse(f form, x, y ptx.Operand, subtracts bool) (ptx.Operand, bool) {
	usable := func(p *fact) bool {
		return p.origin == fromProduct && p.typ == f.typ && p.label == s.label && (f.typ != ptx.F32x2 || !subtracts)
	}
	p, q := *s.fact(x), s.fact(y)
	switch {
	case usable(q) && (!usable(&p) || q.uses < p.uses):
		p, y = *q, x
		p.negated = p.negated != subtracts
	case !usable(&p):
		return x, false
	case subtracts:
		y = s.changeOneSign(negation, f.typ, y)
	}
	if p.negated {
		p.a = s.changeOneSign(negation, f.typ, p.a)
	}
	return s.compute("fma", ".rn", f, p.a, p.b, y), true
}

func (s *selector) fusedMultiplyAdd(t ir.Type, args []ir.Value) []ptx.Operand {
	return s.eachFloat("fma", t, products, args, func(f form, x operands) ptx.Operand {
		if f.typ == f.original {
			return s.compute("fma", ".rn", f, x[:]...)
		}
		return s.oddOf(s.compute("fma", ".rm", f, x[:]...), s.compute("fma", ".rp", f, x[:]...))
	})
}

// oddOf takes one result rounded down and rounded up, and returns it rounded to odd: the one
// rounding to float after which rounding to a narrower type is still right.
func (s *selector) oddOf(down, up ptx.Operand) ptx.Operand {
	return s.pick(s.fit(down, ptx.Pred), ptx.F32, down, up)
}

func (s *selector) floatDivide(in *ir.Inst, args []ir.Value) []ptx.Operand {
	return s.eachFloat("fdiv", in.Type, wideOnly, args, func(f form, x operands) ptx.Operand {
		precision, one := s.Div, int64(math.Float32bits(1))
		if in.Flags.Has(ir.ApproxFunc) {
			precision = nvvm.Approx
		}
		if f.typ == ptx.F64 {
			precision, one = nvvm.IEEE, int64(math.Float64bits(1))
		}
		root := *s.fact(x[1])
		switch {
		case root.origin == fromRoot && root.typ == f.typ && in.Flags.Has(ir.Reciprocal|ir.ApproxFunc):
			inverse := s.compute("rsqrt", ".approx", f, root.a)
			if x[0].Is(one) {
				return inverse
			}
			return s.compute("mul", ".rn", f, x[0], inverse)
		case x[0].Is(one) && precision == nvvm.IEEE:
			return s.compute("rcp", ".rn", f, x[1])
		case x[0].Is(one):
			return s.compute("rcp", ".approx", f, x[1])
		case x[1].IsImm() && x[1].Uint()<<(65-x[1].Class.Bits()) == 0: // ptxas refuses a literal zero
			x[1] = s.b.InReg(x[1])
		}
		return s.compute("div", [...]string{nvvm.IEEE: ".rn", nvvm.FullRange: ".full", nvvm.Approx: ".approx"}[precision], f, x[0], x[1])
	})
}

func (s *selector) squareRoot(in *ir.Inst, args []ir.Value) []ptx.Operand {
	approximate := in.Flags.Has(ir.ApproxFunc)
	return s.eachFloat("sqrt", in.Type, wideOnly, args, func(f form, x operands) ptx.Operand {
		mode := ".rn"
		if f.typ == ptx.F32 && (approximate || s.Sqrt != nvvm.IEEE) {
			mode = ".approx"
		}
		root := s.compute("sqrt", mode, f, x[0])
		if approximate {
			s.note(root, fact{origin: fromRoot, a: x[0], typ: f.typ})
		}
		return root
	})
}

// extreme selects a minimum or maximum. PTX's prefer a number to a NaN, and order the zeros.
func (s *selector) extreme(name string, keepsNaN bool, in *ir.Inst, args []ir.Value) []ptx.Operand {
	return s.eachFloat(name, in.Type, extremes, args, func(f form, x operands) ptx.Operand {
		switch {
		case !keepsNaN || in.Flags.Has(ir.NoNaNs):
			return s.compute(name, "", f, x[0], x[1])
		case f.typ != ptx.F64 && s.Meets(ampere):
			return s.b.Compute(x[0].Class, ptx.Opcode{name, f.flush, ".NaN"}, f.typ, x[0], x[1])
		}
		nan := ptx.Imm(x[0].Class, int64(uint64(math.MaxInt64)>>(64-x[0].Class.Bits())))
		return s.pick(s.test(".nan", f.typ, x[0], x[1]), f.typ, nan, s.compute(name, "", f, x[0], x[1]))
	})
}
