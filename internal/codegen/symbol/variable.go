package symbol

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// Variable is a global variable, ready to be declared.
type Variable struct {
	*Symbol
	image
	size int64
	// word is the size of the elements that it is declared as an array of.
	word  int64
	align ir.Align
}

// Layout returns the size of a variable, and the least alignment that it is declared with.
func (s *Symbol) Layout() (size int64, align ir.Align) {
	g, c := s.Global, s.Global.Module().Context
	size, align = c.SizeOf(g.ValueType), cmp.Or(g.Align, c.AlignOf(g.ValueType))
	if c.Kind(g.ValueType) == ir.VectorKind {
		size = c.StoreSize(g.ValueType)
	}
	// Code from LLVM counts on the alignment that LLVM prefers, and C programs on what a host would give.
	if g.Init != ir.NoValue && (g.Align == ir.NoAlign || g.Linkage.IsLocal() && s.Space() == nvvm.Global) {
		align = max(align, ir.AlignTo(min(16, int64(1)<<bits.Len64(uint64(max(size, 1)-1)))))
	}
	return size, align
}

// NewVariable lays out the variable of a symbol. It reports what PTX cannot express.
func (t *Table) NewVariable(s *Symbol, diags *diag.List) Variable {
	g, c := s.Global, s.Global.Module().Context
	v := Variable{Symbol: s, word: 1}
	v.size, v.align = s.Layout()
	if g.Init != ir.NoValue && s.Opaque == "" {
		m := imager{Context: c, table: t}
		m.put(0, g.Init)
		if m.err != nil {
			diags.Errorf(g.Pos, "the initial value of @%s cannot be written: %v", g.Name(), m.err).
				Help("store the value from a kernel instead")
		}
		v.image = m.image
		if len(v.relocations) == 0 {
			v.data = bytes.TrimRight(v.data, "\x00")
		}
	}
	v.chooseWord(c)
	v.check(diags)
	return v
}

// chooseWord picks the widest element that fits, since ptxas takes its time over each.
func (v *Variable) chooseWord(c *ir.Context) {
	t := v.Global.ValueType
	if isScalar := !c.IsAggregate(t) && c.Kind(t) != ir.VectorKind; v.size > 0 && (len(v.data) > 0 || isScalar) {
		v.word = min(v.align.At(v.size).Bytes(), 8)
	}
	if len(v.relocations) == 0 {
		return
	}
	v.word = 8
	if v.size%8 != 0 || slices.ContainsFunc(v.relocations, func(r relocation) bool { return r.at%8 != 0 || r.bytes != 8 }) {
		v.word = 1
	}
	v.align = max(v.align, ir.AlignTo(v.word))
}

func (v *Variable) check(diags *diag.List) {
	g := v.Global
	switch space := v.Space(); {
	case space == nvvm.Shared && len(v.data) > 0:
		diags.Errorf(g.Pos, "@%s has an initial value, but shared memory cannot be initialised", g.Name()).
			Help("make it undef, and store the value from the kernel")
	case space != nvvm.Global && space != nvvm.Const && space != nvvm.Shared:
		diags.Errorf(g.Pos, "@%s is in address space %d, where PTX has no module-level variables", g.Name(), space).
			Help("use address space 1 (global), 3 (shared) or 4 (constant)")
	case v.align.Bytes() > math.MaxInt32:
		diags.Errorf(g.Pos, "@%s is aligned to %d bytes, which is more than PTX can say", g.Name(), v.align.Bytes())
	case g.Rare != nil && g.Rare.ThreadLocal != "" && !g.Constant:
		diags.Errorf(g.Pos, "@%s is thread_local, but all threads share a PTX variable", g.Name()).
			Help("use an alloca in the kernel, and pass its address")
	case v.managed && space != nvvm.Global:
		diags.Errorf(g.Pos, "@%s is managed, but is not in global memory", g.Name()).Help("use address space 1")
	}
}

// Needs returns the version of PTX that the variable's declaration takes.
func (v *Variable) Needs() nvvm.Version {
	switch {
	case len(v.relocations) > 0 && v.word == 1:
		return 71 // for masks that pick the bytes of an address
	case v.Global.Linkage == ir.Common:
		return 50
	}
	return 0
}

// Reference returns the symbol of address i of those that the variable starts out with, or nil past the last.
func (v *Variable) Reference(i int) *Symbol {
	if i < len(v.relocations) {
		return v.relocations[i].symbol
	}
	return nil
}

// AppendDeclaration appends a line that declares the variable with the given linkage directive.
func (v *Variable) AppendDeclaration(dst []byte, linkage string) []byte {
	return append(v.appendHead(dst, linkage), ";\n"...)
}

// AppendDefinition appends a line that declares the variable and gives it its initial value.
func (v *Variable) AppendDefinition(dst []byte, linkage string) []byte {
	dst = v.appendHead(dst, linkage)
	switch {
	case v.Opaque == ".samplerref":
		dst = v.appendSampler(dst)
	case len(v.data) == 0:
	case v.isArray():
		dst = append(v.appendWords(append(dst, " = {"...)), '}')
	default:
		dst = v.appendWords(append(dst, " = "...))
	}
	return append(dst, ";\n"...)
}

// appendSampler spells out the initial value of a sampler, whose bits are as in OpenCL's headers for NVPTX.
func (v *Variable) appendSampler(dst []byte) []byte {
	flags, ok := v.Global.Module().UintValue(v.Global.Init)
	if !ok {
		return dst
	}
	const addressingMask, normalizedBit, linearBit = 7, 1 << 3, 1 << 4
	addressing := [...]string{1: "clamp_to_border", 2: "clamp_to_edge", 4: "mirror", addressingMask: ""}[flags&addressingMask]
	dst = append(dst, " = { "...)
	for axis := range 3 {
		dst = fmt.Appendf(dst, "addr_mode_%d = %s, ", axis, cmp.Or(addressing, "wrap"))
	}
	filter, unnormalized := "nearest", 1
	if flags&linearBit != 0 {
		filter = "linear"
	}
	if flags&normalizedBit != 0 {
		unnormalized = 0
	}
	return fmt.Appendf(dst, "filter_mode = %s, force_unnormalized_coords = %d }", filter, unnormalized)
}

func (v *Variable) isArray() bool {
	return v.size != v.word || v.Global.Module().IsAggregate(v.Global.ValueType)
}

func (v *Variable) appendHead(dst []byte, linkage string) []byte {
	if v.Opaque != "" {
		return append(append(append(append(append(dst, linkage...), ".global "...), v.Opaque...), ' '), v.Name...)
	}
	dst = append(append(dst, linkage...), nvvm.StateSpace(v.Space())...)
	if v.managed {
		dst = append(dst, " .attribute(.managed)"...)
	}
	dst = strconv.AppendInt(append(dst, " .align "...), v.align.Bytes(), 10)
	if v.word == 1 && len(v.relocations) == 0 {
		dst = append(dst, " .b8"...)
	} else {
		dst = strconv.AppendInt(append(dst, " .u"...), 8*v.word, 10)
	}
	dst = append(append(dst, ' '), v.Name...)
	switch {
	case v.size == 0 && v.Global.IsDeclaration():
		return append(dst, "[]"...)
	case v.isArray():
		return append(strconv.AppendInt(append(dst, '['), max(v.size/v.word, 1), 10), ']')
	}
	return dst
}

func (v *Variable) appendWords(dst []byte) []byte {
	const textPerByte = 3 // that of a table of large words
	dst = slices.Grow(dst, textPerByte*len(v.data))
	relocations := v.relocations
	for at := int64(0); at < int64(len(v.data)); at += v.word {
		if at > 0 {
			dst = append(dst, ", "...)
		}
		if len(relocations) > 0 && at >= relocations[0].at+relocations[0].bytes {
			relocations = relocations[1:]
		}
		switch {
		case len(relocations) == 0 || at < relocations[0].at:
			var word [8]byte
			copy(word[:v.word], v.data[at:])
			dst = strconv.AppendUint(dst, binary.LittleEndian.Uint64(word[:]), 10)
		case v.word == 1:
			dst = append(append(dst, "0xFF00000000000000"[:4+2*(at-relocations[0].at)]...), '(')
			dst = append(relocations[0].appendTo(dst), ')')
		default:
			dst = relocations[0].appendTo(dst)
		}
	}
	return dst
}

func (a *address) appendTo(dst []byte) []byte {
	if a.generic {
		dst = append(append(append(dst, "generic("...), a.symbol.Name...), ')')
	} else {
		dst = append(dst, a.symbol.Name...)
	}
	if a.offset == 0 {
		return dst
	}
	return strconv.AppendInt(append(dst, '+'), a.offset, 10)
}
