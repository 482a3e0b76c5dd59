package npy

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func file(descr, shape string, size int) []byte {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }", descr, shape)
	return Array{header: header, Data: bytes.Repeat([]byte{0xC1}, size)}.Encode()
}

func TestDecode(t *testing.T) {
	for _, test := range []struct {
		file []byte
		want string // the type, the length and the first element, or an error
	}{
		{file("'<f2'", "(2, 3)", 12), "f16 6 -2.8769531"},
		{file("'|i1'", "()", 1), "i8 1 -63"},
		{file("'|b1'", "(2,)", 2), "u8 2 193"},
		{file("[('größe', '<i4'), ('b', '<f4')]", "(1,)", 8), "u8 8 193"},
		{Array{Type: Type{Unsigned, 2}, Data: []byte{1, 2}}.Encode(), "u16 1 513"},
		{file("'>f4'", "(1,)", 4), "big-endian"},
		{file("'|O'", "(1,)", 4), "Python objects"},
		{file("'<f4'", "(99999999999, 99999999999)", 4), "but the file has 4"},
		{file("'<f4'", "(1,)", 4)[:20], "ends inside its header"},
		{[]byte("1.0, 2.0, 3.0, 4.0"), "not a .npy file"},
	} {
		a, err := decode(test.file)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(a.Type, " ", a.Len(), " ", a.Type.Format(a.Bits(0)))
			if !bytes.Equal(a.Encode(), test.file) || (len(test.file)-len(a.Data))%64 != 0 {
				t.Errorf("%q is written back as %q", test.file, a.Encode())
			}
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(file("'<f4'", "(2, 1)", 8))
	f.Fuzz(func(t *testing.T, file []byte) {
		if a, err := decode(file); err == nil && a.Len()*a.Type.Size != len(a.Data) {
			t.Errorf("%d bytes are not a whole number of %s", len(a.Data), a.Type)
		}
	})
}
