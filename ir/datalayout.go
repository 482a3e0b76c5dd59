package ir

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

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

// MovedTypes returns a test for the types whose size or offsets differ between the context's
// data layout and another, or nil if there are none. It passes over what LLVM's versions and
// targets vary without harm: integers past 64 bits, vectors' alignment and the rarer spaces.
// The test must not be called concurrently.
func (c *Context) MovedTypes(layout string) func(Type) bool {
	const usualSpaces, widest = 6, 64
	other, err := parseLayout(layout)
	resized := func(space AddrSpace) bool {
		return space < usualSpaces && other.pointer(space).bits != c.layout.pointer(space).bits
	}
	scalarAlign := func(info *typeInfo) Align {
		if (info.kind == IntKind || info.kind == FloatKind) && info.bits <= widest {
			return other.align(info.kind, info.bits)
		}
		return info.align
	}
	realigned := func(t Type) bool { return scalarAlign(c.info(t)) != c.AlignOf(t) }
	if layout == "" || err != nil ||
		!slices.ContainsFunc([]AddrSpace{0, 1, 3, 4, 5}, resized) && !slices.ContainsFunc([]Type{I16, I32, I64, Half, Float, Double}, realigned) {
		return nil
	}
	known := make(map[Type]placement)
	var place func(Type) placement
	place = func(t Type) placement {
		p, ok := known[t]
		if ok {
			return p
		}
		switch info := c.info(t); info.kind {
		case StructKind:
			p = c.placeStruct(info, place)
		case ArrayKind:
			p = place(info.elem)
		case VectorKind:
			p = placement{info.align, place(info.elem).moved}
		default:
			p = placement{scalarAlign(info), info.kind == PtrKind && resized(info.space)}
		}
		known[t] = p
		return p
	}
	return func(t Type) bool { return place(t).moved }
}

// placement is a type's alignment in another data layout, and whether its size or offsets differ there.
type placement struct {
	align Align
	moved bool
}

func (c *Context) placeStruct(t *typeInfo, place func(Type) placement) (p placement) {
	var end int64
	for i, member := range t.members {
		field := place(member)
		if !t.packed {
			end, p.align = field.align.RoundUp(end), max(p.align, field.align)
		}
		p.moved = p.moved || field.moved || uint64(end) != t.offsets[i]
		end = min(end+c.SizeOf(member), MaxSize)
	}
	p.moved = p.moved || uint64(p.align.RoundUp(end)) != t.size
	return p
}
