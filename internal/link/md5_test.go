package link

import (
	"crypto/md5"
	"encoding/binary"
	"testing"
)

func TestLowMD5(t *testing.T) {
	var text []byte
	for i := range 200 {
		digest := md5.Sum(text)
		if got, want := lowMD5(string(text)), binary.LittleEndian.Uint64(digest[:]); got != want {
			t.Errorf("%d bytes: got %#x, want %#x", i, got, want)
		}
		text = append(text, byte(37*i))
	}
}
