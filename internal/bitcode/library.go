package bitcode

import (
	"slices"
	"sync/atomic"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/ir"
)

// Library is a module of which little may be needed. A global is added to it only once it
// is looked up, or named by something that has been decoded; appending variables are there
// from the start. Its bodies must be loaded one at a time.
type Library struct {
	Module   *ir.Module
	reader   *reader
	ids      map[string]uint32 // made once searching has cost more than making it
	searches int
}

// Index remembers the outline of one file, for reading it again into other contexts. The zero
// value is ready, and may be used concurrently; nil remembers nothing.
type Index struct{ outline atomic.Pointer[outline] }

func (x *Index) remember(o *outline) {
	if x != nil {
		x.outline.Store(new(o.clone()))
	}
}

func (x *Index) recall(o *outline) bool {
	if x == nil || x.outline.Load() == nil {
		return false
	}
	*o = x.outline.Load().clone()
	return true
}

// clone copies what a reader changes.
func (o outline) clone() outline {
	o.globals, o.comdats, o.records.ops = slices.Clone(o.globals), slices.Clone(o.comdats), nil
	return o
}

// ReadLibrary is [Read] for a library.
func ReadLibrary(c *ir.Context, file *diag.File, index *Index, diags *diag.List, keepNames bool) *Library {
	r := &reader{Context: c, file: file, diags: diags, keepNames: keepNames, isLazy: true}
	if !r.read(index) {
		return nil
	}
	r.fresh = nil
	return &Library{Module: r.module, reader: r}
}

// Declare adds the global of a name to the module, if the library has one.
func (l *Library) Declare(name string) {
	r := l.reader
	defer func() { r.report(recover(), r.module.Pos, "") }()
	if id, ok := l.find(name); ok {
		r.global(uint64(id))
		r.finishGlobals()
	}
}

func (l *Library) find(name string) (id uint32, ok bool) {
	const mostSearches = 32
	globals := l.reader.globals
	if l.searches++; l.searches <= mostSearches {
		i := slices.IndexFunc(globals, func(e globalEntry) bool { return l.reader.textOf(e.name) == name })
		return uint32(i), i >= 0
	}
	if l.ids == nil {
		l.ids = make(map[string]uint32, len(globals))
		for i := range slices.Backward(globals) {
			l.ids[l.reader.textOf(globals[i].name)] = uint32(i)
		}
	}
	id, ok = l.ids[name]
	return id, ok
}

// Added returns the globals that have been added since the library was read, or since the last call.
func (l *Library) Added() []*ir.Global {
	added := l.reader.fresh
	l.reader.fresh = nil
	return added
}
