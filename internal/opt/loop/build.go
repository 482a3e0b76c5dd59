package loop

import (
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/ir"
)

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
