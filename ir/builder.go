package ir

import "github.com/llptx/llptx/diag"

// Builder adds instructions at one point of a function. It neither folds nor checks:
// mistakes are reported by the verifier when the module is compiled.
type Builder struct {
	F *Func
	// Loc and Pos go on each new instruction.
	Loc MD
	Pos diag.Pos
	// FastMath goes on each new floating-point operation.
	FastMath Flags

	block  Block
	before Value
}

// AtEnd returns a builder that appends to a block.
func (f *Func) AtEnd(b Block) Builder { return Builder{F: f, block: b} }

// Before returns a builder that inserts before v, with the source position of v.
func (f *Func) Before(v Value) Builder {
	in := &f.insts[v]
	return Builder{F: f, Loc: in.Loc, Pos: in.Pos, before: v}
}

// MoveToEnd makes the builder append to a block.
func (b *Builder) MoveToEnd(block Block) { b.block, b.before = block, NoValue }

// MoveBefore makes the builder insert before v.
func (b *Builder) MoveBefore(v Value) { b.block, b.before = NoBlock, v }

// Block returns the block that the builder adds to.
func (b *Builder) Block() Block {
	if b.before != NoValue {
		return b.F.BlockOf(b.before)
	}
	return b.block
}

// Emit adds any instruction that has no targets.
func (b *Builder) Emit(in Inst, args ...Value) Value {
	in.Loc, in.Pos = b.Loc, b.Pos
	return b.place(b.F.New(in, args...))
}

func (b *Builder) emitBranching(op Op, t Type, args []Value, targets ...Block) Value {
	return b.place(b.F.NewBranching(Inst{Op: op, Type: t, Loc: b.Loc, Pos: b.Pos}, args, targets))
}

func (b *Builder) place(v Value) Value {
	if b.before != NoValue {
		b.F.InsertBefore(b.before, v)
	} else {
		b.F.Append(b.block, v)
	}
	return v
}

func (b *Builder) floatFlags(t Type) Flags {
	if b.FastMath != 0 && b.F.Kind(b.F.Scalar(t)) == FloatKind {
		return b.FastMath & FastMath
	}
	return 0
}

// Binary adds the arithmetic instruction op.
func (b *Builder) Binary(op Op, x, y Value) Value {
	t := b.F.Type(x)
	return b.Emit(Inst{Op: op, Type: t, Flags: b.floatFlags(t)}, x, y)
}

// BinaryInt adds an integer operation whose second operand is a constant.
func (b *Builder) BinaryInt(op Op, x Value, y int64) Value {
	return b.Binary(op, x, b.F.Int(b.F.Type(x), y))
}

// Not adds the bitwise complement of x.
func (b *Builder) Not(x Value) Value { return b.BinaryInt(Xor, x, -1) }

// FNeg adds a floating-point negation.
func (b *Builder) FNeg(x Value) Value {
	return b.Emit(Inst{Op: FNeg, Type: b.F.Type(x), Flags: b.FastMath & FastMath}, x)
}

// Freeze adds a freeze, which turns poison into some fixed value.
func (b *Builder) Freeze(x Value) Value { return b.Emit(Inst{Op: Freeze, Type: b.F.Type(x)}, x) }

// Compare adds an icmp or fcmp, as the predicate calls for.
func (b *Builder) Compare(pred Predicate, x, y Value) Value {
	t := b.F.Type(x)
	in := Inst{Op: ICmp, Pred: pred, Type: b.F.WithScalar(t, I1), Flags: b.floatFlags(t)}
	if pred.IsFloat() {
		in.Op = FCmp
	}
	return b.Emit(in, x, y)
}

// CompareInt adds an icmp with a constant.
func (b *Builder) CompareInt(pred Predicate, x Value, y int64) Value {
	return b.Compare(pred, x, b.F.Int(b.F.Type(x), y))
}

// Select adds a select.
func (b *Builder) Select(condition, ifTrue, ifFalse Value) Value {
	return b.Emit(Inst{Op: Select, Type: b.F.Type(ifTrue)}, condition, ifTrue, ifFalse)
}

// Cast adds the conversion op, unless x has the type already.
func (b *Builder) Cast(op Op, x Value, to Type) Value {
	if b.F.Type(x) == to {
		return x
	}
	return b.Emit(Inst{Op: op, Type: to}, x)
}

// Resize converts an integer to another width: by trunc, or by extend, which is ZExt or SExt.
func (b *Builder) Resize(extend Op, x Value, to Type) Value {
	if b.F.Bits(to) < b.F.Bits(b.F.Type(x)) {
		extend = Trunc
	}
	return b.Cast(extend, x, to)
}

// Alloca adds a stack slot for one t.
func (b *Builder) Alloca(t Type, align Align) Value {
	f := b.F
	return b.Emit(Inst{Op: Alloca, Type: f.PtrType(f.AllocaSpace()), Elem: t, Align: b.alignOr(align, t)}, f.Int(I32, 1))
}

func (b *Builder) alignOr(align Align, t Type) Align {
	if align == NoAlign {
		return b.F.AlignOf(t)
	}
	return align
}

// Load adds a load. NoAlign means the type's own alignment.
func (b *Builder) Load(t Type, ptr Value, align Align) Value {
	return b.Emit(Inst{Op: Load, Type: t, Align: b.alignOr(align, t)}, ptr)
}

// Store adds a store. NoAlign means the type's own alignment.
func (b *Builder) Store(value, ptr Value, align Align) Value {
	return b.Emit(Inst{Op: Store, Type: Void, Align: b.alignOr(align, b.F.Type(value))}, value, ptr)
}

// GEP adds a getelementptr with scalar indices.
func (b *Builder) GEP(flags Flags, elem Type, base Value, indices ...Value) Value {
	if flags.Has(InBounds) {
		flags |= NoUnsignedSignedWrap
	}
	args := append(append(make([]Value, 0, 8), base), indices...)
	return b.Emit(Inst{Op: GEP, Type: b.F.Type(base), Elem: elem, Flags: flags}, args...)
}

// Offset returns the address some bytes on from ptr, within the same object.
func (b *Builder) Offset(ptr Value, bytes int64) Value { return b.offset(InBounds, ptr, bytes) }

// WrappingOffset is [Builder.Offset] for addresses that need not be within an object.
func (b *Builder) WrappingOffset(ptr Value, bytes int64) Value { return b.offset(0, ptr, bytes) }

func (b *Builder) offset(flags Flags, ptr Value, bytes int64) Value {
	if bytes == 0 {
		return ptr
	}
	return b.GEP(flags, I8, ptr, b.F.Int(b.F.IndexType(b.F.Type(ptr)), bytes))
}

// Reinterpret returns the bits of a scalar or vector as another type of the same width, pointers included.
func (b *Builder) Reinterpret(v Value, to Type) Value {
	f, from := b.F, b.F.Type(v)
	integers := func(t Type) Type { return f.WithScalar(t, f.IntType(f.Bits(f.Scalar(t)))) }
	switch {
	case from == to:
		return v
	case f.Kind(f.Scalar(from)) == PtrKind:
		return b.Reinterpret(b.Cast(PtrToInt, v, integers(from)), to)
	case f.Kind(f.Scalar(to)) == PtrKind:
		return b.Cast(IntToPtr, b.Cast(BitCast, v, integers(to)), to)
	}
	return b.Cast(BitCast, v, to)
}

// Extract adds the extractelement or extractvalue that reads member i of a vector or aggregate.
func (b *Builder) Extract(whole Value, i int) Value {
	t, op := b.F.Type(whole), ExtractValue
	if b.F.Kind(t) == VectorKind {
		op = ExtractElement
	}
	return b.Emit(Inst{Op: op, Type: b.F.Member(t, i)}, whole, b.F.Int(I32, int64(i)))
}

// Insert adds the insertelement or insertvalue that replaces member i of a vector or aggregate.
func (b *Builder) Insert(whole, member Value, i int) Value {
	t, op := b.F.Type(whole), InsertValue
	if b.F.Kind(t) == VectorKind {
		op = InsertElement
	}
	return b.Emit(Inst{Op: op, Type: t}, whole, member, b.F.Int(I32, int64(i)))
}

// Call adds a direct call.
func (b *Builder) Call(callee *Global, args ...Value) Value {
	result := b.F.Result(callee.ValueType)
	in := Inst{Op: Call, Type: result, Elem: callee.ValueType, Conv: callee.Conv, Flags: b.floatFlags(result)}
	return b.Emit(in, append(append(make([]Value, 0, 8), args...), callee.Addr())...)
}

// Intrinsic adds a call to the overload of an intrinsic that has this result type and these arguments.
func (b *Builder) Intrinsic(id Intrinsic, result Type, args ...Value) Value {
	params := make([]Type, 0, 8)
	for _, arg := range args {
		params = append(params, b.F.Type(arg))
	}
	return b.Call(b.F.Module().DeclareIntrinsic(id, b.F.FuncType(result, params, false)), args...)
}

// Transfer adds a call to memcpy or memmove, or to memset with the byte in from. The alignments
// are those of its pointers, in order. Of the flags only Volatile counts.
func (b *Builder) Transfer(id Intrinsic, flags Flags, to, from Value, size int64, aligns ...Align) Value {
	f := b.F
	call := b.Intrinsic(id, Void, to, from, f.Int(I64, size), Bool(flags.Has(Volatile)))
	sets := make([]AttrSet, ParamSlot(0), ParamSlot(2))
	for _, align := range aligns {
		sets = append(sets, f.AttrSet(AlignAttr(align)))
	}
	f.Edit(call).Attrs = f.AttrList(sets...)
	return call
}

// Phi adds a phi that has no incoming values until [Func.AddCase].
func (b *Builder) Phi(t Type) Value { return b.emitBranching(Phi, t, nil) }

// Br adds an unconditional branch.
func (b *Builder) Br(to Block) Value { return b.emitBranching(Br, Void, nil, to) }

// CondBr adds a conditional branch.
func (b *Builder) CondBr(condition Value, ifTrue, ifFalse Block) Value {
	return b.emitBranching(CondBr, Void, []Value{condition}, ifTrue, ifFalse)
}

// Switch adds a switch that has no cases until [Func.AddCase].
func (b *Builder) Switch(condition Value, otherwise Block) Value {
	return b.emitBranching(Switch, Void, []Value{condition}, otherwise)
}

// Ret adds a return, with the function's result if it has one.
func (b *Builder) Ret(result ...Value) Value { return b.Emit(Inst{Op: Ret, Type: Void}, result...) }

// Unreachable adds the terminator that is never reached.
func (b *Builder) Unreachable() Value { return b.Emit(Inst{Op: Unreachable, Type: Void}) }
