package sim

// When the threads of a warp have diverged, those at the step of least rank run
// first, and the others wait for them to catch up. Ranks follow the control-flow
// graph, not the text: a block comes after all that lead to it, a loop's header
// after its body, and its exits after its header. So threads meet again at each
// join, at the start of each iteration and at the end of each loop.

// maxRankedLoopDepth keeps ranking linear; deeper loops merely reconverge later.
const maxRankedLoopDepth = 16

type basicBlock struct {
	first, end int32
	successors []*basicBlock
	index, low int // of Tarjan's algorithm; index is 0 until the block is visited
	onStack    bool
}

type ranker struct {
	code    []step
	stack   []*basicBlock
	visited int
	next    int32 // ranks are given from the highest down
}

// rankSteps sets the rank of each step that can be reached. tables holds the targets of each brx.idx.
func rankSteps(code []step, tables map[int32][]*label) {
	starting := make([]*basicBlock, len(code))
	var blocks []*basicBlock
	for i := range int32(len(code)) {
		if i == 0 || code[i].leader {
			starting[i] = &basicBlock{first: i}
			blocks = append(blocks, starting[i])
		}
		blocks[len(blocks)-1].end = i + 1
	}
	for _, b := range blocks {
		last := &code[b.end-1]
		if last.flow == jump {
			b.successors = append(b.successors, starting[last.target])
		}
		for _, l := range tables[b.end-1] {
			b.successors = append(b.successors, starting[l.step])
		}
		if !last.stops || last.guarded {
			b.successors = append(b.successors, starting[b.end])
		}
	}
	r := ranker{code: code, next: int32(len(code))}
	r.visit(blocks[0], 0)
}

// visit finds strongly connected components, which complete in reverse topological order.
func (r *ranker) visit(b *basicBlock, depth int) {
	r.visited++
	b.index, b.low, b.onStack = r.visited, r.visited, true
	bottom := len(r.stack)
	r.stack = append(r.stack, b)
	for _, s := range b.successors {
		if s.index == 0 {
			r.visit(s, depth)
		}
		if s.onStack {
			b.low = min(b.low, s.low)
		}
	}
	if b.low != b.index {
		return
	}
	// b heads a loop of the blocks above it. Without b, they are ranked in the same way.
	body := append([]*basicBlock(nil), r.stack[bottom+1:]...)
	r.stack = r.stack[:bottom]
	r.assign(b)
	for _, member := range body {
		member.index, member.onStack = 0, false
	}
	for _, member := range body {
		if depth == maxRankedLoopDepth {
			member.index = b.index
			r.assign(member)
		} else if member.index == 0 {
			r.visit(member, depth+1)
		}
	}
}

func (r *ranker) assign(b *basicBlock) {
	b.onStack = false
	for i := b.end - 1; i >= b.first; i-- {
		r.code[i].rank = r.next
		r.next--
	}
}
