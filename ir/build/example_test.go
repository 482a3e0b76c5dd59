package build_test

import (
	"context"
	"fmt"
	"log"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/sim"
	"github.com/llptx/llptx/ir/build"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// Each block sums its part of an array in shared memory, and adds that to the total.
func Example() {
	const threads = 64
	m := build.NewModule()
	k := m.Kernel("sum")
	k.RequireThreads(threads)
	in, n, total := build.Buffer[float32](k, "in"), build.Param[int32](k, "n"), build.Buffer[float32](k, "total")

	own := build.NewVar(k, build.Const[float32](k, 0))
	k.ForEach(n, func(i build.Value[int32]) { own.Set(own.Get().Add(in.Load(i))) })

	partial, t := build.Shared[float32](k, threads), k.ThreadIndex(build.X)
	partial.Store(t, own.Get())
	for half := int32(threads / 2); half > 0; half /= 2 { // a Go loop is unrolled
		k.Barrier()
		k.If(t.Less(k.Int(half)), func() { partial.Store(t, partial.Load(t).Add(partial.Load(t.Add(k.Int(half))))) })
	}
	k.If(t.Equal(k.Int(0)), func() { total.AtomicAdd(t, partial.Load(t)) })

	ctx := context.Background()
	ptx := must(llptx.Compile(ctx, llptx.Options{}, llptx.Source{Module: must(m.Finish())}))

	numbers := make([]float32, 1000)
	for i := range numbers {
		numbers[i] = float32(i + 1)
	}
	cpu := sim.New(sim.Options{})
	input, sum := must(device.Upload(cpu, numbers)), must(cpu.Alloc(4))
	must(must(cpu.Load(ptx.Output)).Launch(ctx, device.Launch{
		Grid: device.Dim{X: 4}, Block: device.Dim{X: threads},
		Args: []device.Arg{input.Arg(), device.Value(int32(len(numbers))), sum.Arg()},
	}))
	fmt.Println(must(device.Download[float32](cpu, sum)))
	// Output: [500500]
}
