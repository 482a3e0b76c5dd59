package proptest

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestExpressions checks random expressions on scalars and vectors of any width. Each thread
// has inputs of its own, so one compile tries many values.
func TestExpressions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 3 {
			drawProgram(t).verify(t)
		}
	})
}

// node is a value of the program, with what it must be in each thread.
type node struct {
	shape
	name string // a local name, or a constant
	want [threads][]lane
	used bool
}

func (n *node) String() string { return n.shape.String() + " " + n.name }

// program is a kernel that is being drawn.
type program struct {
	t      *rapid.T
	random *rand.Rand
	// A program keeps to few types, so that its operations can feed each other.
	ints, floats []scalar
	lanes        int
	families     []family
	depth        int        // of branches
	numbers      []*big.Int // the integer constants so far

	body            strings.Builder
	block           string
	names           int
	nodes           []*node
	inputs, outputs []*node
}

// slotBytes is the room for one value of one thread.
const slotBytes = 256

// newProgram returns an empty program on scalars.
func newProgram(t *rapid.T) *program {
	p := &program{t: t, random: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "values"), 0)), block: "entry"}
	p.ints = []scalar{drawInt(t), drawInt(t)}
	p.floats = []scalar{pick(t, single, double, half, bfloat), pick(t, single, double, half, bfloat)}
	return p
}

func drawProgram(t *rapid.T) *program {
	p := newProgram(t)
	p.lanes = pick(t, 0, 0, 0, 0, 0, 0, 2, 2, 4, 4, 1, 3, 8)
	families := pick(t, integerFamilies, integerFamilies, floatFamilies, slices.Concat(integerFamilies, floatFamilies))
	p.families = slices.Concat(families, families, structuralFamilies)
	if !rarely(t, 3) { // with few kinds of operation, a given pair or triple of them is far likelier
		p.families = []family{pick(t, families...), pick(t, families...), pick(t, families...), pick(t, p.families...)}[below(t, 3):]
	}
	rapid.SliceOfN(rapid.Custom(func(t *rapid.T) bool {
		p.t = t
		pick(t, p.families...)(p)
		return true
	}), 3, 32).Draw(t, "steps")
	return p
}

func drawInt(t *rapid.T) scalar {
	if rarely(t, 4) {
		return scalar{bits: 1 + below(t, pick(t, 32, 64, 200))}
	}
	return scalar{bits: pick(t, 32, 32, 64, 64, 8, 16, 128, 1)}
}

func (p *program) shapeOf(elem scalar) shape {
	if rarely(p.t, 8) {
		return shape{scalar: elem}
	}
	return shape{elem, p.lanes}
}

func (p *program) intShape() shape { return p.shapeOf(pick(p.t, p.ints[0], p.ints[0], p.ints[1])) }
func (p *program) floatShape() shape {
	return p.shapeOf(pick(p.t, p.floats[0], p.floats[0], p.floats[1]))
}
func (p *program) anyShape() shape { return pick(p.t, p.intShape, p.intShape, p.floatShape)() }

// operand returns an earlier value of a shape, a constant or a new input.
func (p *program) operand(s shape) *node {
	if rarely(p.t, 3) {
		return p.randomConstant(s)
	}
	return p.variable(s)
}

func (p *program) variable(s shape) *node {
	var fitting []*node
	for _, n := range slices.Backward(p.nodes) {
		if n.shape == s {
			fitting = append(fitting, n)
		}
	}
	switch {
	case len(fitting) == 0 || rarely(p.t, 2*len(fitting)):
		return p.input(s)
	case !fitting[0].used && !rarely(p.t, 4):
		fitting[0].used = true
		return fitting[0]
	}
	return pick(p.t, fitting[:min(len(fitting), pick(p.t, 3, 3, 99))]...)
}

func (p *program) edges(s shape) []lane {
	lanes := make([]lane, s.count())
	for i := range lanes {
		lanes[i] = s.edge(p.random)
		if !s.isFloat() && len(p.numbers) > 0 && p.random.IntN(2) == 0 {
			lanes[i] = p.relative(s.scalar)
		}
	}
	return lanes
}

// relative returns a number that is tied to an earlier constant, as those in an idiom are.
func (p *program) relative(s scalar) lane {
	n := p.numbers[max(len(p.numbers)-1-p.random.IntN(4), 0)]
	shift := int(new(big.Int).Mod(n, big.NewInt(int64(s.bits))).Int64())
	choices := []*big.Int{
		n, n, plus(n, 1), plus(n, -1), new(big.Int).Neg(n), new(big.Int).Not(n), new(big.Int).Lsh(n, 1), big.NewInt(int64(s.bits - shift)),
		pow2(shift), plus(pow2(shift), -1), new(big.Int).Neg(pow2(shift)), plus(pow2(s.bits-shift), -1),
	}
	return s.wrap(choices[p.random.IntN(len(choices))])
}

// remember returns the splat of an integer, and notes it for [program.relative].
func (p *program) remember(s shape, l lane) *node {
	if !s.isFloat() {
		p.numbers = append(p.numbers, l.number(true))
	}
	return splat(s, l)
}

func (p *program) randomConstant(s shape) *node {
	lanes := p.edges(s)
	if n := pick(p.t, -1, 0, 1, 2); rarely(p.t, 4) {
		lanes[0] = s.int(n)
		if s.isFloat() {
			lanes[0] = s.round(float64(n) * pick(p.t, 1, -0.25))
		}
	}
	if !rarely(p.t, 3) {
		return p.remember(s, lanes[0])
	}
	if s.lanes > 1 && rarely(p.t, 4) {
		lanes[below(p.t, s.lanes)] = unknown
	}
	return constant(s, lanes)
}

func splat(s shape, l lane) *node { return constant(s, slices.Repeat([]lane{l}, s.count())) }

func constant(s shape, lanes []lane) *node {
	n := &node{shape: s, name: s.spell(lanes)}
	for thread := range n.want {
		n.want[thread] = lanes
	}
	return n
}

func (p *program) input(s shape) *node {
	n := p.define(s, "load %v, ptr %s, align %d", s, p.slot("in", len(p.inputs)), pick(p.t, 16, 16, 16, 4, 1))
	for thread := range n.want {
		n.want[thread] = p.edges(s)
		if other := p.nodes[p.random.IntN(len(p.nodes))]; other.shape == s && p.random.IntN(4) == 0 && join(other.want[thread]) != nil {
			n.want[thread] = other.want[thread] // equal operands are an edge too
		}
	}
	n.used, p.inputs = true, append(p.inputs, n)
	return n
}

func (p *program) slot(buffer string, i int) string {
	return p.emit("getelementptr inbounds i8, ptr %%%s, i64 %d", buffer, i*threads*slotBytes)
}

func (p *program) newName() string {
	p.names++
	return fmt.Sprint("v", p.names)
}

// emit adds an instruction, and returns its name.
func (p *program) emit(format string, args ...any) string {
	name := "%" + p.newName()
	fmt.Fprintf(&p.body, "  %s = %s\n", name, fmt.Sprintf(format, args...))
	return name
}

// define adds an instruction whose expected values are still to be filled in.
func (p *program) define(s shape, format string, args ...any) *node {
	p.nodes = append(p.nodes, &node{shape: s, name: p.emit(format, args...)})
	return p.nodes[len(p.nodes)-1]
}

// whole adds an instruction whose result in a thread is eval of its operands there.
func (p *program) whole(s shape, text string, eval func(args ...[]lane) []lane, operands ...*node) *node {
	n := p.define(s, "%s", text)
	for thread := range n.want {
		var args [][]lane
		for _, operand := range operands {
			args = append(args, operand.want[thread])
		}
		n.want[thread] = eval(args...)
	}
	return n
}

// partial is whole for an instruction that works lane by lane. A scalar operand serves each lane.
func (p *program) partial(s shape, text string, eval func(x ...lane) lane, operands ...*node) *node {
	return p.whole(s, text, func(args ...[]lane) []lane {
		result := make([]lane, s.count())
		for i := range result {
			var x []lane
			for _, arg := range args {
				x = append(x, arg[i%len(arg)])
			}
			result[i] = eval(x...)
		}
		return result
	}, operands...)
}

// strict is partial for an instruction whose result is unknown if an operand is.
func (p *program) strict(s shape, text string, eval func(x ...lane) lane, operands ...*node) *node {
	return p.partial(s, text, whenKnown(eval), operands...)
}

func whenKnown(eval func(x ...lane) lane) func(x ...lane) lane {
	return func(x ...lane) lane {
		if slices.ContainsFunc(x, func(l lane) bool { return !l.known() }) {
			return unknown
		}
		return eval(x...)
	}
}

// call spells a call to an intrinsic. The reader declares it, and adds the suffixes of its name.
func call(result any, name string, args ...*node) string {
	var list []string
	for _, arg := range args {
		list = append(list, arg.String())
	}
	return fmt.Sprintf("call %v @llvm.%s(%s)", result, name, strings.Join(list, ", "))
}

func (p *program) intrinsic(s shape, name string, eval func(x ...lane) lane, args ...*node) *node {
	return p.strict(s, call(s, name, args...), eval, args...)
}

// pairIntrinsic calls an intrinsic that returns a struct of two, and takes that apart.
func (p *program) pairIntrinsic(first, second shape, name string, eval func(x ...lane) [2]lane, args ...*node) {
	t := fmt.Sprintf("{ %v, %v }", first, second)
	pair := p.emit("%s", call(t, name, args...))
	for i, s := range []shape{first, second} {
		p.strict(s, fmt.Sprintf("extractvalue %s %s, %d", t, pair, i), func(x ...lane) lane { return eval(x...)[i] }, args...)
	}
}

// flags draws some of the given flags, each followed by a space.
func (p *program) flags(choices ...string) (drawn string) {
	for _, flag := range choices {
		if rarely(p.t, 4) {
			drawn += flag + " "
		}
	}
	return drawn
}

func (p *program) verify(t *rapid.T) {
	text, buffers := p.finish()
	execute(t, drawCPU(t), text, buffers, func(results [][]byte) error { return p.check(results[1]) })
}

// finish stores the values that nothing uses, and returns the module with its two buffers.
func (p *program) finish() (string, [][]byte) {
	for _, n := range p.nodes {
		if !n.used {
			align := []int{16, 16, 16, 2, 1}[p.random.IntN(5)]
			fmt.Fprintf(&p.body, "  store %v, ptr %s, align %d\n", n, p.slot("out", len(p.outputs)), align)
			p.outputs = append(p.outputs, n)
		}
	}
	in := make([]byte, (len(p.inputs)+1)*threads*slotBytes)
	for i, n := range p.inputs {
		for thread, lanes := range n.want {
			putBytes(slotOf(in, i, thread), join(lanes))
		}
	}
	return fmt.Sprintf(`target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @k(ptr %%inputs, ptr %%outputs) {
entry:
  %%thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %%in = getelementptr inbounds [%d x i8], ptr %%inputs, i32 %%thread
  %%out = getelementptr inbounds [%[1]d x i8], ptr %%outputs, i32 %%thread
%s  ret void
}
`, slotBytes, &p.body), [][]byte{in, make([]byte, (len(p.outputs)+1)*threads*slotBytes)}
}

func slotOf(buffer []byte, i, thread int) []byte {
	return buffer[(i*threads+thread)*slotBytes:][:slotBytes]
}

func (p *program) check(out []byte) error {
	for i, n := range p.outputs {
		for thread, want := range n.want {
			if got := n.split(getBytes(slotOf(out, i, thread))); !slices.EqualFunc(want, got, lane.allows) {
				return fmt.Errorf("%s is %s in thread %d, where the values must be\n%s", n.name, n.spell(got), thread, p.values(thread))
			}
		}
	}
	return nil
}

func (p *program) values(thread int) (text string) {
	for _, n := range p.nodes {
		text += fmt.Sprintf("; %s = %v %s\n", n.name, n.shape, n.spell(n.want[thread]))
	}
	return text
}
