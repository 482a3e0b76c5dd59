package device_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/sim"
)

const scale = `.version 8.0
.target sm_75
.address_size 64
.visible .global .u32 visits;
.visible .entry scale(.param .f32 factor, .param .u64 .ptr values)
{
	.reg .b32 %r<3>;
	.reg .b64 %rd;
	ld.param.b32 %r0, [factor];
	ld.param.b64 %rd, [values];
	mov.u32 %r1, %tid.x;
	mad.wide.u32 %rd, %r1, 4, %rd;
	ld.b32 %r2, [%rd];
	mul.rn.f32 %r2, %r2, %r0;
	st.b32 [%rd], %r2;
	red.global.add.u32 [visits], 1;
	ret;
}`

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func Example() {
	d := sim.New(sim.Options{}) // or auto.Open(auto.Any, os.Stdout), to prefer a GPU
	module := must(d.Load([]byte(scale)))
	values := must(device.Upload(d, []float32{1, 2, 3}))

	must(module.Launch(context.Background(), device.Launch{
		Kernel: "scale",
		Block:  device.Dim{X: 3},
		Args:   []device.Arg{device.Value(float32(0.5)), values.Arg()},
	}))

	fmt.Println(must(device.Download[float32](d, values)))
	fmt.Println(must(device.Download[uint32](d, must(module.Global("visits")))))
	// Output:
	// [0.5 1 1.5]
	// [3]
}

func ExampleModule_kernels() {
	module := must(sim.New(sim.Options{}).Load([]byte(scale)))
	for _, p := range module.Kernels()[0].Params {
		fmt.Println(p.Name, p.Type, p.Offset, p.Pointer)
	}
	// Output:
	// factor f32 0 false
	// values u64 8 true
}

// The CPU executor catches a thread that runs past the end of a buffer.
func Example_fault() {
	d := sim.New(sim.Options{})
	module := must(d.Load([]byte(scale)))
	_, err := module.Launch(context.Background(), device.Launch{
		Block: device.Dim{X: 4},
		Args:  []device.Arg{device.Value(float32(2)), must(d.Alloc(12)).Arg()},
	})
	if fault, ok := errors.AsType[*sim.Fault](err); ok {
		fmt.Println("thread", fault.Thread.X, "on line", fault.Line)
	}
	// Output: thread 3 on line 13
}
