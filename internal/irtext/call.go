package irtext

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// callee is the called operand, which is written before the arguments that give its type.
type callee struct {
	at     int
	name   string     // of a global
	global *ir.Global // nil if that is not declared
	value  ir.Value   // of inline assembly or another constant
}

// call reads the rest of a call that starts with word. It returns false if the call was a debug record.
func (p *parser) call(in *ir.Inst, word string) bool {
	if word != "call" {
		p.expectWord("call")
		switch word {
		case "tail":
			in.Flags = ir.Tail
		case "notail":
			in.Flags = ir.NoTail
		case "musttail":
			in.Flags = ir.MustTail
		}
	}
	in.Flags |= p.flags(ir.Call)
	in.Conv = p.callConv()
	p.pointee = ir.NoType
	p.sets = append(p.sets[:0], 0, p.paramAttrs())
	space, _ := p.addrSpace()
	pointer := p.c.PtrType(space)
	if in.Type = p.typ(); p.c.Kind(in.Type) == ir.FuncKind {
		in.Elem, in.Type = in.Type, p.c.Result(in.Type)
	}
	target := p.callee(pointer)
	if kind, ok := strings.CutPrefix(target.name, "llvm.dbg."); ok && in.Type == ir.Void {
		p.debugCall(kind, target.at)
		return false
	}

	base := len(p.typeStack)
	p.arguments()
	if in.Elem == ir.NoType {
		if g := target.global; g != nil && p.isFuncType(g.ValueType, in.Type, p.typeStack[base:], false) {
			in.Elem = g.ValueType
		} else {
			in.Elem = p.funcType(in.Type, p.typeStack[base:], false)
		}
	}
	p.typeStack = p.typeStack[:base]
	p.sets[ir.FuncSlot] = p.funcAttrs().set
	in.Attrs = p.attrList(p.sets)
	if p.eat('[') {
		p.bundles()
	}
	p.calleeOperand(&target, pointer, in.Elem)
	return true
}

func (p *parser) callee(pointer ir.Type) callee {
	target := callee{at: p.at}
	switch {
	case p.peek() == '@':
		target.name = p.name()
		target.global = p.globals[target.name]
	case p.peek() == '%':
		p.localName()
	case p.eatWord("asm"):
		target.value = p.inlineAsm()
	default:
		target.value = p.constant(pointer)
	}
	return target
}

func (p *parser) calleeOperand(target *callee, pointer, signature ir.Type) {
	switch {
	case target.global != nil:
		p.args = append(p.args, p.addrOf(target.at, target.global, pointer))
	case target.value != ir.NoValue:
		p.args = append(p.args, target.value)
	case strings.HasPrefix(target.name, "llvm."):
		p.args = append(p.args, p.declareIntrinsic(target.name, signature).Addr())
	default:
		resume := p.at
		p.at = target.at
		p.operand(pointer)
		p.at = resume
	}
}

// declareIntrinsic declares an intrinsic that is called without a declaration, and so
// perhaps without the suffixes of its overload.
func (p *parser) declareIntrinsic(name string, signature ir.Type) *ir.Global {
	switch full, fits := p.c.IntrinsicName(ir.LookupIntrinsic(name), signature); {
	case !fits:
		name += ".old" // an earlier form, whose upgrade needs the name
	case full != "":
		name = full
	case nvvm.LacksSuffix(name):
		name = p.withTypes(name, signature)
	}
	return p.f.Module().Declare(name, signature)
}

// withTypes tells the overloads of a target's intrinsic apart. LLVM corrects the suffix when it reads it.
func (p *parser) withTypes(name string, signature ir.Type) string {
	full := []byte(name)
	for _, t := range slices.Compact(append([]ir.Type{p.c.Result(signature)}, p.c.ParamTypes(signature)...)) {
		if t != ir.Void && p.c.Kind(t) != ir.StructKind {
			full = p.c.AppendMangled(append(full, '.'), t)
		}
	}
	return string(full)
}

// arguments reads an argument list into p.args, p.sets and the type stack.
func (p *parser) arguments() {
	p.expect('(')
	for first := true; p.more(first, ')'); first = false {
		if p.eatWord("...") { // musttail forwards the caller's variadic arguments
			continue
		}
		t := p.valueType()
		p.typeStack = append(p.typeStack, t)
		p.sets = append(p.sets, p.paramAttrs())
		p.argument(t)
	}
}

func (p *parser) argument(t ir.Type) {
	if t == ir.Metadata {
		p.args = append(p.args, p.c.MetadataValue(p.metadata()))
	} else {
		p.operand(t)
	}
}

func (p *parser) bundles() {
	var bundles []ir.Bundle
	for p.more(len(bundles) == 0, ']') {
		bundle := ir.Bundle{Tag: p.text()}
		for p.expect('('); p.more(bundle.Len == 0, ')'); bundle.Len++ {
			p.argument(p.valueType())
		}
		bundles = append(bundles, bundle)
	}
	p.f.SetBundles(ir.Value(p.f.NumValues()), bundles)
}

func (p *parser) inlineAsm() ir.Value {
	start := p.at
	asm := ir.Asm{
		SideEffects: p.eatWord("sideeffect"), AlignStack: p.eatWord("alignstack"),
		Intel: p.eatWord("inteldialect"), CanUnwind: p.eatWord("unwind"),
	}
	asm.Text = p.quoted()
	p.expect(',')
	asm.Constraints = p.quoted()
	text := p.src[start:p.at]
	v, ok := p.asms[text]
	if !ok {
		asm.Text, asm.Constraints = unescape(asm.Text), unescape(asm.Constraints)
		v = p.c.InlineAsm(asm)
		put(&p.asms, text, v)
	}
	return v
}
