package ir

// Intrinsic names a target-independent intrinsic, whatever its overload.
type Intrinsic uint8

// The intrinsics, in their LLVM 22 forms.
const (
	NotIntrinsic Intrinsic = iota
	// OtherIntrinsic is any other name that starts with "llvm.", such as a target's own.
	OtherIntrinsic
	Abs
	SMin
	SMax
	UMin
	UMax
	SCmp
	UCmp
	CtPop
	Ctlz
	Cttz
	BitReverse
	BSwap
	FShl
	FShr
	CLMul
	SAddSat
	UAddSat
	SSubSat
	USubSat
	SShlSat
	UShlSat
	SAddOverflow
	UAddOverflow
	SSubOverflow
	USubOverflow
	SMulOverflow
	UMulOverflow
	SMulFix
	UMulFix
	SMulFixSat
	UMulFixSat
	SDivFix
	UDivFix
	SDivFixSat
	UDivFixSat
	FAbs
	CopySign
	Sqrt
	FMA
	FMulAdd
	MinNum
	MaxNum
	Minimum
	Maximum
	MinimumNum
	MaximumNum
	Floor
	Ceil
	FTrunc
	RInt
	NearbyInt
	Round
	RoundEven
	LRound
	LLRound
	LRInt
	LLRInt
	Canonicalize
	ArithmeticFence
	IsFPClass
	FPToSISat
	FPToUISat
	FPTruncRound
	ToFP16
	FromFP16
	LdExp
	FrExp
	ModF
	Sin
	Cos
	Tan
	ASin
	ACos
	ATan
	ATan2
	SinH
	CosH
	TanH
	SinCos
	SinCosPi
	Exp
	Exp2
	Exp10
	Log
	Log2
	Log10
	Pow
	PowI
	ReduceAdd
	ReduceMul
	ReduceAnd
	ReduceOr
	ReduceXor
	ReduceSMin
	ReduceSMax
	ReduceUMin
	ReduceUMax
	ReduceFAdd
	ReduceFMul
	ReduceFMin
	ReduceFMax
	ReduceFMinimum
	ReduceFMaximum
	VectorReverse
	VectorInsert
	VectorExtract
	VectorInterleave2
	VectorDeinterleave2
	VectorSpliceLeft
	VectorSpliceRight
	VectorCompress
	PartialReduceAdd
	PartialReduceFAdd
	CttzElements
	ExtractLastActive
	StepVector
	ActiveLaneMask
	PtrMask
	Expect
	ExpectWithProbability
	IsConstant
	ObjectSize
	LaunderInvariantGroup
	StripInvariantGroup
	ThreadLocalAddress
	SSACopy
	MemCpy
	MemCpyInline
	MemMove
	MemSet
	MemSetInline
	MemSetPattern
	MaskedLoad
	MaskedStore
	MaskedGather
	MaskedScatter
	MaskedExpandLoad
	MaskedCompressStore
	Prefetch
	VAStart
	VAEnd
	VACopy
	StackSave
	StackRestore
	Trap
	DebugTrap
	UBSanTrap
	ReadCycleCounter
	ReadSteadyCounter
	GetRounding
	ReturnAddress
	FrameAddress
	AllowRuntimeCheck
	AllowUBSanCheck
	PseudoProbe
	Assume
	LifetimeStart
	LifetimeEnd
	InvariantStart
	InvariantEnd
	NoAliasScopeDecl
	SideEffect
	DoNothing
	FakeUse
	VarAnnotation
	PtrAnnotation
	Annotation
	ConvergenceToken
	Constrained
	DebugIntrinsic

	numIntrinsics
)

// intrinsicRows gives each intrinsic's signature as its result and then its parameters:
//
//	I F P V A   a new overloaded type: integer, float or pointer (or a vector of those), vector, any
//	0 1         the first or second overloaded type again
//	b0 e0       i1 in the shape of the first overloaded type; its element
//	{x,y}       a struct
//	x!          an argument that must be a constant
//
// A row without a signature stands for a family of names, and is not checked.
var intrinsicRows = [numIntrinsics]intrinsicRow{
	Abs:                   {"abs", "I 0 i1!", elementwise},
	SMin:                  {"smin", "I 0 0", elementwise},
	SMax:                  {"smax", "I 0 0", elementwise},
	UMin:                  {"umin", "I 0 0", elementwise},
	UMax:                  {"umax", "I 0 0", elementwise},
	SCmp:                  {"scmp", "I I 1", elementwise},
	UCmp:                  {"ucmp", "I I 1", elementwise},
	CtPop:                 {"ctpop", "I 0", elementwise},
	Ctlz:                  {"ctlz", "I 0 i1!", elementwise},
	Cttz:                  {"cttz", "I 0 i1!", elementwise},
	BitReverse:            {"bitreverse", "I 0", elementwise},
	BSwap:                 {"bswap", "I 0", elementwise},
	FShl:                  {"fshl", "I 0 0 0", elementwise},
	FShr:                  {"fshr", "I 0 0 0", elementwise},
	CLMul:                 {"clmul", "I 0 0", elementwise},
	SAddSat:               {"sadd.sat", "I 0 0", elementwise},
	UAddSat:               {"uadd.sat", "I 0 0", elementwise},
	SSubSat:               {"ssub.sat", "I 0 0", elementwise},
	USubSat:               {"usub.sat", "I 0 0", elementwise},
	SShlSat:               {"sshl.sat", "I 0 0", elementwise},
	UShlSat:               {"ushl.sat", "I 0 0", elementwise},
	SAddOverflow:          {"sadd.with.overflow", "{I,b0} 0 0", elementwise},
	UAddOverflow:          {"uadd.with.overflow", "{I,b0} 0 0", elementwise},
	SSubOverflow:          {"ssub.with.overflow", "{I,b0} 0 0", elementwise},
	USubOverflow:          {"usub.with.overflow", "{I,b0} 0 0", elementwise},
	SMulOverflow:          {"smul.with.overflow", "{I,b0} 0 0", elementwise},
	UMulOverflow:          {"umul.with.overflow", "{I,b0} 0 0", elementwise},
	SMulFix:               {"smul.fix", "I 0 0 i32!", elementwise},
	UMulFix:               {"umul.fix", "I 0 0 i32!", elementwise},
	SMulFixSat:            {"smul.fix.sat", "I 0 0 i32!", elementwise},
	UMulFixSat:            {"umul.fix.sat", "I 0 0 i32!", elementwise},
	SDivFix:               {"sdiv.fix", "I 0 0 i32!", effectful},
	UDivFix:               {"udiv.fix", "I 0 0 i32!", effectful},
	SDivFixSat:            {"sdiv.fix.sat", "I 0 0 i32!", effectful},
	UDivFixSat:            {"udiv.fix.sat", "I 0 0 i32!", effectful},
	FAbs:                  {"fabs", "F 0", elementwise},
	CopySign:              {"copysign", "F 0 0", elementwise},
	Sqrt:                  {"sqrt", "F 0", elementwise},
	FMA:                   {"fma", "F 0 0 0", elementwise},
	FMulAdd:               {"fmuladd", "F 0 0 0", elementwise},
	MinNum:                {"minnum", "F 0 0", elementwise},
	MaxNum:                {"maxnum", "F 0 0", elementwise},
	Minimum:               {"minimum", "F 0 0", elementwise},
	Maximum:               {"maximum", "F 0 0", elementwise},
	MinimumNum:            {"minimumnum", "F 0 0", elementwise},
	MaximumNum:            {"maximumnum", "F 0 0", elementwise},
	Floor:                 {"floor", "F 0", elementwise},
	Ceil:                  {"ceil", "F 0", elementwise},
	FTrunc:                {"trunc", "F 0", elementwise},
	RInt:                  {"rint", "F 0", elementwise},
	NearbyInt:             {"nearbyint", "F 0", elementwise},
	Round:                 {"round", "F 0", elementwise},
	RoundEven:             {"roundeven", "F 0", elementwise},
	LRound:                {"lround", "I F", elementwise},
	LLRound:               {"llround", "I F", elementwise},
	LRInt:                 {"lrint", "I F", elementwise},
	LLRInt:                {"llrint", "I F", elementwise},
	Canonicalize:          {"canonicalize", "F 0", elementwise},
	ArithmeticFence:       {"arithmetic.fence", "F 0", elementwise},
	IsFPClass:             {"is.fpclass", "b0 F i32!", elementwise},
	FPToSISat:             {"fptosi.sat", "I F", elementwise},
	FPToUISat:             {"fptoui.sat", "I F", elementwise},
	FPTruncRound:          {"fptrunc.round", "F F md", elementwise},
	ToFP16:                {"convert.to.fp16", "i16 F", pure},
	FromFP16:              {"convert.from.fp16", "F i16", pure},
	LdExp:                 {"ldexp", "F 0 I", elementwise},
	FrExp:                 {"frexp", "{F,I} 0", elementwise},
	ModF:                  {"modf", "{F,0} 0", elementwise},
	Sin:                   {"sin", "F 0", elementwise},
	Cos:                   {"cos", "F 0", elementwise},
	Tan:                   {"tan", "F 0", elementwise},
	ASin:                  {"asin", "F 0", elementwise},
	ACos:                  {"acos", "F 0", elementwise},
	ATan:                  {"atan", "F 0", elementwise},
	ATan2:                 {"atan2", "F 0 0", elementwise},
	SinH:                  {"sinh", "F 0", elementwise},
	CosH:                  {"cosh", "F 0", elementwise},
	TanH:                  {"tanh", "F 0", elementwise},
	SinCos:                {"sincos", "{F,0} 0", elementwise},
	SinCosPi:              {"sincospi", "{F,0} 0", elementwise},
	Exp:                   {"exp", "F 0", elementwise},
	Exp2:                  {"exp2", "F 0", elementwise},
	Exp10:                 {"exp10", "F 0", elementwise},
	Log:                   {"log", "F 0", elementwise},
	Log2:                  {"log2", "F 0", elementwise},
	Log10:                 {"log10", "F 0", elementwise},
	Pow:                   {"pow", "F 0 0", elementwise},
	PowI:                  {"powi", "F 0 I", elementwise},
	ReduceAdd:             {"vector.reduce.add", "e0 V", pure},
	ReduceMul:             {"vector.reduce.mul", "e0 V", pure},
	ReduceAnd:             {"vector.reduce.and", "e0 V", pure},
	ReduceOr:              {"vector.reduce.or", "e0 V", pure},
	ReduceXor:             {"vector.reduce.xor", "e0 V", pure},
	ReduceSMin:            {"vector.reduce.smin", "e0 V", pure},
	ReduceSMax:            {"vector.reduce.smax", "e0 V", pure},
	ReduceUMin:            {"vector.reduce.umin", "e0 V", pure},
	ReduceUMax:            {"vector.reduce.umax", "e0 V", pure},
	ReduceFAdd:            {"vector.reduce.fadd", "e0 e0 V", pure},
	ReduceFMul:            {"vector.reduce.fmul", "e0 e0 V", pure},
	ReduceFMin:            {"vector.reduce.fmin", "e0 V", pure},
	ReduceFMax:            {"vector.reduce.fmax", "e0 V", pure},
	ReduceFMinimum:        {"vector.reduce.fminimum", "e0 V", pure},
	ReduceFMaximum:        {"vector.reduce.fmaximum", "e0 V", pure},
	VectorReverse:         {"vector.reverse", "V 0", pure},
	VectorInsert:          {"vector.insert", "V 0 V i64!", pure},
	VectorExtract:         {"vector.extract", "V V i64!", pure},
	VectorInterleave2:     {"vector.interleave2", "", pure},
	VectorDeinterleave2:   {"vector.deinterleave2", "", pure},
	VectorSpliceLeft:      {"vector.splice.left", "V 0 0 i32!", pure},
	VectorSpliceRight:     {"vector.splice.right", "V 0 0 i32!", pure},
	VectorCompress:        {"experimental.vector.compress", "V 0 b0 0", pure},
	PartialReduceAdd:      {"vector.partial.reduce.add", "V 0 V", pure},
	PartialReduceFAdd:     {"vector.partial.reduce.fadd", "V 0 V", pure},
	CttzElements:          {"experimental.cttz.elts", "I V i1!", pure},
	ExtractLastActive:     {"experimental.vector.extract.last.active", "e0 V b0 e0", pure},
	StepVector:            {"stepvector", "V", pure},
	ActiveLaneMask:        {"get.active.lane.mask", "V I 1", pure},
	PtrMask:               {"ptrmask", "P 0 I", pure},
	Expect:                {"expect", "I 0 0", pure},
	ExpectWithProbability: {"expect.with.probability", "I 0 0 double!", pure},
	IsConstant:            {"is.constant", "i1 A", pure},
	ObjectSize:            {"objectsize", "I P i1! i1! i1!", pure},
	LaunderInvariantGroup: {"launder.invariant.group", "P 0", pure},
	StripInvariantGroup:   {"strip.invariant.group", "P 0", pure},
	ThreadLocalAddress:    {"threadlocal.address", "P 0", pure},
	SSACopy:               {"ssa.copy", "A 0", pure},
	MemCpy:                {"memcpy", "void P P I i1!", effectful},
	MemCpyInline:          {"memcpy.inline", "void P P I i1!", effectful},
	MemMove:               {"memmove", "void P P I i1!", effectful},
	MemSet:                {"memset", "void P i8 I i1!", effectful},
	MemSetInline:          {"memset.inline", "void P i8 I i1!", effectful},
	MemSetPattern:         {"experimental.memset.pattern", "void P A I i1!", effectful},
	MaskedLoad:            {"masked.load", "V P b0 0", effectful},
	MaskedStore:           {"masked.store", "void V P b0", effectful},
	MaskedGather:          {"masked.gather", "V P b0 0", effectful},
	MaskedScatter:         {"masked.scatter", "void V P b0", effectful},
	MaskedExpandLoad:      {"masked.expandload", "V ptr b0 0", effectful},
	MaskedCompressStore:   {"masked.compressstore", "void V ptr b0", effectful},
	Prefetch:              {"prefetch", "void P i32! i32! i32!", effectful},
	VAStart:               {"va_start", "void P", effectful},
	VAEnd:                 {"va_end", "void P", effectful},
	VACopy:                {"va_copy", "void P 0", effectful},
	StackSave:             {"stacksave", "P", effectful},
	StackRestore:          {"stackrestore", "void P", effectful},
	Trap:                  {"trap", "void", effectful},
	DebugTrap:             {"debugtrap", "void", effectful},
	UBSanTrap:             {"ubsantrap", "void i8!", effectful},
	ReadCycleCounter:      {"readcyclecounter", "i64", effectful},
	ReadSteadyCounter:     {"readsteadycounter", "i64", effectful},
	GetRounding:           {"get.rounding", "i32", effectful},
	ReturnAddress:         {"returnaddress", "ptr i32!", effectful},
	FrameAddress:          {"frameaddress", "P i32!", effectful},
	AllowRuntimeCheck:     {"allow.runtime.check", "i1 md", effectful},
	AllowUBSanCheck:       {"allow.ubsan.check", "i1 i8!", effectful},
	PseudoProbe:           {"pseudoprobe", "void i64 i64 i32 i64", effectful},
	Assume:                {"assume", "void i1", effectful},
	LifetimeStart:         {"lifetime.start", "void P", effectful},
	LifetimeEnd:           {"lifetime.end", "void P", effectful},
	InvariantStart:        {"invariant.start", "ptr i64! P", effectful},
	InvariantEnd:          {"invariant.end", "void ptr i64! P", effectful},
	NoAliasScopeDecl:      {"experimental.noalias.scope.decl", "void md", effectful},
	SideEffect:            {"sideeffect", "void", effectful},
	DoNothing:             {"donothing", "void", effectful},
	FakeUse:               {"fake.use", "", effectful},
	VarAnnotation:         {"var.annotation", "", effectful},
	PtrAnnotation:         {"ptr.annotation", "", effectful},
	Annotation:            {"annotation", "", effectful},
	ConvergenceToken:      {"experimental.convergence", "", effectful},
	Constrained:           {"experimental.constrained", "", effectful},
	DebugIntrinsic:        {"dbg", "", effectful},
}
