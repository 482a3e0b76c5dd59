package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/llptx/llptx"
)

func inspectCommand(out *reporter) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect [flags] IN...",
		Short: "Describe the kernels: launch limits, parameter layout, and why a parameter is copied",
		Example: `  llptx inspect --cpu sm_90 kernel.ll
  llptx inspect --json --openmp device.bc`,
	}
	var s settings
	s.compileFlags(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	onlyRegions := cmd.Flags().Bool("openmp", false, "list only OpenMP target regions")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		opts, inputs, err := s.read(paths)
		if err != nil {
			return err
		}
		report, err := llptx.Inspect(cmd.Context(), opts, inputs...)
		if err != nil {
			return err
		}
		out.notes(&llptx.Result{Warnings: report.Warnings, Trace: report.Trace, Timings: report.Timings})
		if *onlyRegions {
			report.Kernels = slices.DeleteFunc(report.Kernels, func(k llptx.Kernel) bool { return k.Kind != llptx.OpenMPRegion })
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), report)
		}
		return printReport(cmd.OutOrStdout(), report)
	}
	return cmd
}

func printReport(w io.Writer, report *llptx.Report) error {
	t := newTable(w)
	if len(report.Kernels) == 0 {
		t.row("no kernels")
	}
	for i, k := range report.Kernels {
		if i > 0 {
			t.row("")
		}
		printKernel(t, k, report.CPU)
		printParams(t, k.Params)
	}
	return t.Flush()
}

func printKernel(t table, k llptx.Kernel, cpu string) {
	t.row("%s", k.Demangled)
	if k.Demangled != k.Name {
		t.row("  symbol\t%s", k.Name)
	}
	t.row("  kind\t%s, for %s", k.Kind, cpu)
	cluster := shape(k.Cluster...)
	if k.Cluster != nil && cluster == "" {
		cluster = "chosen at launch"
	}
	for _, limit := range [][2]string{
		{"most threads", shape(k.MaxThreads...)},
		{"required threads", shape(k.RequiredThreads...)},
		{"least blocks per SM", shape(k.MinBlocks)},
		{"most registers", shape(k.MaxRegisters)},
		{"cluster", cluster},
		{"most blocks in a cluster", shape(k.MaxClusterRank)},
	} {
		if limit[1] != "" {
			t.row("  %s\t%s", limit[0], limit[1])
		}
	}
	dynamic := ""
	if k.DynamicShared {
		dynamic = ", and what the launch adds"
	}
	t.row("  shared memory\t%d bytes%s", k.SharedBytes, dynamic)
	t.row("  local memory\t%d bytes", k.LocalBytes)
	t.row("  parameters\t%d bytes", k.ParamBytes)
}

// shape spells extents as "32 x 4". It returns "" for none, or for zeros.
func shape(extents ...uint32) string {
	if len(extents) == 0 || extents[0] == 0 {
		return ""
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(extents), "[]"), " ", " x ")
}

func printParams(t table, params []llptx.Param) {
	if len(params) == 0 {
		return
	}
	t.row("")
	t.row("  #\tname\toffset\tsize\talign\tlowering\ttype")
	for i, p := range params {
		t.row("  %d\t%s\t%d\t%d\t%d\t%s\t%s", i, p.Name, p.Offset, p.Size, p.Align, p.Lowering, p.Type)
	}
	for i, p := range params {
		if p.Reason == "" {
			continue
		}
		t.row("")
		t.row("  Each thread copies %d bytes of parameter %d, because %s.", p.Copied, i, p.Reason)
		if p.SourceLine != "" {
			t.row("    %s", p.SourceLine)
		}
		if p.Instruction.Line != 0 {
			t.row("    %v: %s", p.Instruction, strings.Join(strings.Fields(p.Instruction.Source), " "))
		}
		t.row("    help: %s", p.Advice)
	}
}
