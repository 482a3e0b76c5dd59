package analysis

import (
	"slices"

	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Limits on taking an address apart.
const (
	maxTerms      = 8  // in one address
	maxIndexSums  = 4  // additions of two variables opened in one getelementptr
	maxIndexSteps = 48 // instructions opened in one getelementptr
)

// SmallSpaceBits is the width of the machine's addresses in every space but the global one.
// Two addresses there that can be accessed are equal if that many of their bits are.
const SmallSpaceBits = 32

// Root names the variable part of an address: a base pointer plus scaled indices. Roots are
// small and dense, and two addresses with one root are a constant distance apart.
type Root uint32

// Address is a pointer as a [Root] plus a constant. It holds unless the pointer is poison.
type Address struct {
	Offset int64
	Root   Root
	Object Object
	spaces spaceSet
	narrow bool // some of the arithmetic wraps at fewer than 64 bits
}

// IsNarrow reports whether an address equals its parts only in the low bits.
func (a Address) IsNarrow() bool { return a.narrow }

// Extension says how an index is widened to the width of an address.
type Extension uint8

// The extensions.
const (
	Wrapping Extension = iota // the index is at least as wide already
	Signed
	Unsigned
	EitherSign // the index is not negative
)

// Term is an index times a number of bytes.
type Term struct {
	Scale     int64
	Index     ir.Value
	Extension Extension
}

type root struct {
	base        ir.Value
	first, size uint32 // a run of Aliases.terms
	next        Root   // with the same hash
}

// Parts returns the base pointer and the terms of a root. The caller must not change them.
func (as *Aliases) Parts(r Root) (base ir.Value, terms []Term) {
	found := &as.roots[r]
	return found.base, as.terms[found.first:][:found.size]
}

// constantAddress is the address of a constant pointer that was asked about lately.
type constantAddress struct {
	ptr ir.Value
	Address
}

// Address takes a pointer apart.
func (as *Aliases) Address(ptr ir.Value) Address {
	if known := as.recall(ptr); known != nil {
		return *known
	}
	f, a := as.f, as.followBases(ptr)
	for _, ptr := range slices.Backward(as.chain) {
		if f.Op(ptr) == ir.GEP {
			a = as.index(a, ptr)
		} else {
			a.spaces = a.spaces.narrowed(spacesOf(f.Space(f.Type(ptr))))
		}
		as.remember(ptr, a)
	}
	return a
}

// followBases returns the address of the nearest pointer beneath ptr that is known, or derives
// from no other, and lists those on the way in as.chain.
func (as *Aliases) followBases(ptr ir.Value) (a Address) {
	for as.chain = as.chain[:0]; derivesPointer(as.f, ptr); {
		as.chain = append(as.chain, ptr)
		base := as.f.Arg(ptr, 0)
		if known := as.recall(base); known != nil {
			return *known
		}
		if ptr.IsLocal() {
			as.addresses.Set(ptr, Address{spaces: anySpace}) // unreachable code may be circular
		}
		ptr = base
	}
	a.Root = as.intern(ptr, nil)
	a.Object, a.spaces = as.origin(ptr)
	as.remember(ptr, a)
	return a
}

// recall returns the cached address of a pointer, or nil.
func (as *Aliases) recall(ptr ir.Value) *Address {
	if ptr.IsLocal() {
		return as.addresses.Find(ptr)
	}
	if recent := &as.constants[int(ptr)%len(as.constants)]; recent.ptr == ptr {
		return &recent.Address
	}
	return nil
}

func (as *Aliases) remember(ptr ir.Value, a Address) {
	if ptr.IsLocal() {
		as.addresses.Set(ptr, a)
	} else {
		as.constants[int(ptr)%len(as.constants)] = constantAddress{ptr, a}
	}
}

// derivesPointer reports whether v is a scalar pointer into the same object as its first operand.
func derivesPointer(f *ir.Func, v ir.Value) bool {
	op := f.Op(v)
	return (op == ir.GEP || op == ir.AddrSpaceCast || op == ir.BitCast) &&
		f.Kind(f.Type(v)) == ir.PtrKind && f.Kind(f.Type(f.Arg(v, 0))) == ir.PtrKind
}

// sum collects the terms and the constant of an address.
type sum struct {
	terms       []Term
	offset      int64
	sums, steps int // left to open
}

// index applies a getelementptr to the address of its base.
func (as *Aliases) index(a Address, gep ir.Value) Address {
	f := as.f
	width := f.Bits(f.IndexType(f.Type(gep)))
	a.narrow = a.narrow || width < 64
	if a.spaces&inGlobal == 0 {
		width = min(width, SmallSpaceBits)
	}
	base, terms := as.Parts(a.Root)
	s, variable := &as.sum, false
	*s = sum{s.terms[:0], a.Offset, maxIndexSums, maxIndexSteps}
	for term := range f.GEPTerms(gep) {
		s.offset += term.Offset
		if term.Index == ir.NoValue {
			continue
		}
		if !variable {
			s.terms, variable = append(s.terms, terms...), true
		}
		if t := IndexTerm(f, term, width); f.Bits(f.Type(t.Index)) > 64 {
			s.add(t)
		} else {
			as.expand(t, width)
		}
	}
	a.Offset = s.offset
	if variable && width < 64 || a.narrow {
		a.Offset, a.narrow = SignExtend(uint64(s.offset), min(width, 64)), true
	}
	switch {
	case len(s.terms) > maxTerms:
		a.Root, a.Offset = as.intern(gep, nil), 0
	case variable:
		a.Root = as.intern(base, s.terms)
	}
	return a
}

// IndexTerm returns a variable term of a getelementptr, for arithmetic of a width.
func IndexTerm(f *ir.Func, term ir.GEPTerm, width int) Term {
	if f.Bits(f.Type(term.Index)) < width {
		return Term{term.Scale, term.Index, Signed}
	}
	return Term{term.Scale, term.Index, Wrapping}
}

// Expand writes a term, for arithmetic of a width, as a sum of simpler ones and a constant.
// The terms are good until the next query.
func (as *Aliases) Expand(t Term, width int) (terms []Term, offset int64) {
	as.sum = sum{as.sum.terms[:0], 0, maxIndexSums, maxIndexSteps}
	as.expand(t, width)
	return as.sum.terms, as.sum.offset
}

// expand adds a term to the sum, opening the arithmetic of its index where that is exact.
func (as *Aliases) expand(t Term, width int) {
	f, s := as.f, &as.sum
	for ; s.steps > 0; s.steps-- {
		if n, ok := ExtendedConstant(f, t.Index, t.Extension); ok {
			s.offset += n * t.Scale
			return
		}
		inner, ok := as.Distributes(t.Index, t.Extension, width)
		if !ok {
			break
		}
		op, args := f.Op(t.Index), f.Args(t.Index)
		switch n, _ := ExtendedConstant(f, args[len(args)-1], inner); op {
		case ir.SExt, ir.ZExt, ir.Trunc:
		case ir.Mul:
			t.Scale *= n
		case ir.Shl:
			t.Scale <<= uint64(n)
		default:
			if !args[0].IsConst() && !args[1].IsConst() {
				if s.sums == 0 {
					s.add(as.Canonical(t))
					return
				}
				s.sums--
			}
			second := Term{t.Scale, args[1], inner}
			if op == ir.Sub {
				second.Scale = -t.Scale
			}
			as.expand(second, width)
		}
		t.Index, t.Extension = args[0], inner
	}
	s.add(as.Canonical(t))
}

// Canonical returns a term in which an index that is not negative is always [Signed].
func (as *Aliases) Canonical(t Term) Term {
	if t.Extension == EitherSign || t.Extension == Unsigned && as.Values.Of(t.Index).NonNegative() {
		t.Extension = Signed
	}
	return t
}

// ExtendedConstant returns an integer constant of up to 64 bits, widened.
func ExtendedConstant(f *ir.Func, v ir.Value, e Extension) (int64, bool) {
	n, ok := f.IntValue(v)
	if ok && e == Unsigned {
		n = int64(f.ConstBits(v))
	}
	return n, ok
}

// Distributes reports whether widening v equals widening its operands, as inner says, and then
// adding, subtracting or scaling them, at a width. An or and an xor that qualify are additions.
func (as *Aliases) Distributes(v ir.Value, outer Extension, width int) (inner Extension, ok bool) {
	f := as.f
	op, args, flags := f.Op(v), f.Args(v), f.Flags(v)
	if (op == ir.SExt || op == ir.ZExt || op == ir.Trunc) && outer == Wrapping {
		if from := f.Bits(f.Type(args[0])); from >= width {
			return Wrapping, from <= 64
		}
	}
	switch op {
	case ir.SExt:
		if outer == EitherSign {
			return outer, true
		}
		return Signed, outer != Unsigned
	case ir.ZExt:
		if flags.Has(ir.NonNegative) {
			return EitherSign, true
		}
		return Unsigned, true
	case ir.Or, ir.Xor:
		return outer, flags.Has(ir.Disjoint) || args[1].IsConst() && as.disjoint(args[0], args[1])
	case ir.Mul, ir.Shl:
		if n, isConst := f.IntValue(args[1]); !isConst || n == 0 || op == ir.Shl && uint64(n) >= uint64(f.Bits(f.Type(v))-1) {
			return outer, false
		}
	case ir.Add, ir.Sub:
	default:
		return outer, false
	}
	switch signed, unsigned := flags.Has(ir.NoSignedWrap), flags.Has(ir.NoUnsignedWrap); {
	case outer == Wrapping, outer == EitherSign && unsigned && op != ir.Sub:
		return outer, true
	case outer != Unsigned && signed:
		return Signed, true
	case outer != Signed && unsigned:
		return Unsigned, true
	case op == ir.Add && args[1].IsConst() && as.disjoint(args[0], args[1]):
		return outer, true
	}
	least, ok := as.signedMinimum(op, args[0], args[1])
	return Signed, ok && (outer != Unsigned || least >= 0)
}

func (as *Aliases) disjoint(x, y ir.Value) bool {
	return as.Values.Of(x).Zero|as.Values.Of(y).Zero == ^uint64(0)
}

// signedMinimum returns the least result of "x op y", if its operands' bounds rule out signed overflow.
func (as *Aliases) signedMinimum(op ir.Op, x, y ir.Value) (least int64, ok bool) {
	const widest = 32 // so that 64 bits hold the exact result
	width := as.f.Bits(as.f.Type(x))
	if width > widest {
		return 0, false
	}
	exact := BinaryBounds(op, 0, as.Values.Of(x), as.Values.Of(y), 64)
	return exact.Min, exact.FitsSigned(width)
}

// add keeps the terms in one order, so that equal sums have equal lists.
func (s *sum) add(t Term) {
	i := 0
	for i < len(s.terms) && (s.terms[i].Index < t.Index || s.terms[i].Index == t.Index && s.terms[i].Extension < t.Extension) {
		i++
	}
	if i == len(s.terms) || s.terms[i].Index != t.Index || s.terms[i].Extension != t.Extension {
		s.terms = slices.Insert(s.terms, i, t)
	} else if s.terms[i].Scale += t.Scale; s.terms[i].Scale == 0 {
		s.terms = slices.Delete(s.terms, i, i+1)
	}
}

func hashRoot(base ir.Value, terms []Term) uint64 {
	h := uint64(base) * scratch.Golden
	for _, t := range terms {
		h = ((h+uint64(t.Index))*scratch.Golden + uint64(t.Scale)) * scratch.Golden
	}
	return h >> 32
}

func (as *Aliases) bucket(base ir.Value, terms []Term) *Root {
	return &as.buckets[hashRoot(base, terms)&uint64(len(as.buckets)-1)]
}

func (as *Aliases) intern(base ir.Value, terms []Term) Root {
	head := as.bucket(base, terms)
	for r := *head; r != 0; r = as.roots[r].next {
		if b, ts := as.Parts(r); b == base && slices.Equal(ts, terms) {
			return r
		}
	}
	made := Root(len(as.roots))
	as.roots = append(as.roots, root{base, uint32(len(as.terms)), uint32(len(terms)), *head})
	as.terms = append(as.terms, terms...)
	*head = made
	if len(as.roots) > len(as.buckets) {
		as.buckets = scratch.Zeroed(as.buckets, 4*len(as.buckets))
		for r := Root(1); r <= made; r++ {
			head = as.bucket(as.Parts(r))
			as.roots[r].next, *head = *head, r
		}
	}
	return made
}
