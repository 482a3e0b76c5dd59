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
