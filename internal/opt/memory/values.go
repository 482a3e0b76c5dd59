package memory

import (
	"slices"

	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// PassValues passes a small local that is a byval argument as an array of words:
//
//	call void @g(ptr byval(%S) align 4 %local)  ; becomes a load of [6 x i32], and a call with that
//
// PTX lays the two out alike, and the local can then be replaced by registers. The call's type
// no longer is its callee's, so only the code generator may see the result.
var PassValues = pass.Pass{Name: "pass-values", Func: passValues}

func passValues(_ *pass.Context, f *ir.Func) (changed pass.Changed) {
	for local := range f.InstsIn(f.Entry()) {
		if f.Op(local) != ir.Alloca {
			continue
		}
		for user, i := range f.Uses(local) {
			if f.Op(user) == ir.Call && i < len(f.CallArgs(user)) && passValue(f, user, i) {
				changed = pass.Insts
			}
		}
	}
	return changed
}

func passValue(f *ir.Func, call ir.Value, i int) bool {
	slot, local, signature := ir.ParamSlot(i), f.Arg(call, i), f.Inst(call).Elem
	byVal, ok := f.CallAttr(call, slot, ir.AttrByVal)
	if !ok || f.IsVariadic(signature) || f.Flags(call).Has(ir.MustTail) || f.Intrinsic(call) != ir.NotIntrinsic || f.Asm(f.Callee(call)) != nil {
		return false
	}
	size, align := f.SizeOf(byVal.Type), max(f.AlignOf(byVal.Type), f.ArgAlign(call, i))
	word := min(align, f.Inst(local).Align, ir.AlignTo(size|4))
	if size == 0 || size > maxPieces*word.Bytes() {
		return false
	}
	b, params := f.Before(call), slices.Clone(f.ParamTypes(signature))
	params[i] = f.ArrayType(f.IntType(int(8*word.Bytes())), int(size/word.Bytes()))
	f.SetArg(call, i, b.Load(params[i], local, word))
	in := f.Edit(call)
	in.Elem = f.FuncType(f.Result(signature), params, false)
	in.Attrs = f.WithAttrsAt(in.Attrs, slot, f.AttrSet(ir.Attr{Kind: ir.AttrAlignStack, Int: uint64(align.Bytes())}))
	return true
}
