package ir

import "math"

// Ordering is the memory ordering of an atomic operation, numbered as in bitcode.
type Ordering uint8

// The orderings.
const (
	NotAtomic Ordering = iota
	Unordered
	Monotonic
	Acquire
	Release
	AcqRel
	SeqCst
)

// String returns LLVM's name for the ordering.
func (o Ordering) String() string {
	return [...]string{"", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}[o]
}

// Acquires reports whether later accesses must stay after the operation.
func (o Ordering) Acquires() bool { return o == Acquire || o >= AcqRel }

// Releases reports whether earlier accesses must stay before the operation.
func (o Ordering) Releases() bool { return o >= Release }

// RMWOp is the operation of an atomicrmw, numbered as in bitcode.
type RMWOp uint8

// The read-modify-write operations.
const (
	RMWXchg RMWOp = iota
	RMWAdd
	RMWSub
	RMWAnd
	RMWNand
	RMWOr
	RMWXor
	RMWMax
	RMWMin
	RMWUMax
	RMWUMin
	RMWFAdd
	RMWFSub
	RMWFMax
	RMWFMin
	RMWUIncWrap
	RMWUDecWrap
	RMWUSubCond
	RMWUSubSat
	RMWFMaximum
	RMWFMinimum

	// NumRMWOps is one more than the greatest RMWOp.
	NumRMWOps
)

var rmwNames = [NumRMWOps]string{
	"xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin",
	"fadd", "fsub", "fmax", "fmin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum",
}

// String returns LLVM's name for the operation.
func (op RMWOp) String() string { return rmwNames[op] }

// IsFloat reports whether op does floating-point arithmetic.
func (op RMWOp) IsFloat() bool { return RMWFAdd <= op && op <= RMWFMin || op >= RMWFMaximum }

// SyncScope is the set of threads that an atomic operation synchronises with.
type SyncScope uint8

// The scopes that NVPTX knows. [Context.SyncScope] numbers others.
const (
	ScopeSystem SyncScope = iota
	ScopeThread
	ScopeBlock
	ScopeCluster
	ScopeDevice
)

var syncScopeNames = [...]string{"", "singlethread", "block", "cluster", "device"}

// SyncScope returns the scope of a name, or false if the context has too many.
func (c *Context) SyncScope(name string) (SyncScope, bool) {
	n, ok := c.syncScopes.number(name, math.MaxUint8)
	return SyncScope(n), ok
}

// SyncScopeName returns the name of a scope, which is empty for [ScopeSystem].
func (c *Context) SyncScopeName(s SyncScope) string { return c.syncScopes.name(int(s)) }
