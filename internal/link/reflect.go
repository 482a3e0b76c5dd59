package link

import (
	"github.com/llptx/llptx/ir"
)

// The functions that ask about the target.
const (
	reflectName       = "__nvvm_reflect"
	reflectNameOpenCL = "__nvvm_reflect_ocl"
	reflectIntrinsic  = "llvm.nvvm.reflect"
)

func isReflect(g *ir.Global) bool {
	name := g.Name()
	return name == reflectName || name == reflectIntrinsic || name == reflectNameOpenCL
}

// answer returns what __nvvm_reflect gives for a question; an unknown one gets 0.
func (t Target) answer(question string) int64 {
	switch {
	case question == "__CUDA_ARCH":
		return int64(t.SM) * 10
	case question == "__CUDA_FTZ" && t.FTZ,
		question == "__CUDA_PREC_SQRT" && t.PreciseSqrt,
		question == "__CUDA_PREC_DIV" && t.PreciseDiv:
		return 1
	}
	return 0
}

// resolveReflect replaces the calls to __nvvm_reflect by their answers, and removes the
// branches that those rule out. This is not an optimisation: such a branch may use
// instructions that the target lacks.
func (l *linker) resolveReflect(f *ir.Func) {
	p := pruner{f: f}
	for v := range f.Insts() {
		if g := f.CalledFunction(v); g == nil || !isReflect(g) {
			continue
		}
		if question, ok := reflectQuestion(f, v); ok {
			p.replace(v, f.Int(f.Type(v), l.target.answer(question)))
		} else {
			l.diags.Errorf(f.Pos(v), "%s takes one constant string and returns an integer", reflectName).In(f.Owner.Name()).
				Help(`pass it a string literal, such as "__CUDA_ARCH"`)
		}
	}
	p.run()
}

// reflectQuestion returns the string that a call passes.
func reflectQuestion(f *ir.Func, call ir.Value) (string, bool) {
	args := f.CallArgs(call)
	if len(args) != 1 || f.Kind(f.Type(call)) != ir.IntKind {
		return "", false
	}
	v := args[0]
	for steps := f.NumValues(); steps > 0 && !v.IsConst(); steps-- { // unreachable code may have cycles
		switch op := f.Op(v); {
		case op.IsCast() || op == ir.GEP && isZeroOffset(f, v):
			v = f.Arg(v, 0)
		case op == ir.Load && onlyStore(f, f.Arg(v, 0)) != ir.NoValue:
			v = f.Arg(onlyStore(f, f.Arg(v, 0)), 0)
		default:
			return "", false
		}
	}
	return f.CString(v)
}

func isZeroOffset(f *ir.Func, gep ir.Value) bool {
	offset, ok := f.ConstOffset(gep)
	return ok && offset == 0
}

// onlyStore returns the one store to a stack slot that is otherwise only loaded whole, or NoValue.
func onlyStore(f *ir.Func, slot ir.Value) ir.Value {
	if f.Op(slot) != ir.Alloca {
		return ir.NoValue
	}
	store, t := ir.NoValue, f.Inst(slot).Elem
	for user, i := range f.Uses(slot) {
		switch id := f.Intrinsic(user); {
		case f.Flags(user).Has(ir.Volatile):
			return ir.NoValue
		case f.Op(user) == ir.Store && i == 1 && store == ir.NoValue && f.Type(f.Arg(user, 0)) == t:
			store = user
		case f.Op(user) == ir.Load && f.Type(user) == t, id.IsLifetimeMarker():
		default:
			return ir.NoValue
		}
	}
	return store
}
