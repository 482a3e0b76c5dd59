// Package cli is the llptx command: flags and files in, files and messages out.
package cli

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/llptx/llptx/internal/cli/usage"
)

// The exit statuses.
const (
	exitDone = iota
	exitRefused
	exitUsage
)

// Main runs the command line args, whose first word is the program's name, and returns the exit status.
func Main(args []string) int {
	var out reporter
	ctx, program := context.Background(), strings.TrimSuffix(filepath.Base(args[0]), ".exe")
	var err error
	switch {
	case program == "llc" || strings.HasPrefix(program, "llc-"):
		err = runLLC(ctx, &out, args[1:])
	case len(args) > 1 && args[1] == "llc": // a JIT runs this for each kernel, so skip building the other commands
		err = runLLC(ctx, &out, args[2:])
	default:
		err = rootCommand(&out, args[1:]).ExecuteContext(ctx)
	}
	if err == nil {
		return exitDone
	}
	out.failure(err)
	if _, ok := errors.AsType[*usage.Error](err); ok {
		return exitUsage
	}
	return exitRefused
}

// commands is the subcommands, by the name that each gives itself.
var commands = [...]struct {
	name  string
	build func(*reporter) *cobra.Command
}{
	{"compile", compileCommand}, {"llc", llcCommand}, {"link", linkCommand}, {"opt", optCommand},
	{"upgrade", upgradeCommand}, {"verify", verifyCommand}, {"inspect", inspectCommand}, {"run", runCommand},
	{"targets", targetsCommand}, {"version", versionCommand},
}

// addCommands adds the command that args start with, or else all, since building them takes time.
func addCommands(root *cobra.Command, out *reporter, args []string) {
	for _, c := range commands {
		if len(args) > 0 && args[0] == c.name {
			root.CompletionOptions.DisableDefaultCmd = true
			root.AddCommand(c.build(out))
			return
		}
	}
	for _, c := range commands {
		root.AddCommand(c.build(out))
	}
}

func rootCommand(out *reporter, args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "llptx",
		Short: "Compile LLVM IR to NVIDIA PTX",
		Long: `llptx compiles LLVM IR, as text or bitcode from LLVM 7 to 22, to NVIDIA PTX.

An input of "-", or none, is standard input; without -o the output is standard output.
The exit status is 0 when done, 1 for refused input or a failed run, and 2 for wrong usage.`,
		Example: `  llptx compile --cpu sm_90 kernel.ll -o kernel.ptx
  llptx inspect kernel.ll
  llptx run examples/squares.ll --block 8 'i32[8]'`,
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          cobra.ArbitraryArgs,

		SuggestionsMinimumDistance: 2,
	}
	showVersion := root.Flags().Bool("version", false, "print the version")
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if *showVersion {
			return versionCommand(out).RunE(cmd, nil)
		}
		return unknownCommand(cmd, args)
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usage.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.PersistentFlags().Var(&out.format, "diagnostics", "how to write messages: text, or json (one object a line)")
	addCommands(root, out, args)
	root.SetArgs(args)
	return root
}

func unknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usage.Errorf("no command was given; see `llptx --help`")
	}
	if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
		return usage.Errorf("unknown command %q; did you mean %q?", args[0], similar[0])
	}
	return usage.Errorf("unknown command %q; see `llptx --help`", args[0])
}

// atMost refuses more than n arguments as wrong usage.
func atMost(n int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > n {
			return usage.Errorf("%s does not take the argument %q; see `%[1]s --help`", cmd.CommandPath(), args[n])
		}
		return nil
	}
}
