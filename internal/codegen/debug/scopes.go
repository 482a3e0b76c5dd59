package debug

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/llptx/llptx/ir"
)

// scopeKey is a lexical scope in one inlined copy of its function.
type scopeKey struct{ scope, inlinedAt ir.MD }

// scope is a function, an inlined call or a block. DWARF 2 gives it one range of code, from its
// first instruction to its last, whatever the optimiser has put between them.
type scope struct {
	scopeKey
	*entry
	parent    *scope
	low, high int // labels
	variables []Variable
}

// scopeTree is the scopes of one function.
type scopeTree struct {
	w       *Writer
	symbol  string
	byKey   map[scopeKey]*scope
	all     []*scope // each after its parent
	current *scope
}

func (w *Writer) label(n int) string { return "$L__scope" + strconv.Itoa(n) + w.symbols.LocalSuffix }

func (w *Writer) appendNewLabel(dst []byte) []byte {
	w.labels++
	return append(append(dst, w.label(w.labels-1)...), ":\n"...)
}

func (w *Writer) newScopeTree(g *ir.Global) *scopeTree {
	md := subprogramOf(g)
	w.openUnit(w.MDField(md, ir.KeyUnit).Ref)
	parent := w.root
	if w.MDKind(w.scopeOf(md)) == ir.DINamespace {
		parent = w.entryOf(w.scopeOf(md))
	}
	body := &scope{scopeKey: scopeKey{scope: md}, entry: parent.newChild(tagSubprogram), low: w.labels}
	w.bodies[md] = body.entry
	return &scopeTree{w: w, symbol: w.symbols.Of(g).Name, byKey: map[scopeKey]*scope{body.scopeKey: body}, all: []*scope{body}}
}

// enter notes that the code of a location comes next, and reports whether a label must come before it.
func (t *scopeTree) enter(loc ir.MD) bool {
	s := t.find(t.keyOf(t.w.scopeOf(loc), t.w.inlinedAt(loc)), 0)
	if s == t.current {
		return false
	}
	t.current, s.low, s.high = s, min(s.low, t.w.labels), t.w.labels+1
	return true
}

// keyOf passes over the scopes that only change the file.
func (t *scopeTree) keyOf(md, inlinedAt ir.MD) scopeKey {
	for depth := 0; t.w.MDKind(md) == ir.DILexicalBlockFile && depth < maxDepth; depth++ {
		md = t.w.scopeOf(md)
	}
	return scopeKey{md, inlinedAt}
}

func (t *scopeTree) find(key scopeKey, depth int) *scope {
	if s := t.byKey[key]; s != nil {
		return s
	}
	w, s := t.w, &scope{scopeKey: key, low: math.MaxInt}
	switch kind := w.MDKind(key.scope); {
	case kind == ir.DILexicalBlock && depth < maxDepth:
		s.parent = t.find(t.keyOf(w.scopeOf(key.scope), key.inlinedAt), depth+1)
		s.entry = &entry{tag: tagLexicalBlock}
	case kind == ir.DISubprogram && key.inlinedAt != ir.NoMD && depth < maxDepth:
		s.parent = t.find(t.keyOf(w.scopeOf(key.inlinedAt), w.inlinedAt(key.inlinedAt)), depth+1)
		s.entry = &entry{tag: tagInlinedSubroutine}
	default:
		return t.all[0]
	}
	t.byKey[key], t.all = s, append(t.all, s)
	return s
}

// finish describes the scopes, and the variables of those that have any code.
func (t *scopeTree) finish(variables []Variable) {
	w := t.w
	for _, s := range slices.Backward(t.all[1:]) {
		s.parent.low, s.parent.high = min(s.parent.low, s.low), max(s.parent.high, s.high)
	}
	known := make(map[scopeKey]bool)
	add := func(v Variable) {
		id, s := scopeKey{v.Variable, v.InlinedAt}, t.byKey[t.keyOf(w.scopeOf(v.Variable), v.InlinedAt)]
		if s != nil && !known[id] && w.MDKind(v.Variable) == ir.DILocalVariable {
			known[id], s.variables = true, append(s.variables, v)
		}
	}
	for _, v := range variables {
		add(v)
	}
	for _, s := range t.all {
		for _, retained := range w.list(s.scope, ir.KeyRetainedNodes) {
			add(Variable{Variable: retained.Ref, InlinedAt: s.inlinedAt})
		}
		t.describe(s)
	}
}

func (t *scopeTree) describe(s *scope) {
	w := t.w
	s.put(field{attribute: atLowPC, form: formAddress, symbol: w.label(s.low)})
	s.put(field{attribute: atHighPC, form: formAddress, symbol: w.label(s.high)})
	switch s.tag {
	case tagSubprogram:
		s.putExpression(atFrameBase, opCallFrame)
		w.describeSubprogram(s.entry, s.scope, t.symbol)
	case tagInlinedSubroutine:
		call := w.positionOf(s.inlinedAt)
		s.putRef(atAbstractOrigin, w.entryOf(s.scope))
		s.putNumber(atCallFile, uint64(call.file))
		s.putNumber(atCallLine, call.line)
	}
	if s.parent != nil {
		s.parent.children = append(s.parent.children, s.entry)
	}
	// Parameters come first and in order. Other variables have the number 0, which wraps to last.
	rank := func(v Variable) uint64 { return w.MDField(v.Variable, ir.KeyArg).Int - 1 }
	slices.SortStableFunc(s.variables, func(a, b Variable) int { return cmp.Compare(rank(a), rank(b)) })
	for _, v := range s.variables {
		w.describeVariable(s.entry, v.Variable, v.Place)
	}
}
