package kernel

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// span is the byte offsets from lo up to but not including hi.
type span struct{ lo, hi int64 }

// farthest bounds every offset, far enough below overflow that spans can be added.
const farthest = 1 << 40

var anywhere = span{-farthest, farthest}

func (s span) size() int64 { return s.hi - s.lo }

func (s span) within(t span) span {
	return span{min(max(s.lo, t.lo), t.hi), max(min(s.hi, t.hi), t.lo)}
}

// role is what a user does with a pointer. Later roles are worse for sharing the object.
type role uint8

const (
	marks    role = iota // a lifetime marker or the like, which the object can do without
	reads                // a load, or the source of a copy
	passes               // a by-value argument, which the call copies
	lends                // the address goes to code that only reads, and does not keep it
	compares             // the address is compared with that of another object
	writes
	delegates // the address goes to a function whose body has yet to be looked at
	escapes
)

// use is one use of a pointer that makes no further pointer.
type use struct {
	user    ir.Value
	operand int
	role    role
	bytes   span // that it may touch
}

// pointer is what is known of a value that is derived from a root.
type pointer struct {
	offsets span
	depth   int
	merged  bool // it has been through a phi or select
	foreign bool // and so may point into another object
}

// tracer follows some pointers through GEPs, casts, phis and selects to all their uses. Unlike
// [analysis.Tracer], which sums them up, it lists each use with the bytes that it may touch.
type tracer struct {
	f        *ir.Func
	pointers scratch.Map[ir.Value, pointer]
	derived  []ir.Value // the roots first, and each value after the one that it comes from
	uses     []use
	foreign  bool // whether any pointer is
	// bounds, if set, gives the ranges of indices. Without it only constant offsets are known.
	bounds *analysis.Values
	stack  []ir.Value
}

// maxChain is the longest chain of GEPs along which offsets are tracked.
const maxChain = 32

func (t *tracer) trace(f *ir.Func, roots ...ir.Value) {
	t.f, t.derived, t.uses, t.foreign = f, t.derived[:0], t.uses[:0], false
	t.pointers.Clear()
	for _, root := range roots {
		t.derive(root, pointer{offsets: span{0, 1}})
	}
	for i := 0; i < len(t.derived); i++ {
		from := t.pointers.Get(t.derived[i])
		for user, operand := range f.Uses(t.derived[i]) {
			t.visit(from, user, operand)
		}
	}
	t.findForeign()
	t.dropOwnComparisons()
}

func (t *tracer) derive(v ir.Value, p pointer) {
	if !t.pointers.Has(v) {
		t.pointers.Set(v, p)
		t.derived = append(t.derived, v)
	}
}

func (t *tracer) visit(from pointer, user ir.Value, operand int) {
	f := t.f
	u := use{user: user, operand: operand, role: escapes, bytes: anywhere}
	touch := func(r role, size int64) { u.role, u.bytes = r, span{from.offsets.lo, from.offsets.hi - 1 + size} }
	switch op := f.Op(user); op {
	case ir.GEP, ir.AddrSpaceCast, ir.BitCast, ir.Freeze, ir.Phi, ir.Select:
		if f.Kind(f.Type(user)) == ir.PtrKind && (op != ir.AddrSpaceCast || t.keepsObject(user)) {
			t.derive(user, t.step(from, user))
			return
		}
	case ir.Load:
		touch(reads, f.StoreSize(f.Type(user)))
	case ir.Store:
		if operand == 1 {
			touch(writes, f.StoreSize(f.AccessType(user)))
		}
	case ir.CmpXchg, ir.AtomicRMW:
		if operand == 0 {
			touch(writes, f.StoreSize(f.AccessType(user)))
		}
	case ir.ICmp:
		u.role = compares
	case ir.PtrToInt, ir.PtrToAddr:
		if t.onlyMeasured(user) {
			u.role = compares
		}
	case ir.Call:
		if u.role = t.callRole(user, operand); u.role == reads || u.role == writes {
			size, ok := f.IntValue(f.Arg(user, 2))
			if !ok || size < 0 || size > farthest {
				size = farthest
			}
			touch(u.role, size)
		}
	}
	t.uses = append(t.uses, u)
}

// keepsObject reports whether a cast is to a space that kernel parameters can be seen through.
func (t *tracer) keepsObject(cast ir.Value) bool {
	f, root := t.f, t.derived[0]
	switch f.Space(f.Type(cast)) {
	case nvvm.Generic, nvvm.Param:
		return true
	case nvvm.Global:
		return f.Op(root) == ir.Param && !f.Owner.HasAttr(ir.ParamSlot(f.ParamIndex(root)), ir.AttrByVal)
	}
	return false
}

// step returns what is known of a pointer that user makes from another.
func (t *tracer) step(p pointer, user ir.Value) pointer {
	p.depth++
	switch op := t.f.Op(user); {
	case op == ir.Phi || op == ir.Select || p.depth > maxChain:
		p.offsets, p.merged = anywhere, true
	case op == ir.GEP && !p.merged:
		for term := range t.f.GEPTerms(user) {
			added := t.termOffsets(term, t.f.Flags(user))
			if p.offsets.lo += added.lo; p.offsets.lo <= -farthest {
				p.offsets.lo = -farthest
			}
			p.offsets.hi = min(p.offsets.hi+added.hi-1, farthest)
		}
		if p.offsets.lo == -farthest || p.offsets.lo >= p.offsets.hi {
			p.offsets = anywhere
		} else if p.offsets.hi > farthest/2 {
			p.offsets.hi = farthest
		}
	}
	return p
}

func (t *tracer) termOffsets(term ir.GEPTerm, flags ir.Flags) span {
	const maxIndex, maxScale = 1 << 20, 1 << 18
	unknown := span{-4 * farthest, 4 * farthest}
	if term.Index == ir.NoValue {
		if term.Offset < -farthest/4 || term.Offset > farthest/4 {
			return unknown
		}
		return span{term.Offset, term.Offset + 1}
	}
	offsets := unknown
	if flags.Has(ir.InBounds | ir.NoUnsignedWrap) {
		offsets.lo = 0
	}
	if t.bounds == nil || t.f.Kind(t.f.Type(term.Index)) != ir.IntKind || t.f.Bits(t.f.Type(term.Index)) > 64 || term.Scale > maxScale {
		return offsets
	}
	// Without inbounds, a product that has only one small bound may wrap.
	index := t.bounds.Of(term.Index)
	hasLow, hasHigh := index.Min >= -maxIndex && index.Min <= maxIndex, index.Max >= -maxIndex && index.Max <= maxIndex
	if hasLow && (hasHigh || flags.Has(ir.InBounds)) {
		offsets.lo = max(offsets.lo, index.Min*term.Scale)
	}
	if hasHigh && (hasLow || flags.Has(ir.InBounds)) {
		offsets.hi = max(index.Max*term.Scale, offsets.lo) + 1
	}
	return offsets
}

// onlyMeasured reports whether an address as an integer is only compared, or subtracted
// from another, neither of which gives a way back to the object.
func (t *tracer) onlyMeasured(address ir.Value) bool {
	f := t.f
	for user, operand := range f.Uses(address) {
		if f.Op(user) != ir.ICmp && (f.Op(user) != ir.Sub || !t.isOwnAddress(f.Arg(user, 1-operand))) {
			return false
		}
	}
	return true
}

// isOwnAddress reports whether v is a traced pointer, plus offsets, as an integer.
func (t *tracer) isOwnAddress(v ir.Value) bool {
	if t.f.Op(v) != ir.PtrToInt {
		return false
	}
	v = t.f.Arg(v, 0)
	for depth := 0; depth < maxChain && !t.pointers.Has(v) && t.f.Op(v) == ir.GEP; depth++ {
		v = t.f.Arg(v, 0)
	}
	return t.pointers.Has(v)
}

// callRole returns reads or writes only for the memory intrinsics, whose length is argument 2.
func (t *tracer) callRole(call ir.Value, operand int) role {
	f := t.f
	if operand >= len(f.CallArgs(call)) {
		if f.Intrinsic(call) == ir.Assume {
			return lends
		}
		return escapes
	}
	switch id := f.Intrinsic(call); {
	case analysis.IsTransfer(id) && operand == 0:
		return writes
	case analysis.IsTransfer(id):
		return reads
	case id.IsLifetimeMarker():
		return marks
	}
	if f.CallHasAttr(call, ir.ParamSlot(operand), ir.AttrByVal) {
		return passes
	}
	if access, captured := analysis.ArgUse(f, call, operand); access&ir.Writes == 0 && !captured {
		return lends
	}
	if callee := knownCallee(f, call); callee != nil && operand < callee.Body.NumParams() {
		return delegates
	}
	return escapes
}

// knownCallee returns the function that a call is sure to run, if its body is at hand.
func knownCallee(f *ir.Func, call ir.Value) *ir.Global {
	g := f.CalledFunction(call)
	if g == nil || g.Body == nil || g.Linkage.IsInterposable() || g.ValueType != f.Inst(call).Elem {
		return nil
	}
	return g
}

// findForeign marks the merges with other pointers, and all that is derived from them.
func (t *tracer) findForeign() {
	f := t.f
	for _, v := range t.derived {
		var merged []ir.Value
		if f.Op(v) == ir.Phi {
			merged = f.Args(v)
		} else if f.Op(v) == ir.Select {
			merged = f.Args(v)[1:]
		}
		for _, arg := range merged {
			if !t.pointers.Has(arg) && !f.IsUndef(arg) {
				t.stack = append(t.stack, v)
			}
		}
	}
	for len(t.stack) > 0 {
		v := scratch.Pop(&t.stack)
		if p := t.pointers.At(v); !p.foreign {
			p.foreign, t.foreign = true, true
			for user := range f.Uses(v) {
				if t.pointers.Has(user) {
					t.stack = append(t.stack, user)
				}
			}
		}
	}
}

// dropOwnComparisons forgets comparisons between two pointers into the object, which mean
// the same wherever it is, unless it is split.
func (t *tracer) dropOwnComparisons() {
	for i := range t.uses {
		u := &t.uses[i]
		if t.f.Op(u.user) == ir.ICmp && t.owns(t.f.Arg(u.user, 0)) && t.owns(t.f.Arg(u.user, 1)) {
			u.role = reads
		}
	}
}

// owns reports whether v is sure to point into a traced object.
func (t *tracer) owns(v ir.Value) bool { return t.pointers.Has(v) && !t.pointers.Get(v).foreign }

// pointerOf returns what is known of the pointer in a use.
func (t *tracer) pointerOf(u use) pointer { return t.pointers.Get(t.f.Arg(u.user, u.operand)) }

// worst returns the use with the latest role, or a zero one if there are no uses.
func (t *tracer) worst() (worst use) {
	for _, u := range t.uses {
		if worst.user == ir.NoValue || u.role > worst.role || u.role == worst.role && u.user < worst.user {
			worst = u
		}
	}
	return worst
}

// needsGenericAddress reports whether some use cannot take a pointer in the object's own space.
func (t *tracer) needsGenericAddress() bool { return t.foreign || t.worst().role > reads }
