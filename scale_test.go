package llptx_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/llptx/llptx"
)

// A shape is a module that has n of something. Its parts are written one after another: those
// with a # once for each number from 0 to n-1, the others once. In a part, # stands for the
// number, #+ for the next, and $ for n.
type shape struct {
	name  string
	parts []string
}

const kernelHead = "define ptx_kernel void @k(ptr %p, i32 %v0) {\n"

var shapes = []shape{
	{"instructions", []string{
		kernelHead,
		"%a# = getelementptr i32, ptr %p, i32 #\n%x# = load i32, ptr %a#\n%v#+ = mul i32 %v#, %x#\nstore i32 %v#+, ptr %a#\n",
		"ret void\n}\n",
	}},
	{"blocks", []string{
		kernelHead + "br label %b0\n",
		"b#:\n%x# = load volatile i32, ptr %p\n%c# = icmp eq i32 %x#, %v0\nbr i1 %c#, label %done, label %b#+\n",
		"b$:\nstore i32 1, ptr %p\nbr label %done\ndone:\nret void\n}\n",
	}},
	{"diamonds", []string{
		kernelHead + "br label %b0\n",
		"b#:\n%c# = icmp sgt i32 %v#, #\nbr i1 %c#, label %t#, label %j#\nt#:\n%x# = load volatile i32, ptr %p\nbr label %j#\n" +
			"j#:\n%v#+ = phi i32 [%x#, %t#], [%v#, %b#]\nbr label %b#+\n",
		"b$:\nstore i32 %v$, ptr %p\nret void\n}\n",
	}},
	{"loops", []string{
		kernelHead + "br label %b0\nb0:\nbr label %l0\n",
		"l#:\n%i# = phi i32 [0, %b#], [%j#, %l#]\n%a# = getelementptr i32, ptr %p, i32 %i#\nstore i32 #, ptr %a#\n%j# = add i32 %i#, 1\n" +
			"%c# = icmp slt i32 %j#, %v0\nbr i1 %c#, label %l#, label %b#+, !llvm.loop !0\nb#+:\nbr label %l#+\n",
		"l$:\nret void\n}\n!0 = distinct !{!0, !1}\n!1 = !{!\"llvm.loop.unroll.disable\"}\n",
	}},
	{"cases", []string{
		kernelHead + "entry:\nswitch i32 %v0, label %done [\n", "i32 #, label %c#\n", "]\n",
		"c#:\n%x# = atomicrmw add ptr %p, i32 # monotonic\nbr label %done\n",
		"done:\n%r = phi i32 [0, %entry]", ", [%x#, %c#]", "\nstore i32 %r, ptr %p\nret void\n}\n",
	}},
	{"locals", []string{
		kernelHead, "%l# = alloca i32\n",
		"%x# = load volatile i32, ptr %p\nstore i32 %x#, ptr %l#\n",
		"br label %b0\n", "b#:\n%y# = load i32, ptr %l#\n%c# = icmp eq i32 %y#, %v0\nbr i1 %c#, label %b$, label %b#+\n",
		"b$:\nret void\n}\n",
	}},
	{"phis", []string{
		kernelHead + "entry:\nbr label %loop\nloop:\n", "%x# = phi i32 [#, %entry], [%x#+, %loop]\n",
		"%x$ = load volatile i32, ptr %p\n%c = icmp eq i32 %x0, %v0\nbr i1 %c, label %done, label %loop\ndone:\nret void\n}\n",
	}},
	{"kernels", []string{
		"define void @k#(ptr %p) {\nstore i32 #, ptr %p\nret void\n}\n",
		"!nvvm.annotations = !{", "!#, ", "!$}\n!$ = !{ptr @k0, !\"maxnreg\", i32 32}\n",
		"!# = !{ptr @k#, !\"kernel\", i32 1, !\"maxntidx\", i32 64}\n",
	}},
	{"globals", []string{
		"@g# = internal addrspace(1) global ptr addrspace(1) @g#+\n",
		"@g$ = addrspace(1) global ptr addrspace(1) null\n" + kernelHead + "store ptr addrspace(1) @g0, ptr %p\nret void\n}\n",
	}},
	{"calls", []string{
		kernelHead + "call void @f0(ptr %p)\nret void\n}\n",
		"define internal void @f#(ptr %p) {\ncall void @f#+(ptr %p)\nstore volatile i32 #, ptr %p\nret void\n}\n",
		"define internal void @f$(ptr %p) {\nret void\n}\n",
	}},
	{"elements", []string{
		kernelHead + "%a0 = load [$ x i32], ptr %p\n",
		"%x# = extractvalue [$ x i32] %a#, #\n%y# = xor i32 %x#, %v0\n%a#+ = insertvalue [$ x i32] %a#, i32 %y#, #\n",
		"store [$ x i32] %a$, ptr %p\nret void\n}\n",
	}},
	{"initialisers", []string{
		"@table = constant {", "i32, ptr, ; #\n", "i8} {", "i32 #, ptr @table, ", "i8 0}\n" + kernelHead + "store ptr @table, ptr %p\nret void\n}\n",
	}},
}

func (s shape) source(n int) llptx.Source {
	var text strings.Builder
	for _, part := range s.parts {
		part = strings.ReplaceAll(part, "$", strconv.Itoa(n))
		if !strings.Contains(part, "#") {
			text.WriteString(part)
			continue
		}
		for i := range n {
			text.WriteString(strings.ReplaceAll(strings.ReplaceAll(part, "#+", strconv.Itoa(i+1)), "#", strconv.Itoa(i)))
		}
	}
	return llptx.Source{Name: s.name + ".ll", Data: []byte(text.String())}
}

func TestEveryShapeCompiles(t *testing.T) {
	for _, s := range shapes {
		result, err := llptx.Compile(t.Context(), llptx.Options{VerifyEach: true}, s.source(300))
		if err != nil || !strings.Contains(string(result.Output), ".entry k") {
			t.Errorf("%s: no kernel: %v", s.name, err)
		}
	}
}

// BenchmarkScale shows whether time and memory grow in line with the input: each figure per
// item should be about the same at both sizes.
func BenchmarkScale(b *testing.B) {
	for _, s := range shapes {
		for _, n := range []int{10_000, 100_000} {
			for stage, opts := range stages {
				b.Run(fmt.Sprintf("%s/%s/%d", s.name, stageNames[stage], n), func(b *testing.B) {
					benchmarkCompile(b, opts, s.source(n))
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/item")
				})
			}
		}
	}
}
