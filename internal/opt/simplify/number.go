package simplify

import (
	"math/bits"
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// table is an open-addressed hash table of the computations visited so far. Nothing is taken
// out: one whose scope has closed gives its place to the next that equals it.
type table struct {
	slots []slot
	used  int
}

type slot struct {
	hash  uint32
	value ir.Value
}

// reset makes a slot for each value. Only some are live computations, so the table seldom grows.
func (t *table) reset(f *ir.Func) {
	t.slots, t.used = scratch.Zeroed(t.slots, 1<<bits.Len(uint(f.NumValues()))), 0
}

func (t *table) grow() {
	old := t.slots
	t.slots = make([]slot, 2*len(old))
	mask := uint32(len(t.slots) - 1)
	for _, entry := range old {
		if entry.value == ir.NoValue {
			continue
		}
		at := entry.hash & mask
		for t.slots[at].value != ir.NoValue {
			at = (at + 1) & mask
		}
		t.slots[at] = entry
	}
}

// number returns an equal computation that dominates v, or else records v.
func (s *simplifier) number(v ir.Value, effects analysis.Effects) ir.Value {
	f, t := s.f, &s.table
	hash := s.hash(v)
	mask := uint32(len(t.slots) - 1)
	at := hash & mask
	for ; t.slots[at].value != ir.NoValue; at = (at + 1) & mask {
		earlier := t.slots[at].value
		if t.slots[at].hash != hash || f.Op(earlier) != ir.Removed && !s.equal(earlier, v) {
			continue
		}
		if !s.canReplace(earlier, v, effects) {
			t.slots[at].value = v
			return ir.NoValue
		}
		s.weaken(earlier, v)
		return earlier
	}
	t.slots[at] = slot{hash, v}
	if t.used++; 4*t.used >= 3*len(t.slots) {
		t.grow()
	}
	return ir.NoValue
}

// canReplace reports whether an equal computation that was visited earlier should serve for v.
func (s *simplifier) canReplace(earlier, v ir.Value, effects analysis.Effects) bool {
	f := s.f
	if earlier == v || f.Op(earlier) == ir.Removed || !s.available(earlier) {
		return false
	}
	// An index such as i + 1 keeps its nsw until the loop's own step has had its chance to earn one.
	if !s.narrowing && f.Op(v) == ir.Add && f.Type(v) == ir.I64 && f.Op(f.Arg(v, 0)) == ir.Phi {
		return f.Flags(earlier).Has(f.Flags(v) & nsw)
	}
	return !effects.Has(analysis.Convergent) || f.BlockOf(earlier) == s.block
}

func (s *simplifier) hash(v ir.Value) uint32 {
	in, args := s.f.Inst(v), s.f.Args(v)
	h := uint64(in.Op) | uint64(in.Type)<<8
	if in.Op == ir.Phi {
		h |= uint64(s.f.BlockOf(v)) << 32
	}
	if len(args) == 2 { // in either order
		h = (h*scratch.Golden + uint64(min(args[0], args[1]))<<32 + uint64(max(args[0], args[1]))) * scratch.Golden
		return uint32((h ^ h>>32) * scratch.Golden >> 32)
	}
	for _, arg := range args {
		h = (bits.RotateLeft64(h, 23) + uint64(arg)) * scratch.Golden
	}
	return uint32(h >> 32)
}

// equal reports whether two instructions compute the same value, their flags aside.
func (s *simplifier) equal(a, b ir.Value) bool {
	f := s.f
	p, q, xs, ys := f.Inst(a), f.Inst(b), f.Args(a), f.Args(b)
	if p.Op != q.Op || p.Type != q.Type || len(xs) != len(ys) {
		return false
	}
	same := slices.Equal(xs, ys)
	swapped := len(xs) == 2 && xs[0] == ys[1] && xs[1] == ys[0]
	switch p.Op {
	case ir.ICmp, ir.FCmp:
		return same && p.Pred == q.Pred || swapped && p.Pred == q.Pred.Swapped()
	case ir.GEP:
		return same && (p.Elem == q.Elem || len(xs) == 2 && f.SizeOf(p.Elem) == f.SizeOf(q.Elem))
	case ir.Phi:
		from, other := f.Targets(a), f.Targets(b)
		return f.BlockOf(a) == f.BlockOf(b) && (same && slices.Equal(from, other) || swapped && from[0] == other[1] && from[1] == other[0])
	case ir.Call:
		return same && p.Elem == q.Elem && f.Bundles(a) == nil && f.Bundles(b) == nil && (p.Attrs == q.Attrs || f.Intrinsic(a) != ir.NotIntrinsic)
	}
	return same || swapped && p.Op.IsCommutative()
}

// weaken leaves kept with only the promises that it shares with the instruction that it replaces.
func (s *simplifier) weaken(kept, replaced ir.Value) {
	f := s.f
	in, other := f.Edit(kept), f.Inst(replaced)
	weaker := in.Flags&^other.Flags&ir.PoisonFlags != 0
	in.Flags &= other.Flags
	if in.Attrs != other.Attrs {
		in.Attrs, weaker = 0, weaker || in.Attrs != 0
	}
	if attached := f.Attached(kept); len(attached) > 0 && !slices.Equal(attached, f.Attached(replaced)) {
		f.SetAttached(kept, nil)
		weaker = true
	}
	if weaker && s.width(in.Type) != 0 {
		s.facts.Weakened(kept)
	}
	if weaker && s.memory != nil {
		s.memory.Weakened()
	}
}
