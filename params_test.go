package llptx_test

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"testing"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/sim"
)

// TestByValueParameters checks how each kernel of testdata/params.ll is lowered, and runs it
// with and without the optimiser, and for GPUs with and without cvta.param.
func TestByValueParameters(t *testing.T) {
	source := must(llptx.ReadFile("testdata/params.ll"))
	cases := regexp.MustCompile(`; ([\w-]+): ([\d ]+)\r?\ndefine ptx_kernel void @(\w+)`).FindAllStringSubmatch(string(source.Data), -1)
	kernels := must(llptx.Inspect(t.Context(), llptx.Options{CPU: "sm_90", BackendOnly: true}, source)).Kernels
	if len(cases) != len(kernels) {
		t.Fatalf("%d of %d kernels say what they should give", len(cases), len(kernels))
	}
	for i, c := range cases {
		k, want := kernels[i], llptx.Lowering(c[1])
		copies := want == llptx.Copy || want == llptx.PartialCopy
		if p := k.Params[0]; p.Lowering != want || copies != (p.Reason != "") || !copies && k.LocalBytes != 0 {
			t.Errorf("%s: want %s, got %+v and %d local bytes", k.Name, want, p, k.LocalBytes)
		}
	}

	var words device.Arg
	for word := range uint32(64) {
		words = binary.LittleEndian.AppendUint32(words, 100+word)
	}
	for _, cpu := range []string{"sm_60", "sm_90"} {
		for _, opts := range []llptx.Options{{}, {BackendOnly: true}, {Level: llptx.O0}} {
			opts.CPU, opts.VerifyEach = cpu, true
			executor := sim.New(sim.Options{})
			module := must(executor.Load(must(llptx.Compile(t.Context(), opts, source)).Output))
			for _, c := range cases {
				out := must(executor.Alloc(16))
				_, err := module.Launch(t.Context(), device.Launch{Kernel: c[3], Block: device.Dim{X: 4}, Args: []device.Arg{words, out.Arg()}})
				if got := fmt.Sprint(must(device.Download[int32](executor, out))); err != nil || got != "["+c[2]+"]" {
					t.Errorf("%s on %s at %v, back end only %v: got %s, %v; want %s", c[3], cpu, opts.Level, opts.BackendOnly, got, err, c[2])
				}
			}
		}
	}
}
