package cli

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/internal/bitcode"
	"github.com/llptx/llptx/internal/startup"
)

// levelFlag is the value of -O.
type levelFlag struct{ level *llptx.Level }

func (levelFlag) Type() string { return "LEVEL" }

func (f levelFlag) String() string { return strconv.Itoa(int(llptx.O0 - *f.level)) }

func (f levelFlag) Set(text string) error {
	n, err := strconv.ParseUint(text, 10, 2)
	if err != nil {
		return errors.New("the levels are 0 to 3")
	}
	*f.level = llptx.O0 - llptx.Level(n)
	return nil
}

// settings is what the flags of one command say.
type settings struct {
	llptx.Options
	libs     []string
	output   string
	discards bool // the output
}

// read returns the options, with their libraries, and the inputs, and readies the heap for them.
func (s *settings) read(paths []string) (opts llptx.Options, inputs []llptx.Source, err error) {
	opts = s.Options
	if opts.Libs, err = readEach(s.libs, readLibrary); err == nil {
		inputs, err = readInputs(paths)
	}
	const libraryShare = 64 // little of a library is read
	startup.PrepareHeap(heapFor(inputs) + heapFor(opts.Libs)/libraryShare)
	return opts, inputs, err
}

// heapFor estimates, on the low side, the bytes that work on some sources allocates.
func heapFor(sources []llptx.Source) (bytes int) {
	const perTextByte, perBitcodeByte = 4, 20
	for _, source := range sources {
		if bitcode.Is(source.Data) {
			bytes += perBitcodeByte * len(source.Data)
		} else {
			bytes += perTextByte * len(source.Data)
		}
	}
	return bytes
}

func (s *settings) outputFlag(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&s.output, "output", "o", "", "write to `FILE` (default: standard output)")
}

func (s *settings) jobFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.IntVarP(&s.Jobs, "jobs", "j", 0, "use at most `N` threads (default: all processors)")
	f.BoolVar(&s.TimePasses, "time-passes", false, "report the time of each pass")
}

func (s *settings) linkFlags(cmd *cobra.Command) {
	s.jobFlags(cmd)
	f := cmd.Flags()
	f.StringVar(&s.CPU, "cpu", "", "the `GPU`, such as sm_90 (default: the IR's, else sm_75)")
	f.StringVar(&s.PTX, "ptx", "", "the `VERSION` of PTX, such as 8.0 (default: the IR's, raised as needed)")
	f.BoolVar(&s.FTZ, "ftz", false, "flush single-precision subnormals to zero")
	f.StringArrayVar(&s.libs, "lib", nil, "take what is needed from the library `FILE`, or from \"libdevice\" (repeatable)")
	f.BoolVar(&s.NoDefaultLibs, "no-default-libs", false, "do not look for libdevice")
	f.BoolVar(&s.Internalize, "internalize", false, "hide and drop all that the host cannot look up")
	f.StringArrayVar(&s.Keep, "keep", nil, "keep the symbol `NAME` under --internalize (repeatable)")
	f.StringArrayVar(&s.LibFuns, "lib-fun", nil, "keep the function `NAME` for late calls (repeatable)")
	f.BoolVar(&s.KeepLibFuns, "keep-lib-funs", false, "leave library functions external for a later stage")
	complete(cmd, "cpu", func() (names []string) {
		for _, target := range llptx.Targets() {
			names = append(names, target.CPU)
		}
		return names
	})
}

const relaxedAtomicsHelp = "put no fence before a seq_cst atomicrmw, which is how Clang writes CUDA's atomicAdd"

func (s *settings) compileFlags(cmd *cobra.Command) {
	s.linkFlags(cmd)
	f := cmd.Flags()
	f.VarP(levelFlag{&s.Level}, "level", "O", "how hard to optimise, from -O0 to -O3")
	f.BoolVar(&s.FMA, "fma", false, "fuse multiply and add even without the contract flag")
	f.BoolVar(&s.RelaxedAtomics, "relaxed-atomics", false, relaxedAtomicsHelp)
	f.StringVar(&s.PrintAfter, "print-after", "", "print each function after the `PASS` has run on it")
	f.BoolVar(&s.VerifyEach, "verify-each", false, "verify the IR after each pass")
	complete(cmd, "print-after", llptx.Passes)
}

// complete gives the shell a flag's values.
func complete(cmd *cobra.Command, flag string, values func() []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return values(), cobra.ShellCompDirectiveNoFileComp
	}))
}
