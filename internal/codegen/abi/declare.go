package abi

import (
	"strconv"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// Name is the name of a parameter or other local symbol, in pieces, so that making one allocates nothing.
type Name struct {
	Owner, Stem string
	// Index is left out if it is negative.
	Index  int
	Suffix string
}

// AppendTo appends the name.
func (n *Name) AppendTo(dst []byte) []byte {
	dst = append(append(dst, n.Owner...), n.Stem...)
	if n.Index >= 0 {
		dst = strconv.AppendInt(dst, int64(n.Index), 10)
	}
	return append(dst, n.Suffix...)
}

// AppendParam appends the declaration of the result or one of the parameters of s.
func (s *Signature) AppendParam(dst []byte, c *ir.Context, p *Param, name Name) []byte {
	dst = append(dst, ".param "...)
	switch {
	case p.Array:
		dst = append(strconv.AppendInt(append(dst, ".align "...), p.Align.Bytes(), 10), " .b8 "...)
		return append(strconv.AppendInt(append(name.AppendTo(dst), '['), p.Size, 10), ']')
	case !s.Kernel:
		dst = append(dst, ".b"...)
	case c.Kind(p.Type) == ir.FloatKind:
		dst = append(dst, ".f"...)
	default:
		dst = append(dst, ".u"...)
	}
	dst = strconv.AppendInt(dst, 8*p.Size, 10)
	if s.Kernel && c.Kind(p.Type) == ir.PtrKind {
		dst = append(dst, " .ptr"...)
		if space := c.Space(p.Type); space <= nvvm.Local && nvvm.StateSpace(space) != "" {
			dst = append(append(dst, ' '), nvvm.StateSpace(space)...)
		}
		dst = strconv.AppendInt(append(dst, " .align "...), min(p.PointeeAlign.Bytes(), 1<<31), 10) // PTX counts it in 32 bits
	}
	return name.AppendTo(append(dst, ' '))
}

// AppendPrototype appends the result, the name and the parameters of a function. Each parameter is
// called param, with its position as the index unless that is negative.
func (s *Signature) AppendPrototype(dst []byte, c *ir.Context, name string, result, param Name) []byte {
	if s.Result.Size > 0 {
		dst = append(s.AppendParam(append(dst, '('), c, &s.Result, result), ") "...)
	}
	dst = append(append(dst, name...), '(')
	separator := "\n\t"
	for i := range s.Params {
		if param.Index >= 0 {
			param.Index = i
		}
		if s.Params[i].Size > 0 {
			dst = s.AppendParam(append(dst, separator...), c, &s.Params[i], param)
			separator = ",\n\t"
		}
	}
	if separator != "\n\t" {
		dst = append(dst, '\n')
	}
	return append(dst, ')')
}
