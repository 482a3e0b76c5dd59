package isel

import (
	"math/bits"

	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/ir"
)

// logic is a bitwise instruction.
type logic string

const (
	and logic = "and"
	or  logic = "or"
	xor logic = "xor"
)

// logicOf returns the bitwise instruction that op is, for integers of a width, or "".
func logicOf(op ir.Op, width int) logic {
	switch {
	case op == ir.And || op == ir.Mul && width == 1:
		return and
	case op == ir.Or:
		return or
	case op == ir.Xor || (op == ir.Add || op == ir.Sub) && width == 1:
		return xor
	}
	return ""
}

func (s *selector) integer(v ir.Value, in *ir.Inst, args []ir.Value) []ptx.Operand {
	sh, x, y := s.shape(in.Type), s.of(args[0]), s.of(args[1])
	switch op := logicOf(in.Op, sh.bits); {
	case op != "" && s.isPacked(x, sh) && s.isPacked(y, sh):
		return s.eachWord(sh, x, y, func(x, y ptx.Operand) ptx.Operand { return s.bitwise(op, x, y) })
	case op != "":
		out := s.tuple(len(x))
		for i := range out {
			out[i] = s.bitwise(op, s.fit(x[i], sh.class), s.fit(y[i], sh.class))
		}
		return out
	case sh.words > 1:
		return s.wideArithmetic(in, sh, x, y)
	case in.Op == ir.Add && s.hasPairs(sh, x, y):
		return s.eachWord(sh, x, y, func(x, y ptx.Operand) ptx.Operand { return s.b.Op("add", ptx.S16x2, x, y) })
	}
	out := s.tuple(len(x))
	for i := range out {
		out[i] = s.fit(s.arithmetic(v, in.Op, sh, x[i], y[i]), sh.class)
	}
	return out
}

// hasPairs reports whether two vectors suit the instructions on two 16-bit integers.
func (s *selector) hasPairs(sh *shape, x, y []ptx.Operand) bool {
	return sh.bits == 16 && s.Meets(packedIntegers) && s.isPacked(x, sh) && s.isPacked(y, sh)
}

// eachWord applies op to two vectors 32 bits at a time.
func (s *selector) eachWord(sh *shape, x, y []ptx.Operand, op func(x, y ptx.Operand) ptx.Operand) []ptx.Operand {
	x, y = s.regroup(x, sh, ptx.R32), s.regroup(y, sh, ptx.R32)
	for i := range x {
		x[i] = op(x[i], y[i])
	}
	return s.ungroup(s.tuple(sh.parts), x, sh)
}

// arithmetic selects one lane of the instruction v.
func (s *selector) arithmetic(v ir.Value, op ir.Op, sh *shape, x, y ptx.Operand) ptx.Operand {
	class := max(sh.class, ptx.R32)
	switch op {
	case ir.Add:
		return s.add(s.fit(x, class), s.fit(y, class))
	case ir.Sub:
		return s.subtract(s.fit(x, class), s.fit(y, class))
	case ir.Mul:
		return s.multiply(s.fit(x, class), s.fit(y, class), s.soleUser(v) != ir.NoValue)
	case ir.Shl, ir.LShr, ir.AShr:
		return s.shift(op, sh.bits, x, y, s.soleUser(v) != ir.NoValue)
	}
	signed := op == ir.SDiv || op == ir.SRem
	return s.divide(op.String()[1:], signed, s.extend(x, sh.bits, signed, class), s.extend(y, sh.bits, signed, class))
}

// divide works in the narrowest class that holds its operands, since each is far quicker than the next.
func (s *selector) divide(name string, signed bool, x, y ptx.Operand) ptx.Operand {
	width := max(s.width(x, signed)+btoi(signed), s.width(y, signed)) // a signed quotient can need one more bit
	class, narrow := x.Class, min(x.Class, ptx.ClassFor(width))
	if y = s.fit(y, narrow); y.Is(0) { // ptxas refuses the literal
		y = s.b.InReg(y)
	}
	return s.extend(s.b.Op(name, narrow.Int(signed), s.fit(x, narrow), y), narrow.Bits(), signed, class)
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (s *selector) shift(op ir.Op, width int, x, amount ptx.Operand, fusible bool) ptx.Operand {
	class, signed := max(classFor(width), ptx.R32), op == ir.AShr
	amount = s.extend(s.fit(amount, min(amount.Class, ptx.R32)), min(width, 32), false, ptx.R32)
	if op == ir.Shl {
		x = s.fit(x, class)
	} else {
		x = s.extend(x, width, signed, class)
	}
	switch n := amount.Uint(); {
	case !amount.IsImm() && op == ir.Shl:
		return s.b.Op("shl", class.Untyped(), x, amount)
	case !amount.IsImm():
		return s.b.Op("shr", class.Int(signed), x, amount)
	case n >= uint64(width):
		return ptx.Undef(class)
	case op == ir.Shl:
		return s.multiply(x, ptx.Imm(class, 1<<n), fusible)
	default:
		return s.shiftRight(x, int(n), signed)
	}
}

func (s *selector) bitwise(op logic, x, y ptx.Operand) ptx.Operand {
	if x.IsImm() {
		x, y = y, x
	}
	switch {
	case y.Is(0) && op != and, y.Is(-1) && op == and:
		return x
	case y.Is(0), y.Is(-1) && op == or:
		return ptx.Imm(x.Class, y.Imm)
	case x.IsImm() && op == and:
		return ptx.Imm(x.Class, x.Imm&y.Imm)
	case x.IsImm() && op == or:
		return ptx.Imm(x.Class, x.Imm|y.Imm)
	case x.IsImm():
		return ptx.Imm(x.Class, x.Imm^y.Imm)
	case y.Is(-1):
		return s.b.Op("not", x.Class.Untyped(), x)
	}
	width := max(s.provenWidth(x, false), s.provenWidth(y, false))
	if op == and {
		width = min(s.provenWidth(x, false), s.provenWidth(y, false))
	}
	return s.bounded(s.b.Op(string(op), x.Class.Untyped(), x, y), width, false)
}

func (s *selector) not(x ptx.Operand) ptx.Operand { return s.bitwise(xor, x, ptx.Imm(x.Class, -1)) }

func (s *selector) add(x, y ptx.Operand) ptx.Operand {
	if x.IsImm() || s.isFusible(y) {
		x, y = y, x
	}
	switch {
	case x.Is(0):
		return y
	case y.Is(0):
		return x
	case x.IsImm():
		return ptx.Imm(x.Class, x.Imm+y.Imm)
	case s.isFusible(x):
		p := s.fact(x)
		return s.b.Compute(x.Class, ptx.Opcode{"mad", productPart(x.Class, p.typ)}, p.typ, p.a, p.b, y)
	case y.IsImm():
		return s.offset(x, y.Imm)
	}
	return s.b.Op("add", x.Class.Int(true), x, y)
}

// isFusible reports whether o is an integer product that only the sum at hand uses.
func (s *selector) isFusible(o ptx.Operand) bool {
	p := s.fact(o)
	return p.origin == fromProduct && p.typ < ptx.F32 && p.label == s.label
}

func productPart(result ptx.Class, operands ptx.Type) string {
	if result == operands.Class() {
		return ".lo"
	}
	return ".wide"
}

func (s *selector) subtract(x, y ptx.Operand) ptx.Operand {
	switch {
	case y.IsImm():
		return s.add(x, ptx.Imm(y.Class, -y.Imm))
	case x.Is(0):
		return s.b.Op("neg", y.Class.Int(true), y)
	}
	return s.b.Op("sub", x.Class.Int(true), x, y)
}

// multiply uses mul.wide where both factors are extensions of 32 bits. A fusible product may become
// part of a mad, but a scaled index never of mad.wide, from which ptxas makes worse code than from the two.
func (s *selector) multiply(x, y ptx.Operand, fusible bool) ptx.Operand {
	if x.IsImm() {
		x, y = y, x
	}
	class, t := x.Class, x.Class.Int(true)
	switch {
	case x.IsImm() || y.Is(0):
		return ptx.Imm(class, x.Imm*y.Imm)
	case y.Is(1):
		return x
	case class == ptx.R64 && max(s.width(x, false), s.width(y, false)) <= 32:
		x, y, t, fusible = s.half(x, 0), s.half(y, 0), ptx.U32, fusible && s.MadWide && !y.IsImm()
	case class == ptx.R64 && max(s.width(x, true), s.width(y, true)) <= 32:
		x, y, t, fusible = s.half(x, 0), s.half(y, 0), ptx.S32, fusible && s.MadWide && !y.IsImm()
	case y.IsImm() && bits.OnesCount64(y.Uint()) == 1:
		return s.shiftLeft(x, bits.TrailingZeros64(y.Uint()))
	}
	product := s.b.Compute(class, ptx.Opcode{"mul", productPart(class, t)}, t, x, y)
	if fusible {
		s.note(product, fact{origin: fromProduct, a: x, b: y, typ: t, label: s.label})
	}
	return product
}

// resize selects the casts that cut or extend integers and addresses.
func (s *selector) resize(in *ir.Inst, arg ir.Value) []ptx.Operand {
	from, to, x := s.shapeOf(arg), s.shape(in.Type), s.of(arg)
	if from.bits == to.bits {
		return x
	}
	out := s.tuple(to.parts)
	for lane := range to.lanes {
		s.resizeLane(out[lane*to.words:][:to.words], to, x[lane*from.words:][:from.words], from, in.Op == ir.SExt)
	}
	if in.Flags.Has(ir.NonNegative) && from.bits == 32 && to.bits == 64 {
		for _, o := range out {
			if f := *s.fact(o); f.origin == fromExtension && f.unsignedBits == 32 {
				f.unsignedBits, f.promised = 31, true
				s.note(o, f)
			}
		}
	}
	return out
}

func (s *selector) resizeLane(out []ptx.Operand, to *shape, x []ptx.Operand, from *shape, signed bool) {
	last := copy(out, x) - 1
	if to.bits < from.bits {
		if to.class == ptx.Pred || out[last].Class > to.class {
			out[last] = s.fit(out[last], to.class)
		}
		return
	}
	out[last] = s.extend(x[last], from.partBits(last), signed, to.class)
	if last+1 == len(out) {
		return
	}
	fill := ptx.Imm(ptx.R64, 0)
	if signed {
		fill = s.shiftRight(out[last], 63, true)
	}
	for i := last + 1; i < len(out); i++ {
		out[i] = fill
	}
}
