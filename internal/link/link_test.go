package link_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/irtest"
	"github.com/llptx/llptx/internal/link"
	"github.com/llptx/llptx/ir"
)

func source(role link.Role, text string) link.Source {
	return link.Source{Name: "in.ll", Role: role, Data: []byte(text)}
}

func mustLink(t *testing.T, opts link.Options, sources ...link.Source) *ir.Module {
	t.Helper()
	m, err := link.Link(t.Context(), sources, new(diag.List), opts)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Printing cannot show this, but passes compare addresses by handle.
func TestEachGlobalHasOneAddress(t *testing.T) {
	const user = `
@%[1]s = global [1 x ptr] [ptr getelementptr (i8, ptr @shared, i64 4)]
define void @use.%[1]s() {
  call void @llvm.prefetch.p0(ptr getelementptr (i8, ptr @shared, i64 4), i32 0, i32 0, i32 1)
  ret void
}
`
	m := mustLink(t, link.Options{},
		source(link.Input, "@shared = external global i64"+fmt.Sprintf(user, "a")),
		source(link.Input, "@shared = global i64 0"+fmt.Sprintf(user, "b")))
	if m.Lookup("a").Init != m.Lookup("b").Init {
		t.Error("equal initial values have different handles")
	}
	f, g := m.Lookup("use.a").Body, m.Lookup("use.b").Body
	for i, arg := range f.Args(f.First(f.Entry())) {
		if arg != g.Arg(g.First(g.Entry()), i) {
			t.Errorf("operand %d of equal calls has different handles", i)
		}
	}
}

func TestDefaultLibraryIsOpenedOnlyForItsNames(t *testing.T) {
	for callee, wantOpened := range map[string]bool{"elsewhere": false, "__nv_sinf": true} {
		opened := false
		libdevice := link.Source{Role: link.DefaultLibrary, Open: func() ([]byte, error) {
			opened = true
			return nil, nil
		}}
		mustLink(t, link.Options{}, source(link.Input, fmt.Sprintf("declare void @%s()\n@use = global ptr @%[1]s", callee)), libdevice)
		if opened != wantOpened {
			t.Errorf("for @%s, opened is %v", callee, opened)
		}
	}
}

// tree returns a module whose functions each call two more, and an intrinsic that is not declared.
func tree(functions int) string {
	var b strings.Builder
	for i := range functions {
		fmt.Fprintf(&b, "define void @f%d() {\n  call i%d @llvm.ctpop.i%[2]d(i%[2]d 1)\n", i, 2+i%60)
		for child := 2*i + 1; child < min(2*i+3, functions); child++ {
			fmt.Fprintf(&b, "  call void @f%d()\n", child)
		}
		b.WriteString("  ret void\n}\n")
	}
	return b.String()
}

func TestJobsDoNotMatter(t *testing.T) {
	const functions = 2000
	sources := []link.Source{source(link.Input, "declare void @f0()\n@use = global ptr @f0"), source(link.Library, tree(functions))}
	serial, parallel := mustLink(t, link.Options{Jobs: 1}, sources...), mustLink(t, link.Options{Jobs: 8}, sources...)
	if len(serial.Bodies()) != functions || irtest.Print(serial) != irtest.Print(parallel) {
		t.Errorf("one job links %d of %d functions, or eight give another module", len(serial.Bodies()), functions)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	opts := link.Options{Target: func([]*ir.Module) link.Target {
		cancel() // after the input has been opened
		return link.Target{}
	}}
	if _, err := link.Link(ctx, []link.Source{source(link.Input, tree(10))}, new(diag.List), opts); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
