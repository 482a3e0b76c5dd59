package bitcode

import (
	"strconv"

	"github.com/llptx/llptx/ir"
)

// The codes of type records.
const (
	typeCount         = 1
	typeOpaqueStruct  = 6
	typeInteger       = 7
	typeTypedPointer  = 8
	typeArray         = 11
	typeVector        = 12
	typeMMX           = 17
	typeLiteralStruct = 18
	typeStructName    = 19
	typeNamedStruct   = 20
	typeFunction      = 21
	typeAMX           = 24
	typePointer       = 25
	typeTargetDefined = 26
)

var simpleTypes = [...]ir.Type{
	2: ir.Void, 3: ir.Float, 4: ir.Double, 5: ir.Label, 10: ir.Half, 13: ir.X86FP80, 14: ir.FP128, 15: ir.PPCFP128,
	16: ir.Metadata, 22: ir.Token, 23: ir.BFloat,
}

// typeEntry is one row of the type table. Its record stays, since the attributes and inline
// assembly of old files take their types from what a typed pointer points to.
type typeEntry struct {
	record
	name    string
	built   ir.Type
	refusal string // what the type holds that is not supported; an error only if it is used
	visited bool
}

func (r *reader) readTypes(block *cursor) {
	var kept archive
	name, unnamed := "", 0
	for rec := range block.records() {
		switch rec.code {
		case typeCount:
			check(r.types == nil, "it has two tables of types")
			r.types = make([]typeEntry, 0, min(rec.op(0), (block.end-block.pos)/16))
		case typeStructName:
			name = text(rec.ops)
		case typeNamedStruct, typeOpaqueStruct, typeTargetDefined:
			if name == "" {
				name, unnamed = "\x00"+strconv.Itoa(unnamed), unnamed+1
			}
			r.types, name = append(r.types, typeEntry{record: kept.keep(rec), name: name}), ""
		default:
			r.types = append(r.types, typeEntry{record: kept.keep(rec)})
		}
	}
	for id := 0; id < len(r.types) && !r.isLazy; id++ {
		r.buildType(uint64(id), 0)
	}
}

// buildType builds a type after its parts, which may be later in the table.
func (r *reader) buildType(id uint64, depth int) *typeEntry {
	e := pick(r.types, id, "type")
	if e.visited {
		check(e.built != ir.NoType || e.refusal != "", "a type contains itself")
		return e
	}
	e.visited = true
	checkDepth(depth)
	var parts []ir.Type
	for _, partID := range e.partIDs() {
		part := r.buildType(partID, depth+1)
		if e.refusal = part.refusal; e.refusal != "" {
			return e
		}
		parts = append(parts, part.built)
	}
	e.built, e.refusal = r.composeType(e, parts)
	checkDepth(r.Depth(e.built))
	return e
}

func checkDepth(depth int) {
	if depth > ir.MaxNesting {
		unsupported("nesting deeper than the limit of %d", ir.MaxNesting)
	}
}

// partIDs returns the types that a type is made of. A function's result comes first.
func (e *typeEntry) partIDs() []uint64 {
	switch e.code {
	case typeArray, typeVector, typeFunction:
		e.op(1)
		if e.code != typeFunction {
			return e.ops[1:2]
		}
		return e.ops[1:]
	case typeLiteralStruct, typeNamedStruct:
		return e.from(1)
	}
	return nil
}

func (r *reader) composeType(e *typeEntry, parts []ir.Type) (t ir.Type, refusal string) {
	switch e.code {
	case typeInteger:
		check(e.op(0) > 0, "an integer type has no bits")
		if e.op(0) > ir.MaxIntBits {
			return ir.NoType, "an integer wider than the limit of " + strconv.Itoa(ir.MaxIntBits) + " bits"
		}
		return r.IntType(int(e.op(0))), ""
	case typeTypedPointer:
		return r.PtrType(addressSpace(e.opt(1))), ""
	case typePointer:
		return r.PtrType(addressSpace(e.op(0))), ""
	case typeArray:
		check(e.op(0) <= ir.MaxArrayLen, "an array type is too long")
		return r.ArrayType(parts[0], int(e.op(0))), ""
	case typeVector:
		kind := r.Kind(parts[0])
		check(e.op(0) > 0 && (kind == ir.IntKind || kind == ir.FloatKind || kind == ir.PtrKind), "a vector type is malformed")
		if e.opt(2) != 0 {
			return ir.NoType, "a scalable vector"
		}
		if e.op(0) > ir.MaxVectorLen {
			return ir.NoType, "a vector longer than the limit of " + strconv.Itoa(ir.MaxVectorLen) + " elements"
		}
		return r.VectorType(parts[0], int(e.op(0))), ""
	case typeLiteralStruct, typeNamedStruct:
		return r.NamedStructType(e.name, e.op(0) != 0, parts), ""
	case typeOpaqueStruct:
		return r.OpaqueStructType(e.name), ""
	case typeFunction:
		return r.FuncType(parts[0], parts[1:], e.op(0) != 0), ""
	case typeMMX, typeAMX:
		return ir.NoType, "a type of x86's registers"
	case typeTargetDefined:
		return ir.NoType, "the type target(" + strconv.Quote(e.name) + ")"
	}
	if t = *pick(simpleTypes[:], e.code, "kind of type"); t == ir.NoType {
		unknown("kind of type", e.code)
	}
	return t, ""
}

func addressSpace(n uint64) ir.AddrSpace {
	check(n <= ir.MaxAddrSpace, "an address space is out of range")
	return ir.AddrSpace(n)
}

func alignment(n uint64) ir.Align {
	check(n <= uint64(ir.AlignTo(0)), "an alignment is out of range")
	return ir.Align(n)
}

// typeAt returns the type of an ID.
func (r *reader) typeAt(id uint64) ir.Type {
	e := pick(r.types, id, "type")
	if e.built == ir.NoType && r.buildType(id, 0).built == ir.NoType {
		unsupported("%s", e.refusal)
	}
	return e.built
}

// pointee returns the ID of what a typed pointer points to.
func (r *reader) pointee(id uint64) uint64 {
	e := pick(r.types, id, "type")
	check(e.code == typeTypedPointer, "a type is missing where pointers are opaque")
	return e.op(0)
}

// paramPointee returns what parameter i of a function type points to.
func (r *reader) paramPointee(signatureID uint64, i int) ir.Type {
	const firstParam = 2
	return r.typeAt(r.pointee(pick(r.types, signatureID, "type").op(firstParam + i)))
}

func (r *reader) hasTypedPointer(signatureID uint64, i int) bool {
	const firstParam = 2
	ops := r.types[signatureID].ops
	return firstParam+i < len(ops) && r.types[ops[firstParam+i]].code == typeTypedPointer
}
