// Package execcase loads the executable test cases, runs them on a device and
// compares the results with their answers.
//
// A case is a folder with case.json, which describes the launch; its inputs; the
// answer for each buffer I as want.argI.npy; and its IR in two forms.
package execcase

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/internal/launch"
	"github.com/llptx/llptx/internal/npy"
)

// A Form is one of a case's two versions of its IR.
type Form string

// The forms.
const (
	Raw       Form = "raw" // as the front end made it
	Optimised Form = "opt" // after LLVM's optimiser
)

// Forms returns both forms.
func Forms() []Form { return []Form{Raw, Optimised} }

// A Case is a kernel with inputs and known answers.
type Case struct {
	Name string `json:"-"`
	Dir  string `json:"-"`

	Kernel, CPU string
	Block       string
	Shared      int
	Size
	// Timed, if not nil, is a size that fills a large GPU. It has no answers.
	Timed *Size
	// Floats match within Atol + Rtol*|answer|; if both are 0, exactly.
	Rtol, Atol float64
}

// A Size is the part of a launch that depends on the size of the problem.
type Size struct {
	Grid string
	Args []string
}

// All loads every case in the folder root, in order of name.
func All(root string) ([]*Case, error) {
	entries, err := os.ReadDir(root)
	if err != nil {
		return nil, err
	}
	var cases []*Case
	for _, entry := range entries {
		if entry.IsDir() {
			c, err := Load(filepath.Join(root, entry.Name()))
			if err != nil {
				return nil, err
			}
			cases = append(cases, c)
		}
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s holds no cases", root)
	}
	return cases, nil
}

// Load loads the case in dir.
func Load(dir string) (*Case, error) {
	path := filepath.Join(dir, "case.json")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c := &Case{Name: filepath.Base(dir), Dir: dir}
	if err := json.Unmarshal(text, c); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// IR returns the case's IR as text.
func (c *Case) IR(form Form) ([]byte, error) {
	file, err := os.Open(filepath.Join(c.Dir, string(form)+".ll.gz"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(text)
}

// Job returns the case's launch at the given size.
func (c *Case) Job(size Size) (launch.Job, error) {
	grid, badGrid := launch.ParseDim(size.Grid)
	block, badBlock := launch.ParseDim(c.Block)
	args, badArgs := launch.ParseArgs(size.Args, c.Dir)
	return launch.Job{Kernel: c.Kernel, Grid: grid, Block: block, Shared: c.Shared, Args: args}, errors.Join(badGrid, badBlock, badArgs)
}

// Check runs PTX that was compiled from the case. The error says how it failed
// or which value is wrong; in the second event the result is valid too.
func (c *Case) Check(ctx context.Context, d device.Device, ptx []byte) (launch.Result, error) {
	job, err := c.Job(c.Size)
	if err != nil {
		return launch.Result{}, err
	}
	got, err := job.Run(ctx, d, ptx)
	if err != nil {
		return launch.Result{}, err
	}
	want := job.Args
	for i := range want {
		if want[i].Kind == launch.Buffer {
			if want[i].Array, err = npy.ReadFile(filepath.Join(c.Dir, fmt.Sprintf("want.arg%d.npy", i))); err != nil {
				return got, err
			}
		}
	}
	return got, c.Compare(want, got.Args)
}

// Compare reports the first element of a buffer that differs beyond the case's tolerance.
func (c *Case) Compare(want, got []launch.Arg) error {
	if len(want) != len(got) {
		return fmt.Errorf("want %d arguments, got %d", len(want), len(got))
	}
	for i, w := range want {
		g := got[i]
		if w.Type != g.Type || w.Len() != g.Len() {
			return fmt.Errorf("arg%d: want %s[%d], got %s[%d]", i, w.Type, w.Len(), g.Type, g.Len())
		}
		for j := range w.Len() {
			if x, y := w.Bits(j), g.Bits(j); x != y && !c.close(w.Type, x, y) {
				return fmt.Errorf("arg%d[%d]: want %s, got %s", i, j, w.Type.Format(x), w.Type.Format(y))
			}
		}
	}
	return nil
}

// close reports whether two elements with different bits match all the same.
func (c *Case) close(t npy.Type, wantBits, gotBits uint64) bool {
	if t.Kind != npy.Float {
		return false
	}
	want, got := t.Float(wantBits), t.Float(gotBits)
	if math.IsNaN(want) {
		return math.IsNaN(got)
	}
	return c.Rtol+c.Atol > 0 && !math.IsInf(want, 0) && math.Abs(got-want) <= c.Atol+c.Rtol*math.Abs(want)
}
