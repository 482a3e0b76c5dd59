// Bench compares llptx's compile time with LLVM's, on IR that it makes with Clang from the CUDA
// sources beside it. It needs Clang and LLVM 22, and CUDA_HOME for the headers, libdevice and ptxas.
//
//	go run ./tools/bench [-chart docs/performance.svg]
package main

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

//go:embed sources
var sources embed.FS

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.suffix, "suffix", "-22", "what follows the names of Clang and LLVM's tools")
	flag.StringVar(&b.cuda, "cuda", os.Getenv("CUDA_HOME"), "the CUDA toolkit's `folder`")
	flag.IntVar(&b.runs, "runs", 5, "take the median of this many runs")
	only := flag.String("only", "", "take the sources that match a `regexp`")
	chart := flag.String("chart", "", "also draw the result as SVG in `file`")
	profile := flag.String("profile", "", "compare nothing, and write a CPU profile of llptx to `file`")
	flag.Parse()
	work := func(paths []string) error { return b.report(paths, *chart) }
	if *profile != "" {
		work = func(paths []string) error { return b.profile(paths, *profile) }
	}
	if err := b.run(*only, work); err != nil {
		log.Fatal(err)
	}
}

type bench struct {
	suffix, cuda string
	runs         int
	work         string // the folder in which every command runs
}

// run sets up the folder, and calls work with the sources that match only.
func (b *bench) run(only string, work func(paths []string) error) (err error) {
	if b.cuda == "" || b.runs < 1 {
		return errors.New("set CUDA_HOME or -cuda, and -runs to at least 1")
	}
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if b.work, err = os.MkdirTemp("", "llptx-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.work)) }()
	if err := os.CopyFS(b.work, sources); err != nil {
		return err
	}
	paths, err := fs.Glob(sources, "sources/*.cu")
	if err != nil {
		return err
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !chosen.MatchString(nameOf(path)) })
	if len(paths) == 0 {
		return fmt.Errorf("no source matches %q", only)
	}
	return work(paths)
}

func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), ".cu") }

// report measures the sources and prints the comparison.
func (b *bench) report(paths []string, chart string) error {
	if err := b.buildCompiler(); err != nil {
		return err
	}
	var rows []row
	for _, path := range paths {
		log.Print(nameOf(path))
		r, err := b.measure(nameOf(path), path)
		if err != nil {
			return fmt.Errorf("%s: %w", nameOf(path), err)
		}
		rows = append(rows, r)
	}
	fmt.Print(tables(rows))
	if chart == "" {
		return nil
	}
	return os.WriteFile(chart, []byte(drawChart(rows)), 0o666)
}
