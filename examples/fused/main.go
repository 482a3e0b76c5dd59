// Command fused turns an element-wise expression, given at run time, into one kernel, and runs
// it on the GPU if there is one and on the CPU executor if not:
//
//	go run ./examples/fused 'sqrt(x*x + y*y) / 2' x=3,5,8 y=4,12,15
//
// However long the expression, each array is read once and nothing is stored in between.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/auto"
)

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Stdout, auto.Any, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, choice auto.Choice, args []string) error {
	if len(args) < 2 {
		return errors.New("usage: fused EXPRESSION NAME=NUMBER[,NUMBER]... (one list for each name)")
	}
	names, arrays, err := parseArrays(args[1:])
	if err != nil {
		return err
	}
	module, err := fuse(args[0], names)
	if err != nil {
		return err
	}
	ptx, err := llptx.Compile(ctx, llptx.Options{}, llptx.Source{Module: module})
	if err != nil {
		return err
	}
	dev, err := auto.Open(choice, out)
	if err != nil {
		return err
	}
	result, err := launch(ctx, dev, ptx.Output, arrays)
	if err == nil {
		log.Println("ran on the", dev.Name())
		_, err = fmt.Fprintln(out, result)
	}
	return errors.Join(err, dev.Close())
}

func parseArrays(args []string) (names []string, arrays [][]float32, err error) {
	for _, arg := range args {
		name, list, _ := strings.Cut(arg, "=")
		var array []float32
		for word := range strings.SplitSeq(list, ",") {
			x, err := strconv.ParseFloat(word, 32)
			if err != nil {
				return nil, nil, fmt.Errorf("%s: %q is not a number", name, word)
			}
			array = append(array, float32(x))
		}
		if names, arrays = append(names, name), append(arrays, array); len(array) != len(arrays[0]) {
			return nil, nil, fmt.Errorf("%s and %s differ in length", names[0], name)
		}
	}
	return names, arrays, nil
}

// launch runs the kernel that [fuse] made. Closing the device frees what it allocates.
func launch(ctx context.Context, dev device.Device, ptx []byte, arrays [][]float32) ([]float32, error) {
	const threads = 256
	n := len(arrays[0])
	module, err := dev.Load(ptx)
	if err != nil {
		return nil, err
	}
	result, err := dev.Alloc(4 * n)
	if err != nil {
		return nil, err
	}
	args := []device.Arg{result.Arg(), device.Value(int32(n))}
	for _, array := range arrays {
		buffer, err := device.Upload(dev, array)
		if err != nil {
			return nil, err
		}
		args = append(args, buffer.Arg())
	}
	grid := device.Dim{X: uint32((n + threads - 1) / threads)}
	if _, err := module.Launch(ctx, device.Launch{Grid: grid, Block: device.Dim{X: threads}, Args: args}); err != nil {
		return nil, err
	}
	return device.Download[float32](dev, result)
}
