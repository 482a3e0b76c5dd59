// Package irtext reads the textual IR of LLVM 7 to 22, and prints that of LLVM 22.
//
// The reader makes no tokens and no syntax tree: a recursive-descent parser looks at bytes
// and writes the IR. One serial pass reads everything but function bodies, of which it only
// finds the ends. Each body is parsed when it is loaded, so bodies are parsed in parallel,
// and those that nothing uses are not parsed at all.
//
// Typed pointers, old attributes and debug intrinsics take today's forms as they are read.
// Package upgrade does the rest.
package irtext

import (
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/ir"
)

// Options adjusts [Read].
type Options struct {
	// KeepNames keeps the names of local values and blocks, which only printing needs.
	KeepNames bool
	// AsWritten leaves an access without an alignment if neither it nor a target states one,
	// so that the printed text still suits any target. Such a module is not fit for passes.
	// Exception handling, which cannot be printed back, is then refused.
	AsWritten bool
}

// reader holds what the names of one file mean. Once the top level has been read it does
// not change, and the parsers of all bodies share it.
type reader struct {
	Options
	start  scanner // at the start of the file
	m      *ir.Module
	layout string // the data layout as written

	types      map[string]*typeDef
	globals    map[string]*ir.Global
	groups     map[uint64]attrGroup
	nodes      nodeTable
	paramNames []int32 // for each parameter of each definition, the offset of its name, or the complement of that of its type

	expanded atomic.Int64 // see parser.expand

	mu   sync.Mutex
	idle []*parser
}

// parser is one goroutine's position, scratch space and caches.
type parser struct {
	scanner
	*reader
	c     *ir.Context
	top   *topLevel // nil in a body
	depth int

	// pointee is what the type just read points to, if it was a typed pointer.
	pointee ir.Type

	// Stacks for the members of what is being read.
	typeStack  []ir.Type
	valueStack []ir.Value
	fieldStack []ir.MDField

	attrs      []ir.Attr
	sets       []ir.AttrSet
	attached   ir.Attachments
	fieldArena []ir.MDField

	caches
	bodyState
}

// topLevel is the state of the serial pass: mostly, what is used before it is defined.
type topLevel struct {
	typeOrder    []*typeDef
	typesIndexed bool
	inTypedDef   bool       // in the definition of a type that may hold typed pointers
	forward      *ir.Module // holds globals until they are defined
	forwardUses  map[*ir.Global]int
	comdats      map[string]*comdatUse
	namedLists   map[string]int // indexes ir.Module.Named
	pending      []pendingAttrs
	pendingSets  []ir.AttrSet
	moduleAsm    []byte
	landmarks    [len(landmarkBytes)]int
}

// maxErrors is how many top-level errors are reported before reading stops.
const maxErrors = 20

// Read parses a file, and returns nil if it has errors. Function bodies are left for
// [ir.Global.Load], which reports their errors to diags. The module refers to file.Data,
// which must not change.
func Read(c *ir.Context, file *diag.File, diags *diag.List, opts Options) *ir.Module {
	r := &reader{
		Options: opts,
		start:   scanner{src: asString(file.Data), file: file, diags: diags, newline: file.Newline()},
		m:       c.NewModule(),
		globals: make(map[string]*ir.Global),
	}
	r.m.Pos = file.Pos(0)
	p := r.takeParser()
	p.top = new(topLevel)
	if !p.isText() || !p.entities() || !attempt(p.resolveForwardUses) {
		return nil
	}
	r.m.ModuleAsm = string(p.top.moduleAsm)
	p.top = nil
	r.release(p)
	return r.m
}

// asString returns bytes that will not change as a string, without copying them.
func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (r *reader) takeParser() *parser {
	r.mu.Lock()
	defer r.mu.Unlock()
	if n := len(r.idle); n > 0 {
		p := r.idle[n-1]
		r.idle = r.idle[:n-1]
		return p
	}
	return &parser{scanner: r.start, reader: r, c: r.m.Context}
}

func (r *reader) release(p *parser) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, p)
}

// foreignFiles lists what is most often passed by mistake, by how it starts.
var foreignFiles = [...]struct{ start, what, help string }{
	{"\xFF\xFE", "UTF-16 text", "save it as UTF-8"},
	{"\xFE\xFF", "UTF-16 text", "save it as UTF-8"},
	{"\x1F\x8B", "compressed with gzip", "unpack it first"},
	{"\x7FELF", "an ELF object", "pass the LLVM IR that it was compiled from"},
	{"!<arch>\n", "an archive", "extract its bitcode members first"},
	{"//", "PTX or source code", "pass LLVM IR; clang writes it with -S -emit-llvm"},
	{"#include", "source code", "pass LLVM IR; clang writes it with -S -emit-llvm"},
}

func (p *parser) isText() bool {
	for _, file := range foreignFiles {
		if strings.HasPrefix(p.src, file.start) {
			p.report(0, file.help, "the input is %s", file.what)
			return false
		}
	}
	return true
}

// entities reads the top level, going on after an error at the next line that starts a definition.
func (p *parser) entities() bool {
	p.moveTo(len(p.src) - len(strings.TrimPrefix(p.src, "\uFEFF")))
	errors, start := 0, 0
	for errors < maxErrors && !attempt(func() {
		for p.at < len(p.src) {
			start = p.at
			p.entity()
		}
	}) {
		errors++
		p.depth = 0
		p.skipToDefinition(start)
	}
	return errors == 0
}

func (p *parser) skipToDefinition(i int) {
	for {
		if i = p.find(p.newline, i) + 1; i >= len(p.src) {
			p.at = len(p.src)
			return
		}
		p.at = i
		if w := p.peekWord(); p.peek() == '@' || p.peek() == '!' || w == "define" || w == "declare" || w == "attributes" {
			return
		}
	}
}

func (p *parser) entity() {
	switch p.peek() {
	case '!':
		p.metadataDefinition()
		return
	case '@':
		p.variableOrAlias()
		return
	case '%':
		p.typeDefinition()
		return
	case '$':
		p.comdatDefinition()
		return
	case '^': // a ThinLTO summary, which says nothing of the module's meaning
		p.moveTo(p.find(p.newline, p.at))
		return
	}
	start := p.at
	switch p.word() {
	case "define":
		p.function(true)
	case "declare":
		p.function(false)
	case "attributes":
		p.groupDefinition()
	case "source_filename":
		p.expect('=')
		p.m.SourceName = p.text()
	case "target":
		p.target()
	case "module":
		p.expectWord("asm")
		p.top.moduleAsm = append(append(p.top.moduleAsm, p.text()...), '\n')
	case "deplibs":
		p.expect('=')
		p.skipBrackets()
	case "uselistorder", "uselistorder_bb":
		p.skipUseListOrder()
	default:
		p.at = start
		p.expected("a definition or declaration of LLVM IR")
	}
}

func (p *parser) target() {
	if p.eatWord("triple") {
		p.expect('=')
		p.m.Triple = p.text()
		return
	}
	p.expectWord("datalayout")
	p.expect('=')
	at := p.at
	p.layout = p.text()
	p.m.DataLayout = p.layout
	if err := p.c.AdoptLayout(p.m.DataLayout); err != nil {
		p.fail(at, "remove the line to get the target's own layout", "%v", err)
	}
}

// skipUseListOrder passes a directive that only reproduces LLVM's in-memory order of uses.
func (p *parser) skipUseListOrder() {
	for p.at < len(p.src) && (!p.eat(',') || p.peek() != '{') {
		if strings.IndexByte("([{<", p.peek()) >= 0 {
			p.skipBrackets()
		} else {
			p.skipToken()
		}
	}
	p.skipBrackets()
}

// resolveForwardUses completes what was used before its definition, and reports what has none.
func (p *parser) resolveForwardUses() {
	for _, def := range p.top.typeOrder {
		p.resolveType(def)
	}
	p.applyAttrGroups()
	undefined := p.nodes.undefined(p.c)
	for _, at := range p.top.forwardUses {
		undefined = append(undefined, at)
	}
	for _, use := range p.top.comdats {
		if use.Selection == "" {
			undefined = append(undefined, use.at)
		}
	}
	p.failUndefined(undefined)
}
