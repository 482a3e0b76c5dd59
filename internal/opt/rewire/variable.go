package rewire

import (
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Variable finds the value, anywhere, of something that is defined in several blocks, and adds
// the phis that this needs. It searches back from the place asked for, supposing a phi in each
// block, then drops those that merge one value only. On reducible flow what is left is minimal.
type Variable struct {
	f          *ir.Func
	typ        ir.Type
	end, start scratch.Map[ir.Block, nodeID]
	nodes      []node
	inputs     []input
	stack      []frame
	open       []nodeID // found by the current search, predecessors first
	uses       []use
	steps      int
}

type nodeID uint32

// node is a definition, or the variable at the start of a block.
type node struct {
	value            ir.Value // once known
	block            ir.Block
	same             nodeID // leads to the node that stands for this one
	first, numInputs uint32
}

// input is the variable at the end of a predecessor.
type input struct {
	from ir.Block
	node nodeID
}

// frame is a node whose inputs, from next on, are still to be found.
type frame struct {
	node nodeID
	next uint32
}

// stepsPerNode is what a node costs of an [Editor]'s budget.
const stepsPerNode = 4

type use struct {
	user  ir.Value
	index int
}

// Reset starts a new variable, which is poison until defined.
func (x *Variable) Reset(f *ir.Func, t ir.Type) {
	x.f, x.typ = f, t
	x.end.Clear()
	x.start.Clear()
	x.nodes, x.inputs = append(x.nodes[:0], node{value: f.Poison(t)}), x.inputs[:0]
}

// Define gives the variable's value at the end of b. All definitions come before the first question.
func (x *Variable) Define(b ir.Block, v ir.Value) { x.end.Set(b, x.add(node{value: v})) }

func (x *Variable) add(n node) nodeID {
	n.same = nodeID(len(x.nodes))
	x.nodes = append(x.nodes, n)
	return n.same
}

// AtEnd returns the variable's value at the end of b.
func (x *Variable) AtEnd(b ir.Block) ir.Value {
	if x.end.Has(b) {
		return x.nodes[x.end.Get(b)].value
	}
	return x.AtStart(b)
}

// AtStart returns the variable's value at the start of b.
func (x *Variable) AtStart(b ir.Block) ir.Value { return x.resolve(x.search(b)) }

// Rewrite makes the uses of v that are read in the blocks that pick chooses use the variable.
// A use that is not in a phi gets the value at the start of its block.
func (x *Variable) Rewrite(v ir.Value, pick func(ir.Block) bool) {
	f := x.f
	x.uses = x.uses[:0]
	for user, i := range f.Uses(v) {
		if pick(UseBlock(f, user, i)) {
			x.uses = append(x.uses, use{user, i})
		}
	}
	for _, u := range x.uses {
		if at := UseBlock(f, u.user, u.index); f.Op(u.user) == ir.Phi {
			f.SetArg(u.user, u.index, x.AtEnd(at))
		} else {
			f.SetArg(u.user, u.index, x.AtStart(at))
		}
	}
}

// search returns the node for the start of b, having made those of all blocks that it depends on.
func (x *Variable) search(b ir.Block) nodeID {
	root := x.startNode(b)
	for len(x.stack) > 0 {
		top := &x.stack[len(x.stack)-1]
		if n := &x.nodes[top.node]; top.next == n.first+n.numInputs {
			x.open = append(x.open, scratch.Pop(&x.stack).node)
			continue
		}
		at := top.next
		top.next++
		if pred := x.inputs[at].from; x.end.Has(pred) {
			x.inputs[at].node = x.end.Get(pred)
		} else {
			id := x.startNode(pred)
			x.inputs[at].node = id
		}
	}
	return root
}

// startNode returns the node for the start of b. A new one is left on the stack to have its inputs found.
func (x *Variable) startNode(b ir.Block) nodeID {
	if x.start.Has(b) {
		return x.start.Get(b)
	}
	first := len(x.inputs)
	for pred := range x.f.Preds(b) {
		x.inputs = append(x.inputs, input{from: pred})
	}
	x.steps += stepsPerNode + len(x.inputs) - first
	id := x.add(node{block: b, first: uint32(first), numInputs: uint32(len(x.inputs) - first)})
	x.start.Set(b, id)
	x.stack = append(x.stack, frame{id, uint32(first)})
	return id
}

func (x *Variable) inputsOf(id nodeID) []input {
	return x.inputs[x.nodes[id].first:][:x.nodes[id].numInputs]
}

func (x *Variable) find(id nodeID) nodeID {
	for x.nodes[id].same != id {
		x.nodes[id].same = x.nodes[x.nodes[id].same].same
		id = x.nodes[id].same
	}
	return id
}

// resolve settles the open nodes, and returns the value of id.
func (x *Variable) resolve(id nodeID) ir.Value {
	for settled := false; !settled; {
		left := x.open[:0]
		for _, n := range x.open {
			if !x.collapse(n) {
				left = append(left, n)
			}
		}
		x.steps += len(left)
		settled, x.open = len(left) == len(x.open), left
	}
	f := x.f
	for _, n := range x.open {
		build := f.Before(f.First(x.nodes[n].block))
		x.nodes[n].value = build.Phi(x.typ)
	}
	for _, n := range x.open {
		for _, in := range x.inputsOf(n) {
			f.AddCase(x.nodes[n].value, x.nodes[x.find(in.node)].value, in.from)
		}
	}
	x.open = x.open[:0]
	return x.nodes[x.find(id)].value
}

// collapse makes a node that merges one value stand for it, and reports whether it did.
func (x *Variable) collapse(id nodeID) bool {
	n, only := &x.nodes[id], id
	for _, in := range x.inputsOf(id) {
		switch input := x.find(in.node); {
		case input == id || input == only:
		case only == id:
			only = input
		case x.nodes[input].value == ir.NoValue || x.nodes[input].value != x.nodes[only].value:
			return false
		}
	}
	if only == id {
		only = 0 // no definition reaches the block
	}
	n.same = only
	return true
}
