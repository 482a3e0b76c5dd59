package ir

import (
	"math"
	"slices"
	"strconv"
)

// Type is an interned type. Its properties are methods of [Context], which give a
// zero answer for a type that lacks the property.
type Type uint32

// The types that every context has.
const (
	NoType Type = iota
	I1
	I8
	I16
	I32
	I64
	I128
	Half
	BFloat
	Float
	Double
	FP128
	X86FP80
	PPCFP128
	Ptr // a pointer in address space 0
	Void
	Label
	Metadata
	Token
	fixedTypes
)

// Kind is a family of types.
type Kind uint8

// The kinds of type.
const (
	InvalidKind Kind = iota
	IntKind
	FloatKind
	PtrKind
	VectorKind
	ArrayKind
	StructKind
	FuncKind
	VoidKind
	LabelKind
	MetadataKind
	TokenKind
)

// AddrSpace is a numbered address space.
type AddrSpace uint32

type typeInfo struct {
	kind     Kind
	packed   bool // of a struct
	opaque   bool // of a struct
	variadic bool
	unsized  bool
	align    Align
	bits     uint32 // of a scalar
	space    AddrSpace
	depth    uint32
	parts    uint32
	scalars  uint32
	elem     Type // of a vector or array; a function's result
	len      uint64
	size     uint64 // with tail padding
	stored   uint64 // without
	members  []Type // a struct's fields; a function's parameters
	offsets  []uint64
	name     string
}

var fixedTypeRows = [fixedTypes]struct {
	kind Kind
	bits uint32
	name string
}{
	I1: {IntKind, 1, "i1"}, I8: {IntKind, 8, "i8"}, I16: {IntKind, 16, "i16"},
	I32: {IntKind, 32, "i32"}, I64: {IntKind, 64, "i64"}, I128: {IntKind, 128, "i128"},
	Half: {FloatKind, 16, "half"}, BFloat: {FloatKind, 16, "bfloat"},
	Float: {FloatKind, 32, "float"}, Double: {FloatKind, 64, "double"},
	FP128: {FloatKind, 128, "fp128"}, X86FP80: {FloatKind, 80, "x86_fp80"}, PPCFP128: {FloatKind, 128, "ppc_fp128"},
	Ptr: {PtrKind, 0, "ptr"}, Void: {VoidKind, 0, "void"}, Label: {LabelKind, 0, "label"},
	Metadata: {MetadataKind, 0, "metadata"}, Token: {TokenKind, 0, "token"},
}

func (c *Context) addFixedTypes() {
	c.info(NoType).unsized = true
	for _, row := range fixedTypeRows[I1:] {
		t := typeInfo{kind: row.kind, bits: row.bits, parts: 1, scalars: 1}
		c.layOut(&t)
		c.types.add(t)
	}
}

func (c *Context) info(t Type) *typeInfo { return c.types.at(uint32(t)) }

func (c *Context) internType(t typeInfo, members []Type) Type {
	k := append(make(key, 0, 128), byte(t.kind)).flag(t.packed).flag(t.opaque).flag(t.variadic).
		word(t.bits).word(uint32(t.space)).word(uint32(t.elem)).long(t.len).text(t.name)
	return Type(c.types.intern(appendHandles(k, members), func() typeInfo {
		t.members = slices.Clone(members)
		c.measure(&t)
		c.layOut(&t)
		return t
	}))
}

// measure fills in the figures that bound the work on a type. They saturate.
func (c *Context) measure(t *typeInfo) {
	elem := c.info(t.elem)
	depth, parts, scalars := elem.depth, 1+uint64(elem.parts), saturatingProduct(t.len, uint64(elem.scalars))
	for _, m := range t.members {
		member := c.info(m)
		depth, parts, scalars = max(depth, member.depth), parts+uint64(member.parts), scalars+uint64(member.scalars)
	}
	t.depth, t.parts = depth+1, uint32(min(parts, math.MaxInt32))
	t.scalars = uint32(min(max(scalars, uint64(t.bits/64), 1), math.MaxInt32))
}

// IntType returns the integer type of a width.
func (c *Context) IntType(bits int) Type {
	switch bits {
	case 1:
		return I1
	case 8:
		return I8
	case 16:
		return I16
	case 32:
		return I32
	case 64:
		return I64
	case 128:
		return I128
	}
	return c.internType(typeInfo{kind: IntKind, bits: uint32(bits)}, nil)
}

// PtrType returns the pointer type of an address space.
func (c *Context) PtrType(space AddrSpace) Type {
	if space == 0 {
		return Ptr
	}
	if int(space) >= len(c.pointers) {
		return c.internType(typeInfo{kind: PtrKind, space: space}, nil)
	}
	known := &c.pointers[space]
	if Type(known.Load()) == NoType {
		known.Store(uint32(c.internType(typeInfo{kind: PtrKind, space: space}, nil)))
	}
	return Type(known.Load())
}

// VectorType returns <n x elem>.
func (c *Context) VectorType(elem Type, n int) Type {
	return c.internType(typeInfo{kind: VectorKind, elem: elem, len: uint64(n)}, nil)
}

// ArrayType returns [n x elem].
func (c *Context) ArrayType(elem Type, n int) Type {
	return c.internType(typeInfo{kind: ArrayKind, elem: elem, len: uint64(n)}, nil)
}

// StructType returns the literal struct {fields}.
func (c *Context) StructType(fields ...Type) Type { return c.NamedStructType("", false, fields) }

// NamedStructType returns a struct, which is literal if name is empty. Structs with
// the same name and body are one type. By convention, the numbered struct %7 has the
// name "\x007".
func (c *Context) NamedStructType(name string, packed bool, fields []Type) Type {
	return c.internType(typeInfo{kind: StructKind, name: name, packed: packed}, fields)
}

// OpaqueStructType returns a named struct that has no body.
func (c *Context) OpaqueStructType(name string) Type {
	return c.internType(typeInfo{kind: StructKind, name: name, opaque: true}, nil)
}

// FuncType returns the type of a function.
func (c *Context) FuncType(result Type, params []Type, variadic bool) Type {
	return c.internType(typeInfo{kind: FuncKind, elem: result, variadic: variadic}, params)
}

// Kind returns the family of t.
func (c *Context) Kind(t Type) Kind { return c.info(t).kind }

// IsAggregate reports whether t is an array or a struct.
func (c *Context) IsAggregate(t Type) bool {
	k := c.Kind(t)
	return k == ArrayKind || k == StructKind
}

// Bits returns the width of an integer, float, pointer or whole vector.
func (c *Context) Bits(t Type) int { return int(c.info(t).bits) }

// Space returns the address space of a pointer or a vector of pointers.
func (c *Context) Space(t Type) AddrSpace { return c.info(c.Scalar(t)).space }

// Elem returns the element type of a vector or array.
func (c *Context) Elem(t Type) Type { return c.info(t).elem }

// Scalar returns the element type of a vector, and any other type as it is.
func (c *Context) Scalar(t Type) Type {
	if info := c.info(t); info.kind == VectorKind {
		return info.elem
	}
	return t
}

// WithScalar returns scalar in the shape of t: a vector of it, if t is a vector.
func (c *Context) WithScalar(t, scalar Type) Type {
	if info := c.info(t); info.kind == VectorKind {
		return c.VectorType(scalar, int(info.len))
	}
	return scalar
}

// Len returns the number of elements of a vector or array, or of fields of a struct.
func (c *Context) Len(t Type) int {
	info := c.info(t)
	return int(info.len) + len(info.members)
}

// Member returns the type of element or field i of a vector, array or struct.
func (c *Context) Member(t Type, i int) Type {
	info := c.info(t)
	if info.kind != StructKind {
		return info.elem
	}
	if uint(i) < uint(len(info.members)) {
		return info.members[i]
	}
	return NoType
}

// Fields returns the fields of a struct. The caller must not change them.
func (c *Context) Fields(t Type) []Type { return c.info(t).members }

// StructName returns the name of a struct, which is empty for a literal one.
func (c *Context) StructName(t Type) string { return c.info(t).name }

// IsPacked reports whether t is a struct without padding.
func (c *Context) IsPacked(t Type) bool { return c.info(t).packed }

// Result returns the result type of a function type.
func (c *Context) Result(fn Type) Type { return c.info(fn).elem }

// ParamTypes returns the fixed parameters of a function type. The caller must not change them.
func (c *Context) ParamTypes(fn Type) []Type { return c.info(fn).members }

// IsVariadic reports whether a function type takes further arguments.
func (c *Context) IsVariadic(fn Type) bool { return c.info(fn).variadic }

// Depth returns how deeply types nest in t, which bounds any recursion over it.
func (c *Context) Depth(t Type) int { return int(c.info(t).depth) }

// Parts returns how many types a walk over t meets, if it enters each array's element once.
// A few lines of text can make it huge.
func (c *Context) Parts(t Type) int { return int(c.info(t).parts) }

// Scalars returns into how many pieces a value of type t splits. A wide integer counts once
// for each 64 bits, and an empty aggregate once.
func (c *Context) Scalars(t Type) int { return int(c.info(t).scalars) }

// TypeString spells t as LLVM does, for messages.
func (c *Context) TypeString(t Type) string {
	if c.StructName(t) == "" && (c.Parts(t) > MaxTypeParts || c.Depth(t) > MaxNesting) {
		return "an oversized type"
	}
	return string(c.AppendType(nil, t, func(dst []byte, named Type) []byte {
		name := c.StructName(named)
		if name[0] == 0 {
			name = name[1:]
		}
		return append(append(dst, '%'), name...)
	}))
}

// AppendType appends LLVM's spelling of t, and leaves named structs to appendName.
func (c *Context) AppendType(dst []byte, t Type, appendName func([]byte, Type) []byte) []byte {
	if t < fixedTypes {
		return append(dst, fixedTypeRows[t].name...)
	}
	switch info := c.info(t); info.kind {
	case IntKind:
		return strconv.AppendUint(append(dst, 'i'), uint64(info.bits), 10)
	case PtrKind:
		return append(strconv.AppendUint(append(dst, "ptr addrspace("...), uint64(info.space), 10), ')')
	case VectorKind, ArrayKind:
		brackets := "[]"
		if info.kind == VectorKind {
			brackets = "<>"
		}
		dst = append(strconv.AppendUint(append(dst, brackets[0]), info.len, 10), " x "...)
		return append(c.AppendType(dst, info.elem, appendName), brackets[1])
	case FuncKind:
		dst = append(c.AppendType(dst, info.elem, appendName), " ("...)
		dst = c.appendTypes(dst, info.members, appendName)
		if info.variadic && len(info.members) > 0 {
			dst = append(dst, ", "...)
		}
		if info.variadic {
			dst = append(dst, "..."...)
		}
		return append(dst, ')')
	default:
		if info.name != "" {
			return appendName(dst, t)
		}
		return c.AppendStructBody(dst, t, appendName)
	}
}

// AppendStructBody appends the fields of a struct as its definition spells them.
func (c *Context) AppendStructBody(dst []byte, t Type, appendName func([]byte, Type) []byte) []byte {
	info := c.info(t)
	if info.opaque {
		return append(dst, "opaque"...)
	}
	if info.packed {
		dst = append(dst, '<')
	}
	if len(info.members) == 0 {
		dst = append(dst, "{}"...)
	} else {
		dst = append(c.appendTypes(append(dst, "{ "...), info.members, appendName), " }"...)
	}
	if info.packed {
		dst = append(dst, '>')
	}
	return dst
}

func (c *Context) appendTypes(dst []byte, types []Type, appendName func([]byte, Type) []byte) []byte {
	for i, t := range types {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = c.AppendType(dst, t, appendName)
	}
	return dst
}
