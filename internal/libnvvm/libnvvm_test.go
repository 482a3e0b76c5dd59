package libnvvm

import (
	"bytes"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// kernel is in NVIDIA's dialect, and calls a function of helper.
const kernel = `
target triple = "nvptx64-nvidia-cuda"
declare float @helper(float)
define void @k(float* %p, float %a, float %b) {
  %x = load float, float* %p
  %product = fmul float %x, %a
  %sum = fadd float %product, %b
  %y = call float @helper(float %sum)
  store float %y, float* %p
  ret void
}
!nvvm.annotations = !{!0}
!nvvmir.version = !{!1}
!0 = !{void (float*, float, float)* @k, !"kernel", i32 1}
!1 = !{i32 2, i32 0}
`

const helper = `
define float @helper(float %x) {
  %root = call float @llvm.sqrt.f32(float %x)
  %y = fdiv float %x, %root
  ret float %y
}
define void @spare() {
  ret void
}
`

func newProgram(l *Library) *Program {
	p := &Program{library: l}
	p.Add([]byte(kernel+"\x00"), "")
	p.AddLazy([]byte(helper), "helper.ll")
	return p
}

func TestOptions(t *testing.T) {
	for _, test := range []struct{ options, has, lacks string }{
		{"", ".target|sm_52|.entry k(|fma.rn.f32|div.rn.f32|sqrt.rn.f32", "spare|.extern"},
		{"-arch=compute_90a -fma=0", "sm_90a|mul.rn.f32", "fma."},
		{"-ftz=1 -prec-div=0 -prec-sqrt=0", "div.full.ftz.f32|sqrt.approx.ftz.f32", "div.rn"},
		{"-opt=0 -g -jump-table-density=101 -split-compile=1", "call", ", debug"},
	} {
		p := newProgram(new(Library))
		if result := p.Compile(strings.Fields(test.options)); result != Success || p.Log() != "" {
			t.Fatalf("%q gives %v: %s", test.options, result, p.Log())
		}
		for want := range strings.SplitSeq(test.has, "|") {
			if !bytes.Contains(p.PTX(), []byte(want)) {
				t.Errorf("%q gives PTX without %q:\n%s", test.options, want, p.PTX())
			}
		}
		for unwanted := range strings.SplitSeq(test.lacks, "|") {
			if bytes.Contains(p.PTX(), []byte(unwanted)) {
				t.Errorf("%q gives PTX with %q:\n%s", test.options, unwanted, p.PTX())
			}
		}
	}
}

func TestRefusedOptions(t *testing.T) {
	for options, want := range map[string]string{
		"-gen-lto":         "-gen-lto is an unsupported option: llptx writes PTX",
		"-arch=sm_80":      "such as compute_80",
		"-arch=compute_11": "such as compute_80",
		"-opt=4":           "from 0 to 3",
		"-ftz":             "from 0 to 1",
		"-g=1":             "takes no value",
		"-maxreg=32":       "the options are",
		"-opt=0 -opt=3":    "-opt is given more than once",
	} {
		p := newProgram(new(Library))
		for _, run := range []func([]string) Result{p.Verify, p.Compile} {
			if result := run(strings.Fields(options)); result != InvalidOption || !strings.Contains(p.Log(), want) {
				t.Errorf("%q gives %v and %q, want %q", options, result, p.Log(), want)
			}
		}
	}
}

func TestFixedPTXVersion(t *testing.T) {
	if p := newProgram(&Library{PTX: "8.8"}); p.Compile(nil) != Success || !bytes.Contains(p.PTX(), []byte(".version 8.8")) {
		t.Errorf("got %s%s", p.Log(), p.PTX())
	}
}

func TestLifeOfAProgram(t *testing.T) {
	p := &Program{library: new(Library)}
	expect := func(step string, got, want Result, hasPTX bool, log string) {
		t.Helper()
		if got != want || (len(p.PTX()) > 0) != hasPTX || !strings.Contains(p.Log(), log) {
			t.Fatalf("%s gives %v, %d bytes of PTX and %q; want %v and %q", step, got, len(p.PTX()), p.Log(), want, log)
		}
	}
	p.AddLazy([]byte(helper), "")
	expect("only a lazy module", p.Compile(nil), NoModuleInProgram, false, "")

	text := []byte(kernel)
	p.Add(text, "")
	clear(text) // the caller's buffer is its own again
	expect("verifying", p.Verify(nil), Success, false, "")
	verified := p.built
	expect("compiling", p.Compile(nil), Success, true, "")
	if p.built != verified {
		t.Error("compiling repeats the work of verifying")
	}
	expect("other options", p.Compile([]string{"-arch=compute_80"}), Success, true, "")
	if !bytes.Contains(p.PTX(), []byte("sm_80")) {
		t.Error("the PTX is that of the earlier options")
	}

	p.Add([]byte("nonsense"), "bad.ll")
	expect("verifying a bad module", p.Verify([]string{"-arch=compute_80"}), InvalidIR, true, "bad.ll:1:1: error")
	expect("compiling a bad module", p.Compile([]string{"-arch=compute_80"}), Compilation, false, "bad.ll:1:1: error")
}

func TestHandles(t *testing.T) {
	var l Library
	succeed := func(*Program) Result { return Success }
	h := l.Create()
	got := [...]Result{l.With(0, succeed), l.With(h, succeed), l.Destroy(h), l.With(h, succeed), l.Destroy(h)}
	if want := [...]Result{InvalidProgram, Success, Success, InvalidProgram, InvalidProgram}; got != want || l.Create() == h {
		t.Errorf("got %v, want %v and a new handle", got, want)
	}
}

func TestLargeLazyModulesAreShared(t *testing.T) {
	var l Library
	data := bytes.Repeat([]byte("; a comment\n"), 10_000)
	first, second := l.share(data).Data, l.share(data).Data
	data[0] = ' '
	if third := l.share(data).Data; &first[0] != &second[0] || first[0] != ';' || third[0] != ' ' {
		t.Error("equal modules must share a copy, and a changed one must not")
	}
}

// compileOnce takes a program from creation to destruction, as a client does.
func compileOnce(l *Library) (ptx []byte) {
	h := l.Create()
	defer l.Destroy(h)
	l.With(h, func(p *Program) Result {
		p.Add([]byte(kernel), "")
		p.AddLazy([]byte(helper), "")
		defer func() { ptx = p.PTX() }()
		return max(p.Verify(nil), p.Compile(nil))
	})
	return ptx
}

func TestConcurrentPrograms(t *testing.T) {
	var l Library
	var running sync.WaitGroup
	want := compileOnce(&l)
	for range 8 {
		running.Go(func() {
			for range 10 {
				if got := compileOnce(&l); len(got) == 0 || !bytes.Equal(got, want) {
					t.Errorf("got\n%s\nwant\n%s", got, want)
				}
			}
		})
	}
	running.Wait()
}

func TestMemoryDoesNotGrow(t *testing.T) {
	var l Library
	liveAfter := func(compiles int) int64 {
		for range compiles {
			compileOnce(&l)
		}
		runtime.GC()
		runtime.GC() // the second empties the pools
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const compiles, slack = 1000, 64 << 10
	if before, after := liveAfter(10), liveAfter(compiles); after-before > slack {
		t.Errorf("%d compiles take the live heap from %d to %d bytes", compiles, before, after)
	}
}
