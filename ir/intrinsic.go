package ir

import (
	"strconv"
	"strings"
)

type intrinsicRow struct {
	name      string
	signature string
	class     intrinsicClass
}

type intrinsicClass uint8

const (
	effectful intrinsicClass = iota
	pure
	elementwise
)

const intrinsicPrefix = "llvm."

// LookupIntrinsic returns the intrinsic that a function name means, whatever its suffixes.
func LookupIntrinsic(name string) Intrinsic {
	name, ok := strings.CutPrefix(name, intrinsicPrefix)
	if !ok {
		return NotIntrinsic
	}
	best := OtherIntrinsic
	if strings.HasPrefix(name, "nvvm.") {
		return best
	}
	for id := OtherIntrinsic + 1; id < numIntrinsics; id++ {
		rest, ok := strings.CutPrefix(name, intrinsicRows[id].name)
		if ok && (rest == "" || rest[0] == '.') && len(intrinsicRows[id].name) > len(intrinsicRows[best].name) {
			best = id
		}
	}
	return best
}

// String returns the intrinsic's name without suffixes, such as "llvm.fma".
func (id Intrinsic) String() string { return intrinsicPrefix + intrinsicRows[id].name }

// IsPure reports whether a call depends only on its arguments, has no effect and cannot trap.
func (id Intrinsic) IsPure() bool { return intrinsicRows[id].class >= pure }

// IsLifetimeMarker reports whether id is llvm.lifetime.start or llvm.lifetime.end.
func (id Intrinsic) IsLifetimeMarker() bool { return id == LifetimeStart || id == LifetimeEnd }

// reductions has a row for each llvm.vector.reduce.*.
var reductions = [...]struct {
	op Op
	id Intrinsic
}{
	ReduceAdd: {op: Add}, ReduceMul: {op: Mul}, ReduceAnd: {op: And}, ReduceOr: {op: Or}, ReduceXor: {op: Xor},
	ReduceSMin: {id: SMin}, ReduceSMax: {id: SMax}, ReduceUMin: {id: UMin}, ReduceUMax: {id: UMax},
	ReduceFAdd: {op: FAdd}, ReduceFMul: {op: FMul},
	ReduceFMin: {id: MinNum}, ReduceFMax: {id: MaxNum}, ReduceFMinimum: {id: Minimum}, ReduceFMaximum: {id: Maximum},
}

// Combiner returns what joins two lanes of a reduction, which id must be: an intrinsic, or if
// that is [NotIntrinsic], an instruction.
func (id Intrinsic) Combiner() (Op, Intrinsic) { return reductions[id].op, reductions[id].id }

// IsElementwise reports whether the intrinsic is pure, and works on each lane of vectors alone.
func (id Intrinsic) IsElementwise() bool { return intrinsicRows[id].class == elementwise }

// IsImmediate reports whether argument i must be a constant.
func (id Intrinsic) IsImmediate(i int) bool {
	for slot := range strings.SplitSeq(intrinsicRows[id].signature, " ") {
		if i == -1 {
			return strings.HasSuffix(slot, "!")
		}
		i--
	}
	return false
}

// overloads is the types that stand for the capital letters of a signature.
type overloads struct {
	types [4]Type
	n     int
}

// IntrinsicName returns the full name of the overload of an intrinsic that has a function
// type, or false if none has. For a family whose signature is not checked, it returns "".
func (c *Context) IntrinsicName(id Intrinsic, signature Type) (string, bool) {
	name, ok := c.appendIntrinsicName(nil, id, signature)
	return string(name), ok
}

// DeclareIntrinsic returns the declaration of the overload of an intrinsic that has a function type.
func (m *Module) DeclareIntrinsic(id Intrinsic, signature Type) *Global {
	name, _ := m.appendIntrinsicName(make([]byte, 0, 64), id, signature) // the verifier reports a mismatch
	return m.Declare(string(name), signature)
}

func (c *Context) appendIntrinsicName(dst []byte, id Intrinsic, signature Type) ([]byte, bool) {
	row := &intrinsicRows[id]
	if row.signature == "" {
		return dst, true
	}
	dst = append(append(dst, intrinsicPrefix...), row.name...)
	params := c.ParamTypes(signature)
	if strings.Count(row.signature, " ") != len(params) || c.IsVariadic(signature) {
		return dst, false
	}
	// A slot can refer to an overloaded type that comes later, so the first round only collects them.
	var found overloads
	ok := true
	for range 2 {
		found.n, ok = 0, true
		t, rest := c.Result(signature), params
		for slot := range strings.SplitSeq(row.signature, " ") {
			ok = c.matchSlot(strings.TrimSuffix(slot, "!"), t, &found) && ok
			if len(rest) > 0 {
				t, rest = rest[0], rest[1:]
			}
		}
	}
	for _, t := range found.types[:found.n] {
		dst = c.AppendMangled(append(dst, '.'), t)
	}
	return dst, ok
}

func (c *Context) matchSlot(slot string, t Type, found *overloads) bool {
	switch slot {
	case "I", "F", "P", "V", "A":
		found.types[found.n] = t
		found.n++
		kind := c.Kind(c.Scalar(t))
		return slot == "A" || slot == "V" && c.Kind(t) == VectorKind ||
			slot == "I" && kind == IntKind || slot == "F" && kind == FloatKind || slot == "P" && kind == PtrKind
	case "0", "1":
		return t == found.types[slot[0]-'0']
	case "b0":
		return t == c.WithScalar(found.types[0], I1)
	case "e0":
		return t == c.Scalar(found.types[0])
	case "md":
		return t == Metadata
	}
	if first, second, isStruct := strings.Cut(slot, ","); isStruct {
		ok := c.matchSlot(first[1:], c.Member(t, 0), found)
		return c.matchSlot(second[:len(second)-1], c.Member(t, 1), found) && ok && c.Kind(t) == StructKind && c.Len(t) == 2
	}
	return t < fixedTypes && fixedTypeRows[t].name == slot
}

// AppendMangled appends t as it is spelled in the name of an overloaded intrinsic.
func (c *Context) AppendMangled(dst []byte, t Type) []byte {
	info := c.info(t)
	number := func(letter byte, n uint64) []byte { return strconv.AppendUint(append(dst, letter), n, 10) }
	switch {
	case t == BFloat:
		return append(dst, "bf16"...)
	case t == PPCFP128:
		return append(dst, "ppcf128"...)
	case info.kind == IntKind:
		return number('i', uint64(info.bits))
	case info.kind == FloatKind:
		return number('f', uint64(info.bits))
	case info.kind == PtrKind:
		return number('p', uint64(info.space))
	case info.kind == VectorKind:
		return c.AppendMangled(number('v', info.len), info.elem)
	case info.kind == ArrayKind:
		return c.AppendMangled(number('a', info.len), info.elem)
	case info.name != "":
		return append(append(append(dst, "s_"...), info.name...), 's')
	}
	dst = append(dst, "sl_"...)
	for _, field := range info.members {
		dst = c.AppendMangled(dst, field)
	}
	return append(dst, 's')
}
