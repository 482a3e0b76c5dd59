package address

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

// Limits on taking one getelementptr apart.
const (
	maxOpened = 24
	maxTerms  = 6
	maxScale  = 1 << 30
)

// opener is the state of [splitter.open].
type opener struct {
	terms    []analysis.Term
	left     int
	width    int
	outlives bool // a sum that was opened has other uses
}

// open lists the variable terms of a getelementptr, and returns the constants that it found
// inside its indices and beside them.
func (s *splitter) open(gep ir.Value) (inside, outside int64, ok bool) {
	f := s.f
	s.terms, s.left, s.width = s.terms[:0], maxOpened, f.Bits(offsetType(f, f.Type(gep)))
	s.outlives = false
	for term := range f.GEPTerms(gep) {
		outside += term.Offset
		if term.Index == ir.NoValue || term.Scale == 0 {
			continue
		}
		if f.Bits(f.Type(term.Index)) > 64 || term.Scale > maxScale {
			return 0, 0, false
		}
		inside += s.peel(analysis.IndexTerm(f, term, s.width))
	}
	if len(s.terms) > 1 { // what is known sooner comes first, so that it can be shared and leave loops
		slices.SortStableFunc(s.terms, func(a, b analysis.Term) int { return s.depth(a.Index) - s.depth(b.Index) })
	}
	return inside, outside, true
}

func (s *splitter) depth(v ir.Value) int {
	if b := s.f.BlockOf(v); b != ir.NoBlock {
		return s.dom.Depth(b)
	}
	return -1
}

// peel adds a term less the constant in it, which it returns. A sum of two variables is
// opened only if that uncovers a constant.
func (s *splitter) peel(t analysis.Term) int64 {
	f := s.f
	if n, ok := analysis.ExtendedConstant(f, t.Index, t.Extension); ok {
		return n * t.Scale
	}
	if s.left--; s.left < 0 || !t.Index.IsLocal() {
		return s.leaf(t)
	}
	inner, ok := s.aliases.Distributes(t.Index, t.Extension, s.width)
	if !ok {
		return s.leaf(t)
	}
	op, args := f.Op(t.Index), f.Args(t.Index)
	first := analysis.Term{Scale: t.Scale, Index: args[0], Extension: inner}
	switch op {
	case ir.SExt, ir.ZExt, ir.Trunc:
		return s.peel(first)
	case ir.Mul, ir.Shl:
		n, _ := analysis.ExtendedConstant(f, args[1], inner)
		if op == ir.Shl {
			n = 1 << n
		}
		if first.Scale *= n; max(n, -n) > maxScale || n < -maxScale || max(first.Scale, -first.Scale) > maxScale {
			return s.leaf(t)
		}
		return s.peel(first)
	}
	second, mark := analysis.Term{Scale: t.Scale, Index: args[1], Extension: inner}, len(s.terms)
	if op == ir.Sub {
		second.Scale = -t.Scale
	}
	offset := s.peel(first) + s.peel(second)
	if offset == 0 && len(s.terms) > mark+1 || len(s.terms) > maxTerms || offset < -maxOffset || offset > maxOffset {
		s.terms = s.terms[:mark]
		return s.leaf(t)
	}
	s.outlives = s.outlives || !f.HasOneUse(t.Index)
	return offset
}

func (s *splitter) leaf(t analysis.Term) int64 {
	s.terms = append(s.terms, s.aliases.Canonical(t))
	return 0
}
