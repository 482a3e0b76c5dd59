package ir

// Workspace is memory for one function after another to be edited in, so that each need not
// grow arrays of its own and leave them to the collector. The zero value is ready.
type Workspace struct {
	insts       []inst
	operands    []Value
	uses, edges useLists
}

// LendLists has f keep its use lists in the workspace, until [Workspace.TakeLists].
func (w *Workspace) LendLists(f *Func) {
	f.tracking, f.uses, f.edges = false, w.uses, w.edges
	w.uses, w.edges = useLists{}, useLists{}
}

// TakeLists is [Func.ForgetUses] for a function that was lent lists.
func (w *Workspace) TakeLists(f *Func) {
	w.uses, w.edges = f.uses, f.edges
	f.ForgetUses()
}

// Lend moves f into the workspace, with room for some more instructions, until [Workspace.Vacate].
func (w *Workspace) Lend(f *Func, room int) {
	const operandsPerInst = 2
	f.insts = append(withRoom(w.insts[:0], len(f.insts)+room), f.insts...)
	f.operands = append(withRoom(w.operands[:0], len(f.operands)+operandsPerInst*room), f.operands...)
	w.insts, w.operands = nil, nil
	w.LendLists(f)
}

// Offer is [Workspace.Lend] if that gives f more room than it has, and else [Workspace.LendLists].
func (w *Workspace) Offer(f *Func) {
	if cap(w.insts) > cap(f.insts) {
		w.Lend(f, 0)
	} else {
		w.LendLists(f)
	}
}

// Vacate replaces the body of f's owner with a dense copy, and takes back the memory of f.
func (w *Workspace) Vacate(f *Func, c *Cloner) {
	c.CloneBody(f.Owner, f)
	w.Consume(f)
}

// Consume takes the memory of f, whose instructions must not be used again.
func (w *Workspace) Consume(f *Func) {
	w.TakeLists(f)
	w.insts, w.operands, f.insts, f.operands = f.insts, f.operands, nil, nil
}
