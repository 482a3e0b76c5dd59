package llptx

import (
	"strconv"
	"time"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/nvvm"
)

// Options says how to compile. The zero value optimises fully, for the GPU that the IR names.
type Options struct {
	// CPU is the GPU, such as "sm_90". The default is the IR's "target-cpu", or else sm_75.
	CPU string
	// PTX is the version of PTX, such as "8.0". The default is the one in the IR's
	// "target-features", raised to what the GPU and the code need.
	PTX string
	// Level is how hard to optimise.
	Level Level
	// BackendOnly skips the optimiser, as llc does, for IR that has been optimised already.
	BackendOnly bool
	// AnyTriple compiles for 64-bit NVPTX whatever target triple the IR states.
	AnyTriple bool

	// FMA fuses multiply and add everywhere, not only where the IR has the contract flag.
	FMA bool
	// FTZ flushes single-precision subnormals to zero.
	FTZ bool
	// Div and Sqrt are the precision of single-precision division and square root.
	Div, Sqrt Precision
	// Pointers is the width of pointers to shared, constant and local memory.
	Pointers Pointers
	// MadWide fuses a widening multiplication with the addition that follows it.
	MadWide bool
	// RelaxedAtomics makes a sequentially consistent atomicrmw of system scope a relaxed one of
	// device scope. Clang writes CUDA's atomicAdd and its like as the first, and means the second.
	RelaxedAtomics bool

	// Libs are libraries, of which only what the inputs need is taken.
	Libs []Source
	// NoDefaultLibs stops libdevice from being found and linked when the inputs need it.
	NoDefaultLibs bool
	// Internalize hides and drops all but kernels, llvm.used, the variables that the host
	// looks up and the names in Keep.
	Internalize bool
	Keep        []string
	// LibFuns names functions to keep for late calls, as the attribute "amdgpu-lib-fun" does.
	LibFuns []string
	// KeepLibFuns leaves such functions external, for a later stage.
	KeepLibFuns bool

	// Jobs is the most goroutines to use. The default is one for each processor.
	Jobs int
	// TimePasses fills in [Result.Timings].
	TimePasses bool
	// PrintAfter names a pass, after each run of which the IR is added to [Result.Trace].
	PrintAfter string
	// VerifyEach verifies the IR after each pass, to find the one that breaks it.
	VerifyEach bool
}

// Level is a level of optimisation.
type Level uint8

// The levels. The zero value is the highest.
const (
	O3 Level = iota
	O2
	O1
	O0
)

// String returns the level as a flag spells it, such as "O3".
func (l Level) String() string { return "O" + strconv.Itoa(int(O0)-int(l)) }

// Precision selects among the instructions for a single-precision operation.
type Precision uint8

// The precisions.
const (
	// IEEE is correctly rounded.
	IEEE = Precision(nvvm.IEEE)
	// FullRange is within 2 ulp for all operands. For a square root it is the same as Approx.
	FullRange = Precision(nvvm.FullRange)
	// Approx is the fastest.
	Approx = Precision(nvvm.Approx)
)

// Pointers is a choice of width for pointers to shared, constant and local memory.
type Pointers uint8

// The choices.
const (
	// PointersAsStated follows the IR's data layout.
	PointersAsStated Pointers = iota
	// ShortPointers have 32 bits.
	ShortPointers
	// LongPointers have 64 bits.
	LongPointers
)

// Result is what a call made.
type Result struct {
	// Output is PTX from [Compile], and LLVM 22 text from [Link], [Upgrade] and [Optimize].
	Output []byte
	// Warnings is the messages that did not stop the call.
	Warnings diag.Diagnostics
	// Timings is the time of each pass, the longest first, under [Options.TimePasses].
	Timings []Timing
	// Trace is the IR that [Options.PrintAfter] asked for.
	Trace []byte
}

// Timing is the time spent in one pass, summed over its runs on all goroutines.
type Timing struct {
	Name string
	Time time.Duration
	Runs int
}
