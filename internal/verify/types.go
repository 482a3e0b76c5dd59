package verify

import "github.com/llptx/llptx/ir"

// The limits on input, which bound the recursion and the memory of later stages.
const (
	maxIntBits    = 1 << 23 // as in LLVM
	maxVectorLen  = 1 << 16
	maxVectorBits = 1 << 26
	maxDepth      = 10_000 // of types and of constants
	maxAlign      = ir.Align(33)
)

// checkType checks that t exists and is made of parts that it may hold.
func (v *verifier) checkType(t ir.Type) bool {
	return t-1 < ir.Token || v.validTypes.Has(t) || v.checkNewType(t)
}

func (v *verifier) checkNewType(t ir.Type) bool {
	switch {
	case t == ir.NoType:
		return v.failf("a type is missing")
	case !v.HasType(t):
		v.errorf("a type belongs to another context").Help("make all of a module from one ir.Context")
		return false
	case v.Depth(t) > maxDepth:
		return v.failf("a type is nested more than %d deep, which is the limit", maxDepth)
	}
	if !v.checkParts(t) {
		return false
	}
	v.validTypes.Add(t)
	return true
}

func (v *verifier) checkParts(t ir.Type) bool {
	switch v.Kind(t) {
	case ir.IntKind:
		if v.Bits(t) < 1 || v.Bits(t) > maxIntBits {
			return v.failf("an integer has %d bits, but must have from 1 to %d", v.Bits(t), maxIntBits)
		}
	case ir.VectorKind:
		return v.checkType(v.Elem(t)) && v.checkVector(t)
	case ir.ArrayKind:
		if v.Len(t) < 0 {
			return v.failf("an array has more than 2^63 elements")
		}
		return v.checkMember(v.Elem(t))
	case ir.StructKind:
		for _, field := range v.Fields(t) {
			if !v.checkMember(field) {
				return false
			}
		}
	case ir.FuncKind:
		return v.checkSignature(t)
	}
	return true
}

func (v *verifier) checkVector(t ir.Type) bool {
	if kind := v.Kind(v.Elem(t)); kind != ir.IntKind && kind != ir.FloatKind && kind != ir.PtrKind {
		v.errorf("a vector cannot hold %s", v.spell(v.Elem(t))).Help("vectors hold integers, floats or pointers; use an array")
		return false
	}
	if v.Len(t) < 1 || v.Len(t) > maxVectorLen || v.Bits(t) > maxVectorBits {
		v.errorf("the vector type %s is outside the limits of 1 to %d elements and %d bits", v.spell(t), maxVectorLen, maxVectorBits).
			Help("use an array in memory")
		return false
	}
	return true
}

func (v *verifier) checkMember(t ir.Type) bool {
	return v.checkType(t) && (v.isData(t) || v.failf("an array or struct cannot hold %s", v.spell(t)))
}

func (v *verifier) checkSignature(t ir.Type) bool {
	result := v.Result(t)
	if !v.checkType(result) {
		return false
	}
	if !v.isData(result) && result != ir.Void && result != ir.Token {
		return v.failf("a function cannot return %s", v.spell(result))
	}
	for _, param := range v.ParamTypes(t) {
		if !v.checkType(param) {
			return false
		}
		if !v.isData(param) && param != ir.Metadata && param != ir.Token {
			return v.failf("a parameter cannot have type %s", v.spell(param))
		}
	}
	return true
}

// isData reports whether t is a scalar, vector or aggregate.
func (v *verifier) isData(t ir.Type) bool {
	return t-1 < ir.Ptr || v.Kind(t)-1 < ir.StructKind
}

// laneKind returns the kind of a scalar, or of a vector's elements.
func (v *verifier) laneKind(t ir.Type) ir.Kind {
	if t-1 < ir.I128 {
		return ir.IntKind
	}
	return v.Kind(v.Scalar(t))
}

// lanes returns the length of a vector, and 0 for any other type.
func (v *verifier) lanes(t ir.Type) int {
	if t > ir.Token && v.Kind(t) == ir.VectorKind {
		return v.Len(t)
	}
	return 0
}

// checkSized checks a type that something in memory is to have.
func (v *verifier) checkSized(what string, t ir.Type) bool {
	if !v.checkType(t) {
		return false
	}
	if !v.IsSized(t) {
		v.errorf("%s has type %s, which has no size", what, v.spell(t)).Help("use a scalar, a vector, or an aggregate with a body")
		return false
	}
	return true
}
