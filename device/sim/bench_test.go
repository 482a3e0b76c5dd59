package sim_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/sim"
)

const elements = 256 * 256

func BenchmarkSAXPY(b *testing.B) {
	benchmark(b, elements, device.Launch{Kernel: "saxpy", Grid: device.Dim{X: 256}, Block: device.Dim{X: 256}})
}

func BenchmarkTiledProduct(b *testing.B) {
	benchmark(b, 256, device.Launch{Kernel: "product", Grid: device.Dim{X: 16, Y: 16}, Block: device.Dim{X: 16, Y: 16}})
}

func BenchmarkOneThread(b *testing.B) { benchmark(b, elements, device.Launch{Kernel: "serial"}) }

// benchmark reports millions of thread-instructions a second on one core.
func benchmark(b *testing.B, n int32, l device.Launch) {
	values, random := make([]float32, elements), rand.New(rand.NewPCG(1, 2))
	for i := range values {
		values[i] = random.Float32()
	}
	d := sim.New(sim.Options{Workers: 1})
	ptx, errRead := os.ReadFile("testdata/benchmarks.ptx")
	m, errLoad := d.Load(ptx)
	x, errX := device.Upload(d, values)
	y, errY := device.Upload(d, values)
	if err := errors.Join(errRead, errLoad, errX, errY); err != nil {
		b.Fatal(err)
	}
	l.Args = []device.Arg{device.Value(n), x.Arg(), y.Arg()}
	var instructions uint64
	for b.Loop() {
		stats, err := m.Launch(b.Context(), l)
		if err != nil {
			b.Fatal(err)
		}
		instructions += stats.Instructions
	}
	b.ReportMetric(float64(instructions)/1e6/b.Elapsed().Seconds(), "Minst/s")
}
