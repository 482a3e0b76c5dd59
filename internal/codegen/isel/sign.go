package isel

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// signChange is an instruction that changes only the sign of a float.
type signChange struct {
	name  string
	half  nvvm.Requirement
	exact bool // it must keep the payload of a NaN
}

var (
	negation  = signChange{name: "neg", half: nvvm.Requirement{SM: 53, PTX: 60}}
	magnitude = signChange{name: "abs", half: nvvm.Requirement{SM: 53, PTX: 65}}
)

// changeSign selects v, which is fneg or fabs. PTX's instructions may give any NaN for a NaN, where
// the IR keeps all its other bits, so they serve only if that cannot be seen.
func (s *selector) changeSign(change signChange, v ir.Value) []ptx.Operand {
	f, sh, x := s.f, s.shapeOf(v), s.of(s.f.Arg(v, 0))
	change.exact = v.IsLocal() && !f.Flags(v).Has(ir.NoNaNs) && !isArithmetic(f, f.Arg(v, 0)) && showsBits(f, v, maxPassedOn)
	if s.isPacked(x, sh) {
		return s.eachWord(sh, x, x, func(x, _ ptx.Operand) ptx.Operand { return s.changeOneSign(change, packedType(sh.typ), x) })
	}
	out := append(s.tuple(len(x))[:0], x...)
	for i := sh.words - 1; i < len(out); i += sh.words {
		if sh.words == 1 {
			out[i] = s.changeOneSign(change, sh.typ, x[i])
		} else {
			out[i] = s.changeSignBits(change, x[i], signBit(sh))
		}
	}
	return out
}

// maxPassedOn is how many selects and negations a float is followed through.
const maxPassedOn = 2

// showsBits reports whether any use of a float may depend on more than the number that it is.
func showsBits(f *ir.Func, v ir.Value, depth int) bool {
	for user := range f.Uses(v) {
		passesOn := f.Op(user) == ir.Select || f.Op(user) == ir.FNeg
		if !isArithmetic(f, user) && (!passesOn || depth == 0 || showsBits(f, user, depth-1)) {
			return true
		}
	}
	return false
}

// isArithmetic reports whether v takes floats as numbers, and may give any NaN.
func isArithmetic(f *ir.Func, v ir.Value) bool {
	switch op := f.Op(v); op {
	case ir.Call:
		switch f.Intrinsic(v) {
		case ir.NotIntrinsic, ir.FAbs, ir.CopySign, ir.ArithmeticFence, ir.SSACopy, ir.IsFPClass:
			return false
		case ir.OtherIntrinsic:
			if !takesNumbers(f, v) {
				return false
			}
		}
		return !analysis.EffectsOf(f, v).Has(analysis.Convergent | analysis.Reads | analysis.Writes)
	case ir.BitCast:
		return false
	default:
		return op.IsBinary() || op.IsCast() || op == ir.FCmp
	}
}

// takesNumbers reports whether a call to one of the target's intrinsics computes floats from
// floats. The others, such as llvm.nvvm.d2i.hi and llvm.nvvm.lohi.i2d, may only move bits.
func takesNumbers(f *ir.Func, call ir.Value) bool {
	isFloat := func(v ir.Value) bool { return f.Kind(f.Scalar(f.Type(v))) == ir.FloatKind }
	return isFloat(call) && slices.ContainsFunc(f.CallArgs(call), isFloat) && !strings.HasPrefix(f.CalledFunction(call).Name(), "llvm.nvvm.move.")
}

// changeOneSign prefers the floating-point instruction, which ptxas folds into its users.
func (s *selector) changeOneSign(change signChange, t ptx.Type, x ptx.Operand) ptx.Operand {
	native, mask := true, ptx.Imm(x.Class, -1<<(x.Class.Bits()-1))
	switch t {
	case ptx.F16, ptx.F16x2:
		native, mask = s.Meets(change.half), ptx.Imm(x.Class, 0x80008000)
	case ptx.BF16, ptx.BF16x2:
		native, mask = s.Meets(ampere), ptx.Imm(x.Class, 0x80008000)
	}
	if !native || change.exact || x.IsImm() {
		return s.changeSignBits(change, x, mask)
	}
	result := s.b.Op(change.name, t, x)
	if p := *s.fact(x); p.origin == fromProduct && p.typ == t && change.name == negation.name {
		p.negated = !p.negated
		s.note(result, p)
	}
	return result
}

func (s *selector) changeSignBits(change signChange, x, mask ptx.Operand) ptx.Operand {
	if change.name == negation.name {
		return s.bitwise(xor, x, mask)
	}
	return s.bitwise(and, x, s.not(mask))
}

// signBit returns the sign bit of the last operand of a float.
func signBit(sh *shape) ptx.Operand { return ptx.Imm(sh.class, 1<<((sh.bits-1)%64)) }

func (s *selector) copySign(t ir.Type, args []ir.Value) []ptx.Operand {
	sh, x, y := s.shape(t), s.of(args[0]), s.of(args[1])
	merge := func(x, y, mask ptx.Operand) ptx.Operand {
		return s.bitwise(or, s.bitwise(and, x, s.not(mask)), s.bitwise(and, y, mask))
	}
	if sh.packs {
		return s.eachWord(sh, x, y, func(x, y ptx.Operand) ptx.Operand { return merge(x, y, ptx.Imm(ptx.R32, 0x80008000)) })
	}
	out := append(s.tuple(len(x))[:0], x...)
	for i := sh.words - 1; i < len(out); i += sh.words {
		if sh.typ == ptx.F32 || sh.typ == ptx.F64 {
			out[i] = s.b.Op("copysign", sh.typ, y[i], x[i])
		} else {
			out[i] = merge(x[i], y[i], signBit(sh))
		}
	}
	return out
}
