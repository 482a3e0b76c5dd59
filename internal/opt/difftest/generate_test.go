package difftest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// arrayLen is the length of each array of i32 that a program uses.
const arrayLen = 16

// generator writes one function as an unoptimising front end would, with each variable in memory.
type generator struct {
	*rand.Rand
	slots, body, metadata strings.Builder

	names, nodes int
	variables    []variable // those that statements assign come first
	counters     []variable // of the loops around the statement at hand
	breaks       []string   // where a break or continue can go
	labels       []string   // where a goto can go
	left         int        // statements
}

type variable struct{ slot, typ string }

const assignable = 6

// generate returns a module with the function @f, whose behaviour is its result, what it leaves
// in two arrays that may be one, and the values that it passes to @emit.
func generate(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.left = 3 + g.IntN(20)
	for i := range assignable {
		v := g.declare([]string{"i32", "i32", "i32", "i32", "i64", "i8"}[i])
		g.store(v, g.convert(g.pick("%a", "%b", "%c", "0", "1"), "i32", v.typ))
	}
	for i := range arrayLen {
		g.line("store i32 %d, ptr %s", i, g.value("getelementptr inbounds i32, ptr %%local, i64 %d", i))
	}
	for g.left > 0 {
		g.statement(0)
	}
	for _, v := range g.variables {
		if g.oneIn(2) {
			g.emit(g.load(v), v.typ)
		}
	}
	g.line("ret i32 %s", g.expression("i32", 2))
	return fmt.Sprintf("declare void @emit(i64 noundef) %s\ndefine i32 @f(i32 %%a, i32 %%b, i32 %%c, ptr %%m, ptr %%n, ptr noalias %%own) %s{\n"+
		"  %%local = alloca [%d x i32]\n%s%s}\n%s", g.pick("", "memory(inaccessiblemem: readwrite) willreturn nounwind", "convergent"),
		g.pick("", "mustprogress "), arrayLen, &g.slots, &g.body, &g.metadata)
}

func (g *generator) oneIn(n int) bool              { return g.IntN(n) == 0 }
func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.body, "  "+format+"\n", args...) }

func (g *generator) value(format string, args ...any) string {
	name := g.name("%v")
	g.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

// start ends the block at hand with a terminator, and starts the block label.
func (g *generator) start(label, terminator string, args ...any) {
	g.line(terminator, args...)
	fmt.Fprintf(&g.body, "%s:\n", label)
}

func (g *generator) jump(to, next string) { g.start(next, "br label %%%s", to) }

func (g *generator) declare(typ string) variable {
	v := variable{g.name("%s"), typ}
	fmt.Fprintf(&g.slots, "  %s = alloca %s\n  store %[2]s zeroinitializer, ptr %[1]s\n", v.slot, typ)
	if typ != "ptr" {
		g.variables = append(g.variables, v)
	}
	return v
}

func (g *generator) load(v variable) string     { return g.value("load %s, ptr %s", v.typ, v.slot) }
func (g *generator) store(v variable, x string) { g.line("store %s %s, ptr %s", v.typ, x, v.slot) }
func (g *generator) emit(x, typ string)         { g.line("call void @emit(i64 %s)", g.convert(x, typ, "i64")) }

func (g *generator) convert(x, from, to string) string {
	switch {
	case from == to:
		return x
	case to == "i8" || from == "i64":
		return g.value("trunc %s %s to %s", from, x, to)
	}
	return g.value("%s %s %s to %s", g.pick("sext", "sext", "zext"), from, x, to)
}

func (g *generator) constant() string {
	return g.pick("0", "0", "1", "1", "2", "3", "4", "5", "7", "8", "9", "16", "37", "-1", "-2", "-5", "120", "127", "-128")
}

func (g *generator) flags() string { return g.pick("", "", "", "nsw ", "nsw ", "nsw ", "nuw ") }

func (g *generator) leaf(typ string) string {
	v := g.variables[g.IntN(len(g.variables))]
	switch n := g.IntN(10); {
	case n < 2:
		return g.constant()
	case n < 4:
		return g.convert(g.pick("%a", "%b", "%c"), "i32", typ)
	case n < 7 && len(g.counters) > 0:
		v = g.counters[g.IntN(len(g.counters))]
	}
	return g.convert(g.load(v), v.typ, typ)
}

func (g *generator) expression(typ string, depth int) string {
	if depth == 0 || g.oneIn(3) {
		return g.leaf(typ)
	}
	if g.oneIn(5) {
		return g.convert(g.value("load i32, ptr %s", g.element()), "i32", typ)
	}
	x, y := g.expression(typ, depth-1), g.expression(typ, depth-1)
	switch g.IntN(12) {
	case 0:
		return g.value("select i1 %s, %s %s, %[2]s %[4]s", g.comparison(), typ, x, y)
	case 1:
		return g.value("%s %s %s, %s", g.pick("sdiv", "urem"), typ, x, g.value("or %s %s, 2", typ, y))
	case 2:
		return g.value("%s %s %s, %d", g.pick("shl", "shl nsw", "lshr", "ashr"), typ, x, g.IntN(4))
	}
	return g.value("%s %s %s, %s", g.pick("add", "add", "add nsw", "sub", "sub nsw", "mul", "mul nsw", "and", "or", "xor"), typ, x, y)
}

// element returns an address that is most often within an array.
func (g *generator) element() string {
	typ := g.pick("i32", "i64")
	index := g.expression(typ, 1)
	if len(g.counters) > 0 && g.oneIn(3) {
		v := g.counters[len(g.counters)-1]
		typ, index = v.typ, g.value("add nsw %s %s, %d", v.typ, g.load(v), g.IntN(3))
		if g.oneIn(2) {
			typ, index = "i64", g.value("mul i64 %s, %s", g.convert(index, typ, "i64"), g.convert(g.value("and i32 %%b, 3"), "i32", "i64"))
		}
	} else {
		index = g.value("and %s %s, %d", typ, index, arrayLen-1)
	}
	return g.value("getelementptr inbounds i32, ptr %s, i64 %s", g.pick("%m", "%n", "%own", "%local"), g.convert(index, typ, "i64"))
}

func (g *generator) comparison() string {
	typ := g.pick("i32", "i32", "i32", "i64", "i8")
	x, y := g.expression(typ, g.IntN(2)), g.constant()
	if g.oneIn(3) {
		y = g.leaf(typ)
	}
	return g.value("icmp %s %s %s, %s", g.pick("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ugt"), typ, x, y)
}

// branch goes to yes or no on a condition that may have short circuits, and then starts next.
func (g *generator) branch(yes, no, next string) {
	switch more := g.name("b"); g.IntN(6) {
	case 0:
		g.branch(more, no, more)
	case 1:
		g.branch(yes, more, more)
	}
	g.start(next, "br i1 %s, label %%%s, label %%%s", g.comparison(), yes, no)
}

func (g *generator) block(depth int) {
	for n := g.IntN(4); n > 0 && g.left > 0; n-- {
		g.statement(depth + 1)
	}
	if g.oneIn(5) {
		g.leave()
	}
}

// leave jumps away, in a way that may make the flow irreducible.
func (g *generator) leave() {
	next := g.name("b")
	switch n := g.IntN(12); {
	case n < 8 && len(g.breaks) > 0:
		g.jump(g.breaks[g.IntN(len(g.breaks))], next)
	case n == 8 && len(g.labels) > 0:
		g.branch(g.pick(g.labels...), next, next)
	case n == 9:
		g.start(next, "ret i32 %s", g.leaf("i32"))
	case n == 10 && g.oneIn(3):
		g.start(next, "unreachable")
	}
}

func (g *generator) statement(depth int) {
	g.left--
	kinds := 14
	if depth > 3 {
		kinds = 7
	}
	v := g.variables[g.IntN(assignable)]
	switch g.IntN(kinds) {
	case 0:
		g.store(v, g.expression(v.typ, 2))
	case 1:
		g.store(v, g.constant())
	case 2:
		g.store(v, g.value("add %s %s, %s", v.typ, g.load(v), g.expression(v.typ, 1)))
	case 3:
		g.emit(g.expression(v.typ, 2), v.typ)
	case 4:
		g.line("store i32 %s, ptr %s", g.expression("i32", 1), g.element())
	case 5:
		at := g.element()
		g.line("store i32 %s, ptr %s", g.value("add i32 %s, %s", g.value("load i32, ptr %s", at), g.leaf("i32")), at)
	case 6:
		g.labels = append(g.labels, g.name("b"))
		g.jump(g.labels[len(g.labels)-1], g.labels[len(g.labels)-1])
	case 7, 8, 9:
		yes, no, end := g.name("b"), g.name("b"), g.name("b")
		g.branch(yes, no, yes)
		g.block(depth)
		g.jump(end, no)
		g.block(depth)
		g.jump(end, end)
	case 10:
		g.switchOver(v, depth)
	default:
		g.loop(depth)
	}
}

func (g *generator) switchOver(result variable, depth int) {
	typ, end := g.pick("i32", "i32", "i8"), g.name("b")
	arms, cases := []string{g.name("b")}, ""
	stride, first, slope := 1+g.IntN(3)/2, g.IntN(5)-2, g.IntN(4)
	for i := range 1 + g.IntN(7) {
		if !g.oneIn(4) {
			arms = append(arms, g.name("b"))
		}
		cases += fmt.Sprintf(" %s %d, label %%%s", typ, first+i*stride, arms[len(arms)-1])
	}
	g.start(arms[0], "switch %s %s, label %%%s [%s ]", typ, g.expression(typ, 1), arms[0], cases)
	style := g.IntN(4)
	for i, next := range append(arms[1:], end) {
		switch style {
		case 0:
			g.store(result, fmt.Sprint(3+i*slope))
		case 1:
			g.store(result, g.constant())
		default:
			g.block(depth)
		}
		g.jump(g.pick(end, end, end, end, end, end, next), next)
	}
}

func (g *generator) loop(depth int) {
	typ := g.pick("i32", "i32", "i32", "i64", "i64", "i8")
	low, high := g.pick("0", "0", "0", "1", "-3", "100"), g.pick("1", "2", "3", "4", "8", "12", "13", "40", "127")
	if g.oneIn(4) {
		low = g.leaf(typ)
	}
	if g.oneIn(2) {
		high = g.leaf(typ)
	} else if g.oneIn(4) {
		high = g.value("add %s%s %s, %s", g.flags(), typ, low, high)
	}
	step, pred := g.pick("1", "1", "1", "1", "2", "3", "4"), g.pick("slt", "slt", "slt", "sle", "ult", "ule", "ne")
	op := "add " + g.flags()
	switch g.IntN(10) {
	case 0, 1:
		low, high, op, step, pred = high, low, g.pick("add ", "add nsw "), "-"+step, strings.Replace(pred, "l", "g", 1)
	case 2:
		low, high, op, step, pred = high, "0", "lshr ", "1", "ugt"
	case 3:
		step = g.value("or %s %s, 1", typ, g.leaf(typ))
	}
	i := g.declare(typ)
	g.store(i, low)
	advance := func() { g.store(i, g.value("%s%s %s, %s", op, typ, g.load(i), step)) }
	test := func() string { return g.value("icmp %s %s %s, %s", pred, typ, g.load(i), high) }
	if g.oneIn(8) {
		advance, test = g.pointerWalk()
	}
	seen := i
	if g.oneIn(4) { // the body sees one counter, and the test another
		g.variables = g.variables[:len(g.variables)-1]
		seen = g.declare(typ)
		g.store(seen, g.pick("0", "0", "1", "120"))
		first := advance
		advance = func() {
			first()
			g.store(seen, g.value("add %s%s %s, %s", g.flags(), typ, g.load(seen), g.pick("1", "1", "2", "-1", "64")))
		}
	}
	// The bounds are values, so a goto may not skip them.
	labels := len(g.labels)
	g.counters = append(g.counters, seen)
	g.loopBody(depth, advance, test)
	g.counters, g.labels = g.counters[:len(g.counters)-1], g.labels[:labels]
}

// pointerWalk starts a loop that steps a pointer through part of an array.
func (g *generator) pointerWalk() (advance func(), test func() string) {
	p, array, pred := g.declare("ptr"), g.pick("%m", "%own", "%local"), g.pick("ne", "ult")
	end := g.value("getelementptr inbounds i32, ptr %s, i32 %s", array, g.value("and i32 %s, %d", g.leaf("i32"), arrayLen-1))
	g.store(p, array)
	advance = func() {
		at := g.load(p)
		g.line("store i32 %s, ptr %s", g.leaf("i32"), at)
		g.store(p, g.value("getelementptr inbounds i32, ptr %s, i64 1", at))
	}
	return advance, func() string { return g.value("icmp %s ptr %s, %s", pred, g.load(p), end) }
}

func (g *generator) loopBody(depth int, advance func(), test func() string) {
	top, body, again, end := g.name("b"), g.name("b"), g.name("b"), g.name("b")
	testsFirst := !g.oneIn(4)
	g.jump(top, top)
	if testsFirst {
		g.start(body, "br i1 %s, label %%%s, label %%%s", test(), body, end)
	}
	g.breaks = append(g.breaks, again, end)
	for n := g.IntN(4); n > 0; n-- {
		g.statement(depth + 1)
	}
	g.breaks = g.breaks[:len(g.breaks)-2]
	g.jump(again, again)
	advance()
	if testsFirst {
		g.start(end, "br label %%%s%s", top, g.hints())
	} else {
		g.start(end, "br i1 %s, label %%%s, label %%%s%s", test(), top, end, g.hints())
	}
}

func (g *generator) hints() string {
	if !g.oneIn(3) {
		return ""
	}
	g.nodes++
	fmt.Fprintf(&g.metadata, "!%d = distinct !{!%[1]d, !{!\"llvm.loop.unroll.%s}}\n", g.nodes,
		g.pick(`enable"`, `full"`, `disable"`, `count", i32 2`, `count", i32 3`, `count", i32 4`))
	return fmt.Sprintf(", !llvm.loop !%d", g.nodes)
}
