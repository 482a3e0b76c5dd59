package irtext

import (
	"math"
	"strings"

	"github.com/llptx/llptx/ir"
)

// opcode returns the operation that a keyword names, or Removed. It is a switch because
// that is the quickest table that needs no setting up.
func opcode(word string) ir.Op {
	switch word {
	case "add":
		return ir.Add
	case "sub":
		return ir.Sub
	case "mul":
		return ir.Mul
	case "udiv":
		return ir.UDiv
	case "sdiv":
		return ir.SDiv
	case "urem":
		return ir.URem
	case "srem":
		return ir.SRem
	case "shl":
		return ir.Shl
	case "lshr":
		return ir.LShr
	case "ashr":
		return ir.AShr
	case "and":
		return ir.And
	case "or":
		return ir.Or
	case "xor":
		return ir.Xor
	case "fadd":
		return ir.FAdd
	case "fsub":
		return ir.FSub
	case "fmul":
		return ir.FMul
	case "fdiv":
		return ir.FDiv
	case "sitofp":
		return ir.SIToFP
	case "uitofp":
		return ir.UIToFP
	case "freeze":
		return ir.Freeze
	case "unreachable":
		return ir.Unreachable
	case "trunc":
		return ir.Trunc
	case "zext":
		return ir.ZExt
	case "sext":
		return ir.SExt
	case "fptrunc":
		return ir.FPTrunc
	case "fpext":
		return ir.FPExt
	case "ptrtoint":
		return ir.PtrToInt
	case "inttoptr":
		return ir.IntToPtr
	case "bitcast":
		return ir.BitCast
	case "addrspacecast":
		return ir.AddrSpaceCast
	case "fneg":
		return ir.FNeg
	case "icmp":
		return ir.ICmp
	case "fcmp":
		return ir.FCmp
	case "select":
		return ir.Select
	case "getelementptr":
		return ir.GEP
	case "extractelement":
		return ir.ExtractElement
	case "insertelement":
		return ir.InsertElement
	case "shufflevector":
		return ir.ShuffleVector
	case "extractvalue":
		return ir.ExtractValue
	case "insertvalue":
		return ir.InsertValue
	case "phi":
		return ir.Phi
	case "alloca":
		return ir.Alloca
	case "load":
		return ir.Load
	case "store":
		return ir.Store
	case "ret":
		return ir.Ret
	case "br":
		return ir.Br
	case "call", "tail", "musttail", "notail":
		return ir.Call
	}
	op, _ := lookup(word, ir.Add, ir.NumOps) // the rare ones
	return op
}

// lookup returns the constant, from first up to but not including end, that is spelled word.
func lookup[T interface {
	~uint8
	String() string
}](word string, first, end T) (T, bool) {
	for x := first; x < end; x++ {
		if x.String() == word {
			return x, true
		}
	}
	return 0, false
}

type flagName struct {
	word  string
	flags ir.Flags
}

// Each list is in the order of printing. A word that stands for several flags comes before theirs.
var (
	addressFlags = []flagName{
		{"inbounds", ir.InBounds | ir.NoUnsignedSignedWrap}, {"nusw", ir.NoUnsignedSignedWrap}, {"nuw", ir.NoUnsignedWrap},
	}
	wrapFlags  = []flagName{{"nuw", ir.NoUnsignedWrap}, {"nsw", ir.NoSignedWrap}}
	floatFlags = []flagName{
		{"fast", ir.FastMath}, {"reassoc", ir.Reassoc}, {"nnan", ir.NoNaNs}, {"ninf", ir.NoInfs}, {"nsz", ir.NoSignedZeros},
		{"arcp", ir.Reciprocal}, {"contract", ir.Contract}, {"afn", ir.ApproxFunc},
	}
	exactFlag       = []flagName{{"exact", ir.Exact}}
	nonNegativeFlag = []flagName{{"nneg", ir.NonNegative}}
	volatileFlag    = []flagName{{"volatile", ir.Volatile}}
)

// allowedFlags lists the flags that each operation takes.
var allowedFlags = [ir.NumOps][]flagName{
	ir.Add: wrapFlags, ir.Sub: wrapFlags, ir.Mul: wrapFlags, ir.Shl: wrapFlags, ir.Trunc: wrapFlags,
	ir.UDiv: exactFlag, ir.SDiv: exactFlag, ir.LShr: exactFlag, ir.AShr: exactFlag,
	ir.ZExt: nonNegativeFlag, ir.UIToFP: nonNegativeFlag,
	ir.FAdd: floatFlags, ir.FSub: floatFlags, ir.FMul: floatFlags, ir.FDiv: floatFlags, ir.FRem: floatFlags,
	ir.FNeg: floatFlags, ir.FCmp: floatFlags, ir.FPTrunc: floatFlags, ir.FPExt: floatFlags,
	ir.Select: floatFlags, ir.Phi: floatFlags, ir.Call: floatFlags,
	ir.Load: volatileFlag, ir.Store: volatileFlag, ir.AtomicRMW: volatileFlag,

	ir.GEP:     addressFlags,
	ir.Or:      {{"disjoint", ir.Disjoint}},
	ir.ICmp:    {{"samesign", ir.SameSign}},
	ir.CmpXchg: {{"weak", ir.WeakExchange}, {"volatile", ir.Volatile}},
}

// flags reads the flags that op allows.
func (p *parser) flags(op ir.Op) (flags ir.Flags) {
	names := allowedFlags[op]
next:
	for {
		start := uint16(p.ahead())
		for i := range names {
			if word := names[i].word; (start == uint16(word[0])|uint16(word[1])<<8) && p.eatWholeWord(word) {
				flags |= names[i].flags
				continue next
			}
		}
		return flags
	}
}

func (p *parser) predicate(op ir.Op) ir.Predicate {
	first, last := ir.EQ, ir.SLE
	if op == ir.FCmp {
		first, last = ir.FloatFalse, ir.FloatTrue
	}
	word := p.peekWord()
	for pred := first; pred <= last; pred++ {
		if name := pred.String(); len(name) == len(word) && name[1] == word[1] && name == word {
			p.skip(word)
			return pred
		}
	}
	p.expected("a predicate of " + op.String())
	return 0
}

var convNames = [...]struct {
	word string
	conv ir.CallConv
}{
	{"ptx_kernel", ir.PTXKernel}, {"fastcc", ir.FastConv}, {"ccc", ir.CConv}, {"coldcc", ir.ColdConv},
	{"ptx_device", ir.PTXDevice}, {"spir_func", ir.SPIRFunc}, {"spir_kernel", ir.SPIRKernel},
	{"amdgpu_kernel", ir.AMDGPUKernel}, {"amdgpu_vs", 87}, {"amdgpu_gs", 88}, {"amdgpu_ps", 89}, {"amdgpu_cs", 90},
	{"amdgpu_hs", 93}, {"amdgpu_ls", 95}, {"amdgpu_es", 96}, {"amdgpu_gfx", 100},
	{"ghccc", 10}, {"anyregcc", 13}, {"preserve_mostcc", 14}, {"preserve_allcc", 15}, {"swiftcc", 16},
	{"cxx_fast_tlscc", 17}, {"tailcc", 18}, {"swifttailcc", 20}, {"preserve_nonecc", 21},
}

// callConv reads a calling convention, if one is next.
func (p *parser) callConv() ir.CallConv {
	word := p.peekWord()
	if len(word) < len("cc") || word[0] == 'i' || word == "void" || word == "noundef" || word == "float" {
		return ir.CConv
	}
	for i := range convNames {
		if convNames[i].word == word {
			p.skip(word)
			return convNames[i].conv
		}
	}
	if word[:2] == "cc" {
		p.skip("cc")
		return ir.CallConv(p.number("a calling convention", math.MaxUint8))
	}
	if strings.HasSuffix(word, "cc") {
		p.unsupported(p.at, "the calling convention '"+word+"'", "generate the IR for the nvptx64 target")
	}
	return ir.CConv
}

var (
	visibilityNames  = [...]string{ir.Hidden: "hidden", ir.Protected: "protected"}
	unnamedAddrNames = [...]string{ir.GlobalUnnamedAddr: "unnamed_addr", ir.LocalUnnamedAddr: "local_unnamed_addr"}
	accessNames      = [...]string{"none", "read", "write", "readwrite"}
	memoryKindNames  = [ir.NumMemoryKinds]string{"argmem", "inaccessiblemem", "errnomem", "", "target_mem0", "target_mem1"}
	recordNames      = [...]string{
		ir.DebugValue: "value", ir.DebugDeclare: "declare", ir.DebugAssign: "assign", ir.DebugLabel: "label",
		ir.DebugDeclareValue: "declare_value",
	}
)

// captureNames has each component before the weaker one that it includes.
var captureNames = [...]struct {
	word  string
	parts ir.Captures
}{
	{"address", ir.CapturesAddress}, {"address_is_null", ir.CapturesAddressIsNull},
	{"provenance", ir.CapturesProvenance}, {"read_provenance", ir.CapturesReadProvenance},
}

// oneOf reads one of some keywords and returns its index. It returns -1 if none is next.
func (s *scanner) oneOf(words []string) int {
	for i, word := range words {
		if word != "" && s.eatWord(word) {
			return i
		}
	}
	return -1
}
