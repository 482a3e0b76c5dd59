package difftest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/irtext"
	"github.com/llptx/llptx/internal/opt/simplify"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Expressions are far cheaper than programs, and a rule needs several coincidences to fire.
const expressionsPerProgram, chainsPerProgram, callsPerExpression = 15, 3, 24

func TestRulesRefineExpressions(t *testing.T) {
	refine(t, expressionsPerProgram, (*expression).function, func(e *expression) (all [][3]int64) {
		for range callsPerExpression {
			all = append(all, [3]int64{e.input(0), e.input(1), e.input(2)})
		}
		return all
	})
}

// Rules that join constants go wrong for few inputs, so a chain of them is tried on all.
func TestRulesRefineChains(t *testing.T) {
	refine(t, chainsPerProgram, (*expression).chain, func(*expression) [][3]int64 { return everyByte() })
}

func everyByte() (all [][3]int64) {
	for x := range int64(256) {
		all = append(all, [3]int64{x - 128})
	}
	return all
}

// callsOn returns the calls of f, with some inputs, that end in time and whose behaviour is defined.
func callsOn(f *ir.Func, inputs [][3]int64, blocks int) (calls []call) {
	for _, in := range inputs {
		if want, err := interpret(f, in, false, blocks); err == nil {
			calls = append(calls, call{inputs: in, want: want})
		}
	}
	return calls
}

// refine checks that simplifying random functions keeps their results, unless those are poison.
func refine(t *testing.T, perProgram uint64, build func(*expression) *ir.Func, inputs func(*expression) [][3]int64) {
	run := newRun()
	for seed := *first; seed < *first+*programs*perProgram; seed++ {
		p, simplified := []pass.Pass{simplify.Pass, simplify.Narrow}[seed%2], build(newExpression(seed))
		if run.Worker(0).Apply(simplified, p) == pass.Nothing {
			continue
		}
		e := newExpression(seed)
		f := build(e)
		if problem := check(run, f, p, callsOn(f, inputs(e), maxBlocks)); problem != "" {
			t.Fatalf("seed %d: %s\nbefore:\n%s\nafter:\n%s", seed, problem, irtext.PrintFunc(build(newExpression(seed))), irtext.PrintFunc(simplified))
		}
	}
}

// expression builds a few integer instructions that share many operands and constants.
type expression struct {
	*rand.Rand
	ir.Builder
	types     []ir.Type // the first is the commonest
	values    []ir.Value
	constants []int64
	ops       []string
}

var operations = strings.Fields(`add add sub sub mul udiv sdiv urem srem shl shl lshr ashr and and or or xor xor
	icmp icmp icmp select select select cast cast cast not neg call overflow halves`)

func newExpression(seed uint64) *expression {
	e := &expression{Rand: rand.New(rand.NewPCG(seed, 2))}
	for range 2 {
		e.types = append(e.types, choose(e, ir.I8, ir.I8, ir.I16, ir.I32, ir.I32, ir.I64, ir.I64))
	}
	for range 2 + e.IntN(3) {
		e.ops = append(e.ops, choose(e, operations...))
	}
	return e
}

func choose[T any](e *expression, choices ...T) T { return choices[e.IntN(len(choices))] }

func (e *expression) function() *ir.Func {
	main := e.types[0]
	m := ir.NewContext().NewModule()
	result := choose(e, main, main, e.types[1], ir.I1)
	f := m.NewFunction("f", result, main, main, e.types[1], ir.Ptr, ir.Ptr, ir.Ptr).Define()
	e.Builder, e.values = f.AtEnd(f.NewBlock()), []ir.Value{f.Param(0), f.Param(1), f.Param(2)}
	if e.IntN(4) == 0 {
		taken, other := f.NewBlock(), f.NewBlock()
		e.CondBr(e.compute("icmp", ir.I1, 1), taken, other)
		e.MoveToEnd(other)
		e.Ret(f.Zero(result))
		e.MoveToEnd(taken)
	}
	v := e.instruction(result, 1+e.IntN(3))
	if kept := choose(e, e.values...); e.IntN(4) == 0 && f.Type(kept) != ir.I1 {
		e.Store(kept, f.Param(3), ir.NoAlign)
	}
	e.Ret(v)
	return f
}

// chain builds operations on one byte, each of the one before and a constant.
func (e *expression) chain() *ir.Func {
	f := ir.NewContext().NewModule().NewFunction("f", ir.I8, ir.I8, ir.I8, ir.I8, ir.Ptr, ir.Ptr, ir.Ptr).Define()
	e.Builder = f.AtEnd(f.NewBlock())
	v, op := f.Param(0), ir.Add
	for i := range 2 + e.IntN(2) {
		if i == 0 || e.IntN(3) > 0 {
			op = choose(e, ir.Add, ir.Add+ir.Op(e.IntN(int(ir.Xor-ir.Add+1))), choose(e, ir.Mul, ir.Shl, ir.LShr, ir.AShr))
		}
		switch c := choose(e, e.constant(ir.I8), f.Int(ir.I8, e.Int64())); {
		case i > 0 && e.IntN(4) == 0:
			v = e.Cast(ir.ZExt, e.Compare(ir.EQ+ir.Predicate(e.IntN(10)), v, c), ir.I8)
		case ir.Shl <= op && op <= ir.AShr:
			v = e.flagged(e.BinaryInt(op, v, e.Int64N(8)))
		case op == ir.Sub:
			v = e.flagged(e.Binary(op, c, v))
		default:
			v = e.flagged(e.Binary(op, v, c))
		}
	}
	e.Ret(v)
	return f
}

// number returns an extreme, a power of two, or a neighbour of a number that is in use.
func (e *expression) number(width int) int64 {
	n := choose(e, 0, 1, 1, -1, 2, 3, 4, 6, 8, 12, int64(width), 1<<e.IntN(width), 1<<(width-1), 1<<(width/2), int64(e.Uint64()))
	if len(e.constants) > 0 && e.IntN(2) == 0 {
		a, b := choose(e, e.constants...), choose(e, e.constants...)
		n = choose(e, a, a, a, a, -a, ^a, a+b, a-b, a*b, int64(width)-a, 1<<(a&63))
	}
	return analysis.SignExtend(uint64(n+choose[int64](e, 0, 0, 0, 0, 0, -1, -1, 1)), width)
}

func (e *expression) input(i int) int64 {
	n := e.number(e.F.Bits(e.F.Type(e.F.Param(i))))
	if e.IntN(8) == 0 && len(e.constants) < 32 {
		e.constants = append(e.constants, n)
	}
	return n
}

func (e *expression) constant(t ir.Type) ir.Value {
	e.constants = append(e.constants, e.number(e.F.Bits(t)))
	return e.F.Int(t, e.constants[len(e.constants)-1])
}

func (e *expression) operand(t ir.Type, depth int) ir.Value {
	known := slices.DeleteFunc(slices.Clone(e.values), func(v ir.Value) bool { return e.F.Type(v) != t })
	switch {
	case e.IntN(10) == 0:
		return e.constant(t)
	case len(known) > 0 && (depth <= 0 || e.IntN(3) == 0):
		return choose(e, known...)
	}
	return e.instruction(t, depth-1)
}

func (e *expression) second(t ir.Type, depth int) ir.Value {
	if e.IntN(2) == 0 {
		return e.constant(t)
	}
	return e.operand(t, depth)
}

func (e *expression) instruction(t ir.Type, depth int) ir.Value {
	op := choose(e, e.ops...)
	if t == ir.I1 && (depth <= 0 || e.IntN(2) == 0) {
		op = "icmp"
	}
	v := e.compute(op, t, depth)
	e.values = append(e.values, v)
	return v
}

func (e *expression) compute(op string, t ir.Type, depth int) ir.Value {
	f := e.F
	switch op {
	case "icmp":
		from := choose(e, e.types[0], e.types[0], e.types[1])
		x := e.operand(from, depth)
		return e.Cast(choose(e, ir.ZExt, ir.SExt), e.Compare(choose(e, ir.EQ, ir.NE, ir.EQ+ir.Predicate(e.IntN(10)), ir.EQ+ir.Predicate(e.IntN(10))), x, e.second(from, depth)), t)
	case "select":
		condition := e.operand(ir.I1, depth)
		if f.Op(condition) == ir.ICmp && f.Type(f.Arg(condition, 0)) == t && e.IntN(2) == 0 {
			arms := []ir.Value{f.Arg(condition, 0), choose(e, f.Arg(condition, 1), e.constant(t), e.Binary(ir.Sub, f.Zero(t), f.Arg(condition, 0)))}
			i := e.IntN(2)
			return e.Select(condition, arms[i], arms[1-i])
		}
		return e.Select(condition, e.second(t, depth), e.second(t, depth))
	case "cast":
		v := e.Resize(choose(e, ir.ZExt, ir.SExt), e.operand(choose(e, e.types[0], e.types[1], e.types[0], e.types[1], ir.I1), depth), t)
		return e.flagged(v)
	case "overflow":
		id := ir.SAddOverflow + ir.Intrinsic(e.IntN(int(ir.UMulOverflow-ir.SAddOverflow+1)))
		pair := e.Intrinsic(id, f.StructType(t, ir.I1), e.operand(t, depth), e.second(t, depth))
		return e.Binary(ir.Add, e.Extract(pair, 0), e.Cast(ir.ZExt, e.Extract(pair, 1), t))
	case "halves":
		return e.halves(t, depth)
	case "not":
		return e.Not(e.operand(t, depth))
	case "neg":
		return e.flagged(e.Binary(ir.Sub, f.Zero(t), e.operand(t, depth)))
	case "call":
		return e.intrinsic(t, depth)
	}
	for code := ir.Add; code <= ir.Xor; code++ {
		if code.String() == op {
			return e.flagged(e.Binary(code, e.operand(t, depth), e.second(t, depth)))
		}
	}
	panic(fmt.Sprint("no operation is named ", op))
}

// halves joins a left and a right shift whose amounts may make up the width.
func (e *expression) halves(t ir.Type, depth int) ir.Value {
	x, width := e.operand(t, depth), int64(e.F.Bits(t))
	first := choose(e, e.F.Int(t, e.Int64N(width)), e.operand(t, 0), e.BinaryInt(ir.And, e.operand(t, 0), width-1))
	second := e.Binary(ir.Sub, e.F.Int(t, choose(e, width, width, 0, width-1)), first)
	amounts, i := []ir.Value{first, choose(e, second, e.BinaryInt(ir.And, second, width-1))}, e.IntN(2)
	left, right := e.Binary(ir.Shl, x, amounts[i]), e.Binary(ir.LShr, choose(e, x, e.operand(t, 0)), amounts[1-i])
	return e.Binary(choose(e, ir.Or, ir.Add, ir.Xor), left, right)
}

func (e *expression) intrinsic(t ir.Type, depth int) ir.Value {
	x := e.operand(t, depth)
	switch id := choose(e, ir.SMin, ir.SMax, ir.UMin, ir.UMax, ir.Abs, ir.Ctlz, ir.Cttz, ir.CtPop, ir.SCmp, ir.UCmp,
		ir.FShl, ir.FShr, ir.UAddSat, ir.USubSat, ir.SAddSat, ir.SSubSat); id {
	case ir.Abs, ir.Ctlz, ir.Cttz:
		return e.Intrinsic(id, t, x, ir.False)
	case ir.SCmp, ir.UCmp:
		if t == ir.I1 {
			return x
		}
		return e.Intrinsic(id, t, x, e.second(t, 0))
	case ir.CtPop:
		return e.Intrinsic(id, t, x)
	case ir.FShl, ir.FShr:
		return e.Intrinsic(id, t, x, e.second(t, 0), e.second(t, 0))
	default:
		return e.Intrinsic(id, t, x, e.second(t, depth))
	}
}

// flagged gives a new instruction some of the flags that it may have.
func (e *expression) flagged(v ir.Value) ir.Value {
	var allowed ir.Flags
	switch e.F.Op(v) {
	case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.Trunc:
		allowed = ir.NoSignedWrap | ir.NoUnsignedWrap
	case ir.UDiv, ir.SDiv, ir.LShr, ir.AShr:
		allowed = ir.Exact
	case ir.Or:
		allowed = ir.Disjoint
	case ir.ZExt:
		allowed = ir.NonNegative
	}
	if allowed != 0 {
		e.F.Edit(v).Flags = allowed & ir.Flags(e.Uint32())
	}
	return v
}
