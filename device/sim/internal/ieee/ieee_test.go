package ieee

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func exactly(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

// search rounds by bisecting the format's numbers, so it shares nothing with
// Round. above compares a magnitude with that of the exact result, which is not 0.
func search(f Format, m Mode, negative bool, above func(*big.Rat) int) uint64 {
	value := func(x uint64) *big.Rat {
		if x < f.Inf() {
			return exactly(f.Value(x))
		}
		last := exactly(f.Value(x - 1)) // infinity rounds as the next number would
		return last.Add(last, exactly(f.Value(x-1)-f.Value(x-2)))
	}
	var low uint64 // the greatest finite magnitude that is not above the result
	for bit := f.Sign() >> 1; bit != 0; bit >>= 1 {
		if low|bit < f.Inf() && above(value(low|bit)) <= 0 {
			low |= bit
		}
	}
	middle := new(big.Rat).Add(value(low), value(low+1))
	side := above(middle.Mul(middle, big.NewRat(1, 2)))
	switch {
	case above(value(low)) == 0:
	case m == NearestEven && (side < 0 || side == 0 && low&1 == 1), m == Up && !negative, m == Down && negative:
		low++
	}
	if negative {
		low |= f.Sign()
	}
	return low
}

// pick favours short significands and extreme exponents, which make ties, overflow and underflow.
func pick(r *rand.Rand, f Format) uint64 {
	unit := uint64(1) << f.fraction()
	exponents := []uint64{0, unit, f.One(), f.One(), f.One() - r.Uint64N(14)*unit, f.Inf() - unit, r.Uint64N(f.Inf()) &^ (unit - 1)}
	fractions := []uint64{r.Uint64N(unit), unit - 1, unit >> r.UintN(f.fraction()) >> 1, 1}
	return r.Uint64()&f.Sign() | exponents[r.IntN(len(exponents))] | fractions[r.IntN(len(fractions))]
}

func TestArithmeticIsCorrectlyRounded(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, f := range []Format{F16, BF16, F32, F64} {
		for i := range 600 {
			m, a, b, c, n := Mode(i%4), pick(r, f), pick(r, f), pick(r, f), r.Uint64()>>r.UintN(64)
			x, y, z, wide := exactly(f.Value(a)), exactly(f.Value(b)), exactly(f.Value(c)), F64.Value(pick(r, F64))
			check := func(name string, got uint64, exact *big.Rat) {
				abs := new(big.Rat).Abs(exact)
				if want := search(f, m, exact.Sign() < 0, func(v *big.Rat) int { return v.Cmp(abs) }); got != want && exact.Sign() != 0 {
					t.Errorf("format %#x mode %d: %s(%#x, %#x, %#x) = %#x, want %#x", f, m, name, a, b, c, got, want)
				}
			}
			product := new(big.Rat).Mul(x, y)
			check("Add", f.Add(a, b, m), new(big.Rat).Add(x, y))
			check("Mul", f.Mul(a, b, m), product)
			check("FMA", f.FMA(a, b, c, m), new(big.Rat).Add(product, z))
			check("Round", f.Round(wide, m), exactly(wide))
			check("FromInt", f.FromInt(false, n, m), new(big.Rat).SetUint64(n))
			if y.Sign() != 0 {
				check("Div", f.Div(a, b, m), new(big.Rat).Quo(x, y))
			}
			x.Abs(x)
			root := search(f, m, false, func(v *big.Rat) int { return v.Mul(v, v).Cmp(x) })
			if got := f.Sqrt(f.Abs(a), m); got != root {
				t.Errorf("format %#x mode %d: Sqrt(%#x) = %#x, want %#x", f, m, f.Abs(a), got, root)
			}
		}
	}
}

func TestFMA32MatchesFMA(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 200_000 {
		v := []uint64{0, pick(r, F32), pick(r, F32), pick(r, F32)}
		FMA32(v[:1], v[1:], v[2:], v[3:])
		if v[0] != F32.FMA(v[1], v[2], v[3], NearestEven) {
			t.Fatalf("FMA32 of %#x is %#x", v[1:], v[0])
		}
	}
}

func TestEverySmallValueSurvivesRounding(t *testing.T) {
	for _, f := range []Format{E4M3, E5M2, F16, BF16} {
		for x := range 2 * f.Sign() {
			if v := f.Value(x); math.IsNaN(v) != f.IsNaN(x) || !f.IsNaN(x) && f.Round(v, TowardZero) != x {
				t.Fatalf("format %#x: %#x has the value %v", f, x, v)
			}
		}
	}
}
