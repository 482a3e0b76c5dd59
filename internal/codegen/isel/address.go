package isel

import (
	"github.com/llptx/llptx/internal/codegen/abi"
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// address is what goes between brackets: a symbol or else a register, plus a number.
type address struct {
	name   nameID
	base   ptx.Operand
	offset int64
	space  ir.AddrSpace
}

// maxOffset leaves room, in the 32 bits that PTX allows, for the size of an access.
const maxOffset = 1 << 30

// nowhere is the space of a symbol that may not stand between brackets.
const nowhere ir.AddrSpace = ir.MaxAddrSpace + 1

// addressOf returns a pointer as an address in the space of its type.
func (s *selector) addressOf(ptr ir.Value) address {
	return s.addressIn(s.f.Space(s.f.Type(ptr)), s.scalar(ptr))
}

// specificAddress is [selector.addressOf], but undoes a cast to the generic space.
func (s *selector) specificAddress(ptr ir.Value) address {
	o := s.scalar(ptr)
	cast := s.fact(o)
	if cast.origin == fromOffset {
		cast = s.fact(cast.a)
	}
	if cast.origin != fromCast || s.f.Type(ptr) != ir.Ptr {
		return s.addressOf(ptr)
	}
	return s.addressIn(cast.space, s.moveSpace(o, nvvm.Generic, cast.space))
}

func (s *selector) addressIn(space ir.AddrSpace, o ptx.Operand) address {
	a := address{space: space}
	f := s.fact(o)
	if f.inParam {
		a.space = nvvm.Param
	}
	if f.origin == fromOffset {
		if a.name, a.base, a.offset = f.name, f.a, f.b.Imm; a.name == 0 || f.space == a.space {
			return a
		}
	}
	return address{base: s.b.InReg(o), space: a.space}
}

func (s *selector) putAddress(d *ptx.Draft, a address, offset int64) {
	d.Put("[")
	if a.name != 0 {
		d.Text = s.names[a.name].AppendTo(d.Text)
	} else {
		d.Use(a.base, ptx.B64)
	}
	if offset += a.offset; offset != 0 {
		d.Put("+")
		d.PutInt(offset)
	}
	d.Put("]")
}

// stateSpace returns the modifier of an access to an address space.
func (s *selector) stateSpace(space ir.AddrSpace) string {
	name := nvvm.StateSpace(space)
	if name == "" && space != nvvm.Generic {
		s.fail("PTX cannot load from, store to or cast address space %d", space).
			Help("use address space 0 (generic), 1 (global), 3 (shared), 4 (constant) or 5 (local)")
	} else if space == nvvm.SharedCluster {
		s.require("the shared memory of a cluster", hopper)
	}
	return name
}

// offset adds a number to a register, and remembers the sum for addresses.
func (s *selector) offset(o ptx.Operand, n int64) ptx.Operand {
	step, known := ptx.Imm(o.Class, n), fact{origin: fromOffset, a: o}
	if f := s.fact(o); f.origin == fromOffset && -maxOffset < f.b.Imm+step.Imm && f.b.Imm+step.Imm < maxOffset {
		known, n = *f, f.b.Imm+step.Imm
	}
	sum := s.b.Op("add", o.Class.Int(true), o, step)
	if known.b = ptx.Imm(o.Class, n); -maxOffset < known.b.Imm && known.b.Imm < maxOffset {
		s.note(sum, known)
	}
	return sum
}

// symbolAddress returns a register that holds the address of a symbol in its own space.
func (s *selector) symbolAddress(name abi.Name, space ir.AddrSpace) ptx.Operand {
	b := &s.b
	o := b.NewReg(s.pointerClass(space))
	b.Put("\tmov", o.Class.Int(false).String(), " ")
	b.Def(o)
	b.Put(", ")
	b.Text = append(name.AppendTo(b.Text), ';')
	b.End(ptx.Pure)
	return s.note(o, fact{origin: fromOffset, name: s.addName(name), space: space})
}

func (s *selector) pointerClass(space ir.AddrSpace) ptx.Class {
	return s.shape(s.f.PtrType(space)).class
}

func (s *selector) globalAddress(g *ir.Global) ptx.Operand {
	if g.Kind == ir.Alias {
		return s.scalar(g.Init)
	}
	sym := s.symbols.Of(g)
	if sym == nil {
		s.fail("@%s has no address", g.Name())
		return ptx.Undef(s.pointerClass(g.Space()))
	}
	if sym.IsSystemCall() {
		s.fail("@%s is built into the driver, so it can only be called by name, with the type that it is declared with", g.Name()).
			Help("take the address of a function that calls it")
	}
	s.result.Symbols = append(s.result.Symbols, sym)
	if g.Kind == ir.Function {
		s.result.Addressed = append(s.result.Addressed, sym)
	}
	o := s.symbolAddress(abi.Name{Stem: sym.Name, Index: -1}, sym.Space())
	if g.Kind == ir.Function || sym.Opaque != "" {
		s.note(o, fact{origin: fromOffset, name: s.fact(o).name, space: nowhere})
	}
	return s.moveSpace(o, sym.Space(), g.Space())
}

func (s *selector) spaceCast(arg ir.Value, t ir.Type) []ptx.Operand {
	x := s.of(arg)
	out := s.tuple(len(x))
	for i := range out {
		out[i] = s.moveSpace(x[i], s.f.Space(s.f.Type(arg)), s.f.Space(t))
	}
	return out
}

// moveSpace converts an address between spaces, by way of the generic one.
func (s *selector) moveSpace(o ptx.Operand, from, to ir.AddrSpace) ptx.Operand {
	f := *s.fact(o)
	switch {
	case from == to:
		return o
	case o.Undef:
		return ptx.Undef(s.pointerClass(to))
	case f.origin == fromCast && from == nvvm.Generic && f.space == to:
		return f.a
	case f.origin == fromOffset && from == nvvm.Generic && s.fact(f.a).origin == fromCast && s.fact(f.a).space == to:
		return s.add(s.fact(f.a).a, ptx.Imm(s.pointerClass(to), f.b.Imm))
	case from == nvvm.Param || to == nvvm.Param:
		s.require("a generic pointer to a kernel's parameter", genericParams)
	}
	if from != nvvm.Generic {
		wide := s.b.InReg(s.extend(o, o.Class.Bits(), false, ptx.R64))
		o = s.note(s.b.Compute(ptx.R64, ptx.Opcode{"cvta", s.stateSpace(from)}, ptx.U64, wide), fact{origin: fromCast, a: o, space: from})
	}
	if to != nvvm.Generic {
		o = s.fit(s.b.Compute(ptx.R64, ptx.Opcode{"cvta.to", s.stateSpace(to)}, ptx.U64, s.b.InReg(o)), s.pointerClass(to))
	}
	if f.inParam {
		s.note(o, f)
	}
	return o
}

// elementPointer selects a getelementptr. The constant part is added last, where an access can take it over.
func (s *selector) elementPointer(v ir.Value, t ir.Type, base ir.Value) []ptx.Operand {
	sh, from, offset := s.shape(t), s.of(base), int64(0)
	out := s.tuple(sh.parts)
	for i := range out {
		out[i] = from[i%len(from)]
	}
	for term := range s.f.GEPTerms(v) {
		offset += term.Offset
		if term.Index == ir.NoValue {
			continue
		}
		indices, indexShape := s.of(term.Index), s.shapeOf(term.Index)
		for i := range out {
			index := indices[i%indexShape.lanes*indexShape.words]
			index = s.extend(s.fit(index, min(index.Class, sh.class)), min(indexShape.bits, sh.bits), true, sh.class)
			out[i] = s.add(out[i], s.multiply(index, ptx.Imm(sh.class, term.Scale), true))
		}
	}
	for i := range out {
		out[i] = s.add(out[i], ptx.Imm(sh.class, offset))
	}
	return out
}
