package upgrade

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// recipe says what the calls to a retired intrinsic become. Most become a call to a
// successor, with conversions wherever the types differ:
//
//	%r = call i32 @llvm.nvvm.barrier0.or(i32 %x)
//
//	%p = icmp ne i32 %x, 0
//	%q = call i1 @llvm.nvvm.barrier.cta.red.or.aligned.all(i32 0, i1 %p)
//	%r = zext i1 %q to i32
type recipe struct {
	// The successor is a generic intrinsic, or has a full name; with neither, there is only expand.
	id       ir.Intrinsic
	name     string
	result   ir.Type
	operands []operand

	// expand, if set, builds the replacement, and returns its result if it has one.
	expand func(s *site) ir.Value

	// declaredEarly says that LLVM declares the successor even if nothing calls it.
	declaredEarly bool
}

// operand is an argument of the successor: one of the old call, or a constant.
type operand struct {
	typ      ir.Type
	arg      int
	constant ir.Value
}

// form is the type of an intrinsic as it is declared.
type form struct {
	*ir.Context
	result ir.Type
	params []ir.Type
}

// recipeFor returns the recipe for an intrinsic, or false if it is not retired. Those of
// AMDGPU are left to LLVM, which makes the machine code.
func recipeFor(g *ir.Global) (recipe, bool) {
	old := formOf(g)
	var r recipe
	if name, ok := strings.CutPrefix(strings.TrimSuffix(g.Name(), retiredSuffix), nvvm.Prefix); ok {
		r = old.nvvmRecipe(name)
	} else {
		r = old.genericRecipe(g.Intrinsic())
	}
	return r, r.result != ir.NoType || r.expand != nil
}

// callRecipe is [recipeFor], and also renames an intrinsic that has not been through [Global].
func callRecipe(g *ir.Global) (recipe, bool) {
	if r, ok := recipeFor(g); ok {
		return r, true
	}
	old := formOf(g)
	name := modernName(old.Context, g.Name(), g.ValueType)
	if name == g.Name() || old.IsVariadic(g.ValueType) {
		return recipe{}, false
	}
	return recipe{name: name, result: old.result, operands: old.args()}, true
}

func formOf(g *ir.Global) form {
	c := g.Module().Context
	return form{c, c.Result(g.ValueType), c.ParamTypes(g.ValueType)}
}

// is reports whether the form has exactly this result and these parameters.
func (old form) is(result ir.Type, params ...ir.Type) bool {
	return old.result == result && slices.Equal(old.params, params)
}

// paramIs reports whether there is a parameter i of a kind.
func (old form) paramIs(i int, kind ir.Kind) bool {
	return i < len(old.params) && old.Kind(old.params[i]) == kind
}

// arg passes on argument i as it is.
func (old form) arg(i int) operand { return operand{typ: old.params[i], arg: i} }

// argsExcept passes on all arguments but one, or with -1 all.
func (old form) argsExcept(dropped int) []operand {
	operands := make([]operand, 0, len(old.params)+1)
	for i := range old.params {
		if i != dropped {
			operands = append(operands, old.arg(i))
		}
	}
	return operands
}

func (old form) args() []operand { return old.argsExcept(-1) }

func (old form) literal(t ir.Type, x int64) operand { return operand{typ: t, constant: old.Int(t, x)} }

// successor returns the declaration that the new calls need, or "" for none.
func (r *recipe) successor(c *ir.Context) (name string, signature ir.Type) {
	if r.result == ir.NoType {
		return "", ir.NoType
	}
	params := make([]ir.Type, len(r.operands))
	for i, operand := range r.operands {
		params[i] = operand.typ
	}
	signature = c.FuncType(r.result, params, false)
	if r.name != "" {
		return r.name, signature
	}
	name, _ = c.IntrinsicName(r.id, signature) // the verifier reports a mismatch
	return name, signature
}

// retiredCallee is a recipe that is ready for use in one body.
type retiredCallee struct {
	recipe
	retired   bool
	old, now  *ir.Global
	signature ir.Type
}

func prepare(f *ir.Func, g *ir.Global) retiredCallee {
	r, retired := callRecipe(g)
	callee := retiredCallee{recipe: r, retired: retired, old: g}
	callee.name, callee.signature = r.successor(f.Context)
	return callee
}

// site is one call that is being replaced. Its builder inserts before the call.
type site struct {
	ir.Builder
	*retiredCallee
	call   ir.Value
	args   []ir.Value
	mirror bool // see [Body]
}

func (r *retiredCallee) rewrite(f *ir.Func, call ir.Value, mirror bool) {
	s := site{f.Before(call), r, call, f.CallArgs(call), mirror}
	firstNew := ir.Value(f.NumValues())
	var result ir.Value
	if r.expand != nil {
		result = r.expand(&s)
	} else {
		result = s.convert(s.callSuccessor(), f.Type(call))
	}
	if f.NumValues() > int(firstNew) && f.HasRecords() {
		f.SetRecords(firstNew, f.Records(call))
		f.SetRecords(call, nil)
	}
	if name := f.Name(call); name != "" && f.IsInst(result) && result >= firstNew {
		f.SetName(result, name)
	}
	switch {
	case f.Type(call) == ir.Void:
	case result == call: // its own operand, as is allowed in unreachable code
		f.ReplaceUses(call, f.Poison(f.Type(call)))
	default:
		f.ReplaceUses(call, result)
	}
	f.Remove(call)
}

// declared returns the successor, which is declared when it is first called.
func (s *site) declared() *ir.Global {
	if s.now == nil {
		s.now = s.F.Module().Declare(s.name, s.signature)
	}
	return s.now
}

func (s *site) callSuccessor() ir.Value {
	args := make([]ir.Value, len(s.operands))
	for i, operand := range s.operands {
		if args[i] = operand.constant; args[i] == ir.NoValue {
			args[i] = s.convert(s.args[operand.arg], operand.typ)
		}
	}
	return s.Call(s.declared(), args...)
}

// convert bridges an old type and a new one.
func (s *site) convert(v ir.Value, to ir.Type) ir.Value {
	f := s.F
	switch from := f.Type(v); {
	case from == to:
		return v
	case f.Kind(from) == ir.PtrKind && v.IsConst():
		return f.Expr(ir.Inst{Op: ir.AddrSpaceCast, Type: to}, v)
	case f.Kind(from) == ir.PtrKind:
		return s.Cast(ir.AddrSpaceCast, v, to)
	case f.Kind(from) != ir.IntKind || f.Kind(to) != ir.IntKind:
		return s.reinterpret(v, to)
	}
	x, isConst := f.UintValue(v)
	switch {
	case to == ir.I1 && isConst:
		return ir.Bool(x != 0)
	case to == ir.I1:
		return s.CompareInt(ir.NE, v, 0)
	case isConst:
		return f.Int(to, int64(x))
	}
	return s.Resize(ir.ZExt, v, to)
}

func (s *site) reinterpret(v ir.Value, to ir.Type) ir.Value {
	f := s.F
	op, kind := f.Op(v), f.Kind(to)
	if (op == ir.ConstInt || op == ir.ConstFloat) && (kind == ir.IntKind || kind == ir.FloatKind) &&
		f.Bits(to) == f.Bits(f.Type(v)) && f.Bits(to) <= 64 {
		return f.FromBits(to, f.ConstBits(v))
	}
	return s.Cast(ir.BitCast, v, to)
}

// alignment returns argument i as an alignment, which is NoAlign unless it is a power of two.
func (s *site) alignment(i int) ir.Align {
	if bytes, ok := s.F.UintValue(s.args[i]); ok && bytes != 0 && bytes&(bytes-1) == 0 && bytes <= ir.MaxAlign {
		return ir.AlignTo(int64(bytes))
	}
	return ir.NoAlign
}
