package isel

import (
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// targetIntrinsic selects a call to llvm.nvvm.*.
func (s *selector) targetIntrinsic(v ir.Value, callee *ir.Global) []ptx.Operand {
	f, in := s.f, nvvm.Of(callee)
	if in == nil {
		s.fail("%s is not an intrinsic that PTX can express", callee.Name())
		return s.undefined(f.Type(v))
	}
	if !in.HasPTX() {
		return s.pseudoIntrinsic(v, in)
	}
	call := &s.call
	call.begin(s, v)
	if err := in.CheckImmediates(call); err != nil {
		s.fail("%v", err)
		return s.undefined(f.Type(v))
	}
	needs := in.NeedsFor(s.SM, call)
	switch s.require(in.Name, needs); {
	case needs.PreVolta:
		s.result.PreVolta = v
	case in.Kind == nvvm.UnifiedFetch:
		s.result.UnifiedFetch = v
	case in.Kind == nvvm.SampledFetch:
		s.result.SampledFetch = v
		s.require(in.Name, nvvm.Requirement{PTX: 43}) // for handles in registers
	}
	results, traits := s.newResults(f.Type(v)), s.traits()
	call.results = results
	if s.draft.Text = in.AppendPTX(s.draft.Text, &s.Config, call); s.draft.Text[0] == '{' {
		traits |= ptx.Compound
	}
	s.b.Adopt(&s.draft, traits)
	if _, greatest, ok := in.Range(); ok {
		s.bounded(results[0], s.width(imm32(int(greatest)), false), false)
	}
	return s.unpack(results, f.Type(v))
}

// newResults returns registers for a value in packed form, each of the narrowest class that holds it.
func (s *selector) newResults(t ir.Type) []ptx.Operand {
	out := s.tuple(s.shape(t).parts)[:0]
	s.eachLeaf(t, func(l leaf) {
		for range l.packedParts() {
			out = append(out, s.b.NewReg(l.packedClass()))
		}
	})
	return out
}

// pseudoIntrinsic selects the intrinsics that have no instruction.
func (s *selector) pseudoIntrinsic(v ir.Value, in *nvvm.Intrinsic) []ptx.Operand {
	f, args := s.f, s.f.CallArgs(v)
	switch last := args[len(args)-1]; in.Kind {
	case nvvm.Wrap, nvvm.TextureHandle:
		return s.single(s.fit(s.scalar(last), s.shapeOf(v).class))
	case nvvm.CompilerWarning:
		s.c.Diags.Warnf(f.Pos(v), "%s", s.message(last)).In(f.Owner.Name())
	case nvvm.CompilerError:
		s.fail("%s", s.message(last))
	default:
		s.fail("the question of %s is not a constant string", in.Name)
	}
	return s.undefined(f.Type(v))
}

// message returns the constant C string that a pointer points to.
func (s *selector) message(ptr ir.Value) string {
	f := s.f
	for f.Op(ptr) == ir.AddrSpaceCast || f.Op(ptr) == ir.GEP {
		ptr = f.Arg(ptr, 0)
	}
	if text, ok := f.CString(ptr); ok {
		return text
	}
	return "the program asks the compiler to report this call"
}

// intrinsicCall is a call as the table of intrinsics sees it. It writes to the selector's draft.
type intrinsicCall struct {
	nvvm.Call
	s       *selector
	results []ptx.Operand
	// packed is the operands of the argument whose position is one less than packedArg.
	packed    []ptx.Operand
	packedArg int
}

func (c *intrinsicCall) begin(s *selector, v ir.Value) {
	*c = intrinsicCall{Call: nvvm.Call{Func: s.f, Inst: v}, s: s}
}

func (c *intrinsicCall) operand(arg, elem int) ptx.Operand {
	s, v := c.s, c.Func.Arg(c.Inst, arg)
	if c.packedArg != arg+1 {
		c.packed, c.packedArg = s.pack(s.of(v), s.f.Type(v)), arg+1
	}
	return s.fit(c.packed[elem], s.shapeOf(v).packedClass())
}

// draft returns the selector's draft, with the text so far.
func (c *intrinsicCall) draft(text []byte) *ptx.Draft {
	c.s.draft.Text = text
	return &c.s.draft
}

func (c *intrinsicCall) AppendResult(text []byte, i int) []byte {
	d := c.draft(text)
	d.Def(c.results[i])
	return d.Text
}

func (c *intrinsicCall) AppendValue(text []byte, arg int) []byte {
	d := c.draft(text)
	d.Use(c.operand(arg, 0), c.s.shapeOf(c.Func.Arg(c.Inst, arg)).typ)
	return d.Text
}

func (c *intrinsicCall) AppendRegister(text []byte, arg, elem int) []byte {
	d := c.draft(text)
	d.Use(c.s.b.InReg(c.operand(arg, elem)), ptx.B64)
	return d.Text
}

func (c *intrinsicCall) AppendAddress(text []byte, arg int) []byte {
	d := c.draft(text)
	c.s.putAddress(d, c.s.addressOf(c.Func.Arg(c.Inst, arg)), 0)
	return d.Text
}

func (c *intrinsicCall) Pointer(arg int) (ir.AddrSpace, int) {
	t := c.Func.Type(c.Func.Arg(c.Inst, arg))
	return c.Func.Space(t), c.Func.Bits(t)
}
