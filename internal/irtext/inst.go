package irtext

import "github.com/llptx/llptx/ir"

// operands reads the rest of any instruction but a call, whose keyword is at an offset.
func (p *parser) operands(in *ir.Inst, at int) {
	op := in.Op
	atomic := (op == ir.Load || op == ir.Store) && p.eatWord("atomic")
	in.Flags = p.flags(op)
	switch {
	case op.IsBinary():
		in.Type = p.operandPair()
	case op.IsCast():
		p.typedOperand()
		p.expectWord("to")
		in.Type = p.valueType()
	case op == ir.ICmp || op == ir.FCmp:
		in.Pred = p.predicate(op)
		in.Type = p.c.WithScalar(p.operandPair(), ir.I1)
	case op.IsComputation():
		p.computation(in, at)
	case op.IsTerminator():
		p.terminator(in)
	case op == ir.Phi:
		p.phi(in)
	case op == ir.Alloca:
		p.alloca(in)
	case op == ir.VAArg:
		p.typedOperand()
		p.comma()
		in.Type = p.valueType()
	default:
		p.memoryAccess(in, atomic)
	}
}

func (p *parser) unknownInstruction(at int) {
	p.at = at
	switch word := p.peekWord(); word {
	case "invoke", "landingpad", "resume", "catchswitch", "catchpad", "catchret", "cleanuppad", "cleanupret":
		p.unsupported(at, "the instruction '"+word+"'", "a GPU has no exceptions: compile with -fno-exceptions or panic=abort")
	case "indirectbr", "callbr":
		p.unsupported(at, "the instruction '"+word+"'", "use a switch in place of a computed goto or asm goto")
	}
	p.expected("an instruction")
}

// operandPair reads a type and two operands of it.
func (p *parser) operandPair() ir.Type {
	t := p.typedOperand()
	p.comma()
	p.operand(t)
	return t
}

// computation reads an instruction whose operands each state their type.
func (p *parser) computation(in *ir.Inst, at int) {
	if in.Op == ir.GEP {
		in.Elem = p.typ()
		p.comma()
	}
	least, most := in.Op.OperandCounts()
	base := len(p.typeStack)
	for n := 1; ; n++ {
		if n >= least && (in.Op == ir.ExtractValue || in.Op == ir.InsertValue) {
			p.args = append(p.args, p.memberIndex())
		} else {
			t := p.typedOperand()
			p.typeStack = append(p.typeStack, t)
		}
		if n < least {
			p.comma()
		} else if n == most || !p.moreOperands() {
			break
		}
	}
	in.Type = p.resultType(at, in.Op, p.args, p.typeStack[base:])
	p.typeStack = p.typeStack[:base]
}

func (p *parser) phi(in *ir.Inst) {
	in.Type = p.valueType()
	for more := p.peek() == '['; more; more = p.moreOperands() {
		p.expect('[')
		p.operand(in.Type)
		p.comma()
		p.targetBlock()
		p.expect(']')
	}
}

func (p *parser) terminator(in *ir.Inst) {
	switch in.Op {
	case ir.Ret:
		if t := p.typ(); t != ir.Void {
			p.checkValueType(p.at, t)
			p.operand(t)
		}
	case ir.Br:
		if p.peek() != 'l' {
			in.Op = ir.CondBr
			p.typedOperand()
			p.comma()
			p.successor()
			p.comma()
		}
		p.successor()
	case ir.Switch:
		p.switchCase()
		for p.expect('['); !p.eat(']'); {
			p.switchCase()
		}
	}
}

func (p *parser) switchCase() {
	p.typedOperand()
	p.comma()
	p.successor()
}

func (p *parser) successor() {
	if firstBytes(p.ahead(), len("label %")) == load64("label %\x00") {
		p.at += len("label ")
	} else {
		p.expectWord("label")
	}
	p.targetBlock()
}

func (p *parser) alloca(in *ir.Inst) {
	if word := p.peekWord(); word == "inalloca" || word == "swifterror" {
		p.unsupported(p.at, "'alloca "+word+"'", "generate the IR for the nvptx64 target")
	}
	in.Elem, in.Type = p.valueType(), ir.Ptr
	for p.usualAlignment(in); p.moreOperands(); {
		if p.eatWord("align") {
			in.Align = p.alignment()
		} else if space, ok := p.addrSpace(); ok {
			in.Type = p.c.PtrType(space)
		} else if len(p.args) == 0 {
			p.typedOperand()
		} else {
			p.expected("'align' or 'addrspace'")
		}
	}
	if len(p.args) == 0 {
		p.args = append(p.args, p.c.Int(ir.I32, 1))
	}
	if in.Align == ir.NoAlign && !p.leavesAlignment() {
		in.Align = p.preferredAlign(in.Elem)
	}
}

// usualAlignment reads an alignment from 1 to 8 bytes, if one is next and is spelled as LLVM prints it.
func (p *parser) usualAlignment(in *ir.Inst) {
	const opening = ", align "
	if p.ahead() == load64(opening) {
		at := p.at + len(opening)
		if n := p.byteAt(at) - '0'; n-1 < 8 && n&(n-1) == 0 && !isNameByte(p.byteAt(at+1)) {
			in.Align = ir.AlignTo(int64(n))
			p.moveTo(at + 1)
		}
	}
}

func (p *parser) leavesAlignment() bool { return p.AsWritten && p.layout == "" && p.m.Triple == "" }

// preferredAlign returns the alignment that LLVM gives an alloca that states none.
func (p *parser) preferredAlign(t ir.Type) ir.Align {
	for p.c.Kind(t) == ir.ArrayKind {
		t = p.c.Elem(t)
	}
	if kind := p.c.Kind(t); kind == ir.StructKind || kind == ir.IntKind && p.c.Bits(t) > 32 {
		return max(p.c.AlignOf(t), ir.AlignTo(8))
	}
	return p.c.AlignOf(t)
}

// memoryAccess reads a load, store, fence, cmpxchg or atomicrmw.
func (p *parser) memoryAccess(in *ir.Inst, atomic bool) {
	var accessed ir.Type
	switch in.Op {
	case ir.Fence:
		p.atomicity(in)
		return
	case ir.Load:
		accessed = p.valueType()
		in.Type = accessed
		p.comma()
		p.typedOperand()
	case ir.Store:
		accessed = p.typedOperand()
		p.comma()
		p.typedOperand()
	default:
		accessed = p.readModifyWrite(in)
	}
	if atomic {
		p.atomicity(in)
	}
	p.usualAlignment(in)
	if in.Align == ir.NoAlign && p.moreOperands() {
		p.expectWord("align")
		in.Align = p.alignment()
	}
	switch {
	case in.Align != ir.NoAlign:
	case in.Order != ir.NotAtomic:
		in.Align = ir.AlignTo(p.c.StoreSize(accessed))
	case !p.leavesAlignment():
		in.Align = p.c.AlignOf(accessed)
	}
}

func (p *parser) readModifyWrite(in *ir.Inst) (accessed ir.Type) {
	if in.Op == ir.AtomicRMW {
		var ok bool
		if in.RMW, ok = lookup(p.peekWord(), 0, ir.NumRMWOps); !ok {
			p.expected("an operation of atomicrmw")
		}
		p.word()
	}
	p.typedOperand()
	p.comma()
	accessed = p.typedOperand()
	if in.Op == ir.AtomicRMW {
		in.Type = accessed
		p.atomicity(in)
		return accessed
	}
	p.comma()
	p.typedOperand()
	p.atomicity(in)
	in.Type, in.FailOrder = p.c.StructType(accessed, ir.I1), p.ordering()
	return accessed
}

// atomicity reads a scope, if there is one, and an ordering.
func (p *parser) atomicity(in *ir.Inst) {
	if at := p.at; p.eatWord("syncscope") {
		p.expect('(')
		var ok bool
		if in.Scope, ok = p.c.SyncScope(p.text()); !ok {
			p.fail(at, "use the scopes of the target", "there are too many different synchronisation scopes")
		}
		p.expect(')')
	}
	in.Order = p.ordering()
}

func (p *parser) ordering() ir.Ordering {
	order, ok := lookup(p.peekWord(), ir.Unordered, ir.SeqCst+1)
	if !ok {
		p.expected("an ordering such as 'monotonic' or 'seq_cst'")
	}
	p.word()
	return order
}
