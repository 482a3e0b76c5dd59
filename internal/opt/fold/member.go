package fold

import (
	"sort"

	"github.com/llptx/llptx/ir"
)

// maxChain bounds the insertions that are searched for a member.
const maxChain = 256

// Member returns the existing value that is member i of a vector or aggregate, or NoValue.
func Member(f *ir.Func, whole ir.Value, i int) ir.Value {
	if member, place := Source(f, whole, i); place < 0 {
		return member
	}
	return ir.NoValue
}

// Source follows a member of a vector or aggregate back through insertions and shuffles. It
// returns the member itself and -1, or the earliest value that holds it and its place there.
func Source(f *ir.Func, start ir.Value, place int) (ir.Value, int) {
	whole, i := start, place
	for range maxChain {
		if whole.IsConst() {
			if member := f.ConstMember(whole, i); member != ir.NoValue {
				return member, -1
			}
			return whole, i
		}
		switch args := f.Args(whole); f.Op(whole) {
		case ir.InsertValue, ir.InsertElement:
			at, ok := Place(f, whole, args[2])
			if !ok || at == i && len(args) > 3 {
				return whole, i
			} else if at == i {
				return args[1], -1
			}
			whole = args[0]
		case ir.ShuffleVector:
			lane := f.Elem(f.Type(whole))
			if whole, i = shuffleSource(f.Context, args[0], args[1], args[2], f.Len(f.Type(args[0])), i); whole == ir.NoValue {
				return f.Poison(lane), -1
			}
		default:
			return whole, i
		}
	}
	return start, place
}

// Place returns the member of whole that an index picks, if it is a constant in range.
func Place(f *ir.Func, whole, index ir.Value) (int, bool) {
	i, ok := f.UintValue(index)
	return int(i), ok && i < uint64(f.Len(f.Type(whole)))
}

// shuffleSource returns where lane i of a shuffle of two vectors of n lanes comes from, or
// NoValue if it is poison.
func shuffleSource(c *ir.Context, x, y, mask ir.Value, n, i int) (from ir.Value, lane int) {
	picked, ok := c.IntValue(c.ConstMember(mask, i))
	switch {
	case !ok:
		return ir.NoValue, 0
	case int(picked) < n:
		return x, int(picked)
	}
	return y, int(picked) - n
}

// MemberAt returns the last member of an aggregate that starts at or before an offset.
func MemberAt(c *ir.Context, t ir.Type, offset int64) int {
	return max(0, sort.Search(c.Len(t), func(i int) bool { return c.OffsetOf(t, i) > offset })-1)
}
