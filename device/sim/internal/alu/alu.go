// Package alu gives the meaning of the PTX instructions that only compute:
// those whose results depend on nothing but their operands.
//
// Every value is a uint64. An operation ignores the bits of an input above the
// width of its type, and may leave anything in those of its result, unless the
// PTX ISA says how the result extends. A predicate is the lowest bit.
package alu

import (
	"github.com/llptx/llptx/device/internal/ptx"
	"github.com/llptx/llptx/device/sim/internal/ieee"
)

// A Lanes computes d[i] from a[i], b[i] and c[i] for every i in d.
type Lanes func(d, a, b, c []uint64)

// Inputs holds one thread's operands, followed by its carry flag if the operation reads that.
type Inputs [5]uint64

// An Op is the meaning of one instruction.
type Op struct {
	// Types are those of the source operands.
	Types []ptx.Type
	// Lanes computes the first result. It is nil if that needs General.
	Lanes Lanes
	// General, if not nil, computes both results for one thread. The second is
	// the q of a destination p|q, or the carry flag.
	General func(in Inputs) (first, second uint64)

	ReadsCarry, WritesCarry bool
}

// Valid reports whether o is an operation at all.
func (o Op) Valid() bool { return o.Lanes != nil || o.General != nil }

// A scalar computes one thread's result.
type scalar = func(a, b, c uint64) uint64

// Each applies f to every lane. It is small enough to inline, so a function
// literal becomes the body of the loop.
func Each(f func(a, b, c uint64) uint64) Lanes {
	return func(d, a, b, c []uint64) {
		a, b, c = a[:len(d)], b[:len(d)], c[:len(d)]
		for i := range d {
			d[i] = f(a[i], b[i], c[i])
		}
	}
}

// Decode consumes the modifiers that it understands and returns the meaning of
// an instruction with that many source operands. The result is not Valid if
// the instruction is not of this package's kind.
func Decode(o *ptx.Opcode, sources int) Op {
	t := o.Type()
	if t == 0 {
		return Op{}
	}
	switch o.Name {
	case "cvt":
		return convert(o, t, o.Type())
	case "setp":
		return setPredicate(o, t)
	case "set":
		return set(o, t, o.Type())
	case "selp":
		return op(Each(func(a, b, p uint64) uint64 { return b ^ (a^b)&-(p&1) }), t, t, ptx.Pred)
	case "slct":
		return selectBySign(o, t, o.Type())
	}
	if t.Float() {
		return floating(o, t, sources)
	}
	if result := bitwise(o, t); result.Valid() {
		return result
	}
	return integer(o, t)
}

func op(lanes Lanes, types ...ptx.Type) Op { return Op{Types: types, Lanes: lanes} }

// elementwise applies f to values of type t, or to both halves of packed ones.
func elementwise(t ptx.Type, sources int, f scalar) Op {
	return op(Each(bothHalves(t, f)), []ptx.Type{t, t, t}[:sources]...)
}

func bothHalves(t ptx.Type, f scalar) scalar {
	if !t.Packed() {
		return f
	}
	half := t.Bits() / 2
	return func(a, b, c uint64) uint64 { return join(f(a, b, c), f(a>>half, b>>half, c>>half), half) }
}

// join puts high above the low n bits of low.
func join(low, high uint64, n uint) uint64 { return low&ones(n) | high<<n }

// ones returns the low n bits.
func ones(n uint) uint64 { return 1<<n - 1 }

// Bit returns 1 for true and 0 for false.
func Bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// An Int reads the low bits of a value as an integer of some type.
type Int struct{ mask, sign uint64 }

// IntOf returns the Int for t. It reads a float as its unsigned bits.
func IntOf(t ptx.Type) Int { return intOf(t.Bits(), t.Signed()) }

func intOf(width uint, signed bool) Int { return Int{ones(width), Bit(signed) << (width - 1)} }

// Extend returns x extended to 64 bits.
func (n Int) Extend(x uint64) uint64 { return n.order(x) - n.sign }

// less reports whether a < b.
func (n Int) less(a, b uint64) bool { return n.order(a) < n.order(b) }

// order maps the type's values, in order, to unsigned numbers.
func (n Int) order(x uint64) uint64 { return x&n.mask ^ n.sign }

func (n Int) negative(x uint64) bool { return x&n.sign != 0 }
func (n Int) least() uint64          { return -n.sign }
func (n Int) greatest() uint64       { return n.mask - n.sign }

// clamp returns the value of the type that is nearest to x, which is of type from.
func (n Int) clamp(x uint64, from Int) uint64 {
	if from.negative(x) {
		return uint64(max(int64(from.Extend(x)), int64(n.least())))
	}
	return min(from.Extend(x), n.greatest())
}

// Combine returns the function that an atomic or a reduction applies to the old
// value and its operand, or nil if there is none of that name.
func Combine(o *ptx.Opcode, name string, t ptx.Type) func(a, b, _ uint64) uint64 {
	if t.Float() {
		if compute, _ := arithmetic(o, name, formatOf(t), ieee.NearestEven, 2); compute != nil {
			return bothHalves(t, compute)
		}
		return nil
	}
	n := IntOf(t)
	switch name {
	case "add":
		return add
	case "and":
		return and
	case "or":
		return or
	case "xor":
		return xor
	case "min", "max":
		wantLess := name == "min"
		return func(a, b, _ uint64) uint64 { return choose(n.less(a, b) == wantLess, a, b) }
	case "inc":
		return func(a, b, _ uint64) uint64 { return choose(n.less(a, b), a+1, 0) }
	case "dec":
		return func(a, b, _ uint64) uint64 { return choose(n.Extend(a) == 0 || n.less(b, a), b, a-1) }
	}
	return nil
}

func add(a, b, _ uint64) uint64 { return a + b }
func and(a, b, _ uint64) uint64 { return a & b }
func or(a, b, _ uint64) uint64  { return a | b }
func xor(a, b, _ uint64) uint64 { return a ^ b }

func choose(condition bool, a, b uint64) uint64 {
	if condition {
		return a
	}
	return b
}
