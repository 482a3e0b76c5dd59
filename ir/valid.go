package ir

// The methods here say whether a handle may be passed to the others, which assume it.

func (t *table[T]) holds(i uint32) bool { return i != 0 && uint(i) < uint(len(*t.entries.Load())) }

// HasType reports whether t is a type of this context.
func (c *Context) HasType(t Type) bool { return c.types.holds(uint32(t)) && c.Kind(t) != InvalidKind }

// HasConst reports whether v is a constant of this context. Its type and operands may not be.
func (c *Context) HasConst(v Value) bool {
	return v.IsConst() && (v&tagMask != tagTable || c.consts.holds(v.TableIndex())) && c.Op(v) != Removed
}

// HasMD reports whether md is defined metadata of this context.
func (c *Context) HasMD(md MD) bool { return c.metadata.holds(uint32(md)) && c.MDKind(md) != MDNone }

// HasAttrList reports whether l and its sets belong to this context.
func (c *Context) HasAttrList(l AttrList) bool {
	if !c.attrLists.holds(uint32(l)) {
		return l == 0
	}
	for _, s := range c.Slots(l) {
		if s != 0 && !c.attrSets.holds(uint32(s)) {
			return false
		}
	}
	return true
}

// HasSyncScope reports whether s has a name in this context.
func (c *Context) HasSyncScope(s SyncScope) bool {
	if int(s) < len(syncScopeNames) {
		return true
	}
	c.syncScopes.mu.Lock()
	defer c.syncScopes.mu.Unlock()
	return int(s) < len(syncScopeNames)+len(c.syncScopes.met)
}

// HasTargets reports whether a phi or branch was given the targets that [Func.Targets] returns.
func (f *Func) HasTargets(v Value) bool {
	in := &f.insts[v]
	return uint(in.targets+in.numTargets()) <= uint(len(f.targets))
}

// TableIndex returns a small, dense number for a constant, to index scratch arrays by. It is 0
// for a local value, and for zero, undef, poison and small integers, which have no operands.
func (v Value) TableIndex() uint32 {
	if v&tagMask != tagTable {
		return 0
	}
	return uint32(v &^ tagMask)
}
