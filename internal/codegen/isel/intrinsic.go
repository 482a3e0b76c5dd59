package isel

import (
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// intrinsic selects a call to one of the target-independent intrinsics that legalisation leaves.
func (s *selector) intrinsic(v ir.Value, callee *ir.Global) []ptx.Operand {
	in, args := s.f.Inst(v), s.f.CallArgs(v)
	switch id := callee.Intrinsic(); id {
	case ir.Abs, ir.SMin, ir.SMax, ir.UMin, ir.UMax, ir.CtPop, ir.Ctlz, ir.Cttz, ir.BitReverse, ir.BSwap, ir.FShl, ir.FShr:
		return s.integerIntrinsic(id, in.Type, args)
	case ir.FAbs:
		return s.changeSign(magnitude, v)
	case ir.CopySign:
		return s.copySign(in.Type, args)
	case ir.ArithmeticFence:
		return s.fenceArithmetic(s.of(args[0]))
	case ir.Sqrt:
		return s.squareRoot(in, args)
	case ir.FMA, ir.FMulAdd:
		return s.fusedMultiplyAdd(in.Type, args)
	case ir.Floor:
		return s.roundToInteger(".rmi", in.Type, args)
	case ir.Ceil:
		return s.roundToInteger(".rpi", in.Type, args)
	case ir.FTrunc:
		return s.roundToInteger(".rzi", in.Type, args)
	case ir.RInt, ir.NearbyInt, ir.RoundEven:
		return s.roundToInteger(".rni", in.Type, args)
	case ir.MinNum, ir.MinimumNum, ir.Minimum:
		return s.extreme("min", id == ir.Minimum, in, args)
	case ir.MaxNum, ir.MaximumNum, ir.Maximum:
		return s.extreme("max", id == ir.Maximum, in, args)
	case ir.Sin, ir.Cos, ir.Exp2, ir.Log2, ir.TanH:
		return s.approximate(id, in.Type, args)
	case ir.FPToSISat, ir.FPToUISat:
		if s.shape(in.Type).bits == 32 && s.shapeOf(args[0]).bits <= 32 { // cvt saturates, and makes 0 of a NaN
			if id == ir.FPToSISat {
				return s.convert(ir.FPToSI, args[0], in.Type)
			}
			return s.convert(ir.FPToUI, args[0], in.Type)
		}
	case ir.Trap:
		s.b.Statement("trap;")
		return nil
	case ir.DebugTrap:
		s.b.Statement("brkpt;")
		return nil
	case ir.StackSave:
		return s.single(s.saveStack(in.Type))
	case ir.StackRestore:
		s.restoreStack(args[0])
		return nil
	case ir.ReadCycleCounter:
		return s.single(s.readState("mov", ptx.U64, ", %clock64;"))
	case ir.ReadSteadyCounter:
		return s.single(s.readState("mov", ptx.U64, ", %globaltimer;"))
	case ir.LifetimeStart, ir.LifetimeEnd, ir.Assume, ir.SideEffect, ir.DoNothing, ir.NoAliasScopeDecl:
		return nil
	}
	s.fail("PTX has no instruction for %s", callee.Name())
	return s.undefined(in.Type)
}

// readState adds an instruction whose result depends on when it runs.
func (s *selector) readState(name string, t ptx.Type, rest string) ptx.Operand {
	b := &s.b
	result := b.NewReg(t.Class())
	b.Put("\t", name, t.String(), " ")
	b.Def(result)
	b.Put(rest)
	b.End(ptx.Kept)
	return result
}

func (s *selector) approximate(id ir.Intrinsic, t ir.Type, args []ir.Value) []ptx.Operand {
	if s.shape(t).bits > 32 {
		return s.unsupported(id.String(), t, t)
	}
	name := id.String()[len("llvm."):]
	switch id {
	case ir.Exp2:
		name = "ex2"
	case ir.Log2:
		name = "lg2"
	case ir.TanH:
		s.require(id.String(), nvvm.Requirement{SM: 75, PTX: 70})
	}
	return s.eachFloat(name, t, wideOnly, args, func(f form, x operands) ptx.Operand {
		if id == ir.TanH {
			f.flush = ""
		}
		return s.compute(name, ".approx", f, x[0])
	})
}

func (s *selector) integerIntrinsic(id ir.Intrinsic, t ir.Type, args []ir.Value) []ptx.Operand {
	sh, x, y := s.shape(t), s.of(args[0]), s.of(args[min(1, len(args)-1)])
	isExtreme := id == ir.SMin || id == ir.SMax || id == ir.UMin || id == ir.UMax
	name, signed := "min", id != ir.UMin && id != ir.UMax
	if id == ir.SMax || id == ir.UMax {
		name = "max"
	}
	class := max(sh.class, ptx.R32)
	switch {
	case sh.words > 1 || !isExtreme && id != ir.Abs && sh.bits != class.Bits():
		return s.unsupported(id.String(), t, t)
	case isExtreme && s.hasPairs(sh, x, y):
		pairs := ptx.U16x2
		if signed {
			pairs = ptx.S16x2
		}
		return s.eachWord(sh, x, y, func(x, y ptx.Operand) ptx.Operand { return s.b.Op(name, pairs, x, y) })
	}
	out := s.tuple(len(x))
	for i := range out {
		switch {
		case isExtreme:
			out[i] = s.b.Op(name, class.Int(signed), s.extend(x[i], sh.bits, signed, class), s.extend(y[i], sh.bits, signed, class))
			out[i] = s.bounded(out[i], sh.bits, signed)
		case id == ir.Abs:
			out[i] = s.b.Op("abs", class.Int(true), s.extend(x[i], sh.bits, true, class))
		case id == ir.FShl || id == ir.FShr:
			out[i] = s.funnelShift(id == ir.FShl, x[i], y[i], s.fit(s.of(args[2])[i], ptx.R32))
		default:
			out[i] = s.bitIntrinsic(id, x[i])
		}
		out[i] = s.fit(out[i], sh.class)
	}
	return out
}

// bitIntrinsic counts or reorders the bits of a whole register.
func (s *selector) bitIntrinsic(id ir.Intrinsic, x ptx.Operand) ptx.Operand {
	count := func(name string, x ptx.Operand) ptx.Operand {
		n := s.bounded(s.b.Compute(ptx.R32, ptx.Opcode{name}, x.Class.Untyped(), x), 7, false)
		return s.extend(n, 32, false, x.Class)
	}
	switch {
	case id == ir.CtPop:
		return count("popc", x)
	case id == ir.Ctlz:
		return count("clz", x)
	case id == ir.Cttz:
		return count("popc", s.bitwise(and, s.not(x), s.add(x, ptx.Imm(x.Class, -1))))
	case id == ir.BitReverse:
		return s.b.Op("brev", x.Class.Untyped(), x)
	case x.Class == ptx.R64:
		return s.pair(s.bitIntrinsic(id, s.half(x, 1)), s.bitIntrinsic(id, s.half(x, 0)))
	}
	return s.b.Op("prmt", ptx.B32, x, imm32(0), imm32(0x0123))
}

// funnelShift shifts two registers as one, and returns the upper half of a left shift or the lower of a right one.
func (s *selector) funnelShift(left bool, high, low, amount ptx.Operand) ptx.Operand {
	name := "shf.r.wrap"
	if left {
		name = "shf.l.wrap"
	}
	if high.Class == ptx.R32 {
		return s.b.Op(name, ptx.B32, low, high, amount)
	}
	// The result comes from three of the four words, and bit 5 of the amount says which.
	words := [4]ptx.Operand{s.half(low, 0), s.half(low, 1), s.half(high, 0), s.half(high, 1)}
	far := s.extract(amount, 5, 1, ptx.Pred)
	var window [3]ptx.Operand
	for i := range window {
		window[i] = s.pick(far, ptx.B32, words[i+btoi(!left)], words[i+btoi(left)])
	}
	return s.pair(s.b.Op(name, ptx.B32, window[0], window[1], amount), s.b.Op(name, ptx.B32, window[1], window[2], amount))
}
