package kernel

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// LowerArgs puts each by-value kernel parameter in the parameter space, which all threads
// share and none may write:
//
//	define ptx_kernel void @k(ptr byval(%T) %p) {
//	  %w = call ptr addrspace(101) @llvm.nvvm.internal.addrspace.wrap.p101.p0(ptr %p)
//	  %v = load i32, ptr addrspace(101) %w
//
// The IR promises each thread its own copy, so the bytes that may be written are copied to
// the stack, and all of them if the address reaches code that cannot be seen. Afterwards the
// wrap is the parameter's only user.
var LowerArgs = pass.Pass{Name: lowerArgsName, Module: func(r *pass.Run, m *ir.Module) { lowerArgs(r, m, nil) }}

const lowerArgsName = "lower-args"

// LowerArgsInto is [LowerArgs], and records what it decides in report unless that is nil.
// It calls sweep if it may have taken the last caller from a function.
func LowerArgsInto(report Report, sweep func(*ir.Module) bool) pass.Pass {
	return pass.Pass{Name: lowerArgsName, Module: func(r *pass.Run, m *ir.Module) {
		if copiedCallees := lowerArgs(r, m, report); copiedCallees {
			sweep(m)
		}
	}}
}

const (
	attrGridConstant = "nvvm.grid_constant"
	wrapName         = nvvm.Prefix + "internal.addrspace.wrap.p101.p0"
)

// cvtaParam is what a generic pointer to a parameter needs.
var cvtaParam = nvvm.Requirement{SM: 70, PTX: 77}

func lowerArgs(r *pass.Run, m *ir.Module, report Report) (copiedCallees bool) {
	kernels := slices.DeleteFunc(m.Bodies(), func(f *ir.Func) bool { return !f.Owner.IsKernel() || !hasStructParams(f) })
	lowered := make([][]Lowering, len(kernels))
	// Looking into a callee needs the module to oneself, so the few kernels that do so wait.
	r.Each(kernels, func(c *pass.Context, i int) {
		if !callsDefinitions(kernels[i]) {
			workspace := c.Workspace()
			workspace.LendLists(kernels[i])
			lowered[i] = pass.Scratch[lowerer](c).lower(c, kernels[i], nil)
			workspace.TakeLists(kernels[i])
		}
	})
	others := newCallees()
	for i, f := range kernels {
		if c := r.Worker(0); lowered[i] == nil && r.Pool.Err() == nil {
			lowered[i] = pass.Scratch[lowerer](c).lower(c, f, others)
		}
		if report != nil {
			report[f.Owner] = lowered[i]
		}
	}
	return len(others.byRef) > 0
}

func hasStructParams(f *ir.Func) bool {
	for i := range f.NumParams() {
		if f.Owner.HasAttr(ir.ParamSlot(i), ir.AttrByVal) || f.IsAggregate(f.Type(f.Param(i))) {
			return true
		}
	}
	return false
}

func callsDefinitions(f *ir.Func) bool {
	for v := range f.Insts() {
		if g := f.CalledFunction(v); g != nil && g.Body != nil {
			return true
		}
	}
	return false
}

// lowerer lowers the parameters of one kernel.
type lowerer struct {
	tracer
	c      *pass.Context
	others *callees // nil if the kernel calls no function that has a body
	// generic says whether the target has cvta.param.
	generic bool
	// immutable says which parameters are by value and never written.
	immutable []bool

	regions []span
	mirrors scratch.Set[ir.Value]
	order   scratch.Map[ir.Value, int] // of the entry block's instructions
}

func (l *lowerer) lower(c *pass.Context, f *ir.Func, others *callees) []Lowering {
	target := c.Target
	if !c.FixedPTX {
		target.PTX = max(target.PTX, cvtaParam.PTX)
	}
	l.c, l.f, l.others, l.generic = c, f, others, target.Meets(cvtaParam)
	l.bounds = pass.Scratch[analysis.Values](c)
	l.bounds.Reset(f)

	wasValue := make([]bool, f.NumParams())
	l.immutable = scratch.Zeroed(l.immutable, f.NumParams())
	for i := range f.NumParams() {
		wasValue[i] = giveAddress(f, i)
		makeGeneric(f, i)
	}
	if c.OptLevel > 0 {
		l.dropLocalCopies()
	}
	all, together := make([]Lowering, f.NumParams()), l.readTogether()
	for i := range f.NumParams() {
		if f.Owner.HasAttr(ir.ParamSlot(i), ir.AttrByVal) {
			all[i] = l.lowerParam(i, slices.Contains(together, f.Param(i)))
		}
		if wasValue[i] {
			all[i] = Lowering{}
		}
	}
	pass.Scratch[inference](c).run(f, onlyParams)
	return all
}

// follow traces a pointer, into callees too.
func (l *lowerer) follow(root ir.Value) {
	l.trace(l.f, root)
	if l.others != nil {
		l.others.settle(&l.tracer)
	}
}

// promisedConstant reports whether the attributes of parameter i rule out writes through any copy of its address.
func (l *lowerer) promisedConstant(i int) bool {
	attrs := l.f.Owner.AttrsAt(ir.ParamSlot(i))
	captures, ok := l.f.FindAttr(attrs, ir.AttrCaptures)
	readOnly := l.f.HasAttr(attrs, ir.AttrReadOnly) || l.f.HasAttr(attrs, ir.AttrReadNone)
	return l.isGridConstant(i) || readOnly && ok && ir.Captures(captures.Int) == ir.CapturesNone
}

func (l *lowerer) isGridConstant(i int) bool {
	_, ok := l.f.FindString(l.f.Owner.AttrsAt(ir.ParamSlot(i)), attrGridConstant)
	return ok
}

// readTogether returns the parameters that are only read, if they are merged with nothing but
// each other. A select between two of them can then stay in the parameter space.
func (l *lowerer) readTogether() (params []ir.Value) {
	f := l.f
	for i := range f.NumParams() {
		if f.Owner.HasAttr(ir.ParamSlot(i), ir.AttrByVal) {
			params = append(params, f.Param(i))
		}
	}
	if len(params) < 2 {
		return nil
	}
	needsMore := func(u use) bool { return u.role != reads || f.Inst(u.user).Order != ir.NotAtomic }
	params = slices.DeleteFunc(params, func(param ir.Value) bool {
		l.trace(f, param)
		return !l.foreign || slices.ContainsFunc(l.uses, needsMore)
	})
	l.trace(f, params...)
	if l.foreign {
		return nil
	}
	return params
}

func (l *lowerer) lowerParam(i int, staysInParamSpace bool) Lowering {
	f, param := l.f, l.f.Param(i)
	t, align := byValue(f.Owner, i)
	if user := nvvm.Called(f, f.OnlyUser(param)); user != nil && user.Kind == nvvm.Wrap {
		return Lowering{Kind: InPlace} // lowered already
	}
	l.follow(param)
	if l.isGridConstant(i) {
		l.refuseWrites(i)
	}
	worst := l.worst()
	constant := worst.role < writes || l.promisedConstant(i) && !slices.ContainsFunc(l.uses, func(u use) bool { return u.role == writes })
	needsGeneric := l.needsGenericAddress() && !staysInParamSpace

	b := f.Before(f.First(f.Entry()))
	wrap := b.Call(declareOverload(f.Module(), wrapName, f.FuncType(f.PtrType(nvvm.Param), []ir.Type{ir.Ptr}, false)), f.Poison(ir.Ptr))
	defer f.SetArg(wrap, 0, param) // last, so that replacing the parameter's uses passes it over
	object := object{root: param, source: wrap, size: f.SizeOf(t), align: align, sourceAlign: align}

	if constant && (l.generic || !needsGeneric) {
		l.readInPlace(&b, object)
		if needsGeneric || l.isGridConstant(i) {
			return Lowering{Kind: GridConstant}
		}
		return Lowering{Kind: InPlace}
	}
	lowering := l.explain(worst, constant)
	if l.c.OptLevel > 0 && l.findRegions(object) && l.copied() < object.size {
		lowering.Kind, lowering.Copied = PartialCopy, l.copied()
		l.copyRegions(&b, object)
		moveRecords(f, param, f.Poison(ir.Ptr)) // it is in no one place
		return lowering
	}
	lowering.Kind, lowering.Copied = Copy, object.size
	slot := copyToStack(&b, object, span{0, object.size}, t)
	l.keepOutOfParamSpace()
	f.ReplaceUses(param, slot)
	moveRecords(f, param, slot)
	return lowering
}

// moveRecords keeps a debugger from showing the original of a parameter that has been copied.
func moveRecords(f *ir.Func, param, to ir.Value) {
	f.MapRecords(func(v ir.Value) ir.Value {
		if v == param {
			return to
		}
		return v
	})
}

func (l *lowerer) refuseWrites(i int) {
	for _, u := range l.uses {
		if u.role == writes && !l.pointerOf(u).foreign {
			l.c.Errorf(l.f, u.user, "this writes parameter %d of @%s, which is grid_constant and so shared by all threads",
				i+1, l.f.Owner.Name()).Help("write to a local copy, or remove grid_constant")
		}
	}
}
