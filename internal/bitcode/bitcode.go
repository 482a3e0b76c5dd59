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
	"fmt"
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
	outline
	module    *ir.Module
	file      *diag.File
	diags     *diag.List
	keepNames bool
	asWritten bool
	isLazy    bool // it belongs to a [Library]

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

// Options adjusts [Read].
type Options struct {
	// KeepNames keeps the names of local values and blocks, which only printing needs.
	KeepNames bool
	// AsWritten refuses exception handling, which cannot be printed back.
	AsWritten bool
}

// Read decodes all of a file but its function bodies, which [ir.Global.Load] decodes.
// It returns nil after reporting an error.
func Read(c *ir.Context, file *diag.File, diags *diag.List, opts Options) *ir.Module {
	r := &reader{Context: c, file: file, diags: diags, keepNames: opts.KeepNames, asWritten: opts.AsWritten}
	if !r.read(nil) {
		return nil
	}
	r.module.RemoveGlobals(func(g *ir.Global) bool { return debugRecordKind(g) >= 0 })
	return r.module
}

func (r *reader) read(index *Index) (ok bool) {
	r.file.Binary = true
	r.module = r.NewModule()
	r.module.Pos = r.file.Pos(0)
	defer func() { r.report(recover(), r.module.Pos, "") }()
	if !index.recall(&r.outline) {
		r.outline.read(r.file.Data)
		index.remember(&r.outline)
	}
	r.readModule()
	return true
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
