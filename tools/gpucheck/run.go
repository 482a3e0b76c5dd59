package main

import (
	"context"
	"encoding/json"
	"io"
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
