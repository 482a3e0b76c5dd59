// Package isel selects the PTX instructions of one function, in a single walk over its IR.
//
// A value of any type is a tuple of operands; see [shape]. Each instruction is written as soon as
// it is met, and the selector notes a [fact] about how its result was made. A later instruction may
// use that fact to bypass the result, as a load does with the sum in its address, and whatever
// ends up unused is dropped before printing.
package isel

import (
	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/codegen/abi"
	"github.com/llptx/llptx/internal/codegen/debug"
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/codegen/symbol"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Result is the code of a function, and what it asks of the module around it.
type Result struct {
	// Text is the function's definition.
	Text []byte
	// Symbols is the functions and variables that it names, perhaps more than once.
	Symbols []*symbol.Symbol
	// Addressed is the functions among them whose addresses it takes.
	Addressed       []*symbol.Symbol
	CallsIndirectly bool
	// PTX is the oldest version that has all its instructions.
	PTX nvvm.Version
	// These are a call of each kind that constrains the whole module, or NoValue.
	UnifiedFetch, SampledFetch, PreVolta ir.Value
	Debug                                debug.Function
}

// selector is one worker's state. All but the shapes is for the function at hand.
type selector struct {
	// Config is the run's, with the function's own flushing of subnormals.
	nvvm.Config
	c       *pass.Context
	f       *ir.Func
	symbols *symbol.Table
	b       ptx.Body
	result  Result
	// inst is the instruction being selected, and label that of its block.
	inst  ir.Value
	label ptx.Label

	shapes []*shape // by type
	values
	facts
	usage
	flow
	frame
	watches
	// signature is the function's, callee that of a call, and declared that of what it calls.
	signature, callee, declared abi.Signature

	// The rest is buffers that hold nothing between instructions.
	draft  ptx.Draft
	fields []field
	chunks []chunk
	cases  []caseRange
	asm    []asmOperand
	call   intrinsicCall
}

// ForgetModule implements [pass.Lasting].
func (s *selector) ForgetModule() { clear(s.shapes) }

// Function returns the PTX of f, which must have been legalised. It reports what PTX cannot express.
func Function(c *pass.Context, f *ir.Func, symbols *symbol.Table) Result {
	s := pass.Scratch[selector](c)
	s.reset(c, f, symbols)
	s.layOutBlocks()
	if !s.survey() {
		return Result{}
	}
	s.layOutFrame()
	for label, block := range s.order {
		s.b.Loc = ir.NoMD
		s.beginBlock(ptx.Label(label), block)
		for v := f.First(block); v != ir.NoValue; v = f.Next(v) {
			s.inst = v
			if s.result.Debug.Level == debug.Full {
				s.watchRecords(v)
			}
			s.b.Loc = f.Inst(v).Loc
			s.locals[v] = s.evaluate(v)
			if s.arena.total > maxFunctionParts || max(s.b.NumRegs(), s.b.NumInsts()) > maxFunctionSize {
				s.fail("the function needs more than %d instructions or registers", maxFunctionSize).Help(keepInMemory)
				return Result{}
			}
		}
	}
	s.result.Text = s.print()
	if s.result.Debug.Level != debug.None {
		s.noteDebugInfo()
	}
	return s.result
}

func (s *selector) reset(c *pass.Context, f *ir.Func, symbols *symbol.Table) {
	s.Config, s.c, s.f, s.symbols = *c.Config, c, f, symbols
	s.FTZ = s.FTZ || f.Owner.FloatSubnormals() == ir.FlushedSubnormals
	s.result, s.inst = Result{Debug: debug.Function{Level: debug.LevelOf(f.Owner)}}, ir.NoValue
	s.watches = watches{}
	s.b.Reset(symbols.LocalSuffix)
	s.locals = scratch.Zeroed(s.locals, f.NumValues())
	s.constants.Clear()
	s.arena.reset()
	s.facts.reset()
	s.signature.Of(f.Owner)
}

func (s *selector) print() []byte {
	own := s.symbols.Of(s.f.Owner)
	text := make([]byte, 0, s.b.Finish()+(len(own.Name)+56)*(4+s.f.NumParams()))
	text = s.symbols.AppendHead(text, own, &s.signature, s.Target)
	text = s.appendFrame(append(text, "{\n"...))
	return append(s.b.AppendTo(text), "}\n"...)
}

// evaluate selects an instruction or a constant expression, and returns its value.
func (s *selector) evaluate(v ir.Value) []ptx.Operand {
	in, args := s.f.Inst(v), s.f.Args(v)
	switch in.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.UDiv, ir.SDiv, ir.URem, ir.SRem, ir.Shl, ir.LShr, ir.AShr, ir.And, ir.Or, ir.Xor:
		return s.integer(v, in, args)
	case ir.FAdd, ir.FSub, ir.FMul:
		return s.floatArithmetic(v, in, args)
	case ir.FDiv:
		return s.floatDivide(in, args)
	case ir.FNeg:
		return s.changeSign(negation, v)
	case ir.Trunc, ir.ZExt, ir.SExt, ir.PtrToInt, ir.PtrToAddr, ir.IntToPtr:
		return s.resize(in, args[0])
	case ir.FPTrunc, ir.FPExt, ir.FPToUI, ir.FPToSI, ir.UIToFP, ir.SIToFP:
		return s.convert(in.Op, args[0], in.Type)
	case ir.BitCast:
		return s.bitCast(s.of(args[0]), s.shapeOf(args[0]), s.shape(in.Type))
	case ir.AddrSpaceCast:
		return s.spaceCast(args[0], in.Type)
	case ir.ICmp:
		return s.compareIntegers(in.Pred, args)
	case ir.FCmp:
		return s.compareFloats(in.Pred, args)
	case ir.Select:
		return s.choose(in.Type, args)
	case ir.Freeze:
		return s.freeze(s.of(args[0]))
	case ir.GEP:
		return s.elementPointer(v, in.Type, args[0])
	case ir.ExtractElement, ir.ExtractValue:
		return s.extractMember(in.Type, args)
	case ir.InsertElement, ir.InsertValue:
		return s.insertMember(in.Type, args)
	case ir.ShuffleVector:
		return s.shuffle(in.Type, args)
	case ir.Phi:
		return s.phi(v)
	case ir.Alloca:
		return s.alloca(v, in, args[0])
	case ir.Load:
		return s.load(v, in, args[0])
	case ir.CmpXchg:
		return s.compareExchange(in, args)
	case ir.AtomicRMW:
		return s.readModifyWrite(in, args)
	case ir.Call:
		return s.selectCall(v)
	case ir.Store:
		s.store(in, args[0], args[1])
	case ir.Fence:
		s.fence(in.Order, in.Scope)
	case ir.Ret, ir.Br, ir.CondBr, ir.Switch, ir.Unreachable:
		s.terminate(v, in.Op, args)
	default:
		return s.unsupported(in.Op.String(), in.Type, in.Type)
	}
	return nil
}

// traits says whether the instruction at hand may be dropped.
func (s *selector) traits() ptx.Traits {
	if analysis.IsRemovable(s.f, s.inst) {
		return ptx.Pure
	}
	return ptx.Kept
}

// fail reports an error at the instruction at hand. Selection goes on, to find any others.
func (s *selector) fail(format string, args ...any) *diag.Entry {
	return s.c.Errorf(s.f, s.inst, format, args...)
}

// unsupported reports an operation that PTX lacks for a type, and returns a stand-in for its result.
func (s *selector) unsupported(operation string, on, result ir.Type) []ptx.Operand {
	entry := s.fail("PTX has no %s of %s", operation, s.f.TypeString(on))
	if sh := s.shape(on); sh.isFloat && sh.words > 1 {
		entry.Help("GPUs compute with half, bfloat, float and double only")
	}
	return s.undefined(result)
}
