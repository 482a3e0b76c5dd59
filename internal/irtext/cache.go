package irtext

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// caches spares a parser the context's locks, and the parsing of text that it has seen before.
type caches struct {
	attachKinds [cacheSize / 4]spelledKind
	attachedTo  [cacheSize]ir.Value // instructions whose attachments may come again
	spellings   [cacheSize][2]spelling
	scalars     [cacheSize]cachedScalar
	lists       [cacheSize][4]ir.AttrList
	funcTypes   [cacheSize]ir.Type

	// These are keyed by source text.
	attrSets    map[string]ir.AttrSet
	asms        map[string]ir.Value
	expressions map[string]ir.MD
	dwarfWords  map[string]uint64
	fieldKeys   map[string]ir.MDKey
}

const (
	cacheBits = 6
	cacheSize = 1 << cacheBits
)

func cacheSlot(hash uint64) uint64 { return hash * scratch.Golden >> (64 - cacheBits) }

func hashHandles[H ~uint32](seed uint64, handles []H) uint64 {
	for _, h := range handles {
		seed = seed*0x100000001b3 + uint64(h) + 1
	}
	return seed
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = make(map[K]V)
	}
	(*m)[key] = value
}

// spelling is the text of a type in brackets. Wherever that text comes next, so does the type.
type spelling struct {
	text string
	typ  ir.Type
}

// bracketedType is newBracketedType through the cache.
func (p *parser) bracketedType() ir.Type {
	start, rest := p.at, p.src[p.at:]
	if len(rest) < 8 {
		return p.newBracketedType()
	}
	ways := &p.spellings[cacheSlot(load64(rest))]
	for i := range ways {
		if way := &ways[i]; way.typ != ir.NoType && strings.HasPrefix(rest, way.text) {
			p.skip(way.text)
			return way.typ
		}
	}
	t := p.newBracketedType()
	if text := strings.TrimRight(p.src[start:p.at], " "); strings.IndexByte(text, ';') < 0 {
		ways[0], ways[1] = spelling{text, t}, ways[0]
	}
	return t
}

func (p *parser) isFuncType(t, result ir.Type, params []ir.Type, variadic bool) bool {
	c := p.c
	return c.Kind(t) == ir.FuncKind && c.Result(t) == result && c.IsVariadic(t) == variadic && slices.Equal(c.ParamTypes(t), params)
}

func (p *parser) funcType(result ir.Type, params []ir.Type, variadic bool) ir.Type {
	slot := &p.funcTypes[cacheSlot(hashHandles(uint64(result), params))]
	if !p.isFuncType(*slot, result, params, variadic) {
		*slot = p.c.FuncType(result, params, variadic)
	}
	return *slot
}

func (p *parser) attrList(sets []ir.AttrSet) ir.AttrList {
	for len(sets) > 0 && sets[len(sets)-1] == 0 {
		sets = sets[:len(sets)-1]
	}
	if len(sets) == 0 {
		return 0
	}
	ways := &p.lists[cacheSlot(hashHandles(0, sets))]
	for _, list := range ways {
		if slices.Equal(p.c.Slots(list), sets) {
			return list
		}
	}
	*ways = [...]ir.AttrList{p.c.AttrList(sets...), ways[0], ways[1], ways[2]}
	return ways[0]
}

// spelledKind is the text of a kind of attachment, with the "!" before it and the space after.
type spelledKind struct {
	text string
	kind ir.AttachKind
}

// attachKind reads the likes of !tbaa.
func (p *parser) attachKind() ir.AttachKind {
	at := p.at
	slot := &p.attachKinds[cacheSlot(firstBytes(p.ahead(), len("!tbaa ")))/4]
	if slot.text != "" && strings.HasPrefix(p.src[at:], slot.text) {
		p.skip(slot.text)
		return slot.kind
	}
	kind, ok := p.c.AttachKind(p.metadataName())
	if !ok {
		p.fail(at, "remove those that the compilation does not need", "there are too many different kinds of metadata attachment")
	}
	if end := p.nameEnd(at + 1); p.byteAt(end) == ' ' {
		*slot = spelledKind{p.src[at : end+1], kind}
	}
	return kind
}

// attach gives p.attached to an instruction, sharing the storage of an earlier one if it can.
func (p *parser) attach(v ir.Value) {
	slot := &p.attachedTo[cacheSlot(uint64(p.attached[0].Node)+uint64(len(p.attached))<<32)]
	if *slot < v && slices.Equal(p.f.Attached(*slot), p.attached) {
		p.f.ShareAttached(v, *slot)
		return
	}
	p.f.SetAttached(v, p.attached)
	*slot = v
}

type cachedScalar struct {
	bits  uint64
	typ   ir.Type
	value ir.Value
}

// scalar returns the integer or float, up to 64 bits wide, that has a bit pattern.
func (p *parser) scalar(t ir.Type, bits uint64) ir.Value {
	slot := &p.scalars[cacheSlot(bits^bits>>29+uint64(t))]
	if slot.bits != bits || slot.typ != t {
		*slot = cachedScalar{bits, t, p.c.FromBits(t, bits)}
	}
	return slot.value
}
