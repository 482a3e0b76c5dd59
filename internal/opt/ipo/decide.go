package ipo

import (
	"github.com/llptx/llptx/internal/opt/cfg"
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// permission is what a call's attributes and its callee's say about inlining.
type permission uint8

const (
	forbidden permission = iota
	allowed
	demanded
)

func permissionFor(f *ir.Func, call ir.Value, callee *ir.Global) permission {
	site := f.Inst(call)
	atSite := f.AttrsAt(site.Attrs, ir.FuncSlot)
	switch {
	case site.Elem != callee.ValueType, callee.Linkage.IsInterposable(), callee.IsKernel(), f.Bundles(call) != nil,
		f.HasAttr(atSite, ir.AttrNoInline), lacks(f.Owner, callee, ir.AttrStrictFP):
		return forbidden
	case f.HasAttr(atSite, ir.AttrAlwaysInline), callee.HasAttr(ir.FuncSlot, ir.AttrAlwaysInline):
		return demanded
	case callee.HasAttr(ir.FuncSlot, ir.AttrNoInline), callee.HasAttr(ir.FuncSlot, ir.AttrOptNone),
		f.Owner.HasAttr(ir.FuncSlot, ir.AttrOptNone), lacks(f.Owner, callee, ir.AttrNullPointerIsValid),
		!sameSubnormals(f.Owner, callee):
		return forbidden
	}
	return allowed
}

// lacks reports whether the callee has an attribute that the caller has not.
func lacks(caller, callee *ir.Global, kind ir.AttrKind) bool {
	return callee.HasAttr(ir.FuncSlot, kind) && !caller.HasAttr(ir.FuncSlot, kind)
}

// sameSubnormals reports whether the callee's arithmetic would treat subnormals as it does now.
func sameSubnormals(caller, callee *ir.Global) bool {
	if caller.AttrsAt(ir.FuncSlot) == callee.AttrsAt(ir.FuncSlot) {
		return true
	}
	ours, theirs := caller.FloatSubnormals(), callee.FloatSubnormals()
	return theirs == ir.DynamicSubnormals || (ours == ir.FlushedSubnormals) == (theirs == ir.FlushedSubnormals)
}

// The sizes up to which a callee is inlined. They are high because a call on a GPU passes
// its arguments through memory and hides from ptxas what it could overlap.
const (
	smallLimit  = 110 // at -O1, for cold callees, and when optimising for size
	usualLimit  = 500
	eagerLimit  = 600 // at -O3
	hintedLimit = 750
	// lastCallBonus is for a callee that is likely to go once it is inlined.
	lastCallBonus = 3000
	// maxShrinkage is the factor past which known arguments are not expected to shrink a callee.
	maxShrinkage = 16
)

// The bounds that keep the work linear where inlining would feed on itself. Only the last
// gives way to alwaysinline, and none holds back a function's only call.
const (
	// A function may gain this many instructions, and growthFactor times its own.
	baseGrowth   = 1 << 19
	growthFactor = 16
	maxCopied    = 1 << 16
	maxNesting   = 16
)

func (in *inliner) shouldInline(f *ir.Func, call ir.Value, callee *node) bool {
	about := &callee.summary
	if !about.copyable {
		return false
	}
	switch permission := permissionFor(f, call, callee.Global); {
	case permission == forbidden:
		return false
	case about.deferred:
		return true
	case about.insts > min(in.room, maxCopied):
		return false
	case permission == demanded:
		return true
	case in.c.OptLevel == 0, about.nesting >= maxNesting && about.size > cost(f, call):
		return false
	}
	limit := cost(f, call) + in.growthLimit(f, call, callee)
	return about.size <= limit ||
		in.settled && about.size <= maxShrinkage*limit && in.estimator.fits(f, call, callee.Body, fold.For(f, in.c.Config), limit)
}

func (in *inliner) growthLimit(f *ir.Func, call ir.Value, callee *node) int {
	limit := usualLimit
	switch {
	case f.Op(f.Last(f.BlockOf(call))) == ir.Unreachable, f.Owner.HasAttr(ir.FuncSlot, ir.AttrMinSize):
		limit = 0
	case in.c.OptLevel == 1, f.Owner.HasAttr(ir.FuncSlot, ir.AttrOptSize), f.CallHasAttr(call, ir.FuncSlot, ir.AttrCold):
		limit = smallLimit
	case callee.HasAttr(ir.FuncSlot, ir.AttrInlineHint):
		limit = hintedLimit
	case in.c.OptLevel == 3:
		limit = eagerLimit
	}
	if callee.summary.straight {
		limit += limit / 2
	}
	if callee.mentions == 1 && callee.isDiscardable() {
		limit += lastCallBonus
	}
	return limit
}

// estimator works out how much of a callee would be left at one call: not what constant
// arguments fold, nor the blocks that they cut off, nor accesses to the caller's locals.
type estimator struct {
	known   scratch.Map[ir.Value, ir.Value]
	isLocal scratch.Set[ir.Value]
	reached scratch.Set[ir.Block]
	blocks  []ir.Block
	args    []ir.Value
}

func (e *estimator) fits(f *ir.Func, call ir.Value, body *ir.Func, folder fold.Folder, limit int) bool {
	e.known.Clear()
	e.isLocal.Clear()
	e.reached.Clear()
	for i := range body.NumParams() {
		arg := f.Arg(call, i)
		if arg.IsConst() && !f.CallHasAttr(call, ir.ParamSlot(i), ir.AttrByVal) {
			e.known.Set(body.Param(i), arg)
		}
		if f.Op(arg) == ir.GEP && cost(f, arg) == 0 {
			arg = f.Arg(arg, 0)
		}
		if f.Op(arg) == ir.Alloca {
			e.isLocal.Add(body.Param(i))
		}
	}
	for e.blocks = append(e.blocks[:0], body.Entry()); len(e.blocks) > 0; {
		for v := body.First(scratch.Pop(&e.blocks)); v != ir.NoValue; v = body.Next(v) {
			if limit -= e.visit(body, v, folder); limit < 0 {
				return false
			}
		}
	}
	return true
}

// visit returns what is left of the cost of one instruction.
func (e *estimator) visit(body *ir.Func, v ir.Value, folder fold.Folder) int {
	e.args = e.args[:0]
	for _, arg := range body.Args(v) {
		if e.known.Has(arg) {
			arg = e.known.Get(arg)
		}
		e.args = append(e.args, arg)
	}
	switch op := body.Op(v); {
	case op.IsTerminator():
		return e.branch(body, v)
	case e.isLocal.Has(body.Pointer(v)):
		return 0
	case op == ir.GEP && e.isLocal.Has(e.args[0]) && cost(body, v) == 0:
		e.isLocal.Add(v)
	}
	if constant := folder.Inst(body.Inst(v), e.args); constant != ir.NoValue {
		e.known.Set(v, constant)
		return 0
	}
	return cost(body, v)
}

func (e *estimator) branch(body *ir.Func, v ir.Value) int {
	targets, left := body.Targets(v), cost(body, v)
	if len(targets) > 1 {
		if taken := cfg.Destination(body, v, e.args[0]); taken != ir.NoBlock {
			targets, left = []ir.Block{taken}, 0
		}
	}
	for _, b := range targets {
		if e.reached.Add(b) {
			e.blocks = append(e.blocks, b)
		}
	}
	return left
}
