package irtext

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/ir"
)

// bailout is the panic that unwinds the parser once it has reported an error.
type bailout struct{}

// attempt runs parse, and reports whether it got to its end.
func attempt(parse func()) (ok bool) {
	defer func() {
		if r := recover(); r != nil && r != (bailout{}) {
			panic(r)
		}
	}()
	parse()
	return true
}

// report adds an error at an offset, with a hint if help is not empty.
func (s *scanner) report(at int, help, format string, args ...any) {
	s.diags.Errorf(s.file.Pos(min(at, len(s.src))), format, args...).Help("%s", help)
}

// fail reports an error and abandons the definition or body at hand.
func (s *scanner) fail(at int, help, format string, args ...any) {
	s.report(at, help, format, args...)
	panic(bailout{})
}

const syntaxHelp = "llptx reads the IR of LLVM 7 to 22; see the LLVM Language Reference for its syntax"

func (s *scanner) expected(what string) {
	if s.at >= len(s.src) {
		s.fail(s.at, "the file may have been cut short", "expected %s, found the end of the file", what)
	}
	if s.src[s.at] == '\x1b' {
		s.fail(s.at, "save the IR without colours", "expected %s, found a terminal's escape code", what)
	}
	s.fail(s.at, syntaxHelp, "expected %s, found '%s'", what, s.tokenAt(s.at))
}

// unsupported refuses valid IR that has no meaning on a GPU.
func (s *scanner) unsupported(at int, what, help string) {
	s.fail(at, help, "%s is not supported", what)
}

// tokenAt returns the token at an offset, with its sigil, for a message.
func (s *scanner) tokenAt(at int) string {
	end := at
	if strings.IndexByte("%@!#$", s.byteAt(at)) >= 0 && (s.byteAt(at+1) == '"' || isNameByte(s.byteAt(at+1))) {
		end++
	}
	return clip(s.src[at:s.tokenEnd(end)])
}

func clip(text string) string {
	const longest = 100
	if len(text) > longest {
		return text[:longest] + "..."
	}
	return text
}

// nest counts one more level of recursion, which the caller undoes by decrementing p.depth.
func (p *parser) nest() {
	if p.depth++; p.depth > ir.MaxNesting {
		p.tooDeep(p.at)
	}
}

func (s *scanner) tooDeep(at int) {
	s.fail(at, "flatten the type, constant or metadata", "nesting is deeper than the limit of %d levels", ir.MaxNesting)
}

// expansionLimit bounds the bytes that the short spellings of large constants may stand for, in one file.
const expansionLimit = 256 << 20

// expand accounts for a constant of type t that takes more room than its text. Which one
// passes the limit depends on the order of the bodies, so the error is the file's.
func (p *parser) expand(t ir.Type) {
	const usual, bytesPerScalar = 64, 16
	if n := p.c.Scalars(t); n > usual && p.expanded.Add(int64(n)*bytesPerScalar) > expansionLimit {
		p.fail(0, "use shorter vectors or narrower integers",
			"the splats and wide integers of this file expand to more than the limit of %d MiB", expansionLimit>>20)
	}
}

func (p *parser) typeName(t ir.Type) string { return clip(p.c.TypeString(t)) }

// mismatch is the message for a value whose type is not the one written before it.
func (p *parser) mismatch(at int, has, want ir.Type) {
	p.fail(at, "make the two types agree, or add a cast", "'%s' has type %s, but is used as %s",
		p.tokenAt(at), p.typeName(has), p.typeName(want))
}

func (s *scanner) undefined(at int) { s.failUndefined([]int{at}) }

// failUndefined reports the first of the names at some offsets, if there are any.
func (s *scanner) failUndefined(offsets []int) {
	if len(offsets) == 0 {
		return
	}
	slices.Sort(offsets)
	for _, at := range offsets[:min(len(offsets), maxErrors)] {
		s.report(at, "define it, or correct the name", "'%s' is used but not defined", s.tokenAt(at))
	}
	panic(bailout{})
}

func (s *scanner) redefined(at int) {
	s.fail(at, "rename or remove one of the definitions", "'%s' is defined twice", s.tokenAt(at))
}
