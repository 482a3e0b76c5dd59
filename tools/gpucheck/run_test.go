package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/llptx/llptx/device/auto"
	"github.com/llptx/llptx/device/sim"
	"github.com/llptx/llptx/internal/execcase"
	"github.com/llptx/llptx/internal/npy"
)

func storing(value int) []byte {
	return fmt.Appendf(nil, `.version 8.0 .target sm_90 .address_size 64
.entry k(.param .u64 out) { .reg .b64 p; ld.param.b64 p, [out]; st.b32 [p], %d; }`, value)
}

// pack makes a timed case whose answer is 7, for which llptx's PTX stores the given value.
func pack(t *testing.T, root, name string, stored int) {
	files := map[string][]byte{
		"case.json":     []byte(`{"kernel": "k", "grid": "1", "block": "1", "args": ["u32[1]"], "timed": {"grid": "9", "args": []}}`),
		"want.arg0.npy": npy.Array{Type: npy.Type{Kind: npy.Unsigned, Size: 4}, Data: []byte{7, 0, 0, 0}}.Encode(),
		"llptx.raw.ptx": storing(stored), "llptx.opt.ptx": storing(7),
		"llvm.raw.ptx": storing(7), "llvm.opt.ptx": storing(7),
	}
	if err := os.Mkdir(filepath.Join(root, name), 0o777); err != nil {
		t.Fatal(err)
	}
	for file, data := range files {
		if err := os.WriteFile(filepath.Join(root, name, file), data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCheck(t *testing.T) {
	root := t.TempDir()
	pack(t, root, "good", 7)
	pack(t, root, "bad", 8)
	for _, test := range []struct {
		only, want string
		fails      bool
	}{
		{"good", `good/raw +right +right +agrees(?s:.*)2 of 2 right`, false},
		{"", `bad/raw +WRONG +right +agrees *\n +llptx: arg0\[0\]: want 7, got 8(?s:.*)3 of 4 right`, true},
		{"neither", `0 of 0 right`, true},
	} {
		var out strings.Builder
		err := checkAll(&out, auto.CPU, root, test.only, func(c *execcase.Case) ([]row, error) {
			return measure(t.Context(), sim.New(sim.Options{}), c), nil
		})
		if (err != nil) != test.fails || !regexp.MustCompile(test.want).MatchString(out.String()) {
			t.Errorf("--only %q: error %v, output:\n%s\nwant %s", test.only, err, &out, test.want)
		}
	}
}
