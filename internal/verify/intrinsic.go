package verify

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// checkIntrinsicCall checks a call to an intrinsic, and with it the declaration: one that
// nothing calls does no harm.
func (v *verifier) checkIntrinsicCall(call ir.Value, g *ir.Global, args []ir.Value, types []ir.Type) bool {
	f, id := v.f, g.Intrinsic()
	if signature := f.Inst(call).Elem; signature != g.ValueType {
		v.errorf("%s is called as %s, but declared as %s", g.Name(), v.spell(signature), v.spell(g.ValueType)).Help("make the two agree")
		return false
	}
	if index := g.Addr().TableIndex(); !v.validCallees.Has(index) {
		if !v.checkIntrinsicType(g.Name(), id, g.ValueType) || !v.checkTargetDeclaration(g) {
			return false
		}
		v.validCallees.Add(index)
	}
	switch id {
	case ir.OtherIntrinsic:
		if in := nvvm.Of(g); in != nil {
			v.call = nvvm.Call{Func: f, Inst: call}
			if err := in.CheckImmediates(&v.call); err != nil {
				return v.failf("%v", err)
			}
		}
		return true
	case ir.Constrained:
		return v.checkConstrained(call, g.Name(), types)
	case ir.VAStart:
		return v.IsVariadic(f.Owner.ValueType) || v.failf("%s is called in a function that is not variadic", id)
	}
	for i, arg := range args {
		if op := v.Op(arg); op != ir.ConstInt && op != ir.ConstFloat && types[i] < ir.Ptr && id.IsImmediate(i) {
			v.errorf("argument %d of %s must be a constant", i+1, id).Help("pass a literal")
			return false
		}
	}
	return v.checkImmediates(id, f.Type(call), args, types)
}

func (v *verifier) checkTargetDeclaration(g *ir.Global) bool {
	err := nvvm.CheckDeclaration(g)
	if err != nil {
		v.errorf("%v", err).Help("docs/intrinsics.md lists the intrinsics and their types")
	}
	return err == nil
}

func (v *verifier) checkIntrinsicType(name string, id ir.Intrinsic, signature ir.Type) bool {
	if _, ok := v.IntrinsicName(id, signature); !ok || !v.shapesFit(id, signature) {
		v.errorf("%s cannot have the type %s", name, v.spell(signature)).Help("see %s in the LLVM Language Reference", id)
		return false
	}
	return true
}

// shapesFit checks what the table of signatures leaves open.
func (v *verifier) shapesFit(id ir.Intrinsic, signature ir.Type) bool {
	result, params := v.Result(signature), v.ParamTypes(signature)
	switch id {
	case ir.BSwap:
		return v.Bits(v.Scalar(result))%16 == 0
	case ir.SCmp, ir.UCmp:
		return v.Bits(v.Scalar(result)) >= 2 && v.lanes(result) == v.lanes(params[0])
	case ir.LRound, ir.LLRound, ir.LRInt, ir.LLRInt, ir.FPToSISat, ir.FPToUISat:
		return v.lanes(result) == v.lanes(params[0])
	case ir.FPTruncRound:
		return v.canCast(ir.FPTrunc, params[0], result)
	case ir.ToFP16, ir.FromFP16:
		return v.lanes(result)+v.lanes(params[0]) == 0
	case ir.LdExp, ir.PtrMask:
		return v.lanes(params[1]) == v.lanes(result)
	case ir.PowI:
		return v.lanes(params[1]) == 0 || v.lanes(params[1]) == v.lanes(result)
	case ir.FrExp:
		return v.lanes(v.Member(result, 1)) == v.lanes(params[0])
	case ir.MemCpy, ir.MemCpyInline, ir.MemMove, ir.MemSet, ir.MemSetInline, ir.ObjectSize, ir.Prefetch,
		ir.VAStart, ir.VAEnd, ir.VACopy, ir.StackSave, ir.StackRestore, ir.LifetimeStart, ir.LifetimeEnd:
		return v.lanes(result) == 0 && !slices.ContainsFunc(params, func(t ir.Type) bool { return v.lanes(t) != 0 })
	case ir.MaskedLoad, ir.MaskedGather:
		return v.addressesFit(id == ir.MaskedGather, params[0], result)
	case ir.MaskedStore, ir.MaskedScatter:
		return v.addressesFit(id == ir.MaskedScatter, params[1], params[0])
	case ir.PtrAnnotation, ir.Annotation:
		return len(params) > 0 && params[0] == result
	case ir.VarAnnotation, ir.FakeUse, ir.DebugIntrinsic:
		return result == ir.Void
	case ir.ConvergenceToken:
		return result == ir.Token
	}
	return v.vectorsFit(id, result, params)
}

func (v *verifier) addressesFit(perLane bool, address, value ir.Type) bool {
	if perLane {
		return v.lanes(address) == v.lanes(value)
	}
	return v.lanes(address) == 0
}

func (v *verifier) vectorsFit(id ir.Intrinsic, result ir.Type, params []ir.Type) bool {
	halves := func(parts []ir.Type, whole ir.Type) bool {
		return len(parts) == 2 && parts[0] == parts[1] && v.lanes(parts[0]) > 0 &&
			v.lanes(whole) == 2*v.lanes(parts[0]) && v.Elem(whole) == v.Elem(parts[0])
	}
	switch {
	case ir.ReduceAdd <= id && id <= ir.ReduceUMax, id == ir.StepVector:
		return v.laneKind(result) == ir.IntKind
	case ir.ReduceFAdd <= id && id <= ir.ReduceFMaximum:
		return v.laneKind(result) == ir.FloatKind
	case id == ir.VectorInsert:
		return v.Elem(params[1]) == v.Elem(result)
	case id == ir.VectorExtract:
		return v.Elem(params[0]) == v.Elem(result)
	case id == ir.VectorInterleave2:
		return halves(params, result)
	case id == ir.VectorDeinterleave2:
		return len(params) == 1 && v.Kind(result) == ir.StructKind && halves(v.Fields(result), params[0])
	case id == ir.PartialReduceAdd || id == ir.PartialReduceFAdd:
		return v.Elem(params[1]) == v.Elem(result) && v.Len(params[1])%v.Len(result) == 0 &&
			(v.laneKind(result) == ir.IntKind && id == ir.PartialReduceAdd || v.laneKind(result) == ir.FloatKind && id == ir.PartialReduceFAdd)
	case id == ir.CttzElements:
		return v.laneKind(params[0]) == ir.IntKind && v.lanes(result) == 0
	case id == ir.MemSetPattern:
		return v.lanes(params[0])+v.lanes(params[2]) == 0 && v.IsSized(params[1])
	case id == ir.ActiveLaneMask:
		return v.Elem(result) == ir.I1 && v.lanes(params[0]) == 0
	}
	return true
}

// checkImmediates checks the values of the constant arguments of a generic intrinsic.
func (v *verifier) checkImmediates(id ir.Intrinsic, result ir.Type, args []ir.Value, types []ir.Type) bool {
	switch {
	case ir.SMulFix <= id && id <= ir.UDivFixSat:
		limit := uint64(v.Bits(v.Scalar(result)))
		if id == ir.SMulFix || id == ir.SMulFixSat || id == ir.SDivFix || id == ir.SDivFixSat { // a signed type needs a bit for its sign
			limit--
		}
		return v.ConstBits(args[2]) <= limit || v.failf("the scale of %s must be at most %d", id, limit)
	case id == ir.IsFPClass:
		return v.ConstBits(args[1]) < 1<<10 || v.failf("the mask of %s has bits that stand for no class", id)
	case id == ir.VectorInsert:
		return v.checkSubvector(id, v.Len(result), v.Len(types[1]), v.ConstBits(args[2]))
	case id == ir.VectorExtract:
		return v.checkSubvector(id, v.Len(types[0]), v.Len(result), v.ConstBits(args[1]))
	case id == ir.VectorSpliceLeft || id == ir.VectorSpliceRight:
		return v.ConstBits(args[2]) <= uint64(v.Len(result)) || v.failf("the offset of %s must be at most %d", id, v.Len(result))
	case id == ir.FPTruncRound:
		mode := v.MDText(v.WrappedMD(args[1]))
		return isStaticRounding(mode) || v.failf("%s cannot have the rounding mode %q", id, mode)
	}
	return true
}

func isStaticRounding(mode string) bool {
	mode, ok := strings.CutPrefix(mode, "round.")
	return ok && slices.Contains([]string{"tonearest", "tonearestaway", "towardzero", "upward", "downward"}, mode)
}

func (v *verifier) checkSubvector(id ir.Intrinsic, whole, part int, at uint64) bool {
	return part <= whole && at <= uint64(whole-part) && at%uint64(part) == 0 ||
		v.failf("the index of %s must be a multiple of %d that leaves the part inside the %d lanes", id, part, whole)
}

func (v *verifier) checkConstrained(call ir.Value, name string, types []ir.Type) bool {
	u, result := v.f.Unconstrain(call), v.f.Type(call)
	types = types[:len(u.Args)]
	switch {
	case u.Op == ir.Removed:
		return v.failf("%s is not an intrinsic", name)
	case u.Rounding != "" && u.Rounding != "round.dynamic" && !isStaticRounding(u.Rounding):
		return v.failf("%s cannot have the rounding mode %q", name, u.Rounding)
	case u.Op == ir.FCmp && u.Pred == ir.FloatFalse:
		return v.failf("%s has no valid predicate", name)
	case u.Op == ir.Call:
		return v.checkIntrinsicType(name, u.Intrinsic, v.FuncType(result, types, false))
	}
	return v.checkOperation(&ir.Inst{Op: u.Op, Pred: u.Pred, Type: result}, u.Args, types)
}
