package ir

// Value is an operand: a parameter or instruction of one [Func], or a constant of a
// [Context]. The commonest constants are encoded in the handle itself, so making and
// reading them takes no lock and no memory:
//
//	00 index                    a parameter or instruction
//	01 op(2) type(28)           zero, undef or poison
//	10 index                    an entry of the context's table
//	11 type(3) integer(27)      a small i1, i8, i16, i32 or i64
//
// Local values are small and dense: index scratch arrays of [Func.NumValues] by them.
type Value uint32

// NoValue is the absence of a value.
const NoValue Value = 0

const (
	tagFiller Value = 1 << 30
	tagTable  Value = 2 << 30
	tagSmall  Value = 3 << 30
	tagMask   Value = 3 << 30

	fillerTypeBits = 28
	smallIntBits   = 27
)

// The two values of i1.
const (
	False = tagSmall | Value(I1)<<smallIntBits
	True  = False | (1<<smallIntBits - 1)
)

// IsLocal reports whether v is a parameter or an instruction.
func (v Value) IsLocal() bool { return v-1 < tagFiller-1 }

// IsConst reports whether v is a constant, which includes the address of a global.
func (v Value) IsConst() bool { return v >= tagFiller }

func (v Value) smallInt() int64 { return int64(int32(v) << (32 - smallIntBits) >> (32 - smallIntBits)) }

func filler(op Op, t Type) Value { return tagFiller | Value(op-ConstZero)<<fillerTypeBits | Value(t) }

// notInTable stands for the constants that have no entry. It is never written.
var notInTable constant

func (c *Context) entry(v Value) *constant {
	if v&tagMask != tagTable {
		return &notInTable
	}
	return c.consts.at(uint32(v &^ tagMask))
}

// The next two are kept out of line because their callers are inlined in a thousand places.

// Op returns what kind of constant v is. [Func.Op] also takes local values.
//
//go:noinline
func (c *Context) Op(v Value) Op {
	if v < tagFiller {
		return Removed
	} else if v < tagTable {
		return ConstZero + Op(v>>fillerTypeBits&3)
	} else if v < tagSmall {
		return c.consts.at(uint32(v - tagTable)).Op
	}
	return ConstInt
}

// Type returns the type of a constant. [Func.Type] also takes local values.
//
//go:noinline
func (c *Context) Type(v Value) Type {
	if v < tagFiller {
		return NoType
	} else if v < tagTable {
		return Type(v & (1<<fillerTypeBits - 1))
	} else if v < tagSmall {
		return c.consts.at(uint32(v - tagTable)).Type
	}
	return Type(v >> smallIntBits & 7)
}

// Args returns the operands of a constant expression or a [ConstAggregate]. The caller
// must not change them.
func (c *Context) Args(v Value) []Value { return c.entry(v).args }

// Inst returns the description of a constant expression.
func (c *Context) Inst(v Value) Inst { return c.entry(v).Inst }
