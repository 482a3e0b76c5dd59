// Package npy reads and writes NumPy's .npy files.
//
// An array stays as raw bytes, which is what a device takes, so half precision
// and records work too. (The npyio module converts to Go values, has neither,
// and builds tables at start-up, which would slow every run of the compiler.)
package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

const magic = "\x93NUMPY"

// An Array is the content of a .npy file.
type Array struct {
	Type Type
	Data []byte
	// header is the dictionary of the file that was read, so that its shape,
	// order and record layout are written back.
	header string
}

// Len returns the number of elements.
func (a Array) Len() int { return len(a.Data) / a.Type.Size }

// Bits returns the bits of element i.
func (a Array) Bits(i int) uint64 {
	var word [8]byte
	copy(word[:], a.Data[i*a.Type.Size:][:a.Type.Size])
	return binary.LittleEndian.Uint64(word[:])
}

// ReadFile reads the named file.
func ReadFile(path string) (Array, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return Array{}, err
	}
	a, err := decode(file)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return a, err
}

// decode parses a file. An array of anything but plain numbers has the type u8.
func decode(file []byte) (Array, error) {
	const start = len(magic) + 2
	if len(file) < start+4 || !bytes.HasPrefix(file, []byte(magic)) {
		return Array{}, errors.New("not a .npy file; write one with numpy.save")
	}
	length, rest := uint64(binary.LittleEndian.Uint16(file[start:])), file[start+2:]
	if file[len(magic)] > 1 {
		length, rest = uint64(binary.LittleEndian.Uint32(file[start:])), file[start+4:]
	}
	if length > uint64(len(rest)) {
		return Array{}, errors.New("the file ends inside its header")
	}
	a := Array{Type: Type{Unsigned, 1}, Data: rest[length:], header: strings.TrimSpace(string(rest[:length]))}
	switch {
	case strings.Contains(a.header, "'>"):
		return Array{}, errors.New("the array is big-endian; convert it with astype(dtype.newbyteorder('<'))")
	case strings.Contains(a.header, "'|O"):
		return Array{}, errors.New("the array holds Python objects, not numbers")
	case strings.Contains(a.header, "'descr': ["):
		return a, nil
	}
	return a, a.interpretHeader()
}

func (a *Array) interpretHeader() error {
	descr, hasDescr := field(a.header, "descr", "'", "'")
	shape, hasShape := field(a.header, "shape", "(", ")")
	if !hasDescr || !hasShape || len(descr) < 3 {
		return errors.New("the header lacks a type or a shape")
	}
	size, err := strconv.Atoi(descr[2:])
	if err != nil || !strings.Contains("biufcVS", descr[1:2]) {
		return fmt.Errorf("the type %.20q is not supported", descr)
	}
	if t := (Type{Kind(descr[1]), size}); t.valid() {
		a.Type = t
	}
	want := float64(size) // exact for any size that a file can have, and cannot overflow
	for extent := range strings.FieldsSeq(strings.ReplaceAll(shape, ",", " ")) {
		n, err := strconv.ParseUint(extent, 10, 64)
		if err != nil {
			return fmt.Errorf("the shape (%.40s) is not valid", shape)
		}
		want *= float64(n)
	}
	if want != float64(len(a.Data)) {
		return fmt.Errorf("the header describes %.0f bytes of data, but the file has %d", want, len(a.Data))
	}
	return nil
}

// field returns the text between the delimiters that follow a key of the header.
func field(header, key, opener, closer string) (string, bool) {
	_, rest, _ := strings.Cut(header, "'"+key+"'")
	_, rest, _ = strings.Cut(rest, opener)
	value, _, found := strings.Cut(rest, closer)
	return value, found
}

// Encode returns a as a file. An array that was not read from one has one dimension.
func (a Array) Encode() []byte {
	header := a.header
	if header == "" {
		order := '<'
		if a.Type.Size == 1 {
			order = '|'
		}
		header = fmt.Sprintf("{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%d,), }", order, a.Type.Kind, a.Type.Size, a.Len())
	}
	// The data starts at a multiple of 64. Version 3 allows a long header, in UTF-8.
	version, lengthBytes := byte(1), 2
	if len(header) > math.MaxUint16-64 || strings.ContainsFunc(header, func(r rune) bool { return r > 0x7F }) {
		version, lengthBytes = 3, 4
	}
	file := append([]byte(magic), version, 0)
	header += strings.Repeat(" ", -(len(file)+lengthBytes+len(header)+1)&63) + "\n"
	file = append(file, binary.LittleEndian.AppendUint32(nil, uint32(len(header)))[:lengthBytes]...)
	return append(append(file, header...), a.Data...)
}
