package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/llptx/llptx"
)

// version returns the version that the go command stamped on the binary.
func version() string {
	number := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		number = info.Main.Version
	}
	return fmt.Sprintf("llptx %s (reads LLVM 7 to 22; %s, %s/%s)", number, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func versionCommand(*reporter) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), version())
			return err
		},
	}
}

func targetsCommand(*reporter) *cobra.Command {
	cmd := &cobra.Command{Use: "targets", Short: "List the GPUs that --cpu takes", Args: atMost(0)}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), llptx.Targets())
		}
		table := newTable(cmd.OutOrStdout())
		table.row("GPU\tarchitecture\toldest PTX")
		for _, t := range llptx.Targets() {
			table.row("%s\t%s\t%s", t.CPU, t.Architecture, t.PTX)
		}
		return table.Flush()
	}
	return cmd
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// table lines up columns that are separated by tabs. Flush reports any failure to write.
type table struct{ *tabwriter.Writer }

func newTable(w io.Writer) table { return table{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)} }

func (t table) row(format string, args ...any) { _, _ = fmt.Fprintf(t, format+"\n", args...) }
