// Package verify checks that IR is well formed, so that later stages can trust it.
//
// It takes whatever a reader or an [ir.Builder] made, and reports every error that is not
// the consequence of another. Two things that it lets pass, as LLVM does, matter to passes:
//
//   - Dominance holds only in reachable blocks. An unreachable one may use any value of
//     the function, and an instruction there may use itself.
//   - Of type-based alias information, alias scopes and loop metadata, only the top node
//     is checked. What it refers to may have any shape, and cycles.
package verify

import (
	"sync"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// verifier holds the state of one check, and scratch space that outlives it.
type verifier struct {
	*ir.Context
	diags  *diag.List
	errors int
	// initSize is the bytes of initial values so far.
	initSize int64

	// Where errors are reported.
	pos      diag.Pos
	function string

	// What has been found valid in this context. Failures are not remembered, so
	// that the errors of a function do not depend on which were checked before it.
	validTypes      scratch.Set[ir.Type]
	validValueTypes scratch.Set[ir.Type]
	validConsts     scratch.Map[uint32, constSize] // by table index
	validLocations  scratch.Set[ir.MD]
	validCallees    scratch.Set[uint32]               // intrinsics, by the table index of their address
	validAttrs      scratch.Map[ir.AttrList, ir.Type] // the signature that the list last fitted

	f        *ir.Func
	dom      analysis.Dominators
	defined  []bool    // by value: whether the walk has passed it
	types    []ir.Type // a stack of operand types
	edges    edges
	call     nvvm.Call // here, so that passing it allocates nothing
	cases    []ir.Value
	chain    []ir.MD
	visiting scratch.Set[ir.MD]
}

// idle holds verifiers between calls, for the sake of their memory.
var idle sync.Pool

func acquire(c *ir.Context, diags *diag.List) *verifier {
	v, ok := idle.Get().(*verifier)
	if !ok {
		v = new(verifier)
	}
	if v.Context != c {
		v.validTypes.Clear()
		v.validValueTypes.Clear()
		v.validConsts.Clear()
		v.validLocations.Clear()
		v.validCallees.Clear()
		v.validAttrs.Clear()
	}
	v.Context, v.diags, v.errors = c, diags, 0
	return v
}

// release gives the verifier up, and reports whether it found no error.
func (v *verifier) release() bool {
	ok := v.errors == 0
	v.diags, v.f, v.call = nil, nil, nvvm.Call{}
	idle.Put(v)
	return ok
}

func (v *verifier) errorf(format string, args ...any) *diag.Entry {
	v.errors++
	return v.diags.Errorf(v.pos, format, args...).In(v.function)
}

// failf reports an error that needs no hint, and returns false.
func (v *verifier) failf(format string, args ...any) bool {
	v.errorf(format, args...)
	return false
}

// spell returns a type as messages show it.
func (v *verifier) spell(t ir.Type) string {
	if !v.HasType(t) {
		return "no type"
	}
	const longest = 200
	text := v.TypeString(t)
	if len(text) > longest {
		return text[:longest] + "..."
	}
	return text
}

// expect checks that something, which the words what name, has exactly one type.
func (v *verifier) expect(what string, got, want ir.Type) bool {
	if got != want {
		v.mismatch(what, got, want)
	}
	return got == want
}

func (v *verifier) mismatch(what string, got, want ir.Type) {
	v.errorf("%s has type %s, but must have type %s", what, v.spell(got), v.spell(want)).
		Help("correct the type, or convert the value with a cast")
}

// need checks a condition on the type of something, which wanted puts in words.
func (v *verifier) need(ok bool, op ir.Op, wanted string, got ir.Type) bool {
	if !ok {
		v.unfit(op, wanted, got)
	}
	return ok
}

func (v *verifier) unfit(op ir.Op, wanted string, got ir.Type) {
	v.errorf("%s needs %s, not %s", op, wanted, v.spell(got)).Help("correct the type, or use an instruction that takes it")
}
