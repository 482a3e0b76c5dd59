package libnvvm

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/internal/nvvm"
)

// parseOptions translates the options of nvvmCompileProgram.
func parseOptions(options []string) (llptx.Options, error) {
	opts := llptx.Options{CPU: "sm_52", FMA: true, NoDefaultLibs: true}
	var seen []string
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		if slices.Contains(seen, name) {
			return opts, fmt.Errorf("the option %s is given more than once", name)
		}
		seen = append(seen, name)
		if err := setOption(&opts, name, value); err != nil {
			return opts, fmt.Errorf("%s is an unsupported option: %w", option, err)
		}
	}
	return opts, nil
}

func setOption(opts *llptx.Options, name, value string) (err error) {
	var n int
	switch name {
	case "-arch":
		opts.CPU, err = cpuOf(value)
	case "-opt":
		n, err = numberUpTo(3, value)
		opts.Level = llptx.O0 - llptx.Level(n)
	case "-ftz":
		n, err = numberUpTo(1, value)
		opts.FTZ = n == 1
	case "-fma":
		n, err = numberUpTo(1, value)
		opts.FMA = n == 1
	case "-prec-div":
		if n, err = numberUpTo(1, value); n == 0 {
			opts.Div = llptx.FullRange
		}
	case "-prec-sqrt":
		if n, err = numberUpTo(1, value); n == 0 {
			opts.Sqrt = llptx.Approx
		}
	case "-split-compile":
		const mostThreads = 1 << 10
		opts.Jobs, err = numberUpTo(mostThreads, value)
	case "-jump-table-density": // only a hint
		const never = 101
		_, err = numberUpTo(never, value)
	case "-g", "-generate-line-info": // the IR's metadata decides what is written
		if value != "" {
			err = errors.New("it takes no value")
		}
	case "-gen-lto":
		err = errors.New("llptx writes PTX, not NVIDIA's LTO IR; turn link-time optimisation off")
	default:
		err = errors.New("the options are -arch, -opt, -g, -generate-line-info, -ftz, -fma, -prec-div, -prec-sqrt, " +
			"-jump-table-density and -split-compile")
	}
	return err
}

func numberUpTo(limit int, text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 || n > limit {
		return 0, fmt.Errorf("it takes a number from 0 to %d", limit)
	}
	return n, nil
}

func cpuOf(arch string) (string, error) {
	number, ok := strings.CutPrefix(arch, "compute_")
	if _, err := nvvm.ParseCPU("sm_" + number); !ok || err != nil {
		return "", errors.New("it takes a virtual architecture that llptx knows, such as compute_80")
	}
	return "sm_" + number, nil
}
