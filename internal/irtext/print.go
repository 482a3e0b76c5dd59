package irtext

import (
	"bytes"
	"context"
	"slices"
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
