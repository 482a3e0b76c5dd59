package kernel

import (
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// redeclare makes a call to an overloaded intrinsic name the overload that its arguments now have.
func redeclare(f *ir.Func, call ir.Value) {
	args := f.CallArgs(call)
	params := make([]ir.Type, len(args))
	for i, arg := range args {
		params[i] = f.Type(arg)
	}
	signature := f.FuncType(f.Type(call), params, false)
	var callee *ir.Global
	if in := nvvm.Called(f, call); in == nil {
		callee = f.Module().DeclareIntrinsic(f.Intrinsic(call), signature)
	} else {
		callee = declareOverload(f.Module(), withPointers(f.Context, in.Name, f.CalledFunction(call).Name(), params), signature)
	}
	f.Edit(call).Elem = signature
	f.SetArg(call, len(f.Args(call))-1, callee.Addr())
}

// declareOverload declares a target's intrinsic, even if the input has given the name to another of its overloads.
func declareOverload(m *ir.Module, name string, signature ir.Type) *ir.Global {
	for m.Declare(name, signature).ValueType != signature {
		name += ".p0"
	}
	return m.Lookup(name)
}

// withPointers returns the name of an overload of stem, with the suffixes for its pointers replaced.
func withPointers(c *ir.Context, stem, overload string, params []ir.Type) string {
	name := []byte(stem)
	for suffix := range strings.SplitSeq(strings.TrimPrefix(overload, stem), ".") {
		if suffix != "" && suffix[0] != 'p' {
			name = append(append(name, '.'), suffix...)
		}
	}
	for _, t := range params {
		if c.Kind(t) == ir.PtrKind {
			name = c.AppendMangled(append(name, '.'), t)
		}
	}
	return string(name)
}
