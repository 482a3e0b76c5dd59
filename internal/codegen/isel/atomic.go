package isel

import (
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// isIndivisible reports whether one instruction can access a value whole, and otherwise reports an error.
func (s *selector) isIndivisible(in *ir.Inst, t ir.Type, widest nvvm.SM) bool {
	switch size := s.f.StoreSize(t); {
	case size > 16 || size&(size-1) != 0 || size > in.Align.Bytes():
		s.fail("PTX has no atomic access to %d bytes that are aligned to %d", size, in.Align.Bytes())
		return false
	case size == 16 && s.scopeOf(in.Scope) == ".sys":
		s.require("a 128-bit atomic access at system scope", nvvm.Requirement{SM: widest, PTX: 84})
	case size == 16:
		s.require("a 128-bit atomic access", nvvm.Requirement{SM: widest, PTX: 83})
	}
	return true
}

// whole returns a scalar or vector of at most 128 bits in one register.
func (s *selector) whole(x []ptx.Operand, t ir.Type) ptx.Operand {
	fields, size := s.fieldsOf(x, s.shape(t)), 8*int(s.f.StoreSize(t))
	if size > 64 {
		return s.b.Join(s.gather(fields, 0, 64, ptx.R64), s.gather(fields, 64, size-64, ptx.R64))
	}
	return s.gather(fields, 0, size, ptx.ClassFor(size))
}

// apart is the opposite of [selector.whole]. A register that is too narrow is extended with zeros.
func (s *selector) apart(o ptx.Operand, t ir.Type) []ptx.Operand {
	sh, fields := s.shape(t), []field{{o, 0, o.Class.Bits()}, {ptx.Imm(ptx.R64, 0), o.Class.Bits(), 64}}
	if o.Class == ptx.R128 {
		halves := s.b.Split(o)
		fields = []field{{halves[0], 0, 64}, {halves[1], 64, 64}}
	}
	return s.readFields(s.tuple(sh.parts), sh, fields)
}

func (s *selector) atomicLoad(in *ir.Inst, a *access) []ptx.Operand {
	if !isSharable(a.space) || !s.isIndivisible(in, in.Type, memoryModel.SM) {
		return s.read(a, in.Type)
	}
	size := int(s.f.StoreSize(in.Type))
	c := []chunk{{Operand: ptx.Operand{Class: ptx.ClassFor(8 * size)}, size: size}}
	s.ordered(in, a, func() { s.emitLoad(a, c) })
	return s.apart(c[0].Operand, in.Type)
}

func (s *selector) atomicStore(in *ir.Inst, a *access, x []ptx.Operand, t ir.Type) {
	if !isSharable(a.space) || !s.isIndivisible(in, t, memoryModel.SM) {
		s.write(a, x, t)
		return
	}
	c := []chunk{{Operand: s.whole(x, t), size: int(s.f.StoreSize(t))}}
	s.ordered(in, a, func() { s.emitStore(a, c) })
}

// atom adds an atom instruction, and returns the old value.
func (s *selector) atom(in *ir.Inst, ptr ir.Value, operation string, t ptx.Type, args ...ptx.Operand) ptx.Operand {
	b, a := &s.b, access{address: s.addressOf(ptr)}
	if !isSharable(a.space) {
		s.fail("PTX has no atomic operations on address space %d", a.space)
	}
	if t >= ptx.F16 {
		args[0] = b.InReg(args[0])
	}
	old := b.NewReg(t.Class())
	s.ordered(in, &a, func() {
		b.Put("\tatom", a.order, a.scope, s.stateSpace(a.space), operation, t.String(), " ")
		b.Def(old)
		b.Put(", ")
		s.putAddress(&b.Draft, a.address, 0)
		b.Uses(t, args...)
		b.End(ptx.Kept)
	})
	return old
}

func (s *selector) compareExchange(in *ir.Inst, args []ir.Value) []ptx.Operand {
	t := s.f.Type(args[1])
	if !s.isIndivisible(in, t, hopper.SM) {
		return s.undefined(in.Type)
	}
	switch s.f.StoreSize(t) {
	case 1:
		return s.unsupported("cmpxchg", t, in.Type)
	case 2:
		s.require("a 16-bit cmpxchg", shortAtomics)
	}
	sh, expected := s.shape(t), s.of(args[1])
	wanted := s.whole(expected, t)
	old := s.apart(s.atom(in, args[0], ".cas", wanted.Class.Untyped(), wanted, s.whole(s.of(args[2]), t)), t)
	same := ptx.Imm(ptx.Pred, 1)
	for i := range old {
		same = s.bitwise(and, same, s.compare(ir.EQ, sh.partBits(i), old[i], expected[i]))
	}
	return append(append(s.tuple(len(old) + 1)[:0], old...), same)
}

// atomicOperations has the operations that PTX has, with the type that each takes for 32 and for 64 bits.
var atomicOperations = [ir.NumRMWOps]struct {
	name  string
	types [2]ptx.Type
}{
	ir.RMWXchg: {".exch", [2]ptx.Type{ptx.B32, ptx.B64}}, ir.RMWAnd: {".and", [2]ptx.Type{ptx.B32, ptx.B64}},
	ir.RMWOr: {".or", [2]ptx.Type{ptx.B32, ptx.B64}}, ir.RMWXor: {".xor", [2]ptx.Type{ptx.B32, ptx.B64}},
	ir.RMWAdd: {".add", [2]ptx.Type{ptx.U32, ptx.U64}}, ir.RMWSub: {".add", [2]ptx.Type{ptx.U32, ptx.U64}},
	ir.RMWMax: {".max", [2]ptx.Type{ptx.S32, ptx.S64}}, ir.RMWMin: {".min", [2]ptx.Type{ptx.S32, ptx.S64}},
	ir.RMWUMax: {".max", [2]ptx.Type{ptx.U32, ptx.U64}}, ir.RMWUMin: {".min", [2]ptx.Type{ptx.U32, ptx.U64}},
	ir.RMWUIncWrap: {".inc", [2]ptx.Type{ptx.U32}}, ir.RMWUDecWrap: {".dec", [2]ptx.Type{ptx.U32}},
}

func (s *selector) readModifyWrite(in *ir.Inst, args []ir.Value) []ptx.Operand {
	if !s.isIndivisible(in, in.Type, hopper.SM) {
		return s.undefined(in.Type)
	}
	row, x := &atomicOperations[in.RMW], s.whole(s.of(args[1]), in.Type)
	name, t := row.name, ptx.Bool
	switch {
	case in.RMW == ir.RMWFAdd:
		name, t = s.atomicSum(s.shape(in.Type))
	case in.RMW == ir.RMWXchg && x.Class == ptx.R128:
		t = ptx.B128
	case x.Class == ptx.R32 || x.Class == ptx.R64:
		t = row.types[x.Class-ptx.R32]
	}
	if t == ptx.Bool {
		return s.unsupported("atomicrmw "+in.RMW.String(), in.Type, in.Type)
	}
	if in.RMW == ir.RMWSub {
		x = s.subtract(ptx.Imm(x.Class, 0), x)
	}
	return s.apart(s.atom(in, args[0], name, t, x), in.Type)
}

// atomicSum returns the operation and type that add floats of a shape. The type is Bool if there is none.
func (s *selector) atomicSum(sh *shape) (string, ptx.Type) {
	const feature = "atomicrmw fadd of this type"
	switch {
	case sh.lanes == 1 && sh.typ == ptx.F32:
		return ".add", sh.typ
	case sh.lanes == 1 && sh.typ == ptx.F64:
		s.require(feature, scopedAtomics)
		return ".add", sh.typ
	case sh.lanes > 2 || sh.class != ptx.R16:
		return "", ptx.Bool
	case sh.typ == ptx.BF16:
		s.require(feature, hopper)
	case sh.lanes == 1:
		s.require(feature, shortAtomics)
	default:
		s.require(feature, nvvm.Requirement{SM: 60, PTX: 62})
	}
	if sh.lanes == 2 {
		return ".add.noftz", packedType(sh.typ)
	}
	return ".add.noftz", sh.typ
}
