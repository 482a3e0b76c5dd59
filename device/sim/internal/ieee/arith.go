package ieee

import (
	"math"
	"math/big"
)

// Add returns a+b.
func (f Format) Add(a, b uint64, m Mode) uint64 { return f.FMA(a, f.One(), b, m) }

// Mul returns a*b.
func (f Format) Mul(a, b uint64, m Mode) uint64 {
	// Adding a zero of the product's sign changes nothing in any direction.
	return f.FMA(a, b, (a^b)&f.Sign(), m)
}

// FMA returns a*b+c, rounded once.
func (f Format) FMA(a, b, c uint64, m Mode) uint64 {
	x, y, z := f.Value(a), f.Value(b), f.Value(c)
	r := math.FMA(x, y, z)
	if r == 0 && m == Down {
		r = -math.FMA(-x, y, -z) // terms that cancel give -0 in this direction alone
	}
	switch {
	case math.IsNaN(r):
		return f.invalid(a, b, c)
	case f == F64 && m == NearestEven, !finite(x) || !finite(y) || !finite(z):
		return f.Round(r, m)
	case f == F64:
		return f.finish(r, excess(x, y, z, r), m)
	}
	// The product of narrow values is exact, so this is the error of one addition.
	p := float64(x * y)
	fromZ := r - p
	return f.finish(r, (p-(r-fromZ))+(z-fromZ), m)
}

// Div returns a/b.
func (f Format) Div(a, b uint64, m Mode) uint64 {
	x, y := f.Value(a), f.Value(b)
	r := x / y
	switch {
	case math.IsNaN(r):
		return f.invalid(a, b, 0)
	case m == NearestEven || !finite(x) || !finite(y) || y == 0:
		return f.Round(r, m) // a quotient is never near enough to a tie to be rounded twice
	case math.IsInf(r, 0):
		return f.finish(r, -r, m)
	}
	return f.finish(r, excess(-r, y, x, 0)*math.Copysign(1, y), m)
}

// Sqrt returns the square root of a.
func (f Format) Sqrt(a uint64, m Mode) uint64 {
	x := f.Value(a)
	r := math.Sqrt(x)
	switch {
	case math.IsNaN(r):
		return f.invalid(a, 0, 0)
	case m == NearestEven || !finite(x):
		return f.Round(r, m)
	}
	return f.finish(r, excess(-r, r, x, 0), m)
}

// invalid returns the NaN that an operation gives. Only F64 keeps payloads.
func (f Format) invalid(a, b, c uint64) uint64 {
	const quiet = 1 << 51
	if f != F64 {
		return f.NaN()
	}
	for _, x := range [...]uint64{a, b, c} {
		if f.IsNaN(x) {
			return x | quiet
		}
	}
	return f.Sign() | f.Inf() | quiet
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// excess returns the sign of x*y+z-r, computed exactly. Only r may be infinite.
func excess(x, y, z, r float64) float64 {
	const exact = 3 * 1100 // bits that span any product and any addend
	sum := new(big.Float).SetPrec(exact)
	sum.Mul(big.NewFloat(x), big.NewFloat(y)).Add(sum, big.NewFloat(z))
	return float64(sum.Cmp(big.NewFloat(r)))
}

// Result32 returns the bits of r, with any NaN made canonical.
func Result32(r float32) uint64 {
	if r != r {
		return 1<<31 - 1
	}
	return uint64(math.Float32bits(r))
}

// FMA32 sets each d[i] to F32.FMA(a[i], b[i], c[i], NearestEven), only faster.
func FMA32(d, a, b, c []uint64) {
	a, b, c = a[:len(d)], b[:len(d)], c[:len(d)]
	for i := range d {
		r := widen(a[i])*widen(b[i]) + widen(c[i])
		// Rounding twice goes wrong only at a tie, which among normal numbers is one pattern.
		if math.Float64bits(r)&(1<<29-1) != 1<<28 && (math.Abs(r) >= 0x1p-126 || r == 0) {
			d[i] = uint64(math.Float32bits(float32(r)))
		} else {
			d[i] = F32.FMA(a[i], b[i], c[i], NearestEven)
		}
	}
}
