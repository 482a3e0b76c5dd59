package link

import (
	"slices"

	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Sweep removes the globals of a linked module that nothing can reach any more, as after
// inlining. Kernels and the definitions that other modules may rely on stay. It reports
// whether it removed any.
func Sweep(m *ir.Module) bool {
	globals := m.Globals()
	live := make(map[*ir.Global]bool, len(globals))
	groups := groupComdats(nil, m)
	var s scanner
	for _, g := range globals {
		if isRoot(g) {
			s.found = append(s.found, g)
		}
	}
	for len(s.found) > 0 {
		g := scratch.Pop(&s.found)
		if live[g] {
			continue
		}
		live[g] = true
		s.scan(g)
		s.found = append(s.found, groups[g.Comdat]...)
		delete(groups, g.Comdat)
	}
	isDead := func(g *ir.Global) bool { return !live[g] }
	if !slices.ContainsFunc(globals, isDead) {
		return false
	}
	m.RemoveGlobals(isDead)
	dropAnnotations(m, isDead)
	return true
}

// isRoot reports whether something outside its module may use g.
func isRoot(g *ir.Global) bool {
	if g.IsDeclaration() || g.Linkage == ir.AvailableExternally {
		return false
	}
	return !g.Linkage.IsDiscardable() || g.IsKernel()
}
