package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/llptx/llptx/internal/cli/usage"
	"github.com/llptx/llptx/internal/npy"
)

const kernels = `.version 8.0 .target sm_75 .address_size 64
.entry add(.param .u32 n, .param .u64 .ptr values) .reqntid 2 {
	.reg .b32 r<3>; .reg .b64 d;
	ld.param.b32 r0, [n];
	ld.param.b64 d, [values];
	mov.u32 r1, %tid.x;
	mad.wide.u32 d, r1, 4, d;
	red.add.u32 [d], r0;
}
.entry pair(.param .align 4 .b8 both[8], .param .f32 x) { ret; }
.entry endless() { again: bra again; }`

func execute(t *testing.T, args string) string {
	cmd := Command(func(context.Context, string) ([]byte, error) { return []byte(kernels), nil })
	var out strings.Builder
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	cmd.SilenceUsage, cmd.SilenceErrors = true, true
	cmd.SetArgs(append([]string{"--device=cpu", "k.ptx"}, strings.Fields(args)...))
	err := cmd.ExecuteContext(t.Context())
	if _, misused := errors.AsType[*usage.Error](err); misused {
		return fmt.Sprint("usage: ", err)
	} else if err != nil {
		return fmt.Sprint("failed: ", err)
	}
	return out.String() + "ok"
}

func TestRun(t *testing.T) {
	t.Chdir(t.TempDir())
	array := npy.Array{Type: npy.Type{Kind: npy.Signed, Size: 4}, Data: []byte{10, 0, 0, 0, 20, 0, 0, 0}}
	if err := os.WriteFile("in.npy", array.Encode(), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ args, want string }{
		{"--kernel add i32:-3 in.npy", "arg1 i32[2]: 7 17\nok"},
		{"--kernel add u32:0x10 u32[100]", "arg1 u32[100]: 16 16 0 0 0 0 0 0 ... 0 0 0 0\nok"},
		{"--kernel add i32:1 in.npy --repeat 3", "(median of 3)\narg1 i32[2]: 11 21\n"},
		{"--kernel add i32:1 in.npy --grid 5 --stats", ": 50 thread-instructions\narg1 i32[2]: 15 25\n"},
		{"--kernel add i32:1 in.npy --out a/b", "ok"},
		{"--kernel add i32:1 a/b/arg1.npy", "arg1 i32[2]: 12 22\n"},
		{"--kernel pair byval:in.npy f32:-inf", "ok"},

		{"", "failed: the module has 3 kernels; name one of add, pair, endless"},
		{"--kernel sum", `failed: no kernel is named "sum"`},
		{"--kernel add i32:1", "failed: the kernel is add(u32, pointer): it needs 2 arguments, not 1"},
		{"--kernel add in.npy in.npy", "failed: parameter 0 of add is u32, but in.npy is a buffer"},
		{"--kernel add i64:1 in.npy", "i64:1 has 8 bytes, not 4"},
		{"--kernel add f32:1 in.npy", "f32:1 is not an integer"},
		{"--kernel add i32:1 u64:8", "u64:8 is not a buffer"},
		{"--kernel pair byval:in.npy i32:1", "i32:1 is an integer"},
		{"--kernel add i32:1 u64:0", "failed: kernel add, block (0,0,0), thread (0,0,0), PTX line 8: 4-byte generic write at 0x0 is out of bounds"},
		{"--kernel add i32:1 missing.npy", "failed: open missing.npy"},
		{"--kernel add i32:1 u8[99999999999]", "failed: cannot allocate"},
		{"--kernel endless --timeout 1ms", "failed: kernel endless was stopped: it ran past --timeout 1ms"},

		{"7", `usage: invalid argument "7": write a scalar as i32:7`},
		{"u8:256", `usage: invalid argument "u8:256"`},
		{"f32[-1]", `usage: invalid argument "f32[-1]"`},
		{"--repeat 0", "usage: --repeat must be at least 1"},
		{"--grid 1,0", "each at least 1"},
		{"--block 1,1,1,1", "a size is X, X,Y or X,Y,Z"},
		{"--device tpu", "use auto, cpu or gpu"},
	} {
		if got := execute(t, test.args); !strings.Contains(got, test.want) {
			t.Errorf("run %s:\n%s\nwant:\n%s", test.args, got, test.want)
		}
	}
}
