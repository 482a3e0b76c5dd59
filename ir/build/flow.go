package build

import "github.com/llptx/llptx/ir"

// Cond is a truth value that each thread has when the kernel runs.
type Cond struct{ operand }

func (x Value[T]) compare(pred ir.Predicate, y Value[T]) Cond {
	return Cond{emit(func(b *ir.Builder) ir.Value { return b.Compare(pred, x.ir, y.ir) }, x.operand, y.operand)}
}

// Equal returns x == y.
func (x Value[T]) Equal(y Value[T]) Cond { return x.compare(formFor[T](ir.EQ, ir.EQ, ir.FloatOEQ), y) }

// NotEqual returns x != y.
func (x Value[T]) NotEqual(y Value[T]) Cond { return x.Equal(y).Not() }

// Less returns x < y.
func (x Value[T]) Less(y Value[T]) Cond { return x.compare(formFor[T](ir.SLT, ir.ULT, ir.FloatOLT), y) }

// LessEqual returns x <= y.
func (x Value[T]) LessEqual(y Value[T]) Cond {
	return x.compare(formFor[T](ir.SLE, ir.ULE, ir.FloatOLE), y)
}

// Greater returns x > y.
func (x Value[T]) Greater(y Value[T]) Cond { return y.Less(x) }

// GreaterEqual returns x >= y.
func (x Value[T]) GreaterEqual(y Value[T]) Cond { return y.LessEqual(x) }

// Not returns the opposite of c.
func (c Cond) Not() Cond {
	return Cond{emit(func(b *ir.Builder) ir.Value { return b.Not(c.ir) }, c.operand)}
}

// And returns whether both hold. Both have been evaluated.
func (c Cond) And(d Cond) Cond { return c.binary(ir.And, d) }

// Or returns whether either holds. Both have been evaluated.
func (c Cond) Or(d Cond) Cond { return c.binary(ir.Or, d) }

func (c Cond) binary(op ir.Op, d Cond) Cond {
	return Cond{emit(func(b *ir.Builder) ir.Value { return b.Binary(op, c.ir, d.ir) }, c.operand, d.operand)}
}

// Select returns one of two values, without a branch.
func Select[T Number](c Cond, ifTrue, ifFalse Value[T]) Value[T] {
	return Value[T]{emit(func(b *ir.Builder) ir.Value { return b.Select(c.ir, ifTrue.ir, ifFalse.ir) },
		c.operand, ifTrue.operand, ifFalse.operand)}
}

// If adds code that runs where c holds.
func (k *Kernel) If(c Cond, then func()) { k.IfElse(c, then, nil) }

// IfElse adds code for where c holds, and for where it does not.
func (k *Kernel) IfElse(c Cond, then, otherwise func()) {
	yes, no := k.branch(c)
	join := k.reserve()
	k.nest(yes, then, join)
	k.nest(no, otherwise, join)
	k.enter(join)
}

// While adds a loop that runs body for as long as what test returns holds.
func (k *Kernel) While(test func() Cond, body func()) {
	if test == nil {
		k.failf("While needs a test")
		return
	}
	head := k.reserve()
	k.jump(head)
	k.enter(head)
	more, done := k.branch(test())
	k.nest(more, body, head)
	k.enter(done)
}

// For adds a loop in which i goes from start, by a step above 0, for as long as it is below end.
// The last step must not take i past the greatest int32.
func (k *Kernel) For(start, end, step Value[int32], body func(i Value[int32])) {
	count(k, start, end, step, body)
}

// ForEach spreads the numbers from 0 to n-1 over the threads of the grid along x, whatever its size.
func (k *Kernel) ForEach(n Value[int32], body func(i Value[int32])) {
	wide := Convert[int64, int32] // so that no grid is too large, and no last step wraps
	threads := wide(k.BlockSize(X))
	first := wide(k.BlockIndex(X)).Mul(threads).Add(wide(k.ThreadIndex(X)))
	count(k, first, wide(n), wide(k.GridSize(X)).Mul(threads), body)
}

// count adds a loop whose counter has the type T.
func count[T int32 | int64](k *Kernel, start, end, step Value[T], body func(i Value[int32])) {
	if body == nil {
		k.failf("a loop needs a body")
		return
	}
	counter := NewVar(k, start)
	k.While(func() Cond { return counter.Get().Less(end) }, func() {
		i := counter.Get()
		body(Convert[int32](i))
		counter.Set(Value[T]{k.emit(func(b *ir.Builder) ir.Value {
			return b.Emit(ir.Inst{Op: ir.Add, Type: typeOf[T]().ir, Flags: ir.NoSignedWrap}, i.ir, step.ir)
		}, i.operand, step.operand)})
	})
}

// Return ends the thread.
func (k *Kernel) Return() {
	k.emit(func(b *ir.Builder) ir.Value { return b.Ret() })
	k.enter(k.reserve()) // for what follows, which never runs
}

// nest adds the code of a branch or loop, in a scope of its own.
func (k *Kernel) nest(start ir.Block, code func(), next ir.Block) {
	k.enter(start)
	k.scope = &scope{kernel: k, outer: k.scope}
	if code != nil {
		code()
	}
	k.scope.closed = true
	k.scope = k.scope.outer
	k.jump(next)
}

func (k *Kernel) reserve() ir.Block {
	if !k.module.ok() {
		return ir.NoBlock
	}
	return k.b.F.ReserveBlock()
}

func (k *Kernel) enter(block ir.Block) {
	if k.module.ok() {
		k.b.F.PlaceBlock(block, k.b.F.LastBlock())
		k.b.MoveToEnd(block)
	}
}

func (k *Kernel) jump(to ir.Block) { k.emit(func(b *ir.Builder) ir.Value { return b.Br(to) }) }

func (k *Kernel) branch(c Cond) (yes, no ir.Block) {
	yes, no = k.reserve(), k.reserve()
	k.emit(func(b *ir.Builder) ir.Value { return b.CondBr(c.ir, yes, no) }, c.operand)
	return yes, no
}
