package verify

import (
	"slices"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Body checks a function's body, and reports whether it is valid. It may be called
// concurrently for different functions, and builds no use lists.
func Body(f *ir.Func, diags *diag.List) bool {
	v := acquire(f.Context, diags)
	v.f, v.pos, v.function = f, f.Owner.Pos, f.Owner.Name()
	if v.checkParams() {
		v.checkBlocks()
	}
	return v.release()
}

func (v *verifier) checkParams() bool {
	f, signature := v.f, v.f.Owner.ValueType
	if !v.checkType(signature) {
		return false
	}
	params := v.ParamTypes(signature)
	ok := v.Kind(signature) == ir.FuncKind && len(params) == f.NumParams()
	for i := 0; ok && i < len(params); i++ {
		ok = f.Type(f.Param(i)) == params[i] && f.Op(f.Param(i)) == ir.Param && params[i] != ir.Metadata
	}
	return ok || v.failf("the parameters of the body of @%s do not fit its type, %s", v.function, v.spell(signature))
}

func (v *verifier) checkBlocks() {
	f := v.f
	if f.Entry() == ir.NoBlock {
		v.errorf("@%s has a body without blocks", v.function).Help("add a block that returns, or only declare the function")
		return
	}
	sound := v.checkEdges()
	if sound && f.Entry() != f.LastBlock() {
		v.dom.Compute(f)
	}
	v.defined = scratch.Zeroed(v.defined, f.NumValues())
	placed := 0
	for b := range f.Blocks() {
		at := place{block: b, ordered: sound && (b == f.Entry() || v.dom.Reachable(b)), sound: sound}
		for inst := f.First(b); inst != ir.NoValue; inst = f.Next(inst) {
			v.checkInst(inst, at)
			v.defined[inst] = true
			placed++
		}
	}
	if 1+f.NumParams()+placed != f.NumValues() {
		v.checkStrays()
	}
}

// place is what is known of the block being checked.
type place struct {
	block   ir.Block
	sound   bool // the function's edges are valid
	ordered bool // and the block is reachable, so definitions must dominate its uses
}

// checkStrays finds instructions outside the layout, which would still count as users.
func (v *verifier) checkStrays() {
	f := v.f
	for inst := ir.Value(f.NumParams() + 1); int(inst) < f.NumValues(); inst++ {
		if !v.defined[inst] && f.Op(inst) != ir.Removed {
			v.pos = f.Pos(inst)
			v.errorf("an instruction is in no block of the function").Help("put it in a block that has been placed, or remove it")
		}
	}
}

func (v *verifier) checkInst(inst ir.Value, at place) {
	f := v.f
	in, args := f.Inst(inst), f.Args(inst)
	if v.pos = in.Pos; v.pos == diag.NoPos {
		v.pos = f.Owner.Pos
	}
	if in.Op < ir.Add || in.Op >= ir.NumOps {
		v.errorf("a block holds something that is no instruction")
		return
	}
	if in.Op.IsTerminator() && f.Next(inst) != ir.NoValue {
		v.errorf("%s is followed by more instructions in its block", in.Op).Help("start a new block after it")
	}
	if !v.checkValueType(in.Type) || !v.checkOperands(in.Op, args, at) {
		return
	}
	if v.checkByOp(inst, in, args, at) {
		v.checkMetadata(inst, in)
	}
}

// checkOperands checks that each operand exists where it is used, and leaves their types in v.types.
func (v *verifier) checkOperands(op ir.Op, args []ir.Value, at place) bool {
	f, ok := v.f, true
	v.types = v.types[:0]
	for i, arg := range args {
		switch {
		case int(arg) < len(v.defined) && v.defined[arg] && f.BlockOf(arg) == at.block:
		case arg.IsConst():
			isCallee := op == ir.Call && i == len(args)-1
			if !v.checkConst(arg) || arg.TableIndex() != 0 && !isCallee && !v.checkPlainOperand(arg) {
				return false
			}
		case arg != ir.NoValue && int(arg) <= f.NumParams():
		case !v.isPlaced(arg):
			v.errorf("operand %d of %s is no value of this function", i+1, op).
				Help("use a constant, a parameter, or an instruction that is in one of the function's blocks")
			return false
		case at.ordered && op != ir.Phi && !v.reaches(arg, at.block):
			v.undominated(arg)
		}
		t := f.Type(arg)
		if t-1 >= ir.Token && !v.validValueTypes.Has(t) {
			ok = ok && v.checkNewValueType(t)
		}
		v.types = append(v.types, t)
	}
	return ok
}

// isPlaced reports whether a local value is an instruction in the layout.
func (v *verifier) isPlaced(inst ir.Value) bool {
	return int(inst) < len(v.defined) && (v.defined[inst] || v.f.HasBlock(v.f.BlockOf(inst)))
}

// reaches reports whether an instruction dominates the point that the walk has come to in a block.
func (v *verifier) reaches(def ir.Value, b ir.Block) bool {
	if home := v.f.BlockOf(def); home != b {
		return v.dom.Dominates(home, b)
	}
	return v.defined[def]
}

func (v *verifier) undominated(def ir.Value) {
	what := "an operand"
	if name := v.f.Name(def); name != "" {
		what = "%" + name
	}
	if where := v.diags.Locate(v.f.Inst(def).Pos); where.Line != 0 && v.errors < locatedErrors {
		what += ", defined at " + where.String() + ","
	}
	v.errorf("%s does not dominate this use", what).Help("define it on every path that leads here, or merge the paths' values with a phi")
}

// locatedErrors bounds how often a message looks up a second position, which scans the file.
const locatedErrors = 20

func (v *verifier) checkByOp(inst ir.Value, in *ir.Inst, args []ir.Value, at place) bool {
	op, types := in.Op, v.types
	switch {
	case op.IsComputation():
		return v.checkOperation(in, args, types)
	case !v.checkCount(op, len(args)):
		return false
	case op == ir.Call:
		return v.checkCall(inst, in, args)
	case op == ir.Phi:
		return v.checkPhi(inst, at)
	case !op.IsTerminator():
		return v.checkMemory(in, types)
	}
	switch op {
	case ir.Ret:
		if !v.checkReturn(types) {
			return false
		}
	case ir.CondBr:
		if !v.expect("the condition of a branch", types[0], ir.I1) {
			return false
		}
	case ir.Switch:
		if !v.checkSwitch(args, types) {
			return false
		}
	}
	return v.expectResult(in.Type, ir.Void)
}

func (v *verifier) checkReturn(types []ir.Type) bool {
	got, want := ir.Void, v.Result(v.f.Owner.ValueType)
	if len(types) > 0 {
		got = types[0]
	}
	if got != want || (want == ir.Void) != (len(types) == 0) {
		v.errorf("ret gives %s, but @%s returns %s", v.spell(got), v.function, v.spell(want)).Help("make the two agree")
		return false
	}
	return true
}

func (v *verifier) checkSwitch(args []ir.Value, types []ir.Type) bool {
	if !v.need(v.Kind(types[0]) == ir.IntKind, ir.Switch, "an integer", types[0]) {
		return false
	}
	for i, value := range args[1:] {
		if v.Op(value) != ir.ConstInt {
			return v.failf("a case of a switch must be an integer constant")
		}
		if !v.expect("a case", types[1+i], types[0]) {
			return false
		}
	}
	v.cases = append(v.cases[:0], args[1:]...)
	slices.Sort(v.cases)
	before := v.errors
	for i := 1; i < len(v.cases); i++ {
		if v.cases[i] == v.cases[i-1] {
			v.errorf("the switch has two cases for %v", v.BigValue(v.cases[i], true)).Help("remove one of them")
		}
	}
	return v.errors == before
}
