package analysis

import (
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// maxOriginSteps is how many phis, selects and other steps the search for an object passes.
const maxOriginSteps = 48

// Object names what a pointer points into. Objects are small and dense.
type Object uint32

const (
	// AnyObject may be any object at all.
	AnyObject Object = iota
	// foreignObject is any object whose address is known outside the function, or has escaped.
	foreignObject
	// dynamicShared is the shared memory sized at launch, where every external array starts.
	dynamicShared
	firstNamedObject
)

type objectKind uint8

const (
	unknownKind  objectKind = iota
	foreignKind             // loaded, returned by a call or made from an integer
	paramKind               // what an ordinary parameter points to
	variableKind            // a global variable
	noAliasKind             // what a noalias parameter points to
	stackKind               // an alloca or a byval parameter
)

type object struct {
	value    ir.Value
	kind     objectKind
	constant bool
	traced   bool
	usage    Usage
}

// spaceSet is the memories that a pointer may point into.
type spaceSet uint8

const (
	inGlobal spaceSet = 1 << iota
	inShared
	inConst
	inLocal
	inParam
	inTensor

	anySpace = inGlobal | inShared | inConst | inLocal | inParam | inTensor
)

func spacesOf(space ir.AddrSpace) spaceSet {
	switch space {
	case nvvm.Global:
		return inGlobal
	case nvvm.Shared, nvvm.SharedCluster:
		return inShared
	case nvvm.Const:
		return inConst
	case nvvm.Local:
		return inLocal
	case nvvm.Param:
		return inParam
	case nvvm.Tensor:
		return inTensor
	}
	return anySpace
}

// narrowed applies a cast. One that contradicts what was known proves nothing.
func (s spaceSet) narrowed(to spaceSet) spaceSet {
	if s&to == 0 {
		return s | to
	}
	return s & to
}

// origin returns the object of a pointer that is no getelementptr or cast.
func (as *Aliases) origin(ptr ir.Value) (Object, spaceSet) {
	f := as.f
	if op := f.Op(ptr); op != ir.Phi && op != ir.Select {
		return as.source(ptr)
	}
	var buffer [maxOriginSteps]ir.Value
	seen, declared := append(buffer[:0], ptr), spacesOf(f.Space(f.Type(ptr)))
	found, spaces := AnyObject, spaceSet(0)
	for i := 0; i < len(seen); i++ {
		v, inputs := seen[i], f.Args(seen[i])
		switch op := f.Op(v); {
		case op == ir.Phi:
		case op == ir.Select:
			inputs = inputs[1:]
		case derivesPointer(f, v):
			inputs = inputs[:1]
		case f.IsUndef(v):
			continue
		default:
			o, s := as.source(v)
			if spaces != 0 {
				o = as.either(found, o)
			}
			found, spaces, inputs = o, spaces|s, nil
		}
		for _, input := range inputs {
			if len(seen) == maxOriginSteps {
				return AnyObject, declared
			} else if !slices.Contains(seen, input) {
				seen = append(seen, input)
			}
		}
	}
	return found, spaces.narrowed(declared)
}

// either returns an object that covers two.
func (as *Aliases) either(a, b Object) Object {
	switch {
	case a == b:
		return a
	case a == AnyObject || b == AnyObject || max(as.objects[a].kind, as.objects[b].kind) >= noAliasKind:
		return AnyObject
	}
	return foreignObject
}

// source returns the object of a pointer that is not made from others by any step that is followed.
func (as *Aliases) source(ptr ir.Value) (Object, spaceSet) {
	f := as.f
	spaces := spacesOf(f.Space(f.Type(ptr)))
	switch f.Op(ptr) {
	case ir.Alloca:
		return as.named(ptr, stackKind), spaces.narrowed(inLocal)
	case ir.Param:
		slot := ir.ParamSlot(f.ParamIndex(ptr))
		if f.Owner.HasAttr(slot, ir.AttrByVal) {
			return as.named(ptr, stackKind), spaces.narrowed(inLocal | inParam)
		}
		if spaces == anySpace && f.Owner.IsKernel() {
			spaces = inGlobal
		}
		if f.Owner.HasAttr(slot, ir.AttrNoAlias) {
			return as.named(ptr, noAliasKind), spaces
		}
		return as.named(ptr, paramKind), spaces
	case ir.GlobalAddr:
		return as.variable(f.Global(ptr)), spaces
	case ir.IntToPtr, ir.ExtractValue, ir.ExtractElement, ir.Call:
		as.fixEscapes()
		return foreignObject, spaces
	case ir.Load, ir.ConstZero:
		return foreignObject, spaces
	}
	return AnyObject, spaces
}

// fixEscapes settles now which objects have escaped. A pointer that is taken for foreign may
// later be folded to the local that was packed into it, which would leave no trace of the escape.
func (as *Aliases) fixEscapes() {
	if as.escapesFixed {
		return
	}
	as.escapesFixed = true
	f := as.f
	for v := f.Param(0); int(v) < f.NumValues(); v++ {
		if op := f.Op(v); op == ir.Alloca || op == ir.Param && f.Kind(f.Type(v)) == ir.PtrKind {
			if o, _ := as.source(v); as.objects[o].kind >= noAliasKind {
				as.usage(o)
			}
		}
	}
}

func (as *Aliases) named(v ir.Value, kind objectKind) Object {
	o := as.objectOf.At(v)
	if *o == AnyObject {
		*o, as.objects = Object(len(as.objects)), append(as.objects, object{value: v, kind: kind})
	}
	return *o
}

func (as *Aliases) variable(g *ir.Global) Object {
	switch {
	case g.Kind != ir.Variable:
		return foreignObject
	case g.Space() == nvvm.Shared && (g.IsDeclaration() || as.f.SizeOf(g.ValueType) == 0):
		return dynamicShared
	}
	o := as.variables.At(g.Addr().TableIndex())
	if *o == AnyObject {
		constant := g.Constant && g.Space() != nvvm.Shared
		*o, as.objects = Object(len(as.objects)), append(as.objects, object{value: g.Addr(), kind: variableKind, constant: constant})
	}
	return *o
}

// ObjectValue returns the alloca, parameter or variable that an object is, or NoValue.
func (as *Aliases) ObjectValue(o Object) ir.Value { return as.objects[o].value }

// IsStack reports whether an object is an alloca or a byval parameter, and so ends with the call.
func (as *Aliases) IsStack(o Object) bool { return as.objects[o].kind == stackKind }

// IsPrivate reports whether an object is on the stack and its address has not escaped.
func (as *Aliases) IsPrivate(o Object) bool { return as.IsStack(o) && as.usage(o)&PointerEscapes == 0 }

// IsUnread reports whether an object is private and nothing reads it.
func (as *Aliases) IsUnread(o Object) bool {
	return as.IsStack(o) && as.usage(o)&(PointerRead|PointerEscapes) == 0
}

// Distinct reports whether two objects certainly share no byte that is written.
func (as *Aliases) Distinct(a, b Object) bool {
	if as.objects[a].kind > as.objects[b].kind {
		a, b = b, a
	}
	switch weak, strong := as.objects[a].kind, as.objects[b].kind; {
	case a == b || weak == unknownKind:
		return false
	case strong >= noAliasKind:
		return weak != foreignKind || as.usage(b)&PointerEscapes == 0
	default:
		return weak == variableKind
	}
}

// usage examines the uses of an alloca or parameter, once.
func (as *Aliases) usage(o Object) Usage {
	if object := &as.objects[o]; !object.traced {
		object.usage, object.traced = as.tracer.Value(as.f, object.value), true
	}
	return as.objects[o].usage
}

// IsConstant reports whether nothing writes the memory at an address while the function runs.
func (as *Aliases) IsConstant(a Address) bool {
	switch o := &as.objects[a.Object]; {
	case a.spaces == inConst || o.constant:
		return true
	case o.kind == stackKind:
		return as.f.Op(o.value) == ir.Param && as.usage(a.Object)&(PointerWritten|PointerEscapes) == 0
	case o.kind == noAliasKind && as.f.Owner.IsKernel(): // every thread runs this function, so none writes
		return as.f.Owner.HasAttr(ir.ParamSlot(as.f.ParamIndex(o.value)), ir.AttrReadOnly) || as.usage(a.Object)&(PointerWritten|PointerEscapes) == 0
	}
	return false
}

// Extent returns how many bytes from a pointer may be read anywhere in the function.
func Extent(f *ir.Func, base ir.Value) int64 {
	switch f.Op(base) {
	case ir.Alloca:
		if count, ok := f.IntValue(f.Arg(base, 0)); ok && count == int64(uint16(count)) {
			return count * min(f.SizeOf(f.Inst(base).Elem), 1<<32)
		}
	case ir.GlobalAddr:
		if g := f.Global(base); g.Kind == ir.Variable && g.Linkage != ir.ExternWeak {
			return f.SizeOf(g.ValueType)
		}
	case ir.Param:
		attrs := f.Owner.AttrsAt(ir.ParamSlot(f.ParamIndex(base)))
		if a, ok := f.FindAttr(attrs, ir.AttrByVal); ok {
			return f.SizeOf(a.Type)
		}
		a, _ := f.FindAttr(attrs, ir.AttrDereferenceable)
		return int64(a.Int)
	}
	return 0
}

// SafeToLoad reports whether a load would not fault anywhere that its pointer is available.
func (as *Aliases) SafeToLoad(ptr ir.Value, size int64, align ir.Align) bool {
	a := as.Address(ptr)
	base, terms := as.Parts(a.Root)
	if len(terms) > 0 || a.narrow && as.f.Bits(as.f.Type(ptr)) > SmallSpaceBits || a.Offset < 0 || a.Offset > Extent(as.f, base)-size {
		return false
	}
	// A cast to a specific space may be right only where the program made the load.
	own := as.Address(base).spaces
	return a.spaces == own && as.Values.Align(base).At(a.Offset) >= align
}
