package sim

import (
	"github.com/llptx/llptx/device/internal/ptx"
	"github.com/llptx/llptx/device/sim/internal/alu"
)

// remaining returns the number of operands not yet taken.
func (d *decoder) remaining() int { return len(d.stmt.Operands) - d.next }

func (d *decoder) take() ptx.Operand {
	if d.remaining() == 0 {
		d.fail("%s has too few operands", d.stmt.Name)
	}
	d.next++
	return d.stmt.Operands[d.next-1]
}

// source takes an operand that is read as type t.
func (d *decoder) source(t ptx.Type) reg { return d.value(d.take(), t) }

// optionalSource is source, or a constant if there are no more operands.
func (d *decoder) optionalSource(t ptx.Type, otherwise uint64) reg {
	if d.remaining() == 0 {
		return d.immediate(otherwise)
	}
	return d.source(t)
}

// destination takes an operand that is written.
func (d *decoder) destination() reg { return d.target(d.take()) }

// destinations takes an operand d or d|p.
func (d *decoder) destinations() (first, second reg) {
	o := d.take()
	if o.Kind == ptx.Pair {
		return d.target(o.Elems[0]), d.target(o.Elems[1])
	}
	return d.target(o), sink
}

func (d *decoder) target(o ptx.Operand) reg {
	if o.Name == "_" {
		return sink
	}
	return d.register(o.Name).reg
}

func (d *decoder) immediate(bits uint64) reg { return d.program.constant(bits, absolute) }

// temp returns a register that is free until the next instruction.
func (d *decoder) temp() reg {
	if d.inUse == len(d.temps) {
		d.temps = append(d.temps, d.newRegisters(1))
	}
	d.inUse++
	return d.temps[d.inUse-1]
}

// value returns a register that holds o, and emits any steps needed to make it so.
func (d *decoder) value(o ptx.Operand, t ptx.Type) reg {
	switch o.Kind {
	case ptx.Integer, ptx.Single, ptx.Double:
		return d.immediate(o.Immediate(t))
	case ptx.List, ptx.Vector:
		if len(o.Elems) == 1 {
			return d.value(o.Elems[0], t)
		}
	case ptx.Symbol:
		r, offset := d.named(o.Name)
		if offset += o.Bits; offset != 0 {
			return d.derive(addLanes, r, d.immediate(offset))
		}
		if o.Negated {
			return d.derive(alu.Each(func(a, _, _ uint64) uint64 { return ^a }), r, zero)
		}
		return r
	}
	d.fail("%s needs a register or a constant here", d.stmt.Name)
	return zero
}

func (d *decoder) derive(lanes alu.Lanes, a, b reg) reg {
	r := d.temp()
	d.compute(lanes, r, a, b, zero)
	return r
}

// named returns the value of a register, or the address of a variable or a
// function, as a register plus an offset.
func (d *decoder) named(name string) (reg, uint64) {
	if s, ok := d.lookUp(name); ok {
		return s.reg, s.offset
	}
	if i, ok := d.program.module.funcIndex[name]; ok {
		return d.immediate(functionAddress(i)), 0
	}
	switch name {
	case "%reserved_smem_offset_begin", "%reserved_smem_offset_0", "%reserved_smem_offset_1":
		return d.static(d.program.reservedShared()).reg, 0
	case "%reserved_smem_offset_end", "%reserved_smem_offset_cap":
		return d.static(d.program.reservedShared()).reg, reservedSharedBytes
	}
	read := specialRegister(name)
	if read == nil {
		d.fail("%s is not declared, nor a special register that the CPU executor supports", name)
	}
	r := d.temp()
	d.effect(func(w *warp, _ mask) { read(w, w.row(r)) })
	return r, 0
}

// vectorShape consumes the instruction's .vN and its type.
func (d *decoder) vectorShape() (n int, t ptx.Type) {
	n = 1
	if v := d.op.OneOf("v2", "v4", "v8"); v != "" {
		n = int(v[1] - '0')
	}
	if t = d.op.Type(); t == 0 {
		d.unsupported()
	}
	return n, t
}

// sources returns the registers that hold n values of type t, two for each b128.
func (d *decoder) sources(o ptx.Operand, n int, t ptx.Type) []reg {
	return d.vector(o, n*words(t), func(e ptx.Operand) reg { return d.value(e, t) })
}

// targets is sources for an operand that is written.
func (d *decoder) targets(o ptx.Operand, n int, t ptx.Type) []reg {
	return d.vector(o, n*words(t), d.target)
}

func (d *decoder) vector(o ptx.Operand, n int, element func(ptx.Operand) reg) []reg {
	regs := make([]reg, 0, n)
	switch {
	case o.Kind == ptx.Vector:
		for _, e := range o.Elems {
			regs = append(regs, element(e))
		}
	case n == 1:
		regs = append(regs, element(o))
	default:
		s := d.register(o.Name)
		for i := range s.decl.Lanes * words(s.decl.Type) {
			regs = append(regs, s.reg+reg(i))
		}
	}
	if len(regs) != n {
		d.fail("%s needs a vector of %d elements", d.stmt.Name, n)
	}
	return regs
}
