// Package auto opens a device by name.
//
// Importing it links in the CUDA driver's loader. A program that only needs the
// CPU executor can import package sim instead.
package auto

import (
	"fmt"
	"io"

	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/cuda"
	"github.com/llptx/llptx/device/sim"
)

// A Choice says which device to open. A *Choice is a command-line flag's value.
type Choice string

// The choices.
const (
	Any Choice = "auto" // the first GPU if there is one, else the CPU executor
	CPU Choice = "cpu"
	GPU Choice = "gpu"
)

func (c Choice) String() string { return string(c) }

// Type names the values that a flag takes.
func (Choice) Type() string { return "auto|cpu|gpu" }

// Set changes c to the named choice.
func (c *Choice) Set(name string) error {
	if choice := Choice(name); choice != Any && choice != CPU && choice != GPU {
		return fmt.Errorf("there is no device %q; use auto, cpu or gpu", name)
	}
	*c = Choice(name)
	return nil
}

// Open opens the chosen device. What kernels print goes to output on the CPU
// executor; on a GPU, the driver writes it to the process's standard output.
func Open(c Choice, output io.Writer) (device.Device, error) {
	if err := c.Set(string(c)); err != nil {
		return nil, err
	}
	if c != CPU {
		gpu, err := cuda.Open(0)
		if err == nil {
			return gpu, nil
		}
		if c == GPU {
			return nil, err
		}
	}
	return sim.New(sim.Options{Output: output}), nil
}
