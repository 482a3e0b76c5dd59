package link

import (
	"slices"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// The appending variables that mean something to the link.
const (
	usedList         = "llvm.used"
	compilerUsedList = "llvm.compiler.used"
	constructorList  = "llvm.global_ctors"
	destructorList   = "llvm.global_dtors"
	annotationsList  = "llvm.global.annotations"
)

// addRoots reaches what is kept whether or not anything uses it.
func (l *linker) addRoots() {
	for _, u := range l.inputs {
		if !l.Internalize {
			l.groups = groupComdats(l.groups, u.module)
		}
		for _, g := range u.module.Globals() {
			switch {
			case g.Linkage == ir.Appending:
				l.addList(g)
			case g.IsDeclaration() || l.beaten[g.Comdat] || l.ir.Global(g.Addr()) != g:
			case isRoot(g) && (!l.Internalize || g.IsKernel() || isHostVariable(g)):
				l.export(g)
			case l.KeepUnused && !l.Internalize:
				l.reach(g, nil)
			}
		}
	}
	for _, name := range l.Keep {
		if g := l.anyDefinition(name); g != nil {
			l.keep(g)
		} else if !l.diags.Failed() {
			l.diags.Errorf(diag.NoPos, "cannot keep @%s: no input or library defines it", name).
				Help("give the name as the IR spells it, mangled and without the @")
		}
	}
	l.addLibFunRoots()
}

// anyDefinition is [linker.definition], but also finds what is internal to an input.
func (l *linker) anyDefinition(name string) *ir.Global {
	if g := l.inputSymbol(name); g == nil {
		for _, u := range l.inputs {
			if g := l.definedIn(u, name); g != nil {
				return g
			}
		}
	}
	return l.definition(name)
}

// export reaches g, and shields it from being made internal.
func (l *linker) export(g *ir.Global) {
	g = l.reach(g, nil)
	if l.Internalize || len(l.libraries) > 0 {
		l.exported[g] = true
	}
}

// keep exports g with a linkage that no later pass may discard.
func (l *linker) keep(g *ir.Global) {
	switch {
	case g.Linkage == ir.LinkOnce:
		g.Linkage = ir.Weak
	case g.Linkage == ir.LinkOnceODR:
		g.Linkage = ir.WeakODR
	case g.Linkage.IsLocal():
		g.Linkage = ir.External
	}
	l.export(g)
}

// isHostVariable reports whether a front end has marked g as one that the host looks up by name.
func isHostVariable(g *ir.Global) bool {
	return g.Kind == ir.Variable && !g.Linkage.IsLocal() && g.Space() != nvvm.Shared &&
		(g.ExternallyInitialized || g.Visibility == ir.Protected)
}

// addList reaches an appending variable, less its entries for comdats that were not chosen.
func (l *linker) addList(list *ir.Global) {
	c := l.ir
	switch list.Name() {
	case usedList, compilerUsedList:
		dropEntries(list, func(entry ir.Value) bool { return l.isBeaten(c.BaseGlobal(entry)) })
		for _, entry := range entries(list) {
			if g := c.BaseGlobal(entry); g != nil {
				l.export(g)
			}
		}
	case constructorList, destructorList:
		dropEntries(list, func(entry ir.Value) bool {
			key := c.BaseGlobal(c.ConstMember(entry, 2))
			return key != nil && key.Module() != list.Module() || l.isBeaten(key)
		})
	}
	l.reach(list, nil)
}

func (l *linker) isBeaten(g *ir.Global) bool { return g != nil && l.beaten[g.Comdat] }

// entries returns the elements of an appending variable.
func entries(list *ir.Global) []ir.Value {
	c := list.Module().Context
	if list.Init == ir.NoValue {
		return nil
	}
	all := make([]ir.Value, c.Len(list.ValueType))
	for i := range all {
		all[i] = c.ConstMember(list.Init, i)
	}
	return all
}

func setEntries(list *ir.Global, all []ir.Value) {
	c := list.Module().Context
	list.ValueType = c.ArrayType(c.Elem(list.ValueType), len(all))
	list.Init = c.Aggregate(list.ValueType, all)
}

func dropEntries(list *ir.Global, drop func(ir.Value) bool) {
	all := entries(list)
	if kept := slices.DeleteFunc(all, drop); len(kept) != len(all) {
		setEntries(list, kept)
	}
}
