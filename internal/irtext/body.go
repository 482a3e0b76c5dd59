package irtext

import (
	"strings"

	"github.com/llptx/llptx/ir"
)

// bodySource is where one function's body lies in the text, braces included.
type bodySource struct {
	r          *reader
	start, end int
	firstParam int // in reader.paramNames
}

// bodyState is the part of a parser that serves one body at a time.
type bodyState struct {
	f           *ir.Func
	block       ir.Block // NoBlock after a terminator
	locals      localTable
	nextNumber  uint64
	blockUses   []int // by block: where it was first named
	forwardUses []forwardUse

	// The operands of the instruction being read.
	args    []ir.Value
	targets []ir.Block

	records      []pendingRecord
	recordValues []ir.Value
}

// ReadBody implements [ir.BodySource].
func (s *bodySource) ReadBody(f *ir.Func) bool {
	p := s.r.takeParser()
	ok := attempt(func() { p.body(s, f) })
	p.f = nil
	s.r.release(p)
	return ok
}

func (p *parser) body(s *bodySource, f *ir.Func) {
	p.f, p.block, p.nextNumber, p.depth = f, ir.NoBlock, 0, 0
	p.blockUses, p.forwardUses = append(p.blockUses[:0], 0), p.forwardUses[:0]
	p.records, p.recordValues = p.records[:0], nil

	lines := strings.Count(p.src[s.start:s.end], "\n")
	lines = min(lines, (s.end-s.start)/len("  ret void\n")) // blank lines need no room
	room := lines
	if s.end-s.start > len(p.src)/8 { // the back end has no larger function's memory to lend it
		room += lines / 4 // it seldom adds more than that
	}
	f.Reserve(room, 2*room+room/8, lines/8+1)
	p.locals.reset(lines + f.NumParams())

	p.parameters(p.paramNames[s.firstParam:][:f.NumParams()])
	for p.moveTo(s.start + 1); p.peek() != '}'; {
		p.statement()
	}
	if p.block != ir.NoBlock {
		p.unterminated(p.at)
	}
	if f.Entry() == ir.NoBlock {
		p.fail(p.at, "add a 'ret', or write 'declare' for a function defined elsewhere", "the function's body is empty")
	}
	p.resolveLocals()
	p.placeRecords()
}

func (p *parser) parameters(offsets []int32) {
	for i, offset := range offsets {
		at, name := int(offset), localName{number: p.nextNumber}
		if at < 0 {
			at = ^at
		} else {
			name = p.nameAt(at + 1)
		}
		v := p.f.Param(i)
		p.f.Edit(v).Pos = p.file.Pos(at)
		p.defineValue(name, at, v, p.f.Type(v))
	}
}

func (p *parser) unterminated(at int) {
	p.fail(at, "end it with 'br', 'switch', 'ret' or 'unreachable'", "the block that ends here has no terminator")
}

// statement reads a label, an instruction or a debug record.
func (p *parser) statement() {
	start := p.at
	var name localName
	named := p.peek() == '%'
	if named {
		name = p.resultName()
	}
	word := p.peekWord()
	if !named && p.otherStatement(word) {
		return
	}
	p.openBlock(start)
	in := ir.Inst{Op: opcode(word), Type: ir.Void, Pos: p.file.Pos(p.at)}
	v := p.instruction(&in, word)
	switch {
	case in.Type != ir.Void:
		if !named {
			name.number = p.nextNumber
		}
		p.defineValue(name, start, v, in.Type)
	case named:
		p.fail(start, "remove the name and the '='", "'%s' names an instruction that has no result", p.tokenAt(start))
	case in.Op.IsTerminator():
		p.block = ir.NoBlock
	}
}

// resultName reads a name and the "=" after it.
func (p *parser) resultName() localName {
	if n, end := p.smallNumber(p.at + 1); end > p.at+1 {
		if x := p.eightAt(end); firstBytes(x, 3) == ' '|'='<<8|' '<<16 && startsToken(byte(x>>24)) {
			p.at = end + len(" = ")
			return localName{number: n}
		}
	}
	name := p.localName()
	p.expect('=')
	return name
}

// otherStatement reads a statement that is no instruction, if one is next.
func (p *parser) otherStatement(word string) bool {
	switch {
	case p.peek() == '"' || p.byteAt(p.at+len(word)) == ':':
		p.label()
	case word == "uselistorder" || word == "uselistorder_bb":
		p.skipUseListOrder()
	case p.peek() == '#':
		p.openBlock(p.at)
		p.debugRecord()
	default:
		return false
	}
	return true
}

// openBlock starts a block without a label, if the last one has ended.
func (p *parser) openBlock(at int) {
	if p.block == ir.NoBlock {
		p.defineBlock(localName{number: p.nextNumber}, at)
	}
}

func (p *parser) label() {
	at := p.at
	name := p.nameAt(at)
	p.expect(':')
	if p.block != ir.NoBlock {
		p.unterminated(at)
	}
	p.defineBlock(name, at)
}

// instruction reads the instruction that starts with word and adds it to the block. It
// returns NoValue for a call that stands for a debug record.
func (p *parser) instruction(in *ir.Inst, word string) ir.Value {
	p.args, p.targets, p.attached = p.args[:0], p.targets[:0], p.attached[:0]
	at := p.at
	p.skip(word)
	if in.Op == ir.Removed {
		return p.unwinding(in, word, at)
	}
	if in.Op != ir.Call {
		p.operands(in, at)
	} else if !p.call(in, word) {
		return ir.NoValue
	}
	return p.finishInstruction(in)
}

// finishInstruction reads the metadata that ends an instruction, and adds it to the block.
func (p *parser) finishInstruction(in *ir.Inst) ir.Value {
	in.Loc = p.instAttachments()
	var v ir.Value
	if len(p.targets) > 0 {
		v = p.f.NewBranching(*in, p.args, p.targets)
	} else {
		v = p.f.New(*in, p.args...)
	}
	p.f.Append(p.block, v)
	if len(p.attached) > 0 {
		p.attach(v)
	}
	return v
}

// instAttachments reads the metadata that ends an instruction into p.attached, but for
// the location, which it returns.
func (p *parser) instAttachments() (loc ir.MD) {
	for p.peek() == ',' {
		const usual = ", !dbg "
		if strings.HasPrefix(p.src[p.at:], usual) {
			p.skip(usual)
			loc = p.node()
			continue
		}
		p.comma()
		if p.peek() != '!' {
			p.expected("metadata such as !dbg")
		}
		if a := p.attachment(); a.Kind == ir.AttachDebug {
			loc = a.Node
		} else {
			p.attached = append(p.attached, a)
		}
	}
	return loc
}

// moreOperands consumes a comma, unless metadata follows it.
func (p *parser) moreOperands() bool {
	at := p.at
	if p.peek() != ',' {
		return false
	}
	p.comma()
	if p.peek() == '!' {
		p.at = at
	}
	return p.at != at
}

// BodySize returns the bytes of text in the body, so that large bodies can be started first.
func (s *bodySource) BodySize(*ir.Global) int { return s.end - s.start }
