package ir

import (
	"cmp"
	"slices"
	"strings"
)

// AttrKind names an attribute that the compiler reads. Those that it only carries
// are [AttrKeyword] and [AttrString].
type AttrKind uint8

// The attribute kinds, grouped by the field of [Attr] that they use.
const (
	AttrAlwaysInline AttrKind = iota
	AttrCold
	AttrConvergent
	AttrImmArg
	AttrInlineHint
	AttrMinSize
	AttrMustProgress
	AttrNoAlias
	AttrNoBuiltin
	AttrNoDuplicate
	AttrNoFree
	AttrNoInline
	AttrNoMerge
	AttrNoRecurse
	AttrNoReturn
	AttrNoSync
	AttrNoUndef
	AttrNoUnwind
	AttrNonNull
	AttrNullPointerIsValid
	AttrOptNone
	AttrOptSize
	AttrReadNone  // of a parameter; on a function it is read as AttrMemory
	AttrReadOnly  // likewise
	AttrWriteOnly // likewise
	AttrReturned
	AttrSignExt
	AttrSpeculatable
	AttrStrictFP
	AttrWillReturn
	AttrZeroExt

	AttrByRef // Type
	AttrByVal
	AttrElementType
	AttrInAlloca
	AttrPreallocated
	AttrStructRet

	AttrAlign // Int, in bytes
	AttrAlignStack
	AttrDereferenceable
	AttrDereferenceableOrNull

	AttrCaptures // Int is a Captures; nocapture is read as CapturesNone
	AttrMemory   // Int is a MemoryEffects
	AttrRange    // Low up to but not including High

	AttrKeyword // Key, then Text: allocsize(0,1) has the Text "(0,1)"
	AttrString  // "Key"="Text"
)

var attrNames = [AttrKeyword]string{
	"alwaysinline", "cold", "convergent", "immarg", "inlinehint", "minsize", "mustprogress", "noalias", "nobuiltin",
	"noduplicate", "nofree", "noinline", "nomerge", "norecurse", "noreturn", "nosync", "noundef", "nounwind", "nonnull",
	"null_pointer_is_valid", "optnone", "optsize", "readnone", "readonly", "writeonly", "returned", "signext",
	"speculatable", "strictfp", "willreturn", "zeroext",
	"byref", "byval", "elementtype", "inalloca", "preallocated", "sret",
	"align", "alignstack", "dereferenceable", "dereferenceable_or_null",
	"captures", "memory", "range",
}

// String returns LLVM's keyword for a kind below [AttrKeyword].
func (k AttrKind) String() string { return attrNames[k] }

// TakesType reports whether attributes of kind k name a type.
func (k AttrKind) TakesType() bool { return AttrByRef <= k && k <= AttrStructRet }

// Attr is one attribute of a function, result or parameter.
type Attr struct {
	Kind      AttrKind
	Type      Type
	Low, High Value
	Int       uint64
	Key, Text string
}

// StringAttr returns the attribute "key"="text".
func StringAttr(key, text string) Attr { return Attr{Kind: AttrString, Key: key, Text: text} }

// AlignAttr returns the attribute "align n".
func AlignAttr(a Align) Attr { return Attr{Kind: AttrAlign, Int: uint64(a.Bytes())} }

// Align returns what an align or alignstack attribute states, and one byte for the zero Attr.
func (a Attr) Align() Align { return AlignTo(max(int64(a.Int), 1)) }

func compareAttrs(a, b Attr) int {
	if a.Kind != b.Kind {
		return cmp.Compare(a.Kind, b.Kind)
	}
	return strings.Compare(a.Key, b.Key)
}

// AttrSet is an interned set of attributes. The zero value is the empty set.
type AttrSet uint32

type attrSet struct {
	kinds uint64
	attrs []Attr // sorted
}

// AttrSet interns attrs, which it sorts in place. Of two with one kind and key, the later counts.
func (c *Context) AttrSet(attrs ...Attr) AttrSet {
	if len(attrs) == 0 {
		return 0
	}
	slices.SortStableFunc(attrs, compareAttrs)
	n := 0
	for i := range attrs {
		if i+1 == len(attrs) || attrs[i].Kind != attrs[i+1].Kind || attrs[i].Key != attrs[i+1].Key {
			attrs[n] = attrs[i]
			n++
		}
	}
	attrs = attrs[:n]
	k, kinds := make(key, 0, 512), uint64(0)
	for _, a := range attrs {
		kinds |= 1 << a.Kind
		k = append(k, byte(a.Kind))
		if a.Kind >= AttrKeyword {
			k = k.text(a.Key).text(a.Text)
		} else if a.Kind >= AttrByRef {
			k = k.word(uint32(a.Type)).word(uint32(a.Low)).word(uint32(a.High)).long(a.Int)
		}
	}
	return AttrSet(c.attrSets.intern(k, func() attrSet { return attrSet{kinds, slices.Clone(attrs)} }))
}

// AttrsOf returns the members of a set. The caller must not change them.
func (c *Context) AttrsOf(s AttrSet) []Attr { return c.attrSets.at(uint32(s)).attrs }

// HasAttr reports whether s has an attribute of a kind.
func (c *Context) HasAttr(s AttrSet, kind AttrKind) bool {
	return c.attrSets.at(uint32(s)).kinds>>kind&1 != 0
}

// FindAttr returns the attribute of a kind in s.
func (c *Context) FindAttr(s AttrSet, kind AttrKind) (Attr, bool) { return c.findAttr(s, kind, "") }

// FindString returns the text of the string attribute key in s.
func (c *Context) FindString(s AttrSet, key string) (string, bool) {
	a, ok := c.findAttr(s, AttrString, key)
	return a.Text, ok
}

func (c *Context) findAttr(s AttrSet, kind AttrKind, key string) (Attr, bool) {
	if c.HasAttr(s, kind) {
		attrs := c.AttrsOf(s)
		for i := range attrs {
			if attrs[i].Kind == kind && attrs[i].Key == key {
				return attrs[i], true
			}
		}
	}
	return Attr{}, false
}

// AddAttrs returns s with attrs added, each replacing any of its kind and key.
func (c *Context) AddAttrs(s AttrSet, attrs ...Attr) AttrSet {
	return c.AttrSet(slices.Concat(c.AttrsOf(s), attrs)...)
}

// DropAttrs returns s without the attributes that drop picks.
func (c *Context) DropAttrs(s AttrSet, drop func(Attr) bool) AttrSet {
	return c.AttrSet(slices.DeleteFunc(slices.Clone(c.AttrsOf(s)), drop)...)
}

// WithoutAttr returns s without the attribute of a kind.
func (c *Context) WithoutAttr(s AttrSet, kind AttrKind) AttrSet {
	if !c.HasAttr(s, kind) {
		return s
	}
	return c.DropAttrs(s, func(a Attr) bool { return a.Kind == kind })
}

// AttrList is the interned attributes of a function or call: a set for each [Slot].
// The zero value has none.
type AttrList uint32

// Slot is a place in an [AttrList].
type Slot int

// The slots before the parameters'.
const (
	FuncSlot Slot = iota
	ResultSlot
)

// ParamSlot returns the slot of parameter i, counted from 0.
func ParamSlot(i int) Slot { return Slot(i) + 2 }

// AttrList interns a list from its sets, indexed by [Slot].
func (c *Context) AttrList(sets ...AttrSet) AttrList {
	for len(sets) > 0 && sets[len(sets)-1] == 0 {
		sets = sets[:len(sets)-1]
	}
	if len(sets) == 0 {
		return 0
	}
	return AttrList(c.attrLists.intern(appendHandles(make(key, 0, 64), sets), func() []AttrSet { return slices.Clone(sets) }))
}

// Slots returns the sets of a list, up to the last that is not empty. The caller must not change them.
func (c *Context) Slots(l AttrList) []AttrSet { return *c.attrLists.at(uint32(l)) }

// AttrsAt returns one set of a list.
func (c *Context) AttrsAt(l AttrList, slot Slot) AttrSet {
	if sets := c.Slots(l); int(slot) < len(sets) {
		return sets[slot]
	}
	return 0
}

// WithAttrsAt returns l with one set replaced.
func (c *Context) WithAttrsAt(l AttrList, slot Slot, s AttrSet) AttrList {
	sets := make([]AttrSet, max(len(c.Slots(l)), int(slot)+1))
	copy(sets, c.Slots(l))
	sets[slot] = s
	return c.AttrList(sets...)
}

// Access says whether memory is read, written, both or neither.
type Access uint8

// The accesses.
const (
	NoAccess Access = iota
	Reads
	Writes
	ReadsWrites
)

// MemoryKind is a class of memory that the memory attribute speaks of.
type MemoryKind uint8

// The classes of memory. OtherMemory is what the attribute's default access applies to.
const (
	ArgMemory MemoryKind = iota
	InaccessibleMemory
	ErrnoMemory
	OtherMemory
	TargetMemory0
	TargetMemory1

	// NumMemoryKinds is one more than the greatest MemoryKind.
	NumMemoryKinds
)

// MemoryEffects is the value of the memory attribute: an [Access] for each [MemoryKind].
type MemoryEffects uint16

// Everywhere returns the effects that have access a to all memory.
func Everywhere(a Access) MemoryEffects { return MemoryEffects(a) * 0b01_01_01_01_01_01 }

// On returns the access to one class of memory.
func (m MemoryEffects) On(kind MemoryKind) Access { return Access(m >> (2 * kind) & 3) }

// With returns m with the access to one class of memory replaced.
func (m MemoryEffects) With(kind MemoryKind, a Access) MemoryEffects {
	return m&^(3<<(2*kind)) | MemoryEffects(a)<<(2*kind)
}

// Captures is the value of the captures attribute, as in bitcode: the low four bits say
// what escapes through the result, and the next four what escapes otherwise.
type Captures uint8

// What can be captured of a pointer.
const (
	CapturesNone           Captures = 0
	CapturesAddressIsNull  Captures = 1
	CapturesAddress        Captures = 3
	CapturesReadProvenance Captures = 4
	CapturesProvenance     Captures = 12
)

// MergeMemoryAttrs replaces, in place, the function attributes that LLVM 16 folded into memory(...).
func MergeMemoryAttrs(attrs []Attr) []Attr {
	all, none := Everywhere(ReadsWrites), Everywhere(NoAccess)
	args, hidden := none.With(ArgMemory, ReadsWrites), none.With(InaccessibleMemory, ReadsWrites)
	effects := all
	attrs = slices.DeleteFunc(attrs, func(a Attr) bool {
		switch {
		case a.Kind == AttrReadNone:
			effects = none
		case a.Kind == AttrReadOnly:
			effects &= Everywhere(Reads)
		case a.Kind == AttrWriteOnly:
			effects &= Everywhere(Writes)
		case a.Kind != AttrKeyword:
			return false
		case a.Key == "argmemonly":
			effects &= args
		case a.Key == "inaccessiblememonly":
			effects &= hidden
		case a.Key == "inaccessiblemem_or_argmemonly":
			effects &= args | hidden
		default:
			return false
		}
		return true
	})
	if effects != all {
		attrs = append(attrs, Attr{Kind: AttrMemory, Int: uint64(effects)})
	}
	return attrs
}
