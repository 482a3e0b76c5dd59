package ipo

import (
	"sync/atomic"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// graph says which definitions name which. It has variables and aliases as well as
// functions, so that whatever a function may come to call is reachable from it.
type graph struct {
	nodes  []node   // the first stands for every declaration
	byAddr []nodeID // by the table index of a global's address
}

type nodeID uint32

const noNode nodeID = 0

type node struct {
	*ir.Global
	refs []ref // one for each mention
	// mentions counts the references that there were to the node, and calls those that call it.
	mentions, calls int32
	// sole says that its one mention is a call that may be inlined.
	sole bool
	// users counts the references that are left.
	users atomic.Int32
	// summary is set once the function is finished.
	summary summary
}

// ref is one mention of a definition, which is by a call of it unless call is NoValue.
type ref struct {
	to   nodeID
	call ir.Value
}

func buildGraph(r *pass.Run, m *ir.Module) *graph {
	var defined []*ir.Global
	last := uint32(0)
	for _, g := range m.Globals() {
		if !g.IsDeclaration() {
			defined, last = append(defined, g), max(last, g.Addr().TableIndex())
		}
	}
	gr := &graph{nodes: make([]node, 1+len(defined)), byAddr: make([]nodeID, last+1)}
	for i, g := range defined {
		gr.nodes[1+i].Global, gr.byAddr[g.Addr().TableIndex()] = g, nodeID(1+i)
	}
	bodies := m.Bodies()
	r.Scan(bodies, func(c *pass.Context, i int) { gr.scan(c, gr.of(bodies[i].Owner)) })
	for i := range defined {
		n := &gr.nodes[1+i]
		if n.Body == nil {
			gr.scan(r.Worker(0), n)
		}
		for _, ref := range n.refs {
			to := &gr.nodes[ref.to]
			to.mentions++
			if ref.call != ir.NoValue {
				to.calls++
			}
		}
	}
	return gr
}

func (gr *graph) idOf(g *ir.Global) nodeID {
	if g != nil {
		if i := g.Addr().TableIndex(); int(i) < len(gr.byAddr) {
			return gr.byAddr[i]
		}
	}
	return noNode
}

// of returns the node of g, which may be nil or a declaration.
func (gr *graph) of(g *ir.Global) *node { return &gr.nodes[gr.idOf(g)] }

// isDiscardable reports whether only its own module can use the definition.
func (n *node) isDiscardable() bool { return n.Linkage.IsDiscardable() && !n.IsKernel() }

// scanner is one worker's space for listing references.
type scanner struct {
	found []ref // the lists of many nodes share one array
	graph *graph
	analysis.Mentions
}

// refsPerArray is how many references a scanner makes room for at a time.
const refsPerArray = 256

// reset starts a new list, and leaves the last one as it is.
func (s *scanner) reset(gr *graph) {
	if s.found = s.found[len(s.found):]; cap(s.found) == 0 {
		s.found = make([]ref, 0, refsPerArray)
	}
	s.graph = gr
	s.Reset()
}

// scan sets the references of n.
func (gr *graph) scan(c *pass.Context, n *node) {
	s := pass.Scratch[scanner](c)
	s.reset(gr)
	s.InDefinition(n.Global, s.add)
	if f := n.Body; f != nil {
		for v := range f.Insts() {
			args := f.Args(v)
			if callee := f.CalledFunction(v); callee != nil {
				args = args[:len(args)-1]
				if gr.idOf(callee) != noNode {
					s.found = append(s.found, ref{gr.idOf(callee), v})
				}
			}
			for _, arg := range args {
				if arg.TableIndex() != 0 {
					s.In(f.Context, arg, s.add)
				}
			}
		}
	}
	n.refs = s.found
}

func (s *scanner) add(g *ir.Global) {
	if id := s.graph.idOf(g); id != noNode {
		s.found = append(s.found, ref{to: id})
	}
}

// retain counts references as live.
func (gr *graph) retain(refs []ref) {
	for _, ref := range refs {
		gr.nodes[ref.to].users.Add(1)
	}
}

// release undoes retain, and frees the functions that nothing names any more.
func (gr *graph) release(refs []ref) {
	for lists := append(make([][]ref, 0, 8), refs); len(lists) > 0; {
		for _, ref := range scratch.Pop(&lists) {
			if n := &gr.nodes[ref.to]; n.users.Add(-1) == 0 && n.isDiscardable() && n.Body != nil {
				lists = append(lists, n.free())
			}
		}
	}
}

// free makes a dead function a declaration, and returns the references that it held.
func (n *node) free() []ref {
	n.Body, n.Linkage, n.Comdat, n.Attached, n.Rare = nil, ir.External, nil, nil, nil
	n.summary = summary{}
	return n.refs
}
