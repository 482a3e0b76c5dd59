package difftest

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/ir"
)

// word is an integer, sign-extended, or a pointer: an object's number above objectShift, and an offset.
type word struct {
	n      int64
	poison bool
}

const objectShift = 40

var (
	poison       = word{poison: true}
	errUndefined = errors.New("undefined behaviour")
	errTooLong   = errors.New("too many steps")
)

// machine interprets one function of scalar integers and pointers.
type machine struct {
	f       *ir.Func
	values  []word
	objects [][]word // a word for each byte
	trace   []word
}

// interpret returns all that can be observed of a call to f: what it emits, returns and stores.
func interpret(f *ir.Func, inputs [3]int64, aliased bool, steps int) ([]word, error) {
	m := &machine{f: f, values: make([]word, f.NumValues())}
	for i, n := range inputs {
		m.values[f.Param(i)] = word{n: n}
		m.values[f.Param(len(inputs)+i)] = m.allocate(4 * arrayLen)
		for j := range arrayLen {
			m.objects[i][4*j].n = int64((i + 3) * j % 11)
		}
	}
	if aliased {
		m.values[f.Param(4)] = m.values[f.Param(3)]
	}
	err := m.run(steps)
	return slices.Concat(m.trace, m.objects[0], m.objects[1], m.objects[2]), err
}

func (m *machine) allocate(size int64) word {
	m.objects = append(m.objects, make([]word, size))
	return word{n: int64(len(m.objects)) << objectShift}
}

func (m *machine) read(v ir.Value) word {
	if v.IsLocal() {
		return m.values[v]
	}
	n, _ := m.f.IntValue(v)
	if m.f.IsAggregate(m.f.Type(v)) {
		n = int64(v) // a struct is held as the handle of a constant
	}
	return word{n, m.f.Op(v) == ir.Poison}
}

func (m *machine) run(steps int) error {
	f := m.f
	var incoming []word
	for from, b := ir.NoBlock, f.Entry(); steps > 0; steps-- {
		incoming = incoming[:0]
		for phi := range f.Phis(b) {
			incoming = append(incoming, m.read(f.Incoming(phi, from)))
		}
		v := f.First(b)
		for ; v != f.Last(b); v = f.Next(v) {
			if len(incoming) > 0 {
				m.values[v], incoming = incoming[0], incoming[1:]
			} else if err := m.execute(v); err != nil {
				return fmt.Errorf("%w in %v", err, f.Op(v))
			}
		}
		if f.Op(v) == ir.Ret {
			m.trace = append(m.trace, m.read(f.Arg(v, 0)))
			return nil
		}
		if from, b = b, m.successor(v); b == ir.NoBlock {
			return fmt.Errorf("%w in %v", errUndefined, f.Op(v))
		}
	}
	return errTooLong
}

func (m *machine) successor(branch ir.Value) ir.Block {
	args, targets := m.f.Args(branch), m.f.Targets(branch)
	switch op := m.f.Op(branch); {
	case op == ir.Br:
		return targets[0]
	case op == ir.Unreachable || m.read(args[0]).poison:
		return ir.NoBlock
	case op == ir.CondBr:
		return targets[1+m.read(args[0]).n]
	}
	return targets[1+slices.IndexFunc(args[1:], func(c ir.Value) bool { return m.read(c) == m.read(args[0]) })]
}

func (m *machine) execute(v ir.Value) (err error) {
	f, args := m.f, m.f.Args(v)
	var result word
	switch op := f.Op(v); {
	case op == ir.Alloca:
		result = m.allocate(f.SizeOf(f.Inst(v).Elem))
	case op == ir.Load || op == ir.Store:
		result, err = m.access(v)
	case op == ir.Call && f.Intrinsic(v) == ir.NotIntrinsic:
		m.trace = append(m.trace, m.read(args[0]))
		if m.read(args[0]).poison {
			err = errUndefined
		}
	case op == ir.Freeze:
		result.n = m.read(args[0]).n
	case op == ir.Select && !m.read(args[0]).poison:
		result = m.read(args[2+m.read(args[0]).n])
	case op.IsDivision() && m.traps(v):
		err = errUndefined
	case slices.ContainsFunc(args, func(arg ir.Value) bool { return m.read(arg).poison }):
		result = poison
	default:
		result = m.compute(v)
	}
	m.values[v] = result
	return err
}

func (m *machine) traps(division ir.Value) bool {
	f := m.f
	x, y := m.read(f.Arg(division, 0)), m.read(f.Arg(division, 1))
	signed := f.Op(division) == ir.SDiv || f.Op(division) == ir.SRem
	return y.poison || y.n == 0 || signed && y.n == -1 && (x.poison || x.n == -1<<(f.Bits(f.Type(division))-1))
}

// bytesFrom returns the rest of the object that a pointer is in or just past, or nil.
func (m *machine) bytesFrom(ptr word) []word {
	object, offset := ptr.n>>objectShift-1, ptr.n&(1<<objectShift-1)
	if ptr.poison || uint64(object) >= uint64(len(m.objects)) || offset > int64(len(m.objects[object])) {
		return nil
	}
	return m.objects[object][offset:]
}

func (m *machine) access(v ir.Value) (loaded word, err error) {
	f, value := m.f, v
	if f.Op(v) == ir.Store {
		value = f.Arg(v, 0)
	}
	bytes, size := m.bytesFrom(m.read(f.Pointer(v))), f.StoreSize(f.Type(value))
	if int64(len(bytes)) < size {
		return poison, errUndefined
	}
	for i := range bytes[:size] {
		if f.Op(v) == ir.Store {
			bytes[i] = word{m.read(value).n >> (8 * i) & 0xff, m.read(value).poison}
		}
		loaded = word{loaded.n | bytes[i].n<<(8*i), loaded.poison || bytes[i].poison}
	}
	loaded.n = analysis.SignExtend(uint64(loaded.n), f.Bits(f.Type(value)))
	return loaded, nil
}

// compute returns the result of an operation none of whose operands is poison.
func (m *machine) compute(v ir.Value) word {
	f, in := m.f, *m.f.Inst(v)
	first := m.read(f.Arg(v, 0))
	switch in.Op {
	case ir.GEP:
		return m.address(v)
	case ir.PtrToInt, ir.IntToPtr:
		return word{n: analysis.SignExtend(uint64(first.n), f.Bits(in.Type))}
	}
	args := slices.Clone(f.Args(v))
	for i, arg := range args {
		if t := f.Type(arg); t == ir.Ptr && in.Op == ir.ICmp {
			args[i] = f.Int(ir.I64, m.read(arg).n)
		} else if f.IsAggregate(t) {
			args[i] = ir.Value(m.read(arg).n)
		} else if arg.IsLocal() || f.Op(arg) == ir.Undef {
			args[i] = f.Int(t, m.read(arg).n)
		}
	}
	in.Flags = 0
	result := fold.For(f, &nvvm.Config{}).Inst(&in, args)
	if result == ir.NoValue && in.Type != ir.Void {
		panic("the interpreter lacks " + in.Op.String())
	}
	if result == ir.NoValue || f.Op(result) == ir.Poison || m.breaksPromise(v, args, result) {
		return poison
	}
	return m.read(result)
}

func (m *machine) address(gep ir.Value) word {
	base := m.read(m.f.Arg(gep, 0))
	result := base
	for term := range m.f.GEPTerms(gep) {
		result.n += term.Offset
		if term.Index != ir.NoValue {
			result.n += m.read(term.Index).n * term.Scale
		}
	}
	inside := m.bytesFrom(base) != nil && m.bytesFrom(result) != nil && base.n>>objectShift == result.n>>objectShift
	if m.f.Flags(gep).Has(ir.InBounds) && !inside && result != base {
		return poison
	}
	return result
}

// breaksPromise reports whether the flags of v are untrue of constant operands and their result.
func (m *machine) breaksPromise(v ir.Value, args []ir.Value, result ir.Value) bool {
	f, flags := m.f, m.f.Flags(v)
	x, y := m.read(args[0]).n, m.read(args[len(args)-1]).n
	wraps := func(signed bool) bool {
		exact, other := f.BigValue(args[0], signed), f.BigValue(args[len(args)-1], signed)
		switch f.Op(v) {
		case ir.Add:
			exact = new(big.Int).Add(exact, other)
		case ir.Sub:
			exact = new(big.Int).Sub(exact, other)
		case ir.Mul:
			exact = new(big.Int).Mul(exact, other)
		case ir.Shl:
			exact = new(big.Int).Lsh(exact, uint(y))
		}
		return exact.Cmp(f.BigValue(result, signed)) != 0
	}
	isShift := f.Op(v) == ir.LShr || f.Op(v) == ir.AShr
	return flags.Has(ir.NoSignedWrap) && wraps(true) || flags.Has(ir.NoUnsignedWrap) && wraps(false) ||
		flags.Has(ir.Disjoint) && x&y != 0 || flags.Has(ir.NonNegative) && x < 0 ||
		flags.Has(ir.SameSign) && x^y < 0 || flags.Has(ir.Exact) && isShift && x&(1<<y-1) != 0 ||
		flags.Has(ir.Exact) && !isShift && analysis.SignExtend(uint64(m.read(result).n*y), f.Bits(f.Type(v))) != x
}
