// Package upgrade rewrites what older front ends emit into the forms of LLVM 22, so that no
// later stage needs to know them: the entries of !nvvm.annotations, retired intrinsics and
// retired constant expressions.
//
// Bodies are loaded on demand, so the work has three parts. [Module] moves each retired
// declaration aside, [Body] rewrites the calls, and [Finish] removes what was moved aside.
package upgrade

import (
	"cmp"
	"slices"
	"strings"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// retiredSuffix frees the name of a retired declaration, which its successor may need.
const retiredSuffix = ".old"

// Module upgrades all of m but its function bodies. It runs before any body is loaded.
func Module(m *ir.Module, diags *diag.List) {
	upgradeAnnotations(m, diags)
	for _, g := range m.Globals() {
		Global(g)
	}
}

// Global upgrades one global, such as one that was added to its module after [Module] ran.
func Global(g *ir.Global) {
	if g.Intrinsic() == ir.NotIntrinsic || !g.IsDeclaration() || g.Space() != 0 || moveAside(g) {
		return
	}
	m := g.Module()
	name := modernName(m.Context, g.Name(), g.ValueType)
	if name == g.Name() {
		return
	}
	if taken := m.Lookup(name); taken != nil && taken.Intrinsic() != ir.NotIntrinsic {
		moveAside(taken)
	}
	if now := m.Declare(name, g.ValueType); now.Kind == ir.Function && now.ValueType == g.ValueType && now.Space() == 0 {
		now.Attrs = cmp.Or(now.Attrs, g.Attrs)
		m.Rename(g, g.Name()+retiredSuffix)
		g.Redirect(now)
	}
}

// moveAside frees the name of an intrinsic whose calls must be rewritten, and reports whether g is one.
func moveAside(g *ir.Global) bool {
	if strings.HasSuffix(g.Name(), retiredSuffix) {
		return true
	}
	_, retired := recipeFor(g)
	if retired {
		g.Module().Rename(g, g.Name()+retiredSuffix)
	}
	return retired
}

// mayBeRetired is a quick test of a callee. An intrinsic that is called without a
// declaration has not been through [Module], and so lacks the suffix.
func mayBeRetired(g *ir.Global) bool {
	switch g.Intrinsic() {
	case ir.NotIntrinsic:
		return false
	case ir.OtherIntrinsic:
		return g.Pos == diag.NoPos || nvvm.Of(g) == nil
	case ir.VarAnnotation, ir.PtrAnnotation, ir.Annotation:
		return true
	}
	return strings.HasSuffix(g.Name(), retiredSuffix)
}

// Body upgrades a body that has not been verified. It leaves alone a call that fits no
// retired form, for the verifier to report. It may run concurrently for different bodies.
// With mirror it writes what LLVM 22 would, even where that is stricter than the old form.
func Body(f *ir.Func, mirror bool) {
	var known []retiredCallee
	for v, end := ir.Value(f.NumParams()+1), ir.Value(f.NumValues()); v < end; v++ {
		g := f.CalledFunction(v)
		if g == nil || !mayBeRetired(g) || !passesDeclaredTypes(f, v, g) {
			continue
		}
		i := slices.IndexFunc(known, func(r retiredCallee) bool { return r.old == g })
		if i < 0 {
			if len(known) == maxKnownCallees {
				known = known[:0]
			}
			i, known = len(known), append(known, prepare(f, g))
		}
		if known[i].retired {
			known[i].rewrite(f, v, mirror)
		}
	}
}

// maxKnownCallees bounds the search for a callee that a body has called before.
const maxKnownCallees = 32

func passesDeclaredTypes(f *ir.Func, call ir.Value, g *ir.Global) bool {
	return f.BlockOf(call) != ir.NoBlock && f.Type(call) == f.Result(g.ValueType) && f.Inst(call).Elem == g.ValueType &&
		slices.EqualFunc(f.CallArgs(call), f.ParamTypes(g.ValueType), func(arg ir.Value, t ir.Type) bool { return f.Type(arg) == t })
}

// Finish removes the retired declarations, once every body that is kept has been through [Body].
func Finish(m *ir.Module) {
	if slices.ContainsFunc(m.Globals(), isRetired) {
		m.RemoveGlobals(isRetired)
	}
}

func isRetired(g *ir.Global) bool {
	if g.Intrinsic() == ir.DebugIntrinsic { // the readers have made records of the calls
		return true
	}
	if !mayBeRetired(g) {
		return false
	}
	_, ok := callRecipe(g)
	return ok || g.Module().Global(g.Addr()) != g
}
