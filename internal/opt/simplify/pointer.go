package simplify

import (
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// maxSteps bounds the getelementptrs that are followed to a base.
const maxSteps = 8

// distance returns how far ptr is from base as an integer of the index type, or NoValue if it is not derived from it.
func (s *simplifier) distance(base, ptr ir.Value) ir.Value {
	f, steps := s.f, 0
	for p := ptr; p != base; p = f.Arg(p, 0) {
		if steps++; steps > maxSteps || f.Op(p) != ir.GEP {
			return ir.NoValue
		}
	}
	t := f.IndexType(f.Type(ptr))
	total := f.Zero(t)
	for p := ptr; p != base; p = f.Arg(p, 0) {
		for step := range f.GEPTerms(p) {
			bytes := f.Int(t, step.Offset)
			if step.Index != ir.NoValue {
				bytes = s.withInt(ir.Mul, flagsIf(f.Flags(p).Has(ir.InBounds), nsw), s.resize(ir.SExt, step.Index, t), step.Scale)
			}
			total = s.binary(ir.Add, 0, bytes, total)
		}
	}
	return total
}

// commonBase returns the nearest pointer that both p and q are derived from, or NoValue. It
// also reports whether all the steps from it stay inside one object.
func (s *simplifier) commonBase(p, q ir.Value) (base ir.Value, inside bool) {
	f := s.f
	inside = true
	for range maxSteps {
		for at, steps, within := q, 0, inside; steps < maxSteps; at, steps = f.Arg(at, 0), steps+1 {
			if at == p {
				return p, within
			} else if f.Op(at) != ir.GEP {
				break
			}
			within = within && f.Flags(at).Has(ir.InBounds)
		}
		if f.Op(p) != ir.GEP {
			break
		}
		p, inside = f.Arg(p, 0), inside && f.Flags(p).Has(ir.InBounds)
	}
	return ir.NoValue, false
}

func (s *simplifier) pointerDifference(p, q ir.Value, t ir.Type) ir.Value {
	f := s.f
	base, _ := s.commonBase(p, q)
	if base == ir.NoValue || f.Kind(t) != ir.IntKind || f.Bits(t) > f.Bits(f.IndexType(f.Type(p))) {
		return ir.NoValue
	}
	return s.cast(ir.Trunc, s.binary(ir.Sub, 0, s.distance(base, p), s.distance(base, q)), t)
}

// comparePointers compares offsets in place of two pointers with one base, and knows what cannot be null.
func (s *simplifier) comparePointers(e term) ir.Value {
	if s.f.IsZero(e.y) {
		if e.pred.IsEquality() && s.neverNull(e.x, nullDepth) && !s.f.Owner.HasAttr(ir.FuncSlot, ir.AttrNullPointerIsValid) {
			return ir.Bool(e.pred == ir.NE)
		}
		return ir.NoValue
	}
	base, inside := s.commonBase(e.x, e.y)
	if base == ir.NoValue || e.pred.IsSigned() || !inside && !e.pred.IsEquality() {
		return ir.NoValue
	}
	return s.compare(e.pred.Outcomes().Predicate(true), s.distance(base, e.x), s.distance(base, e.y))
}

// The depth and the size of the phis and selects that are followed to show that a pointer is not null.
const nullDepth, maxNullChoices = 3, 4

// neverNull reports whether a generic or global pointer is not null. In the other spaces an
// object may be at address 0. Behind a phi, a condition may be about a later value of the same
// instruction, so only those about parameters count there.
func (s *simplifier) neverNull(ptr ir.Value, depth int) bool {
	f := s.f
	for range maxSteps {
		if f.Space(f.Type(ptr)) > nvvm.Global {
			return false
		}
		if (depth == nullDepth || !f.IsInst(ptr)) && s.facts.Mention(ptr) && s.facts.Decide(ir.NE, ptr, f.Zero(f.Type(ptr))) == ir.True {
			return true
		}
		if op := f.Op(ptr); op != ir.AddrSpaceCast && (op != ir.GEP || f.Flags(ptr)&(ir.InBounds|nuw) == 0) || ptr.IsConst() {
			break
		}
		ptr = f.Arg(ptr, 0)
	}
	switch f.Op(ptr) {
	case ir.Alloca:
		return true
	case ir.Phi, ir.Select:
		choices := f.Args(ptr)
		if f.Op(ptr) == ir.Select {
			choices = choices[1:]
		}
		return depth > 0 && len(choices) <= maxNullChoices && !slices.ContainsFunc(choices, func(choice ir.Value) bool {
			steps := f.Op(choice) == ir.GEP && f.Arg(choice, 0) == ptr && f.Flags(choice).Has(ir.InBounds)
			return !steps && !s.neverNull(choice, depth-1)
		})
	case ir.Param:
		slot := ir.ParamSlot(f.ParamIndex(ptr))
		return f.Owner.HasAttr(slot, ir.AttrNonNull) || f.Owner.HasAttr(slot, ir.AttrByVal) || f.Owner.HasAttr(slot, ir.AttrDereferenceable)
	case ir.Load:
		return f.Attached(ptr).Find(ir.AttachNonNull) != ir.NoMD
	case ir.Call:
		return f.CallHasAttr(ptr, ir.ResultSlot, ir.AttrNonNull)
	}
	return ptr.IsConst() && s.folder.Compare(ir.NE, ptr, f.Zero(f.Type(ptr))) == ir.True
}

func (s *simplifier) pointerToInt(e, x term) ir.Value {
	if x.op == ir.IntToPtr && s.laneBits(x.x) <= s.laneBits(e.x) {
		return s.resize(ir.ZExt, x.x, e.t)
	}
	if x.op == ir.GEP && s.f.IsZero(x.x) && s.f.Kind(e.t) == ir.IntKind {
		return s.resize(ir.ZExt, s.distance(x.x, e.x), e.t)
	}
	return ir.NoValue
}

// intToPointer undoes a trip through an integer, which would hide the pointer's object and address space.
func (s *simplifier) intToPointer(e, x term) ir.Value {
	return when(x.op == ir.PtrToInt && s.f.Type(x.x) == e.t && s.laneBits(e.x) >= s.laneBits(x.x), x.x)
}
