package llptx_test

import (
	"context"
	"testing"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/internal/execcase"
	"github.com/llptx/llptx/ir/build"
)

var (
	stages     = [...]llptx.Options{{BackendOnly: true}, {}}
	stageNames = [...]string{"backend", "full"}
)

func benchmarkCompile(b *testing.B, opts llptx.Options, sources ...llptx.Source) {
	benchmarkCall(b, llptx.Compile, opts, sources...)
}

// benchmarkCall times one call for each of some sources.
func benchmarkCall[R any](b *testing.B, call func(context.Context, llptx.Options, ...llptx.Source) (R, error), opts llptx.Options, sources ...llptx.Source) {
	var size int
	for _, source := range sources {
		size += len(source.Data)
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for _, source := range sources {
			if _, err := call(b.Context(), opts, source); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// BenchmarkSmallKernel is what a JIT pays for each kernel: from text, and from the builder.
func BenchmarkSmallKernel(b *testing.B) {
	b.Run("text", func(b *testing.B) { benchmarkCompile(b, llptx.Options{}, must(llptx.ReadFile("examples/saxpy.ll"))) })
	b.Run("builder", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			m := build.NewModule()
			k := m.Kernel("saxpy")
			a, x, y := build.Param[float32](k, "a"), build.Buffer[float32](k, "x"), build.Buffer[float32](k, "y")
			i := k.GlobalIndex(build.X)
			k.If(i.Less(build.Param[int32](k, "n")), func() { y.Store(i, build.FMA(a, x.Load(i), y.Load(i))) })
			must(llptx.Compile(b.Context(), llptx.Options{}, llptx.Source{Module: must(m.Finish())}))
		}
	})
}

// BenchmarkCases times each entry point on Clang's IR for the executable cases.
func BenchmarkCases(b *testing.B) {
	sources := make(map[execcase.Form][]llptx.Source)
	for _, c := range must(execcase.All("testdata/exec")) {
		for _, form := range execcase.Forms() {
			sources[form] = append(sources[form], llptx.Source{Name: c.Name, Data: must(c.IR(form))})
		}
	}
	raw, optimized := sources[execcase.Raw], sources[execcase.Optimised]
	single := func(call func(context.Context, llptx.Options, llptx.Source) (*llptx.Result, error)) func(*testing.B) {
		return func(b *testing.B) {
			benchmarkCall(b, func(ctx context.Context, opts llptx.Options, inputs ...llptx.Source) (*llptx.Result, error) {
				return call(ctx, opts, inputs[0])
			}, llptx.Options{}, raw...)
		}
	}
	b.Run("verify", single(llptx.Verify))
	b.Run("upgrade", single(llptx.Upgrade))
	b.Run("link", func(b *testing.B) { benchmarkCall(b, llptx.Link, llptx.Options{}, raw...) })
	b.Run("inspect", func(b *testing.B) { benchmarkCall(b, llptx.Inspect, llptx.Options{}, raw...) })
	b.Run("backend", func(b *testing.B) { benchmarkCompile(b, llptx.Options{BackendOnly: true}, optimized...) })
	b.Run("full", func(b *testing.B) { benchmarkCompile(b, llptx.Options{}, raw...) })
}
