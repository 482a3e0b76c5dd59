package link

import (
	"strings"

	"github.com/llptx/llptx/ir"
)

// routine describes the library function that does one lane of an operation.
type routine struct {
	// name is the function's name in the C library or the compiler's runtime.
	name string
	// math is its name in libdevice and AMD's ocml, without prefix or suffix, if they have it.
	math   string
	result ir.Type
	params []ir.Type // without the pointers for results
	outs   []ir.Type // the results that it stores through pointers, after the one that it returns
	signed bool      // how integers are extended
	need   need
}

// need says what happens to an operation when there is no function for it.
type need uint8

const (
	fallback need = iota // the back end expands it well, so only a library that the user gave is searched
	optional             // the back end expands it
	required             // it is an error
)

// lateOperations returns the instructions of f that a library function may stand in for.
func lateOperations(f *ir.Func) []ir.Value {
	var late []ir.Value
	isWide := func(t ir.Type) bool { return t > ir.I64 && t != ir.Float && f.Bits(f.Scalar(t)) > 64 }
	for v := range f.Insts() {
		switch op := f.Op(v); {
		case op == ir.FRem,
			op == ir.Call && mathName(mathIntrinsic(f, v)) != "",
			(op.IsDivision() || ir.FAdd <= op && op <= ir.FDiv) && isWide(f.Type(v)),
			ir.FPTrunc <= op && op <= ir.SIToFP && (isWide(f.Type(v)) || isWide(f.Type(f.Arg(v, 0)))):
			late = append(late, v)
		}
	}
	return late
}

// mathIntrinsic returns the intrinsic that v calls, or whose constrained form it calls.
func mathIntrinsic(f *ir.Func, v ir.Value) ir.Intrinsic {
	id := f.Intrinsic(v)
	if id == ir.Constrained {
		return f.Unconstrain(v).Intrinsic
	}
	return id
}

// mathName returns the C name of the function of doubles that a math intrinsic is.
func mathName(id ir.Intrinsic) string {
	if id < ir.LdExp || id > ir.PowI {
		return ""
	}
	return strings.TrimPrefix(id.String(), "llvm.")
}

// routineFor describes the function for one of [lateOperations], or reports that none could serve.
func routineFor(f *ir.Func, v ir.Value) (routine, bool) {
	op, to, from := f.Op(v), f.Scalar(f.Type(v)), f.Scalar(f.Type(f.Arg(v, 0)))
	switch op {
	case ir.Call:
		return mathRoutine(f, v)
	case ir.FRem:
		t := promoted(to)
		return routine{name: "fmod" + cSuffix(t), math: "fmod", result: t, params: []ir.Type{t, t}}, f.Bits(t) <= 64
	}
	to, from = runtimeType(f, to), runtimeType(f, from)
	if to == ir.NoType || from == ir.NoType {
		return routine{}, false
	}
	r := routine{result: to, params: []ir.Type{from}, signed: op == ir.SDiv || op == ir.SRem || op == ir.SIToFP}
	if op.IsBinary() {
		r.name, r.params = runtimeStem(op)+modeName(to)+"3", append(r.params, from)
	} else {
		r.name = runtimeStem(op) + modeName(from) + modeName(to)
	}
	if op == ir.FPExt || op == ir.FPTrunc {
		r.name += "2"
	}
	return r, true
}

func mathRoutine(f *ir.Func, call ir.Value) (routine, bool) {
	id, args := mathIntrinsic(f, call), f.CallArgs(call)
	t := promoted(f.Scalar(f.Type(args[0])))
	r := routine{
		name: mathName(id) + cSuffix(t), math: mathName(id), result: t, params: []ir.Type{t}, signed: true, need: required,
	}
	switch id {
	case ir.ATan2, ir.Pow:
		r.params = append(r.params, t)
	case ir.PowI:
		r.name, r.params, r.need = "__powi"+modeName(t)+"2", append(r.params, ir.I32), optional
		if args[1].IsConst() {
			return r, false // a few multiplications
		}
	case ir.LdExp:
		r.params, r.need = append(r.params, ir.I32), optional
	case ir.FrExp:
		r.outs, r.need = []ir.Type{ir.I32}, optional
	case ir.ModF:
		r.outs, r.need = []ir.Type{t}, optional
	case ir.SinCos, ir.SinCosPi:
		r.result, r.outs = ir.Void, []ir.Type{t, t}
	}
	return r, f.Bits(t) <= 64
}

// promoted returns the type in which a library computes with a floating-point type.
func promoted(t ir.Type) ir.Type {
	if t == ir.Half || t == ir.BFloat {
		return ir.Float
	}
	return t
}

func cSuffix(t ir.Type) string {
	if t == ir.Float {
		return "f"
	}
	return ""
}

// runtimeType returns the narrowest type of the compiler's runtime that holds t, or NoType.
func runtimeType(f *ir.Func, t ir.Type) ir.Type {
	if f.Kind(t) == ir.IntKind {
		for _, holder := range [...]ir.Type{ir.I32, ir.I64, ir.I128} {
			if f.Bits(t) <= f.Bits(holder) {
				return holder
			}
		}
	}
	if modeName(t) == "" {
		return ir.NoType
	}
	return t
}

// modeName returns how the names of the compiler's runtime spell a type.
func modeName(t ir.Type) string {
	if t > ir.FP128 {
		return ""
	}
	return [...]string{
		ir.I32: "si", ir.I64: "di", ir.I128: "ti",
		ir.Half: "hf", ir.BFloat: "bf", ir.Float: "sf", ir.Double: "df", ir.FP128: "tf",
	}[t]
}

func runtimeStem(op ir.Op) string {
	return [...]string{
		ir.UDiv: "__udiv", ir.SDiv: "__div", ir.URem: "__umod", ir.SRem: "__mod",
		ir.FAdd: "__add", ir.FSub: "__sub", ir.FMul: "__mul", ir.FDiv: "__div",
		ir.FPTrunc: "__trunc", ir.FPExt: "__extend",
		ir.FPToUI: "__fixuns", ir.FPToSI: "__fix", ir.UIToFP: "__floatun", ir.SIToFP: "__float",
	}[op]
}
