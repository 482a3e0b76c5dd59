package analysis

import "github.com/llptx/llptx/internal/scratch"

// Cycles finds the strongly connected components of a graph, by Tarjan's method. Nodes count from 1.
type Cycles[N ~uint32] struct {
	// Groups is the components found so far. Each comes after those that it leads to.
	Groups [][]N

	edge    func(from N, i int) (to N, ok bool)
	low     []uint32 // by node: the least place in open, from 1, that it reaches
	open    []N
	members []N
	path    []cycleFrame[N]
}

type cycleFrame[N any] struct {
	node        N
	next, place uint32 // its next edge, and its place in open
}

const closedNode = ^uint32(0)

// NewCycles starts on a graph whose nodes are below a limit. The function edge gives edge i of
// a node, or false past its last. An edge to node 0 does not count.
func NewCycles[N ~uint32](limit int, edge func(from N, i int) (to N, ok bool)) *Cycles[N] {
	cs := &Cycles[N]{edge: edge, low: make([]uint32, max(limit, 1)), members: make([]N, 0, limit)}
	cs.low[0] = closedNode
	return cs
}

// Visit adds the components that a node leads to, and its own, unless they have been found already.
func (cs *Cycles[N]) Visit(root N) {
	if cs.low[root] == 0 {
		cs.enter(root)
	}
	for len(cs.path) > 0 {
		top := &cs.path[len(cs.path)-1]
		switch to, ok := cs.edge(top.node, int(top.next)); {
		case !ok:
			cs.leave(scratch.Pop(&cs.path))
		case cs.low[to] == 0:
			cs.enter(to)
		default:
			cs.low[top.node] = min(cs.low[top.node], cs.low[to])
			top.next++
		}
	}
}

func (cs *Cycles[N]) enter(n N) {
	cs.open = append(cs.open, n)
	cs.low[n] = uint32(len(cs.open))
	cs.path = append(cs.path, cycleFrame[N]{node: n, place: cs.low[n]})
}

func (cs *Cycles[N]) leave(done cycleFrame[N]) {
	if cs.low[done.node] != done.place {
		return
	}
	start := len(cs.members)
	for len(cs.open) >= int(done.place) {
		n := scratch.Pop(&cs.open)
		cs.members, cs.low[n] = append(cs.members, n), closedNode
	}
	cs.Groups = append(cs.Groups, cs.members[start:])
}
