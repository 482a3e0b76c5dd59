package proptest

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// A family adds one operation of some kind to a program. The commonest are listed more than once.
type family func(*program)

var integerFamilies = []family{
	arithmetic, arithmetic, arithmetic, bitwise, bitwise, bitwise, shift, shift, shift, division, division,
	resize, resize, resize, compareAndSelect, compareAndSelect, extreme, countBits, reverseBits, funnel,
	saturating, overflowing, fixedPoint, threeWay,
}

type bigOp func(z, x, y *big.Int) *big.Int

var bigOps = map[string]bigOp{
	"add": (*big.Int).Add, "sub": (*big.Int).Sub, "mul": (*big.Int).Mul, "div": (*big.Int).Quo, "rem": (*big.Int).Rem,
	"and": (*big.Int).And, "or": (*big.Int).Or, "xor": (*big.Int).Xor,
	"min": func(_, x, y *big.Int) *big.Int { return slices.MinFunc([]*big.Int{x, y}, (*big.Int).Cmp) },
	"max": func(_, x, y *big.Int) *big.Int { return slices.MaxFunc([]*big.Int{x, y}, (*big.Int).Cmp) },
}

// exactly returns the result of an operation, however many bits it takes.
func exactly(op string, x, y lane, signed bool) *big.Int {
	if op == "shl" {
		return new(big.Int).Lsh(x.number(signed), uint(y.raw.Uint64()))
	}
	return bigOps[op](new(big.Int), x.number(signed), y.number(signed))
}

// sign draws "s" or "u".
func (p *program) sign() (prefix string, signed bool) {
	prefix = pick(p.t, "u", "s")
	return prefix, prefix == "s"
}

func (p *program) binary(op, flags string, x, y *node, eval func(x, y lane) lane) *node {
	return p.strict(x.shape, fmt.Sprintf("%s %s%v, %s", op, flags, x, y.name), func(l ...lane) lane { return eval(l[0], l[1]) }, x, y)
}

// wrapping does add, sub, mul, shl or a bitwise operation under its flags.
func wrapping(op, flags string) func(x, y lane) lane {
	return func(x, y lane) lane {
		if op == "shl" && !isAmount(y) ||
			strings.Contains(flags, "nuw") && !x.holds(exactly(op, x, y, false), false) ||
			strings.Contains(flags, "nsw") && !x.holds(exactly(op, x, y, true), true) ||
			strings.Contains(flags, "disjoint") && exactly("and", x, y, false).Sign() != 0 {
			return unknown
		}
		return x.wrap(exactly(op, x, y, false))
	}
}

func isAmount(l lane) bool { return l.raw.Cmp(big.NewInt(int64(l.bits))) < 0 }

func arithmetic(p *program) {
	s, op, flags := p.intShape(), pick(p.t, "add", "sub", "mul"), p.flags("nuw", "nsw")
	p.binary(op, flags, p.operand(s), p.operand(s), wrapping(op, flags))
}

func bitwise(p *program) {
	s, op, flags := p.intShape(), pick(p.t, "and", "or", "xor"), ""
	if rarely(p.t, 5) {
		s = s.of(i1)
	}
	if op == "or" {
		flags = p.flags("disjoint")
	}
	p.binary(op, flags, p.variable(s), p.operand(s), wrapping(op, flags))
}

// amount returns how far to shift, which is seldom out of range.
func (p *program) amount(s shape) *node {
	switch below(p.t, 6) {
	case 0, 1, 2:
		by := pick(p.t, below(p.t, s.bits), below(p.t, s.bits)&^7, s.bits-1)
		if related := p.edges(s)[0]; isAmount(related) && rarely(p.t, 2) {
			by = int(related.raw.Int64())
		}
		return p.remember(s, s.int(by))
	case 3, 4:
		masked := p.binary("and", "", p.operand(s), splat(s, s.int(1<<(big.NewInt(int64(s.bits)).BitLen()-pick(p.t, 1, 1, 0))-1)), wrapping("and", ""))
		masked.used = true
		return masked
	}
	return p.operand(s)
}

func shift(p *program) {
	s, op := p.intShape(), pick(p.t, "shl", "lshr", "ashr")
	x, by := p.operand(s), p.amount(s)
	if op == "shl" {
		flags := p.flags("nuw", "nsw")
		p.binary(op, flags, x, by, wrapping(op, flags))
		return
	}
	flags := p.flags("exact")
	p.binary(op, flags, x, by, func(x, by lane) lane {
		if !isAmount(by) || flags != "" && !x.isZero() && uint64(x.raw.TrailingZeroBits()) < by.raw.Uint64() {
			return unknown
		}
		return x.wrap(new(big.Int).Rsh(x.number(op == "ashr"), uint(by.raw.Uint64())))
	})
}

// divisor returns a value by which any dividend can be divided without undefined behaviour.
func (p *program) divisor(s shape, signed bool) *node {
	isSafe := func(l lane) bool {
		return l.known() && !l.isZero() && (!signed || l.number(true).Cmp(big.NewInt(-1)) != 0)
	}
	y := pick(p.t, p.randomConstant, p.operand)(s)
	if !slices.ContainsFunc(slices.Concat(y.want[:]...), func(l lane) bool { return !isSafe(l) }) {
		return y
	}
	frozen := p.emit("freeze %v", y)
	next := p.emit("add %v %s, %s", s, frozen, splat(s, truth(signed).resized(s.scalar)).name)
	unsafe := p.emit("icmp ule %v %s, %s", s, next, splat(s, truth(signed).resized(s.scalar)).name)
	y = p.strict(s, fmt.Sprintf("select %v %s, %v, %v %s", s.of(i1), unsafe, splat(s, s.int(1)), s, frozen), func(l ...lane) lane {
		if isSafe(l[0]) {
			return l[0]
		}
		return s.int(1)
	}, y)
	y.used = true
	return y
}

func (l lane) resized(to scalar) lane { return to.wrap(l.raw) }

func division(p *program) {
	s := p.intShape()
	prefix, signed := p.sign()
	if s.bits == 1 && signed {
		return // its only divisor is -1
	}
	x, y := p.operand(s), p.divisor(s, signed)
	for _, op := range pick(p.t, []string{"div"}, []string{"rem"}, []string{"div", "rem"}, []string{"rem", "div"}) {
		flags := ""
		if op == "div" {
			flags = p.flags("exact")
		}
		p.binary(prefix+op, flags, x, y, func(x, y lane) lane {
			if flags != "" && exactly("rem", x, y, signed).Sign() != 0 {
				return unknown
			}
			return x.wrap(exactly(op, x, y, signed))
		})
	}
}

func resize(p *program) {
	from := p.intShape()
	to := from.of(pick(p.t, p.ints[0], p.ints[1], i1, drawInt(p.t)))
	if rarely(p.t, 2) {
		from, to = to, from
	}
	op, flags := "trunc", p.flags("nuw", "nsw")
	switch {
	case to == from:
		return
	case to.bits > from.bits && rarely(p.t, 2):
		op, flags = "sext", ""
	case to.bits > from.bits:
		op, flags = "zext", p.flags("nneg")
	}
	x := p.variable(from)
	p.strict(to, fmt.Sprintf("%s %s%v to %v", op, flags, x, to), func(l ...lane) lane {
		if strings.Contains(flags, "nuw") && !to.holds(l[0].raw, false) ||
			strings.Contains(flags, "nsw") && !to.holds(l[0].number(true), true) ||
			strings.Contains(flags, "nneg") && l[0].negative() {
			return unknown
		}
		return to.wrap(l[0].number(op == "sext"))
	}, x)
}

func (p *program) compare(x, y *node) *node {
	pred, flags := pick(p.t, "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"), p.flags("samesign")
	return p.strict(x.of(i1), fmt.Sprintf("icmp %s%s %v, %s", flags, pred, x, y.name), func(l ...lane) lane {
		if flags != "" && l[0].negative() != l[1].negative() {
			return unknown
		}
		return truth(holds(pred[len(pred)-2:], l[0].number(pred[0] == 's').Cmp(l[1].number(pred[0] == 's'))))
	}, x, y)
}

// holds reports whether a relation such as "le" holds of two numbers whose difference has a sign.
func holds(relation string, sign int) bool {
	return map[string]bool{"eq": sign == 0, "ne": sign != 0, "lt": sign < 0, "le": sign <= 0, "gt": sign > 0, "ge": sign >= 0}[relation]
}

func compareAndSelect(p *program) {
	s := p.intShape()
	x, y := p.variable(s), p.operand(s)
	p.maybeSelect(p.compare(x, y), x, y)
}

// maybeSelect often chooses by a comparison, and often between the values compared.
func (p *program) maybeSelect(condition, x, y *node) {
	if rarely(p.t, 3) {
		return
	}
	if rarely(p.t, 2) {
		x = p.operand(x.shape)
	}
	if rarely(p.t, 2) {
		y = p.operand(x.shape)
	}
	if rarely(p.t, 2) {
		x, y = y, x
	}
	condition.used = true
	p.choose(condition, x, y)
}

func extreme(p *program) {
	s, op := p.intShape(), pick(p.t, "min", "max", "abs")
	if prefix, signed := p.sign(); op != "abs" {
		p.intrinsic(s, prefix+op, func(l ...lane) lane { return s.wrap(exactly(op, l[0], l[1], signed)) }, p.variable(s), p.operand(s))
		return
	}
	p.intrinsic(s, op, func(l ...lane) lane {
		size := new(big.Int).Abs(l[0].number(true))
		if !l[1].isZero() && !s.holds(size, true) {
			return unknown
		}
		return s.wrap(size)
	}, p.operand(s), p.immediateBool())
}

func (p *program) immediateBool() *node { return splat(shape{scalar: i1}, truth(rarely(p.t, 2))) }

func immediate(n int) *node { return splat(shape{scalar: i32}, i32.int(n)) }

func countBits(p *program) {
	s, name := p.intShape(), pick(p.t, "ctpop", "ctlz", "cttz")
	if name == "ctpop" {
		p.intrinsic(s, name, func(l ...lane) lane { return s.int(strings.Count(l[0].raw.Text(2), "1")) }, p.operand(s))
		return
	}
	p.intrinsic(s, name, func(l ...lane) lane {
		switch {
		case l[0].isZero() && !l[1].isZero():
			return unknown
		case l[0].isZero() || name == "ctlz":
			return s.int(s.bits - l[0].raw.BitLen())
		}
		return s.int(int(l[0].raw.TrailingZeroBits()))
	}, p.operand(s), p.immediateBool())
}

func reverseBits(p *program) {
	s, name, group := p.intShape(), "bitreverse", 1
	if s.bits%16 == 0 && rarely(p.t, 2) {
		name, group = "bswap", 8
	}
	p.intrinsic(s, name, func(l ...lane) lane {
		groups := shape{scalar{bits: group}, s.bits / group}.split(l[0].raw)
		slices.Reverse(groups)
		return s.wrap(join(groups))
	}, p.operand(s))
}

func funnel(p *program) {
	s, name := p.intShape(), pick(p.t, "fshl", "fshr")
	high := p.operand(s)
	p.intrinsic(s, name, func(l ...lane) lane {
		by := int(new(big.Int).Mod(l[2].raw, big.NewInt(int64(s.bits))).Int64())
		if name == "fshl" {
			by = s.bits - by
		}
		return s.wrap(new(big.Int).Rsh(join([]lane{l[1], l[0]}), uint(by)))
	}, high, pick(p.t, high, p.operand(s)), pick(p.t, p.operand, p.amount)(s))
}

func saturating(p *program) {
	s, op := p.intShape(), pick(p.t, "add", "sub", "shl")
	prefix, signed := p.sign()
	second := p.operand
	if op == "shl" {
		second = p.amount
	}
	p.intrinsic(s, prefix+op+".sat", func(l ...lane) lane {
		if op == "shl" && !isAmount(l[1]) {
			return unknown
		}
		return s.wrap(s.clamp(exactly(op, l[0], l[1], signed), signed))
	}, p.operand(s), second(s))
}

func overflowing(p *program) {
	s, op := p.intShape(), pick(p.t, "add", "sub", "mul")
	prefix, signed := p.sign()
	p.pairIntrinsic(s, s.of(i1), prefix+op+".with.overflow", func(l ...lane) [2]lane {
		result := exactly(op, l[0], l[1], signed)
		return [2]lane{s.wrap(result), truth(!s.holds(result, signed))}
	}, p.operand(s), p.operand(s))
}

// fixedPoint checks exact results only, since LLVM leaves the direction of rounding open.
func fixedPoint(p *program) {
	s, op, suffix := p.intShape(), pick(p.t, "mul", "div"), pick(p.t, ".fix.sat", ".fix")
	prefix, signed := p.sign()
	if op == "div" && (suffix == ".fix" || s.bits == 1) {
		op = "mul" // an overflow would be undefined behaviour
	}
	scale, y := below(p.t, s.bits), p.operand(s)
	if op == "div" {
		y = p.divisor(s, signed)
	} else if suffix == ".fix" {
		y = splat(s, s.int(below(p.t, 2)))
		if signed && s.bits == 1 {
			return
		}
	}
	p.intrinsic(s, prefix+op+suffix, func(l ...lane) lane {
		numerator, denominator := exactly("mul", l[0], l[1], signed), pow2(scale)
		if op == "div" {
			numerator, denominator = new(big.Int).Lsh(l[0].number(signed), uint(scale)), l[1].number(signed)
		}
		result, rest := new(big.Int).QuoRem(numerator, denominator, new(big.Int))
		if rest.Sign() != 0 && s.holds(result, signed) {
			return unknown
		}
		return s.wrap(s.clamp(result, signed))
	}, p.operand(s), y, immediate(scale))
}

func threeWay(p *program) {
	s := p.intShape()
	to := s.of(scalar{bits: max(pick(p.t, p.ints...).bits, 2)})
	prefix, signed := p.sign()
	if rarely(p.t, 4) {
		p.intrinsic(s, "clmul", carryless, p.operand(s), p.operand(s))
		return
	}
	p.intrinsic(to, prefix+"cmp", func(l ...lane) lane { return to.int(l[0].number(signed).Cmp(l[1].number(signed))) }, p.operand(s), p.operand(s))
}

func carryless(l ...lane) lane {
	product := new(big.Int)
	for i := range l[1].bits {
		if l[1].raw.Bit(i) == 1 {
			product.Xor(product, new(big.Int).Lsh(l[0].raw, uint(i)))
		}
	}
	return l[0].wrap(product)
}
