package irtext

import (
	"math"

	"github.com/llptx/llptx/ir"
)

// expression reads a constant expression, of any kind that LLVM has had.
func (p *parser) expression() ir.Value {
	at := p.at
	in := ir.Inst{Op: opcode(p.peekWord())}
	if !in.Op.IsComputation() || in.Op == ir.Freeze {
		p.expected("a value")
	}
	p.word()
	in.Flags = p.flags(in.Op)
	if in.Op == ir.ICmp || in.Op == ir.FCmp {
		in.Pred = p.predicate(in.Op)
	}
	var low, high int64
	if in.Op == ir.GEP && p.eatWord("inrange") {
		p.expect('(')
		low = p.signed()
		p.expect(',')
		high = p.signed()
		p.expect(')')
	}
	base := len(p.valueStack)
	p.expressionOperands(&in)
	args := p.valueStack[base:]
	p.valueStack = p.valueStack[:base]
	if !in.Op.IsCast() {
		in.Type = p.expressionType(at, in.Op, args)
	}
	switch {
	case low < high && low >= math.MinInt32 && high <= math.MaxInt32:
		return p.c.InRangeGEP(in, int32(low), int32(high), args...)
	case in.Type == p.c.Type(args[0]) && p.isIdentity(in.Op, args):
		return args[0]
	}
	return p.c.Expr(in, args...)
}

// isIdentity recognises the expressions that only changed the type of a typed pointer.
func (p *parser) isIdentity(op ir.Op, args []ir.Value) bool {
	return op == ir.BitCast || op == ir.GEP && p.c.AllZero(args[1:])
}

// expressionOperands pushes one or more operands on the value stack.
func (p *parser) expressionOperands(in *ir.Inst) {
	p.nest()
	p.expect('(')
	if in.Op == ir.GEP {
		in.Elem = p.typ()
		p.expect(',')
	}
	for first := true; first || p.more(false, ')'); first = false {
		var v ir.Value
		p.eatWord("inrange")
		if !first && isDigit(p.peek()) && (in.Op == ir.ExtractValue || in.Op == ir.InsertValue) {
			v = p.memberIndex()
		} else {
			v = p.typedConstant()
		}
		p.valueStack = append(p.valueStack, v)
		if in.Op.IsCast() {
			p.expectWord("to")
			in.Type = p.valueType()
			p.expect(')')
			break
		}
	}
	p.depth--
}

func (p *parser) memberIndex() ir.Value {
	return p.c.Int(ir.I32, int64(p.number("a member's index", math.MaxInt32)))
}

func (p *parser) expressionType(at int, op ir.Op, args []ir.Value) ir.Type {
	if least, most := op.OperandCounts(); len(args) < least || len(args) > most {
		p.fail(at, syntaxHelp, "%v cannot have %d operands", op, len(args))
	}
	base := len(p.typeStack)
	for _, arg := range args {
		p.typeStack = append(p.typeStack, p.c.Type(arg))
	}
	types := p.typeStack[base:]
	p.typeStack = p.typeStack[:base]
	return p.resultType(at, op, args, types)
}

// resultType returns the type of a computation other than a cast. It checks only what it
// needs for that, and leaves the rest to the verifier.
func (p *parser) resultType(at int, op ir.Op, args []ir.Value, types []ir.Type) ir.Type {
	c, t := p.c, types[0]
	switch op {
	case ir.ICmp, ir.FCmp:
		return c.WithScalar(t, ir.I1)
	case ir.Select:
		return types[1]
	case ir.GEP:
		for _, index := range types[1:] {
			if index > ir.Ptr && c.Kind(t) == ir.PtrKind {
				t = c.WithScalar(index, t)
			}
		}
	case ir.ExtractElement, ir.ShuffleVector:
		if c.Kind(t) != ir.VectorKind || op == ir.ShuffleVector && c.Kind(types[2]) != ir.VectorKind {
			p.fail(at, "use extractvalue for an array or struct", "%v needs vector operands", op)
		}
		t = c.Elem(t)
		if op == ir.ShuffleVector {
			return c.WithScalar(types[2], t)
		}
	case ir.ExtractValue:
		for _, index := range args[1:] {
			i, ok := c.IntValue(index)
			if !ok || !c.IsAggregate(t) || uint64(i) >= uint64(c.Len(t)) {
				p.fail(at, "members are counted from 0", "extractvalue: %s has no member %d", p.typeName(t), i)
			}
			t = c.Member(t, int(i))
		}
	}
	return t
}
