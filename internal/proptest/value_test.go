package proptest

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
)

// scalar is an integer type, or a float type if it has a fraction.
type scalar struct{ bits, fraction int }

var (
	i1, i32                      = scalar{bits: 1}, scalar{bits: 32}
	half, bfloat, single, double = scalar{16, 10}, scalar{16, 7}, scalar{32, 23}, scalar{64, 52}
)

func (s scalar) isFloat() bool { return s.fraction != 0 }

func (s scalar) String() string {
	if s.isFloat() {
		return map[scalar]string{half: "half", bfloat: "bfloat", single: "float", double: "double"}[s]
	}
	return fmt.Sprint("i", s.bits)
}

// shape is a scalar type, or a vector if it has lanes.
type shape struct {
	scalar
	lanes int
}

func (s shape) count() int           { return max(s.lanes, 1) }
func (s shape) of(elem scalar) shape { return shape{elem, s.lanes} }

func (s shape) String() string {
	if s.lanes == 0 {
		return s.scalar.String()
	}
	return fmt.Sprintf("<%d x %v>", s.lanes, s.scalar)
}

// lane is the value of one scalar. Without bits it is unknown: poison, or whatever else LLVM
// leaves open. Nothing that depends on an unknown lane is checked.
type lane struct {
	scalar
	raw *big.Int
	// anyNaN marks a NaN whose sign and payload are open.
	anyNaN bool
}

var unknown lane

func (l lane) known() bool { return l.raw != nil }

func pow2(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func plus(x *big.Int, n int64) *big.Int { return new(big.Int).Add(x, big.NewInt(n)) }

// wrap returns x modulo the size of the type.
func (s scalar) wrap(x *big.Int) lane {
	return lane{scalar: s, raw: new(big.Int).Mod(x, pow2(s.bits))}
}

func (s scalar) int(n int) lane { return s.wrap(big.NewInt(int64(n))) }

func truth(b bool) lane {
	if b {
		return i1.int(1)
	}
	return i1.int(0)
}

// number returns an integer lane, read as signed or not.
func (l lane) number(signed bool) *big.Int {
	if signed && l.negative() {
		return new(big.Int).Sub(l.raw, pow2(l.bits))
	}
	return new(big.Int).Set(l.raw)
}

func (l lane) negative() bool { return l.raw.Bit(l.bits-1) == 1 }
func (l lane) isZero() bool   { return l.raw.Sign() == 0 }

// clamp returns the number of the type that is nearest to x.
func (s scalar) clamp(x *big.Int, signed bool) *big.Int {
	least, greatest := new(big.Int), plus(pow2(s.bits), -1)
	if signed {
		least, greatest = least.Neg(pow2(s.bits-1)), plus(pow2(s.bits-1), -1)
	}
	return slices.MinFunc([]*big.Int{greatest, slices.MaxFunc([]*big.Int{least, x}, (*big.Int).Cmp)}, (*big.Int).Cmp)
}

func (s scalar) holds(x *big.Int, signed bool) bool { return s.clamp(x, signed).Cmp(x) == 0 }

func (s scalar) bias() int { return 1<<(s.bits-s.fraction-2) - 1 }

func (s scalar) infinity() uint64 { return uint64(2*s.bias()+1) << s.fraction }

func (s scalar) fromBits(bits uint64) lane { return s.wrap(new(big.Int).SetUint64(bits)) }

func (l lane) magnitude() uint64 { return l.raw.Uint64() &^ (1 << (l.bits - 1)) }

func (l lane) isNaN() bool { return l.isFloat() && l.magnitude() > l.infinity() }

func (l lane) isSignaling() bool { return l.isNaN() && l.raw.Bit(l.fraction-1) == 0 }

// float returns a float lane, exactly.
func (l lane) float() float64 {
	exponent, fraction := int(l.magnitude()>>l.fraction), float64(l.magnitude()&(1<<l.fraction-1))
	x := math.Ldexp(fraction, 1-l.bias()-l.fraction)
	switch {
	case l.isNaN():
		return math.NaN()
	case l.magnitude() == l.infinity():
		x = math.Inf(1)
	case exponent > 0:
		x = math.Ldexp(fraction+float64(uint64(1)<<l.fraction), exponent-l.bias()-l.fraction)
	}
	if l.negative() {
		return -x
	}
	return x
}

// round returns the float nearest to x, with ties to even.
func (s scalar) round(x float64) lane {
	if math.IsNaN(x) {
		nan := s.fromBits(s.infinity() | 1<<(s.fraction-1))
		nan.anyNaN = true
		return nan
	}
	var bits uint64
	if size := math.Abs(x); size != 0 {
		_, exponent := math.Frexp(size)
		exponent = max(exponent-1, 1-s.bias())
		significand := math.RoundToEven(math.Ldexp(size, s.fraction-exponent))
		bits = s.infinity()
		if !math.IsInf(size, 0) && exponent <= s.bias() {
			bits = uint64(exponent+s.bias()-1)<<s.fraction + uint64(significand)
		}
	}
	if math.Signbit(x) {
		bits |= 1 << (s.bits - 1)
	}
	return s.fromBits(bits)
}

// roundExact is round for a number that a float64 may not hold. For the narrower types it
// goes by way of the neighbour with an odd last bit, which is never a tie.
func (s scalar) roundExact(x *big.Float) lane {
	near, accuracy := x.Float64()
	if s != double && accuracy != big.Exact && math.Float64bits(near)&1 == 0 {
		near = math.Nextafter(near, math.Inf(-int(accuracy)))
	}
	return s.round(near)
}

// edge returns a value, most often one at which some operation changes its behaviour.
func (s scalar) edge(r *rand.Rand) lane {
	random := new(big.Int)
	for range s.bits/64 + 1 {
		random.Lsh(random, 64).Or(random, new(big.Int).SetUint64(r.Uint64()))
	}
	if s.isFloat() {
		return s.floatEdge(r, s.wrap(random))
	}
	var x *big.Int
	switch nudge := r.Int64N(3) - 1; r.IntN(9) {
	case 0:
		x = big.NewInt(nudge)
	case 1:
		x = plus(pow2(s.bits-1), nudge)
	case 2:
		x = plus(pow2(r.IntN(s.bits)), nudge)
	case 3:
		x = plus(pow2(8*r.IntN(s.bits/8+1)), nudge)
	case 4:
		x = big.NewInt(r.Int64N(int64(s.bits) + 2))
	case 5:
		x = random.Mod(random, pow2(1+r.IntN(s.bits)))
	case 6: // at or next to a tie between two floats
		digits := []int{8, 11, 24, 53}[r.IntN(4)]
		x = plus(new(big.Int).Lsh(plus(pow2(digits), 1+2*r.Int64N(2)), uint(r.IntN(max(s.bits-digits, 1)))), nudge)
	default:
		x = random
	}
	if r.IntN(4) == 0 {
		x.Neg(x)
	}
	return s.wrap(x)
}

func (s scalar) floatEdge(r *rand.Rand, random lane) lane {
	nudge := func(l lane) uint64 { return min(max(l.magnitude()+r.Uint64N(3), 1)-1, s.infinity()) }
	var bits uint64
	switch r.IntN(9) {
	case 0:
		bits = []uint64{0, 0, s.infinity(), s.round(math.NaN()).magnitude(), s.round(1).magnitude()}[r.IntN(5)]
	case 1:
		bits = nudge(s.fromBits([]uint64{0, 1 << s.fraction, s.infinity()}[r.IntN(3)]))
	case 2:
		bits = nudge(s.round(math.Ldexp(1, []int{-1, 0, 7, 8, 15, 16, 23, 24, 31, 32, 52, 63, 64, 127, 128}[r.IntN(15)])))
	case 3, 4:
		bits = s.round(float64(r.IntN(20)) / 2).magnitude()
	case 5, 6:
		bits = s.round(math.Ldexp(r.Float64(), r.IntN(80)-10)).magnitude()
	case 7:
		bits = random.magnitude() >> r.IntN(s.bits)
	default:
		return random
	}
	return s.fromBits(bits | r.Uint64N(2)<<(s.bits-1))
}

// String spells a lane as a constant of the IR.
func (l lane) String() string {
	switch {
	case !l.known():
		return "poison"
	case !l.isFloat():
		return l.number(true).String()
	case l.scalar == half:
		return fmt.Sprintf("0xH%04X", l.raw)
	case l.scalar == bfloat:
		return fmt.Sprintf("0xR%04X", l.raw)
	case l.isNaN():
		sign := uint64(l.raw.Bit(l.bits-1)) << 63
		return fmt.Sprintf("0x%016X", sign|double.infinity()|(l.magnitude()-l.infinity())<<(52-l.fraction))
	}
	return fmt.Sprintf("0x%016X", math.Float64bits(l.float()))
}

// spell returns lanes as a constant of the IR, without its type.
func (s shape) spell(lanes []lane) string {
	if s.lanes == 0 {
		return lanes[0].String()
	}
	var parts []string
	for _, l := range lanes {
		parts = append(parts, fmt.Sprint(s.scalar, " ", l))
	}
	return "<" + strings.Join(parts, ", ") + ">"
}

// join returns the bits of a whole vector, or nil if some are open.
func join(lanes []lane) *big.Int {
	all := new(big.Int)
	for _, l := range slices.Backward(lanes) {
		if !l.known() || l.anyNaN {
			return nil
		}
		all.Lsh(all, uint(l.bits)).Or(all, l.raw)
	}
	return all
}

// split is the inverse of join.
func (s shape) split(all *big.Int) []lane {
	lanes := make([]lane, s.count())
	for i := 0; i < len(lanes) && all != nil; i++ {
		lanes[i] = s.wrap(new(big.Int).Rsh(all, uint(i*s.bits)))
	}
	return lanes
}

func putBytes(dst []byte, x *big.Int) { slices.Reverse(x.FillBytes(dst)) }

func getBytes(src []byte) *big.Int {
	reversed := slices.Clone(src)
	slices.Reverse(reversed)
	return new(big.Int).SetBytes(reversed)
}

// allows reports whether got is a result that the expected lane permits.
func (l lane) allows(got lane) bool {
	return !l.known() || l.raw.Cmp(got.raw) == 0 || l.anyNaN && got.isNaN()
}
