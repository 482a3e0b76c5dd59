package isel

import (
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// The limits on the operands of one value, and of all the values of a function.
const (
	maxValueParts    = 1 << 20
	maxFunctionParts = 1 << 25
	// maxFunctionSize bounds its instructions and its registers.
	maxFunctionSize = min(1<<22, ptx.MaxRegs)

	keepInMemory = "keep large values in memory, and load the members that are needed"
)

// shape says how the values of a type are held. Each scalar in them, be it a member or a lane, has
// one operand, or one for each 64 bits, the lowest first. Bits past its width may be anything.
// An integer of 2 to 16 bits may be in a register of 16 or of 32, whichever it was made in.
type shape struct {
	parts int // operands in all, at most one more than maxValueParts
	// starts has the first operand of each field of a struct.
	starts []int32

	// The rest is for scalars and vectors. A scalar has one lane.
	lanes, bits, words int // the last two are those of a lane
	class              ptx.Class
	isFloat            bool
	// typ fills a register of the class. It is untyped for all but the floats that PTX knows.
	typ ptx.Type
	// packs says that the lanes have 8 or 16 bits, and fill whole 32-bit registers.
	packs bool
}

func (s *selector) shapeOf(v ir.Value) *shape { return s.shape(s.f.Type(v)) }

func (s *selector) shape(t ir.Type) *shape {
	if int(t) < len(s.shapes) && s.shapes[t] != nil {
		return s.shapes[t]
	}
	return s.addShape(t)
}

func (s *selector) addShape(t ir.Type) *shape {
	f, sh := s.f, new(shape)
	switch f.Kind(t) {
	case ir.IntKind, ir.FloatKind, ir.PtrKind:
		*sh = scalarShape(t, f.Bits(t), f.Kind(t) == ir.FloatKind)
	case ir.VectorKind:
		*sh = *s.shape(f.Elem(t))
		sh.lanes, sh.parts = f.Len(t), f.Len(t)*sh.words
		sh.packs = (sh.bits == 8 || sh.bits == 16) && sh.lanes*sh.bits%32 == 0
	case ir.ArrayKind:
		sh.parts = min(f.Len(t), maxValueParts+1) * s.shape(f.Elem(t)).parts
	case ir.StructKind:
		sh.starts = make([]int32, f.Len(t))
		for i, member := range f.Fields(t) {
			sh.starts[i] = int32(sh.parts)
			sh.parts = min(sh.parts+s.shape(member).parts, maxValueParts+1)
		}
	}
	sh.parts = min(sh.parts, maxValueParts+1)
	s.shapes = scratch.Extended(s.shapes, int(t)+1)
	s.shapes[t] = sh
	return sh
}

func scalarShape(t ir.Type, bits int, isFloat bool) shape {
	words := (bits + 63) / 64
	sh := shape{parts: words, lanes: 1, bits: bits, words: words, class: classFor(bits), isFloat: isFloat}
	switch t {
	case ir.Half:
		sh.class, sh.typ = ptx.R16, ptx.F16
	case ir.BFloat:
		sh.class, sh.typ = ptx.R16, ptx.BF16
	case ir.Float:
		sh.typ = ptx.F32
	case ir.Double:
		sh.typ = ptx.F64
	default:
		sh.typ = sh.class.Untyped()
	}
	return sh
}

// classFor returns the class that integers of a width are computed in. A GPU has no 16-bit
// integer unit, and ptxas cleans a register after more 16-bit instructions than need it.
func classFor(bits int) ptx.Class {
	switch {
	case bits == 1:
		return ptx.Pred
	case bits <= 32:
		return ptx.R32
	}
	return ptx.R64
}

// partBits returns how many bits of a scalar or vector its operand i holds.
func (sh *shape) partBits(i int) int {
	if sh.words == 1 {
		return sh.bits
	}
	return min(64, sh.bits-i%sh.words*64)
}

// leaf is a scalar or vector within a value.
type leaf struct {
	*shape
	first  int   // operand
	offset int64 // in memory
}

func (l leaf) of(parts []ptx.Operand) []ptx.Operand { return parts[l.first:][:l.parts] }

// eachLeaf visits the scalars and vectors of a type, in order.
func (s *selector) eachLeaf(t ir.Type, visit func(leaf)) { s.walkLeaves(t, 0, 0, visit) }

func (s *selector) walkLeaves(t ir.Type, first int, offset int64, visit func(leaf)) {
	switch sh := s.shape(t); {
	case sh.lanes > 0:
		visit(leaf{sh, first, offset})
	case sh.parts > 0:
		for i := range s.f.Len(t) {
			s.walkLeaves(s.f.Member(t, i), first+s.memberStart(t, i), offset+s.f.OffsetOf(t, i), visit)
		}
	}
}

// memberStart returns the first operand of member i of a vector or aggregate.
func (s *selector) memberStart(t ir.Type, i int) int {
	if starts := s.shape(t).starts; starts != nil {
		return int(starts[i])
	}
	return i * s.shape(s.f.Elem(t)).parts
}

// packedParts returns the number of registers of a scalar or vector in packed form.
func (sh *shape) packedParts() int {
	if sh.packs {
		return sh.lanes * sh.bits / 32
	}
	return sh.parts
}

// packedClass returns the class in which intrinsics take and give the registers of a scalar or vector.
func (sh *shape) packedClass() ptx.Class {
	switch {
	case sh.packs:
		return ptx.R32
	case sh.class == ptx.R32 && sh.bits <= 16:
		return ptx.R16
	}
	return sh.class
}
