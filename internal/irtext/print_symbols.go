package irtext

import (
	"slices"
	"strconv"
	"strings"

	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// symbols names and numbers, in order of first use, all that printed text refers to.
type symbols struct {
	c *ir.Context
	m *ir.Module

	listed    []listing // by the table index of a global's address; nil if only a function is printed
	kindText  []string  // by kind of attachment
	typeText  []string  // by type
	structs   []ir.Type // the named ones
	structSet localTable
	unnamed   int // how many structs have numbers

	setText      []string // by attribute set
	groupNumbers scratch.Map[ir.AttrSet, int32]
	seenLists    scratch.Set[ir.AttrList]
	groups       []ir.AttrSet

	nodeNumbers []uint32 // by node: its number plus one
	nodes       []ir.MD
	nodeStack   []ir.MD

	seenConsts scratch.Set[uint32] // by table index
}

func newSymbols(m *ir.Module) *symbols { return &symbols{c: m.Context, m: m} }

// entry returns the element of a table for a handle, growing the table if need be.
func entry[T any, H ~uint16 | ~uint32](table *[]T, handle H) *T {
	*table = scratch.Extended(*table, int(handle)+1)
	return &(*table)[handle]
}

// uniqueName returns name, with a suffix if the table holds it already, and adds the result.
// The table's entry for a name counts how often it has been asked for.
func uniqueName(taken *localTable, name string) string {
	for unique := name; ; {
		if use := taken.findNamed(unique); use.value == 0 {
			use.value = 1
			return unique
		}
		use := taken.findNamed(name)
		unique = name + "." + strconv.Itoa(int(use.value))
		use.value++
	}
}

// listing is how a global is spelled: by its name, or from numbered upwards by a number.
type listing uint32

const (
	notListed listing = iota
	plainName
	quotedName
	numbered
)

// listGlobals fills in listed, and numbers the unnamed globals in the order of printing.
func (s *symbols) listGlobals() {
	s.listed = []listing{}
	next := numbered
	for _, kind := range [...]ir.GlobalKind{ir.Variable, ir.Alias, ir.Function} {
		for _, g := range s.m.Globals() {
			if g.Kind != kind {
				continue
			}
			switch how := entry(&s.listed, g.Addr().TableIndex()); {
			case g.Name() == "":
				*how = next
				next++
			case isPlainName(g.Name()):
				*how = plainName
			default:
				*how = quotedName
			}
		}
	}
}

func (s *symbols) listing(g *ir.Global) listing {
	if i := g.Addr().TableIndex(); int(i) < len(s.listed) {
		return s.listed[i]
	}
	return notListed
}

func (w *writer) globalName(g *ir.Global) {
	switch w.char('@'); w.listing(g) {
	case plainName:
		w.str(g.Name())
	case notListed, quotedName:
		w.buf = appendName(w.buf, g.Name())
	default:
		w.uint(uint64(w.listing(g) - numbered))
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
		*entry(&s.typeText, t) = "<no type>"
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
	return asString(appendName([]byte{'%'}, uniqueName(&s.structSet, name)))
}

func (s *symbols) appendStructName(dst []byte, t ir.Type) []byte {
	return append(dst, s.typeText[t]...)
}

func (w *writer) typ(t ir.Type) {
	w.noteType(t)
	w.str(w.typeText[t])
}

func (s *symbols) noteGlobal(g *ir.Global) {
	s.noteType(g.ValueType)
	s.noteAttrs(g.Attrs)
	s.noteConst(g.Init)
	if g.Rare != nil {
		s.noteConst(g.Rare.Prefix)
		s.noteConst(g.Rare.Prologue)
		s.noteConst(g.Rare.Personality)
	}
	s.noteAttachments(g.Attached)
	f := g.Body
	if f == nil {
		return
	}
	for v := range f.Insts() {
		if f.HasRecords() {
			s.noteRecords(f, f.Records(v))
		}
		s.noteInst(f, v)
		if loc := f.Inst(v).Loc; loc != ir.NoMD {
			s.noteMD(loc)
		}
		s.noteAttachments(f.Attached(v))
	}
}

func (s *symbols) noteRecords(f *ir.Func, records []ir.DebugRecord) {
	for _, r := range records {
		for _, value := range r.Values {
			s.noteConst(f.RecordValue(value))
		}
		s.noteConst(f.RecordValue(r.Address))
		for _, md := range [...]ir.MD{r.Variable, r.Expr, r.AssignID, r.AddressExpr, r.Loc} {
			s.noteMD(md)
		}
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
	if v.TableIndex() == 0 {
		return
	}
	s.noteMD(s.c.WrappedMD(v))
	if args := s.c.Args(v); len(args) > 0 && s.seenConsts.Add(v.TableIndex()) {
		s.noteType(s.c.Inst(v).Elem)
		for _, arg := range args {
			s.noteConst(arg)
		}
	}
}

func (s *symbols) noteAttrs(list ir.AttrList) {
	if !s.seenLists.Add(list) {
		return
	}
	for slot, set := range s.c.Slots(list) {
		s.attrText(set)
		if ir.Slot(slot) == ir.FuncSlot && set != 0 && !s.groupNumbers.Has(set) {
			s.groupNumbers.Set(set, int32(len(s.groups)))
			s.groups = append(s.groups, set)
		}
	}
}

func (s *symbols) noteAttachments(all ir.Attachments) {
	for _, a := range all {
		if int(a.Kind) >= len(s.kindText) || s.kindText[a.Kind] == "" {
			var w writer
			w.metadataName(s.c.AttachKindName(a.Kind))
			*entry(&s.kindText, a.Kind) = string(w.buf) + " "
		}
		s.noteMD(a.Node)
	}
}

// noteMD numbers the nodes that md reaches, depth first. It keeps its own stack, since
// chains of nodes have no limit.
func (s *symbols) noteMD(md ir.MD) {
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
		for _, field := range slices.Backward(node.Fields) {
			if field.Ref != ir.NoMD {
				s.nodeStack = append(s.nodeStack, field.Ref)
			}
		}
	}
}
