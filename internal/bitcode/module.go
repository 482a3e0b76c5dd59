package bitcode

import (
	"strings"

	"github.com/llptx/llptx/ir"
)

// The codes of module records.
const (
	moduleVersion    = 1
	moduleTriple     = 2
	moduleLayout     = 3
	moduleAsm        = 4
	moduleSection    = 5
	moduleVariable   = 7
	moduleFunction   = 8
	moduleOldAlias   = 9
	moduleCollector  = 11
	moduleComdat     = 12
	moduleAlias      = 14
	moduleSourceName = 16
	moduleIFunc      = 18
)

// outline is the parts of a module block. Writers differ in how they order them, so they
// are gathered first, and then decoded each after those that it refers to.
type outline struct {
	records              cursor // the module's own block, for reading a global's record again
	blocks               [numBlockIDs][]span
	globals              []globalEntry
	numBodies            int
	sections, collectors []string
	comdats              []*ir.Comdat
}

// globalEntry is a row of the table of globals.
type globalEntry struct {
	recordAt    uint64
	name        stringRef
	addr        ir.Value // once it is declared
	body        int32    // which function block is its body, counted from 1
	isAppending bool
}

// stringRef is a part of the string table.
type stringRef struct{ start, end uint32 }

func (r *reader) textOf(s stringRef) string { return r.strtab[s.start:s.end] }

func (r *reader) readModule(block span) {
	r.readOutline(block)
	var groups map[uint64]attrGroup
	r.eachBlock(typesBlock, r.readTypes)
	r.eachBlock(attrGroupBlock, func(block *cursor) { groups = r.readAttrGroups(block) })
	r.eachBlock(attrListBlock, func(block *cursor) { r.readAttrLists(block, groups) })
	r.eachBlock(bundleTagsBlock, func(block *cursor) { r.bundleTags = readNames(block) })
	r.eachBlock(scopeNamesBlock, func(block *cursor) { r.scopeNames = readNames(block) })
	r.eachBlock(attachKindsBlock, func(block *cursor) {
		for rec := range block.records() {
			r.addAttachKind(rec)
		}
	})
	if !r.hasStrtab {
		r.eachBlock(symbolsBlock, r.readGlobalNames)
	}
	for id := range r.globals {
		if !r.isLazy || r.globals[id].isAppending {
			r.global(uint64(id))
		}
	}
	table := valueTable{reader: r, own: make([]ir.Value, len(r.globals))}
	r.eachBlock(constantsBlock, func(block *cursor) { r.readConstants(block, &table) })
	r.values = table.own
	nodes := mdReader{reader: r, values: &table}
	r.eachBlock(metadataBlock, nodes.read)
	r.metadata = nodes.own
	r.finishGlobals()
}

func (r *reader) readOutline(block span) {
	const bitsPerGlobal, mostReserved = 6 << 10, 4 << 10
	r.records = r.enter(block)
	r.globals = make([]globalEntry, 0, min((block.end-block.start)/bitsPerGlobal, mostReserved))
	for entry := r.records.next(); entry != endBlock; entry = r.records.next() {
		if entry == plainRecord {
			r.readModuleRecord(&r.records.record)
		} else if inner := r.records.subBlock(); inner.id == infoBlock {
			r.readInfo(inner)
		} else if inner.id == functionBlock && r.blocks[functionBlock] == nil {
			r.blocks[functionBlock] = append(make([]span, 0, r.numBodies), inner)
		} else if inner.id < numBlockIDs {
			r.blocks[inner.id] = append(r.blocks[inner.id], inner)
		}
	}
	check(r.numBodies == len(r.blocks[functionBlock]), "it does not have one body for each function that it defines")
}

// eachBlock reads the module's blocks of one kind.
func (r *reader) eachBlock(id blockID, read func(*cursor)) {
	for _, block := range r.blocks[id] {
		c := r.enter(block)
		read(&c)
	}
}

func (r *reader) readModuleRecord(rec *record) {
	m := r.module
	switch rec.code {
	case moduleVersion:
		const relativeIDs, withStrtab = 1, 2
		if version := rec.op(0); version > withStrtab {
			panic(fault{kind: tooNew})
		} else if r.hasStrtab = version == withStrtab; version < relativeIDs {
			unsupported("the format of LLVM 3.2")
		}
	case moduleTriple:
		m.Triple = text(rec.ops)
	case moduleLayout:
		m.DataLayout = text(rec.ops)
		if err := r.AdoptLayout(m.DataLayout); err != nil {
			unsupported("a layout that cannot be used (%v)", err)
		}
	case moduleSourceName:
		m.SourceName = text(rec.ops)
	case moduleAsm:
		if m.ModuleAsm = text(rec.ops); m.ModuleAsm != "" && !strings.HasSuffix(m.ModuleAsm, "\n") {
			m.ModuleAsm += "\n"
		}
	case moduleSection:
		r.sections = append(r.sections, text(rec.ops))
	case moduleCollector:
		r.collectors = append(r.collectors, text(rec.ops))
	case moduleComdat:
		r.comdats = append(r.comdats, r.readComdat(rec))
	case moduleVariable, moduleFunction, moduleAlias:
		r.noteGlobal(*rec)
	case moduleOldAlias:
		unsupported("an alias in the form of LLVM 3.7")
	case moduleIFunc:
		unsupported("an ifunc")
	}
}

// noteGlobal takes from a global's record what is needed before the global is declared.
func (r *reader) noteGlobal(rec record) {
	entry := globalEntry{recordAt: r.records.recordAt}
	if r.hasStrtab {
		entry.name, rec.ops = r.refAt(&rec, 0), rec.from(2)
	}
	entry.isAppending = linkageOf(&rec) == ir.Appending
	if rec.code == moduleFunction && rec.op(functionIsDeclared) == 0 {
		r.numBodies++
		entry.body = int32(r.numBodies)
	}
	r.globals = append(r.globals, entry)
}

// refAt returns the part of the string table whose offset and size are operands i and i+1.
func (r *reader) refAt(rec *record, i int) stringRef {
	offset, size, limit := rec.op(i), rec.op(i+1), uint64(len(r.strtab))
	check(offset <= limit && size <= limit-offset, "its table of names is missing or cut short")
	return stringRef{uint32(offset), uint32(offset + size)}
}

func (r *reader) readComdat(rec *record) *ir.Comdat {
	selections := [...]string{"any", "exactmatch", "largest", "nodeduplicate", "samesize"}
	in, comdat := operands{rec.ops}, new(ir.Comdat)
	if r.hasStrtab {
		comdat.Name, in.rest = r.textOf(r.refAt(rec, 0)), rec.from(2)
	}
	comdat.Selection = *pick(selections[:], in.next()-1, "kind of comdat")
	if !r.hasStrtab {
		comdat.Name = in.counted()
	}
	return comdat
}

func readNames(block *cursor) (names []string) {
	for rec := range block.records() {
		names = append(names, text(rec.ops))
	}
	return names
}

// The codes of a symbol table's records.
const (
	symbolValue    = 1
	symbolBlock    = 2
	symbolFunction = 3
)

// readGlobalNames reads the symbol table that names the globals before LLVM 5, into the string table.
func (r *reader) readGlobalNames(block *cursor) {
	var names strings.Builder
	names.Grow(len(r.strtab) + int(block.end-block.pos)/8)
	names.WriteString(r.strtab)
	for rec := range block.records() {
		first, start := 1, names.Len()
		if rec.code == symbolFunction {
			first++ // after the offset of its body
		} else if rec.code != symbolValue {
			continue
		}
		for _, op := range rec.from(first) {
			names.WriteByte(byte(op))
		}
		pick(r.globals, rec.op(0), "global").name = stringRef{uint32(start), uint32(names.Len())}
	}
	r.strtab = names.String()
}
