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
	flag.Parse()
	if err := b.run(*only, *chart); err != nil {
		log.Fatal(err)
	}
}

type bench struct {
	suffix, cuda string
	runs         int
	work         string // the folder in which every command runs
}

func (b *bench) run(only, chart string) (err error) {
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
	if err := errors.Join(os.CopyFS(b.work, sources), b.buildCompiler()); err != nil {
		return err
	}
	paths, err := fs.Glob(sources, "sources/*.cu")
	if err != nil {
		return err
	}
	var rows []row
	for _, path := range paths {
		if name := strings.TrimSuffix(filepath.Base(path), ".cu"); chosen.MatchString(name) {
			log.Print(name)
			r, err := b.measure(name, path)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			rows = append(rows, r)
		}
	}
	if len(rows) == 0 {
		return fmt.Errorf("no source matches %q", only)
	}
	fmt.Print(tables(rows))
	if chart == "" {
		return nil
	}
	return os.WriteFile(chart, []byte(drawChart(rows)), 0o666)
}
