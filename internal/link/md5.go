package link

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// lowMD5 returns the first half of the MD5 digest (RFC 1321) of text, which LLVM puts in names.
// Package crypto/md5 would add 200 KB to every program, and its initialisers to every start.
func lowMD5(text string) uint64 {
	const blockSize, lengthSize = 64, 8
	data := append([]byte(text), 0x80)
	data = append(data, make([]byte, -(len(data)+lengthSize)&(blockSize-1))...)
	data = binary.LittleEndian.AppendUint64(data, 8*uint64(len(text)))

	rotations := [4][4]int{{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}}
	state := [4]uint32{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}
	for ; len(data) > 0; data = data[blockSize:] {
		a, b, c, d := state[0], state[1], state[2], state[3]
		for step := range 64 {
			round := step / 16
			mixed := [4]uint32{b&c | ^b&d, d&b | ^d&c, b ^ c ^ d, c ^ (b | ^d)}[round]
			word := [4]int{step, 5*step + 1, 3*step + 5, 7 * step}[round] % 16
			sine := uint32(math.Abs(math.Sin(float64(step+1))) * (1 << 32))
			sum := a + mixed + sine + binary.LittleEndian.Uint32(data[4*word:])
			a, b, c, d = d, b+bits.RotateLeft32(sum, rotations[round][step%4]), b, c
		}
		state = [4]uint32{state[0] + a, state[1] + b, state[2] + c, state[3] + d}
	}
	return uint64(state[1])<<32 | uint64(state[0])
}
