package bitcode

import (
	"bytes"
	"encoding/binary"
	"strconv"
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

// outline is where the parts of a file are, and those that need no [ir.Context]. Writers differ
// in how they order the parts, so they are gathered before any is decoded.
type outline struct {
	stream
	producer, triple, layout, sourceName, asm string
	hasStrtab                                 bool
	strtab                                    string

	records              cursor // the module's own block, for reading a global's record again
	blocks               [numBlockIDs][]span
	globals              []globalEntry
	numBodies            int
	sections, collectors []string
	comdats              []ir.Comdat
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

func (o *outline) textOf(s stringRef) string { return o.strtab[s.start:s.end] }

// unwrap returns the stream inside a wrapper header, or data itself if it has none.
func unwrap(data []byte) []byte {
	if !bytes.HasPrefix(data, []byte(wrapperMagic)) {
		return data
	}
	const headerSize = 20
	check(len(data) >= headerSize, "its wrapper header is cut short")
	offset, size := uint64(binary.LittleEndian.Uint32(data[8:])), uint64(binary.LittleEndian.Uint32(data[12:]))
	check(offset+size <= uint64(len(data)), "it is shorter than its wrapper header says")
	return data[offset : offset+size]
}

// read reads the top-level blocks. The module comes last, since its names follow it.
func (o *outline) read(file []byte) {
	o.data = unwrap(file)
	check(bytes.HasPrefix(o.data, []byte(magic)), "it does not start with the magic number")
	const leastBlock = 12 * 8 // what is shorter is padding
	top := o.enter(span{start: uint64(len(magic)) * 8, end: uint64(len(o.data)) * 8, id: numBlockIDs, idWidth: 2})
	var module *span
	for top.pos+leastBlock <= top.end {
		id := top.fixed(top.idWidth)
		if id == endBlock && module != nil {
			break // padded with zeros
		}
		check(id == enterBlock, "it has a record outside any block")
		block := top.subBlock()
		switch inner := o.enter(block); {
		case block.id == identificationBlock:
			o.readIdentification(&inner)
		case block.id == moduleBlock && module != nil:
			unsupported("a file of several modules")
		case block.id == moduleBlock:
			module = &block
		case block.id == strtabBlock:
			for rec := range inner.records() {
				o.strtab = string(rec.blob)
			}
		}
	}
	check(module != nil, "it holds no module")
	o.readModuleBlock(*module)
}

func (o *outline) readIdentification(block *cursor) {
	const producerCode, epochCode, longestProducer = 1, 2, 80
	for rec := range block.records() {
		switch rec.code {
		case producerCode:
			o.producer = text(rec.ops[:min(len(rec.ops), longestProducer)])
			if version, ok := strings.CutPrefix(o.producer, "LLVM"); ok {
				major, _, _ := strings.Cut(version, ".")
				if n, _ := strconv.Atoi(major); n > newestLLVM {
					panic(fault{kind: tooNew})
				}
			}
		case epochCode:
			if rec.op(0) != 0 {
				panic(fault{kind: tooNew})
			}
		}
	}
}

func (o *outline) readModuleBlock(block span) {
	const bitsPerGlobal, mostReserved = 6 << 10, 4 << 10
	o.records = o.enter(block)
	o.globals = make([]globalEntry, 0, min((block.end-block.start)/bitsPerGlobal, mostReserved))
	for entry := o.records.next(); entry != endBlock; entry = o.records.next() {
		if entry == plainRecord {
			o.readModuleRecord(&o.records.record)
		} else if inner := o.records.subBlock(); inner.id == infoBlock {
			o.readInfo(inner)
		} else if inner.id == functionBlock && o.blocks[functionBlock] == nil {
			o.blocks[functionBlock] = append(make([]span, 0, o.numBodies), inner)
		} else if inner.id < numBlockIDs {
			o.blocks[inner.id] = append(o.blocks[inner.id], inner)
		}
	}
	check(o.numBodies == len(o.blocks[functionBlock]), "it does not have one body for each function that it defines")
	if !o.hasStrtab {
		o.eachBlock(symbolsBlock, o.readGlobalNames)
	}
}

// eachBlock reads the module's blocks of one kind.
func (o *outline) eachBlock(id blockID, read func(*cursor)) {
	for _, block := range o.blocks[id] {
		c := o.enter(block)
		read(&c)
	}
}

func (o *outline) readModuleRecord(rec *record) {
	switch rec.code {
	case moduleVersion:
		const relativeIDs, withStrtab = 1, 2
		if version := rec.op(0); version > withStrtab {
			panic(fault{kind: tooNew})
		} else if o.hasStrtab = version == withStrtab; version < relativeIDs {
			unsupported("the format of LLVM 3.2")
		}
	case moduleTriple:
		o.triple = text(rec.ops)
	case moduleLayout:
		o.layout = text(rec.ops)
	case moduleSourceName:
		o.sourceName = text(rec.ops)
	case moduleAsm:
		if o.asm = text(rec.ops); o.asm != "" && !strings.HasSuffix(o.asm, "\n") {
			o.asm += "\n"
		}
	case moduleSection:
		o.sections = append(o.sections, text(rec.ops))
	case moduleCollector:
		o.collectors = append(o.collectors, text(rec.ops))
	case moduleComdat:
		o.comdats = append(o.comdats, o.readComdat(rec))
	case moduleVariable, moduleFunction, moduleAlias:
		o.noteGlobal(*rec)
	case moduleOldAlias:
		unsupported("an alias in the form of LLVM 3.7")
	case moduleIFunc:
		unsupported("an ifunc")
	}
}

// noteGlobal takes from a global's record what is needed before the global is declared.
func (o *outline) noteGlobal(rec record) {
	entry := globalEntry{recordAt: o.records.recordAt}
	if o.hasStrtab {
		entry.name, rec.ops = o.refAt(&rec, 0), rec.from(2)
	}
	entry.isAppending = linkageOf(&rec) == ir.Appending
	if rec.code == moduleFunction && rec.op(functionIsDeclared) == 0 {
		o.numBodies++
		entry.body = int32(o.numBodies)
	}
	o.globals = append(o.globals, entry)
}

// refAt returns the part of the string table whose offset and size are operands i and i+1.
func (o *outline) refAt(rec *record, i int) stringRef {
	offset, size, limit := rec.op(i), rec.op(i+1), uint64(len(o.strtab))
	check(offset <= limit && size <= limit-offset, "its table of names is missing or cut short")
	return stringRef{uint32(offset), uint32(offset + size)}
}

func (o *outline) readComdat(rec *record) (comdat ir.Comdat) {
	selections := [...]string{"any", "exactmatch", "largest", "nodeduplicate", "samesize"}
	in := operands{rec.ops}
	if o.hasStrtab {
		comdat.Name, in.rest = o.textOf(o.refAt(rec, 0)), rec.from(2)
	}
	comdat.Selection = *pick(selections[:], in.next()-1, "kind of comdat")
	if !o.hasStrtab {
		comdat.Name = in.counted()
	}
	return comdat
}

// The codes of a symbol table's records.
const (
	symbolValue    = 1
	symbolBlock    = 2
	symbolFunction = 3
)

// readGlobalNames reads the symbol table that names the globals before LLVM 5, into the string table.
func (o *outline) readGlobalNames(block *cursor) {
	var names strings.Builder
	names.Grow(len(o.strtab) + int(block.end-block.pos)/8)
	names.WriteString(o.strtab)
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
		pick(o.globals, rec.op(0), "global").name = stringRef{uint32(start), uint32(names.Len())}
	}
	o.strtab = names.String()
}
