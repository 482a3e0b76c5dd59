package debug

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/llptx/llptx/ir"
)

// maxDepth bounds every walk along scopes and inlined calls, which damaged metadata may close into a ring.
const maxDepth = 200

// lines is the state of the .loc directives.
type lines struct {
	chains bool // whether they may say where code was inlined
	scopes map[ir.MD]scopeLines
	// files and names number the paths and the inlined functions from 1, in the order of their lists.
	files, names       map[string]int
	fileList, nameList []string
	// stack is the calls that the last directive was inlined at, outermost first.
	stack, chain []ir.MD
	last         position
}

// scopeLines is the numbers of a scope's file and, once it has been needed, its function.
type scopeLines struct{ file, name int }

type position struct {
	file         int
	line, column uint64
}

func (p position) appendTo(dst []byte) []byte {
	dst = append(strconv.AppendInt(dst, int64(p.file), 10), ' ')
	return strconv.AppendUint(append(strconv.AppendUint(dst, p.line, 10), ' '), p.column, 10)
}

// appendLocation appends the directive for a location. ptxas finds the call that inlined code
// came from by its position, so the calls that the last directive did not share go first.
func (w *Writer) appendLocation(dst []byte, loc ir.MD) []byte {
	if w.MDField(loc, ir.KeyLine).Int == 0 {
		return dst
	}
	w.chain = w.chain[:0]
	for at := w.inlinedAt(loc); w.chains && at != ir.NoMD && len(w.chain) < maxDepth; at = w.inlinedAt(at) {
		w.chain = append(w.chain, at)
	}
	slices.Reverse(w.chain)
	caller, shared := ir.NoMD, true
	for depth, call := range w.chain {
		if shared = shared && depth < len(w.stack) && w.stack[depth] == call; !shared {
			dst = w.appendDirective(dst, call, caller)
		}
		caller = call
	}
	if !shared || len(w.chain) != len(w.stack) || w.positionOf(loc) != w.last || w.MDKind(loc) != ir.DILocation {
		dst = w.appendDirective(dst, loc, caller)
	}
	w.stack, w.chain = w.chain, w.stack
	return dst
}

func (w *Writer) appendDirective(dst []byte, loc, caller ir.MD) []byte {
	w.last = w.positionOf(loc)
	dst = w.last.appendTo(append(dst, "\t.loc "...))
	if caller != ir.NoMD {
		dst = w.appendNameLabel(append(dst, ", function_name "...), w.functionNumber(w.scopeOf(loc)))
		dst = w.positionOf(caller).appendTo(append(dst, ", inlined_at "...))
	}
	return append(dst, '\n')
}

func (w *Writer) inlinedAt(loc ir.MD) ir.MD { return w.MDField(loc, ir.KeyInlinedAt).Ref }

func (w *Writer) scopeOf(node ir.MD) ir.MD { return w.MDField(node, ir.KeyScope).Ref }

func (w *Writer) text(node ir.MD, key ir.MDKey) string { return w.MDText(w.MDField(node, key).Ref) }

// positionOf returns where a location is, or where a subprogram starts.
func (w *Writer) positionOf(loc ir.MD) position {
	const maxLine, maxColumn = 1<<31 - 1, 1<<16 - 1
	scope := loc
	if w.MDKind(loc) == ir.DILocation {
		scope = w.scopeOf(loc)
	}
	return position{w.fileOf(scope), min(w.MDField(loc, ir.KeyLine).Int, maxLine), min(w.MDField(loc, ir.KeyColumn).Int, maxColumn)}
}

// fileOf returns the number of the file that a node names.
func (w *Writer) fileOf(node ir.MD) int {
	known := w.scopes[node]
	if known.file == 0 {
		file := w.MDField(node, ir.KeyFile).Ref
		path, folder := cmp.Or(w.text(file, ir.KeyFilename), "<unknown>"), w.text(file, ir.KeyDirectory)
		if isAbsolute := strings.IndexAny(path, `/\`) == 0 || strings.Index(path, ":") == 1; folder != "" && !isAbsolute {
			path = strings.TrimRight(folder, `/\`) + "/" + path
		}
		known.file = number(w.files, &w.fileList, path)
		w.scopes[node] = known
	}
	return known.file
}

// functionNumber returns the number of the name of the function that holds a scope.
func (w *Writer) functionNumber(scope ir.MD) int {
	known := w.scopes[scope]
	if known.name == 0 {
		function := scope
		for depth := 0; w.MDKind(function) != ir.DISubprogram && depth < maxDepth; depth++ {
			function = w.scopeOf(function)
		}
		known.name = number(w.names, &w.nameList, cmp.Or(w.text(function, ir.KeyLinkageName), w.text(function, ir.KeyName)))
		w.scopes[scope] = known
	}
	return known.name
}

func number(numbers map[string]int, list *[]string, text string) int {
	if numbers[text] == 0 {
		*list = append(*list, text)
		numbers[text] = len(*list)
	}
	return numbers[text]
}

func (w *Writer) appendNameLabel(dst []byte, name int) []byte {
	return append(strconv.AppendInt(append(dst, "$L__name"...), int64(name), 10), w.symbols.LocalSuffix...)
}

func (w *Writer) appendNames(dst []byte) []byte {
	if len(w.nameList) == 0 {
		return dst
	}
	s := openSection(dst, ".debug_str")
	for i, name := range w.nameList {
		s.endLine()
		s.text = append(w.appendNameLabel(s.text, i+1), ":\n"...)
		s.bytes(cString(name))
	}
	return s.close()
}

func (w *Writer) appendFiles(dst []byte) []byte {
	dst = append(dst, '\n')
	for i, path := range w.fileList {
		dst = append(strconv.AppendInt(append(dst, ".file "...), int64(i+1), 10), ` "`...)
		for _, c := range []byte(path) { // ptxas reads only ASCII, and takes a backslash for a separator
			if c < ' ' || c > '~' || c == '"' {
				dst = fmt.Appendf(dst, "%%%02X", c)
			} else {
				dst = append(dst, c)
			}
		}
		dst = append(dst, "\"\n"...)
	}
	return dst
}
