package bitcode

import (
	"math"
	"slices"

	"github.com/llptx/llptx/ir"
)

const oldDebugInfo = "debug information from before LLVM 5"

// debugNode builds a debug-information node by its row of [nodeLayouts].
func (m *mdReader) debugNode(rec *record) ir.MDNode {
	layout := pick(nodeLayouts[:], rec.code, "kind of metadata")
	if layout.kind == ir.MDNone {
		unknown("kind of metadata", rec.code)
	}
	modernise(layout.kind, rec)
	fields := m.startFields(len(layout.slots))
	for _, s := range layout.slots {
		if field, isSet := m.field(layout, s, rec); isSet || s.form&always != 0 {
			fields = append(fields, field)
		}
	}
	return ir.MDNode{Kind: layout.kind, Distinct: rec.op(0)&1 != 0, Pos: m.module.Pos, Fields: m.endFields(fields)}
}

// modernise rearranges the operands of an older record as LLVM 22 has them. Operands that
// were only added at the end need nothing.
func modernise(kind ir.MDKind, rec *record) {
	flags, n := rec.op(0), len(rec.ops)
	switch {
	case kind == ir.DISubprogram && flags&2 == 0, kind == ir.DIGlobalVariable && flags>>1 == 0,
		kind == ir.DILocalVariable && flags&2 == 0, kind == ir.DINamespace && n > 3:
		unsupported(oldDebugInfo)
	case kind == ir.DISubprogram && flags&4 == 0: // LLVM 8 packed four fields into spFlags
		spFlags := rec.op(11) | rec.op(7)<<2 | rec.op(8)<<3 | rec.op(14)<<4
		rec.ops = slices.Concat(rec.ops[:7], rec.ops[9:11], []uint64{spFlags}, rec.ops[12:14], rec.ops[15:])
	case kind == ir.DIGlobalVariable && flags>>1 == 1:
		rec.ops = slices.Concat(rec.ops[:min(n, 9)], []uint64{rec.op(10), 0, rec.op(11)})
	case kind == ir.DIEnumerator && flags&4 == 0: // before it had a width
		rec.ops = []uint64{flags, 64, rec.op(2), rotate(complementForm(rec.op(1)))}
	case kind == ir.DITemplateValueParameter && n == 5:
		rec.ops = slices.Insert(rec.ops, 4, 0)
	case kind == ir.DIModule && n < 8:
		rec.ops = slices.Insert(rec.ops, 1, 0)
	case kind == ir.DIStringType && n == 8:
		rec.ops = slices.Insert(rec.ops, 5, 0)
	}
}

// complementForm decodes a signed number that is complemented if its lowest bit is set.
func complementForm(x uint64) int64 { return int64(x>>1) ^ -int64(x&1) }

// rotate is the inverse of [unrotate].
func rotate(x int64) uint64 {
	if x < 0 {
		return uint64(-x)<<1 | 1
	}
	return uint64(x) << 1
}

// field decodes one field, and reports whether it differs from its default.
func (m *mdReader) field(layout *nodeLayout, s slot, rec *record) (ir.MDField, bool) {
	x, isPresent := rec.opt(int(s.index)), int(s.index) < len(rec.ops)
	f := ir.MDField{Key: s.key, IsInt: true, Int: x}
	switch s.form &^ always {
	case str:
		if x == 0 && s.form&always != 0 {
			return ir.MDField{Key: s.key, Ref: m.MDString("")}, false
		}
		return ir.MDField{Key: s.key, Ref: m.orNull(x)}, x != 0
	case ref:
		return ir.MDField{Key: s.key, Ref: m.orNull(x)}, x != 0
	case directRef:
		return ir.MDField{Key: s.key, Ref: m.at(x)}, true
	case signed:
		f.Signed, f.Int = true, uint64(int32(x))
	case plusOne:
		f.Int--
	case unlessAllSet:
		return f, isPresent && uint32(x) != math.MaxUint32
	case unlessTrue:
		return f, isPresent && x == 0
	case secondBit:
		f.Int = x >> 1 & 1
		return f, f.Int != 0
	case size:
		if rec.op(0)&layout.sizeFlag != 0 {
			f = m.numberOrRef(s.key, x)
			f.Signed = false
			return f, f.Int != 0 || f.Ref != ir.NoMD
		}
	case bound:
		f = m.numberOrRef(s.key, x)
	case custom:
		return m.customField(layout.kind, f, rec)
	}
	return f, x != 0
}

func (m *mdReader) numberOrRef(key ir.MDKey, number uint64) ir.MDField {
	md := m.orNull(number)
	if n, ok := m.IntValue(m.MDValue(md)); ok {
		return ir.MDField{Key: key, IsInt: true, Signed: true, Int: uint64(n)}
	}
	return ir.MDField{Key: key, Ref: md}
}

// customField finishes the fields that fit no form. It is given the field's operand as a number.
func (m *mdReader) customField(kind ir.MDKind, f ir.MDField, rec *record) (ir.MDField, bool) {
	switch version := rec.op(0) >> 1; f.Key {
	case ir.KeyTag:
		return f, f.Int != defaultTag(kind)
	case ir.KeyLanguage:
		const versioned = 1 << 63
		if f.Int&versioned != 0 {
			f.Key, f.Int = ir.KeySourceLanguageName, f.Int&^versioned
		}
	case ir.KeyVirtualIndex:
		const spFlags, virtuality = 9, 3
		return f, f.Int != 0 || rec.opt(spFlags)&virtuality != 0
	case ir.KeyCount, ir.KeyLowerBound: // numbers at first; metadata from versions 1 and 2
		if version >= 2 || version == 1 && f.Key == ir.KeyCount {
			return m.numberOrRef(f.Key, f.Int), f.Int != 0
		}
		f.Signed = true
		if f.Key == ir.KeyLowerBound {
			f.Int = uint64(complementForm(f.Int))
		}
	case ir.KeyValue:
		return m.wideField(f.Key, rec.op(1), rec.from(3), version&1 == 0), true
	case ir.KeyNumerator, ir.KeyDenominator:
		const kindIndex, rational = 7, 2
		in := operands{rec.from(9)}
		shape := in.next()
		words := in.take(shape >> 32)
		if f.Key == ir.KeyDenominator {
			shape = in.next()
			words = in.take(shape >> 32)
		}
		return m.wideField(f.Key, shape&math.MaxUint32, words, true), rec.op(kindIndex) == rational
	case ir.KeyOperands:
		operands := make([]ir.MD, max(len(rec.ops)-4, 0))
		for i := range operands {
			operands[i] = m.orNull(rec.ops[4+i])
		}
		return ir.MDField{Key: f.Key, Ref: m.MDTuple(operands...)}, len(operands) > 0
	}
	return f, true
}

// wideField returns an integer of any width: as a number if it fits, or else as a constant.
func (m *mdReader) wideField(key ir.MDKey, width uint64, words []uint64, isSigned bool) ir.MDField {
	check(0 < width && width <= ir.MaxIntBits, "a number in debug information has the wrong width")
	if !isSigned {
		width = min(width+1, ir.MaxIntBits) // a constant reads as signed
	}
	v := m.wideInt(m.IntType(int(width)), words)
	n, fits := m.UintValue(v)
	if isSigned {
		var x int64
		x, fits = m.IntValue(v)
		n = uint64(x)
	}
	if !fits {
		return ir.MDField{Key: key, Signed: isSigned, Ref: m.MDConst(v)}
	}
	return ir.MDField{Key: key, IsInt: true, Signed: isSigned, Int: n}
}

// defaultTag returns the DWARF tag that a kind of node has unless it states another.
func defaultTag(kind ir.MDKind) uint64 {
	const stringType, baseType, templateValue = 0x12, 0x24, 0x30
	switch kind {
	case ir.DIStringType:
		return stringType
	case ir.DITemplateValueParameter:
		return templateValue
	}
	return baseType
}
