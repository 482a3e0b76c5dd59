package verify

import "github.com/llptx/llptx/ir"

// checkConst checks a constant and all that it is made of.
func (v *verifier) checkConst(c ir.Value) bool {
	if c.TableIndex() == 0 && v.Op(c) == ir.ConstInt && v.Type(c)-1 < ir.I64 { // the commonest by far
		return true
	}
	_, ok := v.measureConst(c, 0)
	return ok
}

// constSize is what bounds the work on a constant.
type constSize struct {
	depth uint16 // of its operands
	parts uint32 // of the largest expression in it, as a tree
}

// measureConst checks a constant that lies inside so many others.
func (v *verifier) measureConst(c ir.Value, inside int) (size constSize, ok bool) {
	index := c.TableIndex()
	if v.validConsts.Has(index) {
		return v.validConsts.Get(index), true
	}
	if !v.HasConst(c) {
		v.errorf("a constant is missing, is made of a function's own values, or belongs to another context").
			Help("make all of a module from one ir.Context, and constants only from constants")
		return size, false
	}
	if !v.checkType(v.Type(c)) {
		return size, false
	}
	if index == 0 {
		return size, v.checkLeaf(c)
	}
	if size, ok = v.measureOperands(c, inside); !ok || !v.checkConstNode(c) {
		return size, false
	}
	v.validConsts.Set(index, size)
	return size, true
}

func (v *verifier) measureOperands(c ir.Value, inside int) (size constSize, ok bool) {
	isExpression := v.Op(c) != ir.ConstAggregate
	for _, arg := range v.Args(c) {
		var below constSize
		if inside < ir.MaxNesting {
			if below, ok = v.measureConst(arg, inside+1); !ok || !v.checkPlainOperand(arg) {
				return size, false
			}
		}
		if size.depth = max(size.depth, below.depth+1); inside+int(size.depth) > ir.MaxNesting {
			return size, v.failf("a constant is nested more than %d deep, which is the limit", ir.MaxNesting)
		}
		if isExpression {
			below.parts += size.parts + 1
		}
		if size.parts = max(size.parts, below.parts); size.parts > ir.MaxExprParts {
			return size, v.failf("a constant expression has more than %d parts, which is the limit", ir.MaxExprParts)
		}
	}
	return size, true
}

// checkLeaf checks a constant that is held in its handle.
func (v *verifier) checkLeaf(c ir.Value) bool {
	t := v.Type(c)
	if v.Op(c) == ir.ConstInt {
		return t <= ir.I64 || v.failf("an integer constant has type %s", v.spell(t))
	}
	return v.Op(c) <= ir.Poison && (v.isData(t) || t == ir.Token) || v.failf("a constant cannot have type %s", v.spell(t))
}

// checkPlainOperand refuses the constants that only a call can take.
func (v *verifier) checkPlainOperand(c ir.Value) bool {
	switch v.Op(c) {
	case ir.InlineAsm:
		return v.failf("inline assembly can only be called")
	case ir.GlobalAddr:
		if g := v.Global(c); g.Intrinsic() != ir.NotIntrinsic {
			v.errorf("the intrinsic %s has no address, and can only be called", g.Name()).Help("wrap it in a function")
			return false
		}
	}
	return true
}

func (v *verifier) checkConstNode(c ir.Value) bool {
	in, args := v.Inst(c), v.Args(c)
	switch in.Op {
	case ir.GlobalAddr:
		return v.Global(c) != nil || v.failf("an address names no global")
	case ir.InlineAsm:
		return v.Asm(c) != nil || v.failf("inline assembly has no text")
	case ir.MetadataValue:
		return v.checkMDHandle(v.WrappedMD(c))
	case ir.ConstInt, ir.ConstFloat, ir.ConstData:
		return v.checkLiteral(c)
	case ir.ConstAggregate:
		return v.checkMembers(in.Type, args)
	}
	if !in.Op.IsComputation() {
		return v.failf("a constant expression must be arithmetic, a cast or an address")
	}
	base := len(v.types)
	for _, arg := range args {
		v.types = append(v.types, v.Type(arg))
	}
	ok := v.checkOperation(&in, args, v.types[base:])
	v.types = v.types[:base]
	return ok
}

func (v *verifier) checkLiteral(c ir.Value) bool {
	t, size := v.Type(c), int64(len(v.Data(c)))
	fits := v.Kind(t) == ir.ArrayKind && ir.IsDataElem(v.Elem(t)) && size == v.StoreSize(t)
	if op := v.Op(c); op != ir.ConstData {
		fits = (op == ir.ConstInt && v.Kind(t) == ir.IntKind || op == ir.ConstFloat && v.Kind(t) == ir.FloatKind) &&
			(size == 0) == (v.Bits(t) <= 64) && (size == 0 || size == v.StoreSize(t))
	}
	return fits || v.failf("a constant %s does not fit its type, %s", v.Op(c), v.spell(t))
}

func (v *verifier) checkMembers(t ir.Type, members []ir.Value) bool {
	if !v.IsAggregate(t) && v.lanes(t) == 0 || v.Len(t) != len(members) {
		return v.failf("a constant of type %s cannot have %d members", v.spell(t), len(members))
	}
	for i, member := range members {
		if !v.expect("a member of a constant", v.Type(member), v.Member(t, i)) {
			return false
		}
	}
	return true
}
