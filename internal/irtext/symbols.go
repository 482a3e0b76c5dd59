package irtext

import (
	"slices"
	"strconv"
	"strings"

	"github.com/llptx/llptx/ir"
)

// symbols names and numbers, in order of first use, all that printed text refers to.
type symbols struct {
	c *ir.Context
	m *ir.Module

	globalText map[*ir.Global]string // empty for a global that is in the module and not yet spelled
	typeText   []string              // by type
	structs    []ir.Type             // the named ones
	structSet  uniqueNames
	unnamed    int // how many structs have numbers

	setText      []string // by attribute set
	groupNumbers map[ir.AttrSet]int
	groups       []ir.AttrSet

	nodeNumbers []uint32 // by node: its number plus one
	nodes       []ir.MD
	nodeStack   []ir.MD

	seenConsts map[ir.Value]bool
	sizeGuess  int
}

func newSymbols(m *ir.Module) *symbols { return &symbols{c: m.Context, m: m} }

// entry returns the element of a table for a handle, growing the table if need be.
func entry[T any, H ~uint32](table *[]T, handle H) *T {
	if n := int(handle) + 1 - len(*table); n > 0 {
		*table = append(*table, make([]T, n)...)
	}
	return &(*table)[handle]
}

// uniqueNames holds the names in use, each with the last suffix that a repeat of it got.
type uniqueNames map[string]int

func (u uniqueNames) add(name string) string {
	unique := name
	for {
		if _, taken := u[unique]; !taken {
			u[unique] = 0
			return unique
		}
		u[name]++
		unique = name + "." + strconv.Itoa(u[name])
	}
}

// listGlobals fills globalText, and numbers the unnamed globals in the order of printing.
func (s *symbols) listGlobals() {
	s.globalText = make(map[*ir.Global]string, len(s.m.Globals()))
	number := 0
	for _, kind := range [...]ir.GlobalKind{ir.Variable, ir.Alias, ir.Function} {
		for _, g := range s.m.Globals() {
			if g.Kind != kind {
				continue
			}
			if s.globalText[g] = ""; g.Name() == "" {
				s.globalText[g] = "@" + strconv.Itoa(number)
				number++
			}
		}
	}
}

func (w *writer) globalName(g *ir.Global) {
	if text := w.globalText[g]; text != "" {
		w.str(text)
		return
	}
	start := len(w.buf)
	w.buf = appendName(append(w.buf, '@'), g.Name())
	if _, listed := w.globalText[g]; listed {
		w.globalText[g] = asString(w.buf[start:]) // what has been written never changes
	}
}

func (s *symbols) noteType(t ir.Type) {
	if int(t) >= len(s.typeText) || s.typeText[t] == "" {
		s.spellType(t)
	}
}

// spellType works out the text of a type, having done so for the named structs in it.
func (s *symbols) spellType(t ir.Type) {
	if t == ir.NoType {
		return
	}
	name := s.c.StructName(t)
	if name != "" {
		s.structs = append(s.structs, t)
		*entry(&s.typeText, t) = s.structName(name)
	}
	s.noteType(s.c.Elem(t))
	for _, member := range s.c.Fields(t) {
		s.noteType(member)
	}
	if name == "" {
		*entry(&s.typeText, t) = asString(s.c.AppendType(nil, t, s.appendStructName))
	}
}

func (s *symbols) structName(name string) string {
	if strings.HasPrefix(name, numberedPrefix) {
		s.unnamed++
		return "%" + strconv.Itoa(s.unnamed-1)
	}
	if s.structSet == nil {
		s.structSet = make(uniqueNames)
	}
	return asString(appendName([]byte{'%'}, s.structSet.add(name)))
}

func (s *symbols) appendStructName(dst []byte, t ir.Type) []byte {
	return append(dst, s.typeText[t]...)
}

func (w *writer) typ(t ir.Type) {
	w.noteType(t)
	w.strIf(t == ir.NoType, "<no type>")
	w.str(*entry(&w.typeText, t))
}

func (s *symbols) noteGlobal(g *ir.Global) {
	const bytesPerInst, bytesPerGlobal = 56, 160
	s.noteType(g.ValueType)
	s.noteAttrs(g.Attrs)
	s.noteConst(g.Init)
	if g.Rare != nil {
		s.noteConst(g.Rare.Prefix)
		s.noteConst(g.Rare.Prologue)
		s.noteConst(g.Rare.Personality)
	}
	s.noteAttachments(g.Attached)
	s.sizeGuess += bytesPerGlobal + 3*len(g.Name())
	f := g.Body
	if f == nil {
		return
	}
	s.sizeGuess += bytesPerInst * f.NumValues()
	for v := range f.Insts() {
		for _, r := range f.Records(v) {
			for _, value := range r.Values {
				s.noteConst(f.RecordValue(value))
			}
			s.noteConst(r.Address)
			for _, md := range [...]ir.MD{r.Variable, r.Expr, r.AssignID, r.AddressExpr, r.Loc} {
				s.noteMD(md)
			}
		}
		s.noteInst(f, v)
		s.noteMD(f.Inst(v).Loc)
		s.noteAttachments(f.Attached(v))
	}
}

func (s *symbols) noteInst(f *ir.Func, v ir.Value) {
	in := f.Inst(v)
	s.noteType(in.Type)
	s.noteType(in.Elem)
	if in.Attrs != 0 {
		s.noteAttrs(in.Attrs)
	}
	for _, arg := range f.Args(v) {
		if arg.IsConst() {
			s.noteConst(arg)
		}
	}
}

func (s *symbols) noteConst(v ir.Value) {
	if !v.IsConst() {
		return
	}
	s.noteType(s.c.Type(v))
	s.noteMD(s.c.WrappedMD(v))
	if args := s.c.Args(v); len(args) > 0 && !s.seenConsts[v] {
		put(&s.seenConsts, v, true)
		s.noteType(s.c.Inst(v).Elem)
		for _, arg := range args {
			s.noteConst(arg)
		}
	}
}

func (s *symbols) noteAttrs(list ir.AttrList) {
	for slot, set := range s.c.Slots(list) {
		s.attrText(set)
		if ir.Slot(slot) != ir.FuncSlot || set == 0 {
			continue
		}
		if _, ok := s.groupNumbers[set]; !ok {
			put(&s.groupNumbers, set, len(s.groups))
			s.groups = append(s.groups, set)
		}
	}
}

func (s *symbols) noteAttachments(all ir.Attachments) {
	for _, a := range all {
		s.noteMD(a.Node)
	}
}

// noteMD numbers the nodes that md reaches, depth first. It keeps its own stack, since
// chains of nodes have no limit.
func (s *symbols) noteMD(md ir.MD) {
	const bytesPerField = 16
	if md == ir.NoMD || int(md) < len(s.nodeNumbers) && s.nodeNumbers[md] != 0 {
		return
	}
	base := len(s.nodeStack)
	for s.nodeStack = append(s.nodeStack, md); len(s.nodeStack) > base; {
		md, s.nodeStack = s.nodeStack[len(s.nodeStack)-1], s.nodeStack[:len(s.nodeStack)-1]
		node := s.c.MDNode(md)
		if node.Kind == ir.MDValue {
			s.noteConst(s.c.MDValue(md))
		}
		if node.Kind < ir.MDTuple || node.Kind == ir.DIExpression || *entry(&s.nodeNumbers, md) != 0 {
			continue
		}
		s.nodes = append(s.nodes, md)
		s.nodeNumbers[md] = uint32(len(s.nodes))
		s.sizeGuess += bytesPerField * (len(node.Fields) + 1)
		for _, field := range slices.Backward(node.Fields) {
			if field.Ref != ir.NoMD {
				s.nodeStack = append(s.nodeStack, field.Ref)
			}
		}
	}
}

// nameLocals gives each value and block of f a unique name, or the next number.
func (w *writer) nameLocals(f *ir.Func) {
	w.f, w.values, w.blocks = f, sized(w.values, f.NumValues()), sized(w.blocks, f.NumBlocks())
	taken, next := make(uniqueNames), uint64(0)
	pick := func(name string) localName {
		if name != "" {
			return localName{text: taken.add(name)}
		}
		next++
		return localName{number: next - 1}
	}
	for i := range f.NumParams() {
		w.values[f.Param(i)] = pick(f.Name(f.Param(i)))
	}
	for b := range f.Blocks() {
		w.blocks[b] = pick(f.BlockName(b))
		for v := range f.InstsIn(b) {
			if f.Type(v) != ir.Void {
				w.values[v] = pick(f.Name(v))
			}
		}
	}
}

func (w *writer) localName(name localName) {
	if name.text == "" {
		w.uint(name.number)
	} else {
		w.buf = appendName(w.buf, name.text)
	}
}
