// Package ieee does IEEE 754 arithmetic in every binary format and rounding
// direction of PTX, with the same result on every host.
//
// Each operation is done in float64, rounded to nearest. The sign of what that
// rounding lost is then enough to round correctly to any format and direction.
package ieee

import "math"

// Mode is a rounding direction.
type Mode uint8

// The rounding directions.
const (
	NearestEven Mode = iota
	TowardZero
	Down
	Up
	NearestAway // only for formats narrower than F64
)

// Format is a binary floating-point format: the width of its exponent in the
// high byte and that of its fraction in the low byte. Values are held in the
// low bits of a uint64, and higher bits are ignored.
type Format uint16

// The formats.
const (
	E4M3 Format = 4<<8 | 3 // has no infinity, and one NaN of each sign
	E5M2 Format = 5<<8 | 2
	F16  Format = 5<<8 | 10
	BF16 Format = 8<<8 | 7
	TF32 Format = 8<<8 | 10
	F32  Format = 8<<8 | 23
	F64  Format = 11<<8 | 52
)

func (f Format) fraction() uint { return uint(f & 0xff) }
func (f Format) bias() int      { return 1<<(f>>8-1) - 1 }

// Sign returns the sign bit.
func (f Format) Sign() uint64 { return 1 << (uint(f>>8) + f.fraction()) }

// NaN returns PTX's canonical NaN: all ones but the sign.
func (f Format) NaN() uint64 { return f.Sign() - 1 }

// One returns 1.0.
func (f Format) One() uint64 { return uint64(f.bias()) << f.fraction() }

// Inf returns the first magnitude that is not finite.
func (f Format) Inf() uint64 {
	if f == E4M3 {
		return f.NaN()
	}
	return f.Sign() - 1<<f.fraction()
}

// Abs returns x without its sign.
func (f Format) Abs(x uint64) uint64 { return x & (f.Sign() - 1) }

// IsNaN reports whether x is a NaN.
func (f Format) IsNaN(x uint64) bool { return f.Abs(x) > f.Inf() || f.Abs(x) == f.NaN() }

// Subnormal reports whether x is subnormal and not zero.
func (f Format) Subnormal(x uint64) bool { return f.Abs(x) != 0 && f.Abs(x)>>f.fraction() == 0 }

// Flush returns x, or a zero of its sign if x is subnormal.
func (f Format) Flush(x uint64) uint64 {
	if f.Subnormal(x) {
		return x & f.Sign()
	}
	return x
}

// Value returns x exactly.
func (f Format) Value(x uint64) float64 {
	switch f {
	case F64:
		return math.Float64frombits(x)
	case F32:
		return widen(x)
	}
	var v float64
	switch abs, unit := f.Abs(x), uint64(1)<<f.fraction(); {
	case f.IsNaN(x):
		return math.NaN()
	case abs == f.Inf():
		v = math.Inf(1)
	case abs < unit:
		v = math.Ldexp(float64(abs), 1-f.bias()-int(f.fraction()))
	default:
		v = math.Float64frombits(abs<<(F64.fraction()-f.fraction()) + uint64(F64.bias()-f.bias())<<F64.fraction())
	}
	if x&f.Sign() != 0 {
		return -v
	}
	return v
}

func widen(x uint64) float64 { return float64(math.Float32frombits(uint32(x))) }

// Round returns v rounded to f. In a format narrower than F64, a NaN becomes
// the canonical one.
func (f Format) Round(v float64, m Mode) uint64 {
	bits := math.Float64bits(v)
	negative := math.Signbit(v)
	sign := bits >> 63 * f.Sign()
	switch {
	case f == F64:
		return bits
	case math.IsNaN(v):
		return f.NaN()
	case math.IsInf(v, 0):
		return sign | f.Inf()
	case v == 0:
		return sign
	}
	// Below the normal range the exponent stays at its least and more bits drop.
	// A subnormal float64 is far smaller still, so its wrong leading bit is harmless.
	exponent := int(F64.Abs(bits)>>52) - F64.bias() + f.bias()
	significand := bits&(1<<52-1) | 1<<52
	drop := min(52-f.fraction()+uint(max(1-exponent, 0)), 60)
	abs := uint64(max(exponent-1, 0))<<f.fraction() + significand>>drop
	lost, half := significand&(1<<drop-1), uint64(1)<<(drop-1)
	outward := m == Down && negative || m == Up && !negative
	switch {
	case m == NearestEven && lost+abs&1 > half, m == NearestAway && lost >= half, outward && lost != 0:
		abs++
	}
	if abs >= f.Inf() {
		abs = f.Inf()
		if !outward && m != NearestEven && m != NearestAway {
			abs--
		}
	}
	return sign | abs
}

// finish rounds an exact result that is r, to the nearest float64, plus a
// remainder with the sign of lost.
func (f Format) finish(r, lost float64, m Mode) uint64 {
	if lost == 0 {
		return f.Round(r, m)
	}
	// For a narrow format, round to odd first: an odd last bit stands for the
	// remainder, and keeps the second rounding from seeing a false tie.
	move := math.Float64bits(r)&1 == 0
	if f == F64 {
		move = m == Up && lost > 0 || m == Down && lost < 0 || m == TowardZero && r != 0 && (r < 0) != (lost < 0)
	}
	if move {
		r = math.Nextafter(r, math.Copysign(math.Inf(1), lost))
	}
	return f.Round(r, m)
}

// FromInt returns the integer with the given sign and magnitude, rounded to f.
func (f Format) FromInt(negative bool, magnitude uint64, m Mode) uint64 {
	r, lost := float64(magnitude), -1.0
	if r < 1<<64 {
		lost = float64(int64(magnitude - uint64(r)))
	}
	if negative {
		r, lost = -r, -lost
	}
	return f.finish(r, lost, m)
}

// Integral rounds v to a whole number.
func Integral(v float64, m Mode) float64 {
	switch m {
	case TowardZero:
		return math.Trunc(v)
	case Down:
		return math.Floor(v)
	case Up:
		return math.Ceil(v)
	}
	return math.RoundToEven(v)
}
