package expand

import (
	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/ir"
)

// cell is the integer in memory through which an atomic operation reaches its own bits: those
// bits alone, or the aligned 32-bit word around them.
type cell struct {
	*lower.Builder
	access  ir.Inst // the operation, with the cell's alignment
	address ir.Value
	whole   ir.Type
	part    ir.Type
	shift   ir.Value // where the part lies in a word, or NoValue if it is the whole
}

func cellOf(b *lower.Builder, v ir.Value, inWord bool) cell {
	f := b.F
	c := cell{Builder: b, access: *f.Inst(v), address: f.Pointer(v), part: f.AccessType(v)}
	c.access.Flags &= ir.Volatile
	c.whole = f.IntType(f.Bits(c.part))
	if !inWord {
		return c
	}
	c.whole, c.shift = ir.I32, f.Zero(ir.I32)
	if c.access.Align.Bytes() < 4 {
		index := f.IndexType(f.Type(c.address))
		offset := b.BinaryInt(ir.And, b.Convert(b.Cast(ir.PtrToInt, c.address, index), ir.I32, false), 3)
		c.shift, c.address, c.access.Align = b.Shift(ir.Shl, offset, 3), b.Apply(ir.PtrMask, c.address, f.Int(index, -4)), ir.AlignTo(4)
	}
	return c
}

// get returns the part, given the whole.
func (c *cell) get(whole ir.Value) ir.Value {
	if c.shift != ir.NoValue {
		whole = c.Convert(c.Binary(ir.LShr, whole, c.shift), c.F.IntType(c.F.Bits(c.part)), false)
	}
	return c.Reinterpret(whole, c.part)
}

// place returns the whole that has a part, and zeros around it.
func (c *cell) place(part ir.Value) ir.Value {
	if c.shift == ir.NoValue {
		return c.AsInt(part)
	}
	return c.Binary(ir.Shl, c.Convert(c.AsInt(part), ir.I32, false), c.shift)
}

// others returns the mask of the bits around the part.
func (c *cell) others() ir.Value {
	if c.shift == ir.NoValue {
		return c.F.Zero(c.whole)
	}
	return c.Not(c.place(c.F.Int(c.F.IntType(c.F.Bits(c.part)), -1)))
}

// guess reads the cell without ordering anything, for a first try.
func (c *cell) guess() ir.Value {
	in := c.access
	return c.Emit(ir.Inst{Op: ir.Load, Type: c.whole, Align: in.Align, Order: ir.Monotonic, Scope: in.Scope}, c.address)
}

// swap compares and swaps the cell, and returns what it held.
func (c *cell) swap(expected, desired ir.Value) ir.Value {
	in := c.access
	if in.Op == ir.AtomicRMW { // a failed try is not seen, so it orders nothing
		in.Op, in.RMW, in.FailOrder = ir.CmpXchg, 0, ir.Monotonic
	}
	in.Type = c.F.StructType(c.whole, ir.I1)
	return c.Extract(c.Emit(in, c.address, expected, desired), 0)
}

// swapLoop does an atomicrmw that PTX lacks: it computes the new value, and tries again if the
// old one has changed meanwhile.
func swapLoop(b *lower.Builder, v ir.Value) ir.Value {
	c := cellOf(b, v, !canSwap(b.SM, b.Width(v)))
	others, seen := c.others(), c.guess()
	b.Loop(func() ir.Value {
		expected := seen
		part := updated(b, c.access.RMW, c.get(expected), b.F.Arg(v, 1))
		seen = c.swap(expected, b.Or(b.And(expected, others), c.place(part)))
		return b.Compare(ir.NE, seen, expected)
	}, &seen)
	return c.get(seen)
}

// swapWithinWord does a narrow cmpxchg, and tries again for as long as only its neighbours differ.
func swapWithinWord(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	c := cellOf(b, v, true)
	others, expected, desired := c.others(), c.place(f.Arg(v, 1)), c.place(f.Arg(v, 2))
	around := b.And(c.guess(), others)
	var seen ir.Value
	b.Loop(func() ir.Value {
		assumed := around
		seen = c.swap(b.Or(assumed, expected), b.Or(assumed, desired))
		around = b.And(seen, others)
		return b.Compare(ir.NE, around, assumed)
	}, &around)
	old := c.get(seen)
	return b.Pair(old, b.Compare(ir.EQ, old, f.Arg(v, 1)))
}

// bitwiseWithinWord does a narrow and, or or xor on the word, with an operand that spares the neighbours.
func bitwiseWithinWord(b *lower.Builder, v ir.Value) ir.Value {
	c := cellOf(b, v, true)
	in, operand := c.access, c.place(b.F.Arg(v, 1))
	in.Type = c.whole
	if in.RMW == ir.RMWAnd {
		operand = b.Or(operand, c.others())
	}
	return c.get(b.Emit(in, c.address, operand))
}
