package isel

import (
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/ir"
)

var relations = [...]string{
	ir.FloatOEQ: ".eq", ir.FloatOGT: ".gt", ir.FloatOGE: ".ge", ir.FloatOLT: ".lt", ir.FloatOLE: ".le", ir.FloatONE: ".ne", ir.FloatORD: ".num",
	ir.FloatUEQ: ".equ", ir.FloatUGT: ".gtu", ir.FloatUGE: ".geu", ir.FloatULT: ".ltu", ir.FloatULE: ".leu", ir.FloatUNE: ".neu", ir.FloatUNO: ".nan",
	ir.EQ: ".eq", ir.UGT: ".gt", ir.UGE: ".ge", ir.ULT: ".lt", ir.ULE: ".le",
	ir.NE: ".ne", ir.SGT: ".gt", ir.SGE: ".ge", ir.SLT: ".lt", ir.SLE: ".le",
}

func (s *selector) compareIntegers(pred ir.Predicate, args []ir.Value) []ptx.Operand {
	sh, x, y := s.shapeOf(args[0]), s.of(args[0]), s.of(args[1])
	if t := s.f.Type(args[0]); sh.words > 1 {
		return s.unsupported("icmp", t, s.f.WithScalar(t, ir.I1))
	}
	out := s.tuple(len(x))
	for i := range out {
		out[i] = s.compare(pred, sh.bits, x[i], y[i])
	}
	return out
}

func (s *selector) compare(pred ir.Predicate, width int, x, y ptx.Operand) ptx.Operand {
	switch {
	case width == 1 && pred == ir.NE:
		return s.bitwise(xor, x, y)
	case width == 1 && pred == ir.EQ:
		return s.bitwise(xor, x, s.not(y))
	}
	class, signed := max(classFor(width), ptx.R32), pred.IsSigned()
	// Sign extension keeps the unsigned order too, so it serves wherever it has been done already.
	extension := signed || s.width(x, true) <= width && s.width(x, false) > width
	x, y = s.extend(x, width, extension, class), s.extend(y, width, extension, class)
	if class == ptx.R64 && max(s.width(x, signed), s.width(y, signed)) <= 32 {
		x, y = s.half(x, 0), s.half(y, 0)
	}
	if pred.IsEquality() {
		return s.test(relations[pred], x.Class.Untyped(), x, y)
	}
	return s.test(relations[pred], x.Class.Int(signed), x, y)
}

func (s *selector) compareFloats(pred ir.Predicate, args []ir.Value) []ptx.Operand {
	sh, x, y := s.shapeOf(args[0]), s.of(args[0]), s.of(args[1])
	if t := s.f.Type(args[0]); sh.words > 1 {
		return s.unsupported("fcmp", t, s.f.WithScalar(t, ir.I1))
	}
	out, form := s.tuple(len(x)), s.formFor(sh.typ, comparisons)
	if form.typ >= ptx.F16 && sh.packs && pred != ir.FloatFalse && pred != ir.FloatTrue {
		x, y = s.regroup(x, sh, ptx.R32), s.regroup(y, sh, ptx.R32)
		for i := range x {
			out[2*i], out[2*i+1] = s.testPair(relations[pred], packedType(form.typ), x[i], y[i])
		}
		return out
	}
	for i := range out {
		if pred == ir.FloatFalse || pred == ir.FloatTrue {
			out[i] = ptx.Imm(ptx.Pred, int64(pred))
		} else {
			out[i] = s.b.Compute(ptx.Pred, ptx.Opcode{"setp", relations[pred], form.flush}, form.typ, s.promote(x[i], form), s.promote(y[i], form))
		}
	}
	return out
}

func (s *selector) testPair(relation string, t ptx.Type, x, y ptx.Operand) (low, high ptx.Operand) {
	b := &s.b
	x, y, low, high = b.InReg(x), b.InReg(y), b.NewReg(ptx.Pred), b.NewReg(ptx.Pred)
	b.Put("\tsetp", relation, t.String(), " ")
	b.Def(low)
	b.Put("|")
	b.Def(high)
	b.Uses(t, x, y)
	b.End(ptx.Pure)
	return low, high
}

// choose selects a select.
func (s *selector) choose(t ir.Type, args []ir.Value) []ptx.Operand {
	sh, conditions, x, y := s.shape(t), s.of(args[0]), s.of(args[1]), s.of(args[2])
	if len(conditions) == 1 && s.isPacked(x, sh) && s.isPacked(y, sh) {
		return s.eachWord(sh, x, y, func(x, y ptx.Operand) ptx.Operand { return s.pick(conditions[0], ptx.B32, x, y) })
	}
	out := s.tuple(len(x))
	for i := range out {
		out[i] = s.pick(conditions[i*len(conditions)/len(out)], sh.typ, x[i], y[i])
	}
	return out
}

// pick returns x if a condition holds, and otherwise y. Their type t only matters if it is F32 or F64.
func (s *selector) pick(condition ptx.Operand, t ptx.Type, x, y ptx.Operand) ptx.Operand {
	switch {
	case condition.Is(0):
		return y
	case condition.IsImm() || x == y:
		return x
	case x.Class != ptx.Pred:
	case x.Is(-1):
		return s.bitwise(or, condition, y)
	case y.Is(-1):
		return s.bitwise(or, s.not(condition), x)
	default:
		return s.bitwise(or, s.bitwise(and, condition, x), s.bitwise(and, s.not(condition), y))
	}
	class := max(x.Class, y.Class)
	if x.IsImm() != y.IsImm() && x.Class != y.Class { // a literal suits either class
		class = x.Class
		if x.IsImm() {
			class = y.Class
		}
	}
	x, y = s.fit(x, class), s.fit(y, class)
	if t != ptx.F32 && t != ptx.F64 {
		t = class.Untyped()
	}
	return s.bounded(s.b.Op("selp", t, x, y, condition), max(s.provenWidth(x, false), s.provenWidth(y, false)), false)
}
