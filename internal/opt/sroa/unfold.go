package sroa

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// unfolder gives each arm of a select or phi of addresses its own accesses:
//
//	%p = select i1 %c, ptr %a, ptr %b
//	%v = load i32, ptr %p               ; becomes a select between a load of %a and one of %b
//
// Both arms are loaded only if neither can fault. Otherwise the access is branched around.
type unfolder struct {
	f       *ir.Func
	cloner  ir.Cloner
	changed pass.Changed
	budget  int
}

// use is an operand that points some bytes on from a merged address.
type use struct {
	inst    ir.Value
	operand int
	offset  int64
}

const (
	// maxUses bounds the accesses through one merge, and maxNesting the merges of merges,
	// each of which can double them.
	maxUses    = 256
	maxNesting = 6
	// scanWindow bounds the search through the instructions before a load.
	scanWindow = 64
)

func (u *unfolder) unfold(f *ir.Func, merge ir.Value) pass.Changed {
	u.f, u.changed, u.budget = f, pass.Nothing, maxUses
	if op := f.Op(merge); (op == ir.Select || op == ir.Phi) && u.canUnfold(merge, 0) {
		u.unfoldNested(merge)
		u.unfoldMerge(merge)
	}
	return u.changed
}

func isTransfer(f *ir.Func, v ir.Value) bool {
	id := f.Intrinsic(v)
	return (id == ir.MemCpy || id == ir.MemMove || id == ir.MemSet) && f.Arg(v, 2).IsConst() && f.Arg(v, 3) == ir.False
}

// canUnfold reports whether an address is only accessed, offset by constants and merged again.
func (u *unfolder) canUnfold(ptr ir.Value, nesting int) bool {
	f := u.f
	if nesting > maxNesting || f.Kind(f.Type(ptr)) != ir.PtrKind {
		return false
	}
	for user, operand := range f.Uses(ptr) {
		if u.budget--; u.budget < 0 {
			return false
		}
		ok := false
		switch in := f.Inst(user); in.Op {
		case ir.Load, ir.Store:
			ok = (in.Op == ir.Load || operand == 1) && !in.Flags.Has(ir.Volatile) && in.Order == ir.NotAtomic
		case ir.GEP:
			_, ok = f.ConstOffset(user)
			ok = ok && u.canUnfold(user, nesting)
		case ir.Select, ir.Phi:
			ok = u.canUnfold(user, nesting+1)
		default:
			ok = isTransfer(f, user)
		}
		if !ok {
			return false
		}
	}
	return true
}

// unfoldNested unfolds the merges that are reached from an address.
func (u *unfolder) unfoldNested(ptr ir.Value) {
	var users []ir.Value
	for user := range u.f.Uses(ptr) {
		users = append(users, user)
	}
	for _, user := range users {
		if op := u.f.Op(user); op == ir.GEP || op == ir.Select || op == ir.Phi {
			u.unfoldNested(user)
			if op != ir.GEP {
				u.unfoldMerge(user)
			}
		}
	}
}

// collect appends the accesses through an address and the addresses on the way to them.
// It returns false if it meets a merge.
func (u *unfolder) collect(ptr ir.Value, offset int64, uses *[]use, addresses *[]ir.Value) bool {
	f := u.f
	*addresses = append(*addresses, ptr)
	for user, operand := range f.Uses(ptr) {
		switch f.Op(user) {
		case ir.Select, ir.Phi:
			return false
		case ir.GEP:
			if step, _ := f.ConstOffset(user); !u.collect(user, offset+step, uses, addresses) {
				return false
			}
		default:
			if slices.ContainsFunc(*uses, func(other use) bool { return other.inst == user }) {
				return false
			}
			*uses = append(*uses, use{user, operand, offset})
		}
	}
	return len(*uses) <= maxUses
}

func (u *unfolder) unfoldMerge(merge ir.Value) {
	var uses []use
	var addresses []ir.Value
	f := u.f
	if !u.collect(merge, 0, &uses, &addresses) {
		return
	}
	switch {
	case f.Op(merge) == ir.Select:
		for _, use := range uses {
			u.unfoldSelect(merge, use)
		}
	case u.canLoadEarly(merge, uses):
		for _, use := range uses {
			u.loadEarly(merge, use)
		}
	default:
		u.chooseLate(merge)
		return
	}
	for _, v := range addresses {
		f.Remove(v)
	}
	u.changed |= pass.Insts
}

// redirect puts a copy of an access, that uses another base address, before an instruction.
func (u *unfolder) redirect(use use, base, before ir.Value) ir.Value {
	f := u.f
	b := f.Before(before)
	base = b.WrappingOffset(base, use.offset)
	u.cloner.Reset(f, f)
	clone := u.cloner.Clone(use.inst)
	f.InsertBefore(before, clone)
	f.SetArg(clone, use.operand, base)
	return clone
}

// speculate loads what an access would through another base address, with no promise about the value.
func (u *unfolder) speculate(use use, base, before ir.Value) ir.Value {
	f := u.f
	b := f.Before(before)
	return b.Load(f.AccessType(use.inst), b.Offset(base, use.offset), f.Inst(use.inst).Align)
}

// unfoldSelect gives each arm of a select its own copy of one access.
func (u *unfolder) unfoldSelect(choice ir.Value, use use) {
	f, v := u.f, use.inst
	condition, arms := f.Arg(choice, 0), [2]ir.Value{f.Arg(choice, 1), f.Arg(choice, 2)}
	b := f.Before(v)
	if f.Op(v) == ir.Load && u.isSafe(use, arms[0], v) && u.isSafe(use, arms[1], v) {
		f.Replace(v, b.Select(condition, u.speculate(use, arms[0], v), u.speculate(use, arms[1], v)))
		return
	}
	head := f.BlockOf(v)
	tail := f.SplitBefore(v)
	var sides [2]ir.Block
	var results [2]ir.Value
	for i, arm := range arms {
		sides[i] = f.NewBlockAfter(f.PrevBlock(tail))
		b.MoveToEnd(sides[i])
		results[i] = u.redirect(use, arm, b.Br(tail))
	}
	b.MoveToEnd(head)
	b.CondBr(condition, sides[0], sides[1])
	if f.Op(v) == ir.Load {
		phi := f.NewBranching(ir.Inst{Op: ir.Phi, Type: f.Type(v)}, results[:], sides[:])
		f.InsertBefore(v, phi)
		f.ReplaceUses(v, phi)
	}
	f.Remove(v)
	u.changed |= pass.Edges
}

// canLoadEarly reports whether all the accesses through a phi are loads that can be done in its predecessors.
func (u *unfolder) canLoadEarly(phi ir.Value, uses []use) bool {
	f := u.f
	for _, use := range uses {
		if f.Op(use.inst) != ir.Load || f.BlockOf(use.inst) != f.BlockOf(phi) {
			return false
		}
		for v, n := f.Prev(use.inst), 0; f.Op(v) != ir.Phi; v, n = f.Prev(v), n+1 {
			if n == scanWindow || analysis.EffectsOf(f, v).Has(analysis.Writes|analysis.MayStop) {
				return false
			}
		}
		for i, pred := range f.Targets(phi) {
			if len(f.Succs(pred)) > 1 && !u.isSafe(use, f.Arg(phi, i), f.Last(pred)) {
				return false
			}
		}
	}
	return len(f.Args(phi)) <= maxUses
}

func (u *unfolder) loadEarly(phi ir.Value, use use) {
	f := u.f
	preds := slices.Clone(f.Targets(phi))
	loads := make([]ir.Value, len(preds))
	for i, pred := range preds {
		if same := slices.Index(preds, pred); same < i {
			loads[i] = loads[same]
		} else {
			loads[i] = u.speculate(use, f.Arg(phi, i), f.Last(pred))
		}
	}
	loaded := f.NewBranching(ir.Inst{Op: ir.Phi, Type: f.Type(use.inst)}, loads, preds)
	f.InsertBefore(phi, loaded)
	f.Replace(use.inst, loaded)
}

// chooseLate turns a phi of addresses that are known on entry into a phi of their numbers
// and a chain of selects, for the next round to unfold.
func (u *unfolder) chooseLate(phi ir.Value) {
	f := u.f
	var arms []address
	var numbers []ir.Value
	for _, arg := range f.Args(phi) {
		arm := stripOffsets(f, arg)
		if !slices.Contains(arms, arm) {
			arms = append(arms, arm)
		}
		if len(arms) > maxNesting || f.IsInst(arm.ptr) && f.BlockOf(arm.ptr) != f.Entry() {
			return
		}
		numbers = append(numbers, f.Int(ir.I32, int64(slices.Index(arms, arm))))
	}
	number := f.NewBranching(ir.Inst{Op: ir.Phi, Type: ir.I32}, numbers, slices.Clone(f.Targets(phi)))
	f.InsertBefore(phi, number)
	b := f.Before(f.FirstNonPhi(f.BlockOf(phi)))
	var chosen ir.Value
	for i, arm := range arms {
		ptr := b.WrappingOffset(arm.ptr, arm.offset)
		if i > 0 {
			ptr = b.Select(b.CompareInt(ir.EQ, number, int64(i)), ptr, chosen)
		}
		chosen = ptr
	}
	f.Replace(phi, chosen)
	u.changed |= pass.Insts
}

func stripOffsets(f *ir.Func, ptr ir.Value) address {
	a := address{ptr: ptr}
	for steps := 0; steps < scanWindow && f.Op(a.ptr) == ir.GEP; steps++ {
		step, ok := f.ConstOffset(a.ptr)
		if !ok {
			break
		}
		a = address{f.Arg(a.ptr, 0), a.offset + step}
	}
	return a
}

// isSafe reports whether a load could be done through another base address, before an
// instruction, whatever the program would have done.
func (u *unfolder) isSafe(use use, base, before ir.Value) bool {
	f := u.f
	a, size, align := stripOffsets(f, base), f.StoreSize(f.Type(use.inst)), f.Inst(use.inst).Align
	a.offset += use.offset
	switch f.Op(a.ptr) {
	case ir.Alloca:
		return a.offset >= 0 && a.offset+size <= allocaSize(f, a.ptr) && f.Inst(a.ptr).Align.At(a.offset) >= align
	case ir.Select:
		use.offset = a.offset
		if u.budget--; u.budget > 0 && u.isSafe(use, f.Arg(a.ptr, 1), before) && u.isSafe(use, f.Arg(a.ptr, 2), before) {
			return true
		}
	}
	for v, n := f.Prev(before), 0; v != ir.NoValue && n < scanWindow; v, n = f.Prev(v), n+1 {
		if op := f.Op(v); op == ir.Call && analysis.EffectsOf(f, v).Has(analysis.WritesAny) {
			break
		} else if (op == ir.Load || op == ir.Store) && !f.Flags(v).Has(ir.Volatile) && stripOffsets(f, f.Pointer(v)) == a &&
			f.StoreSize(f.AccessType(v)) >= size && f.Inst(v).Align >= align {
			return true
		}
	}
	return false
}
