package cfg

import (
	"slices"

	"github.com/llptx/llptx/ir"
)

// tailCall is a call of the function to itself, whose result it returns: as it is, or combined
// with another value by an operation that may be done in any order.
type tailCall struct{ call, combine ir.Value }

// loopTailCalls turns tail recursion into a loop, given a block that returns:
//
//	f(n) { return n ? n * f(n-1) : 1 }      becomes      for (acc = 1; n; n--) acc *= n; return acc
//
// The function must have no stack slots or alias scopes, since each call would need its own.
func (s *simplifier) loopTailCalls(returning ir.Block) bool {
	f := s.f
	if s.searchedTailCalls || len(s.appendTailCalls(nil, returning)) == 0 {
		return false
	}
	s.searchedTailCalls = true
	if !isFrameless(f) {
		return false
	}
	var calls []tailCall
	var returns []ir.Block
	for b := range f.Blocks() {
		if f.Op(f.Last(b)) == ir.Ret {
			calls, returns = s.appendTailCalls(calls, b), append(returns, b)
		}
	}
	top, sum := s.loopToEntry(), ir.NoValue
	var op ir.Op
	if i := slices.IndexFunc(calls, func(c tailCall) bool { return c.combine != ir.NoValue }); i >= 0 {
		build, t := f.Before(f.FirstNonPhi(top)), f.Type(calls[i].call)
		op, sum = f.Op(calls[i].combine), build.Phi(t)
		f.AddCase(sum, identity(f, op, t), f.Entry())
	}
	for _, c := range calls {
		if c.combine == ir.NoValue || f.Op(c.combine) == op {
			s.jumpInstead(c, top, sum)
		}
	}
	for _, b := range returns {
		if ret := f.Last(b); sum != ir.NoValue && f.Op(ret) == ir.Ret {
			build := f.Before(ret)
			f.SetArg(ret, 0, build.Binary(op, sum, f.Arg(ret, 0)))
		}
	}
	return true
}

// appendTailCalls finds the tail calls in a block that returns, and in those that only pass through it.
func (s *simplifier) appendTailCalls(calls []tailCall, b ir.Block) []tailCall {
	f := s.f
	ret, result := f.Last(b), ir.NoValue
	if len(f.Args(ret)) > 0 {
		result = f.Arg(ret, 0)
	}
	if f.FirstNonPhi(b) != ret {
		return appendTailCall(f, calls, ret, result)
	}
	if f.BlockOf(result) == b {
		for i, pred := range f.Targets(result) {
			calls = appendTailCall(f, calls, f.Last(pred), f.Arg(result, i))
		}
	} else if result == ir.NoValue {
		for branch := range f.Edges(b) {
			calls = appendTailCall(f, calls, branch, ir.NoValue)
		}
	}
	return calls
}

// appendTailCall adds the tail call, if any, before a terminator that leads to returning result.
func appendTailCall(f *ir.Func, calls []tailCall, end, result ir.Value) []tailCall {
	c := tailCall{call: f.Prev(end)}
	if op := f.Op(end); op != ir.Br && op != ir.Ret || result != ir.NoValue && (c.call != result || !f.HasOneUse(result)) {
		return calls
	}
	if result != ir.NoValue && identity(f, f.Op(result), f.Type(result)) != ir.NoValue {
		if c = (tailCall{f.Prev(result), result}); f.OnlyUser(c.call) != result {
			return calls
		}
	}
	if f.Op(c.call) != ir.Call || f.CalledFunction(c.call) != f.Owner || f.Inst(c.call).Elem != f.Owner.ValueType || f.Bundles(c.call) != nil {
		return calls
	}
	return append(calls, c)
}

// identity returns the neutral operand of an associative and commutative operation, or NoValue.
func identity(f *ir.Func, op ir.Op, t ir.Type) ir.Value {
	switch op {
	case ir.Add, ir.Or, ir.Xor:
		return f.Zero(t)
	case ir.Mul:
		return f.Int(t, 1)
	case ir.And:
		return f.Int(t, -1)
	}
	return ir.NoValue
}

// isFrameless reports whether a call of f has no memory of its own.
func isFrameless(f *ir.Func) bool {
	for i := range f.NumParams() {
		if f.Owner.HasAttr(ir.ParamSlot(i), ir.AttrByVal) {
			return false
		}
	}
	for v := range f.Insts() {
		if f.Op(v) == ir.Alloca || f.Attached(v).Find(ir.AttachAliasScope) != ir.NoMD {
			return false
		}
	}
	return !f.IsVariadic(f.Owner.ValueType)
}

// loopToEntry makes the entry block a loop header that starts with a phi for each parameter.
func (s *simplifier) loopToEntry() ir.Block {
	f := s.f
	top, entry := f.Entry(), f.NewBlockAfter(ir.NoBlock)
	build := f.Before(f.First(top))
	for i := range f.NumParams() {
		phi := build.Phi(f.Type(f.Param(i)))
		f.ReplaceUses(f.Param(i), phi)
		f.AddCase(phi, f.Param(i), entry)
	}
	build.MoveToEnd(entry)
	build.Br(top)
	s.revisit(entry)
	s.revisit(top)
	s.marks[top] |= header
	return top
}

// jumpInstead replaces a tail call by a branch to top. sum is the phi of what earlier calls combined, if any do.
func (s *simplifier) jumpInstead(c tailCall, top ir.Block, sum ir.Value) {
	f := s.f
	b, phi := f.BlockOf(c.call), f.First(top)
	build := f.Before(c.call)
	for _, arg := range f.CallArgs(c.call) {
		f.AddCase(phi, arg, b)
		phi = f.Next(phi)
	}
	if c.combine != ir.NoValue {
		other := f.Arg(c.combine, 1-slices.Index(f.Args(c.combine), c.call))
		f.AddCase(sum, build.Binary(f.Op(c.combine), sum, other), b)
		f.Replace(c.combine, f.Poison(f.Type(c.combine)))
	} else if sum != ir.NoValue {
		f.AddCase(sum, sum, b)
	}
	s.revisitSuccs(b)
	s.KeepEdges(b)
	f.Remove(f.Last(b))
	build.Br(top)
	f.Replace(c.call, f.Poison(f.Type(c.call)))
	s.marks[b] |= latch
}
