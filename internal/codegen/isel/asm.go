package isel

import (
	"strconv"
	"strings"

	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// asmOperand is what one $N of inline assembly stands for.
type asmOperand struct {
	ptx.Operand
	kind asmKind
	// address is that of a memory operand, or the symbol of an immediate one.
	address address
	// typ is that of an output or an immediate, and storeTo the pointer that takes an indirect output.
	typ     ir.Type
	storeTo ir.Value
	tied    bool
}

type asmKind uint8

const (
	asmInput asmKind = iota
	asmOutput
	asmMemory
	asmImmediate
)

// constraintClass returns the first class of register that some constraint codes allow.
func constraintClass(codes string) (ptx.Class, bool) {
	for i := range len(codes) {
		switch codes[i] {
		case 'b':
			return ptx.Pred, true
		case 'c', 'h':
			return ptx.R16, true
		case 'r', 'f':
			return ptx.R32, true
		case 'l', 'd', 'N':
			return ptx.R64, true
		case 'q':
			return ptx.R128, true
		case '{':
			return 0, false
		}
	}
	return 0, false
}

func (s *selector) inlineAsm(v ir.Value, asm *ir.Asm) []ptx.Operand {
	t := s.f.Type(v)
	if !s.bindOperands(v, asm.Constraints) {
		return s.undefined(t)
	}
	traits := ptx.Kept
	if !asm.SideEffects {
		traits = s.traits()
	}
	s.expandAsm(asm.Text)
	s.b.End(traits | ptx.Compound)

	out := s.tuple(s.shape(t).parts)[:0]
	for i := range s.asm {
		if o := &s.asm[i]; o.kind == asmOutput && o.storeTo == ir.NoValue {
			out = append(out, s.apart(o.Operand, o.typ)...)
		} else if o.kind == asmOutput {
			a := access{address: s.addressOf(o.storeTo), align: s.f.AlignOf(o.typ)}
			s.write(&a, s.apart(o.Operand, o.typ), o.typ)
		}
	}
	return out
}

// bindOperands fills s.asm from the constraints of a call, which the verifier has matched with its type.
func (s *selector) bindOperands(call ir.Value, constraints string) bool {
	f, args, results, arg := s.f, s.f.CallArgs(call), 0, 0
	s.asm = s.asm[:0]
	for rest := constraints; rest != ""; {
		var constraint string
		if constraint, rest = cutConstraint(rest); constraint == "" || constraint[0] == '~' {
			continue
		}
		var o asmOperand
		isOutput, isIndirect := constraint[0] == '=', len(constraint) > 1 && strings.IndexByte(constraint, '*') >= 0
		class, isRegister := constraintClass(constraint)
		ok := isRegister
		switch {
		case isOutput && !isIndirect:
			if o.typ = f.Type(call); f.Kind(o.typ) == ir.StructKind {
				o.typ = f.Member(o.typ, results)
			}
			o.Operand, o.kind, results = s.b.NewReg(class), asmOutput, results+1
			ok = ok && s.suits(o.typ, class)
		case isIndirect:
			o, ok = s.bindIndirect(call, arg, constraint)
			arg++
		default:
			o, ok = s.bindInput(args[arg], constraint)
			arg++
		}
		if !ok {
			s.fail("operand %d of the inline assembly does not suit its constraint %q", len(s.asm), constraint).
				Help("use b for a predicate, h, r, l or q for 16, 32, 64 or 128 bits, f or d for floats, and n for a constant")
			return false
		}
		s.asm = append(s.asm, o)
	}
	return true
}

func cutConstraint(list string) (first, rest string) {
	for i := range len(list) { // most are one or two bytes, too short for strings.Cut to pay
		if list[i] == ',' {
			return list[:i], list[i+1:]
		}
	}
	return list, ""
}

// suits reports whether a register of a class can stand for a value of type t. As in LLVM, an
// integer or an address may be wider or narrower than its register.
func (s *selector) suits(t ir.Type, class ptx.Class) bool {
	sh := s.shape(t)
	if class == ptx.R128 {
		s.require("a 128-bit operand of inline assembly", nvvm.Requirement{SM: 70, PTX: 83})
		return sh.lanes*sh.bits == 128
	}
	return sh.lanes > 0 && (sh.lanes*sh.bits <= class.Bits() || sh.parts == 1 && !sh.isFloat)
}

func (s *selector) bindIndirect(call ir.Value, arg int, constraint string) (o asmOperand, ok bool) {
	ptr := s.f.Arg(call, arg)
	if strings.ContainsAny(constraint, "mo") {
		return asmOperand{kind: asmMemory, address: s.addressOf(ptr)}, true
	}
	elem, _ := s.f.CallAttr(call, ir.ParamSlot(arg), ir.AttrElementType)
	class, ok := constraintClass(constraint)
	if !ok || constraint[0] != '=' || !s.suits(elem.Type, class) {
		return o, false
	}
	return asmOperand{Operand: s.b.NewReg(class), kind: asmOutput, typ: elem.Type, storeTo: ptr}, true
}

func (s *selector) bindInput(v ir.Value, constraint string) (o asmOperand, ok bool) {
	t, x := s.f.Type(v), s.of(v)
	class, isRegister := constraintClass(constraint)
	switch first := constraint[0]; {
	case '0' <= first && first <= '9':
		n, err := strconv.Atoi(constraint)
		if err != nil || n >= len(s.asm) || s.asm[n].kind != asmOutput || s.asm[n].tied || !s.suits(t, s.asm[n].Class) {
			return o, false
		}
		s.asm[n].tied = true
		o.Operand, o.tied = s.b.Clone(s.asmRegister(x, t, s.asm[n].Class)), true
		s.b.Tie(o.Operand, s.asm[n].Operand)
		return o, true
	case len(x) == 1 && (!isRegister || len(constraint) > 1) && strings.ContainsAny(constraint, "insEFX"):
		if f := s.fact(x[0]); x[0].IsImm() || v.IsConst() && f.origin == fromOffset && f.name != 0 {
			return asmOperand{Operand: x[0], kind: asmImmediate, typ: t, address: address{name: f.name, offset: f.b.Imm}}, true
		}
	}
	if !isRegister || !s.suits(t, class) {
		return o, false
	}
	return asmOperand{Operand: s.b.InReg(s.asmRegister(x, t, class))}, true
}

func (s *selector) asmRegister(x []ptx.Operand, t ir.Type, class ptx.Class) ptx.Operand {
	switch sh := s.shape(t); {
	case len(x) > 1:
		return s.fit(s.whole(x, t), class)
	case sh.bits < class.Bits():
		return s.fit(s.extend(x[0], sh.bits, false, max(class, ptx.R32)), class)
	}
	return s.fit(x[0], class)
}

// expandAsm writes the text of inline assembly with its operands filled in.
func (s *selector) expandAsm(text string) {
	b := &s.b
	// The text need not name every operand, and an output may keep the value of its tied input.
	for i := range s.asm {
		if o := &s.asm[i]; o.kind == asmOutput || o.tied {
			b.Mention(o.Operand, o.kind == asmOutput)
		}
	}
	b.Put("\t")
	for {
		at := strings.IndexByte(text, '$')
		if at < 0 {
			b.Put(text)
			return
		}
		b.Put(text[:at])
		text = s.expandEscape(text[at+1:])
	}
}

// expandEscape writes what follows a dollar sign, and returns the text after it.
func (s *selector) expandEscape(text string) string {
	name, modifier, rest, end := "", "", text, 0
	switch {
	case text == "":
	case text[0] == '$':
		s.b.Put("$")
		return text[1:]
	case text[0] == '(' || text[0] == ')': // around alternatives for several dialects, of which the first counts
		return text[1:]
	case text[0] == '|':
		_, rest, _ = strings.Cut(text, "$)")
		return rest
	case text[0] == '{':
		name, rest, _ = strings.Cut(text[1:], "}")
		name, modifier, _ = strings.Cut(name, ":")
	default:
		for end < len(text) && '0' <= text[end] && text[end] <= '9' {
			end++
		}
		name, rest = text[:end], text[end:]
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 0 && n < len(s.asm) {
		s.putOperand(&s.asm[n], modifier)
	} else if name != "" || !s.putSpecial(modifier) {
		s.fail("the inline assembly has $%s, which names none of its %d operands", text[:len(text)-len(rest)], len(s.asm)).
			Help("write $$ for a dollar sign")
	}
	return rest
}

func (s *selector) putSpecial(name string) bool {
	switch name {
	case "uid":
		s.b.PutInt(int64(s.symbols.Of(s.f.Owner).Index)<<32 | int64(s.inst))
	case "comment":
		s.b.Put("//")
	case "private":
		s.b.Put("$L__")
	default:
		return false
	}
	return true
}

func (s *selector) putOperand(o *asmOperand, modifier string) {
	b := &s.b
	switch {
	case modifier == "n" && o.kind == asmImmediate && o.IsImm():
		b.PutInt(-o.Imm)
	case modifier != "" && modifier != "r" && modifier != "c" && modifier != "a":
		s.fail("the inline assembly has the operand modifier %q, which NVPTX lacks", modifier).Help("use r, c, n or none")
	case o.kind == asmMemory:
		s.putAddress(&b.Draft, o.address, 0)
	case o.kind == asmOutput:
		b.Def(o.Operand)
	case o.address.name != 0:
		b.Text = s.names[o.address.name].AppendTo(b.Text)
		if o.address.offset != 0 {
			b.Put("+")
			b.PutInt(o.address.offset)
		}
	case o.kind == asmImmediate && o.Class == ptx.Pred:
		b.PutInt(int64(o.Uint()))
	case o.kind == asmImmediate:
		b.Use(o.Operand, s.shape(o.typ).typ)
	default:
		b.Use(o.Operand, ptx.B64)
	}
}
