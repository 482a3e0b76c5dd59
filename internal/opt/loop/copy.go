package loop

import (
	"slices"

	"github.com/llptx/llptx/internal/opt/cfg"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// unroller replaces a loop by copies of its iterations, which it simplifies as it goes: what
// folds is never created, a branch that folds leaves its other arms uncopied, and blocks that
// follow one another become one. Every kind of unrolling is a way of stringing the copies together.
type unroller struct {
	*editor
	cloner ir.Cloner
	// scoped says that the loop declares alias scopes, which hold for one iteration only.
	scoped bool

	open    ir.Block   // where the next iteration starts; it has no terminator yet
	last    ir.Block   // the newest block, in layout
	origin  ir.Inst    // the source position for branches that have no original
	carried []ir.Value // what each header phi is in the next iteration

	arrivals []arrival
	waiting  scratch.Map[ir.Block, int] // by original block: its latest arrival

	liveOut     []ir.Value // the loop's values that are read after it
	leaving     []ir.Block // the copies that branch out of the loop
	leavingWith []ir.Value // for each of those, what liveOut is there

	args []ir.Value
}

// arrival is a copied edge whose target has not been copied yet.
type arrival struct {
	from, original ir.Block
	branch         ir.Value // NoValue if from has no terminator yet
	index          int      // of the target in branch
	previous       int      // the arrival before at the same block, or 0
}

// outcome fixes the value of a test in one iteration. The zero value fixes nothing.
type outcome struct{ condition, value ir.Value }

func (t exitTest) stay() outcome  { return outcome{t.condition, ir.Bool(t.staysIf)} }
func (t exitTest) leave() outcome { return outcome{t.condition, ir.Bool(!t.staysIf)} }

// startCopying cuts the loop at hand off from its preheader, where the first copy will start.
func (e *editor) startCopying() *unroller {
	f, u := e.f, &e.unroller
	u.editor, u.scoped, u.origin = e, false, *f.Inst(f.Last(e.latch))
	u.cloner.Reset(f, f)
	u.liveOut, u.leaving, u.leavingWith, u.carried = u.liveOut[:0], u.leaving[:0], u.leavingWith[:0], u.carried[:0]
	for v := range e.insts() {
		u.scoped = u.scoped || f.Intrinsic(v) == ir.NoAliasScopeDecl
		if e.usedOutside(v) {
			u.liveOut = append(u.liveOut, v)
			u.cloner.Map(v, f.Poison(f.Type(v)))
		}
	}
	for phi := range f.Phis(e.header) {
		u.carried = append(u.carried, e.initial(phi))
	}
	f.Remove(f.Last(e.preheader))
	u.open, u.last = e.preheader, f.PrevBlock(e.header)
	e.changedEdges()
	return u
}

func (u *unroller) newBlock() ir.Block {
	u.last = u.f.NewBlockAfter(u.last)
	return u.last
}

// at returns a builder that appends to b.
func (u *unroller) at(b ir.Block) *ir.Builder {
	build := u.f.AtEnd(b)
	build.Loc, build.Pos = u.origin.Loc, u.origin.Pos
	return &build
}

// iterate copies one iteration, and reports whether another can follow it.
func (u *unroller) iterate(fixed outcome) bool {
	if u.open == ir.NoBlock {
		return false
	}
	u.waiting.Clear()
	u.arrivals = append(u.arrivals[:0], arrival{})
	u.mapPhis(u.header, u.carried)
	u.copyBlock(u.header, u.open, fixed)
	for _, b := range u.blocks[1:] {
		if u.waiting.Has(b) {
			into := u.gather(b)
			u.mapPhis(b, u.args)
			u.copyBlock(b, into, fixed)
		}
	}
	u.open = ir.NoBlock
	if u.waiting.Has(u.header) {
		u.open = u.gather(u.header)
		u.carried = append(u.carried[:0], u.args...)
	}
	u.cloner.Finish()
	return u.open != ir.NoBlock
}

func (u *unroller) mapPhis(b ir.Block, values []ir.Value) {
	phi := u.f.First(b)
	for _, v := range values {
		u.cloner.Map(phi, v)
		phi = u.f.Next(phi)
	}
}

func (u *unroller) isInnerHeader(b ir.Block) bool {
	return b != u.header && u.loops.Header(u.loops.Of(b)) == b
}

// gather returns the block in which the arrivals at b meet, and leaves what its phis are in u.args.
func (u *unroller) gather(b ir.Block) ir.Block {
	f, latest := u.f, u.arrivals[u.waiting.Get(b)]
	alone := latest.previous == 0 && !u.isInnerHeader(b)
	into := latest.from
	if !alone || latest.branch != ir.NoValue {
		into = u.newBlock()
		for a := latest; a.from != ir.NoBlock; a = u.arrivals[a.previous] {
			u.connect(a, into)
		}
	}
	u.cloner.MapBlock(b, into)
	u.args = u.args[:0]
	for phi := range f.Phis(b) {
		merged := u.cloner.Value(f.Incoming(phi, latest.original))
		if !alone {
			merged = u.at(into).Phi(f.Type(phi))
			for a := latest; a.from != ir.NoBlock; a = u.arrivals[a.previous] {
				f.AddCase(merged, u.cloner.Value(f.Incoming(phi, a.original)), a.from)
			}
			if sole := rewire.SoleIncoming(f, merged); sole != ir.NoValue && !u.isInnerHeader(b) {
				f.Remove(merged)
				merged = sole
			}
		}
		u.args = append(u.args, merged)
	}
	return into
}

// connect makes an arrival lead to a block.
func (u *unroller) connect(a arrival, to ir.Block) {
	f := u.f
	if a.branch != ir.NoValue {
		f.SetTarget(a.branch, a.index, to)
		return
	}
	original := f.Last(a.original)
	build := f.Before(original)
	build.MoveToEnd(a.from)
	if jump := build.Br(to); f.Op(original) == ir.Br && a.original != u.latch {
		f.SetAttached(jump, f.Attached(original))
	}
}

func (u *unroller) copyBlock(b, into ir.Block, fixed outcome) {
	f, c := u.f, &u.cloner
	branch := f.Last(b)
	for v := f.FirstNonPhi(b); v != branch; v = f.Next(v) {
		if v == fixed.condition {
			c.Map(v, fixed.value)
		} else {
			u.copyInst(v, into)
		}
	}
	to := f.Targets(branch)[0]
	if f.Op(branch) != ir.Br {
		to = cfg.Destination(f, branch, c.Value(f.Arg(branch, 0)))
	}
	if to != ir.NoBlock {
		u.follow(arrival{from: into, original: b}, to)
		return
	}
	clone := f.NewBranching(*f.Inst(branch), f.Args(branch), f.Targets(branch))
	f.SetArg(clone, 0, c.Value(f.Arg(branch, 0)))
	if b != u.latch {
		f.SetAttached(clone, f.Attached(branch))
	}
	f.Append(into, clone)
	for i, succ := range f.Targets(branch) {
		u.follow(arrival{from: into, original: b, branch: clone, index: i}, succ)
	}
}

func (u *unroller) copyInst(v ir.Value, into ir.Block) {
	f, c := u.f, &u.cloner
	if op := f.Op(v); op != ir.Store {
		u.args = u.args[:0]
		for _, arg := range f.Args(v) {
			u.args = append(u.args, c.Value(arg))
		}
		if known := u.existing(f.Inst(v), u.args); known != ir.NoValue {
			c.Map(v, known)
			return
		}
	}
	if u.scoped && f.Intrinsic(v) == ir.NoAliasScopeDecl {
		return
	}
	clone := c.Clone(v)
	f.Append(into, clone)
	if u.scoped {
		f.Attach(clone, ir.AttachAliasScope, ir.NoMD)
		f.Attach(clone, ir.AttachNoAlias, ir.NoMD)
	}
}

// follow deals with a copied edge: it leaves the loop, goes round an inner one, or waits for its target.
func (u *unroller) follow(a arrival, to ir.Block) {
	f := u.f
	switch {
	case !u.contains(to):
		u.connect(a, to)
		u.leaveBy(a.from, a.original, to)
	case u.isInnerHeader(to) && u.loops.Contains(u.loops.Of(to), a.original):
		u.connect(a, u.cloner.Block(to))
		for phi := range f.Phis(to) {
			f.AddCase(u.cloner.Value(phi), u.cloner.Value(f.Incoming(phi, a.original)), a.from)
		}
	default:
		a.previous = u.waiting.Get(to)
		u.waiting.Set(to, len(u.arrivals))
		u.arrivals = append(u.arrivals, a)
	}
}

// leaveBy notes that from branches to exit, as a copy of the edge from original.
func (u *unroller) leaveBy(from, original, exit ir.Block) {
	f := u.f
	for phi := range f.Phis(exit) {
		f.AddCase(phi, u.cloner.Value(f.Incoming(phi, original)), from)
	}
	u.Charge(len(u.liveOut))
	u.leaving = append(u.leaving, from)
	for _, v := range u.liveOut {
		u.leavingWith = append(u.leavingWith, u.cloner.Value(v))
	}
}

// startLoop makes the iterations that follow the body of a new loop, whose header it returns.
func (u *unroller) startLoop() ir.Block {
	header := u.newBlock()
	u.at(u.open).Br(header)
	for i, v := range u.carried {
		u.carried[i] = u.at(header).Phi(u.f.Type(v))
		u.f.AddCase(u.carried[i], v, u.open)
	}
	u.open = header
	return header
}

// closeLoop completes a loop from [unroller.startLoop], given the branch that ends u.open and goes round.
func (u *unroller) closeLoop(header ir.Block, branch ir.Value, hints ir.MD) {
	f := u.f
	f.Attach(branch, ir.AttachLoop, hints)
	phi := f.First(header)
	for _, v := range u.carried {
		f.AddCase(phi, v, u.open)
		phi = f.Next(phi)
	}
	u.open = ir.NoBlock
}

// finish removes the original loop, and gives what came after it the values of the copies.
func (u *unroller) finish() {
	f := u.f
	if u.open != ir.NoBlock {
		u.at(u.open).Unreachable()
	}
	for from, to := range u.exits() {
		u.TrimIncoming(to, from, 0)
	}
	for _, b := range u.blocks {
		f.Remove(f.Last(b))
	}
	for i, v := range u.liveOut {
		u.args = u.args[:0]
		for at := i; at < len(u.leavingWith); at += len(u.liveOut) {
			u.args = append(u.args, u.leavingWith[at])
		}
		u.replaceLiveOut(v, u.args)
	}
	for _, b := range slices.Backward(u.blocks) {
		rewire.Discard(f, b)
	}
}

// replaceLiveOut replaces v, given what it is in each block that leaves the loop.
func (u *unroller) replaceLiveOut(v ir.Value, copies []ir.Value) {
	if len(copies) > 0 && !slices.ContainsFunc(copies, func(c ir.Value) bool { return c != copies[0] }) {
		u.f.ReplaceUses(v, copies[0])
		return
	}
	u.Var.Reset(u.f, u.f.Type(v))
	for i, b := range u.leaving {
		u.Var.Define(b, copies[i])
	}
	u.Var.Rewrite(v, func(at ir.Block) bool { return !u.contains(at) })
}
