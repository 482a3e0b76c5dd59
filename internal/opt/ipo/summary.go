package ipo

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/cfg"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// summary is what callers need to know of a finished function. The zero value forbids inlining.
type summary struct {
	known bool
	// copyable says that the body means the same inside another function.
	copyable bool
	// deferred says that it has had no calls inlined and is not optimised.
	deferred bool
	// straight says that it is one block that returns.
	straight bool
	mayLoop  bool
	// converges says that it has a convergent operation, whatever its attributes say.
	converges bool
	size      int
	// insts counts its instructions, and for a deferred body those that it will bring with it.
	insts int
	// nesting is how deeply it holds copies of functions that are kept as well.
	nesting int
	locals  []local
	scopes  []scope
}

// local is one of a function's allocas.
type local struct {
	alloca ir.Value
	marked bool // the function marks its lifetime
}

// summariser is one worker's space for making summaries.
type summariser struct {
	passed scratch.Set[ir.Block]
	marked scratch.Set[ir.Value]
}

func (sr *summariser) summarise(n *node) {
	f := n.Body
	s := summary{known: true, copyable: true, straight: f.Entry() == f.LastBlock() && f.Op(f.Last(f.Entry())) == ir.Ret}
	s.mayLoop = sr.mayLoop(f)
	sr.marked.Clear()
	for b := range f.Blocks() {
		for v := f.First(b); v != ir.NoValue; v = f.Next(v) {
			s.size, s.insts = s.size+cost(f, v), s.insts+1
			s.addScopes(f, f.Attached(v).Find(ir.AttachAliasScope), false)
			switch f.Op(v) {
			case ir.Alloca:
				s.copyable = s.copyable && b == f.Entry() && f.Op(f.Arg(v, 0)) == ir.ConstInt
				s.locals = append(s.locals, local{alloca: v})
			case ir.Call:
				s.copyable = s.copyable && !pinsFunction(n, v)
				s.converges = s.converges || analysis.EffectsOf(f, v).Has(analysis.Convergent)
				if id := f.Intrinsic(v); id == ir.LifetimeStart && f.Arg(v, 0).IsLocal() {
					sr.marked.Add(f.Arg(v, 0))
				} else if id == ir.NoAliasScopeDecl {
					s.addScopes(f, f.WrappedMD(f.Arg(v, 0)), true)
				}
			}
		}
	}
	for i := range s.locals {
		s.locals[i].marked = sr.marked.Has(s.locals[i].alloca)
	}
	n.summary = s
}

// mayLoop reports whether some branch goes backwards in the layout, as one in each cycle must.
func (sr *summariser) mayLoop(f *ir.Func) bool {
	sr.passed.Clear()
	for b := range f.Blocks() {
		sr.passed.Add(b)
		if slices.ContainsFunc(f.Succs(b), sr.passed.Has) {
			return true
		}
	}
	return false
}

// pinsFunction reports whether a call depends on being in its own function, or there only once.
func pinsFunction(n *node, call ir.Value) bool {
	f := n.Body
	switch f.Intrinsic(call) {
	case ir.VAStart, ir.ConvergenceToken:
		return true
	}
	return f.CalledFunction(call) == n.Global || f.CallHasAttr(call, ir.FuncSlot, ir.AttrNoDuplicate)
}

// callOverhead is the cost of a call apart from its arguments.
const callOverhead = 5

// cost returns the size of an instruction as it counts against inlining.
func cost(f *ir.Func, v ir.Value) int {
	switch f.Op(v) {
	case ir.Ret, ir.Unreachable, ir.Alloca:
		return 0
	case ir.Switch:
		return len(f.Args(v))
	case ir.Call:
		if f.Intrinsic(v) == ir.NotIntrinsic && f.Asm(f.Callee(v)) == nil {
			return len(f.Args(v)) + callOverhead
		}
	}
	return min(cfg.Cost(f, v), 1)
}
