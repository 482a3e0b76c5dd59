package irtext

import (
	"math"
	"strings"

	"github.com/llptx/llptx/ir"
)

// nodeTable maps the numbers of metadata nodes to their handles.
type nodeTable struct {
	// The nodes numbered below len(firstUse) have consecutive handles.
	first    ir.MD
	firstUse []int32 // 0 for a node that has not been named
	sparse   map[uint64]sparseNode
}

type sparseNode struct {
	md       ir.MD
	firstUse int
}

// numberedNode reads the likes of !7.
func (p *parser) numberedNode() ir.MD {
	at, t := p.at, &p.nodes
	if n, end := p.smallNumber(at + 1); end > at+1 && !isDigit(p.byteAt(end)) && n < uint64(len(t.firstUse)) && t.firstUse[n] != 0 {
		p.moveTo(end)
		return t.first + ir.MD(n)
	}
	n := p.numberAfterSigil()
	if t.firstUse == nil && p.top != nil {
		t.firstUse = make([]int32, p.guessNodeCount())
		t.first = p.c.ReserveMD(len(t.firstUse))
	}
	if n < uint64(len(t.firstUse)) {
		if t.firstUse[n] == 0 {
			if p.top == nil {
				p.undefined(at)
			}
			t.firstUse[n] = int32(at) + 1
		}
		return t.first + ir.MD(n)
	}
	node, ok := t.sparse[n]
	if !ok {
		if p.top == nil {
			p.undefined(at)
		}
		node = sparseNode{p.c.ReserveMD(1), at}
		put(&t.sparse, n, node)
	}
	return node.md
}

// guessNodeCount relies on LLVM's habit of defining the highest number last. A wrong guess costs only time.
func (p *parser) guessNodeCount() int {
	last, _ := p.digits(strings.LastIndex(p.src, "\n!") + len("\n!"))
	return int(min(last, uint64(len(p.src)/len("!0 = !{}\n")))) + 1
}

// undefined returns where each node that has no definition was first named.
func (t *nodeTable) undefined(c *ir.Context) (offsets []int) {
	for n, use := range t.firstUse {
		if use != 0 && c.MDKind(t.first+ir.MD(n)) == ir.MDNone {
			offsets = append(offsets, int(use)-1)
		}
	}
	for _, node := range t.sparse {
		if c.MDKind(node.md) == ir.MDNone {
			offsets = append(offsets, node.firstUse)
		}
	}
	return offsets
}

func (p *parser) metadataDefinition() {
	at := p.at
	if !isDigit(p.byteAt(at + 1)) {
		p.namedMetadata()
		return
	}
	md := p.numberedNode()
	if p.c.MDKind(md) != ir.MDNone {
		p.redefined(at)
	}
	p.expect('=')
	p.c.DefineMD(md, p.nodeContent(at))
}

func (p *parser) namedMetadata() {
	name := p.metadataName()
	p.expect('=')
	p.expect('!')
	p.expect('{')
	i, ok := p.top.namedLists[name]
	if !ok {
		i = len(p.m.Named)
		p.m.Named = append(p.m.Named, ir.NamedMD{Name: name})
		put(&p.top.namedLists, name, i)
	}
	for first := true; p.more(first, '}'); first = false {
		p.m.Named[i].Nodes = append(p.m.Named[i].Nodes, p.node())
	}
}

// metadataName reads the name after the "!" that is next.
func (p *parser) metadataName() string {
	p.at++
	start, end := p.at, p.nameEnd(p.at)
	escaped := p.byteAt(end) == '\\'
	for p.byteAt(end) == '\\' {
		end = p.nameEnd(end + 1)
	}
	if end == start {
		p.expected("a name")
	}
	p.moveTo(end)
	if escaped {
		return unescape(p.src[start:end])
	}
	return p.src[start:end]
}

func (p *parser) attachment() ir.Attachment {
	return ir.Attachment{Kind: p.attachKind(), Node: p.node()}
}

// node reads a reference to a node, or one written in place.
func (p *parser) node() ir.MD {
	if p.peek() == '!' && isDigit(p.byteAt(p.at+1)) {
		return p.numberedNode()
	}
	at := p.at
	if !strings.HasPrefix(p.src[at:], "!DIExpression(") {
		return p.c.NewMD(p.nodeContent(at))
	}
	text := p.src[at:min(p.find(')', at)+1, len(p.src))]
	md, ok := p.expressions[text]
	if ok {
		p.skip(text)
	} else if md = p.c.NewMD(p.nodeContent(at)); !strings.ContainsAny(text, ";/") {
		put(&p.expressions, text, md)
	}
	return md
}

// metadata reads a node, a string, a constant or null.
func (p *parser) metadata() ir.MD {
	switch c := p.peek(); {
	case c == '!' && p.byteAt(p.at+1) == '"':
		p.at++
		return p.c.MDString(p.text())
	case c == '!' || c == 'd' && p.peekWord() == "distinct":
		return p.node()
	case p.eatWord("null"):
		return ir.NoMD
	}
	t := p.valueType()
	if p.peek() == '%' {
		p.unsupported(p.at, "a local value as metadata outside a debug record", "pass the value itself")
	}
	return p.c.MDConst(p.constant(t))
}

// nodeContent reads a tuple or a debug-information node that is said to be at an offset.
func (p *parser) nodeContent(at int) ir.MDNode {
	node := ir.MDNode{Kind: ir.MDTuple, Pos: p.file.Pos(at), Distinct: p.eatWord("distinct")}
	if !p.eat('!') {
		p.expected("a metadata node")
	}
	closer := byte('}')
	if !p.eat('{') {
		node.Kind, closer = p.nodeKind(), ')'
		p.expect('(')
	}
	p.nest()
	base := len(p.fieldStack)
	var seen [(ir.NumMDKeys + 63) / 64]uint64
	for first := true; p.more(first, closer); first = false {
		var field ir.MDField
		switch node.Kind {
		case ir.MDTuple:
			field.Ref = p.metadata()
		case ir.DIExpression:
			field = ir.MDField{IsInt: true, Int: p.enumerator()}
		default:
			at := p.at
			field = p.field()
			if word, bit := &seen[field.Key/64], uint64(1)<<(field.Key%64); *word&bit == 0 {
				*word |= bit
			} else {
				p.fail(at, "remove one of them", "the field '%s' is given twice", field.Key)
			}
		}
		p.fieldStack = append(p.fieldStack, field)
	}
	p.depth--
	node.Fields = p.popFields(base)
	return node
}

// popFields moves the top of the field stack to lasting storage.
func (p *parser) popFields(base int) []ir.MDField {
	const largestChunk = 4096
	fields := p.fieldStack[base:]
	p.fieldStack = p.fieldStack[:base]
	if len(fields) > cap(p.fieldArena)-len(p.fieldArena) {
		p.fieldArena = make([]ir.MDField, 0, max(len(fields), min(2*cap(p.fieldArena)+32, largestChunk)))
	}
	start := len(p.fieldArena)
	p.fieldArena = append(p.fieldArena, fields...)
	return p.fieldArena[start:len(p.fieldArena):len(p.fieldArena)]
}

func (p *parser) nodeKind() ir.MDKind {
	word := p.peekWord()
	kind, ok := lookup(word, ir.DILocation, ir.NumMDKinds)
	if !ok {
		p.expected("a metadata node")
	}
	p.skip(word)
	return kind
}

func (p *parser) fieldKey() ir.MDKey {
	word := p.peekWord()
	key, ok := lookup(word, ir.KeyLine, ir.KeyInlinedAt+1) // those of a location
	if !ok {
		if key, ok = p.fieldKeys[word]; !ok {
			if key, ok = lookup(word, ir.KeyLine, ir.NumMDKeys); !ok {
				p.expected("the name of a debug-information field")
			}
			put(&p.fieldKeys, word, key)
		}
	}
	p.skip(word)
	p.expect(':')
	return key
}

func (p *parser) field() ir.MDField {
	field := ir.MDField{Key: p.fieldKey()}
	switch c := p.peek(); {
	case c == '!':
		field.Ref = p.metadata()
	case c == '"':
		field.Ref = p.c.MDString(p.text())
	case field.Key == ir.KeyValue && (isDigit(c) || c == '-') && len(p.peekWord()) >= len("9223372036854775807"):
		p.wideEnumerator(&field)
	case c == '-':
		field.IsInt, field.Signed, field.Int = true, true, uint64(p.signed())
	case isDigit(c) || 'A' <= c && c <= 'Z':
		for field.IsInt, field.Int = true, p.enumerator(); p.eat('|'); {
			field.Int |= p.enumerator()
		}
	case p.eatWord("true"):
		field.IsInt, field.Int = true, 1
	case p.eatWord("false"):
		field.IsInt = true
	case field.Key == ir.KeyOperands && c == '{':
		var operands []ir.MD
		for p.expect('{'); p.more(len(operands) == 0, '}'); {
			operands = append(operands, p.metadata())
		}
		field.Ref = p.c.MDTuple(operands...)
	default:
		field.Ref = p.metadata()
	}
	return field
}

// wideEnumerator reads a value that may not fit in 64 bits, and if so holds it as a constant.
func (p *parser) wideEnumerator(field *ir.MDField) {
	switch x := p.bigInteger(ir.I128); {
	case x.IsUint64():
		field.IsInt, field.Int = true, x.Uint64()
	case x.IsInt64():
		field.IsInt, field.Signed, field.Int = true, true, uint64(x.Int64())
	default:
		field.Ref = p.c.MDConst(p.c.BigInt(p.c.IntType(min(x.BitLen()+1, ir.MaxIntBits)), x))
	}
}

// enumerator reads a number, or a name that stands for one.
func (p *parser) enumerator() uint64 {
	if isDigit(p.peek()) {
		return p.number("a number", math.MaxUint64)
	}
	word := p.peekWord()
	n, ok := p.dwarfWords[word]
	if !ok {
		if n, ok = lookupEnumerator(word); !ok {
			p.expected("a number or a known debug-information constant")
		}
		put(&p.dwarfWords, word, n)
	}
	p.skip(word)
	return n
}
