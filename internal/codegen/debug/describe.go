package debug

import (
	"encoding/binary"

	"github.com/llptx/llptx/ir"
)

// unit is the one compile unit that describes the whole module. A node of metadata gets an entry
// when something first refers to it, so types that no code uses are left out.
type unit struct {
	root    *entry
	entries map[ir.MD]*entry
	pending []ir.MD
	// bodies is the entries of the subprograms that were not inlined away.
	bodies map[ir.MD]*entry
}

// The bits of LLVM's DIFlags and DISPFlags that DWARF needs.
const (
	flagForward    = 1 << 2
	flagVirtual    = 1 << 5
	flagArtificial = 1 << 6
	flagVector     = 1 << 11
	flagStatic     = 1 << 12
	flagBitField   = 1 << 19

	subprogramLocal      = 1 << 2
	subprogramDefinition = 1 << 3
)

// openUnit starts the compile unit, which takes its name from the first that has code.
func (w *Writer) openUnit(md ir.MD) {
	if w.root != nil {
		return
	}
	w.unit = unit{root: &entry{tag: tagCompileUnit}, entries: make(map[ir.MD]*entry), bodies: make(map[ir.MD]*entry)}
	file := w.MDField(md, ir.KeyFile).Ref
	w.root.putText(atProducer, w.text(md, ir.KeyProducer))
	w.root.putNumber(atLanguage, w.MDField(md, ir.KeyLanguage).Int)
	w.root.putText(atName, w.text(file, ir.KeyFilename))
	w.root.put(field{attribute: atLineTable, form: formData4, symbol: ".debug_line"})
	w.root.putText(atDirectory, w.text(file, ir.KeyDirectory))
}

// entryOf returns the entry of a type, namespace or subprogram, or nil for none.
func (w *Writer) entryOf(md ir.MD) *entry {
	if md != ir.NoMD && w.entries[md] == nil {
		w.entries[md], w.pending = &entry{tag: w.tagOf(md)}, append(w.pending, md)
	}
	return w.entries[md]
}

func (w *Writer) tagOf(md ir.MD) tag {
	switch stated := tag(w.MDField(md, ir.KeyTag).Int); w.MDKind(md) {
	case ir.DIBasicType:
		return max(stated, tagBaseType)
	case ir.DIDerivedType, ir.DICompositeType:
		if stated != 0 {
			return stated
		}
	case ir.DISubroutineType:
		return tagSubroutineType
	case ir.DISubprogram:
		return tagSubprogram
	case ir.DINamespace:
		return tagNamespace
	}
	return tagUnspecifiedType
}

// parentOf returns the entry that holds that of a node. What is local to a function goes at the top.
func (w *Writer) parentOf(md ir.MD) *entry {
	if scope := w.scopeOf(md); w.MDKind(scope) == ir.DINamespace || w.MDKind(scope) == ir.DICompositeType {
		return w.entryOf(scope)
	}
	return w.root
}

// describePending fills in the entries that have been referred to, and those that they refer to.
func (w *Writer) describePending() {
	for i := 0; i < len(w.pending); i++ {
		md := w.pending[i]
		e, parent := w.entries[md], w.root
		if w.MDField(md, ir.KeyDeclaration).Ref == ir.NoMD {
			parent = w.parentOf(md)
		}
		parent.children = append(parent.children, e)
		switch w.MDKind(md) {
		case ir.DISubprogram:
			w.describeSubprogram(e, md, w.text(md, ir.KeyLinkageName))
			if w.MDField(md, ir.KeySPFlags).Int&subprogramDefinition != 0 {
				e.putNumber(atInline, 1)
			} else {
				e.putFlag(atDeclaration, true)
				w.describeParameters(e, w.MDField(md, ir.KeyType).Ref)
			}
		case ir.DISubroutineType:
			e.putRef(atType, w.resultOf(md))
			w.describeParameters(e, md)
		default:
			w.describeType(e, md)
		}
	}
}

// describeName puts what all named things have.
func (w *Writer) describeName(e *entry, md ir.MD) {
	e.putText(atName, w.text(md, ir.KeyName))
	if line := w.MDField(md, ir.KeyLine).Int; line != 0 {
		e.putNumber(atDeclFile, uint64(w.fileOf(md)))
		e.putNumber(atDeclLine, line)
	}
	e.putFlag(atArtificial, w.flags(md)&flagArtificial != 0)
}

func (w *Writer) flags(md ir.MD) uint64 { return w.MDField(md, ir.KeyFlags).Int }

func (w *Writer) describeSubprogram(e *entry, md ir.MD, symbol string) {
	e.putText(atLinkageName, symbol) // ptxas crashes if this follows the name
	w.describeName(e, md)
	e.putRef(atSpecification, w.entryOf(w.MDField(md, ir.KeyDeclaration).Ref))
	e.putRef(atType, w.resultOf(w.MDField(md, ir.KeyType).Ref))
	e.putFlag(atExternal, w.MDField(md, ir.KeySPFlags).Int&subprogramLocal == 0)
}

func (w *Writer) resultOf(signature ir.MD) *entry {
	return w.entryOf(w.MDOperand(w.MDField(signature, ir.KeyTypes).Ref, 0))
}

func (w *Writer) describeParameters(e *entry, signature ir.MD) {
	for i, t := range w.list(signature, ir.KeyTypes) {
		if i > 0 && t.Ref == ir.NoMD {
			e.newChild(tagUnspecifiedParameters)
		} else if i > 0 {
			parameter := e.newChild(tagFormalParameter)
			parameter.putRef(atType, w.entryOf(t.Ref))
			parameter.putFlag(atArtificial, w.flags(t.Ref)&flagArtificial != 0)
		}
	}
}

func (w *Writer) list(md ir.MD, key ir.MDKey) []ir.MDField {
	return w.MDNode(w.MDField(md, key).Ref).Fields
}

// integer returns a field that is a number or a constant, and false if it is absent or only known at run time.
func (w *Writer) integer(md ir.MD, key ir.MDKey) (int64, bool) {
	f := w.MDField(md, key)
	if v := w.MDValue(f.Ref); v != ir.NoValue {
		return w.IntValue(v)
	}
	return int64(f.Int), f.IsInt
}

func (w *Writer) describeType(e *entry, md ir.MD) {
	w.describeName(e, md)
	e.putRef(atType, w.entryOf(w.MDField(md, ir.KeyBaseType).Ref))
	e.putFlag(atDeclaration, w.flags(md)&flagForward != 0)
	e.putFlag(atVector, w.flags(md)&flagVector != 0)
	if bits, _ := w.integer(md, ir.KeySize); bits > 0 {
		e.putNumber(atByteSize, (uint64(bits)+7)/8)
	}
	switch e.tag {
	case tagBaseType:
		e.putNumber(atEncoding, w.MDField(md, ir.KeyEncoding).Int)
	case tagPointer:
		class, ok := w.integer(md, ir.KeyDwarfAddressSpace)
		if !ok {
			class = int64(classGeneric)
		}
		e.putNumber(atAddressClass, uint64(class))
	case tagPointerToMember:
		e.putRef(atContainingType, w.entryOf(w.MDField(md, ir.KeyExtraData).Ref))
	}
	for _, element := range w.list(md, ir.KeyElements) {
		w.describeElement(e, element.Ref)
	}
}

// describeElement adds a member, a dimension or an enumerator. Methods are added when code refers to them.
func (w *Writer) describeElement(parent *entry, md ir.MD) {
	switch t := w.tagOf(md); {
	case w.MDKind(md) == ir.DISubrange:
		e := parent.newChild(tagSubrange)
		if first, ok := w.integer(md, ir.KeyLowerBound); ok {
			e.putSigned(atLowerBound, first)
		}
		if count, ok := w.integer(md, ir.KeyCount); ok && count >= 0 {
			e.putNumber(atCount, uint64(count))
		}
	case w.MDKind(md) == ir.DIEnumerator:
		e := parent.newChild(tagEnumerator)
		w.describeName(e, md)
		value, _ := w.integer(md, ir.KeyValue)
		e.putSigned(atConstValue, value)
	case (t == tagMember || t == tagInheritance) && w.flags(md)&(flagStatic|flagVirtual) == 0:
		e := parent.newChild(t)
		w.describeName(e, md)
		e.putRef(atType, w.entryOf(w.MDField(md, ir.KeyBaseType).Ref))
		offset, _ := w.integer(md, ir.KeyOffset)
		if bits, _ := w.integer(md, ir.KeySize); w.flags(md)&flagBitField != 0 {
			e.putNumber(atBitSize, uint64(bits))
			e.putNumber(atBitOffset, uint64(offset))
		} else {
			e.putExpression(atMemberLocation, binary.AppendUvarint([]byte{opPlusConst}, uint64(offset)/8)...)
		}
	}
}
