package kernel

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// InferSpaces moves generic pointers into the address space that they are known to point to,
// so that their accesses use that space's own instructions:
//
//	%g = addrspacecast ptr addrspace(3) %tile to ptr
//	%p = getelementptr float, ptr %g, i32 %i  ; becomes a GEP of %tile
//	%v = load float, ptr %p                   ; becomes a load from addrspace(3)
//
// The evidence is a cast, a stack slot, or a kernel's parameter: the host can pass pointers
// only to global memory. It flows through GEPs, phis and selects. A user that needs the
// generic pointer gets a cast back.
var InferSpaces = pass.Pass{Name: "infer-spaces", Func: func(c *pass.Context, f *ir.Func) pass.Changed {
	return pass.Scratch[inference](c).run(f, everywhere)
}}

// scope says which evidence an inference takes.
type scope bool

const (
	everywhere scope = false
	onlyParams scope = true
)

// whereabouts is what is known of where a generic pointer points.
type whereabouts uint8

const (
	unreached whereabouts = iota // it has no value yet, or is undefined
	null                         // only the global space has the same null as the generic one
	unknown
	firstSpace // plus the number of the space
)

func inSpace(space ir.AddrSpace) whereabouts { return firstSpace + whereabouts(space) }

func (w whereabouts) known() bool { return w > firstSpace }

func (w whereabouts) space() ir.AddrSpace { return ir.AddrSpace(w - firstSpace) }

func (w whereabouts) meet(other whereabouts) whereabouts {
	low, high := min(w, other), max(w, other)
	if low == high || low == unreached || low == null && high == inSpace(nvvm.Global) {
		return high
	}
	return unknown
}

// maxRounds bounds the search for a fixed point, which takes a round for each level of nested loops.
const maxRounds = 12

type inference struct {
	f     *ir.Func
	scope scope
	where []whereabouts // by value, as the function was before the pass

	pointers []ir.Value // the instructions that give generic pointers, in layout order
	idle     []ir.Value // the casts that no longer change the space
	specific scratch.Map[ir.Value, ir.Value]
	needed   scratch.Set[ir.Value] // the casts that still have a generic user
}

func (n *inference) run(f *ir.Func, s scope) pass.Changed {
	n.f, n.scope = f, s
	n.where = scratch.Zeroed(n.where, f.NumValues())
	n.solve()
	n.specific.Clear()
	n.needed.Clear()
	changed := pass.Nothing
	for _, v := range n.pointers {
		if w := n.where[v]; w.known() && derives(f.Op(v)) {
			f.Edit(v).Type, changed = f.PtrType(w.space()), pass.Insts
		}
	}
	for v := range f.Insts() {
		if int(v) < len(n.where) && n.rewrite(v) {
			changed = pass.Insts
		}
	}
	for len(n.idle) > 0 {
		cast := scratch.Pop(&n.idle)
		f.Replace(cast, f.Arg(cast, 0))
	}
	for _, v := range n.pointers {
		if f.Op(v) == ir.AddrSpaceCast && n.where[v].known() && !n.needed.Has(v) {
			f.ForwardRecords(v, f.Arg(v, 0))
			f.Remove(v)
			changed = pass.Insts
		}
	}
	return changed
}

// derives reports whether op makes a pointer into the same space as its pointer operands.
func derives(op ir.Op) bool {
	return op == ir.GEP || op == ir.Phi || op == ir.Select || op == ir.Freeze
}

// pointerOperands returns the operands of an instruction that derives, and the index of the first.
func pointerOperands(f *ir.Func, v ir.Value) (first int, args []ir.Value) {
	switch args = f.Args(v); f.Op(v) {
	case ir.GEP:
		return 0, args[:1]
	case ir.Select:
		return 1, args[1:]
	}
	return 0, args
}

func (n *inference) solve() {
	f := n.f
	for i := range f.NumParams() {
		n.where[f.Param(i)] = unknown
		if f.Type(f.Param(i)) == ir.Ptr && n.fromHost(f.Param(i)) {
			n.where[f.Param(i)] = inSpace(nvvm.Global)
		}
	}
	n.pointers = n.pointers[:0]
	for v := range f.Insts() {
		if f.Type(v) == ir.Ptr {
			n.pointers = append(n.pointers, v)
		}
	}
	for round, moved := 0, true; moved; round++ {
		moved = false
		for _, v := range n.pointers {
			w := n.where[v]
			if round == maxRounds && derives(f.Op(v)) {
				w = unknown
			} else if w != unknown {
				w = w.meet(n.evaluate(v))
			}
			moved, n.where[v] = moved || w != n.where[v], w
		}
	}
}

func (n *inference) evaluate(v ir.Value) (w whereabouts) {
	f := n.f
	switch op := f.Op(v); {
	case derives(op):
		_, args := pointerOperands(f, v)
		for _, arg := range args {
			w = w.meet(n.of(arg))
		}
		return w
	case op == ir.AddrSpaceCast:
		if space := f.Space(f.Type(f.Arg(v, 0))); nvvm.StateSpace(space) != "" && (n.scope == everywhere || space == nvvm.Param) {
			return inSpace(space)
		}
	case op == ir.Alloca && n.scope == everywhere:
		return inSpace(nvvm.Local)
	case op == ir.Load && n.fromHost(v), op == ir.IntToPtr && f.Type(f.Arg(v, 0)) == ir.I64 && n.fromHost(f.Arg(v, 0)):
		return inSpace(nvvm.Global)
	}
	return unknown
}

// fromHost reports whether v is a kernel's parameter, or was loaded from one.
func (n *inference) fromHost(v ir.Value) bool {
	return n.scope != onlyParams && n.f.Owner.IsKernel() && analysis.IsFromHost(n.f, v)
}

// of returns the whereabouts of any operand, which are not known unless it was a generic pointer.
func (n *inference) of(v ir.Value) whereabouts {
	if uint(v) < uint(len(n.where)) {
		return n.where[v]
	}
	if !v.IsConst() || n.f.Type(v) != ir.Ptr {
		return unknown
	}
	switch n.f.Op(v) {
	case ir.Undef, ir.Poison:
		return unreached
	case ir.ConstZero:
		return null
	}
	return n.evaluate(v)
}

// rewrite mends the operands of v, and reports whether it changed any.
func (n *inference) rewrite(v ir.Value) (changed bool) {
	f := n.f
	if w := n.where[v]; w.known() && derives(f.Op(v)) {
		first, args := pointerOperands(f, v)
		for i, arg := range args {
			f.SetArg(v, first+i, n.into(w, arg))
		}
		return true
	}
	for i := range f.Args(v) {
		arg := f.Arg(v, i)
		w := n.of(arg)
		switch {
		case !w.known():
			continue
		case n.fold(v, w):
			return true
		case n.accepts(v, i, w.space()):
			f.SetArg(v, i, n.into(w, arg))
			if f.Op(v) == ir.Call {
				redeclare(f, v)
			}
		case f.Type(arg) != ir.Ptr:
			f.SetArg(v, i, n.castBack(v, i))
		default:
			if arg.IsLocal() {
				n.needed.Add(arg)
			}
			continue
		}
		changed = true
	}
	return changed
}

// fold settles an instruction that asks where its operand points, or compares two pointers into one space.
func (n *inference) fold(v ir.Value, w whereabouts) bool {
	f := n.f
	switch f.Op(v) {
	case ir.AddrSpaceCast:
		if f.Space(f.Type(v)) == w.space() {
			f.SetArg(v, 0, n.into(w, f.Arg(v, 0)))
			n.idle = append(n.idle, v)
			return true
		}
	case ir.ICmp:
		if x, y := f.Arg(v, 0), f.Arg(v, 1); n.of(x).meet(n.of(y)) == w {
			f.SetArg(v, 0, n.into(w, x))
			f.SetArg(v, 1, n.into(w, y))
			return true
		}
	case ir.Call:
		if test := nvvm.Called(f, v); test != nil && test.Kind == nvvm.IsSpace {
			if inside, ok := nvvm.Within(w.space(), test.TestedSpace()); ok {
				f.Replace(v, ir.Bool(inside))
				return true
			}
		}
	}
	return false
}

// accepts reports whether operand i of v may be a pointer into a space.
func (n *inference) accepts(v ir.Value, i int, space ir.AddrSpace) bool {
	f := n.f
	writable := space != nvvm.Const && space != nvvm.Param
	switch f.Op(v) {
	case ir.Load:
		return writable || f.Inst(v).Order == ir.NotAtomic
	case ir.Store:
		return i == 1 && writable
	case ir.CmpXchg, ir.AtomicRMW:
		return i == 0 && writable
	case ir.Call:
		if i >= len(f.CallArgs(v)) {
			return false
		}
		switch id := f.Intrinsic(v); {
		case analysis.IsTransfer(id):
			return i == 1 || writable
		case id == ir.MaskedLoad:
			return i == 0
		case id == ir.MaskedStore:
			return i == 1 && writable
		}
		target := nvvm.Called(f, v)
		return target != nil && f.Kind(f.Type(v)) != ir.PtrKind && target.Arg(i).Accepts(space)
	}
	return false
}

// into returns a pointer, which has the whereabouts w or meets them, in their space.
func (n *inference) into(w whereabouts, v ir.Value) ir.Value {
	f, t := n.f, n.f.PtrType(w.space())
	switch op := f.Op(v); {
	case f.Type(v) == t:
		return v
	case n.of(v) == unreached:
		return f.Undef(t)
	case op == ir.ConstZero:
		return f.Zero(t)
	case op == ir.AddrSpaceCast:
		return f.Arg(v, 0)
	case v.IsConst(): // a GEP
		in, args := *f.Inst(v), append([]ir.Value{n.into(w, f.Arg(v, 0))}, f.Args(v)[1:]...)
		in.Type = t
		return f.Expr(in, args...)
	case n.specific.Has(v):
		return n.specific.Get(v)
	}
	b := f.Before(after(f, v))
	n.specific.Set(v, b.Cast(ir.AddrSpaceCast, v, t))
	return n.specific.Get(v)
}

// after returns the first instruction before which v can be used.
func after(f *ir.Func, v ir.Value) ir.Value {
	switch f.Op(v) {
	case ir.Param:
		return f.First(f.Entry())
	case ir.Phi:
		return f.FirstNonPhi(f.BlockOf(v))
	}
	return f.Next(v)
}

// castBack returns operand i of a user as a generic pointer again.
func (n *inference) castBack(user ir.Value, i int) ir.Value {
	f, arg := n.f, n.f.Arg(user, i)
	if f.Op(user) != ir.Phi {
		b := f.Before(user)
		return b.Cast(ir.AddrSpaceCast, arg, ir.Ptr)
	}
	// A phi needs one value for all its edges from a block, so phis share one cast of each pointer.
	if !n.specific.Has(arg) {
		b := f.Before(after(f, arg))
		n.specific.Set(arg, b.Cast(ir.AddrSpaceCast, arg, ir.Ptr))
	}
	return n.specific.Get(arg)
}
