package verify

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// Module checks a module's globals, apart from the bodies of its functions, which need not be
// loaded. It reports whether they are valid.
func Module(m *ir.Module, diags *diag.List) bool {
	v := acquire(m.Context, diags)
	v.checkGlobals(m.Globals())
	v.pos = m.Pos
	for _, named := range m.Named {
		for _, md := range named.Nodes {
			v.checkMDHandle(md)
		}
	}
	return v.release()
}

// Globals is [Module] for globals that were added to a module after it was checked.
func Globals(c *ir.Context, globals []*ir.Global, diags *diag.List) bool {
	v := acquire(c, diags)
	v.checkGlobals(globals)
	return v.release()
}

func (v *verifier) checkGlobals(globals []*ir.Global) {
	v.function, v.initSize = "", 0
	var aliases []*ir.Global
	for _, g := range globals {
		v.pos = g.Pos
		if v.checkGlobal(g) && g.Kind == ir.Alias {
			aliases = append(aliases, g)
		}
	}
	if v.errors == 0 && len(aliases) > 0 {
		v.checkAliases(aliases)
	}
}

func (v *verifier) checkGlobal(g *ir.Global) bool {
	if !v.checkType(g.ValueType) || !v.checkLinkage(g) {
		return false
	}
	if g.Align > maxAlign {
		return v.failf("@%s has an alignment above the limit of 4 GiB", g.Name())
	}
	for _, a := range g.Attached {
		if v.checkMDHandle(a.Node) && a.Kind == ir.AttachDebug && g.Kind == ir.Function {
			v.checkKind("the !dbg of a function", a.Node, ir.DISubprogram)
		}
	}
	if r := g.Rare; r != nil {
		for _, c := range [...]ir.Value{r.Prefix, r.Prologue, r.Personality} {
			if c != ir.NoValue && (!v.checkConst(c) || !v.checkPlainOperand(c)) {
				return false
			}
		}
	}
	switch {
	case g.Kind == ir.Function:
		return v.checkFunction(g)
	case g.Kind > ir.Alias || g.Body != nil || g.Source != nil:
		return v.failf("@%s is neither a function, a variable nor an alias", g.Name())
	case !v.HasAttrList(g.Attrs):
		return v.failf("the attributes of @%s belong to another context", g.Name())
	case g.Kind == ir.Variable:
		return v.checkVariable(g)
	}
	return v.checkInit(g, "the target of the alias", v.Type(g.Addr())) &&
		(v.Op(g.Init) == ir.GlobalAddr || v.Op(g.Init).IsComputation() || v.failf("the alias @%s points to no global", g.Name()))
}

func (v *verifier) checkLinkage(g *ir.Global) bool {
	linkage := g.Linkage
	switch {
	case linkage >= ir.NumLinkages:
		return v.failf("@%s has no valid linkage", g.Name())
	case g.IsDeclaration() && linkage > ir.ExternWeak:
		v.errorf("@%s is only declared, so it cannot have %s linkage", g.Name(), linkage).Help("define it, or make it external")
	case !g.IsDeclaration() && linkage == ir.ExternWeak:
		v.errorf("@%s is defined, so it cannot have extern_weak linkage", g.Name()).Help("make it weak")
	case linkage == ir.Appending && (g.Kind != ir.Variable || v.Kind(g.ValueType) != ir.ArrayKind):
		v.errorf("@%s has appending linkage, but is not an array", g.Name()).Help("choose another linkage")
	case linkage == ir.Common && (g.Kind != ir.Variable || g.Constant || !v.HasConst(g.Init) || !v.IsZero(g.Init)):
		v.errorf("@%s has common linkage, but is not a variable that starts at zero", g.Name()).Help("make it weak")
	default:
		return true
	}
	return false
}

func (v *verifier) checkFunction(g *ir.Global) bool {
	switch {
	case v.Kind(g.ValueType) != ir.FuncKind || g.Init != ir.NoValue:
		return v.failf("the function @%s has type %s, or an initial value", g.Name(), v.spell(g.ValueType))
	case g.Intrinsic() != ir.NotIntrinsic && !g.IsDeclaration():
		v.errorf("the intrinsic %s cannot be defined", g.Name()).Help("names that start with \"llvm.\" are reserved; rename the function")
		return false
	case g.Intrinsic() != ir.NotIntrinsic && g.IsKernel():
		return v.failf("the intrinsic %s cannot be a kernel", g.Name())
	case g.Intrinsic() != ir.NotIntrinsic:
		return v.HasAttrList(g.Attrs) || v.failf("the attributes of @%s belong to another context", g.Name())
	}
	params := v.ParamTypes(g.ValueType)
	if v.Result(g.ValueType) == ir.Token || slices.Contains(params, ir.Token) || slices.Contains(params, ir.Metadata) {
		v.errorf("@%s has type %s, which only an intrinsic can have", g.Name(), v.spell(g.ValueType)).Help("remove the token or metadata")
		return false
	}
	return v.checkAttrs(g.Attrs, g.ValueType, params) && (g.Conv != ir.PTXKernel || v.checkKernelParams(g, params))
}

func (v *verifier) checkKernelParams(g *ir.Global, params []ir.Type) bool {
	for i, t := range params {
		if space := g.Module().Space(t); space != nvvm.Generic && space != nvvm.Local && space != nvvm.Param && g.HasAttr(ir.ParamSlot(i), ir.AttrByVal) {
			v.errorf("parameter %d of the kernel @%s is byval, so it cannot have type %s", i+1, g.Name(), v.spell(t)).
				Help("make it a generic pointer, and cast it in the kernel")
			return false
		}
	}
	return true
}

func (v *verifier) checkVariable(g *ir.Global) bool {
	if g.IsDeclaration() {
		return v.isData(g.ValueType) || v.failf("the variable @%s cannot have type %s", g.Name(), v.spell(g.ValueType))
	}
	if !v.checkObject("the variable", g.ValueType) || !v.checkInit(g, "the initial value", g.ValueType) {
		return false
	}
	before := v.initSize
	if g.Init.TableIndex() != 0 {
		v.initSize += min(max(v.SizeOf(g.ValueType), int64(v.Scalars(g.ValueType))), ir.MaxInitSize+1)
	}
	if before <= ir.MaxInitSize && v.initSize > ir.MaxInitSize {
		v.errorf("@%s takes the module's initial values past the limit of %d MiB", g.Name(), ir.MaxInitSize>>20).
			Help("start the variable at zero, and fill it in at run time")
		return false
	}
	t, elem := g.ValueType, v.Elem(g.ValueType)
	switch g.Name() {
	case "llvm.used", "llvm.compiler.used":
		return v.Kind(t) == ir.ArrayKind && v.Kind(elem) == ir.PtrKind || v.failf("@%s must be an array of pointers", g.Name())
	case "llvm.global_ctors", "llvm.global_dtors":
		return v.Kind(t) == ir.ArrayKind && v.Kind(elem) == ir.StructKind && v.Member(elem, 0) == ir.I32 && v.Kind(v.Member(elem, 1)) == ir.PtrKind ||
			v.failf("@%s must be an array of { i32, ptr, ptr }", g.Name())
	}
	return true
}

func (v *verifier) checkInit(g *ir.Global, what string, want ir.Type) bool {
	return v.checkConst(g.Init) && v.checkPlainOperand(g.Init) && v.expect(what, v.Type(g.Init), want)
}

// Aliases checks a linked module, in which replacing a definition may have closed a cycle of aliases.
func Aliases(m *ir.Module, diags *diag.List) bool {
	v := acquire(m.Context, diags)
	v.function = ""
	v.checkAliases(slices.DeleteFunc(slices.Clone(m.Globals()), func(g *ir.Global) bool { return g.Kind != ir.Alias }))
	return v.release()
}

// checkAliases checks that the target of each alias leads to definitions, soon, and not back to it.
func (v *verifier) checkAliases(aliases []*ir.Global) {
	type step struct {
		value    ir.Value
		leave    bool
		operands []ir.Value
	}
	parts := make(map[ir.Value]int) // of a value with its aliases expanded, or 0 while it is on the path
	for _, alias := range aliases {
		v.pos = alias.Pos
		if strings.HasPrefix(alias.Name(), "llvm.") {
			v.errorf("the alias @%s has the name of an intrinsic", alias.Name()).Help("names that start with \"llvm.\" are reserved; rename the alias")
		}
		for stack := []step{{value: alias.Addr()}}; len(stack) > 0; {
			top := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if n, seen := parts[top.value]; !seen {
				operands := v.aliasedBy(alias, top.value)
				parts[top.value], stack = 0, append(stack, step{top.value, true, operands})
				for _, next := range operands {
					stack = append(stack, step{value: next})
				}
			} else if top.leave {
				for _, operand := range top.operands {
					n += parts[operand]
				}
				parts[top.value] = min(n, ir.MaxNesting) + 1
			} else if n == 0 {
				v.errorf("the alias @%s leads into a cycle of aliases", alias.Name()).Help("point it at a function or variable")
			}
		}
		if parts[alias.Addr()] > ir.MaxNesting {
			v.errorf("the alias @%s leads through more than %d aliases and operands, which is the limit", alias.Name(), ir.MaxNesting).
				Help("point it at a function or variable")
			return
		}
	}
}

// aliasedBy returns the constants that c, a part of an alias's target, stands for.
func (v *verifier) aliasedBy(alias *ir.Global, c ir.Value) []ir.Value {
	switch g := v.Global(c); {
	case g == nil:
		return v.Args(c)
	case g.IsDeclaration():
		v.errorf("the alias @%s points to @%s, which is only declared", alias.Name(), g.Name()).Help("define @%s in this module", g.Name())
	case g.Kind == ir.Alias:
		return []ir.Value{g.Init}
	}
	return nil
}
