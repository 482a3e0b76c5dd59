package build

import (
	"fmt"
	"slices"
	"strconv"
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
	for b := range draft.Blocks() {
		cloner.MapBlock(b, f.NewBlock())
	}
	for b := range draft.Blocks() {
		cloner.CloneBlock(b)
	}
	cloner.Finish()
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

// MaxThreads promises that no launch has more threads in a block than the product of one to
// three extents. It lets ptxas give each thread more registers.
func (k *Kernel) MaxThreads(extents ...int) { k.limit("nvvm.maxntid", extents...) }

// RequireThreads fixes the shape of a block, by one to three extents.
func (k *Kernel) RequireThreads(extents ...int) { k.limit("nvvm.reqntid", extents...) }

// RequireCluster fixes the blocks in a cluster, by one to three extents. It needs sm_90.
func (k *Kernel) RequireCluster(extents ...int) { k.limit("nvvm.cluster_dim", extents...) }

// MinBlocks asks that so many blocks fit on a multiprocessor at once.
func (k *Kernel) MinBlocks(n int) { k.limit("nvvm.minctasm", n) }

// MaxRegisters limits the registers of each thread.
func (k *Kernel) MaxRegisters(n int) { k.limit("nvvm.maxnreg", n) }

func (k *Kernel) limit(attribute string, extents ...int) {
	if len(extents) == 0 || len(extents) > 3 || slices.Min(extents) < 1 {
		k.failf("a launch limit takes one to three numbers above 0, not %v", extents)
	}
	if k.module.ok() {
		words := make([]string, len(extents))
		for i, extent := range extents {
			words[i] = strconv.Itoa(extent)
		}
		k.global.AddAttrs(ir.FuncSlot, ir.StringAttr(attribute, strings.Join(words, ",")))
	}
}

// FastMath lets the floating-point operations that are added from now on be fused, reordered
// and approximated, and assume that they meet no NaN or infinity.
func (k *Kernel) FastMath() { k.b.FastMath = ir.FastMath }

// Axis is a dimension of a launch.
type Axis uint8

// The axes.
const (
	X Axis = iota
	Y
	Z
)

// ThreadIndex returns the thread's place in its block.
func (k *Kernel) ThreadIndex(a Axis) Value[int32] { return k.special("tid", a) }

// BlockIndex returns the block's place in the grid.
func (k *Kernel) BlockIndex(a Axis) Value[int32] { return k.special("ctaid", a) }

// BlockSize returns the threads in a block.
func (k *Kernel) BlockSize(a Axis) Value[int32] { return k.special("ntid", a) }

// GridSize returns the blocks in the grid.
func (k *Kernel) GridSize(a Axis) Value[int32] { return k.special("nctaid", a) }

// GlobalIndex returns the thread's place in the grid.
func (k *Kernel) GlobalIndex(a Axis) Value[int32] {
	return k.BlockIndex(a).Mul(k.BlockSize(a)).Add(k.ThreadIndex(a))
}

func (k *Kernel) special(register string, a Axis) Value[int32] {
	if a > Z {
		k.failf("there is no axis %d", a)
	}
	return Value[int32]{k.emit(func(b *ir.Builder) ir.Value {
		return callNVVM(b, fmt.Sprintf("read.ptx.sreg.%s.%c", register, 'x'+a), ir.I32)
	})}
}

// Barrier waits for all threads of the block, and makes their earlier writes visible to each
// other. Every thread of the block must reach it.
func (k *Kernel) Barrier() {
	k.emit(func(b *ir.Builder) ir.Value {
		return callNVVM(b, "barrier.cta.sync.aligned.all", ir.Void, b.F.Int(ir.I32, 0))
	})
}

// Int returns a constant of the type of the thread indices.
func (k *Kernel) Int(x int32) Value[int32] { return Const(k, x) }

func callNVVM(b *ir.Builder, name string, result ir.Type, args ...ir.Value) ir.Value {
	params := make([]ir.Type, len(args))
	for i, arg := range args {
		params[i] = b.F.Type(arg)
	}
	return b.Call(b.F.Module().Declare("llvm.nvvm."+name, b.F.FuncType(result, params, false)), args...)
}
