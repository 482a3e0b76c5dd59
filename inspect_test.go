package llptx_test

import (
	"fmt"
	"testing"

	"github.com/llptx/llptx"
)

// sharedChain is n kernels that each enter one chain of n functions at a different link. Every
// function has a slot and names @tile, and the last calls the second again.
var sharedChain = shape{"chain", []string{
	"@tile = addrspace(3) global [4 x i32] undef\n@dynamic = external addrspace(3) global [0 x i8]\n",
	"define ptx_kernel void @k#() {\ncall void @f#()\nret void\n}\n",
	"define void @f#() {\n%slot = alloca ptr addrspace(3)\nstore volatile ptr addrspace(3) @tile, ptr %slot\ncall void @f#+()\nret void\n}\n",
	"define void @f$() {\nstore volatile i8 0, ptr addrspace(3) @dynamic\ncall void @f1()\nret void\n}\n",
}}

// ownTiles is like sharedChain, but each function has a variable of its own, and none recurs.
var ownTiles = shape{"tiles", []string{
	"@tile# = addrspace(3) global i32 undef\n",
	"define ptx_kernel void @k#() {\ncall void @f#()\nret void\n}\n",
	"define void @f#() {\n%slot = alloca ptr addrspace(3)\nstore volatile ptr addrspace(3) @tile#, ptr %slot\ncall void @f#+()\nret void\n}\n",
	"define void @f$() {\nret void\n}\n",
}}

func TestInspectCountsEachVariableAndFrameOnce(t *testing.T) {
	const n = 100
	opts := llptx.Options{BackendOnly: true}
	for i, k := range must(llptx.Inspect(t.Context(), opts, sharedChain.source(n))).Kernels {
		if local := int64(8 * (n - min(i, 1))); k.SharedBytes != 16 || !k.DynamicShared || k.LocalBytes != local {
			t.Errorf("recursive %s: got %+v, want 16 shared bytes, dynamic ones, and %d local", k.Name, k, local)
		}
	}
	for i, k := range must(llptx.Inspect(t.Context(), opts, ownTiles.source(n))).Kernels {
		if links := int64(n - i); k.SharedBytes != 4*links || k.DynamicShared || k.LocalBytes != 8*links {
			t.Errorf("%s: got %+v, want %d shared bytes and %d local", k.Name, k, 4*links, 8*links)
		}
	}
}

// BenchmarkInspectScale shows whether the time for each kernel stays the same as its callees multiply.
func BenchmarkInspectScale(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			source := sharedChain.source(n)
			for b.Loop() {
				must(llptx.Inspect(b.Context(), llptx.Options{BackendOnly: true}, source))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/kernel")
		})
	}
}
