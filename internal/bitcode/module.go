package bitcode

import (
	"strings"

	"github.com/llptx/llptx/diag"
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
	blocks               [numBlockIDs][]cursor
	globals              []globalRecord
	sections, collectors []string
	comdats              []*ir.Comdat
	kept                 archive
}

type globalRecord struct {
	record
	pos  diag.Pos
	name string
}

func (r *reader) readModule(block *cursor) {
	o := new(outline)
	for entry := block.next(); entry != endBlock; entry = block.next() {
		if entry == plainRecord {
			r.readModuleRecord(o, block)
		} else if id, inner := block.subBlock(&r.shared); id == infoBlock {
			inner.readInfo(&r.shared)
		} else if id < numBlockIDs {
			o.blocks[id] = append(o.blocks[id], inner)
		}
	}
	each := func(id blockID, read func(*cursor)) {
		for i := range o.blocks[id] {
			read(&o.blocks[id][i])
		}
	}
	var groups map[uint64]attrGroup
	each(typesBlock, r.readTypes)
	each(attrGroupBlock, func(block *cursor) { groups = r.readAttrGroups(block) })
	each(attrListBlock, func(block *cursor) { r.readAttrLists(block, groups) })
	each(bundleTagsBlock, func(block *cursor) { r.bundleTags = readNames(block) })
	each(scopeNamesBlock, func(block *cursor) { r.scopeNames = readNames(block) })
	each(attachKindsBlock, func(block *cursor) {
		for rec := range block.records() {
			r.addAttachKind(rec)
		}
	})
	if !r.hasStrtab {
		each(symbolsBlock, o.readGlobalNames)
	}
	table := valueTable{own: r.declareGlobals(o)}
	each(constantsBlock, func(block *cursor) { r.readConstants(block, &table) })
	r.values = table.own
	r.defineGlobals(o)
	nodes := mdReader{reader: r, values: &table}
	each(metadataBlock, nodes.read)
	r.metadata = nodes.own
	r.module.RemoveGlobals(func(g *ir.Global) bool { return debugRecordKind(g) >= 0 })
}

func (r *reader) readModuleRecord(o *outline, block *cursor) {
	m, rec := r.module, &block.record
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
		o.sections = append(o.sections, text(rec.ops))
	case moduleCollector:
		o.collectors = append(o.collectors, text(rec.ops))
	case moduleComdat:
		o.comdats = append(o.comdats, r.readComdat(rec))
	case moduleVariable, moduleFunction, moduleAlias:
		g := globalRecord{record: o.kept.keep(rec), pos: r.file.Pos(int(min(block.pos, block.end) / 8))}
		if r.hasStrtab {
			g.name, g.ops = r.nameAt(rec, 0), g.from(2)
		}
		o.globals = append(o.globals, g)
	case moduleOldAlias:
		unsupported("an alias in the form of LLVM 3.7")
	case moduleIFunc:
		unsupported("an ifunc")
	}
}

// nameAt returns the part of the string table whose offset and size are operands i and i+1.
func (r *reader) nameAt(rec *record, i int) string {
	offset, size, limit := rec.op(i), rec.op(i+1), uint64(len(r.strtab))
	check(offset <= limit && size <= limit-offset, "its table of names is missing or cut short")
	return r.strtab[offset : offset+size]
}

func (r *reader) readComdat(rec *record) *ir.Comdat {
	selections := [...]string{"any", "exactmatch", "largest", "nodeduplicate", "samesize"}
	in, comdat := operands{rec.ops}, new(ir.Comdat)
	if r.hasStrtab {
		comdat.Name, in.rest = r.nameAt(rec, 0), rec.from(2)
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

// readGlobalNames reads the symbol table that names the globals before LLVM 5.
func (o *outline) readGlobalNames(block *cursor) {
	for rec := range block.records() {
		switch rec.code {
		case symbolValue:
			pick(o.globals, rec.op(0), "global").name = text(rec.from(1))
		case symbolFunction: // with the offset of its body
			pick(o.globals, rec.op(0), "global").name = text(rec.from(2))
		}
	}
}
