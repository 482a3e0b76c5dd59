package analysis

import (
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// How deeply a condition is taken apart, and how many of the facts about a value are consulted.
const (
	conditionDepth = 6
	maxRelations   = 8
)

// Facts adds to [Values] the conditions that are known at one point of a walk down the
// dominator tree. They form a stack.
type Facts struct {
	Values
	stack  []fact
	latest []uint32 // by value: one more than the place of its latest fact
}

// fact says that "subject pred other" holds.
type fact struct {
	bounds         Bounds // of the subject, given this and the earlier facts
	subject, other ir.Value
	earlier        uint32 // as Facts.latest
	pred           ir.Predicate
}

// Reset starts on a function, knowing nothing.
func (fs *Facts) Reset(f *ir.Func) {
	fs.Values.Reset(f)
	fs.Truncate(0)
}

// Len returns the height of the stack.
func (fs *Facts) Len() int { return len(fs.stack) }

// Truncate forgets what has been learnt since the stack had the given height.
func (fs *Facts) Truncate(height int) {
	for len(fs.stack) > height {
		top := scratch.Pop(&fs.stack)
		fs.latest[top.subject] = top.earlier
	}
}

// Mention reports whether any fact is about v.
func (fs *Facts) Mention(v ir.Value) bool { return uint(v) < uint(len(fs.latest)) && fs.latest[v] != 0 }

// At returns the bounds of v here.
func (fs *Facts) At(v ir.Value) Bounds {
	if fs.Mention(v) {
		return fs.stack[fs.latest[v]-1].bounds
	}
	return fs.Of(v)
}

// Define finds and caches the bounds of an instruction of a width up to 64 that is here.
func (fs *Facts) Define(v ir.Value, width int) Bounds {
	b := fs.compute(v, width, fs.At)
	fs.cache.Set(v, b)
	return b
}

// Weakened is to be called when an instruction has lost flags, attributes or metadata.
func (fs *Facts) Weakened(v ir.Value) {
	if fs.cache.Has(v) && fs.compute(v, fs.width(fs.f.Type(v)), fs.Of) != fs.cache.Get(v) {
		fs.Forget()
	}
}

// Assume learns the truth of an i1.
func (fs *Facts) Assume(condition ir.Value, truth bool) { fs.assume(condition, truth, conditionDepth) }

// AssumeEqual learns that an integer is a constant.
func (fs *Facts) AssumeEqual(v, constant ir.Value) { fs.relate(v, ir.EQ, constant, conditionDepth) }

// AssumeLowBits learns that an integer is the truncation of a wider one.
func (fs *Facts) AssumeLowBits(v, wide ir.Value) {
	fs.push(v, ir.EQ, ir.NoValue, castBounds(ir.Trunc, 0, fs.At(wide), 64, fs.width(fs.f.Type(v))))
}

func (fs *Facts) assume(condition ir.Value, truth bool, depth int) {
	if !condition.IsLocal() || depth == 0 {
		return
	}
	f := fs.f
	fs.push(condition, ir.EQ, ir.Bool(truth), fs.Of(ir.Bool(truth)))
	if x, y, isAnd, ok := Logical(f, condition); ok && isAnd == truth {
		fs.assume(x, truth, depth-1)
		fs.assume(y, truth, depth-1)
		return
	}
	switch in, args := f.Inst(condition), f.Args(condition); {
	case in.Op == ir.Xor && args[1] == ir.True:
		fs.assume(args[0], !truth, depth-1)
	case in.Op == ir.ICmp || in.Op == ir.FCmp:
		pred := in.Pred
		if !truth {
			pred = pred.Inverse()
		}
		fs.relate(args[0], pred, args[1], depth)
		fs.relate(args[1], pred.Swapped(), args[0], depth)
	}
}

// Logical takes apart a conjunction or disjunction of booleans, which may be written as a select.
func Logical(f *ir.Func, v ir.Value) (x, y ir.Value, isAnd, ok bool) {
	if !v.IsLocal() || f.Type(v) != ir.I1 {
		return ir.NoValue, ir.NoValue, false, false
	}
	switch op, args := f.Op(v), f.Args(v); {
	case op == ir.And || op == ir.Or:
		return args[0], args[1], op == ir.And, true
	case op == ir.Select && args[2] == ir.False:
		return args[0], args[1], true, true
	case op == ir.Select && args[1] == ir.True:
		return args[0], args[2], false, true
	}
	return ir.NoValue, ir.NoValue, false, false
}

func (fs *Facts) relate(v ir.Value, pred ir.Predicate, other ir.Value, depth int) {
	if !v.IsLocal() {
		return
	}
	t := fs.f.Type(v)
	if width := fs.width(t); width != 0 && fs.f.Kind(t) == ir.IntKind {
		fs.narrow(v, pred, other, fs.At(v).given(pred, fs.At(other), width), depth)
	} else {
		fs.push(v, pred, other, Unbounded(64))
	}
}

// narrow records new bounds of v, and what they say of its operand.
func (fs *Facts) narrow(v ir.Value, pred ir.Predicate, other ir.Value, b Bounds, depth int) {
	fs.push(v, pred, other, b)
	f := fs.f
	op, args := f.Op(v), f.Args(v)
	if depth <= 1 || len(args) == 0 || !args[0].IsLocal() {
		return
	}
	x := args[0]
	width := fs.width(f.Type(x))
	switch {
	case op == ir.ZExt || op == ir.SExt:
		b = castBounds(ir.Trunc, 0, b, 64, width)
	case op == ir.Add && args[1].IsConst():
		b = BinaryBounds(ir.Sub, f.Flags(v)&ir.NoSignedWrap, b, fs.Of(args[1]), width)
	case op == ir.And && args[1].IsConst():
		b = withBits(b.Zero&fs.Of(args[1]).One, b.One, width)
	default:
		return
	}
	if old := fs.At(x); old.intersect(b, width) != old {
		fs.narrow(x, ir.EQ, ir.NoValue, old.intersect(b, width), depth-1)
	}
}

func (fs *Facts) push(v ir.Value, pred ir.Predicate, other ir.Value, b Bounds) {
	fs.latest = scratch.Extended(fs.latest, int(v)+1)
	fs.stack = scratch.Push(fs.stack, fact{b, v, other, fs.latest[v], pred})
	fs.latest[v] = uint32(len(fs.stack))
}

// Outcomes returns the ways in which two integers or pointers can compare here.
func (fs *Facts) Outcomes(x, y ir.Value, signed bool) ir.Outcomes {
	possible, sameOrder := ir.AnyOutcome, false
	t := fs.f.Type(x)
	if width := fs.width(t); width != 0 && (t <= ir.I64 || fs.f.Kind(fs.f.Scalar(t)) == ir.IntKind) {
		a, b := fs.At(x), fs.At(y)
		possible, sameOrder = a.Outcomes(b, signed, width), a.Min >= 0 && b.Min >= 0
	}
	if len(fs.stack) == 0 {
		return possible
	}
	if fs.followsLesser(x, y, signed) {
		possible &^= ir.Greater
	} else if fs.followsLesser(y, x, signed) {
		possible &^= ir.Less
	}
	return fs.related(x, y, signed, sameOrder) & possible
}

// followsLesser reports whether x is one more than a value that is known to be less than y.
func (fs *Facts) followsLesser(x, y ir.Value, signed bool) bool {
	f := fs.f
	return f.Op(x) == ir.Add && fs.Mention(f.Arg(x, 0)) && fs.Of(f.Arg(x, 1)) == Exactly(1) && fs.width(f.Type(x)) != 0 &&
		fs.related(f.Arg(x, 0), y, signed, false) == ir.Less
}

// related returns the outcomes that the comparisons of x allow.
func (fs *Facts) related(x, y ir.Value, signed, sameOrder bool) ir.Outcomes {
	possible := ir.AnyOutcome
	if !fs.Mention(x) {
		return possible
	}
	for at, left := fs.latest[x], maxRelations; at != 0 && left > 0; at, left = fs.stack[at-1].earlier, left-1 {
		switch known := &fs.stack[at-1]; {
		case known.pred == ir.ULT && fs.At(y) == Exactly(-1), known.pred == ir.UGT && fs.f.IsZero(y):
			possible &^= ir.Equal // nothing lies beyond an extreme
		case known.other != y:
		case sameOrder || known.pred.IsEquality() || known.pred.IsSigned() == signed:
			possible &= known.pred.Outcomes()
		case known.pred.Outcomes()&ir.Equal == 0:
			possible &^= ir.Equal
		}
	}
	return possible
}

// floatOutcomes returns the predicate that the comparisons of x are known to satisfy.
func (fs *Facts) floatOutcomes(x, y ir.Value) ir.Predicate {
	possible := ir.FloatTrue
	if !fs.Mention(x) {
		return possible
	}
	for at, left := fs.latest[x], maxRelations; at != 0 && left > 0; at, left = fs.stack[at-1].earlier, left-1 {
		if known := &fs.stack[at-1]; known.other == y {
			possible &= known.pred
		}
	}
	return possible
}

// Decide returns [ir.True] or [ir.False] if "x pred y" is known here, and otherwise NoValue.
func (fs *Facts) Decide(pred ir.Predicate, x, y ir.Value) ir.Value {
	var possible, holds uint8
	if pred.IsFloat() {
		possible, holds = uint8(fs.floatOutcomes(x, y)), uint8(pred)
	} else {
		possible, holds = uint8(fs.Outcomes(x, y, pred.IsSigned())), uint8(pred.Outcomes())
	}
	switch {
	case possible&holds == 0:
		return ir.False
	case possible&^holds == 0:
		return ir.True
	}
	return ir.NoValue
}
