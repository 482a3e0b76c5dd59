package lower

import "github.com/llptx/llptx/ir"

// MoveBefore makes the builder insert before v.
func (b *Builder) MoveBefore(v ir.Value) {
	b.at = v
	b.Builder.MoveBefore(v)
}

// If runs the code that then writes only if condition holds, and returns its result, or else
// otherwise. Both are NoValue if there is no result.
func (b *Builder) If(condition, otherwise ir.Value, then func() ir.Value) ir.Value {
	return b.IfElse(condition, then, func() ir.Value { return otherwise })
}

// IfElse runs the code that one of two functions writes, and returns its result.
func (b *Builder) IfElse(condition ir.Value, then, otherwise func() ir.Value) ir.Value {
	switch condition {
	case ir.True:
		return then()
	case ir.False:
		return otherwise()
	}
	f, resume := b.F, b.at
	head, join := b.split()
	second := f.NewBlockAfter(head)
	first := f.NewBlockAfter(head)
	branch := b.CondBr(condition, first, second)

	arm := func(block ir.Block, write func() ir.Value) (result ir.Value, end ir.Block) {
		b.MoveToEnd(block)
		exit := b.Br(join)
		b.MoveBefore(exit)
		return write(), f.BlockOf(exit)
	}
	x, firstEnd := arm(first, then)
	y, secondEnd := arm(second, otherwise)
	if secondEnd == second && f.First(second) == f.Last(second) {
		f.SetTarget(branch, 1, join)
		f.RemoveBlock(second)
		secondEnd = head
	}
	b.MoveBefore(resume)
	if x == ir.NoValue {
		return ir.NoValue
	}
	phi := b.Phi(f.Type(x))
	f.AddCase(phi, x, firstEnd)
	f.AddCase(phi, y, secondEnd)
	return phi
}

// Bypass runs the code that instead writes in the place of v, whenever condition holds. It returns
// v, which stays for the other case and is not rewritten again.
func (b *Builder) Bypass(v, condition ir.Value, instead func() ir.Value) ir.Value {
	f := b.F
	next := f.Next(v)
	for isFixedSlot(f, next) { // it may have to stay in this block
		next = f.Next(next)
	}
	b.MoveBefore(next)
	result := b.IfElse(condition, instead, func() ir.Value {
		f.InsertBefore(b.at, v)
		return f.Poison(f.Type(v))
	})
	f.ReplaceUses(v, result)
	f.SetArg(result, 1, v)
	return v
}

// Loop runs the code that body writes at least once, and again while the condition that it
// returns holds. Each of vars holds its first value on entry. The body reads and assigns
// them like variables, and afterwards they hold their last values.
func (b *Builder) Loop(body func() (again ir.Value), vars ...*ir.Value) { b.loop(body, vars) }

// RolledLoop is [Builder.Loop] for a loop that is short, rarely long or already unrolled, and
// that ptxas would unroll many times.
func (b *Builder) RolledLoop(body func() (again ir.Value), vars ...*ir.Value) {
	b.F.Attach(b.loop(body, vars), ir.AttachLoop, b.F.WithoutUnrolling(ir.NoMD))
}

// loop returns the branch back.
func (b *Builder) loop(body func() (again ir.Value), vars []*ir.Value) (latch ir.Value) {
	f, resume := b.F, b.at
	head, exit := b.split()
	header := f.NewBlockAfter(head)
	b.Br(header)

	b.MoveToEnd(header)
	phis := make([]ir.Value, len(vars))
	for i, v := range vars {
		phis[i] = b.Phi(f.Type(*v))
		f.AddCase(phis[i], *v, head)
		*v = phis[i]
	}
	latch = b.CondBr(ir.True, header, exit)
	b.MoveBefore(latch)
	f.SetArg(latch, 0, body())
	for i, v := range vars {
		f.AddCase(phis[i], *v, f.BlockOf(latch))
	}
	b.MoveBefore(resume)
	return latch
}

// split cuts the block at the builder's place, and leaves the builder at the open end of head.
func (b *Builder) split() (head, tail ir.Block) {
	f := b.F
	head = f.BlockOf(b.at)
	tail = f.SplitBefore(b.at)
	if head == f.Entry() { // a slot anywhere else would be allocated at run time
		first := f.First(head) // before this, no later split moves them again
		for v := range f.InstsIn(tail) {
			if isFixedSlot(f, v) && first != ir.NoValue {
				f.InsertBefore(first, v)
			} else if isFixedSlot(f, v) {
				f.Append(head, v)
			}
		}
	}
	b.MoveToEnd(head)
	return head, tail
}

func isFixedSlot(f *ir.Func, v ir.Value) bool { return f.Op(v) == ir.Alloca && f.Arg(v, 0).IsConst() }
