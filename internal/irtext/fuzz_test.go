package irtext_test

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/irtest"
	"github.com/llptx/llptx/internal/irtext"
	"github.com/llptx/llptx/internal/par"
)

// samples returns the IR, valid or not, in the scripts that test reading, upgrading and verifying.
func samples(t testing.TB) []txtar.File {
	const scripts = "../../testdata/script/"
	return irtest.Samples(t, scripts+"text", scripts+"upgrade", scripts+"verify")
}

// checkPrintsBack checks that a text is either refused with messages, or prints as valid
// text that prints as itself. It returns that text.
func checkPrintsBack(t *testing.T, text []byte, mustLoad bool) []byte {
	t.Helper()
	m, err := load(text, true)
	if err != nil {
		if mustLoad || !errors.As(err, new(diag.Diagnostics)) || err.Error() == "" {
			t.Fatalf("%.1000v", err)
		}
		return nil
	}
	printed := irtext.Print(m)
	again, err := load(printed, true)
	if err != nil {
		t.Fatalf("the printed text is refused: %.1000v\n%.5000s", err, printed)
	}
	if reprinted := irtext.Print(again); !bytes.Equal(printed, reprinted) {
		t.Fatalf("the text changes when it is printed again:\n%.5000s", cmp.Diff(string(printed), string(reprinted)))
	}
	return printed
}

func FuzzRead(f *testing.F) {
	for _, sample := range samples(f) {
		f.Add(sample.Data)
		for _, piece := range irtest.Pieces(string(sample.Data)) {
			f.Add([]byte(piece))
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) { checkPrintsBack(t, text, false) })
}

func TestCutInput(t *testing.T) {
	for _, sample := range samples(t) {
		for end := 0; end < len(sample.Data); end += 1 + len(sample.Data)/300 {
			checkPrintsBack(t, sample.Data[:end], false)
		}
	}
}

// outsideStrings applies a change to the parts of a text that are neither strings nor comments.
func outsideStrings(text, old, new string) string {
	return regexp.MustCompile(`"[^"]*"|;.*|`+regexp.QuoteMeta(old)).ReplaceAllStringFunc(text, func(match string) string {
		if match == old {
			return new
		}
		return match
	})
}

// The reader has short paths for LLVM's own spacing. Every other spacing must mean the same.
func TestWaysOfSavingText(t *testing.T) {
	variants := map[string]func(string) string{
		"CRLF":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":              func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"byte-order mark": func(s string) string { return "\uFEFF" + s },
		"no last newline": strings.TrimSpace,
		"tabs":            func(s string) string { return outsideStrings(s, " ", "\t") },
		"double spaces":   func(s string) string { return outsideStrings(s, " ", "  ") },
		"no spaces":       func(s string) string { return outsideStrings(outsideStrings(s, ", ", ","), " = ", "=") },
		"spaced commas":   func(s string) string { return outsideStrings(s, ",", " ,") },
		"indented":        func(s string) string { return strings.ReplaceAll(s, "\n", " \n  ") },
		"comments":        func(s string) string { return outsideStrings(s, " ", " ; \"{é\n/* } */") },
	}
	for _, sample := range samples(t) {
		want := checkPrintsBack(t, sample.Data, false)
		for name, change := range variants {
			if got := checkPrintsBack(t, []byte(change(string(sample.Data))), want != nil); !bytes.Equal(got, want) {
				t.Errorf("%s with %s:\n%s", sample.Name, name, cmp.Diff(string(want), string(got)))
			}
		}
	}
}

func TestPrintingInParallel(t *testing.T) {
	for _, text := range []string{cppModule(1500), debugModule(5000)} {
		m, err := load([]byte(text), true)
		if err != nil {
			t.Fatal(err)
		}
		for _, workers := range []int{2, 7} {
			if !bytes.Equal(irtext.PrintOn(par.NewPool(context.Background(), workers), m), irtext.Print(m)) {
				t.Errorf("%d workers print another text than one does", workers)
			}
		}
	}
}
