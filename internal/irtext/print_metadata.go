package irtext

import (
	"slices"
	"strconv"

	"github.com/llptx/llptx/internal/par"
	"github.com/llptx/llptx/ir"
)

// metadata writes a use of md.
func (w *writer) metadata(md ir.MD) {
	switch w.c.MDKind(md) {
	case ir.MDNone:
		w.str("null")
	case ir.MDText:
		w.char('!')
		w.quoted(w.c.MDText(md))
	case ir.MDValue:
		if v := w.c.MDValue(md); w.namesRemovedGlobal(v) {
			w.str("null")
		} else {
			w.typedValue(v)
		}
	case ir.DIExpression:
		w.debugExpression(w.c.MDNode(md).Fields)
	default:
		w.char('!')
		w.uint(uint64(w.nodeNumbers[md] - 1))
	}
}

func (w *writer) namesRemovedGlobal(v ir.Value) bool {
	if g := w.c.Global(v); g != nil {
		return w.listed != nil && w.listing(g) == notListed
	}
	for _, arg := range w.c.Args(v) {
		if w.namesRemovedGlobal(arg) {
			return true
		}
	}
	return false
}

func (w *writer) metadataName(name string) {
	w.char('!')
	for i := range len(name) {
		if c := name[i]; isPlainByte(c) && (i > 0 || !isDigit(c)) {
			w.char(c)
		} else {
			w.buf = appendEscape(w.buf, c)
		}
	}
}

func (w *writer) attachments(separator string, all ir.Attachments) {
	for _, a := range all {
		w.str(separator)
		w.str(w.kindText[a.Kind])
		w.metadata(a.Node)
	}
}

func (w *writer) namedMetadata() {
	w.paragraph()
	for _, named := range w.m.Named {
		w.metadataName(named.Name)
		w.str(" = !{")
		for i, md := range named.Nodes {
			w.comma(i)
			w.metadata(md)
		}
		w.str("}\n")
	}
}

func (w *writer) nodeDefinitions(pool par.Pool) {
	const nodeSize = 100 // a guess
	w.paragraph()
	w.buf = slices.Grow(w.buf, nodeSize*len(w.nodes))
	w.section(pool, section{
		len:   len(w.nodes),
		size:  func(int) int { return nodeSize },
		note:  func(int) {},
		print: (*writer).nodeDefinition,
	})
}

func (w *writer) nodeDefinition(number int) {
	node := w.c.MDNode(w.nodes[number])
	w.char('!')
	w.int(int64(number))
	w.str(" = ")
	w.strIf(node.Distinct, "distinct ")
	w.char('!')
	if node.Kind == ir.MDTuple {
		w.tuple(node.Fields)
	} else {
		w.debugNode(node)
	}
	w.char('\n')
}

func (w *writer) tuple(fields []ir.MDField) {
	w.char('{')
	for i, field := range fields {
		w.comma(i)
		w.metadata(field.Ref)
	}
	w.char('}')
}

func (w *writer) debugNode(node ir.MDNode) {
	w.str(node.Kind.String())
	w.char('(')
	for i, field := range node.Fields {
		w.comma(i)
		w.str(field.Key.String())
		w.str(": ")
		if field.IsInt {
			w.intField(node.Kind, field)
		} else {
			w.refField(node.Kind, field)
		}
	}
	w.char(')')
}

func (w *writer) intField(kind ir.MDKind, field ir.MDField) {
	switch enum, named := enumerationOf(kind, field.Key); {
	case field.Signed:
		w.int(int64(field.Int))
	case named:
		w.enumerator(enum, field.Int)
	case isBoolField(field.Key):
		w.buf = strconv.AppendBool(w.buf, field.Int != 0)
	default:
		w.uint(field.Int)
	}
}

func (w *writer) refField(kind ir.MDKind, field ir.MDField) {
	// These fields take any metadata, so a string in them keeps its "!".
	general := field.Key == ir.KeyExtraData || field.Key == ir.KeyValue && kind == ir.DITemplateValueParameter
	switch refKind := w.c.MDKind(field.Ref); {
	case refKind == ir.MDText && !general:
		w.quoted(w.c.MDText(field.Ref))
	case refKind == ir.MDValue && kind == ir.DIEnumerator:
		w.constant(w.c.MDValue(field.Ref))
	case refKind == ir.MDTuple && field.Key == ir.KeyOperands:
		w.tuple(w.c.MDNode(field.Ref).Fields)
	default:
		w.metadata(field.Ref)
	}
}

func (w *writer) enumerator(enum int, n uint64) {
	key := [2]uint64{uint64(enum), n}
	text, ok := w.enumText[key]
	if !ok {
		text = spellEnumerator(enum, n)
		put(&w.enumText, key, text)
	}
	w.str(text)
}

func (w *writer) debugExpression(fields []ir.MDField) {
	w.str("!DIExpression(")
	var op uint64
	operands := 0
	for i, field := range fields {
		w.comma(i)
		switch operands--; {
		case operands < 0:
			op, operands = field.Int, operationOperands(field.Int)
			w.enumerator(enumOperation, op)
		case op == opConvert && operands == 0:
			w.enumerator(enumEncoding, field.Int)
		default:
			w.uint(field.Int)
		}
	}
	w.char(')')
}
