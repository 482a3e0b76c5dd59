package legalize

import (
	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Pass is the legaliser.
var Pass = pass.Pass{Name: "legalize", Func: run}

func run(c *pass.Context, f *ir.Func) pass.Changed {
	changed := pass.Nothing
	if c.OptLevel > 0 {
		changed = pairDivisions(c, f)
	}
	return changed | lower.Apply(c, f, choose)
}

func choose(c *pass.Context, f *ir.Func, v ir.Value) lower.Rule {
	in := f.Inst(v)
	switch in.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor, ir.Select, ir.ZExt, ir.SExt, ir.PtrToInt:
		return ifWide(f, in.Type, nil)
	case ir.Trunc, ir.IntToPtr:
		return ifWide(f, f.Type(f.Arg(v, 0)), nil)
	case ir.Shl, ir.LShr, ir.AShr:
		return ifWide(f, in.Type, wideShift)
	case ir.ICmp:
		return ifWide(f, f.Type(f.Arg(v, 0)), wideCompare)
	case ir.Switch:
		return ifWide(f, f.Type(f.Arg(v, 0)), wideSwitch)
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		return chooseDivision(c, f, v)
	case ir.ExtractElement:
		if f.Op(f.Arg(v, 1)) != ir.ConstInt {
			return extractAnyLane
		}
	case ir.InsertElement:
		if f.Op(f.Arg(v, 2)) != ir.ConstInt {
			return insertAnyLane
		}
	}
	return nil
}

// ifWide returns the rule for an operation on t, given the one for a single wide integer.
func ifWide(f *ir.Func, t ir.Type, scalar lower.Rule) lower.Rule {
	switch {
	case !lower.IsWide(f, t):
		return nil
	case f.Kind(t) == ir.VectorKind:
		return lower.Scalarize
	}
	return scalar
}
