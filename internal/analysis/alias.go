package analysis

import (
	"math"
	"math/bits"
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Aliases says which memory accesses of a function may touch the same bytes. Answers are cached,
// so they survive edits that keep the meaning of each value and let no new address escape; after
// a flag has been dropped, call [Aliases.Weakened].
type Aliases struct {
	Values Values

	f         *ir.Func
	addresses scratch.Map[ir.Value, Address]
	constants [16]constantAddress
	roots     []root // from 1
	terms     []Term
	buckets   []Root
	objects   []object
	objectOf  scratch.Map[ir.Value, Object]
	variables scratch.Map[uint32, Object] // by the table index of the address
	types     typeCache
	scopes    scopeDeclarations

	escapesFixed bool

	sum    sum
	chain  []ir.Value
	tracer Tracer
}

// Reset starts on a function.
func (as *Aliases) Reset(f *ir.Func) {
	const firstBuckets = 16
	as.f, as.scopes.known, as.escapesFixed = f, false, false
	as.Values.Reset(f)
	as.addresses.Clear()
	clear(as.constants[:])
	as.objectOf.Clear()
	as.variables.Clear()
	as.types.use(f.Context)
	as.roots, as.terms = append(as.roots[:0], root{}), as.terms[:0]
	as.buckets = scratch.Zeroed(as.buckets, firstBuckets)
	as.objects = append(as.objects[:0], make([]object, firstNamedObject)...)
	as.objects[foreignObject].kind, as.objects[dynamicShared].kind = foreignKind, variableKind
}

// ForgetModule lets go of the last function and its context.
func (as *Aliases) ForgetModule() { as.f, as.Values.f, as.types.c = nil, nil, nil }

// Weakened forgets what was derived from flags. The locations of accesses that were found before stay right.
func (as *Aliases) Weakened() {
	as.Values.Forget()
	as.ForgetAddresses()
}

// ForgetAddresses makes later answers reflect how pointers are computed now.
func (as *Aliases) ForgetAddresses() { as.addresses.Clear() }

// UnknownSize is the size of an access that may touch any byte of its object.
const UnknownSize = -1

// Location is the memory that an access touches, with the promises that the access makes.
type Location struct {
	Address
	Size int64

	tag, scopes, noAlias ir.MD
	invariant            bool
}

// End returns the offset just past a location of known size.
func (l *Location) End() int64 { return l.Offset + l.Size }

// Covers reports whether every byte of inner is certainly in l.
func (l *Location) Covers(inner *Location) bool {
	return l.Root == inner.Root && inner.Size >= 0 && inner.Size <= l.Size && uint64(inner.Offset-l.Offset) <= uint64(l.Size-inner.Size)
}

// Plain returns the same bytes without the access's promises.
func (l *Location) Plain() Location { return Location{Address: l.Address, Size: l.Size} }

// Of returns the location of a load, store, cmpxchg or atomicrmw.
func (as *Aliases) Of(access ir.Value) Location {
	f, t := as.f, as.f.Type(access)
	switch f.Op(access) {
	case ir.Store:
		t = f.Type(f.Arg(access, 0))
	case ir.CmpXchg:
		t = f.Type(f.Arg(access, 1))
	}
	return as.locate(access, f.Pointer(access), f.StoreSize(t))
}

// OfArg returns the location that a call reaches through its pointer argument i.
func (as *Aliases) OfArg(call ir.Value, i int) Location {
	f, size := as.f, int64(UnknownSize)
	if IsTransfer(f.Intrinsic(call)) {
		if n, ok := f.UintValue(f.Arg(call, 2)); ok && n <= ir.MaxSize {
			size = int64(n)
		}
	}
	return as.locate(call, f.Arg(call, i), size)
}

func (as *Aliases) locate(access, ptr ir.Value, size int64) Location {
	l := Location{Address: as.Address(ptr), Size: size}
	for _, a := range as.f.Attached(access) {
		switch a.Kind {
		case ir.AttachTBAA:
			l.tag = a.Node
		case ir.AttachAliasScope:
			l.scopes = a.Node
		case ir.AttachNoAlias:
			l.noAlias = a.Node
		case ir.AttachInvariantLoad:
			l.invariant = as.f.Op(access) == ir.Load
		}
	}
	return l
}

// IsInvariant reports whether nothing writes a location while the function runs.
func (as *Aliases) IsInvariant(l *Location) bool { return l.invariant || as.IsConstant(l.Address) }

// Iterations says that two accesses may be in different iterations of a loop. The zero value is
// for accesses between which no value that both use is computed anew.
type Iterations struct {
	Loops *Loops
	Loop  Loop
	// NewScopes says that any noalias scope may begin anew between them.
	NewScopes bool
}

func (it Iterations) varies(f *ir.Func, v ir.Value) bool {
	return it.Loops != nil && f.IsInst(v) && it.Loops.Contains(it.Loop, f.BlockOf(v))
}

// MayAlias reports whether two locations, one of which is written, may overlap.
func (as *Aliases) MayAlias(a, b *Location, it Iterations) bool {
	if a.spaces&b.spaces == 0 || a.Object != b.Object && as.Distinct(a.Object, b.Object) {
		return false
	}
	if a.Size >= 0 && b.Size >= 0 {
		if overlap, certain := as.overlap(a, b, it); certain {
			return overlap
		}
	}
	return !as.scopesExclude(a.scopes, b.noAlias, it) && !as.scopesExclude(b.scopes, a.noAlias, it) && as.types.mayAlias(a.tag, b.tag)
}

// A distance of up to this many bits is far from wrapping a 64-bit or a 32-bit address.
const wideReachBits, narrowReachBits = 60, 29

// overlap compares the addresses of two locations of known size.
func (as *Aliases) overlap(a, b *Location, it Iterations) (overlap, certain bool) {
	distance := a.Offset - b.Offset
	if a.Root == b.Root && it.Loops == nil {
		return -a.Size < distance && distance < b.Size, true
	}
	base, ours := as.Parts(a.Root)
	other, theirs := as.Parts(b.Root)
	if base != other || it.varies(as.f, base) {
		return false, false
	}
	d := difference{least: distance, greatest: distance, bounded: true, limit: 1 << wideReachBits}
	if a.narrow || b.narrow {
		d.limit = 1 << narrowReachBits
	}
	for _, t := range ours {
		if !slices.Contains(theirs, t) || it.varies(as.f, t.Index) {
			d.add(t.Scale, as.indexBounds(t))
		}
	}
	for _, t := range theirs {
		if !slices.Contains(ours, t) || it.varies(as.f, t.Index) {
			d.add(-t.Scale, as.indexBounds(t))
		}
	}
	if d.strides == 0 && d.bounded && d.least == d.greatest {
		return -a.Size < d.least && d.least < b.Size, true
	}
	stride := int64(1) << min(bits.TrailingZeros64(d.strides), narrowReachBits)
	phase := distance & (stride - 1)
	return false, phase >= b.Size && phase+a.Size <= stride || d.bounded && (d.least >= b.Size || d.greatest <= -a.Size)
}

func (as *Aliases) indexBounds(t Term) Bounds {
	b := as.Values.Of(t.Index)
	if t.Extension == Unsigned {
		least, greatest := b.Unsigned(as.f.Bits(as.f.Type(t.Index)))
		b.Min, b.Max = int64(least), int64(greatest)
	}
	return b
}

// difference is what is known of one address minus another.
type difference struct {
	least, greatest, limit int64
	bounded                bool
	strides                uint64 // the variable part has as many trailing zeros as this
}

func (d *difference) add(scale int64, index Bounds) {
	d.strides |= uint64(scale) << index.TrailingZeros()
	reach := math.Abs(float64(scale))*max(-float64(index.Min), float64(index.Max)) + max(-float64(d.least), float64(d.greatest))
	if d.bounded = d.bounded && reach < float64(d.limit); d.bounded {
		d.least += min(scale*index.Min, scale*index.Max)
		d.greatest += max(scale*index.Min, scale*index.Max)
	}
}

// Access returns what an instruction may do to a location. One that orders the accesses of
// threads counts as reading and writing all that other threads can reach.
func (as *Aliases) Access(v ir.Value, l *Location, it Iterations) ir.Access {
	f, effects := as.f, EffectsOf(as.f, v)
	if effects.Has(Writes) && as.IsInvariant(l) {
		effects &^= Writes
	}
	var access ir.Access
	if effects.Has(ReadsAny|WritesAny) && as.isExposed(l, v) {
		access = ir.Access(effects/ReadsAny) & ir.ReadsWrites
	}
	direct := ir.Access(effects/ReadsArgs) & ir.ReadsWrites
	switch {
	case direct&^access == 0:
	case f.Op(v) == ir.Call:
		access |= direct & as.argumentAccess(v, l, it)
	case f.Op(v) == ir.VAArg:
		access |= direct
	case f.Op(v) != ir.Fence:
		if own := as.Of(v); as.MayAlias(&own, l, it) {
			access |= direct
		}
	}
	return access
}

func (as *Aliases) argumentAccess(call ir.Value, l *Location, it Iterations) (access ir.Access) {
	f := as.f
	for i, arg := range f.CallArgs(call) {
		if t := f.Type(arg); f.Kind(t) == ir.PtrKind {
			if own := as.OfArg(call, i); as.MayAlias(&own, l, it) {
				use, _ := ArgUse(f, call, i)
				access |= use
			}
		} else if f.Kind(f.Scalar(t)) == ir.PtrKind && !as.IsPrivate(l.Object) {
			return ir.ReadsWrites
		}
	}
	return access
}

// isExposed reports whether an instruction that concerns all memory concerns a location.
func (as *Aliases) isExposed(l *Location, v ir.Value) bool {
	f := as.f
	if l.spaces&^(inLocal|inParam) == 0 && onlySynchronises(f, v) {
		return false
	}
	switch as.objects[l.Object].kind {
	case stackKind:
		return as.usage(l.Object)&PointerEscapes != 0
	case noAliasKind: // the promise binds this thread, but others may write where it does
		return f.Op(v) != ir.Call || !f.CallHasAttr(v, ir.FuncSlot, ir.AttrNoSync) ||
			EffectsOf(f, v).Has(Convergent) || nvvm.Called(f, v) != nil || as.usage(l.Object)&PointerEscapes != 0
	}
	return true
}

// onlySynchronises reports whether v concerns all memory only because it orders threads.
func onlySynchronises(f *ir.Func, v ir.Value) bool {
	if op := f.Op(v); op != ir.Call {
		return op != ir.VAArg
	}
	in := nvvm.Called(f, v)
	return in != nil && in.Kind == nvvm.Barrier
}
