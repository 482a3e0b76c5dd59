// Package bitcode reads LLVM's binary form of IR, as written by LLVM 3.8 to 22 and by Zig.
//
// Reading a module decodes its types, globals and metadata, and only notes where each
// function's body is. Bodies are decoded on demand, and may be decoded concurrently.
// A [Library] puts off its types and globals as well.
// Typed pointers become opaque, old attributes take their present form, and calls to
// llvm.dbg.* become debug records; the rest of upgrading is package upgrade's.
package bitcode

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/ir"
)

const (
	magic        = "BC\xc0\xde"
	wrapperMagic = "\xde\xc0\x17\x0b"

	newestLLVM = 22
)

// Is reports whether data starts as bitcode does.
func Is(data []byte) bool {
	return bytes.HasPrefix(data, []byte(magic)) || bytes.HasPrefix(data, []byte(wrapperMagic))
}

// reader holds what a module's bodies are decoded against. Unless it is lazy, it does not
// change after [Read].
type reader struct {
	*ir.Context
	stream
	outline
	module    *ir.Module
	file      *diag.File
	diags     *diag.List
	keepNames bool
	isLazy    bool // it belongs to a [Library]

	producer  string
	hasStrtab bool
	strtab    string

	types       []typeEntry
	attrLists   []attrList
	values      []ir.Value     // a gap for each global, then the constants
	unfinished  []*globalEntry // the globals that are declared and still lack their properties
	fresh       []*ir.Global   // for [Library.Added]
	metadata    []mdEntry
	attachKinds map[uint64]string
	bundleTags  []string
	scopeNames  []string

	decoders sync.Pool // of *decoder
}

// Read decodes all of a file but its function bodies, which [ir.Global.Load] decodes.
// It returns nil after reporting an error.
func Read(c *ir.Context, file *diag.File, diags *diag.List, keepNames bool) *ir.Module {
	r := &reader{Context: c, file: file, diags: diags, keepNames: keepNames}
	if !r.read() {
		return nil
	}
	r.module.RemoveGlobals(func(g *ir.Global) bool { return debugRecordKind(g) >= 0 })
	return r.module
}

func (r *reader) read() (ok bool) {
	r.file.Binary = true
	r.module = r.NewModule()
	r.module.Pos, r.module.SourceName = r.file.Pos(0), r.file.Name
	defer func() { r.report(recover(), r.module.Pos, "") }()
	r.stream.data = unwrap(r.file.Data)
	r.readFile()
	return true
}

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

// readFile reads the top-level blocks. The module comes last, since its names follow it.
func (r *reader) readFile() {
	check(bytes.HasPrefix(r.stream.data, []byte(magic)), "it does not start with the magic number")
	const leastBlock = 12 * 8 // what is shorter is padding
	top := r.enter(span{start: uint64(len(magic)) * 8, end: uint64(len(r.stream.data)) * 8, id: numBlockIDs, idWidth: 2})
	var module *span
	for top.pos+leastBlock <= top.end {
		id := top.fixed(top.idWidth)
		if id == endBlock && module != nil {
			break // padded with zeros
		}
		check(id == enterBlock, "it has a record outside any block")
		block := top.subBlock()
		switch inner := r.enter(block); {
		case block.id == identificationBlock:
			r.readIdentification(&inner)
		case block.id == moduleBlock && module != nil:
			unsupported("a file of several modules")
		case block.id == moduleBlock:
			module = &block
		case block.id == strtabBlock:
			for rec := range inner.records() {
				r.strtab = string(rec.blob)
			}
		}
	}
	check(module != nil, "it holds no module")
	r.readModule(*module)
}

func (r *reader) readIdentification(block *cursor) {
	const producerCode, epochCode, longestProducer = 1, 2, 80
	for rec := range block.records() {
		switch rec.code {
		case producerCode:
			r.producer = text(rec.ops[:min(len(rec.ops), longestProducer)])
			if version, ok := strings.CutPrefix(r.producer, "LLVM"); ok {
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

// fault is why a file cannot be read. Decoding stops by panicking with one, which keeps
// error checks out of the inner loops; [reader.report] turns it into a diagnostic.
type fault struct {
	kind   faultKind
	detail string
}

type faultKind uint8

const (
	damaged faultKind = iota
	notSupported
	tooNew
)

// check stops decoding a damaged file unless ok holds.
func check(ok bool, detail string) {
	if !ok {
		panic(fault{damaged, detail})
	}
}

// unknown stops decoding at a number that means nothing to this reader.
func unknown(what string, code uint64) {
	panic(fault{damaged, fmt.Sprintf("it has an unknown %s, number %d", what, code)})
}

// unsupported stops decoding at a valid construct that has no place on a GPU.
func unsupported(format string, args ...any) {
	panic(fault{notSupported, fmt.Sprintf(format, args...)})
}

// report takes what recover returned, and reports it if it is a fault.
func (r *reader) report(cause any, pos diag.Pos, function string) {
	f, ok := cause.(fault)
	if !ok {
		if cause != nil {
			panic(cause)
		}
		return
	}
	subject := "the bitcode"
	if r.producer != "" {
		subject += " from " + r.producer
	}
	switch f.kind {
	case damaged:
		r.diags.Errorf(pos, "%s is damaged: %s", subject, f.detail).In(function).
			Help("write the file again, or pass the module as text")
	case notSupported:
		r.diags.Errorf(pos, "%s has %s, which is not supported", subject, f.detail).In(function)
	case tooNew:
		r.diags.Errorf(pos, "%s is newer than LLVM %d, the newest that can be read", subject, newestLLVM).
			Help("write it with an older LLVM, or pass the module as text")
	}
}
