package build

import "github.com/llptx/llptx/ir"

// sharedSpace is the address space of a block's shared memory.
const sharedSpace ir.AddrSpace = 3

// Array is numbers in memory. Nothing checks an index on a GPU; the CPU executor does.
type Array[T Number] struct{ operand }

// Index is a [Value] of any integer type.
type Index interface{ index() (operand, numberType) }

func (x Value[T]) index() (operand, numberType) { return x.operand, typeOf[T]() }

// Buffer adds a parameter that points to an array in global memory.
func Buffer[T Number](k *Kernel, name string) Array[T] { return Array[T]{k.param(name, ir.Ptr)} }

// DistinctBuffer is [Buffer] with the promise that, if the kernel writes to the array, it
// reaches it through no other parameter. That lets loads be reordered, merged and cached.
func DistinctBuffer[T Number](k *Kernel, name string) Array[T] {
	a := Buffer[T](k, name)
	if k.module.ok() {
		k.global.AddAttrs(ir.ParamSlot(len(k.params)-1), ir.Attr{Kind: ir.AttrNoAlias})
	}
	return a
}

// Shared returns n numbers that the threads of a block share. They start undefined.
func Shared[T Number](k *Kernel, n int) Array[T] {
	k.checkLength(n)
	return Array[T]{k.everywhere(func(b *ir.Builder) ir.Value {
		g := k.sharedVariable(b.F.ArrayType(typeOf[T]().ir, n))
		g.Linkage, g.Init = ir.Internal, b.F.Undef(g.ValueType)
		return g.Addr()
	})}
}

// DynamicShared returns the shared memory whose size the launch gives. All calls return the same memory.
func DynamicShared[T Number](k *Kernel) Array[T] {
	return Array[T]{k.everywhere(func(b *ir.Builder) ir.Value {
		if k.dynamicShared == nil {
			k.dynamicShared = k.sharedVariable(b.F.ArrayType(ir.I8, 0))
		}
		return k.dynamicShared.Addr()
	})}
}

func (k *Kernel) sharedVariable(t ir.Type) *ir.Global {
	const widestAccess = 16
	g := k.module.ir.NewGlobal(ir.Variable, k.name+"$shared", t, sharedSpace)
	g.Align = ir.AlignTo(widestAccess)
	return g
}

// Local returns n numbers of the thread's own. They start undefined.
func Local[T Number](k *Kernel, n int) Array[T] {
	k.checkLength(n)
	return Array[T]{k.everywhere(func(b *ir.Builder) ir.Value {
		f := b.F
		top := f.AtEnd(f.Entry())
		if first := f.First(f.Entry()); first != ir.NoValue {
			top.MoveBefore(first)
		}
		return top.Alloca(f.ArrayType(typeOf[T]().ir, n), ir.NoAlign)
	})}
}

func (k *Kernel) checkLength(n int) {
	if n < 1 || n > 1<<30 {
		k.failf("an array cannot have %d elements", n)
	}
}

// Slice returns the part of the array from element i on.
func (a Array[T]) Slice(i Index) Array[T] {
	var at operand
	var t numberType
	if i != nil {
		at, t = i.index()
	}
	if at.scope != nil && t.class == floating {
		at.scope.kernel.failf("an index is a float; Convert it to an integer")
	}
	return Array[T]{emit(func(b *ir.Builder) ir.Value {
		return b.GEP(0, typeOf[T]().ir, a.ir, convert(b, at.ir, t, typeOf[int64]()))
	}, a.operand, at)}
}

// Load returns element i.
func (a Array[T]) Load(i Index) Value[T] { return Var[T](a.Slice(i)).Get() }

// Store sets element i.
func (a Array[T]) Store(i Index, x Value[T]) { Var[T](a.Slice(i)).Set(x) }

// AtomicAdd adds x to element i in one indivisible step, and returns what the element was.
func (a Array[T]) AtomicAdd(i Index, x Value[T]) Value[T] {
	return a.atomic(formFor[T](ir.RMWAdd, ir.RMWAdd, ir.RMWFAdd), i, x)
}

// AtomicMin is like [Array.AtomicAdd], and keeps the lesser number.
func (a Array[T]) AtomicMin(i Index, x Value[T]) Value[T] {
	return a.atomic(formFor[T](ir.RMWMin, ir.RMWUMin, ir.RMWFMin), i, x)
}

// AtomicMax is like [Array.AtomicAdd], and keeps the greater number.
func (a Array[T]) AtomicMax(i Index, x Value[T]) Value[T] {
	return a.atomic(formFor[T](ir.RMWMax, ir.RMWUMax, ir.RMWFMax), i, x)
}

func (a Array[T]) atomic(op ir.RMWOp, i Index, x Value[T]) Value[T] {
	element, t := a.Slice(i), typeOf[T]().ir
	return Value[T]{emit(func(b *ir.Builder) ir.Value {
		in := ir.Inst{Op: ir.AtomicRMW, RMW: op, Type: t, Align: b.F.AlignOf(t), Order: ir.Monotonic, Scope: ir.ScopeDevice}
		return b.Emit(in, element.ir, x.ir)
	}, element.operand, x.operand)}
}

// Var is a variable of each thread. It carries values out of branches and round loops, and
// ends up in a register.
type Var[T Number] struct{ operand }

// NewVar returns a variable that holds a first value.
func NewVar[T Number](k *Kernel, first Value[T]) Var[T] {
	v := Var[T](Local[T](k, 1))
	v.Set(first)
	return v
}

// Get returns what the variable holds.
func (v Var[T]) Get() Value[T] {
	return Value[T]{emit(func(b *ir.Builder) ir.Value { return b.Load(typeOf[T]().ir, v.ir, ir.NoAlign) }, v.operand)}
}

// Set changes what the variable holds.
func (v Var[T]) Set(x Value[T]) {
	emit(func(b *ir.Builder) ir.Value { return b.Store(x.ir, v.ir, ir.NoAlign) }, v.operand, x.operand)
}
