// Package expand rewrites what PTX has no instruction for into plainer IR: most of LLVM's
// target-independent intrinsics, frem, conversions of wide integers, copies of memory, atomic
// operations and variadic calls. Package legalize lists what is left afterwards.
//
// What neither can express, such as arithmetic on fp128, stays for the selector to refuse.
package expand

import (
	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Early does the expansions that later passes improve on, such as a small copy whose loads
// and stores can be vectorised.
var Early = pass.Pass{Name: "expand-early", Func: func(c *pass.Context, f *ir.Func) pass.Changed {
	return lower.Apply(c, f, chooseEarly)
}}

// Pass does every expansion. It needs [Variadics] to have run, and does best once address
// spaces have been inferred.
var Pass = pass.Pass{Name: "expand", Func: func(c *pass.Context, f *ir.Func) pass.Changed {
	return lower.Apply(c, f, choose) | guardStack(c, f)
}}

func chooseEarly(_ *pass.Context, f *ir.Func, v ir.Value) lower.Rule {
	switch f.Op(v) {
	case ir.Load, ir.Store:
		return chooseAggregate(f, v)
	case ir.VAArg:
		return nextArgument
	case ir.Call:
		if id := f.Intrinsic(v); id != ir.NotIntrinsic {
			return chooseStructural(id)
		}
		if f.IsVariadic(f.Inst(v).Elem) {
			return variadicCall
		}
	}
	return nil
}

func choose(c *pass.Context, f *ir.Func, v ir.Value) lower.Rule {
	switch in := f.Inst(v); in.Op {
	case ir.Load, ir.Store, ir.CmpXchg, ir.AtomicRMW:
		if in.Order != ir.NotAtomic {
			return chooseAtomic(c, f, v)
		}
		return chooseAggregate(f, v)
	case ir.FRem:
		return floatRule(f, v, in.Type, floatRemainder)
	case ir.FPToSI, ir.FPToUI:
		if lower.IsWide(f, in.Type) {
			return floatRule(f, v, f.Type(f.Arg(v, 0)), floatToWide)
		}
	case ir.SIToFP, ir.UIToFP:
		if lower.IsWide(f, f.Type(f.Arg(v, 0))) {
			return floatRule(f, v, in.Type, wideToFloat)
		}
	case ir.Call:
		if id := f.Intrinsic(v); id > ir.OtherIntrinsic {
			return chooseIntrinsic(f, v, id)
		}
		return chooseEarly(c, f, v)
	case ir.VAArg:
		return nextArgument
	}
	return nil
}

// laneRule returns the rule for v, given the one for scalars.
func laneRule(f *ir.Func, v ir.Value, scalar lower.Rule) lower.Rule {
	if scalar != nil && f.Kind(f.Type(f.Arg(v, 0))) == ir.VectorKind {
		return lower.Scalarize
	}
	return scalar
}

// floatRule is [laneRule] for a rule that knows only half, bfloat, float and double as t.
func floatRule(f *ir.Func, v ir.Value, t ir.Type, scalar lower.Rule) lower.Rule {
	if f.Bits(f.Scalar(t)) > 64 {
		return nil
	}
	return laneRule(f, v, scalar)
}
