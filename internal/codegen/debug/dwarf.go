package debug

import (
	"encoding/binary"
	"strings"
)

// The numbers below are DWARF's. ptxas reads the sections itself, and knows version 2.

type tag uint16

const (
	tagFormalParameter       tag = 0x05
	tagLexicalBlock          tag = 0x0b
	tagMember                tag = 0x0d
	tagPointer               tag = 0x0f
	tagCompileUnit           tag = 0x11
	tagSubroutineType        tag = 0x15
	tagUnspecifiedParameters tag = 0x18
	tagInheritance           tag = 0x1c
	tagInlinedSubroutine     tag = 0x1d
	tagPointerToMember       tag = 0x1f
	tagSubrange              tag = 0x21
	tagBaseType              tag = 0x24
	tagEnumerator            tag = 0x28
	tagSubprogram            tag = 0x2e
	tagVariable              tag = 0x34
	tagNamespace             tag = 0x39
	tagUnspecifiedType       tag = 0x3b
)

type attribute uint16

const (
	atLocation       attribute = 0x02
	atName           attribute = 0x03
	atByteSize       attribute = 0x0b
	atBitSize        attribute = 0x0d
	atLineTable      attribute = 0x10
	atLowPC          attribute = 0x11
	atHighPC         attribute = 0x12
	atLanguage       attribute = 0x13
	atDirectory      attribute = 0x1b
	atConstValue     attribute = 0x1c
	atContainingType attribute = 0x1d
	atInline         attribute = 0x20
	atLowerBound     attribute = 0x22
	atProducer       attribute = 0x25
	atAbstractOrigin attribute = 0x31
	atAddressClass   attribute = 0x33
	atArtificial     attribute = 0x34
	atCount          attribute = 0x37
	atMemberLocation attribute = 0x38
	atDeclFile       attribute = 0x3a
	atDeclLine       attribute = 0x3b
	atDeclaration    attribute = 0x3c
	atEncoding       attribute = 0x3e
	atExternal       attribute = 0x3f
	atFrameBase      attribute = 0x40
	atSpecification  attribute = 0x47
	atType           attribute = 0x49
	atCallFile       attribute = 0x58
	atCallLine       attribute = 0x59
	atBitOffset      attribute = 0x6b
	atLinkageName    attribute = 0x2007
	atVector         attribute = 0x2107
)

type form uint8

const (
	formAddress form = 0x01
	formData2   form = 0x05
	formData4   form = 0x06
	formData8   form = 0x07
	formString  form = 0x08
	formBlock1  form = 0x0a
	formData1   form = 0x0b
	formFlag    form = 0x0c
	formSigned  form = 0x0d
	formRef4    form = 0x13
)

// The operations of location expressions.
const (
	opAddress      = 0x03
	opDeref        = 0x06
	opConstU       = 0x10
	opSwap         = 0x16
	opXDeref       = 0x18
	opPlusConst    = 0x23
	opRegister     = 0x90
	opBaseRegister = 0x92
	opCallFrame    = 0x9c
)

// entry is a node of the tree in .debug_info.
type entry struct {
	tag      tag
	fields   []field
	children []*entry

	offset, abbreviation int
}

// field is an attribute's value: some bytes, then a symbol's address or an entry's offset, then more bytes.
type field struct {
	attribute  attribute
	form       form
	head, tail []byte
	symbol     string
	target     *entry
}

func (f *field) symbolSize() int {
	if f.form == formData4 {
		return 4
	}
	return 8
}

func (e *entry) newChild(t tag) *entry {
	child := &entry{tag: t}
	e.children = append(e.children, child)
	return child
}

func (e *entry) put(f field) { e.fields = append(e.fields, f) }

func (e *entry) putNumber(a attribute, n uint64) {
	f := field{attribute: a, form: formData8, head: binary.LittleEndian.AppendUint64(nil, n)}
	switch {
	case n < 1<<8:
		f.form, f.head = formData1, f.head[:1]
	case n < 1<<16:
		f.form, f.head = formData2, f.head[:2]
	case n < 1<<32:
		f.form, f.head = formData4, f.head[:4]
	}
	e.put(f)
}

func (e *entry) putSigned(a attribute, n int64) {
	var data []byte
	for ; n < -0x40 || n >= 0x40; n >>= 7 {
		data = append(data, byte(n)|0x80)
	}
	e.put(field{attribute: a, form: formSigned, head: append(data, byte(n)&0x7f)})
}

func (e *entry) putText(a attribute, text string) {
	if text != "" {
		e.put(field{attribute: a, form: formString, head: cString(text)})
	}
}

func (e *entry) putFlag(a attribute, set bool) {
	if set {
		e.put(field{attribute: a, form: formFlag, head: []byte{1}})
	}
}

func (e *entry) putRef(a attribute, target *entry) {
	if target != nil {
		e.put(field{attribute: a, form: formRef4, target: target})
	}
}

func (e *entry) putExpression(a attribute, code ...byte) {
	e.put(field{attribute: a, form: formBlock1, head: append([]byte{byte(len(code))}, code...)})
}

func cString(text string) []byte {
	text, _, _ = strings.Cut(text, "\x00")
	return append([]byte(text), 0)
}
