package llptx_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/device/sim"
	"github.com/llptx/llptx/internal/execcase"
)

// TestExecutableCases compiles each case in testdata/exec, runs it on the CPU
// executor and compares its buffers with answers that were computed natively.
func TestExecutableCases(t *testing.T) {
	cases, err := execcase.All("testdata/exec")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		for _, form := range execcase.Forms() {
			for _, level := range []llptx.Level{llptx.O0, llptx.O3} {
				t.Run(fmt.Sprintf("%s/%s/%v", c.Name, form, level), func(t *testing.T) {
					t.Parallel()
					text, err := c.IR(form)
					if err != nil {
						t.Fatal(err)
					}
					result, err := llptx.Compile(t.Context(), llptx.Options{CPU: c.CPU, Level: level, VerifyEach: true}, llptx.Source{Name: c.Name, Data: text})
					if err != nil {
						t.Fatal(err)
					}
					if _, err := c.Check(t.Context(), sim.New(sim.Options{}), result.Output); err != nil {
						t.Error(err)
					}
				})
			}
		}
	}
}

// TestEarlierCompilesDoNotMatter guards the scratch space that one compile leaves to the next.
func TestEarlierCompilesDoNotMatter(t *testing.T) {
	cases, err := execcase.All("testdata/exec")
	if err != nil {
		t.Fatal(err)
	}
	compile := func(c *execcase.Case) []byte {
		text, err := c.IR(execcase.Raw)
		if err != nil {
			t.Fatal(err)
		}
		result, err := llptx.Compile(t.Context(), llptx.Options{CPU: c.CPU, Jobs: 1}, llptx.Source{Name: c.Name, Data: text})
		if err != nil {
			t.Fatal(err)
		}
		return result.Output
	}
	var first [][]byte
	for _, c := range cases {
		first = append(first, compile(c))
	}
	for i, c := range slices.Backward(cases) {
		if !bytes.Equal(compile(c), first[i]) {
			t.Errorf("%s gives other PTX after other compiles", c.Name)
		}
	}
}
