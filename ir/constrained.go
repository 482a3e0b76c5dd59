package ir

import "strings"

// Unconstrained is the operation that a call to llvm.experimental.constrained.* performs.
type Unconstrained struct {
	// Op is the instruction, which is Call for an intrinsic, and Removed for an unknown name.
	Op        Op
	Intrinsic Intrinsic
	// Pred is the predicate of an FCmp, which is FloatFalse if the call names none.
	Pred Predicate
	// Args is the operands, without the metadata that follows them.
	Args []Value
	// Rounding is the rounding mode, such as "round.upward", or "" if the call names none.
	Rounding string
}

// Unconstrain describes a call to a [Constrained] intrinsic.
func (f *Func) Unconstrain(call Value) Unconstrained {
	u := Unconstrained{Args: f.CallArgs(call)}
	for len(u.Args) > 0 && f.Op(u.Args[len(u.Args)-1]) == MetadataValue {
		text := f.MDText(f.WrappedMD(u.Args[len(u.Args)-1]))
		if strings.HasPrefix(text, "round.") {
			u.Rounding = text
		}
		for p := FloatOEQ; p < FloatTrue; p++ {
			if p.String() == text {
				u.Pred = p
			}
		}
		u.Args = u.Args[:len(u.Args)-1]
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(f.CalledFunction(call).Name(), Constrained.String()+"."), ".")
	for _, op := range [...]Op{FAdd, FSub, FMul, FDiv, FRem, FPTrunc, FPExt, FPToUI, FPToSI, UIToFP, SIToFP, FCmp} {
		if name == op.String() || op == FCmp && name == "fcmps" {
			u.Op = op
			return u
		}
	}
	if id := LookupIntrinsic(intrinsicPrefix + name); Sqrt <= id && id <= LLRInt || id == LdExp || Sin <= id && id <= PowI {
		u.Op, u.Intrinsic = Call, id
	}
	return u
}
