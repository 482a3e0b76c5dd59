package sim_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/sim"
	"github.com/llptx/llptx/internal/launch"
)

// kernels returns the kernels of testdata/kernels.txtar, which describes them.
func kernels(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/kernels.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for i, f := range archive.Files {
		if !strings.Contains(string(f.Data), ".entry") {
			archive.Files[i].Data = []byte(wrap(string(f.Data)))
		}
	}
	return archive.Files
}

func wrap(body string) string {
	return ".entry k(.param .u64 buffer) { .reg .pred p<8>; .reg .b32 r<8>, t; .reg .b64 d<8>, out; " +
		"mov.u32 t, %tid.x; ld.param.b64 out, [buffer]; mad.wide.u32 out, t, 4, out; " + body + "}"
}

func TestKernels(t *testing.T) {
	for _, f := range kernels(t) {
		t.Run(f.Name, func(t *testing.T) {
			setting := map[string]string{}
			for _, m := range regexp.MustCompile(`// (\w+): (.*)`).FindAllStringSubmatch(string(f.Data), -1) {
				setting[m[1]] = strings.TrimSpace(m[2])
			}
			var job launch.Job // a setting that is absent parses as zero
			job.Grid, _ = launch.ParseDim(setting["grid"])
			job.Block, _ = launch.ParseDim(setting["block"])
			job.Cluster, _ = launch.ParseDim(setting["cluster"])
			job.Shared, _ = strconv.Atoi(setting["shared"])
			var printed strings.Builder
			result, err := runKernel(t, sim.Options{Output: &printed, Workers: 2}, job, string(f.Data), "u32[256]")
			if want := setting["error"]; err != nil || want != "" {
				if want == "" || !strings.Contains(fmt.Sprint(err), want) {
					t.Errorf("got error %v, want %q", err, want)
				}
				return
			}
			for i, want := range strings.Fields(setting["want"]) {
				if got := fmt.Sprint(result.Args[0].Bits(i)); got != want {
					t.Errorf("word %d is %s, want %s", i, got, want)
				}
			}
			if printed.String() != setting["prints"] {
				t.Errorf("printed %q, want %q", &printed, setting["prints"])
			}
		})
	}
}

func TestInstructionCount(t *testing.T) {
	// Every thread executes the three instructions of wrap and two more; one executes the last two.
	ptx := wrap("setp.ne.u32 p0, t, 0; @p0 bra end; mov.b64 {r0, r1}, out; mov.u32 r0, %ctaid.x; end:")
	result, err := runKernel(t, sim.Options{}, launch.Job{Grid: device.Dim{X: 3}, Block: device.Dim{X: 40}}, ptx, "u32[1]")
	if want := uint64(3 * (40*5 + 2)); err != nil || result.Instructions != want {
		t.Errorf("got %d instructions and error %v, want %d", result.Instructions, err, want)
	}
}

func TestEndlessKernelStops(t *testing.T) {
	m, err := sim.New(sim.Options{}).Load([]byte(header + ".entry k() { again: bra again; }"))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := m.Launch(ctx, device.Launch{Grid: device.Dim{X: 1 << 30}}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestHostAccessIsChecked(t *testing.T) {
	d := sim.New(sim.Options{MemoryLimit: 100})
	b, err := d.Alloc(60)
	if err != nil {
		t.Fatal(err)
	}
	_, second := d.Alloc(60)
	if second == nil || d.Write(b, make([]byte, 61)) == nil || d.Read(make([]byte, 8), device.Buffer{Addr: b.Addr + 56, Size: 8}) == nil {
		t.Error("an allocation past the limit or a copy past the end succeeded")
	}
	if d.Free(b) != nil || d.Free(b) == nil || d.Read(make([]byte, 1), b) == nil {
		t.Error("a buffer must be freed once, and then be gone")
	}
	if _, err := d.Alloc(100); err != nil {
		t.Errorf("freed memory is not available again: %v", err)
	}
}

// FuzzLaunch checks that no text makes the parser, the decoder or the executor panic.
func FuzzLaunch(f *testing.F) {
	for _, k := range kernels(f) {
		f.Add(string(k.Data))
	}
	f.Fuzz(func(t *testing.T, ptx string) {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		job := launch.Job{Block: device.Dim{X: 33}, Args: []launch.Arg{{Kind: launch.Buffer, Size: 1024}}}
		_, _ = job.Run(ctx, sim.New(sim.Options{MemoryLimit: 1 << 20}), []byte(header+ptx))
	})
}
