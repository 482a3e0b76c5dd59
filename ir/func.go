package ir

import (
	"iter"

	"github.com/llptx/llptx/diag"
)

// Inst describes an instruction apart from its operands. The comments on [Op] say which
// fields apply; the others are zero.
type Inst struct {
	Op        Op
	Pred      Predicate
	RMW       RMWOp
	Align     Align
	Order     Ordering
	FailOrder Ordering
	Scope     SyncScope
	Conv      CallConv
	Flags     Flags
	// Type is the result's type, which is Void if there is none.
	Type  Type
	Elem  Type
	Attrs AttrList
	// Loc is the debug location, a DILocation.
	Loc MD
	// Pos is where the instruction is in the IR's own text.
	Pos diag.Pos
}

// inst fills one cache line and holds no pointer, so the collector never scans a body.
type inst struct {
	Inst
	args, numArgs, capArgs uint32 // a run of Func.operands
	targets                uint32 // the start of a run of Func.targets
	attached               uint32 // the start of a run of Func.attachments
	block                  Block
	prev, next             Value
}

// Func is the body of a function. Its accessors take constants as well as local values.
type Func struct {
	*Context
	// Owner is the function whose body this is.
	Owner *Global

	insts       []inst // NoValue, the parameters, then instructions in order of creation
	operands    []Value
	targets     []Block
	attachments []Attachment // runs that end in a zero entry
	blocks      []block
	first, last Block
	numParams   int

	uses, edges useLists // built on demand
	tracking    bool

	extras
}

func newFunc(g *Global) *Func {
	params := g.module.ParamTypes(g.ValueType)
	f := &Func{Context: g.module.Context, Owner: g, numParams: len(params)}
	f.insts = make([]inst, 1+len(params))
	for i, t := range params {
		f.insts[1+i].Inst = Inst{Op: Param, Type: t, Pos: g.Pos}
	}
	return f
}

// Reserve makes room for more instructions, operands and blocks, so that adding them copies nothing.
func (f *Func) Reserve(insts, operands, blocks int) {
	f.insts = withRoom(f.insts, insts)
	f.operands = withRoom(f.operands, operands)
	f.blocks = withRoom(f.blocks, blocks+1)
	f.targets = withRoom(f.targets, 2*max(blocks-1, 0))
	if f.tracking {
		f.uses.heads = withRoom(f.uses.heads, cap(f.insts)-len(f.uses.heads))
		f.uses.slots = withRoom(f.uses.slots, cap(f.operands)-len(f.uses.slots))
	}
}

// withRoom is [slices.Grow], except that it does not touch the pages that it may never use.
func withRoom[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return append(make([]T, 0, max(len(s)+n, cap(s)+cap(s)/2)), s...)
}

// Module returns the module that holds the function.
func (f *Func) Module() *Module { return f.Owner.module }

// NumValues returns one more than the greatest local value, removed ones included.
func (f *Func) NumValues() int { return len(f.insts) }

// NumParams returns the number of parameters.
func (f *Func) NumParams() int { return f.numParams }

// Param returns parameter i, counted from 0.
func (f *Func) Param(i int) Value { return Value(i + 1) }

// ParamIndex returns which parameter v is. Its Op must be [Param].
func (f *Func) ParamIndex(v Value) int { return int(v) - 1 }

// IsInst reports whether v is an instruction, not a parameter or constant.
func (f *Func) IsInst(v Value) bool { return v > Value(f.numParams) && !v.IsConst() }

// Op returns what v is.
func (f *Func) Op(v Value) Op {
	if uint(v) < uint(len(f.insts)) {
		return f.insts[v].Op
	}
	return f.Context.Op(v)
}

// Type returns the type of v.
func (f *Func) Type(v Value) Type {
	if uint(v) < uint(len(f.insts)) {
		return f.insts[v].Type
	}
	return f.Context.Type(v)
}

// Inst returns the description of an instruction or constant expression. It must not be
// changed, nor kept while instructions are added.
func (f *Func) Inst(v Value) *Inst {
	if uint(v) < uint(len(f.insts)) {
		return &f.insts[v].Inst
	}
	return &f.entry(v).Inst
}

// Edit returns the description of an instruction, to change. It must not be kept while
// instructions are added. Op may change only to one with the same operands and targets.
func (f *Func) Edit(v Value) *Inst { return &f.insts[v].Inst }

// Flags returns the flags of v.
func (f *Func) Flags(v Value) Flags { return f.Inst(v).Flags }

// Pos returns where v is in the IR's text, or failing that where the function is.
func (f *Func) Pos(v Value) diag.Pos {
	if pos := f.Inst(v).Pos; pos != diag.NoPos {
		return pos
	}
	return f.Owner.Pos
}

// Args returns the operands of v. The caller must not change them. The slice stays
// readable while instructions are added, but then may miss a later [Func.SetArg].
func (f *Func) Args(v Value) []Value {
	if uint(v) < uint(len(f.insts)) {
		in := &f.insts[v]
		return f.operands[in.args : in.args+in.numArgs : in.args+in.numArgs]
	}
	return f.Context.Args(v)
}

// Arg returns operand i of v.
func (f *Func) Arg(v Value, i int) Value {
	if uint(v) < uint(len(f.insts)) {
		in := &f.insts[v]
		return f.operands[in.args:][:in.numArgs][i]
	}
	return f.consts.at(uint32(v - tagTable)).args[i]
}

// Callee returns the called operand of a call.
func (f *Func) Callee(call Value) Value {
	in := &f.insts[call]
	return f.operands[in.args+in.numArgs-1]
}

// CalledFunction returns the function that v calls directly, or nil. The call's type may
// differ from the function's.
func (f *Func) CalledFunction(v Value) *Global {
	if uint(v) >= uint(len(f.insts)) || f.insts[v].Op != Call { // apart from the rest, so that it is inlined
		return nil
	}
	return f.directCallee(v)
}

func (f *Func) directCallee(call Value) *Global {
	if g := f.Global(f.Callee(call)); g != nil && g.Kind == Function {
		return g
	}
	return nil
}

// Intrinsic returns which intrinsic v calls, or [NotIntrinsic].
func (f *Func) Intrinsic(v Value) Intrinsic {
	if g := f.CalledFunction(v); g != nil {
		return g.intrinsic
	}
	return NotIntrinsic
}

// CallArgs returns the arguments of a call: its operands less the callee and any bundles'.
func (f *Func) CallArgs(call Value) []Value {
	args := f.Args(call)
	n := len(args) - 1
	for _, bundle := range f.Bundles(call) {
		n -= bundle.Len
	}
	return args[:n:n]
}

// CallAttr returns an attribute of a call, or else of the function that it calls.
func (f *Func) CallAttr(call Value, slot Slot, kind AttrKind) (Attr, bool) {
	a, ok := f.FindAttr(f.AttrsAt(f.insts[call].Attrs, slot), kind)
	if g := f.CalledFunction(call); !ok && g != nil {
		return f.FindAttr(g.AttrsAt(slot), kind)
	}
	return a, ok
}

// CallHasAttr reports whether a call, or the function that it calls, has an attribute.
func (f *Func) CallHasAttr(call Value, slot Slot, kind AttrKind) bool {
	g := f.CalledFunction(call)
	return f.HasAttr(f.AttrsAt(f.insts[call].Attrs, slot), kind) || g != nil && g.HasAttr(slot, kind)
}

// ArgAlign returns the alignment that a call or its callee states for argument i, or else one byte.
func (f *Func) ArgAlign(call Value, i int) Align {
	a, _ := f.CallAttr(call, ParamSlot(i), AttrAlign)
	return a.Align()
}

// Pointer returns the address that a load, store, cmpxchg or atomicrmw accesses, and otherwise NoValue.
func (f *Func) Pointer(v Value) Value {
	switch f.Op(v) {
	case Load, CmpXchg, AtomicRMW:
		return f.Arg(v, 0)
	case Store:
		return f.Arg(v, 1)
	}
	return NoValue
}

// AccessType returns the type of the memory that a load, store, cmpxchg or atomicrmw accesses.
func (f *Func) AccessType(v Value) Type {
	switch f.Op(v) {
	case Store:
		v = f.Arg(v, 0)
	case CmpXchg:
		v = f.Arg(v, 1)
	}
	return f.Type(v)
}

// BlockOf returns the block that holds v, which is NoBlock for a parameter or constant.
func (f *Func) BlockOf(v Value) Block {
	if uint(v) < uint(len(f.insts)) {
		return f.insts[v].block
	}
	return NoBlock
}

// Next returns the instruction after v in its block, or NoValue.
func (f *Func) Next(v Value) Value { return f.insts[v].next }

// Prev returns the instruction before v in its block, or NoValue.
func (f *Func) Prev(v Value) Value { return f.insts[v].prev }

// InstsIn yields the instructions of a block. The loop's body may remove any instruction
// and move the current one. What it inserts just before or after that one is not yielded.
func (f *Func) InstsIn(b Block) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for v := f.blocks[b].first; v != NoValue; {
			next := f.insts[v].next
			if !yield(v) {
				return
			}
			v = f.skipRemoved(next)
		}
	}
}

// Insts yields all instructions in layout order, with the freedoms of [Func.InstsIn]. If the
// loop's body splits a block, the second part is yielded twice.
func (f *Func) Insts() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for b := range f.Blocks() {
			for v := range f.InstsIn(b) {
				if !yield(v) {
					return
				}
			}
		}
	}
}

func (f *Func) skipRemoved(v Value) Value {
	for v != NoValue && f.insts[v].Op == Removed {
		v = f.insts[v].next
	}
	return v
}
