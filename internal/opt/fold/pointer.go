package fold

import (
	"cmp"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// A constant address has the canonical form gep i8 (addrspacecast @g), offset, in which the
// cast and the offset are each optional.

// address is a constant pointer, taken apart.
type address struct {
	base   ir.Value
	offset int64
	flags  ir.Flags // what all the steps promise
}

func (fd Folder) address(ptr ir.Value) address {
	a := address{base: ptr, flags: ir.InBounds | ir.NoUnsignedSignedWrap}
	for fd.Op(a.base) == ir.GEP {
		in, args := fd.Context.Inst(a.base), fd.Args(a.base)
		offset, ok := fd.offset(in.Elem, args[1:])
		if !ok || fd.Type(args[0]) != in.Type {
			break
		}
		a = address{args[0], a.offset + offset, a.flags & in.Flags}
	}
	return a
}

func (fd Folder) offset(elem ir.Type, indices []ir.Value) (offset int64, ok bool) {
	for term := range fd.IndexTerms(elem, indices) {
		if term.Index != ir.NoValue {
			return 0, false
		}
		offset += term.Offset
	}
	return offset, true
}

func (fd Folder) pointer(a address) ir.Value {
	t := fd.Type(a.base)
	offset := fd.Int(fd.IndexType(t), a.offset)
	if fd.IsZero(offset) || fd.IsUndef(a.base) {
		return a.base
	}
	return fd.Expr(ir.Inst{Op: ir.GEP, Type: t, Elem: ir.I8, Flags: a.flags}, a.base, offset)
}

func (fd Folder) gep(in *ir.Inst, base ir.Value, indices []ir.Value) ir.Value {
	offset, ok := fd.offset(in.Elem, indices)
	if !ok || fd.Kind(in.Type) != ir.PtrKind {
		return ir.NoValue
	}
	a := fd.address(base)
	return fd.pointer(address{a.base, a.offset + offset, a.flags & in.Flags})
}

func (fd Folder) spaceCast(x ir.Value, to ir.Type) ir.Value {
	a := fd.address(x)
	switch base := a.base; {
	case fd.Op(base) == ir.AddrSpaceCast && fd.Space(fd.Type(base)) == nvvm.Generic && fd.Type(fd.Args(base)[0]) == to:
		inner := fd.address(fd.Args(base)[0])
		a = address{inner.base, a.offset + inner.offset, a.flags & inner.flags}
	case fd.Op(base) == ir.GlobalAddr && fd.Space(to) == nvvm.Generic:
		a.base = fd.Expr(ir.Inst{Op: ir.AddrSpaceCast, Type: to}, base)
	default:
		return ir.NoValue
	}
	return fd.pointer(a)
}

func (fd Folder) intToPtr(x ir.Value, to ir.Type) ir.Value {
	switch x = fd.resize(x, fd.IntType(fd.Bits(to)), false); {
	case x == ir.NoValue:
		return ir.NoValue
	case fd.IsZero(x):
		return fd.Zero(to)
	}
	return fd.Expr(ir.Inst{Op: ir.IntToPtr, Type: to}, x)
}

// numericAddress returns the integer that a pointer is, if it is not the address of a global.
func (fd Folder) numericAddress(ptr ir.Value) ir.Value {
	a, t := fd.address(ptr), fd.IntType(fd.Bits(fd.Type(ptr)))
	switch fd.Op(a.base) {
	case ir.ConstZero:
		return fd.Int(t, a.offset)
	case ir.IntToPtr:
		return fd.integer(ir.Add, t, fd.resize(fd.Args(a.base)[0], t, false), fd.Int(t, a.offset))
	}
	return ir.NoValue
}

// Object returns the global that a constant pointer points into, or nil, and how far into it.
func (fd Folder) Object(ptr ir.Value) (*ir.Global, int64) {
	a := fd.address(ptr)
	if fd.Op(a.base) == ir.AddrSpaceCast {
		g, offset := fd.Object(fd.Args(a.base)[0])
		return g, offset + a.offset
	}
	return fd.Global(a.base), a.offset
}

func (fd Folder) comparePointers(pred ir.Predicate, x, y ir.Value) ir.Value {
	if a, b := fd.numericAddress(x), fd.numericAddress(y); a != ir.NoValue && b != ir.NoValue {
		return fd.Compare(pred, a, b)
	}
	if fd.IsZero(x) {
		x, y, pred = y, x, pred.Swapped()
	}
	g, i := fd.Object(x)
	h, j := fd.Object(y)
	switch {
	case g == nil || pred.IsSigned():
	case g == h && fd.within(g, i, 0) && fd.within(g, j, 0):
		return ir.Bool(Holds(pred, cmp.Compare(i, j)))
	case fd.IsZero(y) && g.Linkage != ir.ExternWeak && fd.within(g, i, 0) && fd.Space(fd.Type(x)) <= nvvm.Global:
		return ir.Bool(Holds(pred, 1)) // in the other spaces, an object may be at address 0
	case h != nil && g != h && pred.IsEquality() && fd.isDistinct(g, i) && fd.isDistinct(h, j):
		return ir.Bool(pred == ir.NE)
	}
	return ir.NoValue
}

// within reports whether some bytes at an offset lie inside g.
func (fd Folder) within(g *ir.Global, offset, bytes int64) bool {
	return 0 <= offset && offset <= fd.SizeOf(g.ValueType)-bytes
}

// isDistinct reports whether no other global can have the address that is offset bytes into g.
func (fd Folder) isDistinct(g *ir.Global, offset int64) bool {
	if g.Kind == ir.Alias || g.Linkage.IsInterposable() || g.UnnamedAddr == ir.GlobalUnnamedAddr {
		return false
	}
	if g.Kind == ir.Function {
		return offset == 0
	}
	return !g.IsDeclaration() && fd.within(g, offset, 1) // all dynamic shared arrays start at one address
}
