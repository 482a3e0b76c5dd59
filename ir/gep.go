package ir

import (
	"iter"
	"slices"
	"strings"
)

// GEPTerm is what one index of a getelementptr adds to the address: Offset bytes if
// Index is NoValue, and otherwise Index, sign-extended or truncated, times Scale.
type GEPTerm struct {
	Index         Value
	Scale, Offset int64
}

// GEPTerms yields the terms of a valid getelementptr instruction or constant expression.
func (f *Func) GEPTerms(gep Value) iter.Seq[GEPTerm] {
	return func(yield func(GEPTerm) bool) { f.yieldTerms(f.Inst(gep).Elem, f.Args(gep)[1:], yield) }
}

// IndexTerms yields the terms of a getelementptr from its source type and indices.
func (c *Context) IndexTerms(t Type, indices []Value) iter.Seq[GEPTerm] {
	return func(yield func(GEPTerm) bool) { c.yieldTerms(t, indices, yield) }
}

// yieldTerms keeps the iterators small enough to be inlined, so that a loop over one allocates nothing.
func (c *Context) yieldTerms(t Type, indices []Value, yield func(GEPTerm) bool) {
	for i, index := range indices {
		var term GEPTerm
		term, t = c.indexTerm(t, index, i == 0)
		if !yield(term) {
			return
		}
	}
}

// indexTerm steps into t, or for the first index over it.
func (c *Context) indexTerm(t Type, index Value, first bool) (GEPTerm, Type) {
	n, isConst := c.IntValue(index)
	if !isConst && index.IsConst() {
		n, isConst = c.IntValue(c.SplatValue(index))
	}
	scale := c.SizeOf(t)
	if !first {
		if c.Kind(t) == StructKind {
			return GEPTerm{Offset: c.OffsetOf(t, int(n))}, c.Member(t, int(n))
		}
		scale, t = c.OffsetOf(t, 1), c.Elem(t)
	}
	if isConst || scale == 0 {
		return GEPTerm{Offset: n * scale}, t
	}
	return GEPTerm{Index: index, Scale: scale}, t
}

// ConstOffset returns the bytes that a getelementptr adds, if its indices are all constant.
func (f *Func) ConstOffset(gep Value) (offset int64, ok bool) {
	for term := range f.GEPTerms(gep) {
		if term.Index != NoValue {
			return 0, false
		}
		offset += term.Offset
	}
	return offset, true
}

// AllZero reports whether the indices of a getelementptr are all the constant zero.
func (c *Context) AllZero(indices []Value) bool {
	return !slices.ContainsFunc(indices, func(index Value) bool { return !c.IsZero(index) })
}

// BaseGlobal returns the global whose address a constant is, through casts and offsets of zero, or nil.
func (c *Context) BaseGlobal(v Value) *Global {
	for op := c.Op(v); op.IsCast() || op == GEP && c.AllZero(c.Args(v)[1:]); op = c.Op(v) {
		v = c.Args(v)[0]
	}
	return c.Global(v)
}

// CString returns the text, up to its first zero byte, of the variable that a constant points to.
func (c *Context) CString(v Value) (string, bool) {
	g := c.BaseGlobal(v)
	if g == nil || g.Kind != Variable || g.Init == NoValue || c.Elem(g.ValueType) != I8 {
		return "", false
	}
	text, _, _ := strings.Cut(c.Data(g.Init), "\x00")
	return text, true
}
