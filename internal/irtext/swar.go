package irtext

import (
	"encoding/binary"
	"unsafe"
)

// The functions here look at eight bytes of text as one little-endian word.

const ones, highs = 0x0101010101010101, 0x8080808080808080

func load64(s string) uint64 {
	return binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(s), len(s)))
}

// within sets the high bit of each byte of x that lies from low to high. Those bits must be clear.
func within(x, low, high uint64) uint64 { return (x + (0x80-low)*ones) &^ (x + (0x7f-high)*ones) }

// firstBytes returns the first n bytes of x.
func firstBytes(x uint64, n int) uint64 { return x & (1<<(8*uint(n)) - 1) }
