package bitcode

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/ir"
)

// writer makes the streams that no assembler would.
type writer struct {
	data []byte
	pos  int
}

const testIDWidth = 4

func (w *writer) fixed(x uint64, width int) {
	for i := range width {
		if w.pos%8 == 0 {
			w.data = append(w.data, 0)
		}
		w.data[w.pos/8] |= byte(x>>i&1) << (w.pos % 8)
		w.pos++
	}
}

func (w *writer) vbr(x uint64, width int) {
	for more := uint64(1) << (width - 1); x >= more; x >>= width - 1 {
		w.fixed(x|more, width)
	}
	w.fixed(x, width)
}

func (w *writer) record(code uint64, ops ...uint64) {
	w.fixed(plainRecord, testIDWidth)
	for _, x := range append([]uint64{code, uint64(len(ops))}, ops...) {
		w.vbr(x, 6)
	}
}

func (w *writer) textRecord(code uint64, s string) {
	var ops []uint64
	for _, c := range []byte(s) {
		ops = append(ops, uint64(c))
	}
	w.record(code, ops...)
}

func (w *writer) topBlock(id blockID, content func()) {
	w.fixed(enterBlock, 2)
	w.vbr(uint64(id), 8)
	w.vbr(testIDWidth, 4)
	w.fixed(0, -w.pos&31+32)
	start := len(w.data)
	content()
	w.fixed(endBlock, testIDWidth)
	w.fixed(0, -w.pos&31)
	binary.LittleEndian.PutUint32(w.data[start-4:], uint32(len(w.data)-start)/4)
}

func TestHandMadeFiles(t *testing.T) {
	misplacedArray := func(w *writer) { // [2, array, char6, char6]
		w.fixed(defineAbbrev, testIDWidth)
		w.vbr(4, 5)
		w.fixed(1, 1)
		w.vbr(moduleTriple, 8)
		for _, e := range []encoding{arrayField, char6Field, char6Field} {
			w.fixed(uint64(e)<<1, 4)
		}
	}
	for _, test := range []struct {
		name, producer string
		module         func(*writer)
		want           string
	}{
		{"empty", "LLVM22.1.0", func(*writer) {}, ""},
		{"newer", "LLVM23.0.0git", func(*writer) {}, "the bitcode from LLVM23.0.0git is newer than LLVM 22"},
		{"newer format", "other 9", func(w *writer) { w.record(moduleVersion, 3) }, "the bitcode from other 9 is newer"},
		{"unsupported", "LLVM22.1.0", func(w *writer) { w.record(moduleIFunc) }, "has an ifunc, which is not supported"},
		{"missing body", "LLVM22.1.0", func(w *writer) { w.record(moduleFunction, 0, 0, 0, 0, 0) }, "LLVM22.1.0 is damaged"},
		{"unused abbreviation", "zig 0.15.2", misplacedArray, ""},
		{"used abbreviation", "zig 0.15.2", func(w *writer) {
			misplacedArray(w)
			w.fixed(firstAbbrev, testIDWidth)
		}, "an array is not at the end of its record"},
	} {
		w := writer{data: []byte(magic), pos: 32}
		w.topBlock(identificationBlock, func() { w.textRecord(1, test.producer) })
		w.topBlock(moduleBlock, func() { test.module(&w) })
		var diags diag.List
		m := Read(ir.NewContext(), diags.AddFile("in.bc", w.data), &diags, Options{})
		if err := diags.Err(); (m == nil) != (test.want != "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.name, err, test.want)
		}
	}
}

func TestNumbers(t *testing.T) {
	want := slices.Concat(make([]uint64, 40), []uint64{1, 31, 32, 5, 1<<64 - 1, 1 << 40, 7, 0, 1})
	for width := 2; width <= widestField; width++ {
		var w writer
		for _, x := range want {
			w.vbr(x, width)
		}
		in, got := bits{data: w.data}, make([]uint64, len(want))
		in.vbrs(got, uint8(width))
		if !slices.Equal(got, want) || in.pos != uint64(w.pos) {
			t.Errorf("in chunks of %d bits: got %v up to bit %d, want %v up to %d", width, got, in.pos, want, w.pos)
		}
	}
}
