package upgrade

import (
	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/ir"
)

// MirrorLLVM gives m the declarations that LLVM 22 leaves when it upgrades the same input, in
// the same order, so that the two results can be compared as text. It changes no meaning. It
// runs once every body has been through [Body], and before [Finish].
//
// LLVM appends each successor to the module: in the order of the retired declarations, except
// that for bitcode a successor that only a call needs comes when that call is read.
func MirrorLLVM(m *ir.Module, fromBitcode bool) {
	var order []*ir.Global
	placed := make(map[*ir.Global]bool)
	place := func(g *ir.Global) {
		if g != nil && g.Pos == diag.NoPos && g.Intrinsic() != ir.NotIntrinsic && !placed[g] {
			order, placed[g] = append(order, g), true
		}
	}
	upgraded := false
	for _, g := range m.Globals() {
		if isRetired(g) && g.Intrinsic() != ir.DebugIntrinsic {
			place(mirrorDeclaration(g, fromBitcode))
			upgraded = true
		}
	}
	if !upgraded {
		return
	}
	for _, f := range m.Bodies() {
		for v := range f.Insts() {
			place(f.CalledFunction(v))
		}
	}
	m.RemoveGlobals(func(g *ir.Global) bool { return placed[g] })
	for _, g := range order {
		m.Adopt(g)
	}
}

// mirrorDeclaration returns the successor that LLVM declares on meeting a retired declaration, or nil.
func mirrorDeclaration(g *ir.Global, fromBitcode bool) *ir.Global {
	m := g.Module()
	r, ok := recipeFor(g)
	if !ok {
		return m.Global(g.Addr())
	}
	if r.id.IsLifetimeMarker() {
		// LLVM 22 also declares a marker that is overloaded on the old size, and never calls it.
		size := m.ParamTypes(g.ValueType)[:1]
		m.Declare(overload(m.Context, r.id.String(), size[0]), m.FuncType(ir.Void, size, false))
	}
	switch name, signature := r.successor(m.Context); {
	case r.declaredEarly:
		return m.Declare(name, signature)
	case name != "" && !fromBitcode:
		return m.Lookup(name)
	}
	return nil
}
