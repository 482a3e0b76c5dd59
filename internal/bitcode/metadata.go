package bitcode

import "github.com/llptx/llptx/ir"

// The codes of metadata records, apart from those of [nodeLayouts].
const (
	mdOneString        = 1
	mdValue            = 2
	mdTuple            = 3
	mdName             = 4
	mdDistinctTuple    = 5
	mdKind             = 6
	mdOldTuple         = 8
	mdOldLocalTuple    = 9
	mdNamed            = 10
	mdExpression       = 29
	mdStrings          = 35
	mdGlobalAttachment = 36
	mdIndexOffset      = 38
	mdIndex            = 39
	mdArgList          = 46
)

// mdEntry is what a metadata ID means. Only debug records may use those that hold a
// function's own values, which have no md.
type mdEntry struct {
	md        ir.MD
	isArgList bool
	values    []uint64 // value IDs; for an argument list, the metadata IDs of values
}

// mdReader numbers the metadata of a module, or after that the metadata of one function.
type mdReader struct {
	*reader
	values *valueTable
	isBody bool
	own    []mdEntry

	kinds  [16]knownKind
	nodes  []pendingNode
	fields []ir.MDField // unused room for the fields of nodes
}

// pendingNode is a record that may name metadata that comes after it.
type pendingNode struct {
	record
	index int    // in mdReader.own
	name  string // of a named list
}

// read adds the metadata of a block. All IDs get their handles before any node is built.
func (m *mdReader) read(block *cursor) {
	var kept archive
	var uses []pendingNode
	name := ""
	m.nodes = m.nodes[:0]
	for rec := range block.records() {
		switch rec.code {
		case mdOneString:
			m.own = append(m.own, mdEntry{md: m.MDString(text(rec.ops))})
		case mdStrings:
			m.readStrings(rec)
		case mdValue:
			if v := m.values.at(rec.op(1)); v.IsConst() {
				m.own = append(m.own, mdEntry{md: m.MDConst(v)})
			} else {
				m.own = append(m.own, mdEntry{values: kept.keep(rec).ops[1:2]})
			}
		case mdArgList:
			m.own = append(m.own, mdEntry{isArgList: true, values: kept.keep(rec).ops})
		case mdName:
			name = text(rec.ops)
		case mdNamed, mdGlobalAttachment, mdKind:
			check(!m.isBody, "a function holds metadata of its module")
			uses = append(uses, pendingNode{record: kept.keep(rec), name: name})
		case mdIndexOffset, mdIndex:
		case mdOldTuple, mdOldLocalTuple:
			unsupported("metadata in the form of LLVM 3.5")
		default:
			m.nodes = append(m.nodes, pendingNode{record: kept.keep(rec), index: len(m.own)})
			m.own = append(m.own, mdEntry{})
		}
	}
	first := m.ReserveMD(len(m.nodes))
	for i, node := range m.nodes {
		m.own[node.index].md = first + ir.MD(i)
	}
	for i := range m.nodes {
		m.DefineMD(first+ir.MD(i), m.buildNode(&m.nodes[i].record))
	}
	for i := range uses {
		m.applyUse(&uses[i])
	}
}

// readStrings reads a record that holds the lengths of many strings, and then their bytes.
func (m *mdReader) readStrings(rec *record) {
	count, offset := rec.op(0), rec.op(1)
	check(offset <= uint64(len(rec.blob)), "its metadata strings are malformed")
	lengths, all := bits{data: rec.blob, end: offset * 8}, string(rec.blob[offset:])
	lengths.need(count, 6)
	for range count {
		n := lengths.vbr(6)
		check(n <= uint64(len(all)), "its metadata strings are malformed")
		m.own, all = append(m.own, mdEntry{md: m.MDString(all[:n])}), all[n:]
	}
}

func (m *mdReader) applyUse(use *pendingNode) {
	switch use.code {
	case mdKind:
		m.addAttachKind(&use.record)
	case mdNamed:
		nodes := make([]ir.MD, len(use.ops))
		for i, id := range use.ops {
			nodes[i] = m.at(id)
		}
		m.module.Named = append(m.module.Named, ir.NamedMD{Name: use.name, Nodes: nodes})
	case mdGlobalAttachment:
		g := m.Global(m.values.at(use.op(0)))
		check(g != nil, "metadata is attached to something that is not a global")
		g.Attached = m.appendAttachments(g.Attached, use.from(1))
	}
}

func (r *reader) addAttachKind(rec *record) {
	if r.attachKinds == nil {
		const usual = 64
		r.attachKinds = make(map[uint64]string, usual)
	}
	r.attachKinds[rec.op(0)] = text(rec.from(1))
}

// appendAttachments decodes pairs of a kind and a node.
func (m *mdReader) appendAttachments(all ir.Attachments, pairs []uint64) ir.Attachments {
	for in := (operands{pairs}); in.more(); {
		all = append(all, ir.Attachment{Kind: m.attachKind(in.next()), Node: m.at(in.next())})
	}
	return all
}

// knownKind is a kind of attachment that has been looked up.
type knownKind struct {
	number  uint64
	kind    ir.AttachKind
	isKnown bool
}

func (m *mdReader) attachKind(number uint64) ir.AttachKind {
	known := &m.kinds[number%uint64(len(m.kinds))]
	if !known.isKnown || known.number != number {
		name, ok := m.attachKinds[number]
		if !ok {
			unknown("kind of attachment", number)
		}
		if known.kind, ok = m.AttachKind(name); !ok {
			unsupported("too many kinds of attached metadata")
		}
		known.number, known.isKnown = number, true
	}
	return known.kind
}

func (m *mdReader) entry(id uint64) *mdEntry {
	if id < uint64(len(m.metadata)) {
		return &m.metadata[id]
	}
	return pick(m.own, id-uint64(len(m.metadata)), "metadata node")
}

// at returns the metadata of an ID.
func (m *mdReader) at(id uint64) ir.MD {
	md := m.entry(id).md
	if md == ir.NoMD {
		unsupported("a function's value in metadata, outside debug information")
	}
	return md
}

// orNull returns the metadata of an ID plus one, or for 0 null.
func (m *mdReader) orNull(number uint64) ir.MD {
	if number == 0 {
		return ir.NoMD
	}
	return m.at(number - 1)
}

// startFields returns an empty slice with room for n fields, for [mdReader.endFields].
func (m *mdReader) startFields(n int) []ir.MDField {
	const chunk = 256
	if len(m.fields) < n {
		m.fields = make([]ir.MDField, max(n, chunk))
	}
	return m.fields[:0]
}

// endFields gives a node the fields that it has used.
func (m *mdReader) endFields(fields []ir.MDField) []ir.MDField {
	n := len(fields)
	m.fields = m.fields[n:]
	return fields[:n:n]
}

func (m *mdReader) buildNode(rec *record) ir.MDNode {
	switch rec.code {
	case mdTuple, mdDistinctTuple:
		return m.tuple(rec.ops, rec.code == mdDistinctTuple)
	case mdExpression:
		const version = 3 // since LLVM 5
		if rec.op(0)>>1 != version && len(rec.ops) > 1 {
			unsupported(oldDebugInfo)
		}
		fields := m.startFields(len(rec.ops))
		for _, n := range rec.from(1) {
			fields = append(fields, ir.MDField{IsInt: true, Int: n})
		}
		return ir.MDNode{Kind: ir.DIExpression, Distinct: rec.op(0)&1 != 0, Pos: m.module.Pos, Fields: m.endFields(fields)}
	}
	return m.debugNode(rec)
}

func (m *mdReader) tuple(numbers []uint64, distinct bool) ir.MDNode {
	fields := m.startFields(len(numbers))
	for _, number := range numbers {
		fields = append(fields, ir.MDField{Ref: m.orNull(number)})
	}
	return ir.MDNode{Kind: ir.MDTuple, Distinct: distinct, Pos: m.module.Pos, Fields: m.endFields(fields)}
}
