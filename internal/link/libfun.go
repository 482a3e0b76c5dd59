package link

import (
	"slices"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/ir"
)

// libFunAttr marks a function that serves calls which are not in the IR until an operation
// is expanded. No input need call it, so it is looked up when the operation is met.
const libFunAttr = "amdgpu-lib-fun"

func isLibFun(g *ir.Global) bool {
	_, marked := g.StringAttr(libFunAttr)
	return marked && g.Kind == ir.Function && !g.IsDeclaration()
}

// markLibFuns gives the attribute to the functions that the options or the source's
// annotations name. Those annotations go, since they would keep the functions alive.
func (l *linker) markLibFuns(u *unit) {
	m := u.module
	mark := func(g *ir.Global) bool {
		ok := g != nil && g.Kind == ir.Function && !g.IsDeclaration()
		if ok {
			g.AddAttrs(ir.FuncSlot, ir.StringAttr(libFunAttr, ""))
		}
		return ok
	}
	for _, name := range l.LibFuns {
		mark(l.lookup(u, name))
	}
	if list := m.Lookup(annotationsList); list != nil && list.Linkage == ir.Appending {
		dropEntries(list, func(entry ir.Value) bool {
			text, _ := l.ir.CString(m.ConstMember(entry, 1))
			return text == libFunAttr && mark(l.ir.BaseGlobal(m.ConstMember(entry, 0)))
		})
	}
}

// addLibFunRoots checks the names of library functions, and keeps them all if that is asked for.
func (l *linker) addLibFunRoots() {
	for _, name := range l.LibFuns {
		if l.libFun(name) == nil && !l.diags.Failed() {
			l.diags.Errorf(diag.NoPos, "cannot mark @%s as a library function: no input or library defines such a function", name).
				Help("give the name as the IR spells it, mangled and without the @")
		}
	}
	if !l.KeepLibFuns {
		return
	}
	for _, u := range slices.Concat(l.inputs, l.libraries) {
		if u.Role == DefaultLibrary || l.open(u) == nil {
			continue
		}
		for _, g := range u.module.Globals() {
			if isLibFun(g) && l.libFun(g.Name()) == g {
				l.keep(g)
			}
		}
	}
}

// libFun returns the marked function of a name, or nil.
func (l *linker) libFun(name string) *ir.Global {
	if g := l.anyDefinition(name); g != nil && isLibFun(g) {
		return g
	}
	return nil
}
