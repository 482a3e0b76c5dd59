package verify

import "github.com/llptx/llptx/ir"

func (v *verifier) checkCount(op ir.Op, n int) bool {
	least, most := op.OperandCounts()
	return least <= n && n <= most || v.failf("%s cannot have %d operands", op, n)
}

// checkOperation checks an instruction or constant expression whose result depends on its
// operands alone. They have valid types, and so has the result.
func (v *verifier) checkOperation(in *ir.Inst, args []ir.Value, types []ir.Type) bool {
	op, t := in.Op, in.Type
	if !v.checkCount(op, len(args)) {
		return false
	}
	switch {
	case op.IsBinary():
		return v.checkArithmetic(op, types[0]) && v.expect("the second operand", types[1], types[0]) && v.expectResult(t, types[0])
	case op.IsCast():
		return v.checkCast(op, types[0], t)
	}
	switch op {
	case ir.FNeg:
		return v.checkArithmetic(op, types[0]) && v.expectResult(t, types[0])
	case ir.ICmp, ir.FCmp:
		return v.checkCompare(in, types)
	case ir.Select:
		return v.need(types[0] == ir.I1 || v.isMaskFor(types[0], types[1]), op, "a condition of i1, or of one i1 for each lane", types[0]) &&
			v.need(v.isData(types[1]), op, "values", types[1]) &&
			v.expect("the value if false", types[2], types[1]) && v.expectResult(t, types[1])
	case ir.Freeze:
		return v.need(v.isData(t), op, "a value", t) && v.expectResult(t, types[0])
	case ir.GEP:
		return v.checkGEP(in, args, types)
	case ir.ExtractElement:
		return v.checkLaneAccess(op, types[0], types[1]) && v.expectResult(t, v.Elem(types[0]))
	case ir.InsertElement:
		return v.checkLaneAccess(op, types[0], types[2]) &&
			v.expect("the inserted element", types[1], v.Elem(types[0])) && v.expectResult(t, types[0])
	case ir.ShuffleVector:
		return v.checkShuffle(t, args[2], types)
	case ir.ExtractValue:
		member, ok := v.memberAt(op, types[0], args[1:])
		return ok && v.expectResult(t, member)
	default:
		member, ok := v.memberAt(op, types[0], args[2:])
		return ok && v.expect("the inserted member", types[1], member) && v.expectResult(t, types[0])
	}
}

func (v *verifier) expectResult(got, want ir.Type) bool { return v.expect("the result", got, want) }

// isMaskFor reports whether mask is i1 in the shape of t.
func (v *verifier) isMaskFor(mask, t ir.Type) bool {
	return (mask == ir.I1 || v.Scalar(mask) == ir.I1) && v.lanes(mask) == v.lanes(t)
}

func (v *verifier) checkArithmetic(op ir.Op, t ir.Type) bool {
	if op >= ir.FAdd {
		return v.need(v.laneKind(t) == ir.FloatKind, op, "floating-point operands", t)
	}
	return v.need(v.laneKind(t) == ir.IntKind, op, "integer operands", t)
}

func (v *verifier) checkCompare(in *ir.Inst, types []ir.Type) bool {
	if in.Pred.String() == "" || in.Pred.IsFloat() != (in.Op == ir.FCmp) {
		return v.failf("%s has a predicate that is not one of its own", in.Op)
	}
	kind := v.laneKind(types[0])
	return v.need(in.Op != ir.FCmp || kind == ir.FloatKind, in.Op, "floating-point operands", types[0]) &&
		v.need(in.Op != ir.ICmp || kind == ir.IntKind || kind == ir.PtrKind, in.Op, "integers or pointers", types[0]) &&
		v.expect("the second operand", types[1], types[0]) &&
		v.need(v.isMaskFor(in.Type, types[0]), in.Op, "a result of one i1 for each lane", in.Type)
}

// castRule says what a cast converts. growth is the sign of the change in width, or 0 for any.
type castRule struct {
	from, to ir.Kind
	growth   int
	meaning  string
}

var castRules = [ir.AddrSpaceCast + 1]castRule{
	ir.Trunc:         {ir.IntKind, ir.IntKind, -1, "an integer to a narrower one"},
	ir.ZExt:          {ir.IntKind, ir.IntKind, 1, "an integer to a wider one"},
	ir.SExt:          {ir.IntKind, ir.IntKind, 1, "an integer to a wider one"},
	ir.FPTrunc:       {ir.FloatKind, ir.FloatKind, -1, "a float to a narrower one"},
	ir.FPExt:         {ir.FloatKind, ir.FloatKind, 1, "a float to a wider one"},
	ir.FPToUI:        {ir.FloatKind, ir.IntKind, 0, "a float to an integer"},
	ir.FPToSI:        {ir.FloatKind, ir.IntKind, 0, "a float to an integer"},
	ir.UIToFP:        {ir.IntKind, ir.FloatKind, 0, "an integer to a float"},
	ir.SIToFP:        {ir.IntKind, ir.FloatKind, 0, "an integer to a float"},
	ir.PtrToInt:      {ir.PtrKind, ir.IntKind, 0, "a pointer to an integer"},
	ir.PtrToAddr:     {ir.PtrKind, ir.IntKind, 0, "a pointer to an integer"},
	ir.IntToPtr:      {ir.IntKind, ir.PtrKind, 0, "an integer to a pointer"},
	ir.AddrSpaceCast: {ir.PtrKind, ir.PtrKind, 0, "a pointer to one of another address space"},
	ir.BitCast:       {meaning: "between scalars or vectors of one size, or between pointers of one address space"},
}

func (v *verifier) checkCast(op ir.Op, from, to ir.Type) bool {
	if !v.canCast(op, from, to) {
		v.errorf("%s cannot convert %s to %s", op, v.spell(from), v.spell(to)).Help("%s converts %s", op, castRules[op].meaning)
		return false
	}
	return true
}

func (v *verifier) canCast(op ir.Op, from, to ir.Type) bool {
	fromKind, toKind, rule := v.laneKind(from), v.laneKind(to), &castRules[op]
	if op == ir.BitCast {
		if fromKind == ir.PtrKind || toKind == ir.PtrKind {
			return v.Scalar(from) == v.Scalar(to) && max(v.lanes(from), 1) == max(v.lanes(to), 1)
		}
		return v.Bits(from) > 0 && v.Bits(from) == v.Bits(to)
	}
	if fromKind != rule.from || toKind != rule.to || v.lanes(from) != v.lanes(to) {
		return false
	}
	if op == ir.AddrSpaceCast {
		return v.Space(from) != v.Space(to)
	}
	return rule.growth == 0 || (v.Bits(to)-v.Bits(from))*rule.growth > 0
}

func (v *verifier) checkGEP(in *ir.Inst, args []ir.Value, types []ir.Type) bool {
	if !v.need(v.laneKind(types[0]) == ir.PtrKind, ir.GEP, "a pointer", types[0]) || !v.checkSized("what getelementptr indexes", in.Elem) {
		return false
	}
	t, lanes := in.Elem, v.lanes(types[0])
	for i := 1; i < len(args); i++ {
		if !v.need(v.laneKind(types[i]) == ir.IntKind, ir.GEP, "integer indices", types[i]) {
			return false
		}
		if n := v.lanes(types[i]); n != 0 {
			if !v.need(lanes == 0 || n == lanes, ir.GEP, "vectors of one length", types[i]) {
				return false
			}
			lanes = n
		}
		if i > 1 {
			if t = v.stepInto(t, args[i], types[i]); t == ir.NoType {
				return false
			}
		}
	}
	return v.need(v.lanes(in.Type) == lanes && v.Scalar(in.Type) == v.Scalar(types[0]),
		ir.GEP, "a result of its base's type, with a lane for each of its operands'", in.Type)
}

// stepInto returns the member of t that an index of a getelementptr picks, or NoType after an error.
func (v *verifier) stepInto(t ir.Type, index ir.Value, indexType ir.Type) ir.Type {
	switch v.Kind(t) {
	case ir.ArrayKind, ir.VectorKind:
		return v.Elem(t)
	case ir.StructKind:
		if v.lanes(indexType) != 0 {
			index = v.SplatValue(index)
		}
		if n, ok := v.IntValue(index); ok && v.Scalar(indexType) == ir.I32 && 0 <= n && n < int64(v.Len(t)) {
			return v.Member(t, int(n))
		}
		v.errorf("getelementptr picks no field of %s", v.spell(t)).Help("the index must be an i32 constant below %d", v.Len(t))
	default:
		v.errorf("getelementptr cannot index into %s", v.spell(t)).Help("remove the extra indices")
	}
	return ir.NoType
}

func (v *verifier) checkLaneAccess(op ir.Op, vector, index ir.Type) bool {
	return v.need(v.lanes(vector) != 0, op, "a vector", vector) && v.need(v.Kind(index) == ir.IntKind, op, "an integer index", index)
}

func (v *verifier) checkShuffle(result ir.Type, mask ir.Value, types []ir.Type) bool {
	const op = ir.ShuffleVector
	if !v.need(v.lanes(types[0]) != 0, op, "vectors", types[0]) || !v.expect("the second vector", types[1], types[0]) ||
		!v.need(v.lanes(types[2]) != 0 && v.Elem(types[2]) == ir.I32, op, "a mask that is a vector of i32", types[2]) {
		return false
	}
	limit := 2 * int64(v.Len(types[0]))
	ok := ir.ConstZero <= v.Op(mask) && v.Op(mask) <= ir.ConstAggregate
	for _, lane := range v.Args(mask) {
		n, isInt := v.IntValue(lane)
		ok = ok && (isInt && 0 <= n && n < limit || v.IsUndef(lane))
	}
	if !ok {
		v.errorf("shufflevector has a mask that picks no lane").Help("each element must be poison or a constant below %d", limit)
		return false
	}
	return v.need(v.lanes(result) == v.Len(types[2]) && v.Elem(result) == v.Elem(types[0]), op, "a result as long as its mask", result)
}

// memberAt follows the indices of an extractvalue or insertvalue.
func (v *verifier) memberAt(op ir.Op, t ir.Type, indices []ir.Value) (ir.Type, bool) {
	for _, index := range indices {
		if !v.need(v.IsAggregate(t), op, "an array or struct to index", t) {
			return t, false
		}
		n, ok := v.IntValue(index)
		if !ok || n < 0 || n >= int64(v.Len(t)) {
			v.errorf("%s picks no member of %s", op, v.spell(t)).Help("the index must be a constant below %d", v.Len(t))
			return t, false
		}
		t = v.Member(t, int(n))
	}
	return t, true
}
