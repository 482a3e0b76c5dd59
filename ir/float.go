package ir

import "math"

// floatFormat returns the widths of the fields of half, bfloat, float or double.
func floatFormat(t Type) (exponent, fraction int) {
	switch t {
	case Half:
		return 5, 10
	case BFloat:
		return 8, 7
	case Float:
		return 8, 23
	}
	return 11, doubleFraction
}

const (
	doubleFraction = 52
	doubleInfinity = 0x7ff << doubleFraction
)

// DecodeFloat returns the number that bits mean as a half, bfloat, float or double.
// A NaN keeps its sign and payload.
func DecodeFloat(t Type, bits uint64) float64 {
	if t == Double {
		return math.Float64frombits(bits)
	}
	e, f := floatFormat(t)
	sign, exponent, fraction := bits>>(e+f)&1<<63, int(bits>>f)&(1<<e-1), bits&(1<<f-1)
	switch bias := 1<<(e-1) - 1; exponent {
	case 1<<e - 1:
		return math.Float64frombits(sign | doubleInfinity | fraction<<(doubleFraction-f))
	case 0:
		return math.Float64frombits(sign | math.Float64bits(math.Ldexp(float64(fraction), 1-bias-f)))
	default:
		return math.Float64frombits(sign | uint64(exponent-bias+1023)<<doubleFraction | fraction<<(doubleFraction-f))
	}
}

// EncodeFloat returns the bits of x rounded, to nearest and ties to even, to a half,
// bfloat, float or double. A NaN keeps its sign and as much of its payload as fits.
func EncodeFloat(t Type, x float64) uint64 {
	bits := math.Float64bits(x)
	if t == Double {
		return bits
	}
	e, f := floatFormat(t)
	sign, infinity, bias := bits>>63<<(e+f), uint64(1<<e-1)<<f, 1<<(e-1)-1
	if math.IsNaN(x) {
		payload := bits >> (doubleFraction - f) & (1<<f - 1)
		if payload == 0 {
			payload = 1 << (f - 1)
		}
		return sign | infinity | payload
	}
	exponent := max(int(bits>>doubleFraction&0x7ff)-1023, 1-bias)
	if exponent > bias {
		return sign | infinity
	}
	// The significand's leading bit adds one to the exponent field, so subnormals and
	// a carry out of rounding need no case of their own.
	significand := uint64(math.RoundToEven(math.Ldexp(math.Abs(x), f-exponent)))
	return sign | (uint64(exponent+bias-1)<<f + significand)
}
