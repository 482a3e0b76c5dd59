package irtext

import (
	"strings"

	"github.com/llptx/llptx/ir"
)

// typeDef is the definition of a named type. It is parsed when it is first needed, since
// its members may be defined after it.
type typeDef struct {
	name      string
	at, body  int
	typ       ir.Type
	resolving bool
	// opaquePointers is set once the body is known to hold no typed pointer.
	opaquePointers bool
}

func (p *parser) typeDefinition() {
	at := p.at
	name := p.name()
	p.expect('=')
	p.expectWord("type")
	def := p.noteType(name, at)
	if def.at != at {
		p.redefined(at)
	}
	p.skipType()
	def.opaquePointers = strings.IndexByte(p.src[def.body:p.at], '*') < 0
}

// noteType records the definition whose body is next, unless its name has one.
func (p *parser) noteType(name string, at int) *typeDef {
	def := p.types[name]
	if def == nil {
		def = &typeDef{name: name, at: at, body: p.at}
		put(&p.types, name, def)
		p.top.typeOrder = append(p.top.typeOrder, def)
	}
	return def
}

// indexTypes finds all definitions of types, for a file that uses one before defining it.
func (p *parser) indexTypes() {
	resume := p.at
	p.top.typesIndexed = true
	for p.at < len(p.src) {
		if at := p.at; p.peek() != '%' {
			p.skipToken()
		} else if name := p.name(); p.eat('=') && p.eatWord("type") {
			p.noteType(name, at)
		}
	}
	p.at = resume
}

// skipType passes a type without looking up its names. It returns the type if that is a
// typed pointer, and otherwise NoType.
func (p *parser) skipType() (pointer ir.Type) {
	switch p.peek() {
	case '{', '[', '<':
		p.skipBrackets()
	case '%':
		p.name()
	default:
		p.word()
	}
	for {
		switch space, spaced := p.addrSpace(); {
		case p.eat('*') || spaced:
			pointer = p.c.PtrType(space)
		case p.peek() == '(':
			p.skipBrackets()
			pointer = ir.NoType
		default:
			return pointer
		}
	}
}

func (p *parser) namedType() ir.Type {
	at := p.at
	name := p.name()
	def := p.types[name]
	if def == nil && p.top != nil && !p.top.typesIndexed {
		p.indexTypes()
		def = p.types[name]
	}
	if def == nil {
		p.undefined(at)
	}
	return p.resolveType(def)
}

func (p *parser) resolveType(def *typeDef) ir.Type {
	if def.typ != ir.NoType {
		return def.typ
	}
	if def.resolving {
		p.fail(def.at, "refer to it through a pointer", "the type '%s' contains itself", p.tokenAt(def.at))
	}
	resume, outer := p.at, p.top.inTypedDef
	def.resolving, p.top.inTypedDef = true, !def.opaquePointers
	defer func() { def.resolving, p.top.inTypedDef = false, outer }()
	p.nest()
	switch p.at = def.body; {
	case p.eatWord("opaque"):
		def.typ = p.c.OpaqueStructType(def.name)
	case p.atStruct():
		def.typ = p.structType(def.name)
	default:
		def.typ = p.memberType()
	}
	p.depth--
	p.at = resume
	return def.typ
}

// typ reads any type.
func (p *parser) typ() ir.Type {
	t := p.baseType()
	p.pointee = ir.NoType
	if startsSuffix(p.peek()) {
		return p.typeSuffixes(t)
	}
	return t
}

// valueType reads a type that a value can have.
func (p *parser) valueType() ir.Type {
	at := p.at
	if t, n := p.commonType(); n > 0 {
		// Only a suffix, or more than one blank, needs the general path.
		x := p.eightAt(at + n)
		if byte(x) == ' ' {
			x, n = x>>8, n+1
		} else if byte(x) != ',' {
			x = ' '
		}
		if c := byte(x); startsToken(c) && !startsSuffix(c) {
			p.at, p.pointee = at+n, ir.NoType
			return t
		}
	}
	t := p.typ()
	if t > ir.Ptr {
		p.checkValueType(at, t)
	}
	return t
}

func startsSuffix(c byte) bool { return c == '*' || c == '(' || c == 'a' }

// commonType returns the type whose spelling comes next and its length, or 0 for a rarer type.
func (p *parser) commonType() (t ir.Type, length int) {
	x := p.ahead()
	switch firstBytes(x, 3) {
	case 'i' | '3'<<8 | '2'<<16:
		return ir.I32, len("i32")
	case 'i' | '6'<<8 | '4'<<16:
		return ir.I64, len("i64")
	case 'p' | 't'<<8 | 'r'<<16:
		if x != load64("ptr addr") {
			return ir.Ptr, len("ptr")
		}
		x = p.eightAt(p.at + 8)
		if space := byte(x>>48) - '0'; space < 10 && x&^(0xff<<48) == load64("space(\x00)") {
			return p.c.PtrType(ir.AddrSpace(space)), len("ptr addrspace(0)")
		}
	case 'i' | '1'<<8 | ' '<<16:
		return ir.I1, len("i1")
	case 'i' | '8'<<8 | ','<<16, 'i' | '8'<<8 | ' '<<16:
		return ir.I8, len("i8")
	case 'f' | 'l'<<8 | 'o'<<16:
		if firstBytes(x, len("float")) == load64("float\x00\x00\x00") {
			return ir.Float, len("float")
		}
	}
	return ir.NoType, 0
}

func (p *parser) checkValueType(at int, t ir.Type) {
	if kind := p.c.Kind(t); kind == ir.VoidKind || kind == ir.FuncKind || kind == ir.LabelKind {
		p.fail(at, "use a pointer, or a type of data", "no value can have the type %s", p.typeName(t))
	}
}

func (p *parser) baseType() ir.Type {
	at := p.at
	switch p.peek() {
	case 'i':
		if width, end := p.digits(at + 1); end > at+1 {
			if width == 0 || width > ir.MaxIntBits {
				p.fail(at, "choose a width within them", "the width of '%s' is outside the limits of 1 to %d bits", p.tokenAt(at), ir.MaxIntBits)
			}
			p.moveTo(end)
			return p.c.IntType(int(width))
		}
	case '%':
		return p.namedType()
	case '<', '[', '{':
		return p.bracketedType()
	}
	switch p.word() {
	case "ptr":
		if space, ok := p.addrSpace(); ok {
			return p.c.PtrType(space)
		}
		return ir.Ptr
	case "float":
		return ir.Float
	case "void":
		return ir.Void
	case "double":
		return ir.Double
	case "half":
		return ir.Half
	case "bfloat":
		return ir.BFloat
	case "fp128":
		return ir.FP128
	case "x86_fp80":
		return ir.X86FP80
	case "ppc_fp128":
		return ir.PPCFP128
	case "label":
		return ir.Label
	case "metadata":
		return ir.Metadata
	case "token":
		return ir.Token
	case "target", "x86_mmx", "x86_amx":
		p.unsupported(at, "the target type '"+p.tokenAt(at)+"'", "generate the IR for the nvptx64 target")
	}
	p.at = at
	p.expected("a type")
	return ir.NoType
}

// typeSuffixes reads what makes t a typed pointer or a function type.
func (p *parser) typeSuffixes(t ir.Type) ir.Type {
	for {
		if p.peek() == '(' {
			t = p.functionType(t)
			p.pointee = ir.NoType
			continue
		}
		space, spaced := p.addrSpace()
		if !spaced && p.peek() != '*' {
			return t
		}
		p.expect('*')
		p.pointee, t = t, p.c.PtrType(space)
	}
}

// addrSpace reads addrspace(N), if that is next.
func (p *parser) addrSpace() (ir.AddrSpace, bool) {
	const opening = "addrspace("
	if rest := p.src[p.at:]; len(rest) > len(opening)+1 && rest[:len(opening)] == opening &&
		isDigit(rest[len(opening)]) && rest[len(opening)+1] == ')' {
		p.moveTo(p.at + len("addrspace(0)"))
		return ir.AddrSpace(rest[len(opening)] - '0'), true
	}
	if !p.eatWord("addrspace") {
		return 0, false
	}
	p.expect('(')
	var space ir.AddrSpace
	if p.peek() == '"' {
		space = p.symbolicSpace()
	} else {
		space = ir.AddrSpace(p.number("an address space", ir.MaxAddrSpace))
	}
	p.expect(')')
	return space, true
}

// symbolicSpace reads the letter by which the data layout names an address space.
func (p *parser) symbolicSpace() ir.AddrSpace {
	at := p.at
	letter := p.quoted()
	if letter != "A" && letter != "G" && letter != "P" {
		p.fail(at, "write its number", "unknown address space %s", p.tokenAt(at))
	}
	_, rest, _ := strings.Cut("-"+p.layout, "-"+letter)
	space, _ := (&scanner{src: rest}).digits(0)
	return ir.AddrSpace(min(space, ir.MaxAddrSpace))
}

func (p *parser) functionType(result ir.Type) ir.Type {
	at, base, variadic := p.at, len(p.typeStack), false
	p.nest()
	p.expect('(')
	for first := true; p.more(first, ')'); first = false {
		if variadic = p.eatWord("..."); variadic {
			p.expect(')')
			break
		}
		t := p.valueType()
		p.typeStack = append(p.typeStack, t)
	}
	p.depth--
	t := p.funcType(result, p.typeStack[base:], variadic)
	p.typeStack = p.typeStack[:base]
	return p.checkLimits(at, t)
}

func (p *parser) checkLimits(at int, t ir.Type) ir.Type {
	if p.c.Depth(t) > ir.MaxNesting {
		p.tooDeep(at)
	}
	if p.c.Parts(t) > ir.MaxTypeParts {
		p.fail(at, "use arrays for members that repeat", "the type has more parts than the limit of %d", ir.MaxTypeParts)
	}
	return t
}

func (p *parser) atStruct() bool {
	at := p.at
	p.eat('<')
	found := p.peek() == '{'
	p.at = at
	return found
}

// newBracketedType reads a struct, array or vector type.
func (p *parser) newBracketedType() (t ir.Type) {
	at := p.at
	p.nest()
	switch {
	case p.atStruct():
		t = p.structType("")
	case p.eat('['):
		n := p.number("an array's length", ir.MaxArrayLen)
		p.expectWord("x")
		t = p.c.ArrayType(p.memberType(), int(n))
		p.expect(']')
	default:
		t = p.vectorType()
	}
	p.depth--
	return p.checkLimits(at, t)
}

func (p *parser) vectorType() ir.Type {
	at := p.at
	p.expect('<')
	if p.eatWord("vscale") {
		p.unsupported(at, "a scalable vector (vscale)", "use vectors of a fixed length")
	}
	n := p.number("a vector's length", ir.MaxVectorLen)
	p.expectWord("x")
	elem := p.memberType()
	if kind := p.c.Kind(elem); n == 0 || kind != ir.IntKind && kind != ir.FloatKind && kind != ir.PtrKind {
		p.fail(at, "use an array", "a vector must hold one or more integers, floats or pointers")
	}
	p.expect('>')
	return p.c.VectorType(elem, int(n))
}

func (p *parser) structType(name string) ir.Type {
	at, base := p.at, len(p.typeStack)
	packed := p.eat('<')
	p.expect('{')
	for first := true; p.more(first, '}'); first = false {
		t := p.memberType()
		p.typeStack = append(p.typeStack, t)
	}
	if packed {
		p.expect('>')
	}
	t := p.c.NamedStructType(name, packed, p.typeStack[base:])
	p.typeStack = p.typeStack[:base]
	return p.checkLimits(at, t)
}

// memberType reads the type of a field or element. In the definition of a named type it does
// not look behind typed pointers, where that very type may be.
func (p *parser) memberType() ir.Type {
	at := p.at
	if p.top != nil && p.top.inTypedDef {
		if pointer := p.skipType(); pointer != ir.NoType {
			return pointer
		}
		p.at = at
	}
	t := p.valueType()
	if t == ir.Metadata || t == ir.Token {
		p.fail(at, "remove the member", "an aggregate cannot hold the type %s", p.typeName(t))
	}
	return t
}
