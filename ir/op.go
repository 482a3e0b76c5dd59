package ir

// Op says what a [Value] is: which instruction, or which kind of constant. A constant
// expression has the Op of the instruction that it mirrors.
type Op uint8

// The operations. A comment gives the operands, then the [Inst] fields that apply.
const (
	Removed Op = iota // what a removed instruction, and NoValue, reads as
	Param

	ConstInt
	ConstFloat
	ConstZero // the null pointer, zeroinitializer, or the token none
	Undef
	Poison
	ConstAggregate // the members of a struct, array or vector
	ConstData      // an array of i8, i16, i32, i64, half, bfloat, float or double, as bytes
	GlobalAddr
	InlineAsm
	MetadataValue

	Add
	Sub
	Mul
	UDiv
	SDiv
	URem
	SRem
	Shl
	LShr
	AShr
	And
	Or
	Xor
	FAdd
	FSub
	FMul
	FDiv
	FRem

	Trunc
	ZExt
	SExt
	FPTrunc
	FPExt
	FPToUI
	FPToSI
	UIToFP
	SIToFP
	PtrToInt
	PtrToAddr
	IntToPtr
	BitCast
	AddrSpaceCast

	FNeg
	ICmp           // x, y; Pred
	FCmp           // x, y; Pred
	Select         // condition, if true, if false
	Freeze         // x
	GEP            // base, indices...; Elem is the type indexed
	ExtractElement // vector, index
	InsertElement  // vector, element, index
	ShuffleVector  // x, y, constant mask
	ExtractValue   // aggregate, i32 constant indices...
	InsertValue    // aggregate, member, i32 constant indices...

	Phi       // one value for each of its targets, which are the incoming blocks
	Alloca    // count; Elem, Align
	Load      // pointer; Align, Order, Scope
	Store     // value, pointer; Align, Order, Scope
	Fence     // Order, Scope
	CmpXchg   // pointer, expected, new; Align, Order, FailOrder, Scope
	AtomicRMW // pointer, value; RMW, Align, Order, Scope
	VAArg     // pointer to the list
	Call      // arguments..., bundle operands..., callee; Elem is the function type; Attrs, Conv

	Ret    // the result, if any
	Br     // one target
	CondBr // condition; targets if true and if false
	Switch // condition, case values...; the default target, then one for each case
	Unreachable

	// NumOps is one more than the greatest Op.
	NumOps
)

var opNames = [NumOps]string{
	Removed: "removed", Param: "parameter", ConstInt: "integer", ConstFloat: "float", ConstZero: "zeroinitializer",
	Undef: "undef", Poison: "poison", ConstAggregate: "aggregate", ConstData: "array", GlobalAddr: "global",
	InlineAsm: "asm", MetadataValue: "metadata",
	Add: "add", Sub: "sub", Mul: "mul", UDiv: "udiv", SDiv: "sdiv", URem: "urem", SRem: "srem",
	Shl: "shl", LShr: "lshr", AShr: "ashr", And: "and", Or: "or", Xor: "xor",
	FAdd: "fadd", FSub: "fsub", FMul: "fmul", FDiv: "fdiv", FRem: "frem",
	Trunc: "trunc", ZExt: "zext", SExt: "sext", FPTrunc: "fptrunc", FPExt: "fpext",
	FPToUI: "fptoui", FPToSI: "fptosi", UIToFP: "uitofp", SIToFP: "sitofp",
	PtrToInt: "ptrtoint", PtrToAddr: "ptrtoaddr", IntToPtr: "inttoptr", BitCast: "bitcast", AddrSpaceCast: "addrspacecast",
	FNeg: "fneg", ICmp: "icmp", FCmp: "fcmp", Select: "select", Freeze: "freeze", GEP: "getelementptr",
	ExtractElement: "extractelement", InsertElement: "insertelement", ShuffleVector: "shufflevector",
	ExtractValue: "extractvalue", InsertValue: "insertvalue",
	Phi: "phi", Alloca: "alloca", Load: "load", Store: "store", Fence: "fence",
	CmpXchg: "cmpxchg", AtomicRMW: "atomicrmw", VAArg: "va_arg", Call: "call",
	Ret: "ret", Br: "br", CondBr: "br", Switch: "switch", Unreachable: "unreachable",
}

// String returns LLVM's name for the operation.
func (op Op) String() string { return opNames[op] }

// IsBinary reports whether op is integer or float arithmetic on two operands.
func (op Op) IsBinary() bool { return Add <= op && op <= FRem }

// IsCast reports whether op converts its one operand to another type.
func (op Op) IsCast() bool { return Trunc <= op && op <= AddrSpaceCast }

// IsDivision reports whether op is an integer division or remainder, which can trap.
func (op Op) IsDivision() bool { return UDiv <= op && op <= SRem }

// IsComputation reports whether op's result depends on its operands alone.
func (op Op) IsComputation() bool { return Add <= op && op <= InsertValue }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return op >= Ret }

// IsCommutative reports whether a binary operation's operands can be swapped.
func (op Op) IsCommutative() bool {
	return op == Add || op == Mul || And <= op && op <= FAdd || op == FMul
}

// OpSet is a set of the operations up to [InsertValue]: bit N stands for operation N.
type OpSet uint64

// Has reports whether op is in the set.
func (s OpSet) Has(op Op) bool { return s>>op&1 != 0 }

// Flags qualifies an instruction.
type Flags uint32

// The flags. InBounds on a GEP always comes with NoUnsignedSignedWrap.
const (
	NoUnsignedWrap Flags = 1 << iota
	NoSignedWrap
	Exact
	Disjoint
	NonNegative
	SameSign
	InBounds
	NoUnsignedSignedWrap

	Reassoc
	NoNaNs
	NoInfs
	NoSignedZeros
	Reciprocal
	Contract
	ApproxFunc

	Volatile
	WeakExchange
	Tail
	MustTail
	NoTail

	// FastMath is all the floating-point flags.
	FastMath = Reassoc | NoNaNs | NoInfs | NoSignedZeros | Reciprocal | Contract | ApproxFunc
	// PoisonFlags is the flags that make a result poison when their promise is broken.
	PoisonFlags = NoUnsignedWrap | NoSignedWrap | Exact | Disjoint | NonNegative | SameSign |
		InBounds | NoUnsignedSignedWrap | NoNaNs | NoInfs
)

// Has reports whether all of want are set.
func (f Flags) Has(want Flags) bool { return f&want == want }

// Predicate is the condition of a comparison, numbered as in bitcode. The bits of a
// float predicate say whether it holds when equal, greater, less and unordered.
type Predicate uint8

// The float predicates.
const (
	FloatFalse Predicate = iota
	FloatOEQ
	FloatOGT
	FloatOGE
	FloatOLT
	FloatOLE
	FloatONE
	FloatORD
	FloatUNO
	FloatUEQ
	FloatUGT
	FloatUGE
	FloatULT
	FloatULE
	FloatUNE
	FloatTrue
)

// The integer predicates.
const (
	EQ Predicate = iota + 32
	NE
	UGT
	UGE
	ULT
	ULE
	SGT
	SGE
	SLT
	SLE
)

var predicateNames = [...]string{
	"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
	EQ: "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle",
}

// String returns LLVM's name for the predicate, which is empty for an invalid one.
func (p Predicate) String() string {
	if p > SLE {
		return ""
	}
	return predicateNames[p]
}

// IsFloat reports whether p compares floats.
func (p Predicate) IsFloat() bool { return p <= FloatTrue }

// IsSigned reports whether p orders integers as signed.
func (p Predicate) IsSigned() bool { return p >= SGT }

// IsEquality reports whether p is EQ or NE.
func (p Predicate) IsEquality() bool { return p == EQ || p == NE }

// Inverse returns the predicate that holds exactly when p does not.
func (p Predicate) Inverse() Predicate {
	if p.IsFloat() {
		return p ^ FloatTrue
	}
	return [...]Predicate{NE, EQ, ULE, ULT, UGE, UGT, SLE, SLT, SGE, SGT}[p-EQ]
}

// Swapped returns the predicate that gives p's answer for exchanged operands.
func (p Predicate) Swapped() Predicate {
	if p.IsFloat() {
		return p&FloatUEQ | p&FloatOGT<<1 | p&FloatOLT>>1
	}
	return [...]Predicate{EQ, NE, ULT, ULE, UGT, UGE, SLT, SLE, SGT, SGE}[p-EQ]
}

// OperandCounts returns the least and the greatest number of operands of an instruction.
func (op Op) OperandCounts() (least, most int) {
	const many = 1<<31 - 1
	switch {
	case op.IsBinary():
		return 2, 2
	case op.IsCast():
		return 1, 1
	}
	switch op {
	case Fence, Br, Unreachable:
		return 0, 0
	case Ret:
		return 0, 1
	case Phi:
		return 0, many
	case GEP, Call, Switch:
		return 1, many
	case ICmp, FCmp, ExtractElement, Store, AtomicRMW:
		return 2, 2
	case ExtractValue:
		return 2, many
	case Select, InsertElement, ShuffleVector, CmpXchg:
		return 3, 3
	case InsertValue:
		return 3, many
	}
	return 1, 1
}
