package kernel

import (
	"fmt"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/ir"
)

// LoweringKind says how a kernel gets at a parameter.
type LoweringKind uint8

// The kinds of lowering.
const (
	Value        LoweringKind = iota // it is not passed through a pointer
	InPlace                          // it is only read, from the parameter space
	GridConstant                     // its address in the parameter space may be passed on
	PartialCopy                      // each thread copies the bytes that it may write
	Copy                             // each thread copies all of it
)

func (k LoweringKind) String() string {
	return [...]string{"value", "in-place", "grid-constant", "partial-copy", "copy"}[k]
}

// Lowering is what [LowerArgs] decided for one parameter. All but Kind describe a copy.
type Lowering struct {
	Kind   LoweringKind
	Copied int64 // bytes
	// Reason says what forces the copy, and Advice what would avoid it.
	Reason, Advice string
	// Pos and Loc are those of the instruction that forces it.
	Pos diag.Pos
	Loc ir.MD
}

// Report holds the lowering of each parameter of the kernels that have any by value.
type Report map[*ir.Global][]Lowering

// explain says why a use forces a copy of a parameter, which may be one that is never written.
func (l *lowerer) explain(u use, constant bool) Lowering {
	f := l.f
	if u.user == ir.NoValue {
		return Lowering{}
	}
	what := "the " + f.Op(u.user).String()
	if callee := f.CalledFunction(u.user); callee != nil {
		what = "the call to @" + callee.Name()
	} else if f.Op(u.user) == ir.Call && f.Asm(f.Callee(u.user)) != nil {
		what = "the inline assembly"
	}
	lowering := Lowering{Pos: f.Pos(u.user), Loc: f.Inst(u.user).Loc}
	switch {
	case constant:
		lowering.Reason = fmt.Sprintf("%s needs its generic address, which %v cannot form", what, l.c.Target)
		lowering.Advice = fmt.Sprintf("compile for %v or later", cvtaParam)
	case u.role == writes:
		lowering.Reason = what + " writes to it"
		lowering.Advice = "copy the fields that change into local variables, and leave the parameter as it is"
	case f.Op(u.user) == ir.Call:
		lowering.Reason = what + " takes its address, and may write through it or keep it"
		lowering.Advice = "if nothing writes to it, mark the parameter grid_constant, or the callee's readonly and captures(none)"
	default:
		lowering.Reason = what + " lets its address escape"
		lowering.Advice = "if nothing writes to it, mark the parameter grid_constant"
	}
	return lowering
}
