package link

import (
	"slices"

	"github.com/llptx/llptx/ir"
)

// unifyAddresses leaves each global of a joined module with one address. Redirecting a
// declaration gives its definition a second one, and passes take different constants to be
// different things.
func unifyAddresses(m *ir.Module) {
	u := unifier{Context: m.Context}
	for _, g := range m.Globals() {
		g.Init = u.unify(g.Init)
		f := g.Body
		if f == nil {
			continue
		}
		for v := range f.Insts() {
			for i, arg := range f.Args(v) {
				if !arg.IsConst() {
					continue
				}
				if unified := u.unify(arg); unified != arg {
					f.SetArg(v, i, unified)
				}
			}
		}
	}
}

type unifier struct {
	*ir.Context
	compounds map[ir.Value]ir.Value
}

// unify returns the constant v, spelled with the present address of each global in it.
func (u *unifier) unify(v ir.Value) ir.Value {
	if g := u.Global(v); g != nil {
		return g.Addr()
	}
	parts := u.Args(v)
	if len(parts) == 0 {
		return v
	}
	unified, ok := u.compounds[v]
	if !ok {
		unified = u.rebuild(v, parts)
		if u.compounds == nil {
			u.compounds = make(map[ir.Value]ir.Value)
		}
		u.compounds[v] = unified
	}
	return unified
}

func (u *unifier) rebuild(v ir.Value, old []ir.Value) ir.Value {
	parts := slices.Clone(old)
	for i, part := range parts {
		parts[i] = u.unify(part)
	}
	switch low, high, isBounded := u.InRange(v); {
	case slices.Equal(parts, old):
		return v
	case u.Op(v) == ir.ConstAggregate:
		return u.Aggregate(u.Type(v), parts)
	case isBounded:
		return u.InRangeGEP(u.Inst(v), low, high, parts...)
	}
	return u.Expr(u.Inst(v), parts...)
}
