package loop

import (
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Limits on running a loop's exit test at compile time.
const (
	maxSlice          = 32
	maxEvaluatedTrips = 1024
)

// evaluator runs the part of a loop that one test depends on.
type evaluator struct {
	phis, insts []ir.Value // insts has operands first
	values      scratch.Map[ir.Value, ir.Value]
	args        []ir.Value
}

// evaluateTrips returns the iteration in which a test that depends only on constants ends the
// loop, as that of "i >>= 1" may. It returns 0 if that is not within limit.
func (e *editor) evaluateTrips(test exitTest, limit int) int {
	f, s := e.f, &e.slice
	s.phis, s.insts = s.phis[:0], s.insts[:0]
	s.values.Clear()
	ok := e.addToSlice(test.condition, maxSlice)
	for i := 0; ok && i < len(s.phis); i++ {
		ok = e.addToSlice(e.next(s.phis[i]), maxSlice)
	}
	folder := fold.For(f, e.c.Config)
	for count := 1; ok && count <= min(limit, maxEvaluatedTrips); count++ {
		e.Charge(len(s.insts))
		for _, v := range s.insts {
			s.args = s.args[:0]
			for _, arg := range f.Args(v) {
				s.args = append(s.args, s.valueOf(arg))
			}
			result := folder.Inst(f.Inst(v), s.args)
			if result == ir.NoValue {
				return 0
			}
			s.values.Set(v, result)
		}
		if answer := s.valueOf(test.condition); answer == ir.Bool(!test.staysIf) {
			return count
		} else if answer != ir.Bool(test.staysIf) {
			return 0
		}
		s.args = s.args[:0]
		for _, phi := range s.phis {
			s.args = append(s.args, s.valueOf(e.next(phi)))
		}
		for i, phi := range s.phis {
			s.values.Set(phi, s.args[i])
		}
	}
	return 0
}

func (s *evaluator) valueOf(v ir.Value) ir.Value {
	if v.IsConst() {
		return v
	}
	return s.values.Get(v)
}

// addToSlice adds what v is computed from within an iteration, and reports whether that can be run.
func (e *editor) addToSlice(v ir.Value, depth int) bool {
	f, s := e.f, &e.slice
	switch op := f.Op(v); {
	case v.IsConst() || s.values.Has(v):
		return true
	case e.invariant(v) || depth == 0 || len(s.insts)+len(s.phis) > maxSlice:
		return false
	case e.isHeaderPhi(v):
		s.phis = append(s.phis, v)
		s.values.Set(v, e.initial(v))
		return e.initial(v).IsConst()
	case !op.IsComputation() && op != ir.Load && !f.Intrinsic(v).IsPure():
		return false
	}
	for _, arg := range f.Args(v) {
		if !e.addToSlice(arg, depth-1) {
			return false
		}
	}
	s.insts = append(s.insts, v)
	s.values.Set(v, ir.NoValue)
	return true
}
