package isel

import (
	"github.com/llptx/llptx/internal/codegen/abi"
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/codegen/symbol"
	"github.com/llptx/llptx/ir"
)

func (s *selector) selectCall(v ir.Value) []ptx.Operand {
	f := s.f
	callee := f.Global(f.Callee(v))
	switch {
	case callee == nil:
		if asm := f.Asm(f.Callee(v)); asm != nil {
			return s.inlineAsm(v, asm)
		}
	case callee.Intrinsic() == ir.OtherIntrinsic:
		return s.targetIntrinsic(v, callee)
	case callee.Intrinsic() != ir.NotIntrinsic:
		return s.intrinsic(v, callee)
	}
	return s.callFunction(v, callee)
}

// layOutCall sets s.callee, and returns the function to name in the call. If there is none, or
// the call disagrees with its declaration, the call goes through a register.
func (s *selector) layOutCall(v ir.Value, g *ir.Global) *symbol.Symbol {
	s.callee.OfCall(s.f, v)
	for g != nil && g.Kind == ir.Alias {
		g = s.f.Global(g.Init)
	}
	if g == nil || g.Kind != ir.Function || !s.callee.Adopt(g, &s.declared) {
		return nil
	}
	return s.symbols.Of(g)
}

func (s *selector) callFunction(v ir.Value, g *ir.Global) []ptx.Operand {
	f, b, sig := s.f, &s.b, &s.callee
	direct, args := s.layOutCall(v, g), f.CallArgs(v)
	if len(args) != len(sig.Params) {
		return s.unsupported("variadic call", f.Inst(v).Elem, f.Type(v))
	}
	var target ptx.Operand
	if direct == nil {
		target, s.result.CallsIndirectly = b.InReg(s.fit(s.scalar(f.Callee(v)), ptx.R64)), true
	} else {
		s.result.Symbols = append(s.result.Symbols, direct)
	}
	b.Statement("{")
	for i, arg := range args {
		if p := &sig.Params[i]; p.Size > 0 {
			s.declare(p, s.localName("param", i))
			s.send(s.localName("param", i), p, arg)
		}
	}
	result := s.localName("retval", 0)
	if sig.Result.Size > 0 {
		s.declare(&sig.Result, result)
	}
	s.emitCall(direct, target, result)
	var out []ptx.Operand
	if sig.Result.Size > 0 {
		out = s.receive(result, &sig.Result, v)
	}
	b.Statement("}")
	return out
}

func (s *selector) declare(p *abi.Param, name abi.Name) {
	s.b.Put("\t")
	s.b.Text = append(s.callee.AppendParam(s.b.Text, s.f.Context, p, name), ';')
	s.b.End(ptx.Kept)
}

func (s *selector) emitCall(direct *symbol.Symbol, target ptx.Operand, result abi.Name) {
	b, sig := &s.b, &s.callee
	var prototype abi.Name
	if direct != nil {
		b.Put("\tcall.uni ")
	} else {
		anonymous := abi.Name{Stem: "_", Index: -1}
		prototype = s.newLabel("$L__prototype")
		b.Text = append(prototype.AppendTo(b.Text), ": .callprototype "...)
		b.Text = append(sig.AppendPrototype(b.Text, s.f.Context, "_", anonymous, anonymous), ";\n\tcall "...)
	}
	if sig.Result.Size > 0 {
		b.Text = append(result.AppendTo(append(b.Text, '(')), "), "...)
	}
	if direct != nil {
		b.Put(direct.Name)
	} else {
		b.Use(target, ptx.B64)
	}
	b.Put(", (")
	separator := ""
	for i := range sig.Params {
		if name := s.localName("param", i); sig.Params[i].Size > 0 {
			b.Text, separator = name.AppendTo(append(b.Text, separator...)), ", "
		}
	}
	b.Put(")")
	if direct == nil {
		b.Text = prototype.AppendTo(append(b.Text, ", "...))
	}
	b.Put(";")
	b.End(ptx.Kept)
}
