package nvvm

import (
	"sort"
	"strings"

	"github.com/llptx/llptx/ir"
)

//go:generate go run ./gen -table table_gen.go -docs ../../docs/intrinsics.md

// Prefix starts the name of every intrinsic in the table.
const Prefix = "llvm.nvvm."

// Intrinsic is one row of the table. Rows are shared and must not be changed.
type Intrinsic struct {
	// Name is the name without the type suffixes of an overloaded intrinsic,
	// which has a row for each type.
	Name string
	*traits
	ptx string // a template; see AppendPTX
}

// traits holds the facts that many rows have in common.
type traits struct {
	Kind    Kind
	Effects Effects
	// Needs is what every call needs of the target. See also NeedsFor.
	Needs Requirement

	adaPTX     Version // what sm_89 needs, where it gained the instruction later than sm_90 did
	overloaded bool    // the name may carry type suffixes
	results    []*operandType
	args       []*Arg
	conditions []condition
	emit       func(e emitter, b []byte) []byte // writes an irregular intrinsic
}

// condition is a further requirement that holds when an immediate has a certain value.
type condition struct {
	arg   int
	value uint64
	needs Requirement
}

// Effects says what a call does besides computing its result. A call with no
// effects may be merged with an equal one, and dropped if it is unused.
type Effects uint8

const (
	// Speculatable calls are cheap and harmless where the program would not have run them.
	Speculatable Effects = 1 << iota
	// ReadsArgs calls read the objects that arguments point into; Arg says which.
	ReadsArgs
	// WritesArgs calls write the objects that arguments point into; Arg says which.
	WritesArgs
	// ReadsMemory calls may read any memory, or publish earlier writes to other threads.
	ReadsMemory
	// WritesMemory calls may write any memory, or reveal the writes of other threads.
	WritesMemory
	// HiddenState calls read and write state that no load or store can see.
	// They keep their order, and are never merged or dropped.
	HiddenState
	// Convergent calls involve other threads, so the set of threads that reach them together must not change.
	Convergent
	// NoReturn calls end the thread.
	NoReturn
)

// Has reports whether e includes any of the given effects.
func (e Effects) Has(some Effects) bool { return e&some != 0 }

// Kind tells apart the intrinsics that passes know by meaning.
type Kind uint8

// The kinds of intrinsic.
const (
	Other Kind = iota

	ThreadID // %tid; see Axis
	BlockDim // %ntid
	BlockID  // %ctaid
	GridDim  // %nctaid
	LaneID
	WarpSize

	IsSpace         // isspacep; see TestedSpace
	Permute         // prmt in its default mode: (low, high, selector)
	MulHighSigned   // the upper half of a product
	MulHighUnsigned // likewise
	Barrier         // waits for, or signals, other threads of the warp, block or cluster
	Exit

	// A module's texture fetches must all be of one of these kinds. The second needs
	// texmode_independent on .target; without it, ptxas takes the sampler for a coordinate.

	UnifiedFetch // the texture's handle includes its sampler
	SampledFetch // the sampler has a handle of its own

	// The remaining kinds have no PTX of their own; see HasPTX.

	Wrap            // internal.addrspace.wrap: the same address, typed in another space
	Reflect         // a question about the target, answered at compile time
	TextureHandle   // the handle of the texture, surface or sampler global that is the last argument
	CompilerWarning // reports the string that its argument points to, if the call survives
	CompilerError   // likewise, and fails the compilation
)

// HasPTX reports whether AppendPTX can write the intrinsic.
func (in *Intrinsic) HasPTX() bool { return in.Kind < Wrap }

// Axis returns 0, 1 or 2 for the x, y or z of ThreadID, BlockDim, BlockID and GridDim.
func (in *Intrinsic) Axis() int { return int(in.Name[len(in.Name)-1] - 'x') }

// Range returns the least and the greatest value of a special register.
// It reports false if the result has no known bounds.
func (in *Intrinsic) Range() (least, greatest uint32, ok bool) {
	maxBlock := [...]uint32{1024, 1024, 64}
	maxGrid := [...]uint32{1<<31 - 1, 1<<16 - 1, 1<<16 - 1}
	switch in.Kind {
	case ThreadID:
		return 0, maxBlock[in.Axis()] - 1, true
	case BlockDim:
		return 1, maxBlock[in.Axis()], true
	case BlockID:
		return 0, maxGrid[in.Axis()] - 1, true
	case GridDim:
		return 1, maxGrid[in.Axis()], true
	case LaneID:
		return 0, 31, true
	case WarpSize:
		return 32, 32, true
	}
	return 0, 0, false
}

// TestedSpace returns the address space that an intrinsic of kind IsSpace asks about.
func (in *Intrinsic) TestedSpace() ir.AddrSpace {
	switch strings.TrimPrefix(in.Name, Prefix+"isspacep.") {
	case "global":
		return Global
	case "shared":
		return Shared
	case "const":
		return Const
	case "local":
		return Local
	}
	return SharedCluster
}

// Constants gives the value of an argument of a call, zero-extended,
// or false if the argument is not a constant integer.
type Constants interface {
	Constant(arg int) (uint64, bool)
}

// NeedsFor returns what one call needs when it is compiled for the given GPU:
// Needs, and more for some values of its immediates.
func (in *Intrinsic) NeedsFor(sm SM, call Constants) Requirement {
	needs := in.Needs
	if sm == 89 {
		needs.PTX = max(needs.PTX, in.adaPTX)
	}
	for _, c := range in.conditions {
		if value, ok := call.Constant(c.arg); ok && value == c.value {
			needs = needs.and(c.needs)
		}
	}
	return needs
}

// findRow returns the index of the first row for name, or -1.
func findRow(name string) int {
	if !strings.HasPrefix(name, Prefix) {
		return -1
	}
	for base := name; len(base) > len(Prefix); {
		row := sort.Search(len(table), func(i int) bool { return table[i].Name >= base })
		if row < len(table) && table[row].Name == base && (base == name || table[row].overloaded) {
			return row
		}
		dot := strings.LastIndexByte(base, '.')
		if !isTypeSuffix(base[dot+1:]) {
			break
		}
		base = base[:dot]
	}
	return -1
}

// isTypeSuffix reports whether s starts as a mangled type does: i32, bf16, v2f16, p1i8.
func isTypeSuffix(s string) bool {
	s = strings.TrimPrefix(s, "b")
	return len(s) > 1 && strings.IndexByte("ifvp", s[0]) >= 0 && '0' <= s[1] && s[1] <= '9'
}
