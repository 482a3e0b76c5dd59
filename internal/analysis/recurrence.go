package analysis

import (
	"math"

	"github.com/llptx/llptx/ir"
)

// phi joins what arrives on each edge. For an induction variable, it joins the start with
// where the steps can lead, which the test on the back edge limits.
func (vs *Values) phi(v ir.Value, width int) Bounds {
	f := vs.f
	args := f.Args(v)
	if len(args) == 0 || len(args) > maxPhiInputs || vs.tentative > 0 {
		return Unbounded(width)
	}
	vs.tentative++
	defer func() { vs.tentative-- }()
	of := func(arg ir.Value) Bounds { return vs.of(arg, phiDepth) }
	if len(args) == 2 {
		for back, next := range args {
			if op := f.Op(next); (op.IsBinary() || op == ir.GEP) && f.Arg(next, 0) == v {
				return vs.recurrence(v, back, vs.onEdge(v, 1-back, of(args[1-back]), of), width, of)
			}
		}
	}
	joined, all := Bounds{math.MaxUint64, math.MaxUint64, math.MaxInt64, math.MinInt64}, Unbounded(width)
	for i, arg := range args {
		if arg != v && f.Op(arg) != ir.Poison {
			if joined = joined.Union(vs.onEdge(v, i, of(arg), of)); joined == all {
				break
			}
		}
	}
	return joined.tighten(width)
}

// edgeCondition returns the condition under which a phi takes its operand i, or NoValue.
func (vs *Values) edgeCondition(phi ir.Value, i int) (condition ir.Value, truth bool) {
	f := vs.f
	branch := f.Last(f.Targets(phi)[i])
	if f.Op(branch) != ir.CondBr || f.Targets(branch)[0] == f.Targets(branch)[1] {
		return ir.NoValue, false
	}
	return f.Arg(branch, 0), f.Targets(branch)[0] == f.BlockOf(phi)
}

func (vs *Values) onEdge(phi ir.Value, i int, b Bounds, of func(ir.Value) Bounds) Bounds {
	condition, truth := vs.edgeCondition(phi, i)
	return vs.under(condition, truth, vs.f.Arg(phi, i), b, of)
}

// recurrence returns the bounds of a phi whose operand back applies an operation to the phi itself.
func (vs *Values) recurrence(phi ir.Value, back int, start Bounds, width int, of func(ir.Value) Bounds) Bounds {
	f, all := vs.f, Unbounded(width)
	next := f.Arg(phi, back)
	in := f.Inst(next)
	if in.Op == ir.GEP {
		return multipleOf(vs.gepZeros(next, func(arg ir.Value) Bounds {
			if arg == phi {
				return start
			}
			return of(arg)
		}), width)
	}
	step, reach := of(f.Arg(next, 1)), all
	switch in.Op {
	case ir.Add:
		reach = vs.counter(phi, back, start, step, width, of)
		reach.Zero |= LowBits(min(start.TrailingZeros(), step.TrailingZeros()))
	case ir.Shl, ir.Mul:
		reach.Zero = LowBits(start.TrailingZeros())
		if in.Flags.Has(ir.NoSignedWrap) && start.Min >= 0 && (in.Op == ir.Shl || step.Min > 0) {
			reach.Min = start.Min
		}
	case ir.LShr, ir.AShr, ir.UDiv, ir.URem, ir.And, ir.SDiv:
		if start.Min >= 0 && (in.Op != ir.SDiv || step.Min > 0) {
			reach.Min, reach.Max = 0, start.Max
		}
	}
	stepped := BinaryBounds(in.Op, in.Flags, reach.tighten(width), step, width)
	return start.Union(vs.onEdge(phi, back, stepped, of)).intersect(reach, width)
}

// counter returns the range of a phi that grows by step on the edge back.
func (vs *Values) counter(phi ir.Value, back int, start, step Bounds, width int, of func(ir.Value) Bounds) Bounds {
	f, reach := vs.f, Unbounded(width)
	next := f.Arg(phi, back)
	// Suppose that the counter never wraps, and see how far the test on the back edge lets it go.
	if step.Min >= 0 {
		reach.Min = start.Min
	} else if step.Max <= 0 {
		reach.Max = start.Max
	}
	supposed := reach
	condition, truth := vs.edgeCondition(phi, back)
	if pred, other, ok := vs.comparison(condition, truth, next); ok {
		limit := of(other)
		if pred == ir.NE && limit.IsConst() && step == Exactly(1) && start.Max < limit.Min {
			pred = ir.SLT
		} else if pred == ir.NE && limit.IsConst() && step == Exactly(-1) && start.Min > limit.Max {
			pred = ir.SGT
		}
		supposed = start.Union(reach.given(pred, limit, width))
	}
	if _, _, fits := exactRange(ir.Add, supposed, step, width); fits || f.Flags(next).Has(ir.NoSignedWrap) {
		return Bounds{Min: supposed.Min, Max: supposed.Max}
	}
	return Unbounded(width)
}
