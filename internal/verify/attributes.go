package verify

import (
	"math/bits"

	"github.com/llptx/llptx/ir"
)

// checkAttrs checks the attributes of a function or call, given its signature and the types
// of its parameters or arguments.
func (v *verifier) checkAttrs(list ir.AttrList, signature ir.Type, types []ir.Type) bool {
	if list == 0 || v.validAttrs.Get(list) == signature {
		return true
	}
	if !v.HasAttrList(list) {
		return v.failf("the attributes belong to another context")
	}
	sets, before := v.Slots(list), v.errors
	if len(sets) > int(ir.ParamSlot(len(types))) {
		return v.failf("there are attributes for %d parameters, but only %d parameters", len(sets)-int(ir.ParamSlot(0)), len(types))
	}
	result := v.Result(signature)
	for slot, set := range sets {
		attrs := v.AttrsOf(set)
		if len(attrs) > ir.MaxAttrs {
			return v.failf("there are more attributes in one place than the limit of %d", ir.MaxAttrs)
		}
		for i := range attrs {
			switch ir.Slot(slot) {
			case ir.FuncSlot:
				v.checkAttrValue(&attrs[i])
			case ir.ResultSlot:
				v.checkValueAttr(&attrs[i], result, result)
			default:
				v.checkValueAttr(&attrs[i], types[slot-int(ir.ParamSlot(0))], result)
			}
		}
	}
	if v.errors == before && !v.IsVariadic(signature) {
		v.validAttrs.Set(list, signature)
	}
	return v.errors == before
}

// checkValueAttr checks an attribute of a result or parameter of type t.
func (v *verifier) checkValueAttr(a *ir.Attr, t, result ir.Type) {
	if !v.checkAttrValue(a) {
		return
	}
	var fits bool
	switch a.Kind {
	case ir.AttrSignExt, ir.AttrZeroExt:
		fits = v.laneKind(t) == ir.IntKind
	case ir.AttrRange:
		fits = v.Type(a.Low) == v.Scalar(t)
	case ir.AttrReturned:
		fits = t == result || v.canCast(ir.BitCast, t, result)
	case ir.AttrAlign:
		fits = v.laneKind(t) == ir.PtrKind
	case ir.AttrNoAlias, ir.AttrNonNull, ir.AttrDereferenceable, ir.AttrDereferenceableOrNull, ir.AttrCaptures,
		ir.AttrReadNone, ir.AttrReadOnly, ir.AttrWriteOnly:
		fits = v.Kind(t) == ir.PtrKind
	default:
		fits = !a.Kind.TakesType() || v.Kind(t) == ir.PtrKind
	}
	if !fits {
		v.errorf("the attribute %s does not apply to %s", a.Kind, v.spell(t)).Help("remove it")
	}
}

// checkAttrValue checks what an attribute holds, wherever it stands.
func (v *verifier) checkAttrValue(a *ir.Attr) bool {
	switch {
	case a.Kind > ir.AttrString:
		return v.failf("an attribute is of no known kind")
	case a.Kind == ir.AttrElementType:
		return v.checkType(a.Type)
	case a.Kind == ir.AttrByVal:
		return v.checkObject("the object of byval", a.Type) &&
			(v.SizeOf(a.Type) <= ir.MaxByValSize || v.failf("the object of byval is larger than the limit of %d GiB", ir.MaxByValSize>>30))
	case a.Kind.TakesType():
		return v.checkObject("the object of "+a.Kind.String(), a.Type)
	case a.Kind == ir.AttrAlign || a.Kind == ir.AttrAlignStack:
		return isAlignment(a.Int) || v.failf("the attribute %s is %d, but must be a power of two up to 4 GiB", a.Kind, a.Int)
	case a.Kind == ir.AttrRange:
		return v.checkConst(a.Low) && v.checkConst(a.High) &&
			(v.Op(a.Low) == ir.ConstInt && v.Op(a.High) == ir.ConstInt && v.Type(a.Low) == v.Type(a.High) ||
				v.failf("the attribute range needs two integers of one type"))
	}
	return true
}

func isAlignment(bytes uint64) bool {
	return bits.OnesCount64(bytes) == 1 && bytes <= uint64(maxAlign.Bytes())
}
