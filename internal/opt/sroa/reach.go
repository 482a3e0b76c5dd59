package sroa

import "github.com/llptx/llptx/ir"

// reach finds the bytes of a local that can be accessed through a variable index. Only the
// index's own range counts: a getelementptr may leave the array that its type names.
type reach struct {
	f          *ir.Func
	size       int64
	begin, end int64
	visited    int
}

// addGEP adds what is reached through a getelementptr whose base is at an offset from low
// to high. It returns false if the address escapes, or might be anywhere.
func (r *reach) addGEP(gep ir.Value, low, high int64) bool {
	const maxUsers = 256
	f := r.f
	for term := range f.GEPTerms(gep) {
		low, high = low+term.Offset, high+term.Offset
		if term.Index == ir.NoValue {
			continue
		}
		greatest, ok := r.greatest(term.Index)
		if !ok && !f.Flags(gep).Has(ir.NoUnsignedWrap) || term.Scale > r.size {
			return false
		}
		high += greatest * term.Scale
	}
	if low < 0 || low >= r.size {
		return false
	}
	high = min(high, r.size)
	r.begin, r.end = min(r.begin, low), max(r.end, high)
	for user, operand := range f.Uses(gep) {
		switch op := f.Op(user); {
		case op == ir.Load || op == ir.Store && operand == 1:
			r.end = max(r.end, min(high+f.StoreSize(f.AccessType(user)), r.size))
		case op != ir.GEP || f.Kind(f.Type(user)) != ir.PtrKind:
			return false
		default:
			if r.visited++; r.visited > maxUsers || !r.addGEP(user, low, high) {
				return false
			}
		}
	}
	return true
}

// greatest returns a bound, at most the local's size, on an index, and whether the index
// cannot be negative.
func (r *reach) greatest(index ir.Value) (int64, bool) {
	f := r.f
	op := f.Op(index)
	extended := op == ir.ZExt
	if extended || op == ir.SExt {
		index = f.Arg(index, 0)
	}
	if op := f.Op(index); op == ir.And || op == ir.URem {
		if limit, ok := f.IntValue(f.Arg(index, 1)); ok && limit > 0 {
			if op == ir.URem {
				limit--
			}
			return min(limit, r.size), true
		}
	}
	if bits := f.Bits(f.Type(index)); extended && bits <= 32 {
		return min(1<<bits-1, r.size), true
	}
	return r.size, false
}
