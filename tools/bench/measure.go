package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A task is one job, as each side spells it. A side may take several commands, joined by ";".
type task struct{ name, ours, llvm string }

// The tasks that the first table and the chart show.
const (
	backend = iota
	full
)

var tasks = [...]task{
	backend: {"llc", "llc -O3 -mcpu=sm_90 opt.ll -o ours.ptx", "llc -O3 -mcpu=sm_90 opt.ll -o llvm.ptx"},
	full:    {"compile", "compile raw.ll -o ours.ptx", "opt -O3 raw.ll -o llvm.bc; llc -O3 -mcpu=sm_90 llvm.bc -o llvm.ptx"},

	{"compile, bitcode", "compile raw.bc -o ours.ptx", "opt -O3 raw.bc -o llvm.bc; llc -O3 -mcpu=sm_90 llvm.bc -o llvm.ptx"},
	{"verify", "verify raw.ll", "opt -disable-output raw.ll"},
	{"verify, bitcode", "verify raw.bc", "opt -disable-output raw.bc"},
	{"upgrade", "upgrade raw.ll -o out.ll", "opt -S raw.ll -o out.ll"},
	{"upgrade, bitcode", "upgrade raw.bc -o out.ll", "opt -S raw.bc -o out.ll"},
	{"link", "link raw.ll --lib libdevice.bc -o out.ll", "llvm-link -S --only-needed raw.ll libdevice.bc -o out.ll"},
	{"link, bitcode", "link raw.bc --lib libdevice.bc -o out.ll", "llvm-link -S --only-needed raw.bc libdevice.bc -o out.ll"},
	// To learn which parameters LLVM copies, one has to optimise and then lower them.
	{"inspect", "inspect raw.ll", "opt -passes=default<O3>,function(nvptx-lower-args) -disable-output raw.ll"},
	{"inspect, bitcode", "inspect raw.bc", "opt -passes=default<O3>,function(nvptx-lower-args) -disable-output raw.bc"},
}

// times is the wall time of one task on each side.
type times struct{ ours, llvm time.Duration }

func (t times) speedup() float64 { return t.llvm.Seconds() / t.ours.Seconds() }

// row is the measurements of one source.
type row struct {
	name  string
	bytes int64 // of unoptimised IR text
	tasks [len(tasks)]times
	ptxas times // on each side's PTX
}

func (b *bench) path(name string) string { return filepath.Join(b.work, name) }

func (b *bench) buildCompiler() error {
	build := exec.Command("go", "build", "-o", b.path("llptx"), "github.com/llptx/llptx/cmd/llptx")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return err
	}
	return os.Symlink(filepath.Join(b.cuda, "nvvm", "libdevice", "libdevice.10.bc"), b.path("libdevice.bc"))
}

func (b *bench) measure(name, source string) (r row, err error) {
	if err := b.makeIR(source); err != nil {
		return r, err
	}
	info, err := os.Stat(b.path("raw.ll"))
	if err != nil {
		return r, err
	}
	r.name, r.bytes = name, info.Size()
	for i, t := range tasks {
		var llvm [][]string
		for command := range strings.SplitSeq(t.llvm, ";") {
			words := strings.Fields(command)
			words[0] += b.suffix
			llvm = append(llvm, words)
		}
		if r.tasks[i], err = b.compare([][]string{append([]string{b.path("llptx")}, strings.Fields(t.ours)...)}, llvm); err != nil {
			return r, err
		}
	}
	ptxas := func(file string) [][]string {
		return [][]string{{filepath.Join(b.cuda, "bin", "ptxas"), "-arch=sm_90", file, "-o", "out.cubin"}}
	}
	r.ptxas, err = b.compare(ptxas("ours.ptx"), ptxas("llvm.ptx"))
	return r, err
}

func (b *bench) makeIR(source string) error {
	clang := []string{
		"clang++" + b.suffix, "-std=c++20", "-O3", "-w", "--cuda-device-only", "--cuda-gpu-arch=sm_90", "--cuda-path=" + b.cuda,
		"-isystem", filepath.Join(b.cuda, "targets", "x86_64-linux", "include"), "-emit-llvm",
	}
	_, err := b.time([][]string{
		append(clang, "-Xclang", "-disable-llvm-passes", "-S", source, "-o", "raw.ll"),
		{"opt" + b.suffix, "raw.ll", "-o", "raw.bc"},
		{"opt" + b.suffix, "-O3", "-S", "raw.bc", "-o", "opt.ll"},
	})
	return err
}

// compare runs the two sides by turns, so that both meet the same load, and returns their medians.
func (b *bench) compare(ours, llvm [][]string) (times, error) {
	var all [2][]time.Duration
	for range b.runs {
		for side, commands := range [...][][]string{ours, llvm} {
			took, err := b.time(commands)
			if err != nil {
				return times{}, err
			}
			all[side] = append(all[side], took)
		}
	}
	slices.Sort(all[0])
	slices.Sort(all[1])
	return times{all[0][b.runs/2], all[1][b.runs/2]}, nil
}

func (b *bench) time(commands [][]string) (time.Duration, error) {
	messages, err := os.Create(b.path("messages")) // a pipe would add to both sides' times
	if err != nil {
		return 0, err
	}
	defer func() { _ = messages.Close() }() // only the commands write to it
	start := time.Now()
	for _, words := range commands {
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir, cmd.Stderr = b.work, messages
		if err := cmd.Run(); err != nil {
			said, _ := os.ReadFile(messages.Name())
			return 0, fmt.Errorf("%s: %w\n%s", strings.Join(words, " "), err, said)
		}
	}
	return time.Since(start), nil
}
