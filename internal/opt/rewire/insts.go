package rewire

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// CanCopy reports whether an instruction may be copied onto separate paths.
func CanCopy(f *ir.Func, v ir.Value) bool {
	return CanRepeat(f, v) && !analysis.EffectsOf(f, v).Has(analysis.Convergent)
}

// CanRepeat reports whether an instruction may be copied along one path, as unrolling does.
func CanRepeat(f *ir.Func, v ir.Value) bool {
	return f.Op(v) != ir.Call || f.Kind(f.Type(v)) != ir.TokenKind && !f.CallHasAttr(v, ir.FuncSlot, ir.AttrNoDuplicate)
}

// DropPromises readies an instruction to run where the program would not have run it. What
// only makes its result poison stays; what makes a broken promise undefined behaviour goes.
func DropPromises(f *ir.Func, v ir.Value) {
	switch f.Op(v) {
	case ir.Load:
		for _, kind := range [...]ir.AttachKind{ir.AttachNoUndef, ir.AttachTBAA, ir.AttachAliasScope, ir.AttachNoAlias, ir.AttachInvariantLoad} {
			f.Attach(v, kind, ir.NoMD)
		}
	case ir.Call:
		for slot, set := range f.Slots(f.Inst(v).Attrs) {
			if f.HasAttr(set, ir.AttrNoUndef) {
				set = f.DropAttrs(set, func(a ir.Attr) bool { return a.Kind == ir.AttrNoUndef })
				f.Edit(v).Attrs = f.WithAttrsAt(f.Inst(v).Attrs, ir.Slot(slot), set)
			}
		}
	}
}

// UseBlock returns where operand i of user is read: for a phi, at the end of the incoming block.
func UseBlock(f *ir.Func, user ir.Value, i int) ir.Block {
	if f.Op(user) == ir.Phi {
		return f.Targets(user)[i]
	}
	return f.BlockOf(user)
}

// SoleIncoming returns the one value other than itself that a phi takes, or NoValue if it takes several.
func SoleIncoming(f *ir.Func, phi ir.Value) ir.Value {
	args := f.Args(phi)
	first := slices.IndexFunc(args, func(v ir.Value) bool { return v != phi })
	if first < 0 {
		return f.Poison(f.Type(phi))
	}
	if slices.ContainsFunc(args[first:], func(v ir.Value) bool { return v != phi && v != args[first] }) {
		return ir.NoValue
	}
	return args[first]
}

// RemoveCases removes the entries of a phi or switch that drop picks, asking from the last to the first.
func RemoveCases(f *ir.Func, v ir.Value, drop func(i int) bool) {
	for i := len(f.Args(v)) - 1; i >= 0; i-- {
		if drop(i) {
			f.RemoveCase(v, i)
		}
	}
}

// RemoveIfDead removes v if it is an unused instruction without effects, and then its operands likewise.
func RemoveIfDead(f *ir.Func, v ir.Value) {
	for stack := append(make([]ir.Value, 0, 16), v); len(stack) > 0; {
		v := scratch.Pop(&stack)
		if f.IsInst(v) && f.Op(v) != ir.Removed && !f.HasUses(v) && analysis.IsRemovable(f, v) {
			stack = append(stack, f.Args(v)...)
			f.Remove(v)
		}
	}
}
