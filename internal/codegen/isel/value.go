package isel

import (
	"encoding/binary"

	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// values holds the operands of what has been selected so far. Tuples may share memory.
type values struct {
	locals    [][]ptx.Operand                   // by value
	constants scratch.Map[uint32, madeConstant] // by table index
	arena     arena
}

// madeConstant is a constant that has been worked out, and serves the blocks that its block dominates.
type madeConstant struct {
	parts []ptx.Operand
	block ir.Block
}

// arena hands out tuples that never move.
type arena struct {
	chunk []ptx.Operand
	total int
}

func (a *arena) reset() { a.chunk, a.total = a.chunk[:0], 0 }

func (a *arena) reserve(n int) {
	if len(a.chunk)+n > cap(a.chunk) {
		a.chunk = make([]ptx.Operand, 0, max(n, min(cap(a.chunk)*3/2, maxValueParts)))
	}
}

// tuple returns room for n operands, which the caller must all set.
func (s *selector) tuple(n int) []ptx.Operand {
	a := &s.arena
	a.reserve(n)
	start := len(a.chunk)
	a.chunk, a.total = a.chunk[:start+n], a.total+n
	return a.chunk[start : start+n : start+n]
}

func (s *selector) single(o ptx.Operand) []ptx.Operand {
	out := s.tuple(1)
	out[0] = o
	return out
}

// of returns the operands of a value, which must not be changed. For a constant it may add
// instructions, so it must not be called while one is being written.
func (s *selector) of(v ir.Value) []ptx.Operand {
	if v.IsLocal() {
		return s.locals[v]
	}
	return s.constant(v)
}

// scalar returns the one operand of a value.
func (s *selector) scalar(v ir.Value) ptx.Operand { return s.of(v)[0] }

func (s *selector) constant(v ir.Value) []ptx.Operand {
	f, sh := s.f, s.shapeOf(v)
	switch op := f.Op(v); {
	case op == ir.ConstInt && sh.words == 1:
		x, _ := f.IntValue(v)
		return s.single(ptx.Imm(sh.class, x))
	case op == ir.ConstFloat && sh.words == 1:
		return s.single(ptx.Imm(sh.class, int64(f.ConstBits(v))))
	case op == ir.ConstZero:
		return s.filled(f.Type(v), ptx.Operand{})
	case op == ir.Undef || op == ir.Poison || sh.parts == 0:
		return s.undefined(f.Type(v))
	}
	known, block := s.constants.Get(v.TableIndex()), s.order[s.label]
	if known.parts == nil || known.block != block && !s.c.Dominators(f).Dominates(known.block, block) {
		known = madeConstant{s.compositeConstant(v, sh), block}
		s.constants.Set(v.TableIndex(), known)
	}
	return known.parts
}

func (s *selector) compositeConstant(v ir.Value, sh *shape) []ptx.Operand {
	f := s.f
	switch f.Op(v) {
	case ir.GlobalAddr:
		return s.single(s.globalAddress(f.Global(v)))
	case ir.ConstInt, ir.ConstFloat:
		return s.literals(f.Data(v), sh.parts, ptx.R64, 8)
	case ir.ConstData:
		elem := s.shape(f.Elem(f.Type(v)))
		return s.literals(f.Data(v), sh.parts, elem.class, elem.bits/8)
	case ir.ConstAggregate:
		out := s.tuple(sh.parts)[:0]
		for _, member := range f.Args(v) {
			out = append(out, s.of(member)...)
		}
		return out
	}
	return s.evaluate(v)
}

// literals cuts little-endian data into n operands of size bytes.
func (s *selector) literals(data string, n int, class ptx.Class, size int) []ptx.Operand {
	out := s.tuple(n)
	for i := range out {
		var word [8]byte
		copy(word[:size], data[i*size:])
		out[i] = ptx.Imm(class, int64(binary.LittleEndian.Uint64(word[:])))
	}
	return out
}

func (s *selector) undefined(t ir.Type) []ptx.Operand { return s.filled(t, ptx.Operand{Undef: true}) }

// filled returns a value whose operands are all the literal zero o, each in its own class.
func (s *selector) filled(t ir.Type, o ptx.Operand) []ptx.Operand {
	out := s.tuple(s.shape(t).parts)
	s.eachLeaf(t, func(l leaf) {
		for i := range l.parts {
			o.Class = l.class
			out[l.first+i] = o
		}
	})
	return out
}

// freeze fixes undefined operands at zero, and hides the facts that only hold if there is no poison.
func (s *selector) freeze(x []ptx.Operand) []ptx.Operand {
	out := s.tuple(len(x))
	for i, o := range x {
		o.Undef = false
		if s.fact(o).promised {
			o = s.b.Clone(o)
		}
		out[i] = o
	}
	return out
}

// member returns the first operand of the member of t that indices lead to, or false if it has none such.
func (s *selector) member(t ir.Type, indices []ir.Value) (first int, ok bool) {
	for _, index := range indices {
		i, isConst := s.f.UintValue(index)
		if !isConst && !s.f.IsUndef(index) && s.f.Op(index) != ir.ConstInt {
			s.unsupported("run-time indexing", t, ir.Void)
		}
		if !isConst || i >= uint64(s.f.Len(t)) {
			return 0, false
		}
		first, t = first+s.memberStart(t, int(i)), s.f.Member(t, int(i))
	}
	return first, true
}

func (s *selector) extractMember(t ir.Type, args []ir.Value) []ptx.Operand {
	first, ok := s.member(s.f.Type(args[0]), args[1:])
	if !ok {
		return s.undefined(t)
	}
	member := s.of(args[0])[first:][:s.shape(t).parts]
	if !s.isInsertion(args[0]) {
		return member
	}
	s.uses[args[0]].extracted++
	return append(s.tuple(len(member))[:0], member...) // a later insertion may write over the original
}

func (s *selector) isInsertion(v ir.Value) bool {
	return v.IsLocal() && (s.f.Op(v) == ir.InsertElement || s.f.Op(v) == ir.InsertValue)
}

func (s *selector) insertMember(t ir.Type, args []ir.Value) []ptx.Operand {
	first, ok := s.member(t, args[2:])
	if !ok {
		return s.undefined(t)
	}
	// A chain of insertions fills in one tuple, so that it takes linear time.
	out := s.of(args[0])
	if !s.isInsertion(args[0]) || s.uses[args[0]].count > s.uses[args[0]].extracted+1 {
		out = append(s.tuple(len(out))[:0], out...)
	}
	copy(out[first:], s.of(args[1]))
	return out
}

func (s *selector) shuffle(t ir.Type, args []ir.Value) []ptx.Operand {
	from, out := s.shapeOf(args[0]), s.undefined(t)
	sources := [2][]ptx.Operand{s.of(args[0]), s.of(args[1])}
	for i, index := range s.of(args[2]) {
		if lane := int(index.Uint()); !index.Undef {
			copy(out[i*from.words:][:from.words], sources[lane/from.lanes][lane%from.lanes*from.words:])
		}
	}
	return out
}
