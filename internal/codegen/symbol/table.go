// Package symbol gives a module's globals their PTX names, and declares and initialises its variables.
package symbol

import (
	"strconv"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// Symbol is a global as PTX knows it.
type Symbol struct {
	Global *ir.Global
	Name   string
	// Index is the global's place in the module.
	Index int
	// Opaque is the type of a texture, surface or sampler, such as ".texref", and otherwise empty.
	Opaque  string
	managed bool
}

// Table holds the symbols of one module. It is not changed once it is made.
type Table struct {
	// All is the symbols in the module's order. Intrinsics and LLVM's own lists have none.
	All []Symbol
	// LocalSuffix ends the names that functions declare for themselves, so that none hides a global.
	LocalSuffix string
	// HasArithmeticFence says that the module declares llvm.arithmetic.fence.
	HasArithmeticFence bool

	byGlobal map[*ir.Global]*Symbol
}

// NewTable names the globals of m. A legal name is kept; any other is escaped and made unique.
func NewTable(m *ir.Module) *Table {
	globals := m.Globals()
	t := &Table{All: make([]Symbol, 0, len(globals)), byGlobal: make(map[*ir.Global]*Symbol, len(globals))}
	var names namer
	mayClash := false
	for _, g := range globals {
		if strings.HasPrefix(g.Name(), "llvm.") || g.Kind == ir.Variable && g.Section == "llvm.metadata" {
			t.HasArithmeticFence = t.HasArithmeticFence || g.Intrinsic() == ir.ArithmeticFence
			continue
		}
		t.All = append(t.All, Symbol{Global: g, Name: names.choose(m, g.Name()), Index: len(t.All)})
		s := &t.All[len(t.All)-1]
		t.byGlobal[g], mayClash = s, mayClash || looksLocal(s.Name)
	}
	if mayClash {
		longest := 0
		for _, s := range t.All {
			longest = max(longest, len(s.Name)-len(strings.TrimRight(s.Name, "$")))
		}
		t.LocalSuffix = strings.Repeat("$", longest+1)
	}
	t.readAnnotations(m)
	return t
}

// Of returns the symbol of g, or nil if it has none.
func (t *Table) Of(g *ir.Global) *Symbol { return t.byGlobal[g] }

// looksLocal reports whether a function might use a name for a parameter, frame or label.
func looksLocal(name string) bool {
	stem := strings.TrimRight(name, "0123456789")
	switch stem {
	case "param", "retval", "func_retval", "__local_depot":
		return true
	}
	return strings.HasSuffix(stem, "_param_") || strings.HasPrefix(stem, "$L__")
}

func (t *Table) readAnnotations(m *ir.Module) {
	for g, key := range nvvm.Marks(m) {
		s := t.Of(g)
		if s == nil || g.Kind != ir.Variable {
			continue
		}
		switch key {
		case "texture":
			s.Opaque = ".texref"
		case "surface":
			s.Opaque = ".surfref"
		case "sampler":
			s.Opaque = ".samplerref"
		case "managed":
			s.managed = true
		}
	}
}

// Space returns the address space that the symbol's name is an address in.
func (s *Symbol) Space() ir.AddrSpace {
	if s.Global.Kind == ir.Variable && s.Global.Space() == nvvm.Generic {
		return nvvm.Global
	}
	return s.Global.Space()
}

// IsSystemCall reports whether the driver supplies the function, which then has no address.
func (s *Symbol) IsSystemCall() bool {
	return s.Global.Kind == ir.Function && s.Global.IsDeclaration() && nvvm.IsSystemCall(s.Name)
}

// Linkage returns the directive that starts the symbol's declaration, with a space after it.
func (s *Symbol) Linkage() string {
	switch g := s.Global; {
	case g.IsDeclaration():
		return ".extern "
	case g.Linkage.IsLocal():
		return ""
	case g.Linkage == ir.External:
		return ".visible "
	case g.Linkage == ir.Common && s.Space() == nvvm.Global && s.Opaque == "":
		return ".common "
	}
	return ".weak "
}

// verbatimMark starts a name that a front end wants without any platform's prefix. It is no part of the symbol.
const verbatimMark = "\x01"

// namer remembers the names that it has made up.
type namer struct {
	made    map[string]int // the last number that each got
	unnamed int
}

func (n *namer) choose(m *ir.Module, name string) string {
	if isLegal(name) {
		return name
	}
	if name = strings.TrimPrefix(name, verbatimMark); name == "" {
		n.unnamed++
		name = "__unnamed_" + strconv.Itoa(n.unnamed)
	} else {
		name = escape(name)
	}
	if n.made == nil {
		n.made = make(map[string]int)
	}
	unique := name
	for n.made[unique] > 0 || m.Lookup(unique) != nil {
		n.made[name]++
		unique = name + "$" + strconv.Itoa(n.made[name])
	}
	n.made[unique]++
	return unique
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$'
}

func isLegal(name string) bool {
	switch name {
	case "", "_", "$", "WARP_SZ", "A7", "function_name", "inlined_at": // ptxas keeps these for itself
		return false
	}
	for i := range len(name) {
		if !isNameByte(name[i]) {
			return false
		}
	}
	return !isDigit(name[0]) && !strings.HasPrefix(name, "__cuda_sm") // ptxas's own subroutines, such as that for division
}

// escape spells a dot as LLVM does, and any other illegal byte as $ and two hexadecimal digits.
func escape(name string) string {
	const hex = "0123456789ABCDEF"
	legal := make([]byte, 0, len(name)+8)
	for i := range len(name) {
		switch c := name[i]; {
		case isNameByte(c):
			legal = append(legal, c)
		case c == '.':
			legal = append(legal, "_$_"...)
		default:
			legal = append(legal, '$', hex[c>>4], hex[c&15])
		}
	}
	if !isLegal(string(legal)) {
		return "_$" + string(legal)
	}
	return string(legal)
}
