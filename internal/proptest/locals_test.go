package proptest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// recordBytes is the size of each local, and of what each pointer parameter points to.
const recordBytes = 32

// TestLocals checks functions that move the bytes of small locals about under many types, and
// lend or copy them to each other. It is aimed at inlining and at scalar replacement.
func TestLocals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var routines []*routine
		var text strings.Builder
		for i := range 1 + below(t, 4) {
			routines = append(routines, drawRoutine(t, fmt.Sprint("f", i), routines, &text))
		}
		top := routines[len(routines)-1]
		fmt.Fprintf(&text, `define ptx_kernel void @k(ptr %%records) {
  %%thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %%p = getelementptr inbounds [%d x i8], ptr %%records, i32 %%thread
  %%q = getelementptr inbounds i8, ptr %%p, i32 %d
  call void @%s(ptr %%p, ptr %s %%q, i32 %%thread)
  ret void
}
`, 2*recordBytes, recordBytes, top.name, top.passing)
		records := randomBytes(t, threads*2*recordBytes)
		want := slices.Clone(records)
		for thread := range threads {
			own := want[thread*2*recordBytes:]
			top.call(own[:recordBytes], own[recordBytes:][:recordBytes], thread)
		}
		execute(t, drawCPU(t), text.String(), [][]byte{records}, func(results [][]byte) error { return equalBytes(results[0], want) })
	})
}

// routine is a function of two pointers and a number, whose bits decide its branches.
type routine struct {
	program
	name    string
	passing string // the attributes of the second pointer
	callees []*routine
	records []string // the pointers in scope
	actions []action
}

// frame is one run of a routine in the reference.
type frame struct {
	records map[string][]byte
	number  int
}

type action func(*frame)

func (f *frame) run(actions []action) {
	for _, do := range actions {
		do(f)
	}
}

var localTypes = []string{"[32 x i8]", "{ i64, float, i16, i16, ptr, double }", "<8 x float>", "[4 x { i32, half, i8, i8 }]"}

func drawRoutine(t *rapid.T, name string, callees []*routine, text *strings.Builder) *routine {
	r := &routine{program: program{t: t, block: "entry"}, name: name, callees: callees, records: []string{"%a", "%b", "%a", "%b", "%p", "%q"}}
	r.passing = pick(t, "align 8", "byval([32 x i8]) align 8")
	fmt.Fprintf(&r.body, "  %%a = alloca %s, align 8\n  %%b = alloca %s, align 16\n", pick(t, localTypes...), pick(t, localTypes...))
	r.copyRecord("%a", "%p")
	r.copyRecord("%b", "%q")
	r.actions = r.statements(1 + below(t, 10))
	r.copyRecord("%p", "%a")
	fmt.Fprintf(text, "define %s void @%s(ptr align 8 %%p, ptr %s %%q, i32 %%n) %s {\nentry:\n%s  ret void\n}\n",
		pick(t, "internal", "internal", "linkonce_odr", ""), name, r.passing, pick(t, "", "", "noinline"), &r.body)
	return r
}

func (r *routine) copyRecord(to, from string) {
	fmt.Fprintf(&r.body, "  call void @llvm.memcpy(ptr align 8 %s, ptr align 8 %s, i64 %d, i1 false)\n", to, from, recordBytes)
}

func (r *routine) call(p, q []byte, number int) {
	if strings.HasPrefix(r.passing, "byval") {
		q = slices.Clone(q)
	}
	f := frame{map[string][]byte{"%p": p, "%q": q, "%a": slices.Clone(p), "%b": slices.Clone(q)}, number}
	f.run(r.actions)
	copy(p, f.records["%a"])
}

func (r *routine) statements(n int) (actions []action) {
	outer := r.records
	for range n {
		choices := []func() action{r.move, r.move, r.move, r.increment, r.increment, r.transfer, r.fill, r.choose}
		if r.depth < 2 {
			choices = append(choices, r.branch, r.repeat)
		}
		if len(r.callees) > 0 {
			choices = append(choices, r.invoke, r.invoke)
		}
		actions = append(actions, pick(r.t, choices...)())
	}
	r.records = outer
	return actions
}

// span draws the address of some bytes, spelled with its alignment.
func (r *routine) span(size int) (name string, align int, find func(*frame) []byte) {
	record, step := pick(r.t, r.records...), pick(r.t, min(size&-size, 8), min(size&-size, 8), 4, 1)
	offset := step * below(r.t, (recordBytes-size)/step+1)
	name = r.emit("getelementptr inbounds i8, ptr %s, i32 %d", record, offset)
	if offset+step+size > recordBytes || !rarely(r.t, 8) {
		return name, step, func(f *frame) []byte { return f.records[record][offset:][:size] }
	}
	name = r.emit("getelementptr inbounds [%d x i8], ptr %s, i32 %s", step, name, r.emit("and i32 %%n, 1"))
	return name, step, func(f *frame) []byte { return f.records[record][offset+step*(f.number&1):][:size] }
}

type sizedType struct {
	name string
	size int
}

var movedTypes = []sizedType{
	{"i32", 4}, {"i8", 1}, {"i16", 2}, {"i24", 3}, {"i64", 8}, {"i128", 16}, {"half", 2}, {"float", 4}, {"double", 8}, {"ptr", 8},
	{"<4 x i8>", 4}, {"<2 x half>", 4}, {"<3 x i16>", 6}, {"<2 x float>", 8}, {"<8 x half>", 16}, {"<4 x i32>", 16}, {"<2 x ptr>", 16},
	{"<16 x i1>", 2}, {"{ i32, i16, i8, i8 }", 8}, {"[3 x float]", 12}, {"{ ptr, [2 x i32] }", 16},
}

func (r *routine) move() action {
	t := pick(r.t, movedTypes...)
	from, fromAlign, source := r.span(t.size)
	to, toAlign, target := r.span(t.size)
	fmt.Fprintf(&r.body, "  store %s %s, ptr %s, align %d\n", t.name, r.emit("load %s, ptr %s, align %d", t.name, from, fromAlign), to, toAlign)
	return func(f *frame) { copy(target(f), source(f)) }
}

func (r *routine) increment() action {
	size := pick(r.t, 4, 1, 2, 8)
	at, align, find := r.span(size)
	sum := r.emit("add i%d %s, 1", 8*size, r.emit("load i%d, ptr %s, align %d", 8*size, at, align))
	fmt.Fprintf(&r.body, "  store i%d %s, ptr %s, align %d\n", 8*size, sum, at, align)
	return func(f *frame) {
		bytes := find(f)
		for i := range bytes {
			if bytes[i]++; bytes[i] != 0 {
				break
			}
		}
	}
}

func (r *routine) transfer() action {
	size := pick(r.t, 32, 16, 12, 8, 7, 3)
	from, fromAlign, source := r.span(size)
	to, toAlign, target := r.span(size)
	fmt.Fprintf(&r.body, "  call void @llvm.memmove(ptr align %d %s, ptr align %d %s, i64 %d, i1 false)\n", toAlign, to, fromAlign, from, size)
	return func(f *frame) { copy(target(f), source(f)) }
}

func (r *routine) fill() action {
	size, value := pick(r.t, 4, 16, 10, 1), pick(r.t, 0, 0x5a)
	at, align, find := r.span(size)
	fmt.Fprintf(&r.body, "  call void @llvm.memset(ptr align %d %s, i8 %d, i64 %d, i1 false)\n", align, at, value, size)
	return func(f *frame) { copy(find(f), slices.Repeat([]byte{byte(value)}, size)) }
}

func (r *routine) condition() (string, func(*frame) bool) {
	bit := 1 << below(r.t, 5)
	return r.emit("icmp ne i32 %s, 0", r.emit("and i32 %%n, %d", bit)), func(f *frame) bool { return f.number&bit != 0 }
}

// either brings into scope a pointer that is one of two.
func (r *routine) either(name, ifTrue, ifFalse string, holds func(*frame) bool) action {
	r.records = slices.Concat(r.records, []string{name, name})
	return func(f *frame) {
		f.records[name] = f.records[ifFalse]
		if holds(f) {
			f.records[name] = f.records[ifTrue]
		}
	}
}

func (r *routine) choose() action {
	test, holds := r.condition()
	x, y := pick(r.t, r.records...), pick(r.t, r.records...)
	return r.either(r.emit("select i1 %s, ptr %s, ptr %s", test, x, y), x, y, holds)
}

func (r *routine) nested() []action {
	r.depth++
	defer func() { r.depth-- }()
	return r.statements(1 + below(r.t, 3))
}

func (r *routine) branch() action {
	test, holds := r.condition()
	head, then, join := r.block, r.newName(), r.newName()
	r.terminate(then, "br i1 %s, label %%%s, label %%%s", test, then, join)
	actions := r.nested()
	last := r.block
	r.terminate(join, "br label %%%s", join)
	x, y := pick(r.t, r.records...), pick(r.t, r.records...)
	merge := r.either(r.emit("phi ptr [ %s, %%%s ], [ %s, %%%s ]", x, last, y, head), x, y, holds)
	return func(f *frame) {
		if holds(f) {
			f.run(actions)
		}
		merge(f)
	}
}

func (r *routine) repeat() action {
	trips := r.emit("and i32 %%n, 3")
	entry, head, latch, exit, next := r.block, r.newName(), r.newName(), r.newName(), r.newName()
	r.terminate(head, "br label %%%s", head)
	count := r.emit("phi i32 [ 0, %%%s ], [ %%%s, %%%s ]", entry, next, latch)
	actions := r.nested()
	r.terminate(latch, "br label %%%s", latch)
	fmt.Fprintf(&r.body, "  %%%s = add i32 %s, 1\n", next, count)
	r.terminate(exit, "br i1 %s, label %%%s, label %%%s", r.emit("icmp ult i32 %s, %s", count, trips), head, exit)
	return func(f *frame) {
		for range 1 + f.number&3 {
			f.run(actions)
		}
	}
}

func (r *routine) invoke() action {
	callee, p, q := pick(r.t, r.callees...), pick(r.t, r.records...), pick(r.t, r.records...)
	constant, number := pick(r.t, -1, -1, 5, 18), "%n"
	if constant >= 0 {
		number = fmt.Sprint(constant)
	}
	fmt.Fprintf(&r.body, "  call void @%s(ptr %s, ptr %s %s, i32 %s)\n", callee.name, p, callee.passing, q, number)
	return func(f *frame) {
		if constant >= 0 {
			callee.call(f.records[p], f.records[q], constant)
		} else {
			callee.call(f.records[p], f.records[q], f.number)
		}
	}
}
