// Package fold evaluates instructions whose operands are constants. Results are exact, and
// the same on every host. Flags are ignored: an overflow under nsw gives the wrapped value,
// which refines the poison that it may be.
package fold

import (
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// maxMembers bounds the vectors and aggregates that folding builds, since each is copied whole.
const maxMembers = 256

// Folder folds constants for one function. Its methods return NoValue for what they cannot fold.
type Folder struct {
	*ir.Context
	owner  *ir.Global
	config *nvvm.Config
}

// For returns the folder for the instructions of f.
func For(f *ir.Func, config *nvvm.Config) Folder { return Folder{f.Context, f.Owner, config} }

// Flushes reports whether the function's operations on float flush subnormals to zero.
func (fd Folder) Flushes() bool {
	return fd.config.FTZ || fd.owner.FloatSubnormals() == ir.FlushedSubnormals
}

// Inst returns the constant that a computation, a call or a load gives. The operands of a
// call end in its callee.
func (fd Folder) Inst(in *ir.Inst, args []ir.Value) ir.Value {
	for _, arg := range args {
		if !arg.IsConst() {
			return ir.NoValue
		}
	}
	switch in.Op {
	case ir.Call:
		return fd.call(in.Type, args[len(args)-1], args[:len(args)-1])
	case ir.Load:
		if in.Flags.Has(ir.Volatile) || in.Order > ir.Monotonic {
			return ir.NoValue
		}
		return fd.Load(in.Type, args[0])
	case ir.GEP:
		return fd.gep(in, args[0], args[1:])
	case ir.BitCast:
		return bitCast(fd.Context, args[0], in.Type)
	case ir.Freeze:
		return fd.freeze(args[0])
	case ir.ExtractElement, ir.ExtractValue:
		return fd.extract(in.Type, args[0], args[1:])
	case ir.InsertElement, ir.InsertValue:
		return fd.insert(args[0], args[1], args[2:])
	case ir.ShuffleVector:
		return fd.shuffle(in.Type, args[0], args[1], args[2])
	}
	switch {
	case !in.Op.IsComputation():
		return ir.NoValue
	case fd.Kind(in.Type) == ir.VectorKind:
		return fd.eachLane(in.Type, args, func(t ir.Type, lane []ir.Value) ir.Value { return fd.scalar(in.Op, in.Pred, t, lane) })
	}
	return fd.scalar(in.Op, in.Pred, in.Type, args)
}

// Binary folds the arithmetic instruction op.
func (fd Folder) Binary(op ir.Op, x, y ir.Value) ir.Value {
	return fd.Inst(&ir.Inst{Op: op, Type: fd.Type(x)}, []ir.Value{x, y})
}

// Cast folds the conversion op.
func (fd Folder) Cast(op ir.Op, x ir.Value, to ir.Type) ir.Value {
	return fd.Inst(&ir.Inst{Op: op, Type: to}, []ir.Value{x})
}

func (fd Folder) scalar(op ir.Op, pred ir.Predicate, t ir.Type, args []ir.Value) ir.Value {
	if op == ir.Select {
		if args[0] == ir.True {
			return args[1]
		} else if args[0] == ir.False || fd.IsUndef(args[0]) {
			return args[2]
		}
		return ir.NoValue
	}
	x, y := args[0], args[len(args)-1]
	if fd.IsUndef(x) || fd.IsUndef(y) {
		if fd.Op(x) == ir.Poison || fd.Op(y) == ir.Poison {
			return fd.Poison(t)
		}
		if KeepsUndef(op) {
			return fd.Undef(t)
		}
		x, y = fd.freeze(x), fd.freeze(y)
	}
	switch {
	case op == ir.ICmp:
		return fd.Compare(pred, x, y)
	case op.IsCast():
		return fd.cast(op, x, t)
	case op <= ir.Xor:
		return fd.integer(op, t, x, y)
	}
	return fd.float(op, pred, x, y)
}

// KeepsUndef reports whether op can give any result when an operand is undef.
func KeepsUndef(op ir.Op) bool {
	switch op {
	case ir.Add, ir.Sub, ir.Xor, ir.Trunc, ir.BitCast, ir.IntToPtr, ir.AddrSpaceCast, ir.FNeg:
		return true
	}
	return false
}

// eachLane builds a vector from the lanes of the arguments. A scalar argument serves every lane.
func (fd Folder) eachLane(t ir.Type, args []ir.Value, fold func(ir.Type, []ir.Value) ir.Value) ir.Value {
	lane := make([]ir.Value, len(args))
	return build(fd.Context, t, func(i int) ir.Value {
		for j, arg := range args {
			lane[j] = arg
			if fd.Kind(fd.Type(arg)) == ir.VectorKind {
				lane[j] = fd.ConstMember(arg, i)
			}
		}
		if slices.Contains(lane, ir.NoValue) {
			return ir.NoValue
		}
		return fold(fd.Elem(t), lane)
	})
}

// build makes a vector or aggregate, unless it is large or a member is NoValue.
func build(c *ir.Context, t ir.Type, member func(i int) ir.Value) ir.Value {
	if c.Len(t) > maxMembers {
		return ir.NoValue
	}
	members := make([]ir.Value, c.Len(t))
	for i := range members {
		if members[i] = member(i); members[i] == ir.NoValue {
			return ir.NoValue
		}
	}
	return c.Aggregate(t, members)
}

// freeze picks zero for whatever is undefined.
func (fd Folder) freeze(x ir.Value) ir.Value {
	switch fd.Op(x) {
	case ir.Undef, ir.Poison:
		return fd.Zero(fd.Type(x))
	case ir.ConstAggregate:
		return build(fd.Context, fd.Type(x), func(i int) ir.Value { return fd.freeze(fd.ConstMember(x, i)) })
	}
	return x
}

// index returns the member of t that an index picks, or -1 if it picks none.
func (fd Folder) index(t ir.Type, index ir.Value) (int, bool) {
	if i, ok := fd.UintValue(index); ok && i < uint64(fd.Len(t)) {
		return int(i), true
	}
	return -1, fd.IsUndef(index) || fd.Op(index) == ir.ConstInt
}

func (fd Folder) extract(t ir.Type, whole ir.Value, path []ir.Value) ir.Value {
	for _, index := range path {
		i, ok := fd.index(fd.Type(whole), index)
		if ok && i < 0 {
			return fd.Poison(t)
		}
		if whole = fd.ConstMember(whole, i); whole == ir.NoValue {
			break
		}
	}
	return whole
}

func (fd Folder) insert(whole, member ir.Value, path []ir.Value) ir.Value {
	if len(path) == 0 {
		return member
	}
	t := fd.Type(whole)
	at, ok := fd.index(t, path[0])
	switch {
	case !ok:
		return ir.NoValue
	case at < 0:
		return fd.Poison(t)
	}
	return build(fd.Context, t, func(i int) ir.Value {
		old := fd.ConstMember(whole, i)
		if i != at || old == ir.NoValue {
			return old
		}
		return fd.insert(old, member, path[1:])
	})
}

func (fd Folder) shuffle(t ir.Type, x, y, mask ir.Value) ir.Value {
	return build(fd.Context, t, func(i int) ir.Value {
		from, lane := shuffleSource(fd.Context, x, y, mask, fd.Len(fd.Type(x)), i)
		if from == ir.NoValue {
			return fd.Poison(fd.Elem(t))
		}
		return fd.ConstMember(from, lane)
	})
}
