// Package abi lays out parameters and results as LLVM's NVPTX back end does, so that launchers
// and separately compiled modules agree with what llptx writes.
package abi

import (
	"slices"

	"github.com/llptx/llptx/ir"
)

// Param is the place of one parameter or result in parameter space.
type Param struct {
	// Type is what is passed: for a byval pointer, what it points to.
	Type ir.Type
	// Size is 0 for what is passed as nothing.
	Size  int64
	Align ir.Align
	// Array parameters are declared as bytes. The others are scalars, which may be wider than Type.
	Array bool
	ByVal bool
	// SignExt and ZeroExt say how an integer is promised to fill a wider scalar.
	SignExt, ZeroExt bool
	// PointeeAlign is the alignment that a pointer is promised to have.
	PointeeAlign ir.Align
}

// Signature is the layout of a function's result and parameters. Its memory can be reused.
type Signature struct {
	Result Param
	// Params has one more entry than a variadic function has fixed parameters: a pointer to the rest.
	Params []Param
	Kernel bool
}

// Of sets s to the layout of a function.
func (s *Signature) Of(g *ir.Global) {
	s.layOut(g.Module().Context, g.ValueType, g.Attrs, g.IsKernel())
	if !s.Kernel || !g.Linkage.IsLocal() {
		return
	}
	for i := range s.Params {
		if p := &s.Params[i]; p.Array {
			p.Align = max(p.Align, localKernelAlign)
		}
	}
}

// OfCall sets s to the layout that a call instruction implies by itself.
func (s *Signature) OfCall(f *ir.Func, call ir.Value) {
	s.layOut(f.Context, f.Inst(call).Elem, f.Inst(call).Attrs, false)
	if g := f.CalledFunction(call); g != nil && g.ValueType == f.Inst(call).Elem {
		for i, t := range f.ParamTypes(g.ValueType) {
			if slot := ir.ParamSlot(i); !s.Params[i].ByVal && g.HasAttr(slot, ir.AttrByVal) {
				s.Params[i] = place(f.Context, t, g.AttrsAt(slot), false)
			}
		}
	}
	// Each entry of !callalign is a position, counted from the result, above 16 bits of alignment.
	for _, field := range f.MDNode(f.Attached(call).Find(ir.AttachCallAlign)).Fields {
		entry, _ := f.UintValue(f.MDValue(field.Ref))
		p := &s.Result
		if position := entry >> 16; position > uint64(len(s.Params)) {
			continue
		} else if position > 0 {
			p = &s.Params[position-1]
		}
		if align := int64(entry & 0xffff); p.Array && align != 0 {
			p.Align = min(ir.AlignTo(align), maxTypeAlign)
		}
	}
}

// Alignments, as ir.Align counts them.
const (
	localKernelAlign ir.Align = 5 // 16 bytes: of the arrays of a kernel that is not exported
	maxTypeAlign     ir.Align = 8 // 128 bytes: the most that a type alone asks for, or a device function can have
)

func (s *Signature) layOut(c *ir.Context, fn ir.Type, attrs ir.AttrList, kernel bool) {
	s.Kernel, s.Params = kernel, slices.Grow(s.Params[:0], len(c.ParamTypes(fn)))
	s.Result = place(c, c.Result(fn), c.AttrsAt(attrs, ir.ResultSlot), kernel)
	if c.Kind(s.Result.Type) == ir.PtrKind { // LLVM returns even a short pointer in 64 bits
		s.Result.Size, s.Result.Align = 8, ir.AlignTo(8)
	}
	for i, t := range c.ParamTypes(fn) {
		s.Params = append(s.Params, place(c, t, c.AttrsAt(attrs, ir.ParamSlot(i)), kernel))
	}
	if c.IsVariadic(fn) {
		s.Params = append(s.Params, place(c, ir.Ptr, 0, kernel))
	}
}

func place(c *ir.Context, t ir.Type, attrs ir.AttrSet, kernel bool) Param {
	p := Param{Type: t, PointeeAlign: alignAttr(c, attrs, ir.AttrAlign)}
	p.SignExt, p.ZeroExt = c.HasAttr(attrs, ir.AttrSignExt), c.HasAttr(attrs, ir.AttrZeroExt)
	if byVal, ok := c.FindAttr(attrs, ir.AttrByVal); ok {
		p.Type, p.ByVal = byVal.Type, true
	}
	if !c.IsSized(p.Type) {
		return Param{Type: t}
	}
	kind := c.Kind(t)
	if isScalar := kind == ir.IntKind || kind == ir.PtrKind || t == ir.Float || t == ir.Double; isScalar && !p.ByVal && c.Bits(t) <= 64 {
		p.Size = 4
		if kernel {
			p.Size = 1
		}
		for p.Size < c.StoreSize(t) {
			p.Size *= 2
		}
		p.Align = ir.AlignTo(p.Size)
		return p
	}
	p.Array, p.Size, p.Align = true, c.SizeOf(p.Type), min(c.AlignOf(p.Type), maxTypeAlign)
	if p.ByVal {
		p.Align = max(p.Align, p.PointeeAlign)
	}
	if stated := alignAttr(c, attrs, ir.AttrAlignStack); stated != ir.NoAlign && (kernel || !p.ByVal) {
		p.Align = stated
	}
	if !kernel {
		p.Align = min(p.Align, maxTypeAlign)
	}
	return p
}

func alignAttr(c *ir.Context, attrs ir.AttrSet, kind ir.AttrKind) ir.Align {
	if a, ok := c.FindAttr(attrs, kind); ok {
		return a.Align()
	}
	return ir.NoAlign
}

// Adopt makes the layout of a call agree with the declaration of its callee, and reports whether
// it can: whether the two differ in attributes at most. It overwrites declared.
func (s *Signature) Adopt(callee *ir.Global, declared *Signature) bool {
	declared.Of(callee)
	alike := func(a, b Param) bool { return a.Size == b.Size && a.Array == b.Array }
	if declared.Kernel || !alike(s.Result, declared.Result) || !slices.EqualFunc(s.Params, declared.Params, alike) {
		return false
	}
	s.Result.adopt(&declared.Result)
	for i := range s.Params {
		s.Params[i].adopt(&declared.Params[i])
	}
	return true
}

func (p *Param) adopt(declared *Param) {
	p.Align = declared.Align
	if p.Type == declared.Type && (declared.SignExt || declared.ZeroExt) {
		p.SignExt, p.ZeroExt = declared.SignExt, declared.ZeroExt
	}
}

// KernelParam is a parameter and its place in the buffer that a launch passes.
type KernelParam struct {
	Param
	Offset int64
}

// KernelParams returns the layout of each parameter of a kernel, and the size of them all.
func KernelParams(g *ir.Global) (params []KernelParam, size int64) {
	var s Signature
	s.Of(g)
	for _, p := range s.Params {
		if p.Size > 0 {
			size = p.Align.RoundUp(size)
		}
		params, size = append(params, KernelParam{p, size}), size+p.Size
	}
	return params, size
}
