package launch

import (
	"context"
	"slices"
	"time"

	"github.com/llptx/llptx/device"
)

// A Job is a launch whose arguments are still on the host.
type Job struct {
	Kernel               string // may be empty if the module has only one
	Grid, Block, Cluster device.Dim
	Shared               int
	Args                 []Arg
	// Repeat is the number of launches, at least one. Each starts from the same
	// buffers; the module's variables carry over.
	Repeat int
}

// A Result is what a Job computed.
type Result struct {
	Kernel string
	// Args is the job's, with each buffer as the last launch left it.
	Args []Arg
	// Stats is of the last launch, but with the median time of all.
	device.Stats
}

// Run loads PTX on d, runs the job and releases what it allocated. A zero Block
// means the one that the kernel requires, or else one thread.
func (j Job) Run(ctx context.Context, d device.Device, ptx []byte) (r Result, err error) {
	release := func(failed error) {
		if err == nil {
			err = failed
		}
	}
	module, err := d.Load(ptx)
	if err != nil {
		return r, err
	}
	defer func() { release(module.Close()) }()
	kernel, err := device.FindKernel(module.Kernels(), j.Kernel)
	if err != nil {
		return r, err
	}
	if err := check(kernel, j.Args); err != nil {
		return r, err
	}
	l := device.Launch{Kernel: kernel.Name, Grid: j.Grid, Block: j.Block, Cluster: j.Cluster, Shared: j.Shared}
	if l.Block == (device.Dim{}) {
		l.Block = kernel.RequiredBlock
	}

	r = Result{Kernel: kernel.Name, Args: slices.Clone(j.Args)}
	var buffers []transfer
	for i, a := range j.Args {
		if a.Kind != Buffer {
			l.Args = append(l.Args, a.Data)
			continue
		}
		b, err := d.Alloc(a.Size)
		if err != nil {
			return r, err
		}
		defer func() { release(d.Free(b)) }()
		r.Args[i].Data = make([]byte, a.Size)
		copy(r.Args[i].Data, a.Data)
		l.Args, buffers = append(l.Args, b.Arg()), append(buffers, transfer{b, r.Args[i].Data})
	}
	if r.Stats, err = repeat(ctx, d, module, l, buffers, max(j.Repeat, 1)); err != nil {
		return Result{}, err
	}
	return r, err
}

// A transfer pairs a buffer with its copy on the host.
type transfer struct {
	buffer device.Buffer
	host   []byte
}

func repeat(ctx context.Context, d device.Device, m device.Module, l device.Launch, buffers []transfer, n int) (stats device.Stats, err error) {
	var times []time.Duration
	for range n {
		for _, t := range buffers {
			if err := d.Write(t.buffer, t.host); err != nil {
				return stats, err
			}
		}
		if stats, err = m.Launch(ctx, l); err != nil {
			return stats, err
		}
		times = append(times, stats.Time)
	}
	slices.Sort(times)
	stats.Time = (times[(n-1)/2] + times[n/2]) / 2
	for _, t := range buffers {
		if err := d.Read(t.host, t.buffer); err != nil {
			return stats, err
		}
	}
	return stats, nil
}
