package verify

import "github.com/llptx/llptx/ir"

// maxAlign is [ir.MaxAlign] as an alignment.
const maxAlign = ir.Align(33)

// maxVectorBits keeps the width of a vector within what [ir.Context.Bits] can hold.
const maxVectorBits = 1 << 26

// checkType checks that t exists and is made of parts that it may hold.
func (v *verifier) checkType(t ir.Type) bool {
	return t-1 < ir.Token || v.validTypes.Has(t) || v.checkNewType(t)
}

// checkValueType is checkType for what an instruction, parameter or result holds, which later
// stages split into registers.
func (v *verifier) checkValueType(t ir.Type) bool {
	return t-1 < ir.Token || v.validValueTypes.Has(t) || v.checkNewValueType(t)
}

func (v *verifier) checkNewValueType(t ir.Type) bool {
	switch {
	case !v.checkType(t):
	case v.Kind(t) == ir.FuncKind || v.isData(t) && !v.IsSized(t):
		v.errorf("no value can have the type %s", v.spell(t)).Help("use a pointer to it")
	case v.Scalars(t) > ir.MaxValueScalars:
		v.errorf("a value of type %s has more than %d scalars, which is the limit", v.spell(t), ir.MaxValueScalars).
			Help("keep it in memory, and use llvm.memcpy or llvm.memset")
	default:
		v.validValueTypes.Add(t)
		return true
	}
	return false
}

func (v *verifier) checkNewType(t ir.Type) bool {
	switch {
	case t == ir.NoType:
		return v.failf("a type is missing")
	case !v.HasType(t):
		v.errorf("a type belongs to another context").Help("make all of a module from one ir.Context")
		return false
	case v.Depth(t) > ir.MaxNesting:
		v.errorf("a type is nested more than %d deep, which is the limit", ir.MaxNesting).Help("flatten the type")
		return false
	case v.Parts(t) > ir.MaxTypeParts:
		v.errorf("a type has more than %d parts, which is the limit", ir.MaxTypeParts).Help("use arrays for members that repeat")
		return false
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
		if v.Bits(t) < 1 || v.Bits(t) > ir.MaxIntBits {
			return v.failf("an integer has %d bits, but must have from 1 to %d", v.Bits(t), ir.MaxIntBits)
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
	if v.Len(t) < 1 || v.Len(t) > ir.MaxVectorLen || v.Bits(t) > maxVectorBits {
		v.errorf("the vector type %s is outside the limits of 1 to %d elements and %d bits", v.spell(t), ir.MaxVectorLen, maxVectorBits).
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
	if !v.checkValueType(result) {
		return false
	}
	if !v.isData(result) && result != ir.Void && result != ir.Token {
		return v.failf("a function cannot return %s", v.spell(result))
	}
	for _, param := range v.ParamTypes(t) {
		if !v.checkValueType(param) {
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

// checkObject checks the type of a variable, stack slot or by-value parameter.
func (v *verifier) checkObject(what string, t ir.Type) bool {
	if !v.checkSized(what, t) {
		return false
	}
	if v.SizeOf(t) > ir.MaxObjectSize {
		v.errorf("%s is larger than the limit of %d TiB", what, ir.MaxObjectSize>>40).Help("make it smaller")
		return false
	}
	return true
}
