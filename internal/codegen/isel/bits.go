package isel

import (
	"github.com/llptx/llptx/internal/codegen/ptx"
)

func imm32(x int) ptx.Operand { return ptx.Imm(ptx.R32, int64(x)) }

// fit moves the low bits of o to a register of another class. Any bits that this adds may be anything.
func (s *selector) fit(o ptx.Operand, class ptx.Class) ptx.Operand {
	if o.Class == class {
		return o
	}
	return s.extract(o, 0, min(o.Class.Bits(), class.Bits()), class)
}

// extract returns an operand of a class whose low bits are those of o from bit at on.
func (s *selector) extract(o ptx.Operand, at, size int, class ptx.Class) ptx.Operand {
	if class != ptx.R64 && (at != 0 || o.Class != class) {
		o, at = s.locate(o, at, size)
	}
	switch {
	case o.IsImm():
		literal := ptx.Imm(class, o.Imm>>at)
		literal.Undef = o.Undef
		return literal
	case o.Class == ptx.R32 && class == ptx.R32 && size == 8 && (at == 8 || at == 16):
		return s.pickBytes(o, at, size, false)
	case o.Class == class:
		return s.shiftRight(o, at, false)
	case o.Class < class:
		return s.fit(s.shiftRight(s.extend(o, o.Class.Bits(), false, max(class, ptx.R32)), at, false), class)
	case class == ptx.Pred:
		if o = s.fit(o, ptx.R32); at > 0 || s.width(o, false) > 1 {
			o = s.bitwise(and, o, imm32(1<<at))
		}
		return s.test(".ne", ptx.B32, o, imm32(0))
	case at%16 != 0:
		o, at = s.shiftRight(o, at, false), 0
	}
	return s.half(o, at/16)
}

// locate follows some bits of o, at most 32, back to the register of at most 32 bits that first held them.
func (s *selector) locate(o ptx.Operand, at, size int) (ptx.Operand, int) {
	for !o.IsImm() {
		f, half := s.fact(o), max(o.Class.Bits()/2, 1)
		inOneHalf := at/half == (at+size-1)/half
		switch {
		case o.Class == ptx.R64 && !inOneHalf:
			o, at = s.shiftRight(o, at, false), 0
		case o.Class == ptx.R64 || f.origin == fromPair && inOneHalf:
			o, at = s.half(o, at/half), at%half
		case f.origin == fromPiece && f.a.Class != ptx.R64 && at+size <= int(f.size):
			o, at = f.a, at+int(f.at)
		default:
			return o, at
		}
	}
	return o, at
}

// half returns the low or the high half of a register of 32 or 64 bits.
func (s *selector) half(o ptx.Operand, which int) ptx.Operand {
	class, f := o.Class-1, s.fact(o)
	piece := fact{origin: fromPiece, a: o, at: uint8(which * class.Bits()), size: uint8(class.Bits())}
	switch {
	case o.IsImm():
		return s.extract(o, int(piece.at), class.Bits(), class)
	case which == 0 && (f.origin == fromPair || f.origin == fromExtension):
		return f.a
	case f.origin == fromPair:
		return f.b
	case which == 1 && s.provenWidth(o, false) <= class.Bits():
		return ptx.Imm(class, 0)
	case which == 0 && class == ptx.R32: // ptxas reads a 16-bit half in place only if it comes from a mov
		if n := s.provenWidth(o, false); n < 32 {
			piece = piece.within(n, false)
		}
		return s.note(s.cvt(ptx.U32, "", ptx.U64, o), piece)
	}
	return s.note(s.b.Split(o)[which], piece)
}

// pair returns the register of two halves.
func (s *selector) pair(low, high ptx.Operand) ptx.Operand {
	class, l, h := low.Class+1, s.fact(low), s.fact(high)
	switch {
	case low.IsImm() && high.IsImm():
		literal := ptx.Imm(class, int64(low.Uint()|high.Uint()<<low.Class.Bits()))
		literal.Undef = low.Undef && high.Undef
		return literal
	case l.origin == fromPiece && h.origin == fromPiece && l.a == h.a && l.a.Class == class && l.at == 0 && int(h.at) == low.Class.Bits():
		return l.a
	case l.origin == fromRounding && h.origin == fromRounding && l.typ == h.typ && s.Meets(ampere):
		return s.note(s.b.Compute(class, ptx.Opcode{"cvt.rn", packedType(l.typ).String()}, ptx.F32, h.a, l.a), fact{origin: fromPair, a: low, b: high})
	}
	return s.note(s.b.Join(low, high), fact{origin: fromPair, a: low, b: high})
}

// extend returns the low bits of o, with zeros or their sign above them, in a register of 32 or 64 bits.
func (s *selector) extend(o ptx.Operand, size int, signed bool, class ptx.Class) ptx.Operand {
	spare := class.Bits() - size
	switch {
	case o.IsImm() && signed:
		return ptx.Imm(class, o.Imm<<(64-size)>>(64-size))
	case o.IsImm():
		return ptx.Imm(class, int64(uint64(o.Imm)<<(64-size)>>(64-size)))
	case o.Class == class && (spare == 0 || s.width(o, signed) <= size):
		return o
	case class == ptx.R64 && size <= 32:
		o = s.extend(s.fit(o, min(o.Class, ptx.R32)), size, signed, ptx.R32)
		known := fact{origin: fromExtension, a: o}.within(s.width(o, signed), signed)
		if n := s.width(o, false); n < 32 {
			known = known.within(n, false)
		}
		return s.note(s.cvt(class.Int(signed), "", ptx.R32.Int(signed), o), known)
	case o.Class == ptx.Pred:
		one := imm32(1)
		if signed {
			one = imm32(-1)
		}
		return s.note(s.b.Op("selp", ptx.B32, one, imm32(0), o), fact{origin: fromPiece, a: o, size: 1}.within(1, signed))
	case size == 8 || size == 16:
		return s.extendBytes(o, size, signed)
	}
	o = s.fit(o, class)
	if !signed {
		return s.bitwise(and, o, ptx.Imm(class, 1<<size-1))
	}
	return s.shiftRight(s.shiftLeft(o, spare), spare, true)
}

// extendBytes extends the low 8 or 16 bits of o to 32, in one step from wherever they came.
func (s *selector) extendBytes(o ptx.Operand, size int, signed bool) ptx.Operand {
	switch source, at := s.locate(o, 0, size); {
	case source.IsImm():
		return s.extend(s.extract(source, at, size, ptx.R32), size, signed, ptx.R32)
	case at == 0:
		o = source
	case source.Class == ptx.R32 && at%8 == 0:
		return s.pickBytes(source, at, size, signed)
	}
	known := fact{origin: fromPiece, a: o, size: uint8(size)}.within(size, signed)
	switch {
	case o.Class == ptx.R32 && s.width(o, signed) <= size:
		return o
	case o.Class == ptx.R32 && !signed:
		return s.note(s.b.Op("and", ptx.B32, o, imm32(1<<size-1)), known)
	}
	return s.note(s.cvt(ptx.R32.Int(signed), "", ptx.IntType(size, signed), o), known)
}

// pickBytes extends one or two bytes from anywhere in a 32-bit register.
func (s *selector) pickBytes(o ptx.Operand, at, size int, signed bool) ptx.Operand {
	// Each digit of the selection names a byte of o or, from 4, of the literal zero. With 8 added it names that byte's sign.
	first, last, fill := at/8, (at+size)/8-1, 4
	if signed {
		fill = 8 | last
	}
	selection := first | fill*0x1110
	if size == 16 {
		selection = first | last<<4 | fill*0x1100
	}
	known := fact{origin: fromPiece, a: o, at: uint8(at), size: uint8(size)}
	return s.note(s.b.Op("prmt", ptx.B32, o, imm32(0), imm32(selection)), known.within(size, signed))
}

// cvt adds a conversion.
func (s *selector) cvt(to ptx.Type, rounding string, from ptx.Type, o ptx.Operand) ptx.Operand {
	flush := ""
	if s.FTZ && (from == ptx.F32 && to != ptx.BF16 && to != ptx.F16 || from == ptx.F64 && to == ptx.F32) {
		flush = ".ftz"
	}
	return s.b.Compute(to.Class(), ptx.Opcode{"cvt", rounding, flush, to.String()}, from, o)
}

// test adds a comparison.
func (s *selector) test(relation string, t ptx.Type, x, y ptx.Operand) ptx.Operand {
	return s.b.Compute(ptx.Pred, ptx.Opcode{"setp", relation}, t, x, y)
}

func (s *selector) shiftLeft(o ptx.Operand, n int) ptx.Operand {
	switch {
	case n == 0:
		return o
	case o.IsImm():
		return ptx.Imm(o.Class, o.Imm<<n)
	}
	return s.bounded(s.b.Op("shl", o.Class.Untyped(), o, imm32(n)), s.provenWidth(o, false)+n, false)
}

// shiftRight shifts by less than the width of the register.
func (s *selector) shiftRight(o ptx.Operand, n int, signed bool) ptx.Operand {
	switch {
	case n == 0:
		return o
	case o.IsImm() && signed:
		return ptx.Imm(o.Class, o.Imm>>n)
	case o.IsImm():
		return ptx.Imm(o.Class, int64(o.Uint()>>n))
	}
	left := o.Class.Bits() - n
	known := fact{origin: fromPiece, a: o, at: uint8(n), size: uint8(left)}
	if signed {
		known = known.within(max(s.provenWidth(o, true)-n, 1), true)
	} else {
		known = known.within(s.provenWidth(o, false)-n, false)
	}
	return s.note(s.b.Op("shr", o.Class.Int(signed), o, imm32(n)), known)
}
