package bitcode

import (
	"encoding/binary"
	mathbits "math/bits"
)

// bits reads the numbers of a bitstream, least significant bit first. Past the end of its
// data it reads zeros, so that callers need compare pos with end only once for each record.
type bits struct {
	data     []byte
	pos, end uint64 // in bits
}

// widestField is the most bits that one fixed field, or one chunk of a variable one, can have.
const widestField = 32

// peek returns at least the next 56 bits.
func (b *bits) peek() uint64 {
	if at := b.pos >> 3; at+8 <= uint64(len(b.data)) {
		return binary.LittleEndian.Uint64(b.data[at:]) >> (b.pos & 7)
	}
	return b.peekNearEnd()
}

func (b *bits) peekNearEnd() uint64 {
	var tail [8]byte
	copy(tail[:], b.data[min(b.pos>>3, uint64(len(b.data))):])
	return binary.LittleEndian.Uint64(tail[:]) >> (b.pos & 7)
}

func (b *bits) fixed(width uint8) uint64 {
	x := b.peek() & (1<<(width&63) - 1)
	b.pos += uint64(width)
	return x
}

// vbr reads a number in chunks of a width, each of whose top bits says that another follows.
func (b *bits) vbr(width uint8) uint64 {
	step := uint64(width & 63)
	more := uint64(1) << ((step - 1) & 63)
	var x, shift uint64
	for shift < 64 {
		word := b.peek()
		for used := step; used <= 56; used += step {
			x |= word & (more - 1) << shift
			if word&more == 0 {
				b.pos += used
				return x
			}
			word >>= step
			shift += step - 1
		}
		b.pos += 56 / step * step
	}
	panic(fault{damaged, "a number has more than 64 bits"})
}

// usualWidth is that of the chunks of nearly all numbers.
const usualWidth = 6

// vbrs fills numbers as [bits.vbr] would. Those of up to four usual chunks take no branch,
// since their lengths are too mixed to predict.
func (b *bits) vbrs(numbers []uint64, width uint8) {
	const continues, payload = 0b100000_100000_100000_100000, 0b11111
	for i := range numbers {
		word := b.peek()
		ends := ^word & continues
		if ends == 0 || width != usualWidth {
			numbers[i] = b.vbr(width)
			continue
		}
		word &= ends ^ (ends - 1)
		numbers[i] = word&payload | word>>1&(payload<<5) | word>>2&(payload<<10) | word>>3&(payload<<15)
		b.pos += uint64(mathbits.TrailingZeros64(ends)) + 1
	}
}

func (b *bits) alignToWord() { b.pos = (b.pos + 31) &^ 31 }

// need checks that n more items of a width are left, before memory is set aside for them.
func (b *bits) need(n uint64, width uint8) {
	check(b.pos <= b.end && n <= b.end && n*uint64(width) <= b.end-b.pos, "it is cut short, or a length in it is wrong")
}

// unrotate decodes a signed number whose sign is its lowest bit.
func unrotate(x uint64) int64 {
	switch {
	case x&1 == 0:
		return int64(x >> 1)
	case x == 1:
		return -1 << 63
	}
	return -int64(x >> 1)
}
