package irtext

import (
	"strings"

	"github.com/llptx/llptx/ir"
)

// qualifiers is what comes before the type of a global.
type qualifiers struct {
	linkage                 ir.Linkage
	statesLinkage, dsoLocal bool
	visibility              ir.Visibility
	unnamedAddr             ir.UnnamedAddr
	dllStorage, threadLocal string
}

func (p *parser) qualifiers() (q qualifiers) {
	for linkage := range ir.NumLinkages {
		if q.statesLinkage = p.eatWord(linkage.String()); q.statesLinkage {
			q.linkage = linkage
			break
		}
	}
	q.dsoLocal = !p.eatWord("dso_preemptable") && p.eatWord("dso_local")
	if !p.eatWord("default") {
		q.visibility = ir.Visibility(max(p.oneOf(visibilityNames[:]), 0))
	}
	if word := p.peekWord(); word == "dllimport" || word == "dllexport" {
		q.dllStorage = p.word()
	}
	if p.eatWord("thread_local") {
		q.threadLocal = "thread_local"
		if p.eat('(') {
			q.threadLocal += "(" + p.word() + ")"
			p.expect(')')
		}
	}
	q.unnamedAddr = p.unnamedAddr()
	return q
}

func (p *parser) unnamedAddr() ir.UnnamedAddr {
	return ir.UnnamedAddr(max(p.oneOf(unnamedAddrNames[:]), 0))
}

func rare(g *ir.Global) *ir.RareProperties {
	if g.Rare == nil {
		g.Rare = new(ir.RareProperties)
	}
	return g.Rare
}

// symbolName returns the name of the global that has a table key.
func symbolName(key string) string {
	if strings.HasPrefix(key, numberedPrefix) {
		return ""
	}
	return key
}

// header is what is known of a global by the time that it can be made.
type header struct {
	qualifiers
	kind      ir.GlobalKind
	key       string
	at        int
	valueType ir.Type
	space     ir.AddrSpace
}

// define makes a global, or completes the one that earlier uses refer to.
func (p *parser) define(h *header) *ir.Global {
	g := p.globals[h.key]
	if g == nil {
		g = p.m.NewGlobal(h.kind, symbolName(h.key), h.valueType, h.space)
		p.globals[h.key] = g
	} else {
		use, isForward := p.top.forwardUses[g]
		if !isForward {
			p.redefined(h.at)
		}
		if g.Space() != h.space {
			p.mismatch(use, p.c.PtrType(h.space), p.c.PtrType(g.Space()))
		}
		delete(p.top.forwardUses, g)
		g.Kind, g.ValueType = h.kind, h.valueType
		p.m.Adopt(g)
	}
	g.Pos, g.Linkage, g.Visibility, g.UnnamedAddr = p.file.Pos(h.at), h.linkage, h.visibility, h.unnamedAddr
	g.DSOLocal = h.dsoLocal
	if h.dllStorage != "" || h.threadLocal != "" {
		g.Rare = &ir.RareProperties{DLLStorage: h.dllStorage, ThreadLocal: h.threadLocal}
	}
	return g
}

// globalAddr reads a use of a global as a value of type t.
func (p *parser) globalAddr(t ir.Type) ir.Value {
	at := p.at
	key := p.name()
	g := p.globals[key]
	if g == nil {
		if p.top == nil {
			p.undefined(at)
		}
		if p.top.forward == nil {
			p.top.forward = p.c.NewModule()
		}
		g = p.top.forward.NewGlobal(ir.Variable, symbolName(key), ir.NoType, p.c.Space(t))
		p.globals[key] = g
		put(&p.top.forwardUses, g, at)
	}
	return p.addrOf(at, g, t)
}

func (p *parser) addrOf(at int, g *ir.Global, t ir.Type) ir.Value {
	if has := p.c.PtrType(g.Space()); has != t {
		p.mismatch(at, has, t)
	}
	return g.Addr()
}

func (p *parser) variableOrAlias() {
	h := header{kind: ir.Variable, at: p.at}
	h.key = p.name()
	p.expect('=')
	h.qualifiers = p.qualifiers()
	h.space, _ = p.addrSpace()
	h.unnamedAddr = max(h.unnamedAddr, p.unnamedAddr())
	external := p.eatWord("externally_initialized")
	var g *ir.Global
	switch word := p.peekWord(); word {
	case "global", "constant":
		p.skip(word)
		h.valueType = p.valueType()
		g = p.define(&h)
		g.Constant, g.ExternallyInitialized = word == "constant", external
		if !h.statesLinkage || h.linkage > ir.ExternWeak {
			g.Init = p.constant(h.valueType)
		}
	case "alias":
		p.skip(word)
		g = p.alias(&h)
	case "ifunc":
		p.unsupported(p.at, "ifunc", "call the chosen function directly")
	default:
		p.expected("'global', 'constant' or 'alias'")
	}
	for p.eat(',') {
		if p.peek() == '!' {
			g.Attached = append(g.Attached, p.attachment())
		} else if !p.property(g) {
			p.expected("a property such as 'align' or 'section'")
		}
	}
	if c := p.peek(); c == '#' || c == '"' {
		p.sets = append(p.sets[:0], 0)
		p.deferAttrs(g)
	}
}

func (p *parser) alias(h *header) *ir.Global {
	h.kind, h.valueType = ir.Alias, p.typ()
	p.expect(',')
	var target ir.Value
	if opcode(p.peekWord()) != ir.Removed {
		target = p.expression()
	} else {
		target = p.typedConstant()
	}
	h.space = p.c.Space(p.c.Type(target))
	g := p.define(h)
	g.Init = target
	return g
}

// property reads one of the optional properties that end a global, if one is next.
func (p *parser) property(g *ir.Global) bool {
	at := p.at
	switch word := p.word(); word {
	case "align":
		g.Align = p.alignment()
	case "section":
		g.Section = p.text()
	case "comdat":
		name := g.Name()
		if p.eat('(') {
			at = p.at
			name = p.comdatName()
			p.expect(')')
		}
		g.Comdat = &p.comdat(name, at).Comdat
	case "partition":
		rare(g).Partition = p.text()
	case "code_model":
		rare(g).CodeModel = p.text()
	case "gc":
		rare(g).GC = p.text()
	case "prefix":
		rare(g).Prefix = p.typedConstant()
	case "prologue":
		rare(g).Prologue = p.typedConstant()
	case "personality":
		rare(g).Personality = p.typedConstant()
	case "no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit":
		rare(g).Sanitizer = append(rare(g).Sanitizer, word)
	default:
		p.at = at
		return false
	}
	return true
}

// comdatUse is a comdat and where it was first named. It has no Selection until it is defined.
type comdatUse struct {
	ir.Comdat
	at int
}

func (p *parser) comdatName() string {
	if p.peek() != '$' {
		p.expected("the name of a comdat")
	}
	return strings.TrimPrefix(p.name(), numberedPrefix)
}

func (p *parser) comdat(name string, at int) *comdatUse {
	use := p.top.comdats[name]
	if use == nil {
		use = &comdatUse{ir.Comdat{Name: name}, at}
		put(&p.top.comdats, name, use)
	}
	return use
}

func (p *parser) comdatDefinition() {
	at := p.at
	comdat := p.comdat(p.comdatName(), at)
	if comdat.Selection != "" {
		p.redefined(at)
	}
	p.expect('=')
	p.expectWord("comdat")
	switch word := p.peekWord(); word {
	case "any", "exactmatch", "largest", "nodeduplicate", "samesize":
		comdat.Selection = word
	case "noduplicates":
		comdat.Selection = "nodeduplicate"
	default:
		p.expected("a comdat selection such as 'any'")
	}
	p.word()
}

func (p *parser) function(defined bool) {
	var attached ir.Attachments
	for !defined && p.peek() == '!' {
		attached = append(attached, p.attachment())
	}
	h := header{kind: ir.Function, qualifiers: p.qualifiers()}
	conv := p.callConv()
	p.pointee = ir.NoType
	p.sets = append(p.sets[:0], 0, p.paramAttrs())
	result := p.typ()
	if result != ir.Void {
		p.checkValueType(p.at, result)
	}
	h.at = p.at
	if p.peek() != '@' {
		p.expected("the function's name")
	}
	h.key = p.name()
	firstParam := len(p.paramNames)
	h.valueType = p.signature(result)
	h.unnamedAddr = p.unnamedAddr()
	h.space, _ = p.addrSpace()
	g := p.define(&h)
	g.Conv, g.Attached = conv, attached
	p.deferAttrs(g)
	for p.property(g) {
	}
	if !defined {
		p.paramNames = p.paramNames[:firstParam]
		return
	}
	for p.peek() == '!' {
		g.Attached = append(g.Attached, p.attachment())
	}
	if p.peek() != '{' {
		p.expected("an attribute, or '{' to start the body")
	}
	start := p.at
	g.Source = &bodySource{p.reader, start, p.skipBody(), firstParam}
}

// signature reads a parameter list, adding to p.sets and p.paramNames.
func (p *parser) signature(result ir.Type) ir.Type {
	base, variadic := len(p.typeStack), false
	p.expect('(')
	for first := true; p.more(first, ')'); first = false {
		if variadic = p.eatWord("..."); variadic {
			p.expect(')')
			break
		}
		at := ^p.at
		t := p.valueType()
		p.typeStack = append(p.typeStack, t)
		p.sets = append(p.sets, p.paramAttrs())
		if p.peek() == '%' {
			at = p.at
			p.localName()
		}
		p.paramNames = append(p.paramNames, int32(at))
	}
	t := p.funcType(result, p.typeStack[base:], variadic)
	p.typeStack = p.typeStack[:base]
	return t
}

// landmarkBytes is all that decides where a body ends: braces, and the starts of the strings
// and comments in which braces do not count.
const landmarkBytes = `}{";/`

// skipBody passes a function's body and returns its end. It hops from landmark to landmark
// by vectorised searches, keeping the next of each kind.
func (p *parser) skipBody() int {
	start, next := p.at, &p.top.landmarks
	for i, depth := start, 0; ; {
		nearest := len(p.src)
		for k := range next {
			if next[k] < i {
				next[k] = p.find(landmarkBytes[k], i)
			}
			nearest = min(nearest, next[k])
		}
		switch i = nearest + 1; p.byteAt(nearest) {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				p.moveTo(i)
				return i
			}
		case '"':
			i = min(p.find('"', i)+1, len(p.src))
		case ';', '/':
			i = max(p.commentEnd(nearest), i)
		default:
			*next = [len(landmarkBytes)]int{}
			p.fail(start, "the file may have been cut short, or the body has an unmatched brace or quote", "the function's body has no closing '}'")
		}
	}
}
