// Package launch runs a kernel from a textual description of its arguments,
// as the run command and the executable test cases give them.
package launch

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/internal/npy"
)

// ErrSyntax is wrapped by the error for text that describes no argument or size.
var ErrSyntax = errors.New("invalid argument")

// An Arg is one argument of a kernel.
type Arg struct {
	Text string // as it was written
	Kind ArgKind
	// Array holds the value or a buffer's contents. A zeroed buffer has no Data until it has been run.
	npy.Array
	Size int // in bytes
}

// ArgKind says how an argument is passed.
type ArgKind uint8

// The kinds of argument.
const (
	Scalar  ArgKind = iota // i32:7
	ByValue                // byval:PATH.npy
	Buffer                 // PATH.npy or f32[1024]
)

// ParseArgs reads arguments. A relative path starts from dir.
func ParseArgs(texts []string, dir string) ([]Arg, error) {
	args := make([]Arg, len(texts))
	for i, text := range texts {
		args[i].Text = text
		if err := args[i].parse(dir); err != nil {
			return nil, err
		}
	}
	return args, nil
}

func (a *Arg) parse(dir string) (err error) {
	if path, byValue := strings.CutPrefix(a.Text, "byval:"); byValue || strings.HasSuffix(path, ".npy") {
		a.Kind = Buffer
		if byValue {
			a.Kind = ByValue
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		a.Array, err = npy.ReadFile(path)
		a.Size = len(a.Data)
		return err
	}
	invalid := func(format string, args ...any) error {
		return fmt.Errorf("%w %q: %s", ErrSyntax, a.Text, fmt.Sprintf(format, args...))
	}
	end := max(strings.IndexAny(a.Text, ":["), 0)
	t, ok := npy.ParseType(a.Text[:end])
	if !ok {
		return invalid("write a scalar as i32:7 or f32:0.5, a buffer as PATH.npy or f32[1024], and a structure as byval:PATH.npy")
	}
	a.Type = t
	value := a.Text[end+1:]
	if a.Text[end] == '[' {
		digits, closed := strings.CutSuffix(value, "]")
		n, err := strconv.ParseUint(digits, 10, strconv.IntSize-4)
		if err != nil || !closed {
			return invalid("a buffer's length is a whole number, as in %s[1024]", t)
		}
		a.Kind, a.Size = Buffer, int(n)*t.Size
		return nil
	}
	if t == (npy.Type{Kind: npy.Float, Size: 2}) {
		return invalid("give a half's bits as u16, as in u16:0x3c00")
	}
	bits, err := parseScalar(t, value)
	if err != nil {
		return invalid("%q is not a value of type %s", value, t)
	}
	a.Data, a.Size = binary.LittleEndian.AppendUint64(nil, bits)[:t.Size], t.Size
	return nil
}

func parseScalar(t npy.Type, text string) (uint64, error) {
	base := 10 // so that a leading zero does not mean octal
	if strings.ContainsAny(text, "xXbB") {
		base = 0
	}
	switch t.Kind {
	case npy.Unsigned:
		return strconv.ParseUint(text, base, 8*t.Size)
	case npy.Signed:
		n, err := strconv.ParseInt(text, base, 8*t.Size)
		return uint64(n), err
	}
	x, err := strconv.ParseFloat(text, 8*t.Size)
	if t.Size == 4 {
		return uint64(math.Float32bits(float32(x))), err
	}
	return math.Float64bits(x), err
}

// ParseDim reads X, X,Y or X,Y,Z.
func ParseDim(text string) (device.Dim, error) {
	sizes := [3]uint32{1, 1, 1}
	for i, part := range strings.Split(text, ",") {
		n, err := strconv.ParseUint(strings.TrimSpace(part), 10, 32)
		if err != nil || n == 0 || i == len(sizes) {
			return device.Dim{}, errors.New("a size is X, X,Y or X,Y,Z, each at least 1")
		}
		sizes[i] = uint32(n)
	}
	return device.Dim{X: sizes[0], Y: sizes[1], Z: sizes[2]}, nil
}

// check reports an argument that cannot be meant for its parameter.
func check(k device.Kernel, args []Arg) error {
	if len(args) != len(k.Params) {
		types := make([]string, len(k.Params))
		for i, p := range k.Params {
			types[i] = describe(p)
		}
		return fmt.Errorf("the kernel is %s(%s): it needs %d arguments, not %d", k.Name, strings.Join(types, ", "), len(types), len(args))
	}
	for i, p := range k.Params {
		if problem := mismatch(p, args[i]); problem != "" {
			return fmt.Errorf("parameter %d of %s is %s, but %s %s", i, k.Name, describe(p), args[i].Text, problem)
		}
	}
	return nil
}

func describe(p device.Param) string {
	if p.Pointer {
		return "pointer"
	}
	return p.Type
}

func mismatch(p device.Param, a Arg) string {
	wantsFloat, wantsInteger := p.Type[0] == 'f', p.Type[0] == 'u' || p.Type[0] == 's'
	switch {
	case a.Kind == Buffer && (p.Size != 8 || wantsFloat):
		return "is a buffer; write a scalar as i32:7 and a structure as byval:PATH.npy"
	case a.Kind == Buffer:
	case p.Pointer && (a.Size != 8 || a.Bits(0) != 0):
		return "is not a buffer; write PATH.npy or f32[1024], or u64:0 for null"
	case a.Size != p.Size:
		return fmt.Sprintf("has %d bytes, not %d", a.Size, p.Size)
	case a.Kind == Scalar && wantsFloat && a.Type.Kind != npy.Float:
		return "is an integer"
	case a.Kind == Scalar && wantsInteger && a.Type.Kind == npy.Float:
		return "is not an integer"
	}
	return ""
}
