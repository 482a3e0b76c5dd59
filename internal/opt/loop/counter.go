package loop

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

// maxChain bounds the operations between an induction variable and what is derived from it.
const maxChain = 12

const wrapFlags = ir.NoSignedWrap | ir.NoUnsignedWrap

// counter describes an integer or pointer that moves by a constant step in each iteration.
type counter struct {
	step int64
	// noWrap says in which senses the counter is poison once it has passed the end of its type.
	noWrap ir.Flags
}

// width returns the bits of an integer, or of a pointer's offset. It is 0 for other types,
// and for those too wide to count with.
func (e *editor) width(t ir.Type) int {
	f := e.f
	if f.Kind(t) == ir.PtrKind {
		t = f.IndexType(t)
	}
	if f.Kind(t) != ir.IntKind || f.Bits(t) > 64 {
		return 0
	}
	return f.Bits(t)
}

// plusConstant splits v into an operand and a constant added to it, and says how the sum cannot wrap.
func (e *editor) plusConstant(v ir.Value) (x ir.Value, offset int64, noWrap ir.Flags, ok bool) {
	f := e.f
	switch flags := f.Flags(v); f.Op(v) {
	case ir.Add:
		offset, ok = f.IntValue(f.Arg(v, 1))
		noWrap = flags & wrapFlags
		if offset < 0 {
			noWrap &^= ir.NoUnsignedWrap
		}
	case ir.Or:
		offset, ok = f.IntValue(f.Arg(v, 1))
		ok, noWrap = ok && flags.Has(ir.Disjoint) && offset >= 0, wrapFlags
	case ir.GEP:
		offset, ok = f.ConstOffset(v)
		if flags.Has(ir.NoUnsignedSignedWrap) {
			noWrap = ir.NoUnsignedWrap
		}
	}
	if !ok {
		return ir.NoValue, 0, 0, false
	}
	return f.Arg(v, 0), offset, noWrap, true
}

// counterOf describes v if it is an induction variable, perhaps offset and extended.
func (e *editor) counterOf(v ir.Value) (counter, bool) {
	if e.width(e.f.Type(v)) < 2 {
		return counter{}, false
	}
	return e.counterWithin(v, maxChain)
}

func (e *editor) counterWithin(v ir.Value, depth int) (counter, bool) {
	f := e.f
	if depth == 0 || e.invariant(v) {
		return counter{}, false
	}
	if e.isHeaderPhi(v) {
		return e.recurrence(v)
	}
	if x, _, noWrap, ok := e.plusConstant(v); ok {
		c, ok := e.counterWithin(x, depth-1)
		c.noWrap &= noWrap
		return c, ok
	}
	if op := f.Op(v); op == ir.SExt || op == ir.ZExt {
		c, ok := e.counterWithin(f.Arg(v, 0), depth-1)
		switch signed := op == ir.SExt || f.Flags(v).Has(ir.NonNegative); {
		case op == ir.ZExt && (c.noWrap.Has(ir.NoUnsignedWrap) || signed && c.noWrap.Has(ir.NoSignedWrap)):
			return counter{c.step, wrapFlags}, ok
		case signed && c.noWrap.Has(ir.NoSignedWrap):
			return counter{c.step, ir.NoSignedWrap}, ok
		}
	}
	return counter{}, false
}

// recurrence describes a header phi whose next value is itself plus constants.
func (e *editor) recurrence(phi ir.Value) (counter, bool) {
	c, v := counter{noWrap: wrapFlags}, e.next(phi)
	for range maxChain {
		x, offset, noWrap, ok := e.plusConstant(v)
		if !ok || offset != int64(int32(offset)) {
			break
		}
		c.step, c.noWrap, v = c.step+offset, c.noWrap&noWrap, x
		if v == phi {
			return c, c.step != 0 && c.step == signExtend(c.step, e.width(e.f.Type(phi)))
		}
	}
	return counter{}, false
}

func signExtend(x int64, bits int) int64 { return analysis.SignExtend(uint64(x), bits) }

func lowBits(x int64, bits int) uint64 { return uint64(x) & analysis.LowBits(bits) }

// firstValue splits what v is in the first iteration into a base, which is NoValue for
// none, and a constant. The constant is sign-extended from the width of v.
func (e *editor) firstValue(v ir.Value) (base ir.Value, offset int64) {
	f, bits := e.f, e.width(e.f.Type(v))
	for range 2 * maxChain {
		if n, ok := f.IntValue(v); ok {
			return ir.NoValue, signExtend(offset+n, bits)
		}
		if x, n, _, ok := e.plusConstant(v); ok {
			v, offset = x, offset+n
			continue
		}
		if e.isHeaderPhi(v) {
			v = e.initial(v)
			continue
		}
		if op := f.Op(v); (op == ir.SExt || op == ir.ZExt) && !e.invariant(v) {
			if base, n := e.firstValue(f.Arg(v, 0)); base == ir.NoValue && op == ir.SExt {
				return base, signExtend(offset+n, bits)
			} else if base == ir.NoValue {
				return base, signExtend(offset+int64(lowBits(n, f.Bits(f.Type(f.Arg(v, 0))))), bits)
			}
		}
		break
	}
	return v, signExtend(offset, bits)
}
