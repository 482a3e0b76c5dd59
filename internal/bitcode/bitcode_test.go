package bitcode_test

import (
	"context"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/bitcode"
	"github.com/llptx/llptx/internal/irtest"
	"github.com/llptx/llptx/internal/link"
	"github.com/llptx/llptx/ir"
)

func readFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// samples returns the names of the files that testdata/build makes.
func samples(t testing.TB) []string {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.bc")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	for i, path := range paths {
		paths[i] = filepath.Base(path)
	}
	return paths
}

// load returns text or bitcode as upgraded and verified text.
func load(data []byte) (string, error) {
	m, err := link.Load(context.Background(), link.Source{Name: "in", Data: data}, new(diag.List), link.Options{KeepNames: true})
	if err != nil {
		return "", err
	}
	return irtest.Print(m), nil
}

func mustLoad(t *testing.T, data []byte) string {
	t.Helper()
	text, err := load(data)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// Text keeps the fields that LLVM 8 packed into spFlags, while bitcode gives their present form.
const (
	oldFlags = "isLocal: false, isDefinition: true, scopeLine: 4, isOptimized: true"
	newFlags = "scopeLine: 4, spFlags: DISPFlagDefinition | DISPFlagOptimized"
)

// TestSameAsText compares each sample with what the reader of text makes of its source.
func TestSameAsText(t *testing.T) {
	for _, name := range samples(t) {
		t.Run(name, func(t *testing.T) {
			stem, _, _ := strings.Cut(name, ".")
			want, got := mustLoad(t, readFile(t, stem+".ll")), mustLoad(t, readFile(t, name))
			want = strings.Replace(want, oldFlags, newFlags, 1)
			if diff := cmp.Diff(essence(want), essence(got)); diff != "" {
				t.Errorf("(-text +bitcode)\n%s", diff)
			}
		})
	}
}

// TestUnwinding checks that both readers give exception handling the same plain form.
func TestUnwinding(t *testing.T) {
	var texts [2]string
	for i, name := range [...]string{"lowered/unwind.ll", "lowered/unwind.22.bc"} {
		data := readFile(t, name)
		if _, err := load(data); err == nil {
			t.Errorf("%s was loaded as written", name)
		}
		m, err := link.Link(context.Background(), []link.Source{{Name: name, Data: data}}, new(diag.List), link.Options{KeepNames: true})
		if err != nil {
			t.Fatal(err)
		}
		texts[i] = irtest.Print(m)
	}
	if diff := cmp.Diff(texts[0], texts[1]); diff != "" {
		t.Errorf("(-text +bitcode)\n%s", diff)
	}
}

// essence drops what an assembler adds: the attributes of intrinsics.
func essence(text string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		return line == "" || strings.HasPrefix(line, "declare") && strings.Contains(line, "@llvm.") ||
			strings.HasPrefix(line, "attributes") && strings.Contains(line, "speculatable")
	})
}

func TestWrapper(t *testing.T) {
	plain := readFile(t, "current.22.bc")
	var wrapped []byte
	for _, word := range []uint32{0x0b17c0de, 0, 24, uint32(len(plain)), 0, 0} {
		wrapped = binary.LittleEndian.AppendUint32(wrapped, word)
	}
	wrapped = append(append(wrapped, plain...), "padding"...)
	if mustLoad(t, wrapped) != mustLoad(t, plain) {
		t.Error("the wrapper changes the module")
	}
	if _, err := load(wrapped[:len(plain)]); err == nil || !strings.Contains(err.Error(), "shorter than its wrapper") {
		t.Errorf("a wrapped file that is cut short gives %v", err)
	}
}

func TestLibraryDeclaresOnDemand(t *testing.T) {
	indices := map[string]*bitcode.Index{"library.7.bc": {}}
	for _, name := range []string{"library.22.bc", "library.7.bc", "library.7.bc"} { // the last from its index
		var diags diag.List
		lib := bitcode.ReadLibrary(ir.NewContext(), diags.AddFile(name, readFile(t, name)), indices[name], &diags, false)
		if lib == nil {
			t.Fatal(diags.Err())
		}
		expect := func(after string, want ...string) {
			t.Helper()
			var got []string
			for _, g := range lib.Added() {
				got = append(got, g.Name())
			}
			if !slices.Equal(got, want) || diags.Failed() {
				t.Fatalf("%s: %s adds %v, want %v (%v)", name, after, got, want, diags.Err())
			}
		}
		for range 100 { // past the point at which names are indexed
			lib.Declare("absent")
		}
		expect("an absent name")
		lib.Declare("outer")
		expect("declaring @outer", "outer")
		lib.Module.Lookup("outer").Load()
		expect("loading @outer", "inner", "llvm.ctpop.i32")
		lib.Module.Lookup("inner").Load()
		expect("loading @inner", "scale")
		if n := len(lib.Module.Globals()); n != 4 {
			t.Errorf("%s: the module has %d globals, want 4", name, n)
		}
	}
}

// linkAgainst links a caller of @outer with a library.
func linkAgainst(library []byte) (*ir.Module, error) {
	const caller = "declare i32 @outer(i32)\n@use = global ptr @outer"
	sources := []link.Source{{Name: "in", Data: []byte(caller)}, {Name: "lib", Data: library, Role: link.Library}}
	return link.Link(context.Background(), sources, new(diag.List), link.Options{})
}

// checkSurvives reads data as an input and as a library. It may be refused, but must not panic.
func checkSurvives(t *testing.T, data []byte) {
	if _, err := load(data); err != nil && !strings.HasPrefix(err.Error(), "in:") {
		t.Errorf("the error does not name the file: %v", err)
	}
	if m, err := linkAgainst(data); err == nil {
		irtest.Print(m)
	}
}

func TestFlippedBits(t *testing.T) {
	data := readFile(t, "library.7.bc")
	for bit := 32; bit < len(data)*8; bit += 5 {
		data[bit/8] ^= 1 << (bit % 8)
		checkSurvives(t, data)
		data[bit/8] ^= 1 << (bit % 8)
	}
}

func TestCutShort(t *testing.T) {
	data := readFile(t, "current.22.bc")
	for n := 4; n < len(data)-4; n += 7 {
		if _, err := load(data[:n]); err == nil || !strings.Contains(err.Error(), "is damaged") {
			t.Fatalf("the first %d of %d bytes give %v", n, len(data), err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range samples(f) {
		f.Add(readFile(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if bitcode.Is(data) {
			checkSurvives(t, data)
		}
	})
}

// BenchmarkLibdevice links one function of the library under CUDA_HOME.
func BenchmarkLibdevice(b *testing.B) {
	library, err := os.ReadFile(filepath.Join(os.Getenv("CUDA_HOME"), "nvvm", "libdevice", "libdevice.10.bc"))
	if err != nil {
		b.Skip(err)
	}
	const caller = "declare float @__nv_expf(float)\n@use = global ptr @__nv_expf"
	sources := []link.Source{{Name: "in", Data: []byte(caller)}, {Name: "libdevice", Data: library, Role: link.Library}}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := link.Link(b.Context(), sources, new(diag.List), link.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
