package printf

import (
	"encoding/binary"
	"math"
	"testing"
)

type flatMemory []byte

func (m flatMemory) Load(addr uint64, size int) uint64 {
	var word [8]byte
	copy(word[:], m[addr:][:size])
	return binary.LittleEndian.Uint64(word[:])
}

func TestFormat(t *testing.T) {
	const word = 1 // the address of "word"
	f := math.Float64bits
	for _, test := range []struct {
		format, want string
		args         []uint64 // two ints share an element
	}{
		{"%d|%5u|%lld", "-1|    7|-9223372036854775808", []uint64{7<<32 | 0xffffffff, 1 << 63}},
		{"%-4d|%+04d|%.3d|%.0d|", "1   |+002|003||", []uint64{2<<32 | 1, 3}},
		{"%#x %#X %#o %hhd", "0xff 0XFF 010 -128", []uint64{255<<32 | 255, 0x180<<32 | 8}},
		{"%*d|%c", "5  |A", []uint64{5<<32 | 0xfffffffd, 'A'}},
		{"%s %6.2s %s %p %p", "word     wo (null) 0x10 (nil)", []uint64{word, word, 0, 16, 0}},
		{"%f %08.2f %E %#.0f", "1.500000 -0001.50 1.000000E+10 2.", []uint64{f(1.5), f(-1.5), f(1e10), f(2)}},
		{"%g %g %g %g %#g %.3g", "100000 1e+06 0.0001 0 1.00000 1e+03", []uint64{f(1e5), f(1e6), f(1e-4), 0, f(1), f(999.9)}},
		{"%05f %F %a", "  inf NAN 0x1.8p+1", []uint64{f(math.Inf(1)), f(math.NaN()), f(3)}},
		{"100%% %y %", "100% %y %", nil},
	} {
		memory := flatMemory("\x00word\x00\x00\x00")
		for _, arg := range test.args {
			memory = binary.LittleEndian.AppendUint64(memory, arg)
		}
		if got, _ := Format(append(memory, test.format+"\x00"...), uint64(len(memory)), 8); string(got) != test.want {
			t.Errorf("%q gives %q, want %q", test.format, got, test.want)
		}
	}
}
