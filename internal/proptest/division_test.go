package proptest

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

// TestConstantDivisors divides the numbers on which a reciprocal that is slightly off goes wrong
// first: those next to the greatest and the least multiples of the divisor.
func TestConstantDivisors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := newProgram(t)
		s := shape{scalar: scalar{bits: pick(t, 32, 32, 64, 64, 128, 16, 2+below(t, 140))}}
		for range 6 {
			prefix, signed := p.sign()
			d := pick(t, s.int(2+below(t, 1000)), s.edge(p.random))
			if d.isZero() || d.allows(s.int(-1)) {
				continue
			}
			// A mask lets the compiler use a shorter reciprocal.
			used := pick(t, s.bits, s.bits, s.bits-1, 1+below(t, s.bits))
			x, limit := p.input(s), scalar{bits: used}
			for thread := range x.want {
				end := limit.clamp(new(big.Int).Lsh(big.NewInt(int64(1-thread%2*2)), uint(used)), signed && used == s.bits)
				multiple := new(big.Int).Sub(end, new(big.Int).Rem(end, d.number(signed)))
				x.want[thread] = []lane{s.wrap([]*big.Int{end, multiple, plus(multiple, -1), plus(multiple, 1)}[thread/2%4])}
			}
			x = p.binary("and", "", x, splat(s, s.wrap(plus(pow2(used), -1))), wrapping("and", ""))
			op := pick(t, "div", "rem")
			p.binary(prefix+op, "", x, splat(s, d), func(x, y lane) lane { return s.wrap(exactly(op, x, y, signed)) })
		}
		p.verify(t)
	})
}
