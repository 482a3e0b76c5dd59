package kernel

import (
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// object is some memory that starts out as a copy of bytes of a parameter.
type object struct {
	root   ir.Value // the pointer through which the kernel uses it
	source ir.Value // the address of those bytes
	size   int64
	// align is what the users of root count on, and sourceAlign what source has.
	align, sourceAlign ir.Align
}

// readInPlace makes the remaining uses of an object, none of which writes, use its source.
func (l *lowerer) readInPlace(b *ir.Builder, o object) {
	f := l.f
	source := b.Cast(ir.AddrSpaceCast, o.source, f.Type(o.root)) // first, since b may stand before a marker
	for _, u := range l.uses {
		p := pointer{}
		if f.Op(u.user) != ir.Removed {
			p = l.pointerOf(u)
		}
		switch {
		case p.offsets == span{} || p.foreign: // it has been removed, or moved to a copy
		case u.role == marks:
			f.Remove(u.user)
		case u.role == passes && l.others != nil && p.offsets.size() == 1:
			l.others.passByReference(f, u, o.sourceAlign.At(p.offsets.lo))
		case u.role == reads:
			weakenRead(f, u, o)
		}
	}
	f.ReplaceUses(o.root, source)
}

// weakenRead fits a read to memory that never changes, and that may be less aligned than the object was.
func weakenRead(f *ir.Func, u use, o object) {
	in := f.Edit(u.user)
	if in.Op == ir.Load {
		in.Flags, in.Order, in.Scope = in.Flags&^ir.Volatile, ir.NotAtomic, ir.ScopeSystem
	}
	if o.sourceAlign >= o.align {
		return
	}
	if in.Op == ir.Load {
		in.Align = min(in.Align, o.sourceAlign)
	} else if stated, ok := f.FindAttr(f.AttrsAt(in.Attrs, ir.ParamSlot(u.operand)), ir.AttrAlign); ok {
		stated.Int = min(stated.Int, uint64(o.sourceAlign.Bytes()))
		in.Attrs = f.WithAttrsAt(in.Attrs, ir.ParamSlot(u.operand), f.AttrSet(stated))
	}
}

// keepOutOfParamSpace makes generic the pointers into a copy that were cast to the parameter space.
func (l *lowerer) keepOutOfParamSpace() {
	f := l.f
	inParamSpace := func(v ir.Value) bool { return f.Space(f.Type(v)) == nvvm.Param }
	if !slices.ContainsFunc(l.derived, inParamSpace) {
		return
	}
	var calls []ir.Value
	for _, u := range l.uses {
		if !inParamSpace(f.Arg(u.user, u.operand)) {
			continue
		}
		if u.role != reads && u.role != writes || l.pointerOf(u).foreign {
			l.c.Errorf(f, u.user, "this needs a parameter of @%s in the parameter space, but each thread has its own copy of it",
				f.Owner.Name()).Help("use a generic pointer here, or do not write to the parameter")
		} else if f.Op(u.user) == ir.Call {
			calls = append(calls, u.user)
		}
	}
	for _, v := range l.derived[1:] {
		f.Edit(v).Type = ir.Ptr
		for i, arg := range f.Args(v) {
			if f.IsUndef(arg) && inParamSpace(arg) {
				f.SetArg(v, i, f.Undef(ir.Ptr))
			}
		}
	}
	for _, v := range l.derived {
		if f.Op(v) == ir.AddrSpaceCast {
			f.Replace(v, f.Arg(v, 0))
		}
	}
	for _, call := range calls {
		redeclare(f, call)
	}
}

// copyToStack returns a new slot of type t that holds some bytes of an object.
func copyToStack(b *ir.Builder, o object, bytes span, t ir.Type) ir.Value {
	slot := b.Alloca(t, o.align)
	b.Transfer(ir.MemCpy, 0, slot, b.Offset(o.source, bytes.lo), bytes.size(), o.align, o.sourceAlign.At(bytes.lo))
	return slot
}
