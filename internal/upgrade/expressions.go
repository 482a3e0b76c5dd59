package upgrade

import "github.com/llptx/llptx/ir"

// The operations of constant expressions: all that there have been, and those that LLVM 22 keeps.
const (
	allExprs  ir.OpSet = 1<<(ir.InsertValue+1) - 1<<ir.Add // as in [ir.Op.IsComputation]
	keptExprs ir.OpSet = 1<<ir.Add | 1<<ir.Sub | 1<<ir.Xor | 1<<ir.Trunc | 1<<ir.PtrToInt | 1<<ir.PtrToAddr | 1<<ir.IntToPtr |
		1<<ir.BitCast | 1<<ir.AddrSpaceCast | 1<<ir.GEP | 1<<ir.ExtractElement | 1<<ir.InsertElement | 1<<ir.ShuffleVector

	retiredExprs = allExprs &^ keptExprs
)

// Expressions turns the retired kinds of constant expression in a verified body into
// instructions, along with the constants that hold them:
//
//	store i64 zext (i32 ptrtoint (ptr @g to i32) to i64), ptr %p
//
//	%x = zext i32 ptrtoint (ptr @g to i32) to i64
//	store i64 %x, ptr %p
//
// A phi's operand is computed at the end of its predecessor, which is where code generators
// computed such constants.
func Expressions(f *ir.Func) {
	if f.ExprOps()&retiredExprs == 0 {
		return
	}
	e := unfolder{retired: make(map[ir.Value]bool), made: make(map[placedConst]ir.Value)}
	for v := range f.Insts() {
		for i, arg := range f.Args(v) {
			if !e.isRetired(f, arg) {
				continue
			}
			e.before = v
			if f.Op(v) == ir.Phi {
				e.before = f.Last(f.Targets(v)[i])
			}
			e.Builder = f.Before(e.before)
			f.SetArg(v, i, e.unfold(arg))
		}
	}
}

type unfolder struct {
	ir.Builder
	before  ir.Value
	retired map[ir.Value]bool
	made    map[placedConst]ir.Value // two edges from one block must bring a phi the same value
}

type placedConst struct{ constant, before ir.Value }

// isRetired reports whether v is a constant that is, or holds, a retired expression.
func (e *unfolder) isRetired(f *ir.Func, v ir.Value) bool {
	if !v.IsConst() || len(f.Args(v)) == 0 {
		return false
	}
	retired, known := e.retired[v]
	if !known {
		retired = retiredExprs.Has(f.Op(v))
		for _, arg := range f.Args(v) {
			retired = retired || e.isRetired(f, arg)
		}
		e.retired[v] = retired
	}
	return retired
}

func (e *unfolder) unfold(c ir.Value) ir.Value {
	f, key := e.F, placedConst{c, e.before}
	if !e.isRetired(f, c) {
		return c
	}
	v, ok := e.made[key]
	if ok {
		return v
	}
	args := make([]ir.Value, len(f.Args(c)))
	for i, arg := range f.Args(c) {
		args[i] = e.unfold(arg)
	}
	if f.Op(c) != ir.ConstAggregate {
		v = e.Emit(*f.Inst(c), args...)
	} else {
		v = f.Poison(f.Type(c))
		for i, member := range args {
			v = e.Insert(v, member, i)
		}
	}
	e.made[key] = v
	return v
}
