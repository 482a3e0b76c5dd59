package loop

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/fold"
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

// atStart adds to the preheader what v is in the first iteration. The loop must compute v from
// header phis and invariants, by operations that cannot trap.
func (e *editor) atStart(build *ir.Builder, v ir.Value) ir.Value {
	if e.invariant(v) {
		return v
	}
	if e.isHeaderPhi(v) {
		return e.initial(v)
	}
	args := make([]ir.Value, 0, 4)
	for _, arg := range e.f.Args(v) {
		args = append(args, e.atStart(build, arg))
	}
	in := *e.f.Inst(v)
	in.Flags &^= ir.PoisonFlags // the first iteration may not use v
	return e.emit(build, in, args...)
}

// emit adds an instruction, unless it comes to a value that exists.
func (e *editor) emit(build *ir.Builder, in ir.Inst, args ...ir.Value) ir.Value {
	if v := e.existing(&in, args); v != ir.NoValue {
		return v
	}
	return build.Emit(in, args...)
}

func (e *editor) binary(build *ir.Builder, op ir.Op, x, y ir.Value) ir.Value {
	return e.emit(build, ir.Inst{Op: op, Type: e.f.Type(x)}, x, y)
}

func (e *editor) binaryInt(build *ir.Builder, op ir.Op, x ir.Value, y int64) ir.Value {
	return e.binary(build, op, x, e.f.Int(e.f.Type(x), y))
}

// widened extends an integer to 64 bits.
func (e *editor) widened(build *ir.Builder, extend ir.Op, x ir.Value) ir.Value {
	if e.f.Type(x) == ir.I64 {
		return x
	}
	return e.emit(build, ir.Inst{Op: extend, Type: ir.I64}, x)
}

// advance adds an integer to an integer or pointer.
func (e *editor) advance(build *ir.Builder, x, by ir.Value) ir.Value {
	if t := e.f.Type(x); e.f.Kind(t) == ir.PtrKind {
		return e.emit(build, ir.Inst{Op: ir.GEP, Type: t, Elem: ir.I8}, x, by)
	}
	return e.binary(build, ir.Add, x, by)
}

// existing returns the constant or operand that an instruction would equal, or NoValue. It knows
// the identities that a counter's first values bring about, which spares the simplifier their copies.
func (e *editor) existing(in *ir.Inst, args []ir.Value) ir.Value {
	f := e.f
	if len(args) == 2 && args[1].IsConst() && in.Type == f.Type(args[0]) {
		switch in.Op {
		case ir.Add, ir.Sub, ir.Or, ir.Shl, ir.LShr, ir.GEP:
			if f.IsZero(args[1]) {
				return args[0]
			}
		case ir.Mul:
			if args[1] == f.Int(in.Type, 1) {
				return args[0]
			}
		}
	}
	return fold.For(f, e.c.Config).Inst(in, args)
}
