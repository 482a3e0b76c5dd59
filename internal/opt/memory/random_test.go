package memory_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/sim"
)

var kernels = flag.Uint64("kernels", 60, "how many random kernels to try")

// Each object has room for a constant offset below 96 after an index of up to 8 rows.
const (
	rowSize    = 32
	objectSize = 12 * rowSize
)

// TestRandomKernels runs kernels that do little but access overlapping memory. The optimiser
// and the back end, each of which relies on alias analysis, must not change what they store.
func TestRandomKernels(t *testing.T) {
	for seed := range *kernels {
		text := generate(seed)
		want := execute(t, text, seed, llptx.Options{Level: llptx.O0})
		for _, options := range []llptx.Options{{}, {BackendOnly: true, CPU: "sm_100", PTX: "8.8"}} {
			if !bytes.Equal(execute(t, text, seed, options), want) {
				t.Fatalf("kernel %d differs from -O0 with %+v:\n%s", seed, options, text)
			}
		}
	}
}

func execute(t *testing.T, text string, seed uint64, options llptx.Options) []byte {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatalf("kernel %d with %+v: %v\n%s", seed, options, err, text)
		}
	}
	result, err := llptx.Compile(t.Context(), options, llptx.Source{Name: "random.ll", Data: []byte(text)})
	check(err)
	cpu := sim.New(sim.Options{})
	module, err := cpu.Load(result.Output)
	check(err)
	content := make([]byte, 3*objectSize)
	for i := range content {
		content[i] = byte(i*i>>3 + 7*i)
	}
	buffer, err := device.Upload(cpu, content)
	check(err)
	at := func(offset uint64) device.Arg { return device.Value(buffer.Addr + offset) }
	args := []device.Arg{at(0), at(seed % 3 * rowSize), at(2 * objectSize), device.Value(int32(seed / 3 % 3))}
	_, err = module.Launch(t.Context(), device.Launch{Args: args})
	check(err)
	check(cpu.Read(content, buffer))
	return content
}

type generator struct {
	*rand.Rand
	strings.Builder
	names   int
	objects []string // the pointers that this kernel favours
	rows    []string // values of i32 from 0 to 2
}

func generate(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), rows: []string{"%n"}}
	g.line("@shared = internal addrspace(3) global [%d x i8] undef, align 32", objectSize)
	g.line("define ptx_kernel void @k(ptr %%p, ptr %%q, ptr noalias %%own, i32 %%n) {")
	g.line("%%sum = alloca i64\n  %%a = alloca [%d x i8], align 32\n  %%b = alloca [%[1]d x i8], align 32", objectSize)
	g.line("store i64 0, ptr %%sum\n  %%s = addrspacecast ptr addrspace(3) @shared to ptr")
	g.line("%%c = icmp eq i32 %%n, 1\n  %%either = select i1 %%c, ptr %%a, ptr %s", g.pick("%b", "%p", "%s"))
	g.copy("%a", "%p", objectSize)
	g.copy("%s", "%own", objectSize)
	for range 1 + g.IntN(3) {
		g.objects = append(g.objects, g.pick("%p", "%p", "%q", "%own", "%a", "%s"))
	}
	g.statements(1)
	g.copy("%b", "%a", objectSize)
	g.objects = append(g.objects, g.pick("%b", "%b", "%either", "%p"))
	g.statements(0)
	if g.IntN(2) == 0 {
		g.copy("%own", g.pick("%a", "%b", "%s"), objectSize)
	}
	g.line("store i64 %s, ptr %%own\n  ret void\n}", g.value("load i64, ptr %%sum"))
	return g.String()
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }
func (g *generator) line(format string, args ...any) {
	fmt.Fprintf(&g.Builder, "  "+format+"\n", args...)
}

func (g *generator) name() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

func (g *generator) value(format string, args ...any) string {
	name := "%" + g.name()
	g.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (g *generator) copy(to, from string, size int) {
	g.line("call void @llvm.memcpy.p0.p0.i64(ptr align 16 %s, ptr align 16 %s, i64 %d, i1 false)", to, from, size)
}

// row returns the address of a row of an object, with constants hidden in its index.
func (g *generator) row(object string) string {
	index := g.pick(g.rows...)
	switch g.IntN(10) {
	case 0, 1, 2:
		return object
	case 3:
		index = g.value("add %s i32 %s, %d", g.pick("nsw", "nuw", ""), index, g.IntN(3))
	case 4:
		index = g.value("or disjoint i32 %s, 1", g.value("shl nsw i32 %s, 1", index))
	case 5:
		index = g.value("sub nsw i32 %s, %s", g.value("add nsw i32 %s, 2", g.pick(g.rows...)), index)
	case 7, 8:
		index = g.value("mul %s i32 %s, %%n", g.pick("nsw", "nuw", ""), g.value("add nuw nsw i32 %s, %d", index, g.IntN(3)))
	case 6: // this wraps, twice
		index = g.value("add i32 %s, -2147483647", g.value("add i32 %s, 2147483647", index))
	}
	return g.value("getelementptr inbounds [%d x i8], ptr %s, i64 %s", rowSize, object, g.value("%s i32 %s to i64", g.pick("sext", "zext", "zext nneg"), index))
}

func (g *generator) offset(ptr string, bytes int) string {
	return g.value("getelementptr inbounds i8, ptr %s, i64 %d", ptr, bytes)
}

var typesBySize = [...][]string{{"i8"}, {"i16", "half", "<2 x i8>"}, {"i32", "float", "<2 x half>"}, {"i64", "double", "<2 x float>"}}

// run loads or stores some neighbours, not always in order.
func (g *generator) run() {
	row, log, stores, mixed := g.row(g.pick(g.objects...)), g.IntN(len(typesBySize)), g.IntN(2) == 0, g.IntN(4) == 0
	first := g.IntN(2) * g.IntN(4)
	for _, i := range g.Perm(1 << g.IntN(4)) {
		at, own := (first+i)<<log, log
		if mixed {
			own = g.IntN(log + 1)
		}
		t, bits, ptr := g.pick(typesBySize[own]...), fmt.Sprint("i", 8<<own), g.offset(row, at)
		align := min((at|rowSize)&-(at|rowSize), 1<<(g.IntN(3)*3))
		if stores {
			g.line("store %s %s, ptr %s, align %d", t, g.value("bitcast %s %s to %s", bits, g.resize("trunc", g.mix("1"), "i64", bits), t), ptr, align)
		} else {
			loaded := g.value("bitcast %s %s to %s", t, g.value("load %s, ptr %s, align %d", t, ptr, align), bits)
			g.mix(g.resize("zext", loaded, bits, "i64"))
		}
		if g.IntN(6) == 0 {
			g.simple()
		}
	}
}

func (g *generator) resize(op, x, from, to string) string {
	if from == to {
		return x
	}
	return g.value("%s %s %s to %s", op, from, x, to)
}

// mix adds a value to the checksum, which it returns.
func (g *generator) mix(x string) string {
	sum := g.value("add i64 %s, %s", g.value("mul i64 %s, 6364136223846793005", g.value("load i64, ptr %%sum")), x)
	g.line("store i64 %s, ptr %%sum", sum)
	return sum
}

func (g *generator) simple() {
	object := g.pick(g.objects...)
	ptr := g.offset(g.row(object), 16*g.IntN(2))
	switch g.IntN(8) {
	case 0:
		g.line("call void @llvm.memset.p0.i64(ptr %s, i8 %d, i64 %d, i1 false)", ptr, g.IntN(2)*77, 4<<g.IntN(5))
	case 1:
		if from := g.pick(g.objects...); from != object && !strings.Contains("%p%q %q%p", from+object) && from != "%either" && object != "%either" {
			g.copy(ptr, g.row(from), 4<<g.IntN(5))
		}
	case 2:
		g.line("store i64 %s, ptr %s", g.value("load i64, ptr %s", ptr), ptr)
	case 3, 4:
		g.line("store i64 %s, ptr %s", g.mix(g.value("load i64, ptr %s", ptr)), ptr)
	case 5:
		g.line("store %s i64 %s, ptr %s", g.pick("", "", "volatile"), g.mix("2"), ptr)
	default:
		g.mix(g.value("load i64, ptr %s", ptr))
	}
}

func (g *generator) statements(depth int) {
	for range g.IntN(7 - depth) {
		switch n := g.IntN(10); {
		case n < 3:
			g.run()
		case n < 7 || depth > 2:
			g.simple()
		case n < 9:
			yes, no, end := g.name(), g.name(), g.name()
			g.line("br i1 %s, label %%%s, label %%%s\n%[2]s:", g.value("icmp eq i32 %s, %d", g.pick(g.rows...), g.IntN(2)), yes, no)
			g.statements(depth + 1)
			g.line("br label %%%s\n%s:", end, no)
			g.statements(depth + 1)
			g.line("br label %%%s\n%[1]s:", end)
		default:
			g.loop(depth)
		}
	}
}

func (g *generator) loop(depth int) {
	entry, body, latch, end := g.name(), g.name(), g.name(), g.name()
	g.line("br label %%%s\n%[1]s:\n  br i1 %%c, label %%%s, label %%%s\n%[3]s:", entry, g.pick(end, end, end+".not"), body)
	i := g.value("phi i32 [0, %%%s], [%%%s.next, %%%[2]s]", entry, latch)
	g.rows = append(g.rows, i)
	g.statements(depth + 1)
	g.rows = g.rows[:len(g.rows)-1]
	g.line("br label %%%s\n%[1]s:\n  %%%[1]s.next = add nsw i32 %s, 1", latch, i)
	g.line("br i1 %s, label %%%s, label %%%s\n%[3]s.not:\n  br label %%%[3]s\n%[3]s:", g.value("icmp slt i32 %s, %%n", i), body, end)
}
