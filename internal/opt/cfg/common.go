package cfg

import (
	"slices"

	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/ir"
)

// hoistCommon moves the instructions that both arms of a branch start with above it. Each
// ran on either path, and in the same order.
func (s *simplifier) hoistCommon(b ir.Block) (hoisted bool) {
	f := s.f
	yes, no := f.Succs(b)[0], f.Succs(b)[1]
	if yes == b || no == b || f.OnlyPred(yes) != b || f.OnlyPred(no) != b {
		return false
	}
	for {
		x, y := f.First(yes), f.First(no)
		if !sameOperation(f, x, y) || !slices.Equal(f.Args(x), f.Args(y)) {
			return hoisted
		}
		f.InsertBefore(f.Last(b), x)
		unite(f, x, y)
		hoisted = true
		s.revisit(yes)
		s.revisit(no)
	}
}

// sameOperation reports whether two instructions could be one, given the same operands.
func sameOperation(f *ir.Func, x, y ir.Value) bool {
	a, b := *f.Inst(x), *f.Inst(y)
	if a.Op != b.Op || a.Op == ir.Phi || a.Op == ir.Alloca || a.Op.IsTerminator() || len(f.Args(x)) != len(f.Args(y)) {
		return false
	}
	b.Loc, b.Pos, b.Flags = a.Loc, a.Pos, b.Flags&^ir.PoisonFlags|a.Flags&ir.PoisonFlags
	if a != b || !rewire.CanCopy(f, x) {
		return false
	}
	return a.Op != ir.Call || f.Bundles(x) == nil && f.Bundles(y) == nil && !f.CallHasAttr(x, ir.FuncSlot, ir.AttrNoMerge)
}

// unite replaces y by x, which keeps only the promises that both made.
func unite(f *ir.Func, x, y ir.Value) {
	f.Edit(x).Flags &= f.Flags(y)
	for _, a := range f.Attached(x) {
		if f.Attached(y).Find(a.Kind) != a.Node {
			f.Attach(x, a.Kind, ir.NoMD)
		}
	}
	f.Replace(y, x)
}

// sinkCommon replaces an instruction that all predecessors of b end with by one in b:
//
//	p:  store i32 %x, ptr %a          b:  %v = phi i32 [ %x, %p ], [ %y, %q ]
//	q:  store i32 %y, ptr %a              store i32 %v, ptr %a
//
// They may differ in one operand, and their results may go nowhere but to one phi of b.
func (s *simplifier) sinkCommon(b ir.Block) bool {
	f := s.f
	if s.is(b, header) || !s.listTails(b) {
		return false
	}
	first, result := s.tails[0], f.OnlyUser(s.tails[0])
	if f.HasUses(first) && (f.Op(result) != ir.Phi || f.BlockOf(result) != b) {
		return false
	}
	differing := -1
	for _, v := range s.tails[1:] {
		if f.OnlyUser(v) != result || f.HasUses(v) != f.HasUses(first) {
			return false
		}
		for i, arg := range f.Args(v) {
			if arg != f.Arg(first, i) {
				if differing >= 0 && differing != i || f.Type(arg) != f.Type(f.Arg(first, i)) || !mayVary(f, first, i) {
					return false
				}
				differing = i
			}
		}
	}
	if differing >= 0 {
		build := f.Before(f.First(b))
		phi := build.Phi(f.Type(f.Arg(first, differing)))
		for _, v := range s.tails {
			f.AddCase(phi, f.Arg(v, differing), f.BlockOf(v))
		}
		f.SetArg(first, differing, phi)
	}
	f.InsertBefore(f.FirstNonPhi(b), first)
	if result != ir.NoValue {
		f.Replace(result, first)
	}
	for _, v := range s.tails[1:] {
		unite(f, first, v)
	}
	for pred := range f.Preds(b) {
		s.revisitPreds(pred)
	}
	return true
}

// listTails finds the instruction that each predecessor of b ends with, and reports whether
// there are several, all alike and followed by a plain branch.
func (s *simplifier) listTails(b ir.Block) bool {
	f := s.f
	s.tails = s.tails[:0]
	for branch := range f.Edges(b) {
		s.Charge(1)
		s.tails = append(s.tails, f.Prev(branch))
		if f.Op(branch) != ir.Br || f.Prev(branch) == ir.NoValue || len(s.tails) > 1 && !sameOperation(f, s.tails[0], f.Prev(branch)) {
			return false
		}
	}
	return len(s.tails) > 1
}

// mayVary reports whether operand i of v is no worse for being a phi. An address would hide
// its object and space, and a constant factor or divisor is cheaper than a variable one.
func mayVary(f *ir.Func, v ir.Value, i int) bool {
	switch op := f.Op(v); {
	case f.Kind(f.Type(f.Arg(v, i))) == ir.PtrKind:
		return false
	case op == ir.Call:
		return f.Intrinsic(v) == ir.NotIntrinsic && f.CalledFunction(v) != nil
	case op.IsDivision() || op == ir.Mul || op == ir.FDiv:
		return i == 0
	default:
		return op.IsBinary() || op.IsCast() || op == ir.Store || op == ir.ICmp || op == ir.FCmp || op == ir.FNeg
	}
}
