package irtext

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/ir"
)

// scanner reads tokens straight from the text, as its caller asks for them. Between
// calls it rests on the first byte of a token.
type scanner struct {
	src   string
	at    int
	file  *diag.File
	diags *diag.List
	// newline ends a comment. It is a carriage return in a file that has no line feed.
	newline byte
}

// byteClass sorts bytes into blanks (' '), starts of comments ('#'), bytes of names ('n') and the rest.
const byteClass = "" +
	".........  .. .................." +
	" ...n........nn#nnnnnnnnnn.#...." +
	".nnnnnnnnnnnnnnnnnnnnnnnnnn....n" +
	".nnnnnnnnnnnnnnnnnnnnnnnnnn....." +
	"nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn" +
	"nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn" +
	"nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn" +
	"nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn"

func startsToken(c byte) bool { return byteClass[c] > '#' }
func isNameByte(c byte) bool  { return byteClass[c] == 'n' }
func isDigit(c byte) bool     { return c-'0' < 10 }
func isLower(c byte) bool     { return c-'a' < 26 }

// byteAt returns a byte of the text, or 0 past its end.
func (s *scanner) byteAt(i int) byte {
	if uint(i) < uint(len(s.src)) {
		return s.src[i]
	}
	return 0
}

func (s *scanner) peek() byte { return s.byteAt(s.at) }

// moveTo rests on the first token at or after i.
func (s *scanner) moveTo(i int) {
	src := s.src
	for uint(i) < uint(len(src)) {
		class := byteClass[src[i]]
		if class > '#' {
			break
		}
		if class == '#' {
			s.skipComments(i)
			return
		}
		i++
	}
	s.at = i
}

func (s *scanner) skipComments(i int) {
	for i < len(s.src) {
		if byteClass[s.src[i]] == ' ' {
			i++
		} else if end := s.commentEnd(i); end > i {
			i = end
		} else {
			break
		}
	}
	s.at = i
}

// commentEnd returns the end of the comment that starts at i, or i if none does.
func (s *scanner) commentEnd(i int) int {
	if s.src[i] == ';' {
		return s.find(s.newline, i)
	}
	if strings.HasPrefix(s.src[i:], "/*") {
		if n := strings.Index(s.src[i+2:], "*/"); n >= 0 {
			return i + n + len("/**/")
		}
		return len(s.src)
	}
	return i
}

// find returns the offset of the first c at or after i, or the length of the text.
func (s *scanner) find(c byte, i int) int {
	if n := strings.IndexByte(s.src[i:], c); n >= 0 {
		return i + n
	}
	return len(s.src)
}

// nameEnd returns the end of the run of name bytes that starts at i.
func (s *scanner) nameEnd(i int) int {
	src := s.src
	for uint(i) < uint(len(src)) && isNameByte(src[i]) {
		i++
	}
	return i
}

// longNameEnd is nameEnd for names that may be mangled, and so run to thousands of bytes.
func (s *scanner) longNameEnd(i int) int {
	for i+8 <= len(s.src) {
		others := notAlphanumeric(load64(s.src[i:]) &^ highs)
		if others == 0 {
			i += 8
			continue
		}
		if i += bits.TrailingZeros64(others) / 8; !isNameByte(s.src[i]) {
			return i
		}
		i++
	}
	return s.nameEnd(i)
}

// ahead returns the next eight bytes, or 0 near the end of the text.
func (s *scanner) ahead() uint64 { return s.eightAt(s.at) }

func (s *scanner) eightAt(i int) uint64 {
	if i+8 > len(s.src) {
		return 0
	}
	return load64(s.src[i:])
}

// comma is expect(','), and is quick for the usual spelling.
func (s *scanner) comma() {
	if x := s.ahead(); uint16(x) == ','|' '<<8 && startsToken(byte(x>>16)) {
		s.at += len(", ")
		return
	}
	s.expect(',')
}

// eat consumes a punctuation mark, if it is next.
func (s *scanner) eat(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.moveTo(s.at + 1)
	return true
}

func (s *scanner) expect(c byte) {
	if s.peek() != c {
		s.expected("'" + string(rune(c)) + "'")
	}
	s.moveTo(s.at + 1)
}

// more steps through a list that has commas between its items and ends in closer.
func (s *scanner) more(first bool, closer byte) bool {
	c := s.peek()
	if c != closer && first {
		return true
	}
	if c != closer && c != ',' {
		s.expected("',' or '" + string(rune(closer)) + "'")
	}
	s.moveTo(s.at + 1)
	return c == ','
}

// peekWord returns the keyword that is next, or "".
func (s *scanner) peekWord() string { return s.src[s.at:s.nameEnd(s.at)] }

// skip consumes text that the caller has seen to be next.
func (s *scanner) skip(text string) { s.moveTo(s.at + len(text)) }

func (s *scanner) word() string {
	w := s.peekWord()
	s.skip(w)
	return w
}

// eatWord consumes a keyword, if it is next.
func (s *scanner) eatWord(w string) bool { return s.peek() == w[0] && s.eatWholeWord(w) }

func (s *scanner) eatWholeWord(w string) bool {
	if !strings.HasPrefix(s.src[s.at:], w) || isNameByte(s.byteAt(s.at+len(w))) {
		return false
	}
	s.skip(w)
	return true
}

func (s *scanner) expectWord(w string) {
	if !s.eatWord(w) {
		s.expected("'" + w + "'")
	}
}

// digits reads the decimal number at i, which saturates, and returns its end.
func (s *scanner) digits(i int) (n uint64, end int) {
	if n, end = s.smallNumber(i); !isDigit(s.byteAt(end)) {
		return n, end
	}
	const safeDigits = 19 // so many cannot overflow
	for ; isDigit(s.byteAt(end)); end++ {
		n = n*10 + uint64(s.src[end]-'0')
	}
	if end-i > safeDigits {
		n, _ = strconv.ParseUint(s.src[i:end], 10, 64) // gives the greatest number for one out of range
	}
	return n, end
}

// smallNumber reads the digits at i, but no more than stay below [ir.MaxNumber].
func (s *scanner) smallNumber(i int) (n uint64, end int) {
	for src := s.src; uint(i) < uint(len(src)) && isDigit(src[i]) && n < 1e8; i++ {
		n = n*10 + uint64(src[i]-'0')
	}
	return n, i
}

// number reads an unsigned number, which is called what in messages.
func (s *scanner) number(what string, limit uint64) uint64 {
	n, end := s.digits(s.at)
	if end == s.at {
		s.expected(what)
	}
	if n > limit {
		s.fail(s.at, "docs/limits.md lists the limits", "%s is above the limit of %d for %s", clip(s.src[s.at:end]), limit, what)
	}
	s.moveTo(end)
	return n
}

// signed reads a number that may be negative, and wraps it to 64 bits.
func (s *scanner) signed() int64 {
	if s.peek() != '-' {
		return int64(s.number("a number", math.MaxUint64))
	}
	s.at++
	return -int64(s.number("a number", 1<<63))
}

// numberAfterSigil reads the likes of !7 and #7.
func (s *scanner) numberAfterSigil() uint64 {
	s.at++
	return s.number("a numbered name", ir.MaxNumber)
}

// quoted reads a string and leaves its escapes as they are.
func (s *scanner) quoted() string {
	if s.peek() != '"' {
		s.expected("a string")
	}
	start := s.at + 1
	end := s.find('"', start)
	if end == len(s.src) {
		s.fail(s.at, `close it with '"'; a quote inside a string is written \22`, "the string has no end")
	}
	s.moveTo(end + 1)
	return s.src[start:end]
}

func (s *scanner) text() string { return unescape(s.quoted()) }

func unescape(raw string) string {
	first := strings.IndexByte(raw, '\\')
	if first < 0 {
		return raw
	}
	out := append(make([]byte, 0, len(raw)), raw[:first]...)
	for i := first; i < len(raw); i++ {
		c := raw[i]
		if c == '\\' && i+1 < len(raw) && raw[i+1] == '\\' {
			i++
		} else if c == '\\' && i+2 < len(raw) && hexDigit(raw[i+1])|hexDigit(raw[i+2]) < 16 {
			c = hexDigit(raw[i+1])<<4 | hexDigit(raw[i+2])
			i += 2
		}
		out = append(out, c)
	}
	return asString(out)
}

// hexDigit returns the value of a digit, or 16 for any other byte.
func hexDigit(c byte) byte {
	switch {
	case isDigit(c):
		return c - '0'
	case c|0x20-'a' < 6:
		return c | 0x20 - 'a' + 10
	}
	return 16
}

// numberedPrefix starts the table key of a numbered name, which tells %7 from %"7".
const numberedPrefix = "\x00"

// name reads the name after the sigil that is next.
func (s *scanner) name() string {
	s.at++
	if s.peek() == '"' {
		start := s.at
		name := s.text()
		if strings.IndexByte(name, 0) >= 0 {
			s.fail(start, "remove it", "a name cannot hold a zero byte")
		}
		return name
	}
	name := s.src[s.at:s.longNameEnd(s.at)]
	if name == "" {
		s.expected("a name")
	}
	if _, end := s.digits(s.at); end == s.at+len(name) {
		s.skip(name)
		return numberedPrefix + name
	}
	s.skip(name)
	return name
}

// tokenEnd returns the end of the string, word or other byte at an offset.
func (s *scanner) tokenEnd(at int) int {
	if s.byteAt(at) == '"' {
		return min(s.find('"', at+1)+1, len(s.src))
	}
	return min(max(s.nameEnd(at), at+1), len(s.src))
}

// skipToken passes a string, a word or one other byte.
func (s *scanner) skipToken() {
	if s.peek() == '"' {
		s.quoted()
	} else {
		s.moveTo(max(s.longNameEnd(s.at), s.at+1))
	}
}

// skipBrackets passes the bracket that is next and all up to its partner, and returns the partner's end.
func (s *scanner) skipBrackets() (end int) {
	start := s.at
	for depth := 0; s.at < len(s.src); {
		switch s.peek() {
		case '(', '[', '{', '<':
			if depth++; depth > ir.MaxNesting {
				s.tooDeep(s.at)
			}
		case ')', ']', '}', '>':
			depth--
		}
		end = s.at + 1
		s.skipToken()
		if depth == 0 {
			return end
		}
	}
	s.fail(start, "the file may have been cut short", "this '%c' is never closed", s.src[start])
	return end
}
