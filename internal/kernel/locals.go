package kernel

import (
	"slices"

	"github.com/llptx/llptx/ir"
)

// dropLocalCopies replaces each local that is a copy of a parameter by the parameter:
//
//	%copy = alloca %T
//	call void @llvm.memcpy(ptr %copy, ptr %p, i64 2064, i1 false)  ; users of %copy now use %p
//
// A write that puts the parameter's bytes at the matching place in the local is a mirror. If
// all writes are mirrors, every byte of the local is the parameter's or undefined, whatever
// their order. Other writes must come after all mirrors, and keep a slot for their bytes.
func (l *lowerer) dropLocalCopies() {
	f := l.f
	var locals []ir.Value
	l.order.Clear()
	position := 0
	for v := range f.InstsIn(f.Entry()) {
		position++
		l.order.Set(v, position)
		if f.Op(v) == ir.Alloca && f.Type(v) == ir.Ptr && f.Arg(v, 0) == f.Int(f.Type(f.Arg(v, 0)), 1) {
			locals = append(locals, v)
		}
	}
	if len(locals) == 0 {
		return
	}
	for i := range f.NumParams() {
		if f.Owner.HasAttr(ir.ParamSlot(i), ir.AttrByVal) {
			l.follow(f.Param(i))
			l.immutable[i] = (l.worst().role < writes || l.promisedConstant(i)) && (l.generic || !l.needsGenericAddress())
		}
	}
	for _, local := range locals {
		l.follow(local)
		l.dropLocalCopy(local)
		l.mirrors.Clear()
	}
}

// origin is a place in a parameter.
type origin struct {
	param  ir.Value
	offset int64
}

func (l *lowerer) dropLocalCopy(local ir.Value) {
	f := l.f
	from, written, ok := l.findMirrors()
	if !ok {
		return
	}
	t, align := byValue(f.Owner, f.ParamIndex(from.param))
	o := object{root: local, size: f.SizeOf(f.Inst(local).Elem), align: f.Inst(local).Align, sourceAlign: align.At(from.offset)}
	if from.offset < 0 || from.offset+o.size > f.SizeOf(t) {
		return
	}
	lent := l.foreign || slices.ContainsFunc(l.uses, func(u use) bool { return u.role == passes || u.role == lends })
	if lent && (!l.generic || o.sourceAlign < o.align) {
		return
	}
	if written && (!l.findRegions(o) || l.copied() > o.size/2) {
		return
	}
	b := f.Before(local)
	o.source = b.Offset(from.param, from.offset)
	for _, u := range l.uses {
		if l.mirrors.Has(u.user) {
			copied := f.Arg(u.user, 0)
			f.Remove(u.user)
			if f.Op(copied) == ir.Load && !f.HasUses(copied) {
				f.Remove(copied)
			}
		}
	}
	if written {
		l.copyRegions(&b, o)
	} else {
		l.readInPlace(&b, o)
	}
	f.Remove(local)
}

// findMirrors returns where the traced local is a copy of, and whether it has other writes.
func (l *lowerer) findMirrors() (from origin, written, ok bool) {
	const afterEntry = 1 << 30
	lastMirror, firstWrite := 0, afterEntry
	for _, u := range l.uses {
		if u.role > writes || u.role == compares {
			return from, false, false
		}
		if u.role != writes {
			continue
		}
		position := afterEntry
		if l.order.Has(u.user) {
			position = l.order.Get(u.user)
		}
		if source, ok := l.mirrored(u); ok && (from.param == ir.NoValue || source == from) {
			from, lastMirror = source, max(lastMirror, position)
			l.mirrors.Add(u.user)
		} else {
			written, firstWrite = true, min(firstWrite, position)
		}
	}
	return from, written, from.param != ir.NoValue && (!written || lastMirror < firstWrite)
}

// mirrored returns the place in an immutable parameter where the traced local would start, if
// a write to it copies from one.
func (l *lowerer) mirrored(u use) (origin, bool) {
	f := l.f
	var source ir.Value
	switch in := f.Inst(u.user); {
	case l.pointerOf(u).offsets.size() != 1 || in.Flags.Has(ir.Volatile):
		return origin{}, false
	case in.Op == ir.Store && f.Op(f.Arg(u.user, 0)) == ir.Load:
		source = f.Pointer(f.Arg(u.user, 0))
	case f.Intrinsic(u.user) == ir.MemCpy || f.Intrinsic(u.user) == ir.MemMove:
		source = f.Arg(u.user, 1)
	}
	offset := -u.bytes.lo
	for depth := 0; depth < maxChain && f.Op(source) == ir.GEP; depth++ {
		step, ok := f.ConstOffset(source)
		if !ok || step < -farthest || step > farthest {
			break
		}
		source, offset = f.Arg(source, 0), offset+step
	}
	return origin{source, offset}, f.Op(source) == ir.Param && l.immutable[f.ParamIndex(source)]
}
