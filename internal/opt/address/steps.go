package address

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// part is the variable part of an address: a base, and the last of the steps from it, if any.
type part struct {
	base ir.Value
	step stepID
}

type stepID uint32

// step adds one term to a part.
type step struct {
	from part
	term analysis.Term
	// before is the latest place that dominates every getelementptr that takes the step.
	before ir.Value
	// original is a getelementptr that computes just this, and value what has been built.
	original, value ir.Value
	shared          bool
	next            stepID // with the same hash
}

// steps holds each distinct step once.
type steps struct {
	all     []step // from 1
	buckets []stepID
	pending []stepID
}

func (s *steps) forgetSteps() {
	const firstBuckets = 16
	s.all, s.buckets = append(s.all[:0], step{}), scratch.Zeroed(s.buckets, firstBuckets)
}

func (s *steps) bucket(from part, t analysis.Term) *stepID {
	h := ((uint64(from.base)<<32|uint64(from.step))*scratch.Golden + uint64(t.Index)) * scratch.Golden
	return &s.buckets[(h+uint64(t.Scale))*scratch.Golden>>32&uint64(len(s.buckets)-1)]
}

// add returns the step that a getelementptr takes.
func (s *splitter) add(from part, t analysis.Term, gep ir.Value) stepID {
	f, head := s.f, s.bucket(from, t)
	for id := *head; id != 0; id = s.all[id].next {
		if found := &s.all[id]; found.from == from && found.term == t {
			if home := f.BlockOf(found.before); !s.dom.Dominates(home, f.BlockOf(gep)) {
				found.before = f.Last(s.dom.Common(home, f.BlockOf(gep)))
			}
			found.shared = true
			return id
		}
	}
	made := stepID(len(s.all))
	s.all = append(s.all, step{from: from, term: t, before: gep, next: *head})
	*head = made
	if len(s.all) > len(s.buckets) {
		s.buckets = scratch.Zeroed(s.buckets, 4*len(s.buckets))
		for id := stepID(1); id <= made; id++ {
			head = s.bucket(s.all[id].from, s.all[id].term)
			s.all[id].next, *head = *head, id
		}
	}
	return made
}

// isShared reports whether another getelementptr takes a step, or one just before it.
func (s *steps) isShared(id stepID) bool {
	for left := maxTerms; id != 0 && left > 0; id, left = s.all[id].from.step, left-1 {
		if s.all[id].shared {
			return true
		}
	}
	return false
}

// build returns the pointer that a part stands for.
func (s *splitter) build(p part) ir.Value {
	ptr := p.base
	for id := p.step; id != 0; id = s.all[id].from.step {
		at := &s.all[id]
		if at.value == ir.NoValue && !s.isShared(id) {
			at.value = at.original
		}
		if at.value != ir.NoValue {
			ptr = at.value
			break
		}
		s.pending = append(s.pending, id)
	}
	for len(s.pending) > 0 {
		at := &s.all[scratch.Pop(&s.pending)]
		s.take(at, ptr)
		ptr = at.value
	}
	return ptr
}

// take builds a step from a pointer. Where offsets are narrower than pointers, they
// are added up first, so that their wrapping cancels out before they are widened.
func (s *splitter) take(at *step, ptr ir.Value) {
	f, b := s.f, s.f.Before(at.before)
	t := offsetType(f, f.Type(ptr))
	if t == f.IndexType(f.Type(ptr)) {
		at.value = advance(&b, ptr, at.term)
		return
	}
	offset := b.BinaryInt(ir.Mul, widen(&b, at.term, t), at.term.Scale)
	if from := &s.all[at.from.step]; from.value != from.original {
		ptr, offset = f.Arg(from.value, 0), b.Binary(ir.Add, f.Arg(from.value, 1), offset)
	}
	at.value = b.GEP(0, ir.I8, ptr, offset)
}
