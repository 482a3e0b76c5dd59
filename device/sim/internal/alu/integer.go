package alu

import (
	"math/bits"

	"github.com/llptx/llptx/device/internal/ptx"
)

func integer(o *ptx.Opcode, t ptx.Type) Op {
	n := IntOf(t.Elem())
	switch o.Name {
	case "add", "sub", "addc", "subc":
		return addition(o, t)
	case "mul", "mad", "madc", "mul24", "mad24":
		return multiplication(o, t)
	case "div", "rem":
		return op(Each(division(n, o.Name == "rem")), t, t)
	case "neg":
		return op(Each(func(a, _, _ uint64) uint64 { return -a }), t)
	case "abs":
		return op(Each(func(a, _, _ uint64) uint64 { return choose(n.negative(a), -a, a) }), t)
	case "sad":
		return op(Each(func(a, b, c uint64) uint64 { return c + choose(n.less(a, b), b-a, a-b) }), t, t, t)
	case "min", "max":
		pick := Combine(o, o.Name, t.Elem())
		if !o.Has("relu") {
			return elementwise(t, 2, pick)
		}
		return elementwise(t, 2, func(a, b, _ uint64) uint64 {
			r := pick(a, b, 0)
			return choose(n.negative(r), 0, r)
		})
	case "dp4a":
		return dotProduct(t, o.Type(), 4, 0)
	case "dp2a":
		return dotProduct(t, o.Type(), 2, 16*uint(Bit(o.OneOf("lo", "hi") == "hi")))
	}
	return Op{}
}

func addition(o *ptx.Opcode, t ptx.Type) Op {
	n := IntOf(t)
	subtract := o.Name == "sub" || o.Name == "subc"
	switch carryIn, carryOut := o.Name == "addc" || o.Name == "subc", o.Has("cc"); {
	case carryIn || carryOut:
		return carrying(n, subtract, carryIn, carryOut, func(in Inputs) (uint64, uint64) { return in[0], in[1] }, t, t)
	case t == ptx.S32 && o.Has("sat"):
		return op(Each(func(a, b, _ uint64) uint64 {
			return saturate32(n.Extend(a) + choose(subtract, -n.Extend(b), n.Extend(b)))
		}), t, t)
	case t.Packed() && subtract:
		return Op{}
	case t.Packed():
		return elementwise(t, 2, add)
	case subtract:
		return op(Each(func(a, b, _ uint64) uint64 { return a - b }), t, t)
	}
	return op(Each(add), t, t)
}

func saturate32(x uint64) uint64 { return IntOf(ptx.S32).clamp(x, IntOf(ptx.S64)) }

// carrying adds or subtracts two terms as one link of an extended-precision chain.
func carrying(n Int, subtract, carryIn, carryOut bool, terms func(Inputs) (a, b uint64), types ...ptx.Type) Op {
	return Op{Types: types, ReadsCarry: carryIn, WritesCarry: carryOut, General: func(in Inputs) (uint64, uint64) {
		a, b := terms(in)
		link := bits.Add64
		if subtract {
			link = bits.Sub64
		}
		r, carry := link(a&n.mask, b&n.mask, in[len(types)]&Bit(carryIn))
		return r, carry | Bit(r > n.mask)
	}}
}

func multiplication(o *ptx.Opcode, t ptx.Type) Op {
	n, width := IntOf(t), t.Bits()
	part := o.OneOf("lo", "hi", "wide")
	types := []ptx.Type{t, t, t}
	if o.Name == "mul24" || o.Name == "mad24" {
		n, width = intOf(24, t.Signed()), 16
	}
	product := func(a, b, _ uint64) uint64 { return n.Extend(a) * n.Extend(b) }
	switch {
	case part == "" || t.Packed():
		return Op{}
	case o.Name == "mul" && part != "hi":
		return op(Each(func(a, b, _ uint64) uint64 { return n.Extend(a) * n.Extend(b) }), t, t)
	case part == "hi" && width < 64:
		product = func(a, b, _ uint64) uint64 { return uint64(int64(n.Extend(a)*n.Extend(b)) >> width) }
	case part == "hi":
		product = func(a, b, _ uint64) uint64 {
			high, _ := bits.Mul64(a, b)
			return high - choose(n.negative(a), b, 0) - choose(n.negative(b), a, 0)
		}
	}
	switch carryIn, carryOut := o.Name == "madc", o.Has("cc"); {
	case o.Name == "mul" || o.Name == "mul24":
		return op(Each(product), t, t)
	case carryIn || carryOut:
		return carrying(n, false, carryIn, carryOut, func(in Inputs) (uint64, uint64) { return product(in[0], in[1], 0), in[2] }, types...)
	case t == ptx.S32 && part == "hi" && o.Has("sat"):
		return op(Each(func(a, b, c uint64) uint64 { return saturate32(product(a, b, 0) + IntOf(t).Extend(c)) }), types...)
	case o.Name == "mad" && part == "lo":
		return op(Each(func(a, b, c uint64) uint64 { return a*b + c }), types...)
	}
	return op(Each(func(a, b, c uint64) uint64 { return product(a, b, 0) + c }), types...)
}

// division truncates. The ISA leaves division by zero to the machine; here it gives all ones.
func division(n Int, remainder bool) scalar {
	return func(a, b, _ uint64) uint64 {
		a, b = n.Extend(a), n.Extend(b)
		var quotient uint64
		switch {
		case b == 0:
			return ones(64)
		case n.sign != 0:
			quotient = uint64(int64(a) / int64(b))
		default:
			quotient = a / b
		}
		return choose(remainder, a-quotient*b, quotient)
	}
}

// dotProduct multiplies the n fields of a with n bytes of b, from bit first on, and adds c.
func dotProduct(ta, tb ptx.Type, n, first uint) Op {
	field, octet := intOf(32/n, ta.Signed()), intOf(8, tb.Signed())
	return op(Each(func(a, b, c uint64) uint64 {
		for i := range n {
			c += field.Extend(a>>(32/n*i)) * octet.Extend(b>>(first+8*i))
		}
		return c
	}), ta, tb, ptx.U32)
}
