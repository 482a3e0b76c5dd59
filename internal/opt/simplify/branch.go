package simplify

import (
	"github.com/llptx/llptx/internal/opt/cfg"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// branch tests a condition in place of its negation.
func (s *simplifier) branch(v ir.Value) {
	f := s.f
	negated := f.Arg(v, 0)
	condition := s.complemented(negated)
	if condition == ir.NoValue {
		return
	}
	ifTrue, ifFalse := f.Targets(v)[0], f.Targets(v)[1]
	f.SetArg(v, 0, condition)
	f.SetTarget(v, 0, ifFalse)
	f.SetTarget(v, 1, ifTrue)
	f.Attach(v, ir.AttachProfile, ir.NoMD)
	s.removeIfDead(negated)
	s.changed |= pass.Insts
}

// narrowSwitch tests one register where the value and all the cases fit it.
func (s *simplifier) narrowSwitch(v ir.Value) {
	f := s.f
	if s.width(f.Type(f.Arg(v, 0))) <= registerBits {
		return
	}
	all := s.bounds(f.Arg(v, 0))
	for _, value := range f.Args(v)[1:] {
		all = all.Union(s.bounds(value))
	}
	if !all.FitsSigned(registerBits) && !all.FitsUnsigned(registerBits) {
		return
	}
	for i, value := range f.Args(v) {
		if f.Op(value) == ir.ZExt || f.Op(value) == ir.SExt {
			f.SetArg(v, i, s.resize(f.Op(value), f.Arg(value, 0), ir.I32))
		} else {
			f.SetArg(v, i, s.cast(ir.Trunc, value, ir.I32))
		}
		s.removeIfDead(value)
	}
	s.changed |= pass.Insts
}

func (s *simplifier) decideBranch(v ir.Value) {
	if op := s.f.Op(v); op != ir.CondBr && op != ir.Switch {
		return
	}
	if to := cfg.Destination(s.f, v, s.f.Arg(v, 0)); to != ir.NoBlock {
		s.states[s.block].only = to
		s.decided = append(s.decided, s.block)
	}
}

// cutDeadEdges makes the function's edges those that the walk found live.
func (s *simplifier) cutDeadEdges() {
	f := s.f
	if len(s.decided) == 0 && f.Entry() == f.LastBlock() {
		return
	}
	s.touched.Clear()
	for _, b := range s.decided {
		for _, succ := range f.Succs(b) {
			if s.touched.Add(succ) {
				s.dropDeadCases(succ)
			}
		}
		old, to := f.Last(b), s.states[b].only
		build := f.Before(old)
		if jump := build.Br(to); s.dom.Dominates(to, b) {
			f.Attach(jump, ir.AttachLoop, f.Attached(old).Find(ir.AttachLoop))
		}
		f.Remove(old)
	}
	s.editor.Reset(f)
	if s.editor.RemoveUnreached(func(b ir.Block) bool { return s.states[b].time != 0 }) || len(s.decided) > 0 {
		s.changed = pass.Edges
		s.c.Invalidate()
	}
}

// dropDeadCases leaves the phis of b with an entry for each edge that it is to keep.
func (s *simplifier) dropDeadCases(b ir.Block) {
	f := s.f
	for phi := range f.Phis(b) {
		s.kept.Clear()
		rewire.RemoveCases(f, phi, func(i int) bool {
			from := f.Targets(phi)[i]
			only := s.states[from].only
			return only != ir.NoBlock && (only != b || !s.kept.Add(from))
		})
	}
}
