package bitcode

import (
	"cmp"

	"github.com/llptx/llptx/ir"
)

// readModule decodes the parts that the outline has found, each after those that it refers to.
func (r *reader) readModule() {
	m := r.module
	m.Triple, m.DataLayout, m.SourceName, m.ModuleAsm = r.triple, r.layout, cmp.Or(r.sourceName, r.file.Name), r.asm
	if err := r.AdoptLayout(r.layout); err != nil {
		unsupported("a layout that cannot be used (%v)", err)
	}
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

func readNames(block *cursor) (names []string) {
	for rec := range block.records() {
		names = append(names, text(rec.ops))
	}
	return names
}
