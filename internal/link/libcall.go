package link

import (
	"math"
	"slices"

	"github.com/llptx/llptx/ir"
)

const libdeviceHelp = "pass --lib with the path of libdevice.10.bc, or set CUDA_HOME to a CUDA installation"

// callLibraries turns operations that the GPU has no instruction for into calls:
//
//	%y = call half @llvm.sin.f16(half %x)  ; becomes fpext, a call to @__nv_sinf, fptrunc
//	%q = udiv i128 %a, %b                  ; becomes a call to @__udivti3, if the link has it
//
// Doing so before the function's references are followed makes the library's code an
// ordinary part of the walk and of optimisation. It reports whether it changed f.
func (l *linker) callLibraries(f *ir.Func, late []ir.Value) bool {
	changed := false
	for _, v := range late {
		r, ok := routineFor(f, v)
		if !ok || l.hasInstruction(f, v, r) {
			continue
		}
		switch callee := l.findRoutine(f, r); {
		case callee != nil && l.checkSignature(f, v, callee, r):
			f.Replace(v, callRoutine(f, v, callee, r))
			changed = true
		case callee == nil && r.need == required && l.Final && !l.amdgpu && !l.diags.Failed():
			l.diags.Errorf(f.Pos(v), "%s has no accurate PTX instruction, and needs @%s from libdevice",
				f.CalledFunction(v).Name(), libdeviceName(r)).In(f.Owner.Name()).Help(libdeviceHelp)
		}
	}
	return changed
}

// hasInstruction reports whether v is a math intrinsic that PTX computes well enough.
func (l *linker) hasInstruction(f *ir.Func, v ir.Value, r routine) bool {
	if l.amdgpu || f.Op(v) != ir.Call || r.params[0] != ir.Float {
		return false
	}
	switch id := mathIntrinsic(f, v); id {
	case ir.Exp2: // libdevice's is the same instruction
		return true
	case ir.Sin, ir.Cos, ir.Tan, ir.TanH, ir.Exp, ir.Exp10, ir.Log, ir.Log2, ir.Log10:
		if unsafe, _ := f.Owner.StringAttr("unsafe-fp-math"); unsafe == "true" { // how older IR says afn
			f.Edit(v).Flags |= ir.ApproxFunc
		}
		const firstWithTanh = 75
		return f.Flags(v).Has(ir.ApproxFunc) && (id != ir.TanH || l.target.SM == 0 || l.target.SM >= firstWithTanh)
	}
	return false
}

func libdeviceName(r routine) string { return libdevicePrefix + r.math + cSuffix(r.params[0]) }

// findRoutine returns the function that serves r for f, or nil. A function never serves itself.
func (l *linker) findRoutine(f *ir.Func, r routine) *ir.Global {
	g := l.libFun(r.name)
	if g == nil && r.math != "" {
		g = l.vendorRoutine(l.unitOf(f.Owner), r)
	}
	if g == f.Owner {
		return nil
	}
	return g
}

// vendorRoutine returns the function of libdevice or ocml for r, or a stand-in that u defines.
func (l *linker) vendorRoutine(u *unit, r routine) *ir.Global {
	name := libdeviceName(r)
	if l.amdgpu {
		if r.params[0] != ir.Double || r.need != required || r.outs != nil {
			return nil // LLVM's back end expands it
		}
		name = "__ocml_" + r.math + "_f64"
	}
	if g := l.lookup(u, name); g != nil && g.Linkage.IsLocal() {
		return g
	}
	if r.need == fallback {
		all := l.libraries
		defer func() { l.libraries = all }()
		l.libraries = slices.DeleteFunc(slices.Clone(all), func(u *unit) bool { return u.Role == DefaultLibrary })
	}
	return l.definition(name)
}

func (l *linker) checkSignature(f *ir.Func, v ir.Value, callee *ir.Global, r routine) bool {
	want := f.FuncType(r.result, slices.Concat(r.params, slices.Repeat([]ir.Type{ir.Ptr}, len(r.outs))), false)
	if callee.ValueType != want {
		l.diags.Errorf(f.Pos(v), "this needs @%s to have the type %s, but in %s it has the type %s",
			callee.Name(), f.TypeString(want), l.unitOf(callee).Name, f.TypeString(callee.ValueType)).In(f.Owner.Name()).
			Help("define it with that type")
	}
	return callee.ValueType == want
}

// callRoutine adds the calls that compute v, one for each lane, and returns their result.
func callRoutine(f *ir.Func, v ir.Value, callee *ir.Global, r routine) ir.Value {
	c := routineCall{Builder: f.Before(v), routine: r, callee: callee}
	if scope := f.Owner.Attached.Find(ir.AttachDebug); c.Loc == ir.NoMD && scope != ir.NoMD {
		// A call that can be inlined must have a location.
		c.Loc = f.NewMD(ir.MDNode{Kind: ir.DILocation, Fields: []ir.MDField{{Key: ir.KeyLine, IsInt: true}, {Key: ir.KeyScope, Ref: scope}}})
	}
	entry := f.Before(f.First(f.Entry()))
	for _, t := range r.outs {
		c.slots = append(c.slots, entry.Alloca(t, ir.NoAlign))
	}
	args, t := slices.Clone(f.Args(v)[:len(r.params)]), f.Type(v)
	if r.outs == nil {
		return c.compute(args, []ir.Type{t})[0]
	}
	whole := f.Poison(t)
	for i, part := range c.compute(args, f.Fields(t)) {
		whole = c.Insert(whole, part, i)
	}
	return whole
}

// routineCall builds the calls for one operation.
type routineCall struct {
	ir.Builder
	routine
	callee *ir.Global
	slots  []ir.Value // for routine.outs
}

// compute returns results of the given types, which are all scalars or all vectors.
func (c *routineCall) compute(args []ir.Value, types []ir.Type) []ir.Value {
	f := c.F
	if f.Kind(types[0]) != ir.VectorKind {
		return c.computeLane(args, types)
	}
	results := make([]ir.Value, len(types))
	for i, t := range types {
		results[i] = f.Poison(t)
	}
	for lane := range f.Len(types[0]) {
		laneArgs := slices.Clone(args)
		for i, arg := range args {
			if f.Kind(f.Type(arg)) == ir.VectorKind {
				laneArgs[i] = c.Extract(arg, lane)
			}
		}
		for i, result := range c.computeLane(laneArgs, types) {
			results[i] = c.Insert(results[i], result, lane)
		}
	}
	return results
}

func (c *routineCall) computeLane(args []ir.Value, types []ir.Type) []ir.Value {
	var passed, results []ir.Value
	for i, arg := range args {
		if c.params[i] == ir.I32 && c.F.Bits(c.F.Type(arg)) > 32 { // an exponent
			arg = c.saturate(arg)
		}
		passed = append(passed, c.convert(arg, c.params[i]))
	}
	for _, slot := range c.slots {
		passed = append(passed, c.Cast(ir.AddrSpaceCast, slot, ir.Ptr))
	}
	if call := c.Call(c.callee, passed...); c.result != ir.Void {
		results = append(results, call)
	}
	for i, slot := range c.slots {
		results = append(results, c.Load(c.outs[i], slot, ir.NoAlign))
	}
	for i, t := range types {
		results[i] = c.convert(results[i], c.F.Scalar(t))
	}
	return results
}

// saturate clamps an exponent to 32 bits, keeping its sign and whether it is odd.
func (c *routineCall) saturate(n ir.Value) ir.Value {
	t := c.F.Type(n)
	clamped := c.Intrinsic(ir.SMin, t, n, c.F.Int(t, math.MaxInt32-1))
	clamped = c.Intrinsic(ir.SMax, t, clamped, c.F.Int(t, math.MinInt32+2))
	return c.Binary(ir.Or, clamped, c.BinaryInt(ir.And, n, 1))
}

func (c *routineCall) convert(x ir.Value, to ir.Type) ir.Value {
	switch {
	case c.F.Kind(to) == ir.FloatKind && c.F.Bits(to) < c.F.Bits(c.F.Type(x)):
		return c.Cast(ir.FPTrunc, x, to)
	case c.F.Kind(to) == ir.FloatKind:
		return c.Cast(ir.FPExt, x, to)
	case c.signed:
		return c.Resize(ir.SExt, x, to)
	}
	return c.Resize(ir.ZExt, x, to)
}
