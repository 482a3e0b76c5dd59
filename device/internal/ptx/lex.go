package ptx

import (
	"fmt"
	"strings"
)

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	word                // name, %tid.x, ld.shared::cta.b32
	directive           // .reg
	number
	quoted
	punctuation
)

// A lexer holds the current token. It reports an error by panicking with an
// *Error, which Parse recovers.
type lexer struct {
	src  string
	pos  int
	line int // of the current token
	kind tokenKind
	text string
}

func (l *lexer) fail(format string, args ...any) {
	panic(&Error{l.line, fmt.Sprintf(format, args...)})
}

func (l *lexer) expected(what string) {
	if l.kind == endOfFile {
		l.fail("expected %s, found the end of the file", what)
	}
	l.fail("expected %s, found %.40q", what, l.text)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$'
}

// peek returns the byte n after the position, or 0 past the end.
func (l *lexer) peek(n int) byte {
	if l.pos+n < len(l.src) {
		return l.src[l.pos+n]
	}
	return 0
}

// next advances to the next token and returns the text of the one it leaves.
func (l *lexer) next() string {
	left := l.text
	l.skipSpace()
	start := l.pos
	switch c := l.peek(0); {
	case l.pos == len(l.src):
		l.kind = endOfFile
	case isDigit(c) || c == '.' && isDigit(l.peek(1)) && l.kind != word:
		l.kind = number
		l.scanNumber()
	case c == '.':
		l.kind = directive
		l.scanName(false)
	case isNameByte(c) || c == '%' && isNameByte(l.peek(1)):
		l.kind = word
		l.scanName(true)
	case c == '"':
		l.kind = quoted
		l.scanString()
	default:
		l.kind = punctuation
		l.pos++
		if (c == '<' || c == '>') && l.peek(0) == c {
			l.pos++
		}
	}
	l.text = l.src[start:l.pos]
	return left
}

func (l *lexer) skipSpace() {
	for {
		switch c := l.peek(0); {
		case c == '\n':
			l.line++
			l.pos++
		case c == ' ' || c == '\t' || c == '\r' || c == '\f':
			l.pos++
		case c == '/' && l.peek(1) == '/':
			comment, _, _ := strings.Cut(l.src[l.pos:], "\n")
			l.pos += len(comment)
		case c == '/' && l.peek(1) == '*':
			comment, _, closed := strings.Cut(l.src[l.pos+2:], "*/")
			if !closed {
				l.fail("the comment is not closed")
			}
			l.line += strings.Count(comment, "\n")
			l.pos += len(comment) + len("/**/")
		default:
			return
		}
	}
}

func (l *lexer) scanName(dotted bool) {
	for l.pos++; ; l.pos++ {
		if c := l.peek(0); c == ':' && l.peek(1) == ':' {
			l.pos++
		} else if !isNameByte(c) && (c != '.' || !dotted) {
			return
		}
	}
}

func (l *lexer) scanNumber() {
	decimal := true
	for ; ; l.pos++ {
		switch c := l.peek(0); {
		case isDigit(c) || c == '.' && !isNameByte(l.peek(1)) || c == '.' && (isDigit(l.peek(1)) || l.peek(1)|0x20 == 'e'):
		case decimal && c|0x20 == 'e' && (l.peek(1) == '-' || l.peek(1) == '+'):
			l.pos++
		case isNameByte(c):
			decimal = false
		default:
			return
		}
	}
}

func (l *lexer) scanString() {
	for l.pos++; l.peek(0) != '"'; l.pos++ {
		if l.peek(0) == '\\' {
			l.pos++
		}
		if l.pos >= len(l.src) || l.peek(0) == '\n' {
			l.fail("the string is not closed")
		}
	}
	l.pos++
}

// accept consumes the current token if it is text.
func (l *lexer) accept(text string) bool {
	if l.text != text {
		return false
	}
	l.next()
	return true
}

func (l *lexer) expect(text string) {
	if !l.accept(text) {
		l.expected(fmt.Sprintf("%q", text))
	}
}

func (l *lexer) take(kind tokenKind, what string) string {
	if l.kind != kind {
		l.expected(what)
	}
	return l.next()
}

func (l *lexer) name() string { return l.take(word, "a name") }

// skipPast consumes tokens up to and including text.
func (l *lexer) skipPast(text string) {
	for l.kind != endOfFile && l.text != text {
		l.next()
	}
	l.expect(text)
}
