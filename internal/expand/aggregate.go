package expand

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/ir"
)

// hugeBytes is the size past which an aggregate is better copied in memory than held in registers.
const hugeBytes = 256

// registerBytes is about what the registers of one thread hold.
const registerBytes = 1024

func isHuge(f *ir.Func, t ir.Type) bool {
	return t > ir.Token && f.IsAggregate(t) && f.SizeOf(t) > hugeBytes
}

// chooseAggregate returns the rule for a load or store of a huge aggregate. Those that feed a phi,
// call or return stay, since their values must pass through registers anyway.
func chooseAggregate(f *ir.Func, v ir.Value) lower.Rule {
	if f.Op(v) == ir.Load {
		return lower.Pick[lower.Rule](isHuge(f, f.Type(v)), splitLoad, nil)
	}
	return lower.Pick[lower.Rule](isHuge(f, f.Type(f.Arg(v, 0))), splitStore, nil)
}

// splitStore stores a huge constant, or what a chain of insertvalues built, member by member.
// Zeros become a memset, and a select becomes a branch.
func splitStore(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	in, whole, ptr := *f.Inst(v), f.Arg(v, 0), f.Arg(v, 1)
	t := f.Type(whole)
	store := func(member ir.Value, offset int64) ir.Value {
		f.Edit(b.Store(member, b.Offset(ptr, offset), in.Align.At(offset))).Flags = in.Flags
		return ir.NoValue
	}
	switch op := f.Op(whole); {
	case f.IsUndef(whole):
	case op == ir.ConstZero:
		b.Transfer(ir.MemSet, in.Flags, ptr, f.Zero(ir.I8), f.StoreSize(t), in.Align)
	case op == ir.ConstAggregate:
		for i, member := range f.Args(whole) {
			store(member, f.OffsetOf(t, i))
		}
	case op == ir.Select && f.HasOneUse(whole):
		arm := func(i int) func() ir.Value {
			return func() ir.Value { return store(f.Arg(whole, i), 0) }
		}
		b.IfElse(b.Freeze(f.Arg(whole, 0)), arm(1), arm(2))
		f.SetArg(v, 0, f.Poison(t))
		f.Remove(whole)
	case op == ir.InsertValue && !in.Flags.Has(ir.Volatile):
		var chain []ir.Value
		for ; f.Op(whole) == ir.InsertValue && whole.IsLocal() && len(chain) < f.NumValues(); whole = f.Arg(whole, 0) {
			chain = append(chain, whole)
		}
		if f.Op(whole) == ir.InsertValue { // unreachable code can hold a cycle
			return v
		}
		store(whole, 0)
		for _, link := range slices.Backward(chain) {
			store(f.Arg(link, 1), f.PathOffset(t, f.Args(link)[2:]))
		}
		f.SetArg(v, 0, f.Poison(t))
		for _, link := range chain {
			if !f.HasUses(link) {
				f.Remove(link)
			}
		}
	default:
		return v
	}
	return ir.NoValue
}

// splitLoad makes each extractvalue of a huge load a load of its own, and each store a copy:
//
//	%a = load [999 x i32], ptr %p
//	store [999 x i32] %a, ptr %q  ; becomes memmove(%q, %p, 3996)
//
// If the memory may change in between, the value waits in registers, or failing that on the stack.
func splitLoad(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	in, ptr := *f.Inst(v), f.Arg(v, 0)
	var users []ir.Value
	needsSnapshot := in.Flags.Has(ir.Volatile)
	for user := range f.Uses(v) {
		if op := f.Op(user); op != ir.ExtractValue && op != ir.Store {
			return v
		}
		needsSnapshot = needsSnapshot || f.Op(user) == ir.Store && !followsWithoutWrites(f, v, user)
		users = append(users, user)
	}
	size, copying := f.StoreSize(in.Type), ir.MemMove
	if needsSnapshot && size <= registerBytes {
		return v
	}
	if needsSnapshot {
		align := ir.AlignTo(widestAccess)
		snapshot := b.Slot(in.Type, align)
		b.Transfer(ir.MemCpy, in.Flags, snapshot, ptr, size, align, in.Align)
		ptr, in.Align, copying = snapshot, align, ir.MemCpy
	}
	for _, user := range users {
		if f.Op(user) == ir.ExtractValue {
			b.MoveBefore(v)
			offset := f.PathOffset(in.Type, f.Args(user)[1:])
			f.Replace(user, b.Load(f.Type(user), b.Offset(ptr, offset), in.Align.At(offset)))
		} else {
			b.MoveBefore(user)
			b.Transfer(copying, f.Flags(user), f.Arg(user, 1), ptr, size, f.Inst(user).Align, in.Align)
			f.Remove(user)
		}
	}
	return ir.NoValue
}

// followsWithoutWrites reports whether later comes soon after v, with no write to memory between.
func followsWithoutWrites(f *ir.Func, v, later ir.Value) bool {
	const maxSteps = 32
	for range maxSteps {
		if v = f.Next(v); v == later {
			return true
		}
		if v == ir.NoValue || !analysis.IsRemovable(f, v) {
			break
		}
	}
	return false
}
