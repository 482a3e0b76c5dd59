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

// notAlphanumeric sets the high bit of each byte of x that is no letter, digit or underscore.
// Those bits must be clear. Adding to a byte carries into its high bit if it is above a bound.
func notAlphanumeric(x uint64) uint64 {
	lower := x | 0x20*ones
	letters := (lower + (0x80-'a')*ones) &^ (lower + (0x7f-'z')*ones)
	digits := (x + (0x80-'0')*ones) &^ (x + (0x7f-'9')*ones)
	underscores := (x + (0x80-'_')*ones) &^ (x + (0x7f-'_')*ones)
	return ^(letters | digits | underscores) & highs
}

// firstBytes returns the first n bytes of x.
func firstBytes(x uint64, n int) uint64 { return x & (1<<(8*uint(n)) - 1) }
