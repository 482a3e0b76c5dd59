package sroa

import (
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/ir"
)

// maxWholeScalars is the size of the largest aggregate that may stay one variable.
const maxWholeScalars = 16

// onlyType returns the one type with which a local is stored, if it is only stored whole, and
// only loaded whole or a member at a time. It is Void if the local is never accessed.
func (p *promoter) onlyType(l *local) ir.Type {
	f, accesses, only := p.f, within(p.accesses, l.accesses), ir.Void
	for i := range accesses {
		switch a := &accesses[i]; {
		case a.kind >= startAccess:
		case a.kind > storeAccess:
			return ir.NoType
		case a.kind == storeAccess:
			t := f.AccessType(a.inst)
			if a.begin != 0 || t != only && only != ir.Void {
				return ir.NoType
			}
			only = t
		}
	}
	if f.IsAggregate(only) && f.Scalars(only) > maxWholeScalars {
		return ir.NoType
	}
	for i := range accesses {
		if a := &accesses[i]; a.kind == loadAccess && !holds(f, only, a.begin, f.Type(a.inst)) {
			return ir.NoType
		}
	}
	return only
}

// holds reports whether a type has another at an offset: as itself, or nested in it.
func holds(f *ir.Func, whole ir.Type, offset int64, part ir.Type) bool {
	for whole != part && f.IsAggregate(whole) && f.Len(whole) > 0 {
		i := fold.MemberAt(f.Context, whole, offset)
		whole, offset = f.Member(whole, i), offset-f.OffsetOf(whole, i)
	}
	return whole == part && offset == 0
}
