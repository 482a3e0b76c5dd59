package ipo

import "github.com/llptx/llptx/ir"

// adoptSignature gives a direct call the type of its callee, if the two differ only in what
// they call some bits, as when a runtime passes every argument of a callback as a pointer:
//
//	call void @g(ptr %x)        ; becomes a call with ptrtoint %x, if @g takes an i64
func adoptSignature(f *ir.Func, call ir.Value, callee *ir.Global) (changed bool) {
	in, params := *f.Inst(call), f.ParamTypes(callee.ValueType)
	if in.Elem == callee.ValueType || in.Type != f.Result(callee.ValueType) || f.IsVariadic(in.Elem) || f.IsVariadic(callee.ValueType) ||
		len(params)+1 != len(f.Args(call)) || f.Bundles(call) != nil || in.Flags.Has(ir.MustTail) {
		return false
	}
	for i, t := range params {
		from := f.Type(f.Arg(call, i))
		if from != t && (reinterpretation(f, from, t) == ir.Removed || f.CallHasAttr(call, ir.ParamSlot(i), ir.AttrByVal)) {
			return false
		}
	}
	build := f.Before(call)
	for i, t := range params {
		if arg := f.Arg(call, i); f.Type(arg) != t {
			f.SetArg(call, i, build.Cast(reinterpretation(f, f.Type(arg), t), arg, t))
			in.Attrs = f.WithAttrsAt(in.Attrs, ir.ParamSlot(i), 0)
		}
	}
	in.Elem = callee.ValueType
	*f.Edit(call) = in
	return true
}

// reinterpretation returns the cast between two scalar types that keeps every bit, or else Removed.
func reinterpretation(f *ir.Func, from, to ir.Type) ir.Op {
	isNumber := func(t ir.Type) bool { return f.Kind(t) == ir.IntKind || f.Kind(t) == ir.FloatKind }
	switch {
	case f.Bits(from) != f.Bits(to):
	case f.Kind(from) == ir.PtrKind && f.Kind(to) == ir.IntKind:
		return ir.PtrToInt
	case f.Kind(from) == ir.IntKind && f.Kind(to) == ir.PtrKind:
		return ir.IntToPtr
	case isNumber(from) && isNumber(to):
		return ir.BitCast
	}
	return ir.Removed
}
