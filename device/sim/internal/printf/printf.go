// Package printf formats the arguments of a kernel's vprintf as C does.
package printf

import (
	"math"
	"strconv"
	"strings"
)

// maxWidth bounds a field's width and precision.
const maxWidth = 1 << 16

// Memory is the address space of the calling thread.
type Memory interface {
	// Load returns the little-endian integer of size bytes at addr.
	Load(addr uint64, size int) uint64
}

// String returns the C string at addr, cut to limit bytes unless that is negative.
func String(m Memory, addr uint64, limit int) string {
	if addr == 0 {
		return "(null)"
	}
	var s []byte
	for ; len(s) != limit; addr++ {
		c := byte(m.Load(addr, 1))
		if c == 0 {
			break
		}
		s = append(s, c)
	}
	return string(s)
}

// Format expands the C string at format with the arguments at args, each of
// which has its natural alignment. It also returns how many it read.
func Format(m Memory, format, args uint64) (text []byte, parsed int) {
	p := printer{memory: m, rest: String(m, format, -1), next: args}
	for {
		literal, after, found := strings.Cut(p.rest, "%")
		text = append(text, literal...)
		if !found {
			return text, p.parsed
		}
		p.rest = after
		field, ok := p.conversion()
		if !ok {
			field = "%" + after[:len(after)-len(p.rest)]
		}
		text = append(text, field...)
	}
}

type printer struct {
	memory Memory
	rest   string // of the format
	next   uint64 // the address after the last argument
	parsed int
}

// A spec is one conversion, such as %-8.3lx.
type spec struct {
	flags            string
	width, precision int // precision is negative if not given
	verb             byte
}

func (s spec) has(flag string) bool { return strings.Contains(s.flags, flag) }

func (p *printer) argument(size int) uint64 {
	addr := (p.next + uint64(size) - 1) &^ uint64(size-1)
	p.next = addr + uint64(size)
	p.parsed++
	return p.memory.Load(addr, size)
}

// span consumes the bytes of the format that are in set.
func (p *printer) span(set string) string {
	all := p.rest
	p.rest = strings.TrimLeft(all, set)
	return all[:len(all)-len(p.rest)]
}

func (p *printer) number() int {
	n, _ := strconv.Atoi(p.span("0123456789")) // none is 0, and too large is the largest
	if p.span("*") != "" {
		n = int(int32(p.argument(4)))
	}
	return max(min(n, maxWidth), -maxWidth)
}

func (p *printer) conversion() (field string, ok bool) {
	s := spec{flags: p.span("-+ #0"), width: p.number(), precision: -1}
	if s.width < 0 {
		s.flags, s.width = s.flags+"-", -s.width
	}
	if p.span(".") != "" {
		s.precision = p.number()
	}
	length := p.span("hlzjtL")
	if p.rest == "" {
		return "", false
	}
	s.verb, p.rest = p.rest[0], p.rest[1:]
	switch s.verb {
	case '%':
		return "%", true
	case 'c':
		return s.pad("", string([]byte{byte(p.argument(4))}), false), true
	case 's':
		return s.pad("", String(p.memory, p.argument(8), s.precision), false), true
	case 'p':
		if addr := p.argument(8); addr != 0 {
			return s.pad("0x", strconv.FormatUint(addr, 16), false), true
		}
		return s.pad("", "(nil)", false), true
	case 'd', 'i', 'u', 'o', 'x', 'X':
		if length != "" && length[0] != 'h' {
			return s.integer(p.argument(8), 64), true
		}
		return s.integer(p.argument(4), 32>>min(len(length), 2)), true
	case 'f', 'F', 'e', 'E', 'g', 'G', 'a', 'A':
		return s.float(math.Float64frombits(p.argument(8))), true
	}
	return "", false
}

// pad joins a sign or radix with digits, and widens them to the field.
func (s spec) pad(prefix, digits string, zeros bool) string {
	if 'A' <= s.verb && s.verb <= 'Z' {
		prefix, digits = strings.ToUpper(prefix), strings.ToUpper(digits)
	}
	switch n := max(s.width-len(prefix)-len(digits), 0); {
	case s.has("-"):
		return prefix + digits + strings.Repeat(" ", n)
	case zeros && s.has("0"):
		return prefix + strings.Repeat("0", n) + digits
	default:
		return strings.Repeat(" ", n) + prefix + digits
	}
}

func (s spec) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.has("+"):
		return "+"
	case s.has(" "):
		return " "
	}
	return ""
}

func (s spec) integer(x uint64, bits int) string {
	x &= 1<<bits - 1
	prefix, base := "", 10
	switch s.verb {
	case 'd', 'i':
		negative := x>>(bits-1) != 0
		prefix = s.sign(negative)
		if negative {
			x = 1<<bits - x
		}
	case 'o':
		base = 8
	case 'x', 'X':
		base = 16
		if s.has("#") && x != 0 {
			prefix = "0x"
		}
	}
	digits := strings.TrimPrefix(strconv.FormatUint(x, base), "0")
	least := s.precision
	if least < 0 {
		least = 1
	}
	if s.verb == 'o' && s.has("#") {
		least = max(least, len(digits)+1)
	}
	return s.pad(prefix, strings.Repeat("0", max(least-len(digits), 0))+digits, s.precision < 0)
}

func (s spec) float(x float64) string {
	prefix := s.sign(math.Signbit(x))
	x = math.Abs(x)
	switch {
	case math.IsNaN(x):
		return s.pad(prefix, "nan", false)
	case math.IsInf(x, 0):
		return s.pad(prefix, "inf", false)
	}
	verb, precision := s.verb|0x20, s.precision
	if verb == 'a' {
		digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'x', precision, 64)[len("0x"):], "p")
		return s.pad(prefix+"0x", digits+"p"+exponent[:1]+strings.TrimPrefix(exponent[1:], "0"), true)
	}
	if precision < 0 {
		precision = 6
	}
	general := verb == 'g'
	if general {
		verb, precision = 'e', max(precision, 1)-1
		_, text, _ := strings.Cut(strconv.FormatFloat(x, 'e', precision, 64), "e")
		if exponent, _ := strconv.Atoi(text); -4 <= exponent && exponent <= precision {
			verb, precision = 'f', precision-exponent
		}
	}
	digits, exponent, scientific := strings.Cut(strconv.FormatFloat(x, verb, precision, 64), "e")
	switch {
	case s.has("#") && precision == 0:
		digits += "."
	case general && !s.has("#") && precision > 0:
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	if scientific {
		digits += "e" + exponent
	}
	return s.pad(prefix, digits, true)
}
