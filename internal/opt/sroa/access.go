package sroa

import (
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// access is one use of a range of a local's bytes.
type access struct {
	inst    ir.Value
	local   int32
	kind    accessKind
	operand int32
	// at is where the operand points, which for a variable index need not be begin.
	at, begin, end int64
}

type accessKind uint8

const (
	loadAccess accessKind = iota
	storeAccess
	fillAccess
	copyInAccess
	copyOutAccess
	pinnedAccess // needs the bytes to be in memory
	startAccess  // lifetime.start
	endAccess    // lifetime.end
	voidAccess   // does nothing that matters, or is out of bounds
)

func (k accessKind) writes() bool { return storeAccess <= k && k <= copyInAccess }

// accessPair holds one more than the index of an instruction's access, and for a copy that
// of its source as well.
type accessPair struct{ main, source int32 }

type address struct {
	ptr    ir.Value
	offset int64
}

// verdict is what stands in the way of replacing a local. Later ones are worse.
type verdict uint8

const (
	free    verdict = iota
	merged          // its address goes through a select or phi
	stored          // its address is stored, perhaps in a local that is about to go
	escaped         // nothing that this pass does will help
)

// maxAggregateLoad is the size past which rebuilding a value member by member is too much code.
const maxAggregateLoad = 4096

// addLocal collects the accesses of an alloca, unless its address escapes.
func (p *promoter) addLocal(alloca ir.Value) {
	l := local{alloca: alloca, size: allocaSize(p.f, alloca)}
	if l.size < 0 {
		return
	}
	firstAccess, firstDerived, firstMerge := len(p.accesses), len(p.derived), len(p.merges)
	worst := free
	for p.stack = append(p.stack[:0], address{ptr: alloca}); len(p.stack) > 0 && worst < stored; {
		from := scratch.Pop(&p.stack)
		for user, operand := range p.f.Uses(from.ptr) {
			if worst = max(worst, p.addUse(&l, user, operand, from.offset)); worst >= stored {
				break
			}
		}
	}
	if worst == free {
		l.accesses, l.derived = spanFrom(firstAccess, p.accesses), spanFrom(firstDerived, p.derived)
		p.locals = append(p.locals, l)
		return
	}
	p.accesses, p.derived = p.accesses[:firstAccess], p.derived[:firstDerived]
	if worst != merged {
		p.merges = p.merges[:firstMerge]
	}
	if worst != escaped {
		p.waiting = append(p.waiting, alloca)
	}
}

// allocaSize returns the bytes of an alloca, or -1 if they are variable or absurd.
func allocaSize(f *ir.Func, alloca ir.Value) int64 {
	const limit = 1 << 30
	count, ok := f.UintValue(f.Arg(alloca, 0))
	if size := f.SizeOf(f.Inst(alloca).Elem); ok && count < limit && size < limit {
		return int64(count) * size
	}
	return -1
}

func (p *promoter) addUse(l *local, user ir.Value, operand int, offset int64) verdict {
	f := p.f
	a := access{inst: user, operand: int32(operand), at: offset, begin: offset}
	switch in := f.Inst(user); in.Op {
	case ir.Load:
		a.kind, a.end = loadAccess, offset+f.StoreSize(in.Type)
		if in.Flags.Has(ir.Volatile) || a.end-a.begin > maxAggregateLoad {
			a.kind = pinnedAccess
		}
	case ir.Store:
		if operand == 0 {
			return stored
		}
		a.kind, a.end = storeAccess, offset+f.StoreSize(f.Type(f.Arg(user, 0)))
		if in.Flags.Has(ir.Volatile) {
			a.kind = pinnedAccess
		}
	case ir.GEP:
		if f.Kind(in.Type) != ir.PtrKind {
			return escaped
		}
		if step, ok := f.ConstOffset(user); ok {
			return p.derive(user, offset+step)
		}
		r := reach{f: f, size: l.size, begin: l.size}
		if !r.addGEP(user, offset, offset) || r.begin >= r.end || r.end-r.begin == l.size {
			return escaped
		}
		a.kind, a.begin, a.end = pinnedAccess, r.begin, r.end
	case ir.BitCast, ir.AddrSpaceCast:
		if f.Kind(in.Type) != ir.PtrKind {
			return escaped
		}
		return p.derive(user, offset)
	case ir.Select, ir.Phi:
		p.merges = append(p.merges, user)
		return merged
	case ir.Call:
		if id := f.Intrinsic(user); id == ir.LaunderInvariantGroup || id == ir.StripInvariantGroup {
			return p.derive(user, offset)
		}
		if !p.describeCall(l, &a) {
			return escaped
		}
	default:
		return escaped
	}
	return p.addAccess(l, a)
}

func (p *promoter) derive(ptr ir.Value, offset int64) verdict {
	p.derived, p.stack = append(p.derived, ptr), append(p.stack, address{ptr, offset})
	return free
}

// describeCall fills in a call's access, or returns false if the call lets the address escape.
func (p *promoter) describeCall(l *local, a *access) bool {
	f, call := p.f, a.inst
	switch id := f.Intrinsic(call); id {
	case ir.LifetimeStart, ir.LifetimeEnd:
		a.kind, a.end = endAccess, l.size
		if id == ir.LifetimeStart {
			a.kind = startAccess
		}
		if a.begin != 0 {
			a.kind = voidAccess
		}
	case ir.Assume:
		a.kind = voidAccess
	case ir.InvariantStart:
		a.kind = voidAccess
		return !f.HasUses(call)
	case ir.MemSet, ir.MemSetInline, ir.MemCpy, ir.MemCpyInline, ir.MemMove:
		a.kind = copyInAccess
		if a.operand == 1 {
			a.kind = copyOutAccess
		} else if id == ir.MemSet || id == ir.MemSetInline {
			a.kind = fillAccess
		}
		length, known := f.UintValue(f.Arg(call, 2))
		a.end = a.begin + int64(length)
		if !known || length > uint64(l.size) || f.Arg(call, 3) != ir.False {
			a.kind, a.end = pinnedAccess, l.size
		}
		// The other operand of a copy may be a local that needs the copy kept.
		return a.operand < 2 && a.begin >= 0 && a.end <= l.size && (a.kind != pinnedAccess || a.begin < a.end)
	default:
		if int(a.operand) >= len(f.CallArgs(call)) {
			return false
		}
		byVal, ok := f.CallAttr(call, ir.ParamSlot(int(a.operand)), ir.AttrByVal)
		a.kind, a.end = pinnedAccess, a.begin+f.SizeOf(byVal.Type)
		return ok && a.begin < a.end
	}
	return true
}

func (p *promoter) addAccess(l *local, a access) verdict {
	if a.begin < 0 || a.begin >= l.size || a.begin == a.end {
		if a.kind == pinnedAccess {
			return escaped
		}
		a.kind = voidAccess
	}
	if a.kind == pinnedAccess && a.end > l.size {
		return escaped
	}
	a.local = int32(len(p.locals))
	p.accesses = append(p.accesses, a)
	return free
}
