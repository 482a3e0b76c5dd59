package ptx

// Type is a PTX type. The zero Type is none.
type Type uint8

// The types.
const (
	Pred Type = iota + 1
	B8
	B16
	B32
	B64
	B128
	U8
	U16
	U32
	U64
	U16x2
	S8
	S16
	S32
	S64
	S16x2
	F16
	BF16
	TF32
	F32
	F64
	F16x2
	BF16x2
	F32x2
	E4M3x2
	E5M2x2
	TexRef
	SamplerRef
	SurfRef
)

var types = [...]struct {
	name string
	size uint8
}{
	Pred: {"pred", 1},
	B8:   {"b8", 1}, B16: {"b16", 2}, B32: {"b32", 4}, B64: {"b64", 8}, B128: {"b128", 16},
	U8: {"u8", 1}, U16: {"u16", 2}, U32: {"u32", 4}, U64: {"u64", 8}, U16x2: {"u16x2", 4},
	S8: {"s8", 1}, S16: {"s16", 2}, S32: {"s32", 4}, S64: {"s64", 8}, S16x2: {"s16x2", 4},
	F16: {"f16", 2}, BF16: {"bf16", 2}, TF32: {"tf32", 4}, F32: {"f32", 4}, F64: {"f64", 8},
	F16x2: {"f16x2", 4}, BF16x2: {"bf16x2", 4}, F32x2: {"f32x2", 8},
	E4M3x2: {"e4m3x2", 2}, E5M2x2: {"e5m2x2", 2},
	TexRef: {"texref", 8}, SamplerRef: {"samplerref", 8}, SurfRef: {"surfref", 8},
}

// typeNamed returns the type spelt name, without its dot, or 0.
func typeNamed(name string) Type {
	for t := Pred; int(t) < len(types); t++ {
		if types[t].name == name {
			return t
		}
	}
	return 0
}

func (t Type) String() string { return types[t].name }

// Size returns the size of t in bytes.
func (t Type) Size() int { return int(types[t].size) }

// Bits returns the size of t in bits.
func (t Type) Bits() uint { return 8 * uint(types[t].size) }

// Signed reports whether t is a signed integer, or a pair of them.
func (t Type) Signed() bool { return S8 <= t && t <= S16x2 }

// Float reports whether t is a floating-point type, or a pair of them.
func (t Type) Float() bool { return F16 <= t && t <= E5M2x2 }

// Packed reports whether t holds two values.
func (t Type) Packed() bool { return t == U16x2 || t == S16x2 || F16x2 <= t && t <= E5M2x2 }

// Elem returns the type of each half of a packed type, and any other type as
// it is. The 8-bit floats exist only in pairs, so they have no Elem of their own.
func (t Type) Elem() Type {
	switch t {
	case U16x2:
		return U16
	case S16x2:
		return S16
	case F16x2:
		return F16
	case BF16x2:
		return BF16
	case F32x2:
		return F32
	}
	return t
}
