// Package run is the command that launches a kernel.
package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/spf13/cobra"

	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/auto"
	"github.com/llptx/llptx/internal/cli/usage"
	"github.com/llptx/llptx/internal/launch"
)

const description = `Compile FILE if it is not PTX, then launch one of its kernels on a GPU or on the CPU.

Each ARG is one parameter of the kernel:

  i32:7            a scalar: i8, i16, i32, i64, u8, u16, u32, u64, f32 or f64
  PATH.npy         a buffer that holds a NumPy array
  f32[1024]        a zeroed buffer
  byval:PATH.npy   the array's bytes, passed by value

Afterwards each buffer is shown in short or, with --out, saved.`

type options struct {
	job     launch.Job
	device  auto.Choice
	out     string
	timeout time.Duration
	stats   bool
}

// Command returns the run command. It calls load for the PTX of its FILE.
func Command(load func(ctx context.Context, path string) ([]byte, error)) *cobra.Command {
	o := &options{device: auto.Any}
	cmd := &cobra.Command{
		Use:     "run FILE [flags] [ARG...]",
		Short:   "Compile a kernel and launch it, on a GPU or on the CPU",
		Long:    description,
		Example: "  llptx run saxpy.ll --kernel saxpy --grid 4 --block 256 i32:1000 f32:2 x.npy 'f32[1000]'",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.parse(args); err != nil {
				return err
			}
			ptx, err := load(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return o.run(cmd, ptx)
		},
	}
	f := cmd.Flags()
	f.StringVar(&o.job.Kernel, "kernel", "", "the `NAME` of the kernel (default: the only one)")
	f.Var(dimFlag{&o.job.Grid}, "grid", "blocks in the grid (default 1)")
	f.Var(dimFlag{&o.job.Block}, "block", "threads in a block (default: what the kernel requires, or 1)")
	f.Var(dimFlag{&o.job.Cluster}, "cluster", "blocks in a cluster (default: what the kernel requires)")
	f.IntVar(&o.job.Shared, "shared", 0, "`BYTES` of dynamic shared memory for each block")
	f.Var(&o.device, "device", "where to run; auto takes a GPU if there is one")
	f.IntVar(&o.job.Repeat, "repeat", 1, "launch `N` times from the same buffers and report the median time")
	f.DurationVar(&o.timeout, "timeout", 0, "stop after this long, such as 10s (default: never)")
	f.StringVar(&o.out, "out", "", "save buffer parameter I, from 0, as `DIR`/argI.npy")
	f.BoolVar(&o.stats, "stats", false, "report the time and, on the CPU, the instructions executed")
	return cmd
}

func (o *options) parse(args []string) (err error) {
	switch {
	case len(args) == 0:
		return usage.Errorf("run needs a FILE of IR or PTX")
	case o.job.Repeat < 1:
		return usage.Errorf("--repeat must be at least 1")
	case o.job.Shared < 0 || o.timeout < 0:
		return usage.Errorf("--shared and --timeout cannot be negative")
	}
	if o.job.Args, err = launch.ParseArgs(args[1:], ""); errors.Is(err, launch.ErrSyntax) {
		return &usage.Error{Err: err}
	}
	return err
}

func (o *options) run(cmd *cobra.Command, ptx []byte) (err error) {
	d, err := auto.Open(o.device, cmd.OutOrStdout())
	if err != nil {
		return fmt.Errorf("%w; --device cpu runs without one", err)
	}
	defer func() {
		if failed := d.Close(); err == nil {
			err = failed
		}
	}()
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
	defer stop()
	if o.timeout > 0 {
		ctx, stop = context.WithTimeoutCause(ctx, o.timeout, fmt.Errorf("it ran past --timeout %v", o.timeout))
		defer stop()
	}
	result, err := o.job.Run(ctx, d, ptx)
	if err != nil {
		return err
	}
	o.report(cmd, d, result)
	if o.out != "" {
		return save(o.out, result.Args)
	}
	return preview(cmd.OutOrStdout(), result.Args)
}

// report says on standard error how the kernel ran, unless the user chose the
// device and asked for no figures.
func (o *options) report(cmd *cobra.Command, d device.Device, r launch.Result) {
	line := fmt.Sprintf("ran %s on the %s", r.Kernel, d.Name())
	switch elapsed := r.Time.Round(100 * time.Nanosecond); {
	case o.job.Repeat > 1:
		line += fmt.Sprintf(" in %v (median of %d)", elapsed, o.job.Repeat)
	case o.stats || cmd.Flags().Changed("repeat"):
		line += fmt.Sprintf(" in %v", elapsed)
	case o.device != auto.Any:
		return
	}
	if o.stats && r.Instructions > 0 {
		line += fmt.Sprintf(": %d thread-instructions", r.Instructions)
	}
	cmd.PrintErrln(line)
}

type dimFlag struct{ dim *device.Dim }

func (dimFlag) Type() string { return "X[,Y,Z]" }

func (f dimFlag) String() string {
	if *f.dim == (device.Dim{}) {
		return ""
	}
	return f.dim.String()
}

func (f dimFlag) Set(text string) (err error) {
	*f.dim, err = launch.ParseDim(text)
	return err
}
