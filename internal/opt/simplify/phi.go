package simplify

import (
	"slices"

	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// The most incoming values that a rule copies, and the most phis that are searched for one source.
const (
	maxPhiInputs = 16
	maxPhiWeb    = 16
)

func (s *simplifier) phi(v ir.Value) ir.Value {
	f := s.f
	only, undefined, several := ir.NoValue, ir.NoValue, false
	for i, from := range f.Targets(v) {
		switch arg := f.Arg(v, i); {
		case !s.mayTake(from, s.block):
			f.SetArg(v, i, f.Poison(f.Type(v))) // so that it counts for nothing in the phi's bounds
		case arg == v || arg == only:
		case f.IsUndef(arg):
			if f.Op(undefined) != ir.Undef {
				undefined = arg
			}
		default:
			only, several = arg, several || only != ir.NoValue
		}
	}
	switch {
	case several:
	case only == ir.NoValue:
		return undefined
	case undefined == ir.NoValue && !s.irreducible:
		return only
	case f.BlockOf(only) != s.block && s.available(only):
		s.buildAfterPhis(v)
		return s.standIn(only, undefined)
	}
	if f.IsAggregate(f.Type(v)) {
		return s.splitPhi(v)
	}
	return s.samePair(v)
}

// samePair simplifies a phi of a constant and a value that has been found equal to it on one of the edges.
func (s *simplifier) samePair(v ir.Value) ir.Value {
	f := s.f
	if len(f.Args(v)) != 2 || s.width(f.Type(v)) == 0 {
		return ir.NoValue
	}
	for i, from := range f.Targets(v) {
		x, c := f.Arg(v, i), f.Arg(v, 1-i)
		switch {
		case f.Op(c) != ir.ConstInt || !x.IsLocal():
		case s.equalOnEdge(x, c, from):
			return c
		case f.BlockOf(x) != s.block && s.available(x) && s.equalOnEdge(x, c, f.Targets(v)[1-i]):
			return x
		}
	}
	return ir.NoValue
}

// revisitLoopPhis replaces the phis that have proved redundant since the walk passed them, and
// reports whether there were any.
func (s *simplifier) revisitLoopPhis() (replaced bool) {
	f := s.f
	for _, b := range s.headers {
		for phi := range f.Phis(b) {
			with := rewire.SoleIncoming(f, phi)
			if with == ir.NoValue {
				with = s.soleSource(phi)
			}
			if with != ir.NoValue && f.BlockOf(with) != b {
				s.replace(phi, with)
				replaced, s.changed = true, s.changed|pass.Insts
			}
		}
	}
	return replaced
}

// soleSource returns the one value that enters a web of phis, as nested loops make of a
// variable that none of them changes, or NoValue.
func (s *simplifier) soleSource(phi ir.Value) ir.Value {
	f, source := s.f, ir.NoValue
	s.values = append(s.values[:0], phi)
	for i := 0; i < len(s.values); i++ {
		for _, arg := range f.Args(s.values[i]) {
			switch {
			case arg == source || slices.Contains(s.values, arg):
			case f.Op(arg) == ir.Phi && len(s.values) < maxPhiWeb && len(f.Args(arg)) <= maxPhiInputs && s.dom.Dominates(f.BlockOf(phi), f.BlockOf(arg)):
				s.values = append(s.values, arg)
			case source != ir.NoValue:
				return ir.NoValue
			default:
				source = arg
			}
		}
	}
	return source
}

// newPhi adds a phi beside another, with the same edges and s.values on them.
func (s *simplifier) newPhi(beside ir.Value, t ir.Type) ir.Value {
	f := s.f
	in := f.Inst(beside)
	phi := f.NewBranching(ir.Inst{Op: ir.Phi, Type: t, Loc: in.Loc, Pos: in.Pos}, s.values, f.Targets(beside))
	f.InsertBefore(beside, phi)
	return phi
}

// maxSplitMembers bounds the aggregates whose phis are split.
const maxSplitMembers = 16

// splitPhi makes a phi of each member of an aggregate, which can then be constant, equal or dead on its own.
func (s *simplifier) splitPhi(v ir.Value) ir.Value {
	f, t := s.f, s.f.Type(v)
	if f.Len(t) > maxSplitMembers || len(f.Args(v)) > maxPhiInputs {
		return ir.NoValue
	}
	whole := f.Poison(t)
	s.buildAfterPhis(v)
	for m := range f.Len(t) {
		s.values = s.values[:0]
		for i, from := range f.Targets(v) {
			member := fold.Member(f, f.Arg(v, i), m)
			if first := slices.Index(f.Targets(v), from); first < i {
				member = s.values[first]
			} else if member == ir.NoValue {
				atEnd := f.Before(f.Last(from))
				member = atEnd.Extract(f.Arg(v, i), m)
			}
			s.values = append(s.values, member)
		}
		whole = s.build.Insert(whole, s.newPhi(v, f.Member(t, m)), m)
	}
	return whole
}

// buildAfterPhis makes what is built next, to replace a phi of the block at hand, follow the
// block's phis and come before that one's users. Those may have been built for an earlier phi.
func (s *simplifier) buildAfterPhis(phi ir.Value) {
	f := s.f
	if f.BlockOf(s.afterPhis) != s.block {
		s.afterPhis = f.FirstNonPhi(s.block)
	}
	for user := range f.Uses(phi) {
		if user >= s.firstNew && f.BlockOf(user) == s.block && f.Op(user) != ir.Phi {
			for f.Op(f.Prev(s.afterPhis)) != ir.Phi {
				s.afterPhis = f.Prev(s.afterPhis)
			}
			break
		}
	}
	s.build.MoveBefore(s.afterPhis)
}
