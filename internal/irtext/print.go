package irtext

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/llptx/llptx/internal/par"
	"github.com/llptx/llptx/ir"
)

// Print returns a module as LLVM 22 text. A function whose body is not loaded is printed as a declaration.
func Print(m *ir.Module) []byte { return PrintOn(par.NewPool(context.Background(), 1), m) }

// PrintOn is [Print] with several workers.
func PrintOn(pool par.Pool, m *ir.Module) []byte {
	globals := m.Globals()
	w := writer{symbols: newSymbols(m)}
	w.listGlobals()
	for _, g := range globals {
		if g.Kind != ir.Function {
			w.noteGlobal(g)
		}
	}
	for _, named := range m.Named {
		for _, md := range named.Nodes {
			w.noteMD(md)
		}
	}
	size := 0
	for _, g := range globals {
		size += sizeGuess(g)
	}
	w.buf = make([]byte, 0, 2*size) // pages that stay unused cost nothing

	w.comdats(globals)
	w.variables(globals, ir.Variable)
	w.variables(globals, ir.Alias)
	w.functions(pool, globals)
	w.attrGroups()
	w.namedMetadata()
	w.nodeDefinitions(pool)

	head := writer{symbols: w.symbols} // which types it defines is known only now
	head.moduleHeader()
	head.typeDefinitions()
	head.paragraph()
	text := slices.Insert(w.buf, 0, head.buf...)
	if bytes.HasSuffix(text, []byte("\n\n")) {
		return text[:len(text)-1]
	}
	return text
}

// sizeGuess returns about how many bytes a global takes, with the mentions of its name.
func sizeGuess(g *ir.Global) int {
	const perGlobal, perInst, perDataByte, mentions = 120, 56, 3, 4
	size := perGlobal + mentions*len(g.Name())
	if g.Body != nil {
		size += perInst * g.Body.NumValues()
	} else if g.Init != ir.NoValue {
		size += perDataByte * len(g.Module().Data(g.Init))
	}
	return size
}

func (w *writer) functions(pool par.Pool, globals []*ir.Global) {
	functions := slices.DeleteFunc(slices.Clone(globals), func(g *ir.Global) bool { return g.Kind != ir.Function })
	w.paragraph()
	w.section(pool, section{
		len:  len(functions),
		size: func(i int) int { return sizeGuess(functions[i]) },
		note: func(i int) { w.noteGlobal(functions[i]) },
		print: func(w *writer, i int) {
			w.function(functions[i])
			w.char('\n')
		},
	})
}

// PrintFunc returns one function as text. Its attribute groups and metadata are numbered
// as if it were alone, and are not listed.
func PrintFunc(f *ir.Func) []byte {
	w := writer{symbols: newSymbols(f.Module())}
	w.noteGlobal(f.Owner)
	w.function(f.Owner)
	return w.buf
}

// writer appends text to a buffer.
type writer struct {
	*symbols
	buf []byte

	f      *ir.Func
	values []label // by local value
	blocks []label
	names  []string   // those of the labels that are no numbers
	taken  localTable // the names in f

	enumText map[[2]uint64]string // by enumeration and number
}

func (w *writer) str(s string) { w.buf = append(w.buf, s...) }
func (w *writer) char(c byte)  { w.buf = append(w.buf, c) }

func (w *writer) int(n int64) {
	if n < 0 {
		w.char('-')
		n = -n
	}
	w.uint(uint64(n))
}

// uint spells the small numbers itself, since most of a body is made of them.
func (w *writer) uint(n uint64) {
	switch {
	case n < 10:
		w.buf = append(w.buf, '0'+byte(n))
	case n < 100:
		w.buf = append(w.buf, '0'+byte(n/10), '0'+byte(n%10))
	case n < 1000:
		w.buf = append(w.buf, '0'+byte(n/100), '0'+byte(n/10%10), '0'+byte(n%10))
	case n < 10000:
		w.buf = append(w.buf, '0'+byte(n/1000), '0'+byte(n/100%10), '0'+byte(n/10%10), '0'+byte(n%10))
	default:
		w.buf = strconv.AppendUint(w.buf, n, 10)
	}
}

// word writes a keyword and a space, unless it is empty.
func (w *writer) word(s string) {
	if s != "" {
		w.buf = append(append(w.buf, s...), ' ')
	}
}

func (w *writer) strIf(wanted bool, s string) {
	if wanted {
		w.str(s)
	}
}

// comma separates item i of a list from the one before.
func (w *writer) comma(i int) { w.strIf(i > 0, ", ") }

// paragraph leaves one blank line after what has been written.
func (w *writer) paragraph() {
	w.strIf(len(w.buf) > 1 && w.buf[len(w.buf)-2] != '\n', "\n")
}

const hexDigits = "0123456789ABCDEF"

func appendEscape(dst []byte, c byte) []byte {
	return append(dst, '\\', hexDigits[c>>4], hexDigits[c&15])
}

func appendQuoted(dst []byte, s string) []byte {
	dst = append(dst, '"')
	start := 0
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			dst, start = appendEscape(append(dst, s[start:i]...), c), i+1
		}
	}
	return append(append(dst, s[start:]...), '"')
}

func (w *writer) quoted(s string) { w.buf = appendQuoted(w.buf, s) }

func isPlainByte(c byte) bool { return isNameByte(c) && c < 0x80 }

// appendName appends a name, in quotes if it needs them.
func appendName(dst []byte, name string) []byte {
	if isPlainName(name) {
		return append(dst, name...)
	}
	return appendQuoted(dst, name)
}

func isPlainName(name string) bool {
	if name == "" || isDigit(name[0]) {
		return false
	}
	for len(name) >= 8 && load64(name)&highs == 0 && notAlphanumeric(load64(name)) == 0 {
		name = name[8:]
	}
	for i := range len(name) {
		if !isPlainByte(name[i]) {
			return false
		}
	}
	return true
}

// labelled writes some text and a string, unless the string is empty.
func (w *writer) labelled(label, s string) {
	if s != "" {
		w.str(label)
		w.quoted(s)
	}
}

func (w *writer) moduleHeader() {
	line := func(label, s string) {
		w.labelled(label, s)
		w.strIf(s != "", "\n")
	}
	line("source_filename = ", w.m.SourceName)
	line("target datalayout = ", w.m.DataLayout)
	line("target triple = ", w.m.Triple)
	w.paragraph()
	for text := range strings.Lines(w.m.ModuleAsm) {
		w.str("module asm ")
		w.quoted(strings.TrimSuffix(text, "\n"))
		w.char('\n')
	}
}

func (w *writer) typeDefinitions() {
	w.paragraph()
	for _, t := range w.structs {
		w.typ(t)
		w.str(" = type ")
		w.buf = append(w.c.AppendStructBody(w.buf, t, w.appendStructName), '\n')
	}
}

func (w *writer) comdats(globals []*ir.Global) {
	w.paragraph()
	seen := make(map[string]bool)
	for _, g := range globals {
		if g.Comdat != nil && !seen[g.Comdat.Name] {
			seen[g.Comdat.Name] = true
			w.buf = appendName(append(w.buf, '$'), g.Comdat.Name)
			w.str(" = comdat ")
			w.str(g.Comdat.Selection)
			w.char('\n')
		}
	}
}

func (w *writer) qualifiers(g *ir.Global) {
	if g.Linkage != ir.External || g.Kind == ir.Variable && g.Init == ir.NoValue {
		w.word(g.Linkage.String())
	}
	implied := g.Linkage.IsLocal() || g.Visibility != ir.DefaultVisibility && g.Linkage != ir.ExternWeak
	w.strIf(g.DSOLocal && !implied, "dso_local ")
	w.word(visibilityNames[g.Visibility])
	if g.Rare != nil {
		w.word(g.Rare.DLLStorage)
		w.word(g.Rare.ThreadLocal)
	}
}

func (w *writer) addrSpace(before string, space ir.AddrSpace, after string) {
	if space != 0 {
		w.str(before)
		w.str("addrspace(")
		w.uint(uint64(space))
		w.char(')')
		w.str(after)
	}
}

func (w *writer) variables(globals []*ir.Global, kind ir.GlobalKind) {
	w.paragraph()
	for _, g := range globals {
		if g.Kind != kind {
			continue
		}
		w.globalName(g)
		w.str(" = ")
		w.qualifiers(g)
		w.word(unnamedAddrNames[g.UnnamedAddr])
		if kind == ir.Alias {
			w.str("alias ")
			w.typ(g.ValueType)
			w.str(", ")
			w.aliasTarget(g.Init)
		} else {
			w.variableContent(g)
		}
		w.properties(g, ", ")
		w.attachments(", ", g.Attached)
		w.attrGroup(g.AttrsAt(ir.FuncSlot))
		w.char('\n')
	}
}

// aliasTarget leaves out the type of the expressions for which LLVM wants none.
func (w *writer) aliasTarget(v ir.Value) {
	if op := w.c.Op(v); op == ir.GEP || op == ir.BitCast || op == ir.AddrSpaceCast || op == ir.IntToPtr {
		w.constant(v)
	} else {
		w.typedValue(v)
	}
}

func (w *writer) variableContent(g *ir.Global) {
	w.addrSpace("", g.Space(), " ")
	w.strIf(g.ExternallyInitialized, "externally_initialized ")
	w.strIf(g.Constant, "constant ")
	w.strIf(!g.Constant, "global ")
	w.typ(g.ValueType)
	if g.Init != ir.NoValue {
		w.char(' ')
		w.constant(g.Init)
	}
}

// properties writes what ends a global, each item after a separator.
func (w *writer) properties(g *ir.Global, separator string) {
	var rare ir.RareProperties
	if g.Rare != nil {
		rare = *g.Rare
	}
	w.labelled(separator+"section ", g.Section)
	w.labelled(separator+"partition ", rare.Partition)
	w.labelled(separator+"code_model ", rare.CodeModel)
	for _, word := range rare.Sanitizer {
		w.str(separator + word)
	}
	if g.Comdat != nil {
		w.str(separator + "comdat")
		if g.Comdat.Name != g.Name() {
			w.buf = append(appendName(append(w.buf, "($"...), g.Comdat.Name), ')')
		}
	}
	w.align(separator, g.Align)
	w.labelled(" gc ", rare.GC)
	for i, v := range [...]ir.Value{rare.Prefix, rare.Prologue, rare.Personality} {
		if v != ir.NoValue {
			w.str([...]string{" prefix ", " prologue ", " personality "}[i])
			w.typedValue(v)
		}
	}
}

func (w *writer) align(separator string, align ir.Align) {
	if align != ir.NoAlign {
		w.str(separator)
		w.str("align ")
		w.int(align.Bytes())
	}
}

func (w *writer) callConv(conv ir.CallConv) {
	if conv == ir.CConv {
		return
	}
	for _, name := range convNames {
		if name.conv == conv {
			w.word(name.word)
			return
		}
	}
	w.word("cc" + strconv.Itoa(int(conv)))
}

func (w *writer) function(g *ir.Global) {
	f := g.Body
	if f == nil {
		w.str("declare")
		w.attachments(" ", g.Attached)
		w.char(' ')
	} else {
		w.nameLocals(f)
		w.str("define ")
	}
	w.qualifiers(g)
	w.callConv(g.Conv)
	w.word(w.attrText(g.AttrsAt(ir.ResultSlot)))
	w.typ(w.c.Result(g.ValueType))
	w.char(' ')
	w.globalName(g)
	w.parameters(g)
	if g.UnnamedAddr != ir.NamedAddr {
		w.str(" " + unnamedAddrNames[g.UnnamedAddr])
	}
	w.addrSpace(" ", g.Space(), "")
	w.attrGroup(g.AttrsAt(ir.FuncSlot))
	w.properties(g, " ")
	if f != nil {
		w.attachments(" ", g.Attached)
		w.body()
	}
	w.char('\n')
}

func (w *writer) parameters(g *ir.Global) {
	w.char('(')
	params := w.c.ParamTypes(g.ValueType)
	for i, t := range params {
		w.comma(i)
		w.typ(t)
		w.paramAttrs(g.AttrsAt(ir.ParamSlot(i)))
		if g.Body != nil {
			w.char(' ')
			w.value(g.Body.Param(i))
		}
	}
	if w.c.IsVariadic(g.ValueType) {
		w.comma(len(params))
		w.str("...")
	}
	w.char(')')
}
