package irtext

import "github.com/llptx/llptx/ir"

// unwinding reads an instruction that has no operation of its own. Nothing on a GPU throws, so
// an invoke is a call that always returns, and what would handle the exception is dead:
//
//	invoke void @f() to label %a unwind label %b  ; call void @f()
//	                                              ; br i1 true, label %a, label %b
//	%e = landingpad ptr cleanup                   ; %e = freeze ptr poison
//	resume ptr %e                                 ; unreachable
//
// The dead edge stays, since phis may name it.
func (p *parser) unwinding(in *ir.Inst, word string, at int) ir.Value {
	switch {
	case p.AsWritten:
	case word == "invoke":
		return p.invoke(in, at)
	case word == "landingpad":
		in.Op, in.Type = ir.Freeze, p.valueType()
		for p.eatWord("cleanup"); p.eatWord("catch") || p.eatWord("filter"); {
			p.typedConstant()
		}
		p.args = append(p.args, p.c.Poison(in.Type))
		return p.finishInstruction(in)
	case word == "resume":
		in.Op = ir.Unreachable
		if t := p.valueType(); p.peek() == '%' {
			p.localName()
		} else {
			p.constant(t)
		}
		return p.finishInstruction(in)
	}
	p.unknownInstruction(at)
	return ir.NoValue
}

func (p *parser) invoke(in *ir.Inst, at int) ir.Value {
	if in.Op = ir.Call; !p.call(in, "call") {
		p.fail(at, "use 'call'", "a debug intrinsic cannot be invoked")
	}
	for _, word := range [...]string{"to", "unwind"} {
		p.expectWord(word)
		p.successor()
	}
	targets := p.targets
	p.targets = nil
	call := p.finishInstruction(in)
	branch := ir.Inst{Op: ir.CondBr, Type: ir.Void, Pos: in.Pos, Loc: in.Loc}
	p.f.Append(p.block, p.f.NewBranching(branch, []ir.Value{ir.True}, targets))
	p.block = ir.NoBlock
	return call
}
