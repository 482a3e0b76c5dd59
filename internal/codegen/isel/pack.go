package isel

import (
	"slices"

	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/ir"
)

// field is a stretch of a string of bits, which the low bits of an operand hold.
type field struct {
	ptx.Operand
	at, size int
}

// fieldsOf returns a scalar or vector as a string of bits, good until the next call. Zeros fill up the last byte.
func (s *selector) fieldsOf(parts []ptx.Operand, sh *shape) []field {
	fields, at := s.fields[:0], 0
	for i, o := range parts {
		fields = append(fields, field{o, at, sh.partBits(i)})
		at += sh.partBits(i)
	}
	if at%8 != 0 {
		fields = append(fields, field{imm32(0), at, 8 - at%8})
	}
	s.fields = fields
	return fields
}

// readFields sets out to the scalar or vector that a string of bits spells.
func (s *selector) readFields(out []ptx.Operand, sh *shape, fields []field) []ptx.Operand {
	at := 0
	for i := range out {
		out[i] = s.gather(fields, at, sh.partBits(i), sh.class)
		at += sh.partBits(i)
	}
	return out
}

func (s *selector) bitCast(x []ptx.Operand, from, to *shape) []ptx.Operand {
	if from.bits == to.bits && (from.class == to.class || !to.isFloat) {
		return x
	}
	return s.readFields(s.tuple(to.parts), to, s.fieldsOf(x, from))
}

// regroup returns the bits of a vector in registers of a class, which they must fill.
func (s *selector) regroup(x []ptx.Operand, sh *shape, class ptx.Class) []ptx.Operand {
	to := lanesOf(class)
	return s.readFields(s.tuple(sh.lanes*sh.bits/to.bits), &to, s.fieldsOf(x, sh))
}

// ungroup is the opposite of [selector.regroup].
func (s *selector) ungroup(out, words []ptx.Operand, sh *shape) []ptx.Operand {
	from := lanesOf(words[0].Class)
	return s.readFields(out, sh, s.fieldsOf(words, &from))
}

func lanesOf(class ptx.Class) shape { return shape{bits: class.Bits(), words: 1, class: class} }

// isPacked reports whether the lanes of a vector are still together in 32-bit registers, or are literals.
func (s *selector) isPacked(x []ptx.Operand, sh *shape) bool {
	if !sh.packs {
		return false
	}
	_, at := s.locate(x[1], 0, sh.bits)
	return at == sh.bits || x[0].IsImm() && x[1].IsImm()
}

// pack returns a value in as few registers as it fills: vectors of small lanes in 32-bit ones,
// and all else as it is. That is how phis, intrinsics and inline assembly take it.
func (s *selector) pack(x []ptx.Operand, t ir.Type) []ptx.Operand {
	if sh := s.shape(t); sh.lanes > 0 && !sh.packs {
		return x
	}
	out := s.tuple(len(x))[:0]
	s.eachLeaf(t, func(l leaf) {
		if l.packs {
			out = append(out, s.regroup(l.of(x), l.shape, ptx.R32)...)
		} else {
			out = append(out, l.of(x)...)
		}
	})
	return out
}

// unpack is the opposite of [selector.pack].
func (s *selector) unpack(packed []ptx.Operand, t ir.Type) []ptx.Operand {
	if len(packed) == s.shape(t).parts {
		return packed
	}
	out := s.tuple(s.shape(t).parts)
	s.eachLeaf(t, func(l leaf) {
		n := l.packedParts()
		if l.packs {
			s.ungroup(l.of(out), packed[:n], l.shape)
		} else {
			copy(l.of(out), packed)
		}
		packed = packed[n:]
	})
	return out
}

// gather returns an operand of a class whose low bits are a stretch of a string, of at most 64.
func (s *selector) gather(fields []field, at, size int, class ptx.Class) ptx.Operand {
	first, _ := slices.BinarySearchFunc(fields, at+1, func(f field, end int) int { return f.at + f.size - end })
	fields = fields[first:]
	if f := &fields[0]; at+size <= f.at+f.size {
		return s.extract(f.Operand, at-f.at, size, class)
	}
	if size > 32 {
		return s.pair(s.gather(fields, at, 32, ptx.R32), s.gather(fields, at+32, size-32, ptx.R32))
	}
	var buffer [4]piece
	pieces, wholeBytes := buffer[:0], true
	for _, f := range fields {
		if f.at >= at+size {
			break
		}
		start := max(at, f.at)
		p := piece{size: min(at+size, f.at+f.size) - start, to: start - at}
		p.source, p.from = s.locate(f.Operand, start-f.at, p.size)
		pieces, wholeBytes = append(pieces, p), wholeBytes && (p.from|p.size)%8 == 0
	}
	if wholeBytes {
		return s.fit(s.joinBytes(pieces), class)
	}
	sum := imm32(0)
	for _, p := range pieces {
		o := s.extend(s.extract(p.source, p.from, p.size, ptx.R32), p.size, false, ptx.R32)
		sum = s.bitwise(or, sum, s.shiftLeft(o, p.to))
	}
	return s.fit(sum, class)
}

// piece is some bits of a register, and their place in another.
type piece struct {
	source         ptx.Operand
	from, to, size int
}

// joinBytes builds a 32-bit register with a prmt for each source after the first.
func (s *selector) joinBytes(pieces []piece) ptx.Operand {
	if low, high := pieces[0], pieces[1]; low.size == 16 && high.size == 16 && (low.source.Class == ptx.R16 || high.source.Class == ptx.R16) {
		return s.pair(s.extract(low.source, low.from, 16, ptx.R16), s.extract(high.source, high.from, 16, ptx.R16))
	}
	literal := ptx.Undef(ptx.R32)
	for _, p := range pieces {
		if p.source.IsImm() && !p.source.Undef {
			literal = ptx.Imm(ptx.R32, literal.Imm|p.source.Imm>>p.from&(1<<p.size-1)<<p.to)
		}
	}
	// The result so far is the bytes that selection picks from the two sources.
	const inPlace = 0x3210
	sources, used, selection := [2]ptx.Operand{literal, imm32(0)}, 1, inPlace
	if literal.Undef {
		used = 0
	}
	for _, p := range pieces {
		if p.source.IsImm() {
			continue
		}
		word := s.fit(p.source, ptx.R32)
		which := slices.Index(sources[:used], word)
		if which < 0 {
			if used == len(sources) {
				sources[0], used, selection = s.b.Op("prmt", ptx.B32, sources[0], sources[1], imm32(selection)), 1, inPlace
			}
			sources[used], which, used = word, used, used+1
		}
		for i := 0; i < p.size; i += 8 {
			digit := (p.to + i) / 2
			selection = selection&^(0xf<<digit) | (4*which+(p.from+i)/8)<<digit
		}
	}
	if selection == inPlace {
		return sources[0]
	}
	return s.b.Op("prmt", ptx.B32, sources[0], sources[1], imm32(selection))
}
