package codegen

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/irtest"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/par"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

func emit(t testing.TB, m *ir.Module, workers int) []byte {
	t.Helper()
	config := &nvvm.Config{Target: nvvm.Target{SM: 90, PTX: 80}, OptLevel: 3}
	r := &pass.Run{Config: config, Diags: new(diag.List), Pool: par.NewPool(t.Context(), workers)}
	text := Emit(r, m)
	if err := r.Diags.Err(); err != nil {
		t.Fatal(err)
	}
	return text
}

// repeat formats a line n times, with its number and the next.
func repeat(n int, line string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "^", fmt.Sprint(i+1)).Replace(line) + "\n")
	}
	return text.String()
}

// inputs has functions and modules that grow in one direction each.
var inputs = map[string]func(n int) string{
	"instructions": func(n int) string {
		return "define i32 @f(ptr %p, i32 %v0) {\n" +
			repeat(n/4, "%p# = getelementptr i32, ptr %p, i32 %v#\n%x# = load i32, ptr %p#\n%m# = mul i32 %x#, %v#\n%v^ = add i32 %m#, #") +
			fmt.Sprintf("ret i32 %%v%d\n}", n/4)
	},
	"blocks": func(n int) string {
		return "define i32 @f(i32 %x, i1 %c) {\nentry:\nbr label %b0\n" + repeat(n, "b#:\nbr i1 %c, label %b^, label %end") +
			fmt.Sprintf("b%d:\nbr label %%end\nend:\n%%r = phi i32 %s [ 0, %%b%[1]d ]\nret i32 %%r\n}", n, repeat(n, "[ %x, %b# ],"))
	},
	"diamonds": func(n int) string {
		return "define i32 @f(i32 %v0, i1 %c) {\nentry:\nbr label %b0\nb0:\n" +
			repeat(n/2, "br i1 %c, label %a#, label %b^\na#:\n%w# = add i32 %v#, %v0\nbr label %b^\nb^:\n%v^ = phi i32 [ %v#, %b# ], [ %w#, %a# ]") +
			fmt.Sprintf("ret i32 %%v%d\n}", n/2)
	},
	"phis": func(n int) string {
		return "define void @f(i1 %c) {\nentry:\nbr label %loop\nloop:\n" + repeat(n, "%v# = phi i32 [ #, %entry ], [ %v^, %loop ]") +
			fmt.Sprintf("%%v%d = add i32 %%v0, 1\nbr i1 %%c, label %%loop, label %%end\nend:\nret void\n}", n)
	},
	"cases": func(n int) string {
		return "define i32 @f(i32 %x) {\nswitch i32 %x, label %end [\n" + repeat(n, "i32 #00, label %b#") + "]\n" +
			repeat(n, "b#:\nret i32 #") + "end:\nret i32 0\n}"
	},
	"slots": func(n int) string {
		return "declare void @llvm.lifetime.start.p0(ptr)\ndefine void @f() {\n" +
			repeat(n, "%s# = alloca i32\ncall void @llvm.lifetime.start.p0(ptr %s#)\nstore i32 0, ptr %s#") + "ret void\n}"
	},
	"members": func(n int) string {
		t := fmt.Sprintf("[%d x i32]", n)
		return "define " + t + " @f(" + t + " %v0) {\n" + repeat(n, "%v^ = insertvalue "+t+" %v#, i32 #, #") + fmt.Sprintf("ret %s %%v%d\n}", t, n)
	},
	"globals": func(n int) string {
		return repeat(n, "@g# = addrspace(1) global ptr addrspace(1) @g^") + fmt.Sprintf("@g%d = addrspace(1) global i32 0", n)
	},
	"functions": func(n int) string {
		return repeat(n/2, "define i8 @f#(<2 x i8> %x) {\n%r = call i8 @f^(<2 x i8> %x)\nret i8 %r\n}") + fmt.Sprintf("declare i8 @f%d(<2 x i8>)", n/2)
	},
}

// A worker keeps its buffers from one function to the next, which must not show in the output.
func TestSameForAnyWorkers(t *testing.T) {
	var text strings.Builder
	for name, input := range inputs {
		for _, n := range []int{8, 200} {
			unique := fmt.Sprint("@", name, n, "_")
			one := strings.NewReplacer("@f", unique, "@g", unique, "declare void @llvm.lifetime.start.p0(ptr)", "").Replace(input(n))
			text.WriteString(one + "\n")
		}
	}
	text.WriteString("declare void @llvm.lifetime.start.p0(ptr)")
	serial := emit(t, irtest.Parse(t, text.String()), 1)
	if got, want := bytes.Count(serial, []byte("\n}\n")), strings.Count(text.String(), "define "); got != want {
		t.Fatalf("%d functions were written, want %d", got, want)
	}
	for _, workers := range []int{2, 7} {
		if !bytes.Equal(emit(t, irtest.Parse(t, text.String()), workers), serial) {
			t.Errorf("%d workers write other text than one does", workers)
		}
	}
}

// BenchmarkEmit should show the same speed at both sizes.
func BenchmarkEmit(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		for _, n := range []int{10_000, 100_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				text := inputs[name](n)
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					b.StopTimer()
					m := irtest.Parse(b, text) // Emit uses it up
					b.StartTimer()
					emit(b, m, 1)
				}
			})
		}
	}
}
