// Ompcheck compiles OpenMP target regions with Clang and llptx, runs them, and checks the results.
//
//	go run ./tools/ompcheck -clang clang-19 -runtime DIR/libomptarget-nvptx-sm_90.bc
//
// Clang and the device runtime must be of one version.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/sim"
)

//go:embed src/regions.c
var source []byte

const elements = 300 // N of the source

// region is one function of the source.
type region struct {
	name    string
	teams   uint32
	threads []uint32
	want    func(i int64) int64
}

// allSizes gives a generic kernel, whose last warp holds the main thread, no workers, one warp
// of them, and several. LLVM 19's runtime cannot take them all: its warps race to set up a
// dynamic schedule, and its barrier needs a whole warp.
var allSizes = []uint32{32, 64, 128}

var regions = []region{
	{"spmd", 3, allSizes, func(i int64) int64 { return i * i }},
	{"reduction", 3, allSizes, func(i int64) int64 { return (1 - min(i, 1)) * (elements - 1) * elements * (2*elements - 1) / 6 }},
	{"serial", 4, allSizes, func(i int64) int64 { return int64(math.Pow(float64(i/10), float64((i%10+i/10)%10))) }},
	{"generic", 2, allSizes, func(i int64) int64 { return 2*(100*(i/100)+4950) + i%100 }},
	{"dynamic", 1, allSizes[:1], func(i int64) int64 { return i }},
	{"barrier", 1, allSizes[1:], func(i int64) int64 { return 1 + 6*min(i, 1) }},
	{"nested", 2, allSizes, func(int64) int64 { return 2 }},
	{"levels", 1, allSizes, func(i int64) int64 { return 1 + min(i%100, 1) }},
	{"narrow", 1, allSizes[1:], func(int64) int64 { return 20 }},
	{"updates", 1, allSizes, func(i int64) int64 { return 5 - min(i/2, 1) }},
}

func main() {
	log.SetFlags(0)
	clang := flag.String("clang", "clang", "the C `compiler`")
	runtimePath := flag.String("runtime", "", "the device runtime for sm_90, as `bitcode`")
	flag.Parse()
	runtime, err := llptx.ReadFile(*runtimePath)
	if err != nil {
		log.Fatalf("-runtime: %v", err)
	}
	passed, failed := 0, 0
	for _, frontEnd := range []string{"-O0", "-O3 -Xclang -disable-llvm-passes"} {
		ir, err := emitIR(*clang, frontEnd)
		if err != nil {
			log.Fatalf("%s: %v", *clang, err)
		}
		for _, level := range []llptx.Level{llptx.O0, llptx.O3} {
			opts := llptx.Options{CPU: "sm_90", Level: level, Libs: []llptx.Source{runtime}, VerifyEach: true}
			result, err := llptx.Compile(context.Background(), opts, llptx.Source{Name: "regions.ll", Data: ir})
			if err != nil {
				log.Fatal(err)
			}
			for _, r := range regions {
				if err := r.check(result.Output); err != nil {
					fmt.Printf("FAIL %s (clang %s, llptx -%v): %v\n", r.name, frontEnd, level, err)
					failed++
				} else {
					passed++
				}
			}
		}
	}
	fmt.Printf("%d passed, %d failed\n", passed, failed)
	if failed > 0 {
		os.Exit(1)
	}
}

func emitIR(clang, flags string) ([]byte, error) {
	const offload = "-fopenmp --offload-arch=sm_90 --offload-device-only -nogpulib -S -emit-llvm -o - "
	file, err := os.CreateTemp("", "regions*.c") // the driver reads it once for the host and once for the device
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(source)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	cmd := exec.Command(clang, append(strings.Fields(offload+flags), file.Name())...)
	cmd.Stderr = os.Stderr
	return cmd.Output()
}

// check runs the region in blocks of each of its sizes.
func (r region) check(ptx []byte) (err error) {
	d := sim.New(sim.Options{Output: os.Stdout})
	defer func() { err = errors.Join(err, d.Close()) }()
	module, err := d.Load(ptx)
	if err != nil {
		return err
	}
	kernels := module.Kernels()
	i := slices.IndexFunc(kernels, func(k device.Kernel) bool { return strings.Contains(k.Name, "_"+r.name+"_l") })
	if i < 0 {
		return errors.New("it has no kernel")
	}
	for _, threads := range r.threads {
		got, err := launch(d, module, device.Launch{Kernel: kernels[i].Name, Grid: device.Dim{X: r.teams}, Block: device.Dim{X: threads}})
		if err != nil {
			return fmt.Errorf("%d threads: %w", threads, err)
		}
		for i, x := range got {
			if want := r.want(int64(i)); x != want {
				return fmt.Errorf("%d threads: element %d is %d, want %d", threads, i, x, want)
			}
		}
	}
	return nil
}

// launch passes a kernel its launch environment, as the host's runtime does, and an array, which it returns.
func launch(d device.Device, module device.Module, l device.Launch) ([]int64, error) {
	const reductionSlots = 1024
	partialSums, err1 := d.Alloc(reductionSlots * 8)
	environment, err2 := device.Upload(d, []uint64{0, partialSums.Addr}) // two counters, then the buffer
	out, err3 := d.Alloc(elements * 8)
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	l.Args = []device.Arg{environment.Arg(), out.Arg()}
	if _, err := module.Launch(ctx, l); err != nil {
		return nil, err
	}
	return device.Download[int64](d, out)
}
