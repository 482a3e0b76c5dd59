package proptest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// areaBytes is the size of the memory that each thread works on.
const areaBytes = 2048

func randomBytes(t *rapid.T, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{rapid.Byte().Draw(t, "bytes")}).Read(data) // it never fails
	return data
}

func equalBytes(got, want []byte) error {
	for i := range want {
		if got[i] != want[i] {
			return fmt.Errorf("byte %d is %#x, want %#x", i, got[i], want[i])
		}
	}
	return nil
}

// inArea returns a kernel that runs body with %area pointing at a thread's own bytes of the
// first buffer, or at a copy of them on the stack. The second buffer is %extra.
func inArea(t *rapid.T, body string) string {
	enter, leave := "%area = getelementptr i8, ptr %own, i64 0", ""
	if rarely(t, 3) {
		const transfer = "call void @llvm.memcpy(ptr align 16 %%%s, ptr align 16 %%%s, i64 %d, i1 false)"
		enter = fmt.Sprintf("%%area = alloca [%d x i8], align 16\n  "+transfer, areaBytes, "area", "own", areaBytes)
		leave = fmt.Sprintf(transfer, "own", "area", areaBytes)
	}
	return fmt.Sprintf(`target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @k(ptr %%areas, ptr %%extra) {
  %%thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %%own = getelementptr [%d x i8], ptr %%areas, i32 %%thread
  %s
%s  %s
  ret void
}
`, areaBytes, enter, body, leave)
}

// TestTransfers checks memcpy, memmove, memset and copies of arrays, at any size and alignment.
func TestTransfers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kind, volatile := pick(t, "memcpy", "memmove", "memset", "array"), rarely(t, 8)
		toAlign, fromAlign := 1<<below(t, 5), 1<<below(t, 5)
		size, perThread := below(t, pick(t, 20, 150, 600)), 0
		to, from := below(t, 64)*toAlign%256, below(t, 64)*fromAlign%256
		switch kind {
		case "memcpy":
			from += areaBytes / 2
		case "array":
			size += pick(t, 0, 1024)
		}
		body := fmt.Sprintf("  %%to = getelementptr i8, ptr %%area, i64 %d\n  %%from = getelementptr i8, ptr %%area, i64 %d\n", to, from)
		length := fmt.Sprint("i64 ", size)
		if kind != "array" && rarely(t, 2) {
			perThread, length, size = pick(t, 1, 4), "i32 %length", size&^pick(t, 0, 15)
			body += fmt.Sprintf("  %%more = mul i32 %%thread, %d\n  %%length = add i32 %%more, %d\n", perThread, size)
		}
		fill, overwrites := pick(t, "-91", "0", "%byte"), kind == "array" && rarely(t, 2)
		switch kind {
		case "array":
			body += fmt.Sprintf("  %%all = load [%d x i8], ptr %%from, align %d\n", size, fromAlign)
			if overwrites {
				body += "  store i8 7, ptr %from\n"
			}
			body += fmt.Sprintf("  store [%d x i8] %%all, ptr %%to, align %d\n", size, toAlign)
		case "memset":
			body += "  %byte = trunc i32 %thread to i8\n"
			body += fmt.Sprintf("  call void @llvm.memset(ptr align %d %%to, i8 %s, %s, i1 %t)\n", toAlign, fill, length, volatile)
		default:
			body += fmt.Sprintf("  call void @llvm.%s(ptr align %d %%to, ptr align %d %%from, %s, i1 %t)\n", kind, toAlign, fromAlign, length, volatile)
		}

		areas := randomBytes(t, threads*areaBytes)
		want := slices.Clone(areas)
		for thread := range threads {
			area, n := want[thread*areaBytes:], size+thread*perThread
			source := slices.Clone(area[from:][:n])
			if kind == "memset" {
				source = bytes.Repeat([]byte{map[string]byte{"-91": 256 - 91, "%byte": byte(thread)}[fill]}, n)
			} else if overwrites {
				area[from] = 7
			}
			copy(area[to:], source)
		}
		execute(t, drawCPU(t), inArea(t, body), [][]byte{areas, {0}}, func(results [][]byte) error { return equalBytes(results[0], want) })
	})
}

// TestMaskedAccesses checks a masked load of each kind followed by a masked store of each kind.
func TestMaskedAccesses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := shape{scalar{bits: 8 << below(t, 4)}, pick(t, 4, 2, 1, 3, 8)}
		load, store := pick(t, "load", "gather", "expandload"), pick(t, "store", "scatter", "compressstore")
		size, fixedMask := s.bits/8, pick(t, -1, -1, below(t, 256))
		places := make([]lane, s.lanes)
		for i := range places {
			places[i] = i32.int(below(t, 8))
		}
		pointer := func(kind, name string) string {
			if kind == "gather" || kind == "scatter" {
				return fmt.Sprintf("<%d x ptr> align %d %%%s.each", s.lanes, size, name)
			}
			return fmt.Sprintf("ptr align %d %%%s", size, name)
		}
		body := fmt.Sprintf("  %%to = getelementptr i8, ptr %%area, i64 64\n  %%bits = trunc i32 %s to i%d\n  %%mask = bitcast i%[2]d %%bits to %v\n",
			map[bool]string{true: "%thread", false: fmt.Sprint(fixedMask)}[fixedMask < 0], s.lanes, s.of(i1))
		for _, name := range []string{"area", "to"} {
			body += fmt.Sprintf("  %%%s.each = getelementptr %v, ptr %%%[1]s, %[3]v\n", name, s.scalar, constant(s.of(i32), places))
		}
		body += fmt.Sprintf("  %%x = call %v @llvm.masked.%s(%s, %v %%mask, %v)\n", s, load, pointer(load, "area"), s.of(i1), splat(s, s.int(-1)))
		body += fmt.Sprintf("  call void @llvm.masked.%s(%v %%x, %s, %v %%mask)\n  store %[2]v %%x, ptr %%area, align 1\n", store, s, pointer(store, "to"), s.of(i1))

		areas := randomBytes(t, threads*areaBytes)
		want := slices.Clone(areas)
		for thread := range threads {
			area, loaded, taken := want[thread*areaBytes:], bytes.Repeat([]byte{0xff}, size*s.lanes), 0
			for i, place := range places {
				if mask := map[bool]int{true: thread, false: fixedMask}[fixedMask < 0]; mask>>i&1 == 1 {
					at := int(place.raw.Int64())
					index := map[string]int{"load": i, "store": i, "gather": at, "scatter": at, "expandload": taken, "compressstore": taken}
					copy(loaded[i*size:][:size], area[index[load]*size:])
					copy(area[64+index[store]*size:][:size], loaded[i*size:])
					taken++
				}
			}
			copy(area, loaded)
		}
		execute(t, drawCPU(t), inArea(t, body), [][]byte{areas, {0}}, func(results [][]byte) error { return equalBytes(results[0], want) })
	})
}
