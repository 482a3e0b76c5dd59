// Package diag holds source positions and the messages that point at them.
//
// A position is one integer; its line and column are worked out only when a
// message needs them.
package diag

import (
	"bytes"
	"math"
	"sort"
	"strings"
	"unicode/utf8"
)

// Pos is a byte of one of the files of a [List].
type Pos uint32

// NoPos is the position of what has no source, such as IR made by a builder.
const NoPos Pos = 0

// MaxInput is the greatest total size, in bytes, of the files of one [List].
const MaxInput = math.MaxInt32

// File is one input.
type File struct {
	Name string
	Data []byte
	// Binary marks a file that has no lines. Messages give only its name.
	Binary bool

	base Pos
}

// Pos returns the position of a byte offset, which may be the file's length.
func (f *File) Pos(offset int) Pos { return f.base + Pos(offset) }

// Newline returns the byte that ends the file's lines: a line feed, unless it has only carriage returns.
func (f *File) Newline() byte {
	if !bytes.Contains(bytes.TrimSuffix(f.Data, []byte("\n")), []byte("\n")) && bytes.Contains(f.Data, []byte("\r")) {
		return '\r'
	}
	return '\n'
}

// AddFile registers an input. It reports an error and returns nil if that takes
// the inputs past [MaxInput].
func (l *List) AddFile(name string, data []byte) *File {
	l.mu.Lock()
	base := NoPos + 1
	if n := len(l.files); n > 0 {
		base = l.files[n-1].Pos(len(l.files[n-1].Data) + 1)
	}
	var file *File
	if int64(base)+int64(len(data)) <= MaxInput {
		file = &File{Name: name, Data: data, base: base}
		l.files = append(l.files, file)
	}
	l.mu.Unlock()
	if file == nil {
		l.Errorf(NoPos, "%s: the inputs are larger than the limit of 2 GiB", name).Help("split the module")
	}
	return file
}

// File returns the file that holds pos, or nil.
func (l *List) File(pos Pos) *File {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := sort.Search(len(l.files), func(i int) bool { return l.files[i].base > pos })
	if i == 0 || int(pos-l.files[i-1].base) > len(l.files[i-1].Data) {
		return nil
	}
	return l.files[i-1]
}

// Locate returns the file, line and column of pos.
func (l *List) Locate(pos Pos) Location {
	return new(locator).locate(l.File(pos), pos)
}

// locator resolves ascending positions in one pass over each file.
type locator struct {
	file                     *File
	newline                  byte
	offset, lines, lineStart int
}

func (c *locator) locate(file *File, pos Pos) Location {
	if file == nil {
		return Location{}
	}
	if file.Binary {
		return Location{File: file.Name}
	}
	if file != c.file {
		*c = locator{file: file, newline: file.Newline()}
		if bytes.HasPrefix(file.Data, []byte(byteOrderMark)) {
			c.offset, c.lineStart = len(byteOrderMark), len(byteOrderMark)
		}
	}
	offset := max(int(pos-file.base), c.offset)
	passed := file.Data[c.offset:offset]
	c.lines += bytes.Count(passed, []byte{c.newline})
	if i := bytes.LastIndexByte(passed, c.newline); i >= 0 {
		c.lineStart = c.offset + i + 1
	}
	c.offset = offset
	before := file.Data[c.lineStart:offset]
	at := Location{File: file.Name, Line: c.lines + 1, Column: utf8.RuneCount(before) + 1}
	at.Source, at.caret = excerpt(before, file.Data[offset:])
	return at
}

const (
	byteOrderMark = "\uFEFF"
	excerptReach  = 120 // bytes of a long line that are shown on each side of a position
)

// excerpt returns the printable text around a position, and the position's byte offset in it.
func excerpt(before, after []byte) (text string, caret int) {
	var left, right string
	if len(before) > excerptReach {
		before, left = before[len(before)-excerptReach:], "..."
	}
	after = after[:min(len(after), excerptReach+1)]
	if i := bytes.IndexAny(after, "\r\n"); i >= 0 {
		after = after[:i]
	} else if len(after) > excerptReach {
		right = "..."
	}
	left += printable(string(before))
	return left + printable(string(after)) + right, len(left)
}

// printable replaces what is not text, so that input cannot drive the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' || 0x7f <= r && r < 0xa0 {
			return utf8.RuneError
		}
		return r
	}, s)
}
