package bitcode

import (
	"cmp"
	"encoding/binary"
	"math/big"
	"slices"

	"github.com/llptx/llptx/ir"
)

// The codes of constant records. Those with a number in their name are older forms.
const (
	constSetType        = 1
	constNull           = 2
	constUndef          = 3
	constInteger        = 4
	constWideInteger    = 5
	constFloat          = 6
	constAggregate      = 7
	constString         = 8
	constCString        = 9
	constBinary         = 10
	constCast           = 11
	constGEP1           = 12
	constSelect         = 13
	constExtractElement = 14
	constInsertElement  = 15
	constShuffle        = 16
	constCompare        = 17
	constShuffleResize  = 19
	constGEP1InBounds   = 20
	constBlockAddress   = 21
	constData           = 22
	constAsm1           = 23
	constGEP2           = 24
	constUnary          = 25
	constPoison         = 26
	constDSOLocal       = 27
	constAsm2           = 28
	constNoCFI          = 29
	constAsm            = 30
	constGEPInRange     = 31
	constGEP            = 32
	constPtrAuth        = 33
)

// valueTable numbers the values of a module, and after them those of one function.
type valueTable struct {
	reader     *reader
	outer, own []ir.Value
}

func (t *valueTable) len() uint64 { return uint64(len(t.outer) + len(t.own)) }

// at returns the value of an ID, or NoValue if that is still to come.
func (t *valueTable) at(id uint64) ir.Value {
	if id < uint64(len(t.reader.globals)) {
		return t.reader.global(id)
	}
	if id < uint64(len(t.outer)) {
		return t.outer[id]
	}
	if id -= uint64(len(t.outer)); id < uint64(len(t.own)) {
		return t.own[id]
	}
	return ir.NoValue
}

// constantReader reads one block of constants, which may name each other in any order.
type constantReader struct {
	*reader
	table     *valueTable
	compounds []compound // in order of ID
	deepest   int        // among the parts of the constant being built
	building  int        // how many constants are waiting for a part to be built
}

// compound is a constant that is made of others.
type compound struct {
	record
	id    uint64
	t     ir.Type
	depth int
}

// readConstants adds the constants of a block to a table.
func (r *reader) readConstants(block *cursor, table *valueTable) {
	c := constantReader{reader: r, table: table}
	var kept archive
	t := ir.I32
	for rec := range block.records() {
		if rec.code == constSetType {
			t = r.typeAt(rec.op(0))
			check(r.IsSized(t) || t == ir.Token, "a constant has a type without values")
			continue
		}
		v := r.leafConstant(rec, t)
		if v == ir.NoValue {
			c.compounds = append(c.compounds, compound{record: kept.keep(rec), id: table.len(), t: t})
		}
		table.own = append(table.own, v)
	}
	for i := range c.compounds {
		c.part(c.compounds[i].id)
	}
}

// leafConstant returns the constant of a record that names no other, and otherwise NoValue.
func (r *reader) leafConstant(rec *record, t ir.Type) ir.Value {
	switch rec.code {
	case constNull:
		return r.Zero(t)
	case constUndef:
		return r.Undef(t)
	case constPoison:
		return r.Poison(t)
	case constInteger, constWideInteger:
		check(r.Kind(r.Scalar(t)) == ir.IntKind, "an integer constant has another type")
		return r.wideInt(t, rec.ops)
	case constFloat:
		if r.Kind(t) == ir.VectorKind {
			return r.Splat(t, r.float(r.Elem(t), rec))
		}
		return r.float(t, rec)
	case constCString:
		rec.ops = append(rec.ops, 0)
		return r.data(t, rec.ops)
	case constString, constData:
		return r.data(t, rec.ops)
	case constAsm, constAsm1, constAsm2:
		return r.inlineAsm(rec)
	}
	return ir.NoValue
}

// wideInt returns the integer whose 64-bit words, lowest first, are stored as signed numbers.
func (r *reader) wideInt(t ir.Type, words []uint64) ir.Value {
	check(len(words) > 0, "an integer constant has no value")
	if t <= ir.I64 || r.Bits(r.Scalar(t)) <= 64 {
		return r.Int(t, unrotate(words[0]))
	}
	var data []byte
	for _, word := range slices.Backward(words) {
		data = binary.BigEndian.AppendUint64(data, uint64(unrotate(word)))
	}
	return r.BigInt(t, new(big.Int).SetBytes(data))
}

func (r *reader) float(t ir.Type, rec *record) ir.Value {
	check(r.Kind(t) == ir.FloatKind, "a floating-point constant has another type")
	if r.Bits(t) <= 64 {
		return r.FromBits(t, rec.op(0))
	}
	low, high := rec.op(0), rec.op(1)
	if t == ir.X86FP80 { // stored with the sign and exponent first
		low, high = low<<16|high&0xffff, low>>48
	}
	data := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, low), high)
	return r.FromBytes(t, string(data[:r.StoreSize(t)]))
}

// data returns an array or vector of numbers.
func (r *reader) data(t ir.Type, numbers []uint64) ir.Value {
	elem, kind := r.Elem(t), r.Kind(t)
	check((kind == ir.ArrayKind || kind == ir.VectorKind) && ir.IsDataElem(elem) && r.Len(t) == len(numbers),
		"a constant array does not fit its type")
	if kind == ir.VectorKind {
		members := make([]ir.Value, len(numbers))
		for i, n := range numbers {
			members[i] = r.FromBits(elem, n)
		}
		return r.Aggregate(t, members)
	}
	size := int(r.StoreSize(elem))
	data := make([]byte, 0, len(numbers)*size+8)
	for _, n := range numbers {
		data = binary.LittleEndian.AppendUint64(data, n)[:len(data)+size]
	}
	return r.FromBytes(t, string(data))
}

func (r *reader) inlineAsm(rec *record) ir.Value {
	in := operands{rec.ops}
	if rec.code == constAsm {
		in.next() // the function type, which each call repeats
	}
	flags := in.next()
	asm := ir.Asm{SideEffects: flags&1 != 0, AlignStack: flags&2 != 0, Intel: flags&4 != 0, CanUnwind: flags&8 != 0}
	asm.Text = in.counted()
	asm.Constraints = in.counted()
	return r.InlineAsm(asm)
}

// part returns the constant of an ID, first building it if it is one of the block's compounds.
func (c *constantReader) part(id uint64) ir.Value {
	v := c.table.at(id)
	i, isCompound := slices.BinarySearchFunc(c.compounds, id, func(e compound, id uint64) int { return cmp.Compare(e.id, id) })
	if !isCompound {
		check(v.IsConst(), "a constant is made of something that is not one")
		return v
	}
	e := &c.compounds[i]
	if v == ir.NoValue {
		check(e.depth == 0, "a constant contains itself")
		deepest := c.deepest
		c.building, c.deepest, e.depth = c.building+1, 0, 1
		checkDepth(c.building)
		v = c.build(&e.record, e.t)
		check(c.Type(v) == e.t, "a constant does not fit its type")
		c.building, c.deepest, e.depth = c.building-1, deepest, c.deepest+1
		checkDepth(e.depth)
		c.table.own[id-uint64(len(c.table.outer))] = v
	}
	c.deepest = max(c.deepest, e.depth)
	return v
}

func (c *constantReader) build(rec *record, t ir.Type) ir.Value {
	at := func(i int) ir.Value { return c.part(rec.op(i)) }
	switch rec.code {
	case constAggregate:
		check((c.IsAggregate(t) || c.Kind(t) == ir.VectorKind) && c.Len(t) == len(rec.ops), "a constant does not fit its type")
		members := make([]ir.Value, len(rec.ops))
		for i := range members {
			members[i] = at(i)
			check(c.Type(members[i]) == c.Member(t, i), "a constant does not fit its type")
		}
		return c.Aggregate(t, members)
	case constCast:
		op, x := *pick(castOps[:], rec.op(0), "cast"), at(2)
		if op == ir.BitCast && c.Type(x) == t { // between typed pointers
			return x
		}
		if op == ir.BitCast && c.Kind(t) == ir.PtrKind && c.Kind(c.Type(x)) == ir.PtrKind {
			// Clang 19 casts tables of virtual bases between address spaces in this way. LLVM keeps the bits.
			op, x = ir.IntToPtr, c.Expr(ir.Inst{Op: ir.PtrToInt, Type: ir.I64}, x)
		}
		return c.Expr(ir.Inst{Op: op, Type: t}, x)
	case constGEP, constGEP1, constGEP1InBounds, constGEP2, constGEPInRange:
		return c.buildGEP(rec, t)
	case constBinary:
		return c.Expr(c.binary(rec.op(0), t, rec.opt(3)), at(1), at(2))
	case constUnary:
		return c.Expr(ir.Inst{Op: ir.FNeg, Type: t}, at(1))
	case constCompare:
		return c.Expr(c.comparison(rec.op(3), t, 0), at(1), at(2))
	case constSelect:
		return c.Expr(ir.Inst{Op: ir.Select, Type: t}, at(0), at(1), at(2))
	case constExtractElement:
		return c.Expr(ir.Inst{Op: ir.ExtractElement, Type: t}, at(1), at(3))
	case constInsertElement:
		return c.Expr(ir.Inst{Op: ir.InsertElement, Type: t}, at(0), at(1), at(3))
	case constShuffle:
		return c.Expr(ir.Inst{Op: ir.ShuffleVector, Type: t}, at(0), at(1), at(2))
	case constShuffleResize:
		return c.Expr(ir.Inst{Op: ir.ShuffleVector, Type: t}, at(1), at(2), at(3))
	case constDSOLocal, constNoCFI:
		return at(1)
	case constBlockAddress:
		unsupported("a blockaddress constant")
	case constPtrAuth, constPtrAuth + 1:
		unsupported("a ptrauth constant")
	}
	unknown("kind of constant", rec.code)
	return ir.NoValue
}

func (c *constantReader) buildGEP(rec *record, t ir.Type) ir.Value {
	in, gep := operands{rec.ops}, ir.Inst{Op: ir.GEP, Type: t}
	if isFirstForm := rec.code == constGEP1 || rec.code == constGEP1InBounds; isFirstForm && len(rec.ops)%2 == 0 {
		gep.Elem = c.typeAt(c.pointee(rec.op(0)))
	} else {
		gep.Elem = c.typeAt(in.next())
	}
	switch rec.code {
	case constGEP1InBounds:
		gep.Flags = flagsOf(ir.GEP, 1)
	case constGEP2:
		gep.Flags = flagsOf(ir.GEP, in.next()&1)
	case constGEP, constGEPInRange:
		gep.Flags = flagsOf(ir.GEP, in.next())
	}
	var low, high ir.Value
	if rec.code == constGEPInRange {
		low, high = c.readRange(&in, in.next())
	}
	var args []ir.Value
	for len(args) == 0 || in.more() {
		args = append(args, c.part(in.take(2)[1])) // after its type
	}
	if low != ir.NoValue {
		from, _ := c.IntValue(low)
		to, _ := c.IntValue(high)
		return c.InRangeGEP(gep, int32(from), int32(to), args...)
	}
	if c.Type(args[0]) == t && c.AllZero(args[1:]) {
		return args[0] // it only changed the type of a typed pointer
	}
	return c.Expr(gep, args...)
}
