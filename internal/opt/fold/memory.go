package fold

import (
	"math/big"

	"github.com/llptx/llptx/ir"
)

// maxBytes bounds the values that are assembled from bytes.
const maxBytes = 1024

// Load returns what a load of type t from a constant pointer reads, if it is into a constant global.
func (fd Folder) Load(t ir.Type, ptr ir.Value) ir.Value {
	g, offset := fd.Object(ptr)
	if !HasFixedContent(g) {
		return ir.NoValue
	}
	return valueAt(fd.Context, g.Init, offset, t)
}

// HasFixedContent reports whether g is a variable that always holds its initial value. It may be nil.
func HasFixedContent(g *ir.Global) bool {
	return g != nil && g.Kind == ir.Variable && g.Constant && g.Init != ir.NoValue &&
		!g.ExternallyInitialized && !g.Linkage.IsInterposable()
}

// valueAt returns what a load of type t reads, offset bytes into memory that holds a constant.
// It returns NoValue if the load is out of bounds, or reads part of an address.
func valueAt(c *ir.Context, whole ir.Value, offset int64, t ir.Type) ir.Value {
	from, size := c.Type(whole), c.StoreSize(t)
	switch op := c.Op(whole); {
	case offset == 0 && from == t:
		return whole
	case offset < 0 || offset > c.StoreSize(from)-size || size > maxBytes:
		return ir.NoValue
	case op == ir.ConstZero:
		return c.Zero(t)
	case op == ir.Undef:
		return c.Undef(t)
	case op == ir.Poison:
		return c.Poison(t)
	case op == ir.ConstAggregate && c.IsAggregate(from) && size > 0:
		i := MemberAt(c, from, offset)
		if within := offset - c.OffsetOf(from, i); within+size <= c.StoreSize(c.Member(from, i)) {
			return valueAt(c, c.ConstMember(whole, i), within, t)
		}
	}
	if c.IsAggregate(t) {
		return build(c, t, func(i int) ir.Value { return valueAt(c, whole, offset+c.OffsetOf(t, i), c.Member(t, i)) })
	}
	bytes := make([]byte, size)
	if !readBytes(c, whole, offset, bytes) {
		return ir.NoValue
	}
	return fromBits(c, t, littleEndian(bytes))
}

// readBytes fills in the part of dst that x covers, where dst starts offset bytes into x,
// which may be negative. Padding and undefined bytes stay zero.
func readBytes(c *ir.Context, x ir.Value, offset int64, dst []byte) bool {
	t, skip := c.Type(x), max(0, -offset)
	switch op := c.Op(x); {
	case offset >= c.StoreSize(t) || op == ir.ConstZero || c.IsUndef(x):
	case op == ir.ConstData:
		copy(dst[skip:], c.Data(x)[offset+skip:])
	case c.IsAggregate(t):
		for i := MemberAt(c, t, offset); i < c.Len(t) && c.OffsetOf(t, i) < offset+int64(len(dst)); i++ {
			if !readBytes(c, c.ConstMember(x, i), offset-c.OffsetOf(t, i), dst) {
				return false
			}
		}
	default:
		bits := toBits(c, x)
		if bits == nil {
			return false
		}
		bytes := bits.FillBytes(make([]byte, c.StoreSize(t)))
		for i := skip; i < int64(len(dst)) && offset+i < int64(len(bytes)); i++ {
			dst[i] = bytes[int64(len(bytes))-1-offset-i]
		}
	}
	return true
}

func littleEndian(bytes []byte) *big.Int {
	reversed := make([]byte, len(bytes))
	for i, b := range bytes {
		reversed[len(bytes)-1-i] = b
	}
	return new(big.Int).SetBytes(reversed)
}

func bitCast(c *ir.Context, x ir.Value, to ir.Type) ir.Value {
	switch op := c.Op(x); {
	case c.Type(x) == to:
		return x
	case op == ir.Undef:
		return c.Undef(to)
	case op == ir.Poison:
		return c.Poison(to)
	case c.IsZero(x):
		return c.Zero(to)
	case (op == ir.ConstInt || op == ir.ConstFloat) && c.Kind(to) != ir.VectorKind && c.Bits(to) <= 64:
		return c.FromBits(to, c.ConstBits(x))
	}
	if bits := toBits(c, x); bits != nil {
		return fromBits(c, to, bits)
	}
	return ir.NoValue
}

// toBits returns the bit pattern of a scalar or vector, or nil if it holds an address.
func toBits(c *ir.Context, x ir.Value) *big.Int {
	bits, t := new(big.Int), c.Type(x)
	switch c.Op(x) {
	case ir.ConstZero, ir.Undef, ir.Poison:
		return bits
	case ir.ConstInt, ir.ConstFloat:
		return littleEndian(c.AppendBytes(nil, x))
	case ir.ConstAggregate:
		if c.Len(t) > maxMembers {
			return nil
		}
		for i := c.Len(t) - 1; i >= 0; i-- {
			lane := toBits(c, c.ConstMember(x, i))
			if lane == nil {
				return nil
			}
			bits.Or(bits.Lsh(bits, uint(c.Bits(c.Elem(t)))), lane)
		}
		return bits
	}
	return nil
}

// fromBits returns the scalar or vector of type t that has the low bits of a pattern.
func fromBits(c *ir.Context, t ir.Type, bits *big.Int) ir.Value {
	if c.Kind(t) == ir.VectorKind {
		elem := c.Elem(t)
		return build(c, t, func(i int) ir.Value { return fromBits(c, elem, new(big.Int).Rsh(bits, uint(i*c.Bits(elem)))) })
	}
	switch pattern := c.BigInt(c.IntType(c.Bits(t)), bits); {
	case c.Kind(t) != ir.PtrKind:
		return c.FromBytes(t, string(c.AppendBytes(nil, pattern)))
	case c.IsZero(pattern):
		return c.Zero(t)
	default:
		return c.Expr(ir.Inst{Op: ir.IntToPtr, Type: t}, pattern)
	}
}
