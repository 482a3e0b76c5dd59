package irtext

import (
	"strconv"

	"github.com/llptx/llptx/ir"
)

// writer appends text to a buffer.
type writer struct {
	*symbols
	buf []byte

	f      *ir.Func
	values []label // by local value
	blocks []label
	names  []string   // those of the labels that are no numbers
	taken  localTable // the names in f

	enumText map[[2]uint64]string // by enumeration and number
}

func (w *writer) str(s string) { w.buf = append(w.buf, s...) }
func (w *writer) char(c byte)  { w.buf = append(w.buf, c) }

func (w *writer) int(n int64) {
	if n < 0 {
		w.char('-')
		n = -n
	}
	w.uint(uint64(n))
}

// uint spells the small numbers itself, since most of a body is made of them.
func (w *writer) uint(n uint64) {
	switch {
	case n < 10:
		w.buf = append(w.buf, '0'+byte(n))
	case n < 100:
		w.buf = append(w.buf, '0'+byte(n/10), '0'+byte(n%10))
	case n < 1000:
		w.buf = append(w.buf, '0'+byte(n/100), '0'+byte(n/10%10), '0'+byte(n%10))
	case n < 10000:
		w.buf = append(w.buf, '0'+byte(n/1000), '0'+byte(n/100%10), '0'+byte(n/10%10), '0'+byte(n%10))
	default:
		w.buf = strconv.AppendUint(w.buf, n, 10)
	}
}

// word writes a keyword and a space, unless it is empty.
func (w *writer) word(s string) {
	if s != "" {
		w.buf = append(append(w.buf, s...), ' ')
	}
}

func (w *writer) strIf(wanted bool, s string) {
	if wanted {
		w.str(s)
	}
}

// comma separates item i of a list from the one before.
func (w *writer) comma(i int) { w.strIf(i > 0, ", ") }

// paragraph leaves one blank line after what has been written.
func (w *writer) paragraph() {
	w.strIf(len(w.buf) > 1 && w.buf[len(w.buf)-2] != '\n', "\n")
}

const hexDigits = "0123456789ABCDEF"

func appendEscape(dst []byte, c byte) []byte {
	return append(dst, '\\', hexDigits[c>>4], hexDigits[c&15])
}

func appendQuoted(dst []byte, s string) []byte {
	dst = append(dst, '"')
	start := 0
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			dst, start = appendEscape(append(dst, s[start:i]...), c), i+1
		}
	}
	return append(append(dst, s[start:]...), '"')
}

func (w *writer) quoted(s string) { w.buf = appendQuoted(w.buf, s) }

func isPlainByte(c byte) bool { return isNameByte(c) && c < 0x80 }

// appendName appends a name, in quotes if it needs them.
func appendName(dst []byte, name string) []byte {
	if isPlainName(name) {
		return append(dst, name...)
	}
	return appendQuoted(dst, name)
}

func isPlainName(name string) bool {
	if name == "" || isDigit(name[0]) {
		return false
	}
	for len(name) >= 8 && load64(name)&highs == 0 && notAlphanumeric(load64(name)) == 0 {
		name = name[8:]
	}
	for i := range len(name) {
		if !isPlainByte(name[i]) {
			return false
		}
	}
	return true
}

// labelled writes some text and a string, unless the string is empty.
func (w *writer) labelled(label, s string) {
	if s != "" {
		w.str(label)
		w.quoted(s)
	}
}
