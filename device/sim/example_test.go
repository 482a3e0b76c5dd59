package sim_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/sim"
)

// A fault says where in the PTX it happened.
func ExampleFault() {
	module, err := sim.New(sim.Options{}).Load([]byte(`.version 8.0
.target sm_80
.address_size 64
.visible .entry give_up() {
	trap;
}`))
	if err != nil {
		log.Fatal(err)
	}
	_, err = module.Launch(context.Background(), device.Launch{})
	if fault, ok := errors.AsType[*sim.Fault](err); ok {
		fmt.Println(fault.Kernel, "stopped at line", fault.Line)
	}
	// Output: give_up stopped at line 5
}
