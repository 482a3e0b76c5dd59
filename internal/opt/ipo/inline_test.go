package ipo_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/llptx/llptx"
)

// program returns n functions, each of which calls those that callees picks, and a kernel that calls the first.
func program(n int, linkage, attrs string, callees func(i int) []int) llptx.Source {
	var text bytes.Buffer
	for i := range n {
		fmt.Fprintf(&text, "define %s void @f%d(ptr %%p) %s {\nentry:\n  %%go = load volatile i1, ptr %%p\n  br i1 %%go, label %%on, label %%done\non:\n", linkage, i, attrs)
		for _, callee := range callees(i) {
			fmt.Fprintf(&text, "  call void @f%d(ptr %%p)\n", callee)
		}
		fmt.Fprintf(&text, "  store volatile i32 %d, ptr %%p\n  br label %%done\ndone:\n  ret void\n}\n", i)
	}
	text.WriteString("define ptx_kernel void @k(ptr %p) {\n  call void @f0(ptr %p)\n  ret void\n}\n")
	return llptx.Source{Name: "calls.ll", Data: text.Bytes()}
}

// chain has each of n functions call the next some number of times.
func chain(n, times int) func(int) []int {
	return func(i int) []int {
		if i+1 == n {
			return nil
		}
		return slices.Repeat([]int{i + 1}, times)
	}
}

func compile(tb testing.TB, jobs int, source llptx.Source) string {
	tb.Helper()
	result, err := llptx.Compile(tb.Context(), llptx.Options{Jobs: jobs, NoDefaultLibs: true}, source)
	if err != nil {
		tb.Fatal(err)
	}
	return string(result.Output)
}

func TestOutputIsTheSameForAnyJobs(t *testing.T) {
	const n = 300
	random := rand.New(rand.NewPCG(1, 2))
	source := program(n, "internal", "", func(i int) []int {
		some := []int{2*i + 1, 2*i + 2, i + 1 + random.IntN(n)}
		if i%20 == 19 {
			some = append(some, i/2) // a cycle
		}
		return slices.DeleteFunc(some, func(callee int) bool { return callee >= n })
	})
	want := compile(t, 1, source)
	for _, jobs := range []int{2, 3, 16} {
		if compile(t, jobs, source) != want {
			t.Errorf("%d jobs give other PTX than one does", jobs)
		}
	}
}

func TestGrowthIsBounded(t *testing.T) {
	for _, test := range []struct {
		name   string
		source llptx.Source
		most   int // copies of bodies
	}{
		{"one call each", program(500, "internal", "", chain(500, 1)), 500},
		{"exported", program(200, "", "", chain(200, 1)), 200 * 17},
		{"a ring", program(500, "internal", "", func(i int) []int { return []int{(i + 1) % 500} }), 500},
		{"doubling", program(24, "internal", "alwaysinline", chain(24, 2)), 1 << 16},
	} {
		if got := strings.Count(compile(t, 1, test.source), "st.volatile"); got == 0 || got > test.most {
			t.Errorf("%s: there are %d copies of bodies, want at most %d", test.name, got, test.most)
		}
	}
}

func BenchmarkCallDepth(b *testing.B) {
	for _, depth := range []int{10_000, 100_000} {
		source := program(depth, "internal", "", chain(depth, 1))
		b.Run(fmt.Sprint(depth), func(b *testing.B) {
			for b.Loop() {
				compile(b, 0, source)
			}
		})
	}
}
