package ir

import (
	"strings"
	"sync/atomic"

	"github.com/llptx/llptx/diag"
)

// GlobalKind says what a [Global] is.
type GlobalKind uint8

// The kinds of global.
const (
	Function GlobalKind = iota
	Variable
	Alias
)

// Linkage says how a global combines with those of other modules.
type Linkage uint8

// The linkages.
const (
	External Linkage = iota
	ExternWeak
	AvailableExternally
	LinkOnce
	LinkOnceODR
	Weak
	WeakODR
	Common
	Appending
	Internal
	Private

	// NumLinkages is one more than the greatest Linkage.
	NumLinkages
)

// String returns LLVM's name for the linkage.
func (l Linkage) String() string {
	return [NumLinkages]string{
		"external", "extern_weak", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr",
		"common", "appending", "internal", "private",
	}[l]
}

// IsLocal reports whether other modules cannot name the global.
func (l Linkage) IsLocal() bool { return l >= Internal }

// IsDiscardable reports whether a definition may be dropped when its module does not use it.
func (l Linkage) IsDiscardable() bool {
	return l.IsLocal() || AvailableExternally <= l && l <= LinkOnceODR
}

// IsInterposable reports whether a later link may substitute a different definition.
func (l Linkage) IsInterposable() bool {
	return l == ExternWeak || l == LinkOnce || l == Weak || l == Common
}

// Visibility is a symbol's visibility, numbered as in bitcode.
type Visibility uint8

// The visibilities.
const (
	DefaultVisibility Visibility = iota
	Hidden
	Protected
)

// UnnamedAddr says where a global's address is insignificant, numbered as in bitcode.
type UnnamedAddr uint8

// The degrees of insignificance.
const (
	NamedAddr UnnamedAddr = iota
	GlobalUnnamedAddr
	LocalUnnamedAddr
)

// CallConv is a calling convention, numbered as in LLVM.
type CallConv uint8

// The conventions that matter on a GPU.
const (
	CConv        CallConv = 0
	FastConv     CallConv = 8
	ColdConv     CallConv = 9
	PTXKernel    CallConv = 71
	PTXDevice    CallConv = 72
	SPIRFunc     CallConv = 75
	SPIRKernel   CallConv = 76
	AMDGPUKernel CallConv = 91
)

// IsKernel reports whether the host launches functions of this convention.
func (c CallConv) IsKernel() bool { return c == PTXKernel || c == AMDGPUKernel || c == SPIRKernel }

// Comdat is a group of globals that a link keeps or drops together.
type Comdat struct {
	Name string
	// Selection is LLVM's keyword for how to choose between groups of one name, such as "any".
	Selection string
}

// BodySource decodes a function's body on demand. It may be called concurrently for
// different functions.
type BodySource interface {
	// ReadBody fills in f, which has only its parameters. It returns false after reporting an error.
	ReadBody(f *Func) bool
}

// Global is a function, variable or alias, defined or only declared.
type Global struct {
	Kind        GlobalKind
	Linkage     Linkage
	Visibility  Visibility
	UnnamedAddr UnnamedAddr
	DSOLocal    bool
	Align       Align
	Pos         diag.Pos
	// ValueType is the type of a variable's content, or a function's signature.
	ValueType Type
	Section   string
	Comdat    *Comdat
	Attached  Attachments
	// Attrs is a function's attributes; a variable's are in its [FuncSlot].
	Attrs AttrList
	// Rare holds the properties that mean nothing on a GPU, if there are any.
	Rare *RareProperties

	// Init is a variable's initial value (NoValue if it is only declared) or an alias's target.
	Init                  Value
	Constant              bool
	ExternallyInitialized bool

	Conv CallConv
	// Body is a function's body, once it has been built or loaded.
	Body *Func
	// Source is where a body that has not been loaded will come from.
	Source BodySource
	// IntrinsicRow is where a target's table of intrinsics caches its lookup of the name.
	IntrinsicRow atomic.Int32

	name        string
	space       AddrSpace
	intrinsic   Intrinsic
	addr        Value
	module      *Module
	replacement *Global
}

// RareProperties is what llptx carries on a [Global] only so that printing loses nothing.
type RareProperties struct {
	// DLLStorage and ThreadLocal are as spelled in text, such as "dllexport" and "thread_local(localexec)".
	DLLStorage, ThreadLocal string
	// Sanitizer is the sanitizer keywords of a variable, such as "no_sanitize_address".
	Sanitizer                     []string
	Partition, CodeModel, GC      string
	Prefix, Prologue, Personality Value
}

// Name returns the global's name without the "@". It is empty for a numbered global.
func (g *Global) Name() string { return g.name }

// Space returns the address space that the global lives in.
func (g *Global) Space() AddrSpace { return g.space }

// Module returns the module that holds g.
func (g *Global) Module() *Module { return g.module }

// Addr returns the global's address, a constant.
func (g *Global) Addr() Value { return g.resolved().addr }

// Intrinsic returns which intrinsic g declares, or [NotIntrinsic].
func (g *Global) Intrinsic() Intrinsic { return g.intrinsic }

// IsDeclaration reports whether g is defined elsewhere.
func (g *Global) IsDeclaration() bool { return g.Body == nil && g.Source == nil && g.Init == NoValue }

// IsKernel reports whether g is a function that the host launches.
func (g *Global) IsKernel() bool { return g.Kind == Function && g.Conv.IsKernel() }

// AttrsAt returns the attributes of the function, its result or a parameter.
func (g *Global) AttrsAt(slot Slot) AttrSet { return g.module.AttrsAt(g.Attrs, slot) }

// HasAttr reports whether the function, its result or a parameter has an attribute.
func (g *Global) HasAttr(slot Slot, kind AttrKind) bool {
	return g.module.HasAttr(g.AttrsAt(slot), kind)
}

// StringAttr returns the text of a string attribute of the function or variable itself.
func (g *Global) StringAttr(key string) (string, bool) {
	return g.module.FindString(g.AttrsAt(FuncSlot), key)
}

// The results of [Global.FloatSubnormals] that matter to a GPU.
const (
	FlushedSubnormals = "preserve-sign"
	DynamicSubnormals = "dynamic" // as the caller's
)

// FloatSubnormals returns the mode in which the function's operations on float give subnormal results, if it states one.
func (g *Global) FloatSubnormals() string {
	modes, ok := g.StringAttr("denormal-fp-math-f32")
	if !ok {
		modes, _ = g.StringAttr("denormal-fp-math")
	}
	results, _, _ := strings.Cut(modes, ",")
	return results
}

// AddAttrs adds attributes to the function, its result or a parameter.
func (g *Global) AddAttrs(slot Slot, attrs ...Attr) {
	g.Attrs = g.module.WithAttrsAt(g.Attrs, slot, g.module.AddAttrs(g.AttrsAt(slot), attrs...))
}

// DropAttr removes an attribute from the function, its result or a parameter.
func (g *Global) DropAttr(slot Slot, kind AttrKind) {
	if g.HasAttr(slot, kind) {
		g.Attrs = g.module.WithAttrsAt(g.Attrs, slot, g.module.WithoutAttr(g.AttrsAt(slot), kind))
	}
}

// Redirect makes every reference to g, past and future, mean target instead. This is
// how a link resolves a declaration without visiting its users. Afterwards two values
// may be the address of target, so identify globals by [Context.Global]. The two must be
// in one address space unless only metadata refers to g, and nothing else may be using the context.
func (g *Global) Redirect(target *Global) {
	if target = target.resolved(); target != g {
		g.replacement = target
	}
}

func (g *Global) resolved() *Global {
	for g != nil && g.replacement != nil {
		g = g.replacement
	}
	return g
}

// Define gives a function a new body that has parameters and no blocks.
func (g *Global) Define() *Func {
	g.Body, g.Source = newFunc(g), nil
	return g.Body
}

// Load reads the body from its Source, if that is still to do. It returns false if the
// source reported an error, which leaves g a declaration.
func (g *Global) Load() bool {
	source := g.Source
	if source == nil {
		return true
	}
	if !source.ReadBody(g.Define()) {
		g.Body = nil
	}
	return g.Body != nil
}
