// Package irtest turns text into IR and back, for tests.
package irtest

import (
	"testing"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/irtext"
	"github.com/llptx/llptx/ir"
)

// Parse reads a module with all its bodies and names, and ends the test if the text has
// errors. It neither upgrades nor verifies.
func Parse(t testing.TB, text string) *ir.Module {
	t.Helper()
	diags := new(diag.List)
	m := irtext.Read(ir.NewContext(), diags.AddFile("in.ll", []byte(text)), diags, irtext.Options{KeepNames: true})
	if m != nil {
		for _, g := range m.Globals() {
			g.Load()
		}
	}
	if err := diags.Err(); err != nil {
		t.Fatal(err)
	}
	return m
}

// Print returns a module as text.
func Print(m *ir.Module) string { return string(irtext.Print(m)) }
