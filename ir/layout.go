package ir

import (
	"cmp"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// Align is an alignment. Larger alignments compare greater.
type Align uint8

// NoAlign is the alignment of what states none. It counts as one byte.
const NoAlign Align = 0

// AlignTo returns the greatest alignment that divides bytes, up to LLVM's limit of 4 GiB.
func AlignTo(bytes int64) Align { return Align(min(bits.TrailingZeros64(uint64(bytes)), 32) + 1) }

// Bytes returns the alignment in bytes.
func (a Align) Bytes() int64 { return 1 << (max(a, 1) - 1) }

// At returns what is known of the alignment of an address offset bytes on.
func (a Align) At(offset int64) Align { return min(max(a, 1), AlignTo(offset)) }

// RoundUp returns the least multiple of the alignment that is at least size.
func (a Align) RoundUp(size int64) int64 { return (size + a.Bytes() - 1) &^ (a.Bytes() - 1) }

// MaxSize is the size, in bytes, at which the sizes of absurd types saturate.
const MaxSize = 1 << 56

// alignRule gives the alignment of the scalars or vectors of one width.
type alignRule struct {
	kind  Kind
	bits  uint32
	align Align
}

type pointerRule struct {
	space           AddrSpace
	bits, indexBits uint32
	align           Align
}

// dataLayout is the parsed form of a "target datalayout". Later rules override earlier ones.
type dataLayout struct {
	aligns      []alignRule
	pointers    []pointerRule
	allocaSpace AddrSpace
}

// baseLayout holds what the Language Reference assumes where a layout is silent.
func baseLayout() dataLayout {
	return dataLayout{
		aligns: []alignRule{
			{IntKind, 8, AlignTo(1)}, {IntKind, 16, AlignTo(2)}, {IntKind, 32, AlignTo(4)}, {IntKind, 64, AlignTo(4)},
		},
		pointers: []pointerRule{{0, 64, 64, AlignTo(8)}},
	}
}

func defaultLayout() dataLayout {
	l := baseLayout()
	l.aligns = append(l.aligns,
		alignRule{IntKind, 64, AlignTo(8)}, alignRule{IntKind, 128, AlignTo(16)}, alignRule{IntKind, 256, AlignTo(32)})
	l.pointers = append(l.pointers, pointerRule{6, 32, 32, AlignTo(4)})
	return l
}

func parseLayout(text string) (dataLayout, error) {
	l := baseLayout()
	for spec := range strings.SplitSeq(text, "-") {
		if spec == "E" {
			return l, fmt.Errorf("the data layout is big-endian, which no GPU is")
		}
		if spec == "" || !strings.Contains("pifvA", spec[:1]) {
			continue
		}
		if !l.addRule(spec[0], strings.TrimLeft(spec[1:], "ue")) {
			return l, fmt.Errorf("the data layout has a malformed entry %q", spec)
		}
	}
	return l, nil
}

func (l *dataLayout) addRule(letter byte, numbers string) bool {
	var n [5]uint32
	i := 0
	for word := range strings.SplitSeq(numbers, ":") {
		x, err := strconv.ParseUint(cmp.Or(word, "0"), 10, 24)
		if i >= len(n) || err != nil {
			return false
		}
		n[i] = uint32(x)
		i++
	}
	isAlign := func(width uint32) bool { return width >= 8 && bits.OnesCount32(width) == 1 }
	switch letter {
	case 'A':
		l.allocaSpace = AddrSpace(n[0])
		return true
	case 'p':
		if n[4] == 0 {
			n[4] = n[1]
		}
		l.pointers = append(l.pointers, pointerRule{AddrSpace(n[0]), n[1], n[4], AlignTo(int64(n[2] / 8))})
		return n[1] > 0 && isAlign(n[2])
	}
	kind := [...]Kind{IntKind, FloatKind, VectorKind}[strings.IndexByte("ifv", letter)]
	l.aligns = append(l.aligns, alignRule{kind, n[0], AlignTo(int64(n[1] / 8))})
	return isAlign(n[1])
}

// pointer returns the rule for a space, which is that of space 0 unless it has its own.
func (l *dataLayout) pointer(space AddrSpace) *pointerRule {
	for i := len(l.pointers) - 1; i >= 0; i-- {
		if l.pointers[i].space == space {
			return &l.pointers[i]
		}
	}
	return l.pointer(0)
}

// align follows the Language Reference: an integer without a rule takes that of the
// next wider one, or else of the widest; other types are aligned to their size.
func (l *dataLayout) align(kind Kind, width uint32) Align {
	var best, widest alignRule
	for _, rule := range l.aligns {
		if rule.kind != kind {
			continue
		}
		if rule.bits >= width && (best.bits == 0 || rule.bits <= best.bits) {
			best = rule
		}
		if rule.bits >= widest.bits {
			widest = rule
		}
	}
	switch {
	case best.bits != 0 && (best.bits == width || kind == IntKind):
		return best.align
	case kind == IntKind:
		return widest.align
	}
	return Align(bits.Len32((max(width, 1)-1)/8) + 1)
}

// SetLayout changes the data layout, and with it the size of every type. Nothing
// else may be using the context.
func (c *Context) SetLayout(text string) error {
	layout, err := parseLayout(text)
	if err != nil {
		return err
	}
	c.layout, c.layoutSet = layout, true
	for t := I1; t < Type(c.types.used); t++ { // a type's members come before it
		c.layOut(c.info(t))
	}
	return nil
}

// AdoptLayout is [Context.SetLayout], unless text is empty or a layout has been set.
func (c *Context) AdoptLayout(text string) error {
	if c.layoutSet || text == "" {
		_, err := parseLayout(text)
		return err
	}
	return c.SetLayout(text)
}

func (c *Context) layOut(t *typeInfo) {
	switch t.kind {
	case IntKind, FloatKind:
		t.align = c.layout.align(t.kind, t.bits)
	case PtrKind:
		rule := c.layout.pointer(t.space)
		t.bits, t.align = rule.bits, rule.align
	case VectorKind:
		t.bits = uint32(min(saturatingProduct(t.len, uint64(c.info(t.elem).bits)), 1<<31))
		t.align = c.layout.align(VectorKind, t.bits)
	case ArrayKind:
		elem := c.info(t.elem)
		t.unsized, t.align, t.size = elem.unsized, elem.align, saturatingProduct(t.len, elem.size)
		t.stored = t.size
		return
	case StructKind:
		c.layOutStruct(t)
		return
	default:
		t.unsized = true
		return
	}
	t.stored = (uint64(t.bits) + 7) / 8
	t.size = uint64(t.align.RoundUp(int64(t.stored)))
}

func (c *Context) layOutStruct(t *typeInfo) {
	if t.offsets == nil {
		t.offsets = make([]uint64, len(t.members))
	}
	t.unsized, t.align = t.opaque, AlignTo(1)
	var end int64
	for i, member := range t.members {
		field := c.info(member)
		t.unsized = t.unsized || field.unsized
		if !t.packed {
			end, t.align = field.align.RoundUp(end), max(t.align, field.align)
		}
		t.offsets[i] = uint64(end)
		end = min(end+int64(field.size), MaxSize)
	}
	t.size = uint64(t.align.RoundUp(end))
	t.stored = t.size
}

func saturatingProduct(a, b uint64) uint64 {
	if high, low := bits.Mul64(a, b); high == 0 {
		return min(low, MaxSize)
	}
	return MaxSize
}

// IsSized reports whether values of t can be held in memory.
func (c *Context) IsSized(t Type) bool { return !c.info(t).unsized }

// SizeOf returns the bytes from one t to the next in an array.
func (c *Context) SizeOf(t Type) int64 { return int64(c.info(t).size) }

// StoreSize returns the bytes that a store of t writes.
func (c *Context) StoreSize(t Type) int64 { return int64(c.info(t).stored) }

// AlignOf returns the ABI alignment of t.
func (c *Context) AlignOf(t Type) Align { return c.info(t).align }

// OffsetOf returns the byte offset of field or element i of a struct, an array, or a
// vector whose elements are whole bytes.
func (c *Context) OffsetOf(t Type, i int) int64 {
	switch info := c.info(t); info.kind {
	case StructKind:
		return int64(info.offsets[i])
	case VectorKind:
		return int64(i) * c.StoreSize(info.elem)
	default:
		return int64(i) * c.SizeOf(info.elem)
	}
}

// PathOffset returns the byte offset of the member that the indices of an extractvalue or insertvalue pick.
func (c *Context) PathOffset(t Type, indices []Value) (offset int64) {
	for _, index := range indices {
		i, _ := c.UintValue(index)
		offset, t = offset+c.OffsetOf(t, int(i)), c.Member(t, int(i))
	}
	return offset
}

// IndexType returns the integer type in which offsets from a pointer type are computed.
func (c *Context) IndexType(ptr Type) Type {
	return c.IntType(int(c.layout.pointer(c.Space(ptr)).indexBits))
}

// AllocaSpace returns the address space of stack slots.
func (c *Context) AllocaSpace() AddrSpace { return c.layout.allocaSpace }
