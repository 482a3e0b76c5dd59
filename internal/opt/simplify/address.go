package simplify

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// inBounds is the flags that the keyword inbounds stands for.
const inBounds = ir.InBounds | ir.NoUnsignedSignedWrap

// maxScale bounds the factors that are multiplied into the size of an element.
const maxScale = 1 << 24

// address brings a getelementptr to a chain of steps with one index each, and at its end one
// constant offset. Accesses to the fields of an element then share its address:
//
//	gep {i32, [8 x i32]}, p, 0, 1, i  ; becomes gep i8, (gep i32, p, i), 4
func (s *simplifier) address(v ir.Value) ir.Value {
	f, e := s.f, s.term(v)
	switch {
	case len(f.Args(v)) == 1, f.Op(e.x) == ir.Poison:
		return when(f.Type(e.x) == e.t, e.x)
	case f.Kind(e.t) != ir.PtrKind:
		return ir.NoValue
	}
	elem := f.Inst(v).Elem
	if len(f.Args(v)) > 2 || f.Type(e.y) != f.IndexType(e.t) || e.hasConst && elem != ir.I8 || f.SizeOf(elem) == 0 {
		return s.splitAddress(e)
	}
	base, offset, flags := s.constantOffset(e.x)
	switch {
	case e.hasConst && e.c == 0:
		return e.x
	case e.hasConst && base != e.x:
		flags &= e.flags
		return s.retarget(e, base, offset+e.c, flagsIf(flags.Has(ir.InBounds), inBounds)|flags&nuw)
	case e.hasConst:
		return ir.NoValue
	case base != e.x:
		// The new step stays inside the object if both lead forwards.
		flags &= e.flags & flagsIf(offset >= 0 && s.bounds(e.y).NonNegative(), inBounds|nuw)
		return s.retarget(e, s.build.GEP(flags, elem, base, e.y), offset, flags)
	}
	// A product that may wrap takes the address out of its bounds, which matters until the last run.
	index := s.product(e.y)
	if !index.is(ir.Mul) || index.c <= 0 || max(index.c, f.SizeOf(elem)) > maxScale || !index.flags.Has(nsw) && (!s.narrowing || !s.once(e.y)) {
		return ir.NoValue
	}
	return s.build.GEP(e.flags&flagsIf(index.flags.Has(nsw), inBounds), s.unit(index.c*f.SizeOf(elem)), e.x, index.x)
}

// constantOffset takes apart a pointer whose last step is constant.
func (s *simplifier) constantOffset(ptr ir.Value) (base ir.Value, offset int64, flags ir.Flags) {
	f := s.f
	if f.Op(ptr) == ir.GEP {
		if offset, ok := f.ConstOffset(ptr); ok {
			return f.Arg(ptr, 0), offset, f.Flags(ptr)
		}
	}
	return ptr, 0, inBounds | nuw
}

// retarget makes the getelementptr e add a constant to another base. It is changed in place, since most are.
func (s *simplifier) retarget(e term, base ir.Value, offset int64, flags ir.Flags) ir.Value {
	if offset == 0 {
		return base
	}
	s.f.Rewrite(e.v, ir.Inst{Op: ir.GEP, Type: e.t, Elem: ir.I8, Flags: flags}, base, s.f.Int(s.f.IndexType(e.t), offset))
	s.removeIfDead(e.x)
	return e.v
}

// splitAddress makes a step of each variable index of e, and adds its constants last.
func (s *simplifier) splitAddress(e term) ir.Value {
	f := s.f
	// Moving a constant past an index keeps the steps inside the object only if both lead forwards.
	offset, flags := int64(0), e.flags
	for step := range f.GEPTerms(e.v) {
		if step.Index != ir.NoValue && offset != 0 && (offset < 0 || s.width(f.Type(step.Index)) == 0 || !s.bounds(step.Index).NonNegative()) {
			flags = 0
		}
		offset += step.Offset
	}
	base := e.x
	for step := range f.GEPTerms(e.v) {
		if step.Index != ir.NoValue {
			base = s.build.GEP(flags, s.unit(step.Scale), base, s.resize(ir.SExt, step.Index, f.IndexType(e.t)))
		}
	}
	return s.retarget(e, base, offset, flags)
}

// unit returns a type of some size, to index by.
func (s *simplifier) unit(size int64) ir.Type {
	if k, ok := log2(size, 64); ok && k <= 3 && s.f.SizeOf(ir.I8+ir.Type(k)) == size {
		return ir.I8 + ir.Type(k)
	}
	return s.f.ArrayType(ir.I8, int(size))
}

// access drops a store of nothing, and raises an alignment that would have the access split.
func (s *simplifier) access(v ir.Value) ir.Value {
	f := s.f
	in := f.Inst(v)
	if in.Op == ir.Store && f.IsUndef(f.Arg(v, 0)) && !analysis.EffectsOf(f, v).Has(analysis.Ordered) {
		s.remove(v)
		return ir.NoValue
	}
	if in.Align.Bytes() < f.StoreSize(f.AccessType(v)) {
		if known := s.facts.Align(f.Pointer(v)); known > in.Align {
			f.Edit(v).Align = known
			s.changed |= pass.Insts
		}
	}
	return ir.NoValue
}
