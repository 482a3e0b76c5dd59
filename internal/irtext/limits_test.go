package irtext_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/llptx/llptx/internal/irtext"
)

func nested(depth int, open, inner, close string) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(close, depth)
}

func inBody(instructions string) string {
	return "define void @f(ptr %p, i32 %x) {\n" + instructions + "\nret void\n}\n"
}

func TestAbsurdInputIsRefused(t *testing.T) {
	const million = 1_000_000
	doubling := "%t0 = type {}\n" + repeat(100, "%%t%[1]d = type { %%t%[2]d, %%t%[2]d }\n")
	tests := []struct{ name, text, want string }{
		{"nested arrays", "@g = external global " + nested(million, "[1 x ", "i8", "]"), "nesting is deeper"},
		{"nested structs in a definition", "%t = type " + nested(million, "{", "i8*", "}"), "nesting is deeper"},
		{"nested function types", "@g = external global " + nested(million, "void (", "i8", ")*"), "nesting is deeper"},
		{"chain of named types", "%t0 = type {}\n" + repeat(2000, "%%t%[1]d = type { %%t%[2]d }\n"), "nesting is deeper"},
		{"chain of later types", repeat(2000, "%%t%[2]d = type { %%t%[1]d }\n") + "%t2000 = type {}", "nesting is deeper"},
		{"nested expressions", "@g = global i32 " + nested(million/10, "add (i32 1, i32 ", "1", ")"), "nesting is deeper"},
		{"nested metadata", "!0 = " + nested(million, "!{", "", "}"), "nesting is deeper"},
		{"type that contains itself", "%a = type { %b }\n%b = type { [2 x %a] }", "contains itself"},
		{"type that doubles", doubling, "more parts than the limit"},
		{"long vector", "@g = external global <1000000000 x i8>", "above the limit of 65536"},
		{"wide vector", "@g = external global <65536 x i65536>", "outside the limits"},
		{"wide integer", "@g = external global i8000000", "outside the limits"},
		{"long array", "@g = external global [99999999999999999999999 x i8]", "above the limit"},
		{"huge variable", "@g = global [1000000000 x [1000000000 x i64]] zeroinitializer", "larger than the limit"},
		{"huge stack slot", inBody("%a = alloca [1000000000 x [1000000000 x i64]]"), "larger than the limit"},
		{"huge initial value", "@g = global { i8, [1000000000000 x i8] } { i8 1, [1000000000000 x i8] zeroinitializer }", "initial values past"},
		{"huge initial values", repeat(2, "@g%[1]d = global { [200000000 x i8], i8 } { [200000000 x i8] undef, i8 1 }\n"), "@g2 takes"},
		{"huge copy", "declare void @f(ptr byval([1000000000000 x i8]))", "limit of 1 GiB"},
		{"chain of aliases", "@a0 = global i8 0\n" + repeat(2000, "@a%[1]d = alias i8, ptr @a%[2]d\n"), "more than 1000 aliases"},
		{"huge stored zero", inBody("store [1000000000 x i32] zeroinitializer, ptr %p"), "scalars, which is the limit"},
		{"huge value of nothing", inBody("%v = load [1000000000 x {}], ptr %p"), "scalars, which is the limit"},
		{"huge parameter", "declare void @f([1000000000 x i8])", "scalars, which is the limit"},
		{"many long splats", inBody(repeat(300, "store <65536 x i32> splat (i32 %[1]d), ptr %%p\n")), "expand to more than"},
		{"many attributes", "declare void @f() " + repeat(100000, `"a%[1]d" `), "more attributes"},
		{"coloured text", "\x1b[32mdeclare void @f()", "escape code"},
		{"huge value number", inBody("%99999999999999999999 = add i32 1, 1"), "above the limit"},
		{"huge node number", "!99999999999 = !{}", "above the limit"},
		{"huge alignment", inBody("store i8 0, ptr %p, align 8589934592"), "above the limit"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if _, err := load([]byte(test.text), false); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %.300v, want an error with %q", err, test.want)
			}
		})
	}
}

// largeInputs has n of one thing each.
var largeInputs = []struct {
	name string
	text func(n int) string
}{
	{"instructions", func(n int) string {
		return inBody("%v0 = freeze i32 %x\n" + repeat(n, "%%v%[1]d = add i32 %%v%[2]d, %[1]d000\n"))
	}},
	{"sparse numbers", func(n int) string { return inBody(repeat(n, "%%%[1]d000 = add i32 %%x, 1\n")) }},
	{"blocks", func(n int) string { return inBody(repeat(n, "br label %%b%[1]d\nb%[1]d:\nstore i32 %%x, ptr %%p\n")) }},
	{"forward uses", func(n int) string {
		return inBody("br label %first\nlast:\n" + repeat(n, "store i32 %%v%[1]d, ptr %%p\n") + "ret void\nfirst:\n" +
			repeat(n, "%%v%[1]d = add i32 %%x, 1\n") + "br label %last\ndead:")
	}},
	{"cases and incoming values", func(n int) string {
		return inBody("switch i32 %x, label %end [\n" + repeat(n, "i32 %[1]d, label %%b%[1]d\n") + "]\n" + repeat(n, "b%[1]d: br label %%end\n") +
			"end:\n%v = phi i32 [0, %0]" + repeat(n, ", [%[1]d, %%b%[1]d]"))
	}},
	{"phis", func(n int) string { return inBody("br label %b\nb:\n" + repeat(n, "%%v%[1]d = phi i32 [%%x, %%0]\n")) }},
	{"loops", func(n int) string {
		return inBody("br label %b0\nb0:\n" + repeat(n, "br i1 undef, label %%b%[1]d, label %%b%[2]d\nb%[1]d:\n"))
	}},
	{"parameters", func(n int) string {
		return "define void @k(i8 %p0" + repeat(n, ", ptr byval(i32) %%p%[1]d") + ") {\nret void\n}\n!nvvm.annotations = !{!0}\n" +
			`!0 = !{ptr @k, !"kernel", i32 1` + repeat(n, `, !"grid_constant", !{i32 %[1]d}`) + "}"
	}},
	{"functions", func(n int) string {
		return "declare void @f0()\n" + repeat(n, "$f%[1]d = comdat any\ndefine void @f%[1]d() #%[1]d comdat {\ncall void @f%[2]d()\nret void\n}\n") +
			repeat(n, "attributes #%[1]d = { \"k\"=\"%[1]d\" }\n")
	}},
	{"variables", func(n int) string {
		return repeat(n, "@%[2]d = global ptr @%[1]d\n") + fmt.Sprintf("@%d = global ptr null", n)
	}},
	{"aliases", func(n int) string { return "@a0 = global i8 0\n" + repeat(n, "@a%[1]d = alias i8, ptr @a0\n") }},
	{"types", func(n int) string {
		return repeat(n, "@g%[1]d = external global %%t%[1]d\n") + repeat(n, "%%t%[1]d = type { [%[1]d x i8] }\n")
	}},
	{"fields", func(n int) string {
		return "%t = type { i8" + strings.Repeat(", i32", n) + " }\n@g = global %t { i8 0" + repeat(n, ", i32 %[1]d") + " }\n" +
			inBody(repeat(n, "%%v%[1]d = getelementptr %%t, ptr %%p, i32 0, i32 %[1]d\n"))
	}},
	{"inlined locations", func(n int) string {
		return inBody(repeat(n, "store i32 0, ptr %%p, !dbg !%[1]d\n")) + "!0 = !DILocation(scope: !1000000)\n" +
			repeat(n, "!%[1]d = !DILocation(line: %[1]d, scope: !1000000, inlinedAt: !%[2]d)\n") + "!1000000 = distinct !DISubprogram()"
	}},
	{"debug records", func(n int) string {
		return inBody(strings.Repeat("#dbg_value(i32 %x, !0, !DIExpression(), !1)\ncall void @llvm.nvvm.barrier0()\n", n)) +
			"!0 = !DILocalVariable(scope: !2)\n!1 = !DILocation(scope: !2)\n!2 = distinct !DISubprogram()"
	}},
	{"named metadata", func(n int) string { return repeat(n, "!n%[1]d = !{!%[1]d}\n!%[1]d = !{!\"%[1]d\"}\n") }},
	{"annotated kernels", func(n int) string {
		return repeat(n, "declare void @k%[1]d()\n!nvvm.annotations = !{!%[1]d}\n!%[1]d = !{ptr @k%[1]d, !\"maxnreg\", i32 %[1]d, !\"own\", i32 1}\n")
	}},
	{"retired intrinsics", func(n int) string {
		return repeat(n, "declare void @llvm.prefetch.p%[1]di8(ptr addrspace(%[1]d), i32, i32, i32)\n") +
			inBody(repeat(n, "%%v%[1]d = call i32 @llvm.nvvm.abs.i(i32 %%x)\n"))
	}},
	{"assembly", func(n int) string { return inBody(repeat(n, `call void asm "// %[1]d {", ""() ; }`+"\n")) }},
	{"array elements", func(n int) string {
		return fmt.Sprintf("@g = global [%d x float] [", n+1) + repeat(n, "float %[1]d.0, ") + "float undef]"
	}},
}

func TestLargeInput(t *testing.T) {
	for _, input := range largeInputs {
		t.Run(input.name, func(t *testing.T) { checkPrintsBack(t, []byte(input.text(3000)), true) })
	}
}

// BenchmarkLargeInput shows that the work is linear: the two sizes take about the same time for each item.
func BenchmarkLargeInput(b *testing.B) {
	for _, input := range largeInputs {
		for _, n := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", input.name, n), func(b *testing.B) {
				text := []byte(input.text(n))
				for b.Loop() {
					m, err := load(text, true)
					if err != nil {
						b.Fatalf("%.300v", err)
					}
					irtext.Print(m)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/item")
			})
		}
	}
}
