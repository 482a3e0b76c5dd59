package ptx

import (
	"math"
	"strconv"
	"strings"
)

// Immediate returns the bits of a constant that is used as type t.
func (o Operand) Immediate(t Type) uint64 {
	var x float64
	switch {
	case o.Kind == Single && t == F64:
		x = float64(math.Float32frombits(uint32(o.Bits)))
	case o.Kind == Double && t.Size() == 4:
		x = math.Float64frombits(o.Bits)
	case o.Kind == Integer && (t == F32 || t == F64):
		x = float64(int64(o.Bits))
	case o.Kind == Integer && t == Pred:
		return min(o.Bits, 1)
	default:
		return o.Bits
	}
	if t == F64 {
		return math.Float64bits(x)
	}
	return uint64(math.Float32bits(float32(x)))
}

func (p *parser) operands(closer string) []Operand {
	p.enter()
	defer p.leave()
	list := make([]Operand, 0, 3)
	p.listUntil(closer, func() { list = append(list, p.operand()) })
	return list
}

func (p *parser) operand() (o Operand) {
	switch {
	case p.accept("["):
		o = Operand{Kind: Address, Elems: p.operands("]")}
	case p.accept("{"):
		o = Operand{Kind: Vector, Elems: p.operands("}")}
	case p.accept("("):
		// Parentheses hold either a call's arguments or the start of a constant expression.
		o = Operand{Kind: List, Elems: p.operands(")")}
		if len(o.Elems) == 1 && precedence(p.text) > 0 {
			o = p.binary(o.Elems[0], 1)
		}
	default:
		o = p.expression()
	}
	if p.accept("|") {
		o = Operand{Kind: Pair, Elems: []Operand{o, {Name: p.name()}}}
	}
	return o
}

// count reads an integer from 0 to limit.
func (p *parser) count(limit int64) int64 {
	o := p.expression()
	if o.Kind != Integer || o.Bits > uint64(limit) {
		p.fail("expected an integer from 0 to %d", limit)
	}
	return int64(o.Bits)
}

// expression reads a constant, or a symbol with an offset.
func (p *parser) expression() Operand { return p.binary(p.unary(), 1) }

func precedence(operator string) int {
	switch operator {
	case "|":
		return 1
	case "^":
		return 2
	case "&":
		return 3
	case "<<", ">>":
		return 4
	case "+", "-":
		return 5
	case "*", "/", "%":
		return 6
	}
	return 0
}

func (p *parser) binary(x Operand, lowest int) Operand {
	for {
		level := precedence(p.text)
		if level < lowest || x.Kind == Symbol && p.text == "|" {
			return x
		}
		operator := p.next()
		y := p.binary(p.unary(), level+1)
		offset := x.Kind == Symbol && (operator == "+" || operator == "-")
		if y.Kind != Integer || x.Kind != Integer && !offset {
			p.fail("the operands of %s must be integer constants", operator)
		}
		x.Bits = uint64(p.fold(operator, int64(x.Bits), int64(y.Bits)))
	}
}

func (p *parser) fold(operator string, x, y int64) int64 {
	switch operator {
	case "|":
		return x | y
	case "^":
		return x ^ y
	case "&":
		return x & y
	case "<<":
		return x << uint32(y)
	case ">>":
		return x >> uint32(y)
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	}
	if y == 0 {
		p.fail("division by zero")
	}
	if operator == "/" {
		return x / y
	}
	return int64(uint64(x) % uint64(y))
}

func (p *parser) unary() Operand {
	switch {
	case p.accept("WARP_SZ"):
		return Operand{Kind: Integer, Bits: 32}
	case p.kind == word:
		return Operand{Name: p.next()}
	case p.kind == number:
		o := p.literal(p.text)
		p.next()
		return o
	case p.kind != punctuation || !strings.Contains("(+-~!", p.text):
		p.expected("an operand")
	}
	p.enter()
	defer p.leave()
	if p.accept("(") {
		o := p.expression()
		p.expect(")")
		return o
	}
	operator := p.next()
	o := p.unary()
	switch {
	case operator == "+":
	case operator == "!" && o.Kind == Symbol:
		o.Negated = !o.Negated
	case operator == "!" && o.Kind == Integer:
		o.Bits = 1 - min(o.Bits, 1)
	case operator == "~" && o.Kind == Integer:
		o.Bits = ^o.Bits
	case operator == "-" && o.Kind == Integer:
		o.Bits = -o.Bits
	case operator == "-" && o.Kind == Single:
		o.Bits ^= 1 << 31
	case operator == "-" && o.Kind == Double:
		o.Bits ^= 1 << 63
	default:
		p.fail("the operand of %s must be a constant", operator)
	}
	return o
}

func (p *parser) literal(text string) Operand {
	o := Operand{Kind: Integer}
	var err error
	switch prefix := strings.ToLower(text[:min(2, len(text))]); {
	case prefix == "0f" && len(text) == 10:
		o.Kind = Single
		o.Bits, err = strconv.ParseUint(text[2:], 16, 32)
	case prefix == "0d" && len(text) == 18:
		o.Kind = Double
		o.Bits, err = strconv.ParseUint(text[2:], 16, 64)
	case prefix != "0x" && strings.ContainsAny(text, ".eE"):
		var x float64
		x, err = strconv.ParseFloat(text, 64)
		o.Kind, o.Bits = Double, math.Float64bits(x)
	default:
		o.Bits, err = strconv.ParseUint(strings.TrimSuffix(text, "U"), 0, 64)
	}
	if err != nil {
		p.fail("%.40q is not a valid number", text)
	}
	return o
}
