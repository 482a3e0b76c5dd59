package ir

import "iter"

// useLists threads a doubly linked list through the slots that hold each key: the operands
// that are one value, or the branch targets that are one block. Reading a function and
// emitting it need none, so they are built by the first query and kept right from then on.
type useLists struct {
	heads []link // by key
	slots []use  // parallel to Func.operands or Func.targets
}

// link is a slot's index plus one, or 0 at the end of a list.
type link uint32

type use struct {
	prev, next link
	user       Value
}

func (l *useLists) growHeads(n int) {
	for len(l.heads) < n {
		l.heads = append(l.heads, 0)
	}
}

// growSlots adds slots whose content is arbitrary until they are linked.
func (l *useLists) growSlots(n int) {
	if n > cap(l.slots) {
		l.slots = withRoom(l.slots, n-len(l.slots))
	}
	l.slots = l.slots[:n]
}

func (l *useLists) link(slot, key uint32, user Value) {
	head := l.heads[key]
	l.slots[slot] = use{next: head, user: user}
	if head != 0 {
		l.slots[head-1].prev = link(slot + 1)
	}
	l.heads[key] = link(slot + 1)
}

func (l *useLists) unlink(slot, key uint32) {
	u := l.slots[slot]
	if u.prev == 0 {
		l.heads[key] = u.next
	} else {
		l.slots[u.prev-1].next = u.next
	}
	if u.next != 0 {
		l.slots[u.next-1].prev = u.prev
	}
}

// only returns the user of a list that has exactly one slot, and otherwise NoValue.
func (l *useLists) only(key uint32) Value {
	if head := l.heads[key]; head != 0 && l.slots[head-1].next == 0 {
		return l.slots[head-1].user
	}
	return NoValue
}

// all yields each slot of a list with its user. The loop's body may unlink that slot.
func (l *useLists) all(key uint32) iter.Seq2[uint32, Value] {
	return func(yield func(uint32, Value) bool) {
		for at := l.heads[key]; at != 0; {
			u := l.slots[at-1]
			if !yield(uint32(at-1), u.user) {
				return
			}
			at = u.next
		}
	}
}

func (f *Func) track() {
	if !f.tracking {
		f.buildUseLists()
	}
}

func (f *Func) buildUseLists() {
	f.tracking = true
	f.uses = useLists{zeroed(f.uses.heads, len(f.insts), cap(f.insts)), zeroed(f.uses.slots, len(f.operands), cap(f.operands))}
	f.edges = useLists{zeroed(f.edges.heads, f.NumBlocks(), cap(f.blocks)), zeroed(f.edges.slots, len(f.targets), cap(f.targets))}
	for v := len(f.insts) - 1; v > f.numParams; v-- { // backwards, so that lists run forwards
		if f.insts[v].numArgs > 0 {
			f.linkArgs(Value(v))
		}
		if f.insts[v].Op.IsTerminator() {
			f.linkTargets(Value(v))
		}
	}
}

// zeroed returns n zero elements with room for some in all, in the memory of s if that will do.
func zeroed[T any](s []T, n, room int) []T {
	if room = max(n, room); cap(s) < room {
		return make([]T, n, room)
	}
	clear(s[:n])
	return s[:n]
}

// ForgetUses drops the use lists, which makes edits cheaper until the next query rebuilds them.
func (f *Func) ForgetUses() { f.tracking, f.uses, f.edges = false, useLists{}, useLists{} }

func (f *Func) linkArgs(v Value) {
	f.uses.growSlots(len(f.operands))
	in, lists := &f.insts[v], f.uses
	for i, arg := range f.operands[in.args:][:in.numArgs] {
		if arg.IsLocal() {
			lists.link(in.args+uint32(i), uint32(arg), v)
		}
	}
}

func (f *Func) unlinkArgs(v Value) {
	in := &f.insts[v]
	for slot := in.args; slot < in.args+in.numArgs; slot++ {
		if arg := f.operands[slot]; arg.IsLocal() {
			f.uses.unlink(slot, uint32(arg))
		}
	}
}

func (f *Func) linkTargets(v Value) {
	if in := &f.insts[v]; in.Op.IsTerminator() {
		f.edges.growSlots(len(f.targets))
		for i, b := range f.Targets(v) {
			f.edges.link(in.targets+uint32(i), uint32(b), v)
		}
	}
}

func (f *Func) unlinkTargets(v Value) {
	if in := &f.insts[v]; in.Op.IsTerminator() {
		for i, b := range f.Targets(v) {
			f.edges.unlink(in.targets+uint32(i), uint32(b))
		}
	}
}

// HasUses reports whether a local value is an operand of anything. Debug records do not count.
func (f *Func) HasUses(v Value) bool {
	f.track()
	return f.uses.heads[v] != 0
}

// OnlyUser returns the user of a local value that is used exactly once, and otherwise NoValue.
func (f *Func) OnlyUser(v Value) Value {
	if !v.IsLocal() {
		return NoValue
	}
	f.track()
	return f.uses.only(uint32(v))
}

// HasOneUse reports whether v is a local value that is used exactly once.
func (f *Func) HasOneUse(v Value) bool { return f.OnlyUser(v) != NoValue }

// Uses yields each user of a local value with the index of the operand. The loop's body
// may change that operand, or remove the user if it has no other use of v.
func (f *Func) Uses(v Value) iter.Seq2[Value, int] {
	return func(yield func(Value, int) bool) {
		f.track()
		for slot, user := range f.uses.all(uint32(v)) {
			if !yield(user, int(slot-f.insts[user].args)) {
				return
			}
		}
	}
}

// ReplaceUses makes all users of a local value, and its debug records, use another value.
func (f *Func) ReplaceUses(old, with Value) {
	if old == with {
		return
	}
	f.track()
	for slot, user := range f.uses.all(uint32(old)) {
		f.operands[slot] = with
		if with.IsLocal() {
			f.uses.link(slot, uint32(with), user)
		}
	}
	f.uses.heads[old] = 0
	f.ForwardRecords(old, with)
}

// Edges yields each branch to b: the terminator, and which of its targets is b. The loop's
// body may change that target.
func (f *Func) Edges(b Block) iter.Seq2[Value, int] {
	return func(yield func(Value, int) bool) {
		f.track()
		for slot, branch := range f.edges.all(uint32(b)) {
			if !yield(branch, int(slot-f.insts[branch].targets)) {
				return
			}
		}
	}
}

// Preds yields the predecessors of b, once for each edge.
func (f *Func) Preds(b Block) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		f.track()
		for _, branch := range f.edges.all(uint32(b)) {
			if !yield(f.insts[branch].block) {
				return
			}
		}
	}
}

// HasPreds reports whether anything branches to b.
func (f *Func) HasPreds(b Block) bool {
	f.track()
	return f.edges.heads[b] != 0
}

// OnlyPred returns the predecessor of a block that has exactly one edge to it, and otherwise NoBlock.
func (f *Func) OnlyPred(b Block) Block {
	f.track()
	return f.insts[f.edges.only(uint32(b))].block
}
