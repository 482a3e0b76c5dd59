package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"time"

	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/sim"
	"github.com/llptx/llptx/internal/execcase"
	"github.com/llptx/llptx/internal/launch"
)

const timedLaunches = 9

// A row is the outcome of one form of a case. A problem is empty if there was none.
type row struct {
	Name              string
	Ours, LLVM        string // problems with each compiler's results on the device
	Executor          string // how the CPU executor differs from the device, on llptx's PTX
	OurTime, LLVMTime time.Duration
}

func problem(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func measure(ctx context.Context, d device.Device, c *execcase.Case) []row {
	check := func(on device.Device, by compiler, form execcase.Form) (launch.Result, error) {
		ptx, err := os.ReadFile(ptxPath(c, by, form))
		if err != nil {
			return launch.Result{}, err
		}
		return c.Check(ctx, on, ptx)
	}
	var rows []row
	for _, form := range execcase.Forms() { // LLVM's first, since a fault spoils all that follows
		_, err := check(d, llvm, form)
		rows = append(rows, row{Name: c.Name + "/" + string(form), LLVM: problem(err)})
	}
	for i, form := range execcase.Forms() {
		r := &rows[i]
		onDevice, err := check(d, ours, form)
		if err == nil && c.Timed != nil {
			err = r.time(ctx, d, c, form)
		}
		r.Ours = problem(err)
		// Two launches that both fail agree: neither has any buffers.
		if onCPU, err := check(sim.New(sim.Options{}), ours, form); onCPU.Args == nil && onDevice.Args != nil {
			r.Executor = problem(err)
		} else {
			r.Executor = problem(c.Compare(onDevice.Args, onCPU.Args))
		}
	}
	return rows
}

// time runs both compilers' PTX at the timed size, where their results must match each other.
func (r *row) time(ctx context.Context, d device.Device, c *execcase.Case, form execcase.Form) error {
	size := *c.Timed
	if _, onCPU := d.(*sim.Device); onCPU {
		size = c.Size
	}
	job, err := c.Job(size)
	if err != nil {
		return err
	}
	job.Repeat = timedLaunches
	randomise(job.Args)
	var results []launch.Result
	for _, by := range []compiler{llvm, ours} {
		ptx, err := os.ReadFile(ptxPath(c, by, form))
		if err != nil {
			return err
		}
		result, err := job.Run(ctx, d, ptx)
		if err != nil {
			return fmt.Errorf("timing the PTX of %s: %w", by, err)
		}
		results = append(results, result)
	}
	r.LLVMTime, r.OurTime = results[0].Time, results[1].Time
	if err := c.Compare(results[0].Args, results[1].Args); err != nil {
		return fmt.Errorf("at the timed size, against LLVM: %w", err)
	}
	return nil
}

// randomise fills each zeroed buffer with floats from 0 to 1. On zeros a GPU
// draws less power and so runs faster than it would on real data.
func randomise(args []launch.Arg) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range args {
		if a := &args[i]; a.Data == nil {
			a.Data = make([]byte, a.Size)
			for at := 0; at+4 <= a.Size; at += 4 {
				binary.LittleEndian.PutUint32(a.Data[at:], math.Float32bits(random.Float32()))
			}
		}
	}
}
