package cuda

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/llptx/llptx/device"
)

const kernel = ".version 8.0 .target sm_90 .address_size 64 .entry k(.param .u32 n) .reqnctapercluster 16 { ret; }"

// The sizes and offsets are those that a C compiler gives for cuda.h.
func TestLayout(t *testing.T) {
	var c launchConfig
	var a launchAttribute
	got := []uintptr{unsafe.Sizeof(c), unsafe.Offsetof(c.sharedBytes), unsafe.Offsetof(c.attributes), unsafe.Offsetof(c.count),
		unsafe.Sizeof(a), unsafe.Offsetof(a.cluster)}
	if want := []uintptr{56, 24, 40, 48, 72, 8}; unsafe.Sizeof(uintptr(0)) == 8 && !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// at turns an argument back into the pointer that it was.
func at[T any](arg uintptr) *T { return *(**T)(unsafe.Pointer(&arg)) }

// A fakeDriver records calls, and succeeds unless a hook says otherwise.
type fakeDriver struct {
	calls []string
	hooks map[string]func(args []uintptr) int32
}

func (f *fakeDriver) call(name string, args ...uintptr) (int32, error) {
	f.calls = append(f.calls, name)
	if hook := f.hooks[name]; hook != nil {
		return hook(args), nil
	}
	return 0, nil
}

// session opens a device, uses each of its calls and closes it.
func (f *fakeDriver) session(ctx context.Context) (stats device.Stats, err error) {
	d, err := open(f.call, 0)
	if err != nil {
		return stats, err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	b, err := device.Upload(d, []int32{1})
	if err != nil {
		return stats, err
	}
	m, err := d.Load([]byte(kernel))
	if err != nil {
		return stats, err
	}
	_, errGlobal := m.Global("g")
	stats, err = m.Launch(ctx, device.Launch{Grid: device.Dim{X: 32}, Shared: 100_000, Args: []device.Arg{device.Value(int32(7))}})
	return stats, errors.Join(errGlobal, err, d.Read(make([]byte, 4), b))
}

func TestLaunch(t *testing.T) {
	var seen []string
	f := fakeDriver{hooks: map[string]func([]uintptr) int32{
		"cuFuncSetAttribute": func(args []uintptr) int32 {
			seen = append(seen, fmt.Sprint(args[1:]))
			return 0
		},
		"cuLaunchKernelEx": func(args []uintptr) int32 {
			c := at[launchConfig](args[0])
			seen = append(seen, fmt.Sprint(c.grid, c.block, c.sharedBytes, c.attributes.cluster, **at[*int32](args[2])))
			return 0
		},
		"cuEventElapsedTime": func(args []uintptr) int32 {
			*at[float32](args[0]) = 1.5
			return 0
		},
	}}
	stats, err := f.session(t.Context())
	want := []string{"[8 100000]", "[14 1]", "[32 1 1] [1 1 1] 100000 [16 1 1] 7"}
	if err != nil || stats.Time != 1500*time.Microsecond || !slices.Equal(seen, want) {
		t.Errorf("got %v, %v and %q; want 1.5ms and %q", err, stats.Time, seen, want)
	}
}

func TestEveryResultIsChecked(t *testing.T) {
	var all fakeDriver
	if _, err := all.session(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, name := range slices.DeleteFunc(all.calls, func(name string) bool { return name == "fflush" }) {
		f := fakeDriver{hooks: map[string]func([]uintptr) int32{name: func([]uintptr) int32 { return 999 }}}
		_, err := f.session(t.Context())
		if failure, ok := errors.AsType[*Error](err); !ok || failure.Call != name {
			t.Errorf("when %s fails, the error is %v", name, err)
		}
	}
}

func TestLoadShowsTheLog(t *testing.T) {
	f := fakeDriver{hooks: map[string]func([]uintptr) int32{"cuModuleLoadDataEx": func(args []uintptr) int32 {
		copy(unsafe.Slice(*at[*byte](args[4]), 100), "ptxas: no such thing")
		return 218
	}}}
	if _, err := f.session(t.Context()); !strings.Contains(fmt.Sprint(err), "218)\nptxas: no such thing") {
		t.Errorf("got %v", err)
	}
}

func TestEndlessKernelIsAbandoned(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f := fakeDriver{hooks: map[string]func([]uintptr) int32{"cuEventQuery": func([]uintptr) int32 {
		cancel()
		return errorNotReady
	}}}
	// Unloading would wait for the kernel.
	if _, err := f.session(ctx); !errors.Is(err, context.Canceled) || slices.Contains(f.calls, "cuModuleUnload") {
		t.Errorf("got %v after %v", err, f.calls)
	}
}

func TestPrintedTextIsFlushed(t *testing.T) {
	var f fakeDriver
	if _, err := f.session(t.Context()); err != nil {
		t.Fatal(err)
	}
	if i := slices.Index(f.calls, "cuCtxSynchronize"); f.calls[i+1] != "fflush" {
		t.Errorf("the calls are %v", f.calls)
	}
}
