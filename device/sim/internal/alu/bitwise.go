package alu

import (
	"math/bits"

	"github.com/llptx/llptx/device/internal/ptx"
)

func bitwise(o *ptx.Opcode, t ptx.Type) Op {
	const u32 = ptx.U32
	n, width := IntOf(t), t.Bits()
	switch o.Name {
	case "and":
		return op(Each(and), t, t)
	case "or":
		return op(Each(or), t, t)
	case "xor":
		return op(Each(xor), t, t)
	case "not":
		return op(Each(func(a, _, _ uint64) uint64 { return ^a }), t)
	case "cnot":
		return op(Each(func(a, _, _ uint64) uint64 { return Bit(a&n.mask == 0) }), t)
	case "lop3":
		return lookUpTable(o)
	// Go's shifts, like PTX's, treat an amount past the width as the width.
	case "shl":
		return op(Each(func(a, b, _ uint64) uint64 { return a << uint32(b) }), t, u32)
	case "shr":
		if t.Signed() {
			return op(Each(func(a, b, _ uint64) uint64 { return uint64(int64(n.Extend(a)) >> uint32(b)) }), t, u32)
		}
		return op(Each(func(a, b, _ uint64) uint64 { return a & n.mask >> uint32(b) }), t, u32)
	case "shf":
		left, amount := o.OneOf("l", "r") == "l", amountMode(o)
		return op(Each(func(a, b, c uint64) uint64 {
			return choose(left, join(a, b, 32)<<amount(c)>>32, join(a, b, 32)>>amount(c))
		}), t, t, u32)
	case "popc":
		return op(Each(func(a, _, _ uint64) uint64 { return uint64(bits.OnesCount64(a & n.mask)) }), t)
	case "clz":
		return op(Each(func(a, _, _ uint64) uint64 { return uint64(int(width) - bits.Len64(a&n.mask)) }), t)
	case "brev":
		return op(Each(func(a, _, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - width) }), t)
	case "bfind":
		asShift := o.Has("shiftamt")
		return op(Each(func(a, _, _ uint64) uint64 {
			length := uint64(bits.Len64(choose(n.negative(a), ^a, a) & n.mask))
			return choose(asShift && length > 0, uint64(width)-length, length-1)
		}), t)
	case "bfe":
		return op(Each(func(a, b, c uint64) uint64 { return extractField(n, a, uint(uint8(b)), uint(uint8(c))) }), t, u32, u32)
	case "bfi":
		return Op{Types: []ptx.Type{t, t, u32, u32}, General: func(in Inputs) (uint64, uint64) {
			position := uint8(in[2])
			field := ones(uint(uint8(in[3]))) << position
			return in[1]&^field | in[0]<<position&field, 0
		}}
	case "bmsk":
		amount := amountMode(o)
		return op(Each(func(a, b, _ uint64) uint64 { return ones(amount(b)) << amount(a) }), u32, u32)
	case "szext":
		amount := amountMode(o)
		return op(Each(func(a, b, _ uint64) uint64 { return extractField(n, a, 0, amount(b)) }), t, u32)
	case "fns":
		return op(Each(findNthSet), t, u32, ptx.S32)
	case "prmt":
		return permute(o)
	}
	return Op{}
}

// amountMode returns the function that limits a number of bits under .clamp or .wrap.
func amountMode(o *ptx.Opcode) func(uint64) uint {
	if o.OneOf("clamp", "wrap") == "clamp" {
		return func(x uint64) uint { return uint(min(uint32(x), 32)) }
	}
	return func(x uint64) uint { return uint(x & 31) }
}

// extractField returns length bits of a from position on, extended as a's type is.
func extractField(n Int, a uint64, position, length uint) uint64 {
	if length == 0 {
		return 0
	}
	a = n.Extend(a)
	return intOf(min(length, 64), n.sign != 0).Extend(choose(n.negative(a), ^(^a >> position), a>>position))
}

func findNthSet(mask, base, offset uint64) uint64 {
	position, count, direction := uint32(base), int64(int32(offset)), uint32(1)
	if count == 0 {
		return choose(mask>>position&1 != 0, base, ones(32))
	}
	if count < 0 {
		count, direction = -count, -direction
	}
	for ; position < 32; position += direction {
		if count -= int64(mask >> position & 1); count == 0 {
			return uint64(position)
		}
	}
	return ones(32)
}

func lookUpTable(o *ptx.Opcode) Op {
	types := []ptx.Type{ptx.B32, ptx.B32, ptx.B32, ptx.U32}
	combine := booleanOperator(o, &types)
	return Op{Types: types, General: func(in Inputs) (d, p uint64) {
		for row := range uint64(8) {
			// x ^ (bit - 1) has ones where x equals bit.
			d |= -(in[3] >> row & 1) & (in[0] ^ (row>>2 - 1)) & (in[1] ^ (row>>1&1 - 1)) & (in[2] ^ (row&1 - 1))
		}
		return d, combine(Bit(uint32(d) != 0), in[4], 0)
	}}
}

// Each special mode of prmt picks one of four ordinary selectors.
var permuteModes = [...]struct {
	name      string
	selectors [4]uint64
}{
	{"f4e", [4]uint64{0x3210, 0x4321, 0x5432, 0x6543}},
	{"b4e", [4]uint64{0x5670, 0x6701, 0x7012, 0x0123}},
	{"rc8", [4]uint64{0x0000, 0x1111, 0x2222, 0x3333}},
	{"ecl", [4]uint64{0x3210, 0x3211, 0x3222, 0x3333}},
	{"ecr", [4]uint64{0x0000, 0x1110, 0x2210, 0x3210}},
	{"rc16", [4]uint64{0x1010, 0x3232, 0x1010, 0x3232}},
}

func permute(o *ptx.Opcode) Op {
	var selectors []uint64
	for _, mode := range permuteModes {
		if o.Has(mode.name) {
			selectors = mode.selectors[:]
		}
	}
	return op(Each(func(a, b, selector uint64) (d uint64) {
		if selectors != nil {
			selector = selectors[selector&3]
		}
		for i := range 4 {
			nibble := selector >> (4 * i)
			picked := int8(join(a, b, 32) >> (nibble & 7 * 8))
			if nibble&8 != 0 {
				picked >>= 7
			}
			d |= uint64(uint8(picked)) << (8 * i)
		}
		return d
	}), ptx.B32, ptx.B32, ptx.B32)
}
