package ir

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strings"
)

type constant struct {
	Inst
	bits   uint64 // of a scalar up to 64 bits; the node of a MetadataValue
	data   string // of a wider scalar or a ConstData, little-endian
	args   []Value
	global *Global
	asm    *Asm
}

// Asm is the callee of a call to inline assembly.
type Asm struct {
	Text, Constraints                         string
	SideEffects, AlignStack, Intel, CanUnwind bool
}

func (c *Context) internConst(e constant, args []Value) Value {
	k := append(make(key, 0, 96), byte(e.Op), byte(e.Pred)).
		word(uint32(e.Type)).word(uint32(e.Elem)).word(uint32(e.Flags)).long(e.bits).text(e.data)
	return tagTable | Value(c.consts.intern(appendHandles(k, args), func() constant {
		e.args = slices.Clone(args)
		return e
	}))
}

// Bool returns [True] or [False].
func Bool(b bool) Value {
	if b {
		return True
	}
	return False
}

// Int returns x wrapped or sign-extended to an integer type, or a splat of it for a vector type.
func (c *Context) Int(t Type, x int64) Value {
	info := c.info(t)
	switch {
	case info.kind == VectorKind:
		return c.Splat(t, c.Int(info.elem, x))
	case info.bits > 64:
		return c.BigInt(t, big.NewInt(x))
	}
	x = x << (64 - info.bits) >> (64 - info.bits)
	if t <= I64 && x == x<<(64-smallIntBits)>>(64-smallIntBits) {
		return tagSmall | Value(t)<<smallIntBits | Value(x)&(1<<smallIntBits-1)
	}
	return c.internConst(constant{Inst: Inst{Op: ConstInt, Type: t}, bits: uint64(x)}, nil)
}

// BigInt returns x wrapped to an integer type of any width, or a splat of it.
func (c *Context) BigInt(t Type, x *big.Int) Value {
	if c.Kind(t) == VectorKind {
		return c.Splat(t, c.BigInt(c.Elem(t), x))
	}
	mask := new(big.Int).Lsh(big.NewInt(1), uint(c.Bits(t)))
	wrapped := mask.And(x, mask.Sub(mask, big.NewInt(1)))
	data := wrapped.FillBytes(make([]byte, c.StoreSize(t)))
	slices.Reverse(data)
	return c.FromBytes(t, string(data))
}

// FromBits returns the integer or float of type t, up to 64 bits wide, with a bit pattern.
func (c *Context) FromBits(t Type, bits uint64) Value {
	if c.Kind(t) == IntKind {
		return c.Int(t, int64(bits))
	}
	return c.internConst(constant{Inst: Inst{Op: ConstFloat, Type: t}, bits: bits << (64 - c.Bits(t)) >> (64 - c.Bits(t))}, nil)
}

// FromBytes returns the integer, float or [ConstData] array of type t that is stored
// as the little-endian bytes data. Bits past an integer's width must be zero.
func (c *Context) FromBytes(t Type, data string) Value {
	op := ConstData
	switch kind := c.Kind(t); {
	case kind == ArrayKind:
		if strings.TrimLeft(data, "\x00") == "" {
			return c.Zero(t)
		}
	case len(data) <= 8:
		var word [8]byte
		copy(word[:], data)
		return c.FromBits(t, binary.LittleEndian.Uint64(word[:]))
	case kind == IntKind:
		op = ConstInt
	default:
		op = ConstFloat
	}
	return c.internConst(constant{Inst: Inst{Op: op, Type: t}, data: data}, nil)
}

// Float returns x rounded to half, bfloat, float or double, or a splat of it for a vector type.
func (c *Context) Float(t Type, x float64) Value {
	if c.Kind(t) == VectorKind {
		return c.Splat(t, c.Float(c.Elem(t), x))
	}
	return c.FromBits(t, EncodeFloat(t, x))
}

// Zero returns the constant of type t whose bits are all zero.
func (c *Context) Zero(t Type) Value {
	if kind := c.Kind(t); kind != IntKind && kind != FloatKind {
		return filler(ConstZero, t)
	}
	if c.Bits(t) > 64 {
		return c.FromBytes(t, strings.Repeat("\x00", int(c.StoreSize(t))))
	}
	return c.FromBits(t, 0)
}

// Undef returns undef of type t.
func (*Context) Undef(t Type) Value { return filler(Undef, t) }

// Poison returns poison of type t.
func (*Context) Poison(t Type) Value { return filler(Poison, t) }

// Splat returns the vector of type t whose elements are all elem.
func (c *Context) Splat(t Type, elem Value) Value {
	return c.Aggregate(t, slices.Repeat([]Value{elem}, c.Len(t)))
}

// IsDataElem reports whether arrays of t are held as [ConstData].
func IsDataElem(t Type) bool { return I8 <= t && t <= Double && t != I128 }

// Aggregate returns the struct, array or vector of type t with constant members, in its
// one canonical form: [ConstZero], [Undef], [Poison], [ConstData] or [ConstAggregate].
func (c *Context) Aggregate(t Type, members []Value) Value {
	zero, undef, poison := true, true, true
	data := c.Kind(t) == ArrayKind && IsDataElem(c.Elem(t))
	for _, m := range members {
		op := c.Op(m)
		zero, undef, poison = zero && c.IsZero(m), undef && op == Undef, poison && op == Poison
		data = data && (op == ConstInt || op == ConstFloat) && c.Type(m) == c.Elem(t)
	}
	switch {
	case zero:
		return c.Zero(t)
	case undef:
		return c.Undef(t)
	case poison:
		return c.Poison(t)
	case data:
		bytes := make([]byte, 0, c.SizeOf(t)+8)
		for _, m := range members {
			bytes = c.AppendBytes(bytes, m)
		}
		return c.FromBytes(t, string(bytes))
	}
	return c.internConst(constant{Inst: Inst{Op: ConstAggregate, Type: t}}, members)
}

// Expr returns a constant expression, unfolded. Of in, it reads Op, Type, Elem, Flags and Pred.
func (c *Context) Expr(in Inst, args ...Value) Value {
	if !c.ExprOps().Has(in.Op) {
		c.exprOps.Or(1 << in.Op)
	}
	return c.internConst(constant{Inst: Inst{Op: in.Op, Type: in.Type, Elem: in.Elem, Flags: in.Flags, Pred: in.Pred}}, args)
}

// ExprOps returns the operations that [Context.Expr] has been called with, which spares a search for rare ones.
func (c *Context) ExprOps() OpSet { return OpSet(c.exprOps.Load()) }

// InlineAsm returns the callee for a piece of inline assembly.
func (c *Context) InlineAsm(asm Asm) Value {
	k := append(make(key, 0, 256), byte(InlineAsm)).text(asm.Text).text(asm.Constraints).
		flag(asm.SideEffects).flag(asm.AlignStack).flag(asm.Intel).flag(asm.CanUnwind)
	return tagTable | Value(c.consts.intern(k, func() constant {
		kept := asm
		return constant{Inst: Inst{Op: InlineAsm, Type: Ptr}, asm: &kept}
	}))
}

// MetadataValue returns md as an argument of type metadata.
func (c *Context) MetadataValue(md MD) Value {
	return c.internConst(constant{Inst: Inst{Op: MetadataValue, Type: Metadata}, bits: uint64(md)}, nil)
}

// The methods below take any value, and answer "no" for one that is not their kind of constant.

// IntValue returns an integer constant, sign-extended (so true is -1), if it fits in 64 bits.
func (c *Context) IntValue(v Value) (int64, bool) {
	if v >= tagSmall {
		return v.smallInt(), true
	}
	return c.tableInt(v)
}

func (c *Context) tableInt(v Value) (int64, bool) {
	e := c.entry(v)
	if e.Op != ConstInt || e.data == "" {
		return int64(e.bits), e.Op == ConstInt
	}
	x := c.BigValue(v, true)
	return x.Int64(), x.IsInt64()
}

// UintValue returns an integer constant, zero-extended, if it fits in 64 bits.
func (c *Context) UintValue(v Value) (uint64, bool) {
	if c.Op(v) != ConstInt {
		return 0, false
	}
	if c.entry(v).data != "" {
		x := c.BigValue(v, false)
		return x.Uint64(), x.IsUint64()
	}
	return c.ConstBits(v), true
}

// BigValue returns an integer constant of any width, or nil.
func (c *Context) BigValue(v Value, signed bool) *big.Int {
	if c.Op(v) != ConstInt {
		return nil
	}
	data, width := c.AppendBytes(nil, v), c.Bits(c.Type(v))
	slices.Reverse(data)
	x := new(big.Int).SetBytes(data)
	if signed && x.Bit(width-1) == 1 {
		x.Sub(x, new(big.Int).Lsh(big.NewInt(1), uint(width)))
	}
	return x
}

// ConstBits returns the bit pattern, zero-extended, of an integer or float constant up to 64 bits wide.
func (c *Context) ConstBits(v Value) uint64 {
	bits := c.entry(v).bits
	if v >= tagSmall {
		bits = uint64(v.smallInt())
	}
	return bits & (math.MaxUint64 >> (64 - min(c.Bits(c.Type(v)), 64)))
}

// FloatValue returns a half, bfloat, float or double constant, exactly.
func (c *Context) FloatValue(v Value) (float64, bool) {
	if e := c.entry(v); e.Op == ConstFloat && e.data == "" {
		return DecodeFloat(e.Type, e.bits), true
	}
	return 0, false
}

// Data returns the bytes of a [ConstData], or of a scalar wider than 64 bits.
func (c *Context) Data(v Value) string { return c.entry(v).data }

// AppendBytes appends an integer, float or [ConstData] as it is stored in memory.
func (c *Context) AppendBytes(dst []byte, v Value) []byte {
	if data := c.Data(v); data != "" {
		return append(dst, data...)
	}
	return binary.LittleEndian.AppendUint64(dst, c.ConstBits(v))[:len(dst)+int(c.StoreSize(c.Type(v)))]
}

// IsZero reports whether v is a constant whose bits are all zero.
func (c *Context) IsZero(v Value) bool {
	switch op := c.Op(v); {
	case v >= tagSmall:
		return v.smallInt() == 0
	case op == ConstInt || op == ConstFloat:
		return c.entry(v).bits == 0 && strings.TrimLeft(c.Data(v), "\x00") == ""
	default:
		return op == ConstZero
	}
}

// IsUndef reports whether v is undef or poison.
func (c *Context) IsUndef(v Value) bool { return v&tagMask == tagFiller && c.Op(v) != ConstZero }

// ConstMember returns member i of a constant struct, array or vector. It returns
// NoValue for an index out of range, and for a constant expression.
func (c *Context) ConstMember(v Value, i int) Value {
	t := c.Type(v)
	if i < 0 || i >= c.Len(t) {
		return NoValue
	}
	switch op, member := c.Op(v), c.Member(t, i); op {
	case ConstZero:
		return c.Zero(member)
	case Undef, Poison:
		return filler(op, member)
	case ConstAggregate:
		return c.Args(v)[i]
	case ConstData:
		size := int(c.StoreSize(member))
		return c.FromBytes(member, c.Data(v)[i*size:][:size])
	}
	return NoValue
}

// SplatValue returns the one element that a constant vector repeats, a scalar constant
// as it is, and otherwise NoValue.
func (c *Context) SplatValue(v Value) Value {
	if !v.IsConst() {
		return NoValue
	}
	if c.Kind(c.Type(v)) != VectorKind {
		return v
	}
	first := c.ConstMember(v, 0)
	if slices.ContainsFunc(c.Args(v), func(elem Value) bool { return elem != first }) {
		return NoValue
	}
	return first
}

// Global returns the global whose address v is, or nil.
func (c *Context) Global(v Value) *Global { return c.entry(v).global.resolved() }

// Asm returns the inline assembly that v is, or nil. The caller must not change it.
func (c *Context) Asm(v Value) *Asm { return c.entry(v).asm }

// WrappedMD returns the node of a [MetadataValue].
func (c *Context) WrappedMD(v Value) MD {
	if e := c.entry(v); e.Op == MetadataValue {
		return MD(e.bits)
	}
	return NoMD
}
