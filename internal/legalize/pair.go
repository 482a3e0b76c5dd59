package legalize

import (
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// division is what a quotient and its remainder have in common.
type division struct {
	signed bool
	x, y   ir.Value
}

func divisionOf(f *ir.Func, v ir.Value) division {
	return division{isSigned(f.Op(v)), f.Arg(v, 0), f.Arg(v, 1)}
}

// pairDivisions computes a remainder from the quotient of the same operands:
//
//	%r = urem i32 %x, %y  ; becomes %x - %q * %y
//	%q = udiv i32 %x, %y  ; moves up, if it came later
//
// The quotient may move, since it is undefined for the same operands as the remainder.
func pairDivisions(c *pass.Context, f *ir.Func) pass.Changed {
	var divisions []ir.Value
	remainders := 0
	for v := range f.Insts() {
		if op := f.Op(v); op.IsDivision() && !isMask(f, v) {
			divisions = append(divisions, v)
			if isRemainder(op) {
				remainders++
			}
		}
	}
	if remainders == 0 || remainders == len(divisions) {
		return pass.Nothing
	}
	type quotient struct {
		value ir.Value
		place int // in divisions, which orders the instructions of one block
	}
	quotients := make(map[division]quotient)
	for i, v := range divisions {
		if key := divisionOf(f, v); !isRemainder(f.Op(v)) && quotients[key].value == ir.NoValue {
			quotients[key] = quotient{v, i}
		}
	}
	changed := pass.Nothing
	for i, v := range divisions {
		key := divisionOf(f, v)
		q, ok := quotients[key]
		if !ok || !isRemainder(f.Op(v)) {
			continue
		}
		here, there := f.BlockOf(v), f.BlockOf(q.value)
		switch {
		case here == there && q.place < i, here != there && dominates(c, f, there, here):
		case here == there || dominates(c, f, here, there):
			f.InsertBefore(v, q.value)
			quotients[key] = quotient{q.value, i}
		default:
			continue
		}
		f.Edit(q.value).Flags &^= ir.Exact
		b := f.Before(v)
		f.Replace(v, b.Binary(ir.Sub, key.x, b.Binary(ir.Mul, q.value, key.y)))
		changed = pass.Insts
	}
	return changed
}

func dominates(c *pass.Context, f *ir.Func, a, b ir.Block) bool {
	dom := c.Dominators(f)
	return dom.Reachable(a) && dom.Reachable(b) && dom.Dominates(a, b)
}

// isMask reports whether v is an unsigned remainder by a power of two, which needs no quotient.
func isMask(f *ir.Func, v ir.Value) bool {
	if f.Op(v) != ir.URem || f.Arg(v, 1).IsLocal() {
		return false
	}
	d := f.BigValue(f.SplatValue(f.Arg(v, 1)), false)
	return d != nil && isPowerOfTwo(d)
}
