package ir

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/llptx/llptx/diag"
)

// Module is a set of functions and variables. Only [Module.Lookup], [Module.Declare]
// and [Module.DeclareIntrinsic] may be called concurrently.
type Module struct {
	*Context
	// Pos is a position in the file that the module came from.
	Pos        diag.Pos
	SourceName string
	Triple     string
	// DataLayout is the layout as the module states it. Sizes follow [Context.SetLayout].
	DataLayout string
	// ModuleAsm is the module-level assembly, each line ending in a newline.
	ModuleAsm string
	Named     []NamedMD

	mu       sync.Mutex
	globals  []*Global
	declared []*Global // by Declare, in an order that depends on scheduling
	byName   map[string]*Global
	suffixes map[string]int // the last number that made each name unique
}

// NamedMD is a named list of metadata nodes, such as !llvm.module.flags.
type NamedMD struct {
	Name  string
	Nodes []MD
}

// NewModule returns an empty module.
func (c *Context) NewModule() *Module {
	return &Module{Context: c, byName: make(map[string]*Global)}
}

// Arch returns the first part of the triple. A module without one is for "nvptx64".
func (m *Module) Arch() string {
	arch, _, _ := strings.Cut(m.Triple, "-")
	return cmp.Or(arch, "nvptx64")
}

// IsAMDGPU reports whether the module is for AMD's GPUs.
func (m *Module) IsAMDGPU() bool { return m.Arch() == "amdgcn" }

// NewGlobal adds a declaration. If its name is taken, it gets a numeric suffix.
func (m *Module) NewGlobal(kind GlobalKind, name string, valueType Type, space AddrSpace) *Global {
	g := m.newGlobal(kind, valueType, space)
	m.Adopt(g)
	m.Rename(g, name)
	return g
}

// NewFunction adds a function in address space 0, which is a declaration until [Global.Define].
func (m *Module) NewFunction(name string, result Type, params ...Type) *Global {
	return m.NewGlobal(Function, name, m.FuncType(result, params, false), 0)
}

func (m *Module) newGlobal(kind GlobalKind, valueType Type, space AddrSpace) *Global {
	g := &Global{Kind: kind, ValueType: valueType, space: space, module: m}
	entry := constant{Inst: Inst{Op: GlobalAddr, Type: m.PtrType(space)}, global: g}
	m.consts.Lock()
	defer m.consts.Unlock()
	g.addr = tagTable | Value(m.consts.add(entry))
	return g
}

// Adopt adds a global of another module of the same context, which must not be used for it
// again. If its name is taken, it gets a numeric suffix.
func (m *Module) Adopt(g *Global) {
	g.module = m
	m.globals = append(m.globals, g)
	m.setName(g, g.name)
}

// Rename changes a global's name. If the new one is taken, it gets a numeric suffix.
func (m *Module) Rename(g *Global, name string) {
	if m.byName[g.name] == g {
		delete(m.byName, g.name)
	}
	m.setName(g, name)
}

func (m *Module) setName(g *Global, name string) {
	g.name = name
	for m.byName[g.name] != nil {
		if m.suffixes == nil {
			m.suffixes = make(map[string]int)
		}
		m.suffixes[name]++
		g.name = name + "." + strconv.Itoa(m.suffixes[name])
	}
	if name != "" {
		m.byName[g.name] = g
	}
	if g.Kind == Function {
		g.intrinsic = LookupIntrinsic(g.name)
		g.IntrinsicRow.Store(0)
	}
}

// Lookup returns the global of a name, or nil.
func (m *Module) Lookup(name string) *Global {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.byName[name].resolved()
}

// Declare returns the global of a name, first declaring it as a function of the given
// type if there is none.
func (m *Module) Declare(name string, signature Type) *Global {
	m.mu.Lock()
	defer m.mu.Unlock()
	g := m.byName[name]
	if g == nil {
		g = m.newGlobal(Function, signature, 0)
		m.setName(g, strings.Clone(name))
		m.declared = append(m.declared, g)
	}
	return g.resolved()
}

// Globals returns the module's globals in order. The caller must not change the slice.
func (m *Module) Globals() []*Global {
	slices.SortFunc(m.declared, func(a, b *Global) int { return strings.Compare(a.name, b.name) })
	m.globals, m.declared = append(m.globals, m.declared...), nil
	return m.globals
}

// Bodies returns the function bodies that are loaded, in order.
func (m *Module) Bodies() []*Func {
	var bodies []*Func
	for _, g := range m.Globals() {
		if g.Body != nil {
			bodies = append(bodies, g.Body)
		}
	}
	return bodies
}

// RemoveGlobals removes the globals that drop picks. Metadata that still names one is printed as null.
func (m *Module) RemoveGlobals(drop func(*Global) bool) {
	kept := make([]*Global, 0, len(m.Globals()))
	for _, g := range m.globals {
		if !drop(g) {
			kept = append(kept, g)
		} else if m.byName[g.name] == g {
			delete(m.byName, g.name)
		}
	}
	m.globals = kept
}

// NamedNodes returns the nodes of a named list.
func (m *Module) NamedNodes(name string) []MD {
	for _, named := range m.Named {
		if named.Name == name {
			return named.Nodes
		}
	}
	return nil
}

// SetNamedNodes sets the nodes of a named list, which it adds if it is new.
func (m *Module) SetNamedNodes(name string, nodes []MD) {
	if i := slices.IndexFunc(m.Named, func(n NamedMD) bool { return n.Name == name }); i >= 0 {
		m.Named[i].Nodes = nodes
	} else {
		m.Named = append(m.Named, NamedMD{name, nodes})
	}
}

// Flag returns the value of a module flag, or NoMD.
func (m *Module) Flag(name string) MD {
	for _, flag := range m.NamedNodes("llvm.module.flags") {
		if m.MDText(m.MDOperand(flag, 1)) == name {
			return m.MDOperand(flag, 2)
		}
	}
	return NoMD
}

// MoveToSpace adds a variable in another address space that takes over the name and all
// the properties of old. Uses of old, and removing it, are the caller's to see to.
func (m *Module) MoveToSpace(old *Global, space AddrSpace) *Global {
	name := old.name
	m.Rename(old, "")
	g := m.NewGlobal(old.Kind, name, old.ValueType, space)
	g.Linkage, g.Visibility, g.UnnamedAddr, g.DSOLocal = old.Linkage, old.Visibility, old.UnnamedAddr, old.DSOLocal
	g.Align, g.Pos, g.Section, g.Comdat = old.Align, old.Pos, old.Section, old.Comdat
	g.Attached, g.Attrs, g.Rare = old.Attached, old.Attrs, old.Rare
	g.Init, g.Constant, g.ExternallyInitialized = old.Init, old.Constant, old.ExternallyInitialized
	return g
}
