package isel

import (
	"math/bits"

	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// access is a read or write of memory, which may take several instructions.
type access struct {
	address
	align ir.Align
	// order is the modifiers that go before the state space, and cache that which goes after.
	order, scope, cache string
	traits              ptx.Traits
	// signed loads extend bytes and halfwords with their sign.
	signed bool
	// narrow loads leave them in 16-bit registers, for users that do no arithmetic.
	narrow bool
}

// chunk is the 1, 2, 4 or 8 bytes that one register takes to or from memory.
type chunk struct {
	ptx.Operand
	offset int64
	size   int
}

func (s *selector) load(v ir.Value, in *ir.Inst, ptr ir.Value) []ptx.Operand {
	a := s.accessOf(in, ptr)
	if a.space == nvvm.Global && a.traits == ptx.Pure && s.f.Attached(v).Find(ir.AttachInvariantLoad) != ir.NoMD {
		a.cache = ".nc"
	}
	s.suitUser(&a, v)
	if in.Order != ir.NotAtomic {
		return s.atomicLoad(in, &a)
	}
	return s.read(&a, in.Type)
}

// suitUser makes the load of v leave bytes and halfwords as one of its users wants them.
func (s *selector) suitUser(a *access, v ir.Value) {
	switch user := s.uses[v].last; s.f.Op(user) {
	case ir.SExt, ir.SIToFP, ir.AShr, ir.SDiv, ir.SRem:
		a.signed = true
	case ir.ICmp:
		a.signed = s.f.Inst(user).Pred.IsSigned()
	case ir.Call:
		id := s.f.Intrinsic(user)
		a.signed, a.narrow = id == ir.SMin || id == ir.SMax || id == ir.Abs, id <= ir.OtherIntrinsic
	case ir.BitCast, ir.InsertElement, ir.InsertValue, ir.Store, ir.Phi, ir.Select:
		a.narrow = true
	}
}

func (s *selector) store(in *ir.Inst, value, ptr ir.Value) {
	a, x := s.accessOf(in, ptr), s.of(value)
	switch {
	case a.space == nvvm.Const || a.space == nvvm.Param:
		s.fail("this writes to address space %d, which is read-only", a.space).Help("keep what changes in global or local memory")
	case in.Order != ir.NotAtomic:
		s.atomicStore(in, &a, x, s.f.Type(value))
	default:
		s.write(&a, x, s.f.Type(value))
	}
}

func (s *selector) accessOf(in *ir.Inst, ptr ir.Value) access {
	a := access{address: s.addressOf(ptr), align: in.Align}
	if a.name != 0 && in.Order == ir.NotAtomic {
		a.align = a.align.At(a.offset) // C that points into a packed struct claims more than it has
	}
	if in.Flags.Has(ir.Volatile) || in.Order != ir.NotAtomic {
		a.traits = ptx.Kept
		if isSharable(a.space) {
			a.order = ".volatile"
		}
	}
	return a
}

// isSharable reports whether another thread might write to an address space.
func isSharable(space ir.AddrSpace) bool {
	return space != nvvm.Local && space != nvvm.Const && space != nvvm.Param
}

// cut adds the chunks of a leaf to s.chunks, and returns them. Each is as wide as a lane where the
// alignment allows, and small lanes go 32 bits at a time.
func (s *selector) cut(l leaf, a *access) []chunk {
	size, widest, first := int64(l.lanes*l.bits+7)/8, int64(8), len(s.chunks)
	if l.bits <= 32 {
		widest = 4
	}
	for at := int64(0); at < size; {
		n := min(widest, a.align.At(l.offset+at).Bytes(), 1<<(bits.Len64(uint64(size-at))-1))
		c := chunk{ptx.Operand{Class: classFor(8 * int(n))}, l.offset + at, int(n)}
		if l.class == ptx.R16 && n == 2 || a.narrow && size <= 2 {
			c.Class = ptx.R16
		}
		s.chunks, at = append(s.chunks, c), at+n
	}
	return s.chunks[first:]
}

// read loads a value of any type.
func (s *selector) read(a *access, t ir.Type) []ptx.Operand {
	s.chunks = s.chunks[:0]
	s.eachLeaf(t, func(l leaf) { s.cut(l, a) })
	for rest := s.chunks; len(rest) > 0; {
		n := s.vectorLength(a, rest)
		s.emitLoad(a, rest[:n])
		rest = rest[n:]
	}
	out, rest := s.tuple(s.shape(t).parts), s.chunks
	s.eachLeaf(t, func(l leaf) {
		s.fields = s.fields[:0]
		for at := 0; at < l.lanes*l.bits; at, rest = at+8*rest[0].size, rest[1:] {
			s.fields = append(s.fields, field{rest[0].Operand, at, 8 * rest[0].size})
		}
		s.readFields(l.of(out), l.shape, s.fields)
	})
	return out
}

// write stores a value of any type.
func (s *selector) write(a *access, x []ptx.Operand, t ir.Type) {
	s.chunks = s.chunks[:0]
	s.eachLeaf(t, func(l leaf) {
		fields, chunks := s.fieldsOf(l.of(x), l.shape), s.cut(l, a)
		for i := range chunks {
			c := &chunks[i]
			if len(fields) == 1 && fields[0].Class == ptx.R16 && c.offset == l.offset {
				c.Class = ptx.R16
			}
			c.Operand = s.gather(fields, 8*int(c.offset-l.offset), 8*c.size, c.Class)
		}
	})
	for rest := s.chunks; len(rest) > 0; {
		n := s.vectorLength(a, rest)
		s.emitStore(a, rest[:n])
		rest = rest[n:]
	}
}

// vectorLength returns how many of the first chunks one instruction can move.
func (s *selector) vectorLength(a *access, chunks []chunk) int {
	first, widest, most := chunks[0], 16, 4
	if len(chunks) == 1 {
		return 1
	}
	if a.space == nvvm.Global && first.size >= 4 && s.Meets(wideVectors) {
		widest, most = 32, 8
	}
	most = min(most, len(chunks), min(widest, int(a.align.At(first.offset).Bytes()))/first.size)
	n := 1
	for n < most && chunks[n].size == first.size && chunks[n].Class == first.Class && chunks[n].offset == first.offset+int64(n*first.size) {
		n++
	}
	return 1 << (bits.Len(uint(n)) - 1)
}

func (s *selector) putAccess(name string, a *access, chunks []chunk, t ptx.Type) {
	vector := [...]string{1: "", 2: ".v2", 4: ".v4", 8: ".v8"}[len(chunks)]
	s.b.Put(name, a.order, a.scope, s.stateSpace(a.space), a.cache, vector, t.String(), " ")
}

func (s *selector) putChunks(chunks []chunk, put func(ptx.Operand)) {
	if len(chunks) == 1 {
		put(chunks[0].Operand)
		return
	}
	separator := "{"
	for i := range chunks {
		s.b.Put(separator)
		put(chunks[i].Operand)
		separator = ", "
	}
	s.b.Put("}")
}

func (s *selector) emitLoad(a *access, chunks []chunk) {
	b, size, t := &s.b, 8*chunks[0].size, chunks[0].Class.Untyped()
	if size < chunks[0].Class.Bits() {
		t = ptx.IntType(size, a.signed)
	}
	for i := range chunks {
		chunks[i].Operand = s.bounded(b.NewReg(chunks[i].Class), size, a.signed)
	}
	s.putAccess("\tld", a, chunks, t)
	s.putChunks(chunks, b.Def)
	b.Put(", ")
	s.putAddress(&b.Draft, a.address, chunks[0].offset)
	b.Put(";")
	b.End(a.traits)
}

func (s *selector) emitStore(a *access, chunks []chunk) {
	b, t, defined := &s.b, ptx.UntypedOf(8*chunks[0].size), a.traits == ptx.Kept
	for i := range chunks {
		c := &chunks[i]
		defined = defined || !c.Undef
		if c.IsImm() {
			c.Operand = s.extend(c.Operand, 8*c.size, true, c.Class)
		}
		if len(chunks) > 1 && c.size < 4 { // ptxas takes literals in a vector for 32 bits or more
			c.Operand = b.InReg(c.Operand)
		}
	}
	if !defined {
		return
	}
	s.putAccess("\tst", a, chunks, t)
	s.putAddress(&b.Draft, a.address, chunks[0].offset)
	b.Put(", ")
	s.putChunks(chunks, func(o ptx.Operand) { b.Use(o, t) })
	b.Put(";")
	b.End(ptx.Kept)
}
