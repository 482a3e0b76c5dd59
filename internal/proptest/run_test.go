package proptest

import (
	"context"
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/sim"
)

// TestMain makes the run short and repeatable, unless the command line says otherwise.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "50", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// threads is the size of the one block that runs each kernel.
const threads = 32

// pick draws one of some choices evenly, as rapid.SampledFrom does not. It shrinks to the first.
func pick[T any](t *rapid.T, choices ...T) T { return choices[below(t, len(choices))] }

func below(t *rapid.T, n int) int {
	return rapid.Custom(func(t *rapid.T) int {
		i := 0
		for range 12 {
			i *= 2
			if rapid.Bool().Draw(t, "") {
				i++
			}
		}
		return i * n >> 12
	}).Draw(t, "choice")
}

// rarely is true once in n times, and shrinks to false.
func rarely(t *rapid.T, n int) bool { return below(t, n) == n-1 }

func drawCPU(t *rapid.T) string { return pick(t, "sm_90", "sm_80", "sm_75", "sm_60", "sm_52") }

// execute compiles the kernel @k in each way, runs it on copies of the buffers, and has check
// look at what they then hold.
func execute(t *rapid.T, cpu, text string, buffers [][]byte, check func(results [][]byte) error) {
	for _, opts := range []llptx.Options{{Level: llptx.O0}, {Level: llptx.O3, BackendOnly: true}, {Level: llptx.O3}} {
		opts.CPU, opts.VerifyEach, opts.NoDefaultLibs, opts.Jobs = cpu, true, true, 1
		results, err := compileAndLaunch(t.Context(), opts, text, buffers)
		if err == nil {
			err = check(results)
		}
		if err != nil {
			t.Fatalf("%s --cpu %s -%v: %v\n%s", map[bool]string{false: "compile", true: "llc"}[opts.BackendOnly], cpu, opts.Level, err, text)
		}
	}
}

func compileAndLaunch(ctx context.Context, opts llptx.Options, text string, buffers [][]byte) ([][]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	compiled, err := llptx.Compile(ctx, opts, llptx.Source{Name: "random.ll", Data: []byte(text)})
	if err != nil {
		return nil, err
	}
	gpu := sim.New(sim.Options{})
	defer func() { _ = gpu.Close() }() // the results have been read by then
	module, err := gpu.Load(compiled.Output)
	if err != nil {
		return nil, fmt.Errorf("loading: %w", err)
	}
	launch := device.Launch{Kernel: "k", Block: device.Dim{X: threads}}
	memory := make([]device.Buffer, len(buffers))
	for i, data := range buffers {
		if memory[i], err = device.Upload(gpu, data); err != nil {
			return nil, err
		}
		launch.Args = append(launch.Args, memory[i].Arg())
	}
	if _, err := module.Launch(ctx, launch); err != nil {
		return nil, err
	}
	results := make([][]byte, len(buffers))
	for i := range results {
		if results[i], err = device.Download[byte](gpu, memory[i]); err != nil {
			return nil, err
		}
	}
	return results, nil
}
