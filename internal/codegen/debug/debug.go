// Package debug writes a module's debug information: .loc and .file directives, from which ptxas
// makes the line table, and for full debug information the DWARF sections that cuda-gdb reads.
//
// Functions are selected in parallel, and only note where their source locations change. Files,
// names and labels get their numbers here, as the functions are put together in order.
package debug

import (
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/codegen/symbol"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// InlinedAtPTX is the version of PTX from which .loc can say where code was inlined.
const InlinedAtPTX nvvm.Version = 72

// Level is how much is written about a function.
type Level uint8

// The levels.
const (
	None  Level = iota
	Lines       // for profilers
	Full        // for debuggers, which turns ptxas's optimiser off
)

// LevelOf returns the level that a function's compile unit asks for.
func LevelOf(g *ir.Global) Level {
	const noDebug, fullDebug = 0, 1
	m := g.Module()
	switch m.MDField(m.MDField(subprogramOf(g), ir.KeyUnit).Ref, ir.KeyEmissionKind).Int {
	case noDebug:
		return None
	case fullDebug:
		return Full
	}
	return Lines
}

func subprogramOf(g *ir.Global) ir.MD { return g.Attached.Find(ir.AttachDebug) }

// Function is what selection has noted about one function.
type Function struct {
	Level Level
	// Marks starts with the top of the body, which has no location.
	Marks     []ptx.Mark
	Variables []Variable
}

// Variable is a source variable, in one inlined copy of its function.
type Variable struct {
	Variable, InlinedAt ir.MD
	Place
}

// Place is where a variable is throughout its scope. The zero Place is nowhere.
type Place struct {
	// Register holds the variable, or if InMemory its address. Otherwise Symbol is its address.
	Register, Symbol string
	InMemory         bool
	Offset           int64
	Space            ir.AddrSpace
}

// Writer gathers the debug information of one module.
type Writer struct {
	*ir.Context
	symbols *symbol.Table
	lines
	unit
	labels int
}

// NewWriter returns a writer for a module in a version of PTX.
func NewWriter(m *ir.Module, symbols *symbol.Table, version nvvm.Version) *Writer {
	w := &Writer{Context: m.Context, symbols: symbols}
	w.lines = lines{chains: version >= InlinedAtPTX, scopes: make(map[ir.MD]scopeLines), files: make(map[string]int), names: make(map[string]int)}
	return w
}

// AppendFunction appends the text of a function, with its directives and labels put in.
func (w *Writer) AppendFunction(dst []byte, g *ir.Global, text []byte, fn *Function) []byte {
	var tree *scopeTree
	if fn.Level == Full {
		tree = w.newScopeTree(g)
	}
	w.stack = w.stack[:0]
	var from uint32
	for _, mark := range fn.Marks {
		dst, from = append(dst, text[from:mark.At]...), mark.At
		if tree != nil && tree.enter(mark.Loc) {
			dst = w.appendNewLabel(dst)
		}
		if mark.Loc == ir.NoMD {
			mark.Loc = subprogramOf(g)
		}
		dst = w.appendLocation(dst, mark.Loc)
	}
	const closing = "}\n"
	dst = append(dst, text[from:len(text)-len(closing)]...)
	if tree != nil {
		tree.finish(fn.Variables)
		dst = w.appendNewLabel(dst)
	}
	return append(dst, closing...)
}

// AppendSections appends what follows the last function.
func (w *Writer) AppendSections(dst []byte) []byte {
	if w.root != nil {
		w.describeGlobals()
		w.describePending()
		dst = appendDWARF(dst, w.root)
	}
	return w.appendFiles(w.appendNames(dst))
}
