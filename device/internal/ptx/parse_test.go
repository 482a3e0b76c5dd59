package ptx

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/llptx/llptx/device"
)

const module = `// größe
.version 8.0
.target sm_90, debug
.address_size 64
.extern .global .b32 later;
.global .attribute(.managed) .f32 later = -1.5e-1;
.global .samplerref sampler = { filter_mode = nearest };
.visible .entry k(.param .u8 a, .param .align 16 .b8 b[20], .param .u64 .ptr .global .align 1 c)
.reqntid 8, 4 .explicitcluster .pragma "x";
{
	.loc 1 2 3, function_name $L__info+4, inlined_at 1 5 6
	/* two
	   lines */ @!%p1 ld.shared::cta .v2.b32 {%r1, _}, [%r2+-0x10];
}
.section .debug_info { .b32 $L__end-$L__start .b8 1, 2 }`

func TestParse(t *testing.T) {
	for _, text := range []string{module, "\ufeff" + strings.ReplaceAll(module, "\n", "\r\n") + "\x00"} {
		m, err := Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		kernels := []device.Kernel{{Name: "k", RequiredBlock: device.Dim{X: 8, Y: 4}, NeedsCluster: true, Params: []device.Param{
			{Name: "a", Type: "u8", Size: 1, Align: 1},
			{Name: "b", Type: "b8[20]", Size: 20, Align: 16, Offset: 16},
			{Name: "c", Type: "u64", Size: 8, Align: 8, Offset: 40, Pointer: true},
		}}}
		load := Stmt{Line: 13, Name: "ld.shared::cta.v2.b32", Guard: "%p1", Negated: true, Operands: []Operand{
			{Kind: Vector, Elems: []Operand{{Name: "%r1"}, {Name: "_"}}},
			{Kind: Address, Elems: []Operand{{Name: "%r2", Bits: 1<<64 - 16}}},
		}}
		init := []Datum{{Bits: uint64(math.Float32bits(-0.15))}}
		if diff := cmp.Diff(kernels, m.Kernels()) + cmp.Diff(load, m.Funcs[0].Body[1]) + cmp.Diff(init, m.Vars[1].Init); diff != "" {
			t.Error(diff)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"\n.entry k() { ret }":                      `line 2: expected an operand, found "}"`,
		".entry k() {":                              "found the end of the file",
		".global .b8 x[2] = {1, 2, 3};":             "too many elements",
		".global .b64 x[1000000][1000000];":         "is larger than",
		".global .align 3 .b8 x;":                   "not a power of two",
		".global .b8 x = 1/0;":                      "division by zero",
		".global .b8 x = 99999999999999999999;":     "not a valid number",
		"/* open":                                   "not closed",
		".entry k() " + strings.Repeat("{", 1000):   "nested more than",
		".global .b8 x=" + strings.Repeat("-", 999): "nested more than",
	} {
		if _, err := Parse([]byte(".version 8.0 " + text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(module))
	f.Add([]byte(".version 8.0 .global .u8 x[][2] = {{0xFF(generic(y)+1)}, {(1<<2)|3}}; .func (.reg .b32 r) f(); .alias g, f;"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if m, err := Parse(text); err == nil {
			m.Kernels()
		} else if _, ok := errors.AsType[*Error](err); !ok {
			t.Errorf("the error %v has no line", err)
		}
	})
}
