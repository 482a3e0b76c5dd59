package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/llptx/llptx/device/auto"
	"github.com/llptx/llptx/internal/execcase"
)

const caseTimeout = 5 * time.Minute

func runCommand() *cobra.Command {
	var cases, only, single string
	choice := auto.GPU
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the packed cases and time the timed kernels",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if single != "" {
				return reportCase(cmd.Context(), cmd.OutOrStdout(), choice, single)
			}
			self, err := os.Executable()
			if err != nil {
				return err
			}
			if cases == "" {
				cases = filepath.Join(filepath.Dir(self), "cases")
			}
			// A fault ruins a GPU context, so each case gets a process of its own.
			return checkAll(cmd.OutOrStdout(), choice, cases, only, func(c *execcase.Case) (rows []row, err error) {
				output, err := filter(exec.CommandContext(cmd.Context(), self, "run", "--device", string(choice), "--case", c.Dir), nil)
				if err != nil {
					return nil, err
				}
				return rows, json.Unmarshal(output, &rows)
			})
		},
	}
	f := cmd.Flags()
	f.Var(&choice, "device", "where to run; cpu stands in for a GPU, at small sizes")
	f.StringVar(&cases, "cases", "", "the folder of cases (default: the one beside this program)")
	f.StringVar(&only, "only", "", "run the cases whose names match this regular expression")
	f.StringVar(&single, "case", "", "run the case in this folder and print JSON")
	return cmd
}

func reportCase(ctx context.Context, w io.Writer, choice auto.Choice, dir string) error {
	ctx, stop := context.WithTimeout(ctx, caseTimeout)
	defer stop()
	c, err := execcase.Load(dir)
	if err != nil {
		return err
	}
	d, err := auto.Open(choice, nil)
	if err != nil {
		return err
	}
	rows := measure(ctx, d, c)
	_ = d.Close() // after a fault this fails too, and the rows already say why
	return json.NewEncoder(w).Encode(rows)
}

// checkAll prints a table of the cases. It fails if one is wrong with llptx's
// PTX, or if the CPU executor disagrees with the device.
func checkAll(w io.Writer, choice auto.Choice, root, only string, run func(*execcase.Case) ([]row, error)) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	cases, err := execcase.All(root)
	if err != nil {
		return err
	}
	d, err := auto.Open(choice, nil)
	if err != nil {
		return err
	}
	t := table{w: w}
	t.printf("device: %s\n\n", d.Name())
	if err := d.Close(); err != nil {
		return err
	}
	t.printf(columns+"  %s\n", "case", "llptx", "LLVM", "executor", "llptx time / LLVM time")
	for _, c := range cases {
		if !wanted.MatchString(c.Name) {
			continue
		}
		rows, err := run(c)
		if err != nil {
			rows = []row{{Name: c.Name, Ours: err.Error(), LLVM: err.Error(), Executor: err.Error()}}
		}
		for _, r := range rows {
			t.add(r)
		}
	}
	return t.finish()
}

const columns = "%-26s %-6s %-6s %-8s"

type table struct {
	w                           io.Writer
	err                         error
	rows, wrong, differs, timed int
	logRatios                   float64
}

func (t *table) printf(format string, args ...any) {
	if t.err == nil {
		_, t.err = fmt.Fprintf(t.w, format, args...)
	}
}

func (t *table) add(r row) {
	verdict := func(problem, good, bad string, count *int) string {
		if problem == "" {
			return good
		}
		*count++
		return bad
	}
	t.rows++
	t.printf(columns, r.Name, verdict(r.Ours, "right", "WRONG", &t.wrong), verdict(r.LLVM, "right", "wrong", new(int)),
		verdict(r.Executor, "agrees", "DIFFERS", &t.differs))
	if r.OurTime > 0 && r.LLVMTime > 0 {
		ratio := float64(r.OurTime) / float64(r.LLVMTime)
		t.timed++
		t.logRatios += math.Log(ratio)
		t.printf("  %v / %v = %.3f", r.OurTime.Round(time.Microsecond), r.LLVMTime.Round(time.Microsecond), ratio)
	}
	t.printf("\n")
	for _, note := range [][2]string{{"llptx", r.Ours}, {"LLVM", r.LLVM}, {"executor", r.Executor}} {
		if note[1] != "" {
			t.printf("    %s: %s\n", note[0], note[1])
		}
	}
}

func (t *table) finish() error {
	t.printf("\n%d of %d right; the CPU executor agrees on %d\n", t.rows-t.wrong, t.rows, t.rows-t.differs)
	if t.timed > 0 {
		t.printf("llptx time / LLVM time, geometric mean of %d: %.3f\n", t.timed, math.Exp(t.logRatios/float64(t.timed)))
	}
	if t.wrong+t.differs > 0 || t.rows == 0 {
		return errors.New("the check failed")
	}
	return t.err
}
