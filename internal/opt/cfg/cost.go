package cfg

import "github.com/llptx/llptx/ir"

// costly is the cost of an operation that takes a routine of its own, such as a division.
const costly = 4

// Cost returns the size of an instruction in the machine's simplest instructions, roughly.
func Cost(f *ir.Func, v ir.Value) int {
	switch op := f.Op(v); op {
	case ir.Phi, ir.Br, ir.Freeze, ir.BitCast, ir.PtrToInt, ir.IntToPtr, ir.ExtractValue, ir.InsertValue, ir.Trunc:
		return 0
	case ir.GEP:
		for _, index := range f.Args(v)[1:] {
			if !index.IsConst() {
				return 1
			}
		}
		return 0
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem, ir.FDiv, ir.FRem:
		return costly
	case ir.Call:
		return callCost(f, v)
	}
	return 1
}

func callCost(f *ir.Func, call ir.Value) int {
	switch f.Intrinsic(call) {
	case ir.LifetimeStart, ir.LifetimeEnd, ir.Assume, ir.NoAliasScopeDecl, ir.Expect, ir.DoNothing:
		return 0
	case ir.Sqrt, ir.Pow, ir.PowI:
		return costly
	case ir.NotIntrinsic:
		if f.Asm(f.Callee(call)) == nil {
			return len(f.Args(call))
		}
	}
	return 1
}
