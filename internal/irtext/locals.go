package irtext

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strconv"

	"github.com/llptx/llptx/ir"
)

// local is what a name that starts with "%" means in a body: a value or a block.
type local struct {
	value ir.Value
	typ   ir.Type
	block ir.Block
}

// localName is a name, or if that is empty a number.
type localName struct {
	text   string
	number uint64
}

// localTable holds the names of one body. Emptying it costs time in proportion to the
// next body, not to the largest so far, which rules out a map.
type localTable struct {
	numbered []local
	dense    uint64 // numbers from here on go in named, so that a huge one costs nothing

	named    []namedLocal // open addressing; empty until it is needed
	used     int
	expected int
	seed     maphash.Seed
}

type namedLocal struct {
	name string
	local
}

// reset prepares for a body of some lines.
func (t *localTable) reset(lines int) {
	t.numbered, t.named, t.used, t.expected = t.numbered[:0], t.named[:0], 0, lines
	t.dense = uint64(4*lines + 64)
}

// find returns the entry of a name, which is zero if it is new. It is valid until the next call.
func (t *localTable) find(name localName) *local {
	if name.text != "" {
		return t.findNamed(name.text)
	}
	if name.number >= uint64(len(t.numbered)) {
		if name.number >= t.dense {
			return t.findNamed(numberedPrefix + strconv.FormatUint(name.number, 10))
		}
		t.numbered = append(t.numbered, make([]local, max(int(name.number)+1, t.expected)-len(t.numbered))...)
	}
	return &t.numbered[name.number]
}

func (t *localTable) findNamed(name string) *local {
	if 4*t.used >= 3*len(t.named) {
		t.grow()
	}
	mask := uint64(len(t.named) - 1)
	for i := maphash.String(t.seed, name); ; i++ {
		switch slot := &t.named[i&mask]; slot.name {
		case "":
			slot.name = name
			t.used++
			return &slot.local
		case name:
			return &slot.local
		}
	}
}

func (t *localTable) grow() {
	if t.seed == (maphash.Seed{}) {
		t.seed = maphash.MakeSeed()
	}
	old := slices.Clone(t.named)
	size := 1 << bits.Len(uint(max(len(old), t.expected, 8)))
	t.named, t.used = append(t.named[:0], make([]namedLocal, size)...), 0
	for _, slot := range old {
		if slot.name != "" {
			*t.findNamed(slot.name) = slot.local
		}
	}
}

// localName reads the name after the "%" that is next.
func (p *parser) localName() localName { return p.nameAt(p.at + 1) }

func (p *parser) nameAt(start int) localName {
	if isDigit(p.byteAt(start)) {
		if n, end := p.digits(start); !isNameByte(p.byteAt(end)) {
			if n > ir.MaxNumber {
				p.fail(start, "use a smaller number, or a name", "the number is above the limit of %d", ir.MaxNumber)
			}
			p.moveTo(end)
			return localName{number: n}
		}
	}
	if end := p.nameEnd(start); end > start {
		p.moveTo(end)
		return localName{text: p.src[start:end]}
	}
	if p.byteAt(start) == '"' { // llvmlite quotes every name
		if end := p.nameEnd(start + 1); end > start+1 && p.byteAt(end) == '"' {
			p.moveTo(end + 1)
			return localName{text: p.src[start+1 : end]}
		}
	}
	p.at = start - 1
	name := p.name()
	if name == "" {
		p.fail(start, "write a name or a number", "a name cannot be empty")
	}
	return localName{text: name}
}

// claim returns the entry for a name that is being defined.
func (p *parser) claim(name localName, at int) *local {
	if name.text == "" {
		if name.number < p.nextNumber {
			p.fail(at, "number values and blocks in rising order, counting those without a name, or name them",
				"the number %d is taken: the next free one is %d", name.number, p.nextNumber)
		}
		p.nextNumber = name.number + 1
	}
	l := p.locals.find(name)
	if l.value != ir.NoValue || l.block != ir.NoBlock && p.f.HasBlock(l.block) {
		p.redefined(at)
	}
	return l
}

func (p *parser) defineValue(name localName, at int, v ir.Value, t ir.Type) {
	if n, numbered := name.number, p.locals.numbered; name.text == "" && n == p.nextNumber && n < uint64(len(numbered)) && numbered[n] == (local{}) {
		numbered[n] = local{value: v, typ: t}
		p.nextNumber++
		return
	}
	l := p.claim(name, at)
	if l.block != ir.NoBlock {
		p.notBlock(p.blockUses[l.block])
	}
	l.value, l.typ = v, t
	if p.KeepNames && name.text != "" {
		p.f.SetName(v, name.text)
	}
}

func (p *parser) defineBlock(name localName, at int) {
	p.block = p.blockOf(p.claim(name, at), at)
	p.f.PlaceBlock(p.block, p.f.LastBlock())
	if p.KeepNames && name.text != "" {
		p.f.SetBlockName(p.block, name.text)
	}
}

func (p *parser) blockOf(l *local, at int) ir.Block {
	if l.block == ir.NoBlock {
		if l.value != ir.NoValue {
			p.notBlock(at)
		}
		l.block = p.f.ReserveBlock()
		p.blockUses = append(p.blockUses, at)
	}
	return l.block
}

func (p *parser) notBlock(at int) {
	p.fail(at, "name a label of this function", "'%s' is a value, but is used as a block", p.tokenAt(at))
}

// targetBlock reads the name of a block into p.targets.
func (p *parser) targetBlock() {
	at := p.at
	if p.peek() != '%' {
		p.expected("the name of a block")
	}
	p.targets = append(p.targets, p.blockOf(p.locals.find(p.localName()), at))
}

// forwardUse is an operand that comes before its definition.
type forwardUse struct {
	user  ir.Value // NoValue for an operand of a debug record
	index int      // of the user's operand, or in recordValues
	typ   ir.Type
	at    int
}

// operand reads a value of type t into p.args, for the instruction that will be made next.
func (p *parser) operand(t ir.Type) {
	// The commonest operand is a numbered value that has been defined.
	if p.peek() == '%' {
		n, end := p.smallNumber(p.at + 1)
		if next := p.byteAt(end); end > p.at+1 && !isNameByte(next) && n < uint64(len(p.locals.numbered)) {
			if l := &p.locals.numbered[n]; l.typ == t {
				p.at = end
				if next != ',' {
					p.moveTo(p.at)
				}
				p.args = append(p.args, l.value)
				return
			}
		}
	}
	v := p.value(t, ir.Value(p.f.NumValues()), len(p.args))
	p.args = append(p.args, v)
}

func (p *parser) typedOperand() ir.Type {
	t := p.valueType()
	p.operand(t)
	return t
}

// value reads a value of type t. For one not yet defined it returns NoValue, and notes where that will go.
func (p *parser) value(t ir.Type, user ir.Value, index int) ir.Value {
	at := p.at
	if p.peek() != '%' {
		return p.constant(t)
	}
	l := p.locals.find(p.localName())
	if l.value == ir.NoValue {
		p.forwardUses = append(p.forwardUses, forwardUse{user, index, t, at})
	} else if l.typ != t {
		p.mismatch(at, l.typ, t)
	}
	return l.value
}

// resolveLocals fills in the operands that came before their definitions.
func (p *parser) resolveLocals() {
	var undefined []int
	for _, use := range p.forwardUses {
		p.at = use.at
		switch l := p.locals.find(p.localName()); {
		case l.block != ir.NoBlock:
			p.mismatch(use.at, ir.Label, use.typ)
		case l.value == ir.NoValue:
			undefined = append(undefined, use.at)
		case l.typ != use.typ:
			p.mismatch(use.at, l.typ, use.typ)
		case use.user == ir.NoValue:
			p.recordValues[use.index] = l.value
		default:
			p.f.SetArg(use.user, use.index, l.value)
		}
	}
	for b := 1; b < len(p.blockUses); b++ {
		if !p.f.HasBlock(ir.Block(b)) {
			undefined = append(undefined, p.blockUses[b])
		}
	}
	p.failUndefined(undefined)
}
