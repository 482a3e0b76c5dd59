package irtext

import "github.com/llptx/llptx/ir"

// attrText returns the attributes of a set, with spaces between them.
func (s *symbols) attrText(set ir.AttrSet) string {
	if set == 0 {
		return ""
	}
	if int(set) >= len(s.setText) || s.setText[set] == "" {
		*entry(&s.setText, set) = s.spellAttrs(set, false)
	}
	return s.setText[set]
}

func (s *symbols) spellAttrs(set ir.AttrSet, inGroup bool) string {
	w := writer{symbols: s}
	for i, a := range s.c.AttrsOf(set) {
		w.strIf(i > 0, " ")
		w.attribute(a, inGroup)
	}
	return asString(w.buf)
}

func (w *writer) paramAttrs(set ir.AttrSet) {
	if set != 0 {
		w.char(' ')
		w.str(w.attrText(set))
	}
}

func (w *writer) attrGroup(set ir.AttrSet) {
	if set != 0 {
		w.str(" #")
		w.int(int64(w.groupNumbers.Get(set)))
	}
}

func (w *writer) attrGroups() {
	w.paragraph()
	for _, set := range w.groups {
		w.str("attributes")
		w.attrGroup(set)
		w.str(" = { " + w.spellAttrs(set, true) + " }\n")
	}
}

func (w *writer) attribute(a ir.Attr, inGroup bool) {
	switch {
	case a.Kind == ir.AttrString:
		w.quoted(a.Key)
		w.labelled("=", a.Text)
	case a.Kind == ir.AttrKeyword:
		w.str(a.Key + a.Text)
	case a.Kind < ir.AttrByRef:
		w.str(a.Kind.String())
	case inGroup && (a.Kind == ir.AttrAlign || a.Kind == ir.AttrAlignStack):
		w.str(a.Kind.String() + "=")
		w.uint(a.Int)
	case a.Kind == ir.AttrAlign:
		w.str("align ")
		w.uint(a.Int)
	default:
		w.str(a.Kind.String() + "(")
		w.attrArgument(a)
		w.char(')')
	}
}

func (w *writer) attrArgument(a ir.Attr) {
	switch {
	case a.Kind.TakesType():
		w.typ(a.Type)
	case a.Kind == ir.AttrCaptures:
		other, result := ir.Captures(a.Int>>4&15), ir.Captures(a.Int&15)
		if other != ir.CapturesNone || other == result {
			w.captured(other)
			w.strIf(other != result, ", ")
		}
		if other != result {
			w.str("ret: ")
			w.captured(result)
		}
	case a.Kind == ir.AttrMemory:
		w.memoryEffects(ir.MemoryEffects(a.Int))
	case a.Kind == ir.AttrRange:
		w.typ(w.c.Type(a.Low))
		w.str(" " + w.c.BigValue(a.Low, true).String() + ", " + w.c.BigValue(a.High, true).String())
	default:
		w.uint(a.Int)
	}
}

func (w *writer) captured(parts ir.Captures) {
	w.strIf(parts == ir.CapturesNone, "none")
	n := 0
	for _, name := range captureNames {
		if parts&name.parts == name.parts {
			w.comma(n)
			w.str(name.word)
			parts &^= name.parts
			n++
		}
	}
}

func (w *writer) memoryEffects(effects ir.MemoryEffects) {
	usual, n := effects.On(ir.OtherMemory), 0
	if usual != ir.NoAccess || effects == 0 {
		w.str(accessNames[usual])
		n++
	}
	for kind := range ir.NumMemoryKinds {
		if access := effects.On(kind); access != usual {
			w.comma(n)
			w.str(memoryKindNames[kind] + ": " + accessNames[access])
			n++
		}
	}
}
