package proptest

import (
	"fmt"
	"math/big"
	"slices"
)

// These families move values about without computing: between lanes, types, blocks and memory.
var structuralFamilies = []family{
	anySelect, freeze, bitcast, bitcast, extractLane, insertLane, shuffle, reduction, diamond, diamond, multiway, loop, throughStack,
}

func (p *program) choose(condition, x, y *node) *node {
	return p.partial(x.shape, fmt.Sprintf("select %v, %v, %v", condition, x, y), chosen, condition, x, y)
}

func chosen(l ...lane) lane {
	switch {
	case !l[0].known():
		return unknown
	case l[0].isZero():
		return l[2]
	}
	return l[1]
}

func anySelect(p *program) {
	s := p.anyShape()
	if rarely(p.t, 4) {
		s = s.of(i1)
	}
	p.choose(p.variable(pick(p.t, s.of(i1), shape{scalar: i1})), p.operand(s), p.operand(s))
}

func (p *program) frozen(x *node) *node {
	return p.partial(x.shape, fmt.Sprint("freeze ", x), func(l ...lane) lane { return l[0] }, x)
}

func freeze(p *program) { p.frozen(p.variable(p.anyShape())) }

// sameWidth draws a shape with as many bits as s.
func (p *program) sameWidth(s shape) shape {
	bits := s.bits * s.count()
	choices := []shape{{scalar: scalar{bits: bits}}}
	for _, elem := range slices.Concat(p.ints, p.floats, []scalar{i32, {bits: 8}}) {
		if lanes := bits / elem.bits; bits%elem.bits == 0 && lanes <= 32 {
			choices = append(choices, shape{elem, lanes * min(lanes-1, 1)})
		}
	}
	return pick(p.t, choices...)
}

func (p *program) reinterpret(to shape, text string, x *node) *node {
	return p.whole(to, text, func(args ...[]lane) []lane { return to.split(join(args[0])) }, x)
}

func bitcast(p *program) {
	from := p.anyShape()
	to := p.sameWidth(from)
	if rarely(p.t, 2) {
		from, to = to, from
	}
	x := p.operand(from)
	p.reinterpret(to, fmt.Sprintf("bitcast %v to %v", x, to), x)
}

func (p *program) vectorShape() shape {
	if p.lanes == 0 {
		return shape{p.anyShape().scalar, 4}
	}
	return shape{p.anyShape().scalar, p.lanes}
}

// index returns a lane's number, which may be out of range.
func (p *program) index(s shape) *node {
	if !rarely(p.t, 3) {
		return immediate(below(p.t, s.lanes))
	}
	t := shape{scalar: pick(p.t, p.ints...)}
	return p.binary("and", "", p.variable(t), splat(t, t.int(pick(p.t, s.lanes-1, 3))), wrapping("and", ""))
}

func inRange(index lane, lanes []lane) bool {
	return index.known() && index.raw.Cmp(big.NewInt(int64(len(lanes)))) < 0
}

func extractLane(p *program) {
	s := p.vectorShape()
	x, i := p.operand(s), p.index(s)
	p.whole(shape{scalar: s.scalar}, fmt.Sprintf("extractelement %v, %v", x, i), func(args ...[]lane) []lane {
		if !inRange(args[1][0], args[0]) {
			return []lane{unknown}
		}
		return []lane{args[0][args[1][0].raw.Int64()]}
	}, x, i)
}

func insertLane(p *program) {
	s := p.vectorShape()
	x, member, i := p.operand(s), p.operand(shape{scalar: s.scalar}), p.index(s)
	p.whole(s, fmt.Sprintf("insertelement %v, %v, %v", x, member, i), func(args ...[]lane) []lane {
		result := make([]lane, s.lanes)
		if inRange(args[2][0], args[0]) {
			copy(result, args[0])
			result[args[2][0].raw.Int64()] = args[1][0]
		}
		return result
	}, x, member, i)
}

func shuffle(p *program) {
	s := p.vectorShape()
	x, y := p.variable(s), p.operand(s)
	mask := make([]lane, pick(p.t, s.lanes, s.lanes, 2, 4))
	for i := range mask {
		if !rarely(p.t, 10) {
			mask[i] = i32.int(below(p.t, 2*s.lanes))
		}
	}
	text := fmt.Sprintf("shufflevector %v, %v, %v", x, y, constant(shape{i32, len(mask)}, mask))
	p.whole(shape{s.scalar, len(mask)}, text, func(args ...[]lane) []lane {
		both, result := slices.Concat(args...), make([]lane, len(mask))
		for i, from := range mask {
			if from.known() {
				result[i] = both[from.raw.Int64()]
			}
		}
		return result
	}, x, y)
}

func reduction(p *program) {
	s := p.vectorShape()
	elem, args := shape{scalar: s.scalar}, []*node{p.variable(s)}
	name := pick(p.t, "add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax")
	combine := func(l ...lane) lane { return s.wrap(exactly(name[max(len(name)-3, 0):], l[0], l[1], name[0] == 's')) }
	if s.isFloat() {
		if name = pick(p.t, "fadd", "fmul", "fminimum", "fmaximum"); floatOps[name] == nil {
			combine = extremeOf(name[1:4], "imum")
		} else {
			combine = func(l ...lane) lane { return s.round(floatOps[name](l[0].float(), l[1].float())) }
			args = []*node{p.operand(elem), args[0]}
		}
	}
	p.whole(elem, call(elem, "vector.reduce."+name, args...), func(args ...[]lane) []lane {
		all := slices.Concat(args...)
		for _, next := range all[1:] {
			all[0] = whenKnown(combine)(all[0], next)
		}
		if all[0].isNaN() {
			all[0].anyNaN = true
		}
		return all[:1]
	}, args...)
}

func (p *program) terminate(next, format string, args ...any) {
	fmt.Fprintf(&p.body, "  %s\n%s:\n", fmt.Sprintf(format, args...), next)
	p.block = next
}

// branchable returns x, frozen if it may be poison.
func (p *program) branchable(x *node) *node {
	if slices.ContainsFunc(x.want[:], func(l []lane) bool { return !l[0].known() }) {
		x = p.frozen(x)
	}
	x.used = true
	return x
}

// arm adds some operations under a branch and returns a result. Later code cannot use the others.
func (p *program) arm(s shape) *node {
	outside := len(p.nodes)
	p.depth++
	for range below(p.t, max(6-2*p.depth, 1)) {
		pick(p.t, p.families...)(p)
	}
	result := p.operand(s)
	p.nodes, p.depth = p.nodes[:outside], p.depth-1
	return result
}

func diamond(p *program) {
	s, compared := p.anyShape(), shape{scalar: p.ints[0]}
	condition := p.branchable(pick(p.t, func() *node { return p.variable(shape{scalar: i1}) },
		func() *node { return p.compare(p.variable(compared), p.operand(compared)) })())
	then, otherwise, join := p.newName(), p.newName(), p.newName()
	p.terminate(then, "br %v, label %%%s, label %%%s", condition, then, otherwise)
	x := p.arm(s)
	then = p.block
	p.terminate(otherwise, "br label %%%s", join)
	y := p.arm(s)
	otherwise = p.block
	p.terminate(join, "br label %%%s", join)
	p.partial(s, fmt.Sprintf("phi %v [ %s, %%%s ], [ %s, %%%s ]", s, x.name, then, y.name, otherwise), chosen, condition, x, y)
}

// multiway adds a switch, whose cases are values that some threads have.
func multiway(p *program) {
	s, key := p.anyShape(), p.branchable(p.variable(shape{scalar: pick(p.t, p.ints...)}))
	var cases []lane
	for _, lanes := range key.want[:1+below(p.t, 8)] {
		if l := lanes[0]; l.known() && !slices.ContainsFunc(cases, l.allows) {
			cases = append(cases, l)
		}
	}
	join, operands := p.newName(), []*node{key, p.operand(s)}
	table, incoming := "", fmt.Sprintf("[ %s, %%%s ]", operands[1].name, p.block)
	blocks := make([]string, len(cases), len(cases)+1)
	for i, l := range cases {
		blocks[i] = p.newName()
		table += fmt.Sprintf(" %v %v, label %%%s", key.shape, l, blocks[i])
	}
	blocks = append(blocks, join)
	p.terminate(blocks[0], "switch %v, label %%%s [%s ]", key, join, table)
	for _, next := range blocks[1:] {
		operands = append(operands, p.arm(s))
		incoming += fmt.Sprintf(", [ %s, %%%s ]", operands[len(operands)-1].name, p.block)
		p.terminate(next, "br label %%%s", join)
	}
	p.partial(s, fmt.Sprintf("phi %v %s", s, incoming), func(l ...lane) lane {
		if !l[0].known() {
			return unknown
		}
		return l[2+slices.IndexFunc(cases, l[0].allows)]
	}, operands...)
}

// loop adds a recurrence on two values that change places each time round, so their copies conflict.
func loop(p *program) {
	s, op, count := p.intShape(), pick(p.t, "add", "xor", "mul", "sub"), immediate(below(p.t, 20))
	if rarely(p.t, 2) {
		count = p.binary("and", "", p.branchable(p.variable(count.shape)), immediate(15), wrapping("and", ""))
	}
	x, y := p.operand(s), p.operand(s)
	before, body, after := p.block, p.newName(), p.newName()
	p.terminate(body, "br label %%%s", body)
	i := p.emit("phi i32 [ 0, %%%s ], [ %%%s.i, %%%[2]s ]", before, body)
	a := p.emit("phi %v [ %s, %%%s ], [ %%%s.b, %%%[4]s ]", s, x.name, before, body)
	fmt.Fprintf(&p.body, "  %%%s.b = phi %v [ %s, %%%s ], [ %%%[1]s.next, %%%[1]s ]\n", body, s, y.name, before)
	fmt.Fprintf(&p.body, "  %%%s.next = %s %v %s, %%%[1]s.b\n  %%%[1]s.i = add nuw i32 %[5]s, 1\n", body, op, s, a, i)
	p.terminate(after, "br i1 %s, label %%%s, label %%%s", p.emit("icmp ult i32 %s, %s", i, count.name), body, after)
	p.partial(s, fmt.Sprintf("phi %v [ %s, %%%s ]", s, a, body), func(l ...lane) lane {
		if !l[0].known() {
			return unknown
		}
		a, b := l[1], l[2]
		for range l[0].raw.Int64() {
			a, b = b, whenKnown(func(l ...lane) lane { return wrapping(op, "")(l[0], l[1]) })(a, b)
		}
		return a
	}, count, x, y)
}

// throughStack stores a value, overwrites a part of it, and loads it as another type.
func throughStack(p *program) {
	from := p.anyShape()
	if from.bits%8 != 0 {
		return
	}
	to, size := p.sameWidth(from), from.bits*from.count()/8
	part := shape{scalar: scalar{bits: 8 * min(pick(p.t, 1, 2, 4), size)}}
	x, y, offset := p.operand(from), p.operand(part), below(p.t, size-part.bits/8+1)
	slot := p.emit("alloca [%d x i8], align 16", size)
	fmt.Fprintf(&p.body, "  store %v, ptr %s, align 16\n", x, slot)
	fmt.Fprintf(&p.body, "  store %v, ptr %s, align 1\n", y, p.emit("getelementptr i8, ptr %s, i32 %d", slot, offset))
	p.whole(to, fmt.Sprintf("load %v, ptr %s, align 16", to, slot), func(args ...[]lane) []lane {
		all, patch := join(args[0]), join(args[1])
		if all == nil || patch == nil {
			return to.split(nil)
		}
		memory := make([]byte, size)
		putBytes(memory, all)
		putBytes(memory[offset:][:part.bits/8], patch)
		return to.split(getBytes(memory))
	}, x, y)
}
