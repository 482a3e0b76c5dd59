package irtext

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/llptx/llptx/ir"
)

// attrKind returns the kind of attribute that a keyword starts.
func attrKind(word string) (ir.AttrKind, bool) {
	switch word {
	case "noundef":
		return ir.AttrNoUndef, true
	case "nonnull":
		return ir.AttrNonNull, true
	case "align":
		return ir.AttrAlign, true
	case "dereferenceable":
		return ir.AttrDereferenceable, true
	case "captures", "nocapture":
		return ir.AttrCaptures, true
	case "void", "ptr", "float", "double", "half", "i1", "i8", "i16", "i32", "i64", "true", "false", "null", "poison", "undef",
		"call", "tail", "store", "br", "ret", "define", "declare", "comdat", "addrspacecast", "getelementptr":
		return 0, false // what most often follows attributes
	case "allocalign", "allockind", "allocptr", "allocsize", "builtin", "coro_elide_safe", "coro_only_destroy_when_complete",
		"dead_on_return", "dead_on_unwind", "disable_sanitizer_instrumentation", "fn_ret_thunk_extern", "hot",
		"hybrid_patchable", "initializes", "inreg", "jumptable", "naked", "nest", "nocallback", "nocf_check",
		"nocreateundeforpoison", "nodivergencesource", "noext", "nofpclass", "noimplicitfloat", "nonlazybind", "nooutline",
		"noprofile", "noredzone", "nosanitize_bounds", "nosanitize_coverage", "optdebug", "optforfuzzing",
		"presplitcoroutine", "returns_twice", "safestack", "sanitize_address", "sanitize_alloc_token", "sanitize_hwaddress",
		"sanitize_memory", "sanitize_memtag", "sanitize_numerical_stability", "sanitize_realtime",
		"sanitize_realtime_blocking", "sanitize_thread", "sanitize_type", "shadowcallstack", "skipprofile",
		"speculative_load_hardening", "ssp", "sspreq", "sspstrong", "swiftasync", "swifterror", "swiftself", "uwtable",
		"vscale_range", "writable",
		"argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly":
		return ir.AttrKeyword, true
	}
	return lookup(word, 0, ir.AttrKeyword)
}

// attribute reads an attribute into p.attrs, if one is next.
func (p *parser) attribute(pointee ir.Type) bool {
	at := p.at
	p.limitAttrs()
	if p.peek() == '"' {
		a := ir.StringAttr(p.text(), "")
		if p.peek() == ':' { // the label of the next block
			p.at = at
			return false
		}
		if p.eat('=') {
			a.Text = p.text()
		}
		p.attrs = append(p.attrs, a)
		return true
	}
	if !isLower(p.peek()) {
		return false
	}
	word := p.peekWord()
	kind, ok := attrKind(word)
	if !ok || p.byteAt(at+len(word)) == ':' {
		return false
	}
	p.skip(word)
	a := ir.Attr{Kind: kind}
	if kind >= ir.AttrByRef && word != "nocapture" {
		p.attrArgument(&a, word, pointee)
	}
	p.attrs = append(p.attrs, a)
	return true
}

func (p *parser) limitAttrs() {
	if len(p.attrs) > ir.MaxAttrs {
		p.fail(p.at, "remove some", "there are more attributes in one place than the limit of %d", ir.MaxAttrs)
	}
}

func (p *parser) attrArgument(a *ir.Attr, word string, pointee ir.Type) {
	switch {
	case a.Kind == ir.AttrKeyword:
		a.Key = word
		if p.peek() == '(' {
			a.Text = p.keywordArguments()
		}
		return
	case a.Kind.TakesType() && p.peek() != '(' && pointee != ir.NoType:
		a.Type = pointee
		return
	case (a.Kind == ir.AttrAlign || a.Kind == ir.AttrAlignStack) && p.peek() != '(':
		p.eat('=')
		a.Int = uint64(p.alignment().Bytes())
		return
	}
	p.expect('(')
	switch a.Kind {
	case ir.AttrAlign, ir.AttrAlignStack:
		a.Int = uint64(p.alignment().Bytes())
	case ir.AttrDereferenceable, ir.AttrDereferenceableOrNull:
		a.Int = p.number("a size", math.MaxUint64)
	case ir.AttrCaptures:
		a.Int = uint64(p.captures())
	case ir.AttrMemory:
		a.Int = uint64(p.memoryEffects())
	case ir.AttrRange:
		t := p.valueType()
		p.require(p.c.Kind(t) == ir.IntKind, p.at, t)
		a.Low = p.numeral(t)
		p.expect(',')
		a.High = p.numeral(t)
	default:
		a.Type = p.typ()
	}
	p.expect(')')
}

// keywordArguments reads the brackets after an attribute that is only carried, and spaces
// their content as LLVM does.
func (p *parser) keywordArguments() string {
	start := p.at
	end := p.skipBrackets()
	text, afterWord := make([]byte, 0, 64), false
	for p.at = start; p.at < end; {
		at, isWord := p.at, isNameByte(p.peek())
		if n := len(text); n > 0 && text[n-1] == ',' || afterWord && isWord {
			text = append(text, ' ')
		}
		text, afterWord = append(text, p.src[at:p.tokenEnd(at)]...), isWord
		p.skipToken()
	}
	if written := p.src[start:end]; written == string(text) {
		return written
	}
	return string(text)
}

// alignment reads a number of bytes. Old IR writes 0 for the default.
func (p *parser) alignment() ir.Align {
	at := p.at
	n := p.number("an alignment", ir.MaxAlign)
	if n == 0 {
		return ir.NoAlign
	}
	if bits.OnesCount64(n) != 1 {
		p.fail(at, "use 1, 2, 4, 8 and so on", "the alignment %d is not a power of two", n)
	}
	return ir.AlignTo(int64(n))
}

func (p *parser) captures() ir.Captures {
	var other, result ir.Captures
	into := &other
	for first := true; first || p.eat(','); first = false {
		if p.eatWord("ret") {
			p.expect(':')
			into = &result
		}
		at := p.at
		for _, name := range captureNames {
			if p.eatWord(name.word) {
				*into |= name.parts
			}
		}
		if p.at == at {
			p.expectWord("none")
		}
	}
	return other<<4 | *into
}

func (p *parser) memoryEffects() (effects ir.MemoryEffects) {
	for first := true; first || p.eat(','); first = false {
		kind := p.oneOf(memoryKindNames[:])
		if kind >= 0 {
			p.expect(':')
		}
		switch access := p.oneOf(accessNames[:]); {
		case access < 0:
			p.expected("none, read, write or readwrite")
		case kind < 0:
			effects = ir.Everywhere(ir.Access(access))
		default:
			effects = effects.With(ir.MemoryKind(kind), ir.Access(access))
		}
	}
	return effects
}

// paramAttrs reads the attributes of a parameter, argument or result.
func (p *parser) paramAttrs() ir.AttrSet {
	if c := p.peek(); !isLower(c) && c != '"' {
		return 0
	}
	start, pointee := p.at, p.pointee
	// Attributes are mostly followed by a local value, and have mostly been seen before.
	const usualLength = 96
	ahead := p.src[start:min(start+usualLength, len(p.src))]
	if n := strings.IndexByte(ahead, '%'); n > 0 && ahead[n-1] == ' ' {
		if set, ok := p.attrSets[ahead[:n]]; ok {
			p.at += n
			return set
		}
	}
	for p.attrs = p.attrs[:0]; p.attribute(pointee); {
	}
	if len(p.attrs) == 0 {
		return 0
	}
	if pointee != ir.NoType && slices.ContainsFunc(p.attrs, func(a ir.Attr) bool { return a.Kind.TakesType() }) {
		return p.c.AttrSet(p.attrs...) // the text alone does not say which type
	}
	text := p.src[start:p.at]
	set, ok := p.attrSets[text]
	if !ok {
		set = p.c.AttrSet(p.attrs...)
		put(&p.attrSets, text, set)
	}
	return set
}

// attrGroup is the attributes of a function or call. A function's alignment may be written among them.
type attrGroup struct {
	set   ir.AttrSet
	align ir.Align
}

func (p *parser) groupDefinition() {
	if p.peek() != '#' {
		p.expected("an attribute group such as #0")
	}
	n := p.numberAfterSigil()
	p.expect('=')
	p.expect('{')
	for p.attrs = append(p.attrs[:0], p.c.AttrsOf(p.groups[n].set)...); p.attribute(ir.NoType); {
	}
	if !p.eat('}') {
		p.expected("an attribute or '}'")
	}
	put(&p.groups, n, p.internGroup())
}

// funcAttrs reads the attributes after a parameter or argument list. As in LLVM, a group
// that is not defined is empty.
func (p *parser) funcAttrs() attrGroup {
	var group attrGroup
	p.attrs = p.attrs[:0]
	for {
		if p.peek() == '#' && isDigit(p.byteAt(p.at+1)) {
			p.attrs = append(p.attrs, p.c.AttrsOf(group.set)...)
			group = p.groups[p.numberAfterSigil()]
			p.limitAttrs()
		} else if !p.attribute(ir.NoType) {
			break
		}
	}
	if len(p.attrs) == 0 {
		return group
	}
	p.attrs = append(p.attrs, p.c.AttrsOf(group.set)...)
	merged := p.internGroup()
	merged.align = max(merged.align, group.align)
	return merged
}

// internGroup interns p.attrs, with the attributes that came before memory(...) turned into it.
func (p *parser) internGroup() (group attrGroup) {
	attrs := slices.DeleteFunc(p.attrs, func(a ir.Attr) bool {
		if a.Kind == ir.AttrAlign {
			group.align = ir.AlignTo(int64(a.Int))
		}
		return a.Kind == ir.AttrAlign
	})
	group.set = p.c.AttrSet(ir.MergeMemoryAttrs(attrs)...)
	return group
}

// pendingAttrs is a global whose own attributes are read last, when all groups are known.
type pendingAttrs struct {
	g          *ir.Global
	at         int
	first, end int // its run of topLevel.pendingSets
}

// deferAttrs passes the attributes of g, and keeps p.sets for when they are read.
func (p *parser) deferAttrs(g *ir.Global) {
	top := p.top
	first := len(top.pendingSets)
	top.pendingSets = append(top.pendingSets, p.sets...)
	top.pending = append(top.pending, pendingAttrs{g, p.at, first, len(top.pendingSets)})
	p.funcAttrs()
}

func (p *parser) applyAttrGroups() {
	for _, pending := range p.top.pending {
		p.at = pending.at
		group, sets := p.funcAttrs(), p.top.pendingSets[pending.first:pending.end]
		sets[ir.FuncSlot] = group.set
		pending.g.Attrs, pending.g.Align = p.attrList(sets), max(pending.g.Align, group.align)
	}
}
