package isel

import (
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// usage is what selection must know of instructions that it has not reached yet.
type usage struct {
	uses []use // by value
	// sharedVariables has their addresses, which the entry block works out for all the others: on
	// recent GPUs that takes three instructions, and ptxas repeats them wherever it is asked to.
	sharedVariables []ir.Value
	// keepApart is the answer of blocksKeepApart, once it is known.
	keepApart, apartKnown bool
}

type use struct {
	count uint32
	last  ir.Value
	// extracted is how many users of an insertion have taken a member and need no more of it.
	extracted uint32
}

// survey counts uses, and collects phis, stack slots and their lifetimes. It returns false
// after reporting a value that is too large for registers.
func (s *selector) survey() bool {
	f := s.f
	s.uses = scratch.Zeroed(s.uses, f.NumValues())
	s.sharedVariables, s.apartKnown = s.sharedVariables[:0], false
	s.frame.reset()
	insts, operands := f.NumParams(), 0
	for _, block := range s.order {
		for v := f.First(block); v != ir.NoValue; v = f.Next(v) {
			in, args := f.Inst(v), f.Args(v)
			if !s.fitsRegisters(v, in.Type) {
				return false
			}
			for _, arg := range args {
				if arg.IsLocal() {
					s.uses[arg] = use{count: s.uses[arg].count + 1, last: v}
				}
				if !f.IsInst(arg) && !s.surveyOperand(v, arg) {
					return false
				}
			}
			s.collect(v, in.Op)
			insts, operands = insts+1, operands+len(args)
		}
	}
	s.reserve(insts+insts/4+len(s.incoming), operands)
	return true
}

func (s *selector) reserve(insts, operands int) {
	s.b.Reserve(insts, operands)
	s.known, s.factOf = slices.Grow(s.known, insts/4), slices.Grow(s.factOf, insts)
	s.arena.reserve(insts + operands/4)
}

func (s *selector) collect(v ir.Value, op ir.Op) {
	switch op {
	case ir.Phi:
		s.addIncoming(v)
	case ir.Alloca:
		s.addSlot(v)
	case ir.Call:
		if len(s.slots) > 0 {
			s.addMarker(v)
		}
	}
}

// surveyOperand looks at a parameter or constant, and reports whether it fits in registers.
func (s *selector) surveyOperand(user, arg ir.Value) bool {
	f, root := s.f, arg
	for f.Op(root) == ir.GEP || f.Op(root).IsCast() {
		root = f.Arg(root, 0)
	}
	if f.Op(root) == ir.GlobalAddr && f.Space(f.Type(root)) == nvvm.Shared {
		s.sharedVariables = append(s.sharedVariables, root)
	}
	return s.fitsRegisters(user, f.Type(arg))
}

func (s *selector) fitsRegisters(v ir.Value, t ir.Type) bool {
	if t <= ir.Token || s.shape(t).parts <= maxValueParts {
		return true
	}
	s.c.Errorf(s.f, v, "a value of type %s needs more than %d registers", s.f.TypeString(t), maxValueParts).Help(keepInMemory)
	return false
}

// soleUser returns the user of a local value that is used exactly once, and otherwise NoValue.
func (s *selector) soleUser(v ir.Value) ir.Value {
	if !v.IsLocal() || s.uses[v].count != 1 {
		return ir.NoValue
	}
	return s.uses[v].last
}
