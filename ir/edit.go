package ir

// New makes an instruction that is in no block until [Func.Append] or [Func.InsertBefore].
// An operand may be NoValue until [Func.SetArg]. Phis and branches come from [Func.NewBranching].
func (f *Func) New(in Inst, args ...Value) Value {
	v, operands := f.add(&in, len(args))
	for i, arg := range args { //nolint:staticcheck // there are too few for copy to pay
		operands[i] = arg
	}
	if f.tracking {
		f.linkArgs(v)
	}
	return v
}

// add makes an instruction whose operands are for the caller to fill in and link.
func (f *Func) add(in *Inst, numArgs int) (v Value, operands []Value) {
	v, start := Value(len(f.insts)), len(f.operands)
	if len(f.insts) == cap(f.insts) || start+numArgs > cap(f.operands) {
		f.makeRoom(numArgs)
	}
	f.insts, f.operands = f.insts[:v+1], f.operands[:start+numArgs]
	made := &f.insts[v]
	made.Inst = *in
	made.args, made.numArgs, made.capArgs = uint32(start), uint32(numArgs), uint32(numArgs)
	made.targets, made.attached, made.block, made.prev, made.next = 0, 0, NoBlock, NoValue, NoValue
	if f.tracking {
		f.uses.heads = append(f.uses.heads, 0)
	}
	return v, f.operands[start:]
}

// makeRoom doubles what is full: append adds only a quarter to a large array, and so would
// copy a growing function five times over.
func (f *Func) makeRoom(operands int) {
	if len(f.insts) == cap(f.insts) {
		f.insts = withRoom(f.insts, len(f.insts))
		if f.tracking {
			f.uses.heads = withRoom(f.uses.heads, cap(f.insts)-len(f.uses.heads))
		}
	}
	if len(f.operands)+operands > cap(f.operands) {
		f.operands = withRoom(f.operands, len(f.operands)+operands)
		if f.tracking {
			f.uses.slots = withRoom(f.uses.slots, cap(f.operands)-len(f.uses.slots))
		}
	}
}

// NewBranching is [Func.New] for a phi, br or switch, with as many targets as its Op calls for.
func (f *Func) NewBranching(in Inst, args []Value, targets []Block) Value {
	v := f.New(in, args...)
	f.insts[v].targets = uint32(len(f.targets))
	f.targets = append(f.targets, targets...)
	if f.tracking {
		f.linkTargets(v)
	}
	return v
}

// Append puts or moves v to the end of b.
func (f *Func) Append(b Block, v Value) {
	f.detach(v)
	f.insert(v, b, f.blocks[b].last, NoValue)
}

// InsertBefore puts or moves v just before another instruction.
func (f *Func) InsertBefore(at, v Value) {
	if at != v {
		f.detach(v)
		f.insert(v, f.insts[at].block, f.insts[at].prev, at)
	}
}

// InsertAfter puts or moves v just after another instruction.
func (f *Func) InsertAfter(at, v Value) {
	if at != v {
		f.detach(v)
		f.insert(v, f.insts[at].block, at, f.insts[at].next)
	}
}

// insert puts v, which is in no block, between two neighbours.
func (f *Func) insert(v Value, b Block, prev, next Value) {
	in := &f.insts[v]
	in.block, in.prev, in.next = b, prev, next
	f.chain(b, prev, v)
	f.chain(b, v, next)
}

// chain makes two instructions of b neighbours. NoValue stands for an end of the block.
func (f *Func) chain(b Block, prev, next Value) {
	if prev == NoValue {
		f.blocks[b].first = next
	} else {
		f.insts[prev].next = next
	}
	if next == NoValue {
		f.blocks[b].last = prev
	} else {
		f.insts[next].prev = prev
	}
}

// detach takes v out of its block. It keeps its links, which iterators follow.
func (f *Func) detach(v Value) {
	if f.insts[v].block != NoBlock { // a new instruction is spared the call
		f.unchain(v)
	}
}

func (f *Func) unchain(v Value) {
	in := &f.insts[v]
	if f.records != nil {
		f.passRecordsOn(v)
	}
	f.chain(in.block, in.prev, in.next)
	in.block = NoBlock
}

// Remove deletes an instruction. Any uses left are the caller's to remove as well.
func (f *Func) Remove(v Value) {
	f.detach(v)
	if f.tracking {
		f.unlinkArgs(v)
		f.unlinkTargets(v)
	}
	f.insts[v].Op, f.insts[v].numArgs = Removed, 0
}

// Replace makes the users of an instruction use another value, and removes it.
func (f *Func) Replace(old, with Value) {
	f.ReplaceUses(old, with)
	f.Remove(old)
}

// SetArg changes operand i of an instruction.
func (f *Func) SetArg(v Value, i int, arg Value) {
	slot := f.insts[v].args + uint32(i)
	if f.tracking {
		if old := f.operands[slot]; old.IsLocal() {
			f.uses.unlink(slot, uint32(old))
		}
		if arg.IsLocal() {
			f.uses.link(slot, uint32(arg), v)
		}
	}
	f.operands[slot] = arg
}

// SetTarget changes successor i of a terminator, or incoming block i of a phi.
func (f *Func) SetTarget(v Value, i int, b Block) {
	slot := f.insts[v].targets + uint32(i)
	if f.tracking && f.insts[v].Op != Phi {
		f.edges.unlink(slot, uint32(f.targets[slot]))
		f.edges.link(slot, uint32(b), v)
	}
	f.targets[slot] = b
}

// Rewrite turns v into another instruction, without targets, that has the same users, place
// and source position. Its attachments go.
func (f *Func) Rewrite(v Value, in Inst, args ...Value) {
	if f.tracking {
		f.unlinkArgs(v)
		f.unlinkTargets(v)
	}
	old := &f.insts[v]
	in.Loc, in.Pos = old.Loc, old.Pos
	old.Inst, old.attached, old.numArgs = in, 0, uint32(len(args))
	if old.numArgs <= old.capArgs {
		copy(f.operands[old.args:], args)
	} else {
		old.args, old.capArgs = uint32(len(f.operands)), old.numArgs
		f.operands = append(f.operands, args...)
	}
	delete(f.bundles, v)
	if f.tracking {
		f.linkArgs(v)
	}
}

// AddCase adds an incoming value to a phi, or a case to a switch.
func (f *Func) AddCase(v, arg Value, b Block) {
	in := &f.insts[v]
	if in.numArgs == in.capArgs {
		f.doubleCases(v)
	}
	slot := in.targets + in.numArgs
	f.operands[in.args+in.numArgs], f.targets[slot] = NoValue, b
	in.numArgs++
	f.SetArg(v, int(in.numArgs-1), arg)
	if f.tracking && in.Op != Phi {
		f.edges.link(slot, uint32(b), v)
	}
}

// doubleCases moves the operands and targets of a phi or switch to runs of twice the size.
func (f *Func) doubleCases(v Value) {
	if f.tracking {
		f.unlinkArgs(v)
		f.unlinkTargets(v)
	}
	in, args, targets := &f.insts[v], f.Args(v), f.Targets(v)
	spare := max(len(args), 2)
	in.args, in.targets, in.capArgs = uint32(len(f.operands)), uint32(len(f.targets)), uint32(len(args)+spare)
	f.operands = append(append(f.operands, args...), make([]Value, spare)...)
	f.targets = append(append(f.targets, targets...), make([]Block, spare)...)
	if f.tracking {
		f.linkArgs(v)
		f.linkTargets(v)
	}
}

// RemoveCase removes operand and target i of a phi or switch. The last one takes its place.
func (f *Func) RemoveCase(v Value, i int) {
	in := &f.insts[v]
	last := int(in.numArgs) - 1
	f.SetArg(v, i, f.Arg(v, last))
	f.SetArg(v, last, NoValue)
	f.SetTarget(v, i, f.Targets(v)[last])
	if f.tracking && in.Op != Phi {
		f.edges.unlink(in.targets+uint32(last), uint32(f.Targets(v)[last]))
	}
	in.numArgs--
}
