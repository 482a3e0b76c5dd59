package npy

import (
	"math"
	"strconv"
)

// A Kind is a family of element types, by NumPy's letter for it.
type Kind byte

// The kinds.
const (
	Signed   Kind = 'i'
	Unsigned Kind = 'u'
	Float    Kind = 'f'
)

// A Type is the type of an array's elements.
type Type struct {
	Kind Kind
	Size int // in bytes
}

// ParseType returns the type with a name such as "i8", "u64" or "f32".
func ParseType(name string) (Type, bool) {
	if name == "" {
		return Type{}, false
	}
	bits, _ := strconv.Atoi(name[1:]) // anything else fails the comparison below
	t := Type{Kind(name[0]), bits / 8}
	return t, t.valid() && t.String() == name
}

func (t Type) valid() bool {
	integer := t.Kind == Signed || t.Kind == Unsigned
	return integer && t.Size == 1 || (integer || t.Kind == Float) && (t.Size == 2 || t.Size == 4 || t.Size == 8)
}

func (t Type) String() string { return string(t.Kind) + strconv.Itoa(8*t.Size) }

// Float returns the value of an element of a floating-point type.
func (t Type) Float(bits uint64) float64 {
	switch t.Size {
	case 8:
		return math.Float64frombits(bits)
	case 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	sign := 1 - 2*float64(bits>>15&1)
	switch exponent, fraction := int(bits>>10&31), float64(bits&1023); {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}

// Format returns an element in decimal.
func (t Type) Format(bits uint64) string {
	switch unused := 64 - 8*t.Size; t.Kind {
	case Float:
		return strconv.FormatFloat(t.Float(bits), 'g', -1, max(32, 8*t.Size))
	case Signed:
		return strconv.FormatInt(int64(bits<<unused)>>unused, 10)
	}
	return strconv.FormatUint(bits, 10)
}
