package build

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/ir"
)

// Kernel is an entry point under construction. Code is added in the order that it runs.
type Kernel struct {
	module *Module
	name   string
	global *ir.Global
	b      ir.Builder
	// params stand in for the parameters, whose number is not known until the end.
	params        []ir.Value
	dynamicShared *ir.Global
	scope         *scope
}

// scope is the body of a kernel, a branch or a loop. Its values end with it.
type scope struct {
	kernel *Kernel
	closed bool
	outer  *scope
}

// Kernel adds a kernel.
func (m *Module) Kernel(name string) *Kernel {
	k := &Kernel{module: m, name: name}
	k.scope = &scope{kernel: k}
	switch {
	case name == "" || strings.HasPrefix(name, "llvm."):
		k.failf(`a kernel needs a name that does not start with "llvm."`)
	case slices.ContainsFunc(m.kernels, func(other *Kernel) bool { return other.name == name }):
		k.failf("the module has a kernel of that name already")
	}
	if !m.ok() {
		return k
	}
	k.global = m.ir.NewFunction(name, ir.Void)
	k.global.Conv = ir.PTXKernel
	f := k.global.Define()
	k.b = f.AtEnd(f.NewBlock())
	m.kernels = append(m.kernels, k)
	return k
}

// finish gives the function its real parameters.
func (k *Kernel) finish(cloner *ir.Cloner) {
	k.b.Ret()
	draft := k.b.F
	types := make([]ir.Type, len(k.params))
	for i, param := range k.params {
		types[i] = draft.Type(param)
	}
	k.global.ValueType = draft.FuncType(ir.Void, types, false)
	f := k.global.Define()
	cloner.Reset(f, draft)
	for i, param := range k.params {
		cloner.Map(param, f.Param(i))
		f.SetName(f.Param(i), draft.Name(param))
	}
	cloner.CloneBlocks()
}

// Param adds a parameter that holds a number.
func Param[T Number](k *Kernel, name string) Value[T] { return Value[T]{k.param(name, typeOf[T]().ir)} }

func (k *Kernel) param(name string, t ir.Type) operand {
	return k.everywhere(func(b *ir.Builder) ir.Value {
		param := b.F.New(ir.Inst{Op: ir.Freeze, Type: t}, b.F.Poison(t))
		b.F.SetName(param, name)
		k.params = append(k.params, param)
		return param
	})
}

// FastMath lets the floating-point operations that are added from now on be fused, reordered
// and approximated, and assume that they meet no NaN or infinity.
func (k *Kernel) FastMath() { k.b.FastMath = ir.FastMath }

// callNVVM calls the intrinsic llvm.nvvm.name.
func callNVVM(b *ir.Builder, name string, result ir.Type, args ...ir.Value) ir.Value {
	params := make([]ir.Type, len(args))
	for i, arg := range args {
		params[i] = b.F.Type(arg)
	}
	return b.Call(b.F.Module().Declare("llvm.nvvm."+name, b.F.FuncType(result, params, false)), args...)
}
