// Package simplify folds constants, applies algebraic rules, merges equal computations and
// removes dead code, all in one walk down the dominator tree.
//
// An instruction is visited after its operands, so a rule sees them in their final form, and
// with the conditions that hold where it stands. A rule returns the value that replaces the
// instruction, or NoValue. What it builds on the way is visited next.
//
// The canonical forms are these. Constants are on the right. A constant is added, not
// subtracted, and as late as possible. A power of two shifts. A comparison with a constant is
// strict. Minima, maxima and funnel shifts are intrinsics. A getelementptr has one index.
package simplify

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/internal/opt/memory"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Pass simplifies a function. It folds branches and removes the blocks that this cuts off, but merges none.
var Pass = pass.Pass{Name: "simplify", Func: func(c *pass.Context, f *ir.Func) pass.Changed {
	return options{}.run(c, f)
}}

// WithLoads is [Pass] with the forwarding of stored and loaded values, which feeds folding and is fed by it.
var WithLoads = pass.Pass{Name: "simplify-loads", Func: func(c *pass.Context, f *ir.Func) pass.Changed {
	return options{forwards: true}.run(c, f)
}}

// Narrow is [WithLoads] that also computes in 32 bits what fits them. The extensions that this leaves
// hide induction variables, so it belongs after the passes that work on loops.
var Narrow = pass.Pass{Name: "narrow", Func: func(c *pass.Context, f *ir.Func) pass.Changed {
	return options{forwards: true, narrowing: true}.run(c, f)
}}

type options struct{ forwards, narrowing bool }

const (
	// maxWalks bounds the walks of a function. Another follows only if a loop's phi proved redundant.
	maxWalks = 3
	// maxRewrites bounds the rules that fire for one instruction and for what replaces it.
	maxRewrites = 64
)

type simplifier struct {
	pass.Forgetful
	options
	f      *ir.Func
	c      *pass.Context
	folder fold.Folder
	memory *memory.Forwarder // nil if loads are not forwarded
	// build inserts before the instruction that is being visited.
	build ir.Builder
	facts analysis.Facts

	flow
	table            table
	editor           rewire.Editor
	deferred         []ir.Value // unused, but perhaps remembered by memory
	dead             sweeper
	values, operands []ir.Value // scratch for one rule, and for folding

	// firstNew is the least value that this walk has made.
	firstNew ir.Value
	fuel     int
	changed  pass.Changed
}

func (o options) run(c *pass.Context, f *ir.Func) pass.Changed {
	s := pass.Scratch[simplifier](c)
	s.options, s.f, s.c, s.folder, s.memory, s.changed = o, f, c, fold.For(f, c.Config), nil, pass.Nothing
	for range maxWalks {
		if o.forwards {
			s.memory = memory.Forward(c, f)
		}
		s.walk()
		s.removeDeferred()
		s.cutDeadEdges()
		if !s.revisitLoopPhis() {
			break
		}
	}
	if s.changed == pass.Edges || s.mayHaveDeadCycle() {
		s.changed |= s.dead.sweep(f)
	}
	return s.changed
}

func (s *simplifier) walk() {
	f := s.f
	s.facts.Reset(f)
	s.table.reset(f)
	s.resetFlow(f, s.c.Dominators(f))
	s.firstNew = ir.Value(f.NumValues())
	for _, b := range s.dom.Subtree(f.Entry()) {
		if !s.enter(b) {
			continue
		}
		for v := f.First(b); v != ir.NoValue; {
			for v = s.visit(v); v != ir.NoValue && f.Op(v) == ir.Removed; {
				v = f.Next(v)
			}
		}
	}
}

// visit simplifies v, and returns the instruction to go on from.
func (s *simplifier) visit(v ir.Value) ir.Value {
	f := s.f
	next, made := f.Next(v), ir.Value(f.NumValues())
	effects := analysis.EffectsOf(f, v)
	if next != ir.NoValue && !f.HasUses(v) && !effects.Has(analysis.Writes|analysis.Ordered|analysis.MayStop) {
		s.remove(v)
		return next
	}
	if v < s.firstNew {
		s.fuel = maxRewrites
	}
	s.build = f.Before(v)
	with := s.improve(v, effects)
	if with == ir.NoValue && f.Op(v) != ir.Removed {
		return f.Next(v)
	}
	s.fuel--
	s.changed |= pass.Insts
	for next = v; f.Prev(next) >= made; {
		next = f.Prev(next)
	}
	if with != ir.NoValue && with != v {
		s.replace(v, with)
	}
	return next
}

// improve returns what replaces v: v itself if it has been changed in place, or NoValue if it stays.
func (s *simplifier) improve(v ir.Value, effects analysis.Effects) ir.Value {
	f := s.f
	if s.facts.Len() > 0 {
		s.substituteKnown(v)
	}
	if s.fuel > 0 {
		if with := s.applyRules(v); with != ir.NoValue || f.Op(v) == ir.Removed {
			return with
		}
	}
	switch op := f.Op(v); {
	case op.IsTerminator():
		s.decideBranch(v)
		return ir.NoValue
	case effects.Has(analysis.Reads | analysis.Writes):
		return s.forward(v, effects)
	case op == ir.Alloca || effects&^analysis.Convergent != 0:
		return ir.NoValue
	}
	if known := s.define(v); known != ir.NoValue {
		return known
	}
	if s.narrowing && f.Type(v) == ir.I64 && s.fuel > 0 {
		if with := s.narrow(v); with != ir.NoValue {
			return with
		}
	}
	return s.number(v, effects)
}

func (s *simplifier) forward(v ir.Value, effects analysis.Effects) ir.Value {
	if s.memory == nil {
		return ir.NoValue
	}
	with := s.memory.Visit(v, effects)
	if with == v {
		s.remove(v)
		return ir.NoValue
	}
	return with
}

func (s *simplifier) applyRules(v ir.Value) ir.Value {
	f := s.f
	in, args := f.Inst(v), f.Args(v)
	if in.Op == ir.Phi {
		return s.phi(v)
	}
	if len(args) > 0 && args[0].IsConst() {
		if folded := s.folder.Inst(in, args); folded != ir.NoValue {
			return folded
		}
	}
	switch op := in.Op; {
	case op.IsBinary() || op == ir.ICmp || op == ir.FCmp:
		return s.twoOperands(v)
	case op.IsCast():
		return s.conversion(s.term(v))
	}
	switch in.Op {
	case ir.GEP:
		return s.address(v)
	case ir.Load, ir.Store:
		return s.access(v)
	case ir.Call:
		return s.call(v)
	case ir.Select:
		return s.selection(v)
	case ir.FNeg:
		return s.floatNegated(args[0])
	case ir.Freeze:
		return when(s.neverPoison(args[0], poisonDepth), args[0])
	case ir.ExtractValue, ir.ExtractElement:
		return s.extraction(v)
	case ir.InsertValue, ir.InsertElement:
		return s.insertion(v)
	case ir.ShuffleVector:
		return s.shuffle(v)
	case ir.CondBr:
		s.branch(v)
	case ir.Switch:
		s.narrowSwitch(v)
	}
	return ir.NoValue
}

// twoOperands applies what arithmetic and comparisons share, and then the rules of the operation.
func (s *simplifier) twoOperands(v ir.Value) ir.Value {
	f, e := s.f, s.term(v)
	compares := e.op == ir.ICmp || e.op == ir.FCmp
	switch {
	case f.IsUndef(e.x) || f.IsUndef(e.y):
		return s.undefinedOperand(e)
	case e.x.IsConst() && !e.y.IsConst() && (compares || e.op.IsCommutative()):
		f.SetArg(v, 0, e.y)
		f.SetArg(v, 1, e.x)
		if compares {
			f.Edit(v).Pred = e.pred.Swapped()
		}
		return v
	case e.x.IsConst() != e.y.IsConst():
		if with := s.intoChoice(v); with != ir.NoValue {
			return with
		}
	}
	switch {
	case e.op == ir.ICmp:
		return s.comparison(e)
	case e.op == ir.FCmp:
		return s.floatComparison(e)
	case e.op >= ir.FAdd:
		return s.floatArithmetic(e)
	}
	return s.integer(e)
}

func (s *simplifier) replace(v, with ir.Value) {
	f := s.f
	if with > v && with.IsLocal() && with >= s.firstNew {
		if name := f.Name(v); name != "" && f.Name(with) == "" {
			f.SetName(with, name)
		}
	}
	f.ReplaceUses(v, with)
	s.remove(v)
}
