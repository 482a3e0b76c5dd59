package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/internal/cli/usage"
)

const (
	llcUse     = "llc [llc's flags] IN -o OUT.ptx"
	llcSummary = "The back end alone, with the flags of LLVM's llc"
)

func llcCommand(out *reporter) *cobra.Command {
	cmd := &cobra.Command{
		Use: llcUse, Short: llcSummary, DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error { return runLLC(cmd.Context(), out, args) },
	}
	cmd.SetHelpFunc(func(*cobra.Command, []string) { printLLCHelp(llcFlags(new(settings), out)) })
	return cmd
}

func runLLC(ctx context.Context, out *reporter, args []string) error {
	s := settings{Options: llptx.Options{BackendOnly: true, NoDefaultLibs: true, Pointers: llptx.LongPointers}}
	flags := llcFlags(&s, out)
	paths, err := parseLLC(flags, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		printLLCHelp(flags)
		return nil
	case err != nil:
		return usage.Errorf("%s; see `llptx llc -help`",
			strings.Replace(err.Error(), "flag provided but not defined:", "llptx cannot honour the flag", 1))
	case flags.Lookup("version").Value.String() == "true":
		_, err := fmt.Println(version())
		return err
	case len(paths) > 1:
		return usage.Errorf("llc takes one input, not %d; `llptx compile` links several", len(paths))
	}
	if s.discards {
		s.output = os.DevNull
	}
	opts, inputs, err := s.read(paths)
	if err != nil {
		return err
	}
	result, err := llptx.Compile(ctx, opts, inputs...)
	return out.finish(s.output, result, err)
}

// parseLLC returns the files among args, before and after which flags may come.
func parseLLC(flags *flag.FlagSet, args []string) (paths []string, err error) {
	args = slices.Clone(args)
	for i, arg := range args {
		if len(arg) == len("-O3") && strings.HasPrefix(arg, "-O") && (i == 0 || args[i-1] != "-o") {
			args[i] = "-O=" + arg[2:]
		}
	}
	for {
		if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
			return paths, err
		}
		paths, args = append(paths, flags.Arg(0)), flags.Args()[1:]
	}
}

func printLLCHelp(flags *flag.FlagSet) {
	fmt.Printf("%s. A binary named llc does the same.\n\nUsage:\n  llptx %s\n\n", llcSummary, llcUse)
	fmt.Print("Example:\n  llptx llc -O3 -mcpu=sm_90 -mattr=+ptx80 kernel.ll -o kernel.ptx\n\nFlags:\n")
	flags.SetOutput(os.Stdout)
	flags.PrintDefaults()
}

// choose returns the parser of a flag that takes one of some words, and passes on which.
func choose(set func(index int), words ...string) func(string) error {
	return func(word string) error {
		i := slices.Index(words, word)
		if i < 0 {
			return fmt.Errorf("llptx can honour only %s", strings.Join(words, ", "))
		}
		set(i)
		return nil
	}
}

// toggle returns the parser of a boolean flag.
func toggle(set func(bool)) func(string) error {
	return func(word string) error {
		on, err := strconv.ParseBool(word)
		set(on)
		return err
	}
}

func llcFlags(s *settings, out *reporter) *flag.FlagSet {
	f := flag.NewFlagSet("llc", flag.ContinueOnError)
	f.SetOutput(io.Discard)
	f.Usage = func() {}
	f.StringVar(&s.output, "o", "", "write to `FILE` (default: standard output)")
	f.Func("O", "the `LEVEL` of optimisation, from -O0 to -O3 (default 3)", levelFlag{&s.Level}.Set)
	f.StringVar(&s.CPU, "mcpu", "", "the `GPU`, such as sm_90")
	f.Func("mattr", "`FEATURES` such as +ptx80", s.setFeatures)
	f.Func("mtriple", "the `TRIPLE`, which must be of nvptx64", func(triple string) error {
		arch, _, _ := strings.Cut(triple, "-")
		return f.Lookup("march").Value.Set(arch)
	})
	f.Func("march", "the `ARCH`, which must be nvptx64", choose(func(int) { s.AnyTriple = true }, "nvptx64"))
	f.Func("filetype", "the `TYPE` of output: asm, or null for none", choose(func(i int) { s.discards = i == 1 }, "asm", "null"))

	f.Func("fp-contract", "fuse multiply and add: `fast` everywhere; on or off only under the contract flag",
		choose(func(i int) { s.FMA = i == 0 }, "fast", "on", "off"))
	f.Func("nvptx-fma-level", "`N` above 0 is -fp-contract=fast", choose(func(i int) { s.FMA = i > 0 }, "0", "1", "2"))
	f.Func("nvptx-prec-divf32", "single-precision division: `N` is 0 for approximate, 1 for full range, 2 or 3 for IEEE",
		choose(func(i int) { s.Div = [...]llptx.Precision{llptx.Approx, llptx.FullRange, llptx.IEEE, llptx.IEEE}[i] }, "0", "1", "2", "3"))
	f.BoolFunc("nvptx-prec-sqrtf32", "IEEE single-precision square root; =0 for approximate", toggle(func(on bool) {
		s.Sqrt = llptx.Approx
		if on {
			s.Sqrt = llptx.IEEE
		}
	}))
	f.Func("denormal-fp-math-f32", "single-precision subnormals: `MODE` is ieee, or preserve-sign to flush them",
		choose(func(i int) { s.FTZ = i == 1 }, "ieee", "preserve-sign"))
	f.Func("denormal-fp-math", "other subnormals: `MODE` must be ieee", choose(func(int) {}, "ieee"))
	f.BoolVar(&s.FTZ, "nvptx-f32ftz", false, "flush single-precision subnormals to zero")
	f.BoolFunc("nvptx-short-ptr", "use 32-bit pointers to shared, constant and local memory", toggle(func(on bool) {
		s.Pointers = llptx.LongPointers
		if on {
			s.Pointers = llptx.ShortPointers
		}
	}))
	f.BoolVar(&s.MadWide, "nvptx-mad-wide-opt", false, "fuse a widening multiplication with an addition")

	f.BoolVar(&s.RelaxedAtomics, "relaxed-atomics", false, relaxedAtomicsHelp)
	f.Func("lib", "take what is needed from the library `FILE`, or from \"libdevice\"", func(path string) error {
		s.libs = append(s.libs, path)
		return nil
	})
	f.IntVar(&s.Jobs, "j", 0, "use at most `N` threads (default: all processors)")
	f.BoolVar(&s.TimePasses, "time-passes", false, "report the time of each pass")
	f.StringVar(&s.PrintAfter, "print-after", "", "print each function after the `PASS` has run on it")
	f.BoolVar(&s.VerifyEach, "verify-each", false, "verify the IR after each pass")
	f.BoolVar(&s.VerifyEach, "verify-machineinstrs", false, "the same as -verify-each")
	f.Func("diagnostics", "the `FORMAT` of messages: text or json", out.format.Set)
	f.Bool("version", false, "print the version")
	return f
}

// setFeatures reads a list such as "+ptx80,+sm_90". Features that are turned off say nothing.
func (s *settings) setFeatures(list string) error {
	for feature := range strings.SplitSeq(list, ",") {
		switch name := strings.TrimPrefix(feature, "+"); {
		case strings.HasPrefix(name, "ptx"):
			s.PTX = name
		case strings.HasPrefix(name, "sm_"):
			s.CPU = cmp.Or(s.CPU, name)
		case name != "" && name[0] != '-':
			return fmt.Errorf("llptx does not know the feature %q", feature)
		}
	}
	return nil
}
