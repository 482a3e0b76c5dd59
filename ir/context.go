package ir

import "sync/atomic"

// Context interns the types, constants, attributes and metadata of one or more
// modules. Modules that share a Context are linked without copying anything.
type Context struct {
	types     interner[typeInfo]
	consts    interner[constant]
	attrSets  interner[attrSet]
	attrLists interner[[]AttrSet]
	metadata  interner[mdNode]

	pointers [8]atomic.Uint32 // the Type for each of the usual spaces, which then needs no lock
	exprOps  atomic.Uint64    // an OpSet

	attachKinds vocabulary
	syncScopes  vocabulary

	layout    dataLayout
	layoutSet bool
}

// NewContext returns an empty context whose data layout is that of 64-bit NVPTX.
func NewContext() *Context {
	c := &Context{layout: defaultLayout()}
	c.types.init(48)
	c.consts.init(32)
	c.attrSets.init(16)
	c.attrLists.init(16)
	c.metadata.init(32)
	c.attachKinds.known = attachKindNames[:]
	c.syncScopes.known = syncScopeNames[:]
	c.addFixedTypes()
	return c
}
