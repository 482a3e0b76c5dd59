package lower

import (
	"slices"

	"github.com/llptx/llptx/ir"
)

// Member returns member i of a vector or aggregate.
func (b *Builder) Member(whole ir.Value, i int) ir.Value {
	if member := knownMember(b.F, whole, i); member != ir.NoValue {
		return member
	}
	return b.Extract(whole, i)
}

// knownMember returns member i of a constant, or of a value that has just been put together.
func knownMember(f *ir.Func, whole ir.Value, i int) ir.Value {
	const maxSteps = 16
	for range maxSteps {
		if whole.IsConst() {
			return f.ConstMember(whole, i)
		}
		if op := f.Op(whole); op != ir.InsertElement && op != ir.InsertValue || len(f.Args(whole)) != 3 || f.Arg(whole, 2).IsLocal() {
			break
		}
		index, ok := f.UintValue(f.Arg(whole, 2))
		if !ok {
			break
		}
		if index == uint64(i) {
			return f.Arg(whole, 1)
		}
		whole = f.Arg(whole, 0)
	}
	return ir.NoValue
}

// Lanes returns the elements of a vector.
func (b *Builder) Lanes(vector ir.Value) []ir.Value {
	lanes := make([]ir.Value, b.F.Len(b.F.Type(vector)))
	for i := range lanes {
		lanes[i] = b.Member(vector, i)
	}
	return lanes
}

// Gather returns the vector or aggregate of type t that has the given members.
func (b *Builder) Gather(t ir.Type, members []ir.Value) ir.Value {
	if !slices.ContainsFunc(members, ir.Value.IsLocal) {
		return b.F.Aggregate(t, members)
	}
	whole := b.F.Poison(t)
	for i, member := range members {
		whole = b.Insert(whole, member, i)
	}
	return whole
}

// Pair returns the struct {x, y}.
func (b *Builder) Pair(x, y ir.Value) ir.Value {
	return b.Gather(b.F.StructType(b.F.Type(x), b.F.Type(y)), []ir.Value{x, y})
}

// Splat returns the vector of n copies of x.
func (b *Builder) Splat(x ir.Value, n int) ir.Value {
	f := b.F
	t := f.VectorType(f.Type(x), n)
	if x.IsConst() {
		return f.Splat(t, x)
	}
	return b.Emit(ir.Inst{Op: ir.ShuffleVector, Type: t}, b.Insert(f.Poison(t), x, 0), f.Poison(t), f.Zero(f.VectorType(ir.I32, n)))
}

// Steps returns the vector <0, 1, 2, ...> of type t.
func (b *Builder) Steps(t ir.Type) ir.Value {
	steps := make([]ir.Value, b.F.Len(t))
	for i := range steps {
		steps[i] = b.F.Int(b.F.Elem(t), int64(i))
	}
	return b.F.Aggregate(t, steps)
}

// Scalarize is the rule that does an operation, or an elementwise intrinsic, one lane at a time.
func Scalarize(b *Builder, v ir.Value) ir.Value {
	f := b.F
	t := f.Type(v)
	if f.Kind(t) == ir.VectorKind {
		return b.Gather(t, b.eachLane(v, f.Elem(t), f.Len(t)))
	}
	first, second := f.Member(t, 0), f.Member(t, 1)
	pairs := b.eachLane(v, f.StructType(f.Elem(first), f.Elem(second)), f.Len(first))
	xs, ys := make([]ir.Value, len(pairs)), make([]ir.Value, len(pairs))
	for i, pair := range pairs {
		xs[i], ys[i] = b.Extract(pair, 0), b.Extract(pair, 1)
	}
	return b.Pair(b.Gather(first, xs), b.Gather(second, ys))
}

func (b *Builder) eachLane(v ir.Value, result ir.Type, n int) []ir.Value {
	f := b.F
	in, id, whole := *f.Inst(v), f.Intrinsic(v), f.Args(v)
	if in.Op == ir.Call {
		whole = f.CallArgs(v)
	}
	in.Type = result
	lanes, args := make([]ir.Value, n), slices.Clone(whole)
	for lane := range lanes {
		for i, arg := range whole {
			if f.Kind(f.Type(arg)) == ir.VectorKind {
				args[i] = b.Member(arg, lane)
			}
		}
		if in.Op == ir.Call {
			lanes[lane] = b.Intrinsic(id, result, args...)
			f.Edit(lanes[lane]).Flags = in.Flags
		} else {
			lanes[lane] = b.Emit(in, args...)
		}
	}
	return lanes
}
