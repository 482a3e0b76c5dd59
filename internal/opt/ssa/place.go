package ssa

import (
	"cmp"
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// span says which site is the nearest to dominate the blocks from one place in the
// dominator tree's preorder up to the next span.
type span struct {
	start uint32
	site  siteID
}

// nearestSite returns the site of a variable at a reachable block, or else the nearest that dominates it.
func (b *Builder) nearestSite(state *variable, block ir.Block) siteID {
	if !state.placed {
		b.place(state, true)
	}
	spans := b.spans[state.firstSpan:][:state.numSpans]
	at, _ := b.dom.Span(block)
	low, high := 0, len(spans)
	for high-low > 1 {
		if mid := (low + high) / 2; spans[mid].start <= at {
			low = mid
		} else {
			high = mid
		}
	}
	return spans[low].site
}

// place adds sites at the iterated dominance frontier of a variable's assignments. Most
// variables have one assignment that dominates all else, and no use for a phi outside that
// block's subtree: with scoped set, those are left until they are asked for.
func (b *Builder) place(state *variable, scoped bool) {
	b.siteAt.Clear()
	b.work = b.work[:0]
	top := b.sites[state.sites].block
	for link := &state.sites; *link != 0; {
		s := &b.sites[*link]
		if b.siteAt.Has(s.block) {
			*link = s.next
			continue
		}
		b.siteAt.Set(s.block, *link)
		b.work, link = append(b.work, *link), &s.next
		if b.dom.Depth(s.block) < b.dom.Depth(top) {
			top = s.block
		}
	}
	state.placed, state.scope = true, ir.NoBlock
	if scoped && !slices.ContainsFunc(b.work, func(s siteID) bool { return !b.dom.Dominates(top, b.sites[s].block) }) {
		state.scope = top
	}
	b.frontiers.compute(b.f, b.dom)
	for i := 0; i < len(b.work); i++ {
		from := b.sites[b.work[i]].block
		if from == state.scope {
			continue
		}
		for link := b.frontiers.heads[from]; link != 0; link = b.frontiers.links[link].next {
			join := b.frontiers.links[link].block
			if state.scope != ir.NoBlock && b.dom.Depth(join) <= b.dom.Depth(state.scope) {
				continue
			}
			at := b.siteAt.At(join)
			if *at == 0 {
				*at = b.addSite(state, site{block: join})
				b.work = append(b.work, *at)
			}
			b.sites[*at].merges = true
		}
	}
	b.listSpans(state)
}

// listSpans divides the preorder among the sites in b.work.
func (b *Builder) listSpans(state *variable) {
	spanOf := func(s siteID) (start, end uint32) { return b.dom.Span(b.sites[s].block) }
	slices.SortFunc(b.work, func(x, y siteID) int {
		left, _ := spanOf(x)
		right, _ := spanOf(y)
		return cmp.Compare(left, right)
	})
	state.firstSpan = uint32(len(b.spans))
	b.spans, b.stack = append(b.spans, span{}), append(b.stack[:0], 0)
	closeUpTo := func(at uint32) {
		for len(b.stack) > 1 {
			_, end := spanOf(b.stack[len(b.stack)-1])
			if end > at {
				break
			}
			b.spans = append(b.spans, span{end, b.sites[scratch.Pop(&b.stack)].parent})
		}
	}
	for _, s := range b.work {
		start, _ := spanOf(s)
		closeUpTo(start)
		b.sites[s].parent = b.stack[len(b.stack)-1]
		b.spans, b.stack = append(b.spans, span{start, s}), append(b.stack, s)
	}
	closeUpTo(uint32(len(b.dom.Order())))
	state.numSpans = uint32(len(b.spans)) - state.firstSpan
}

// frontiers holds the dominance frontier of each block as a linked list.
type frontiers struct {
	known bool
	heads []uint32 // by block
	links []frontierLink
}

type frontierLink struct {
	block ir.Block
	next  uint32
}

func (df *frontiers) compute(f *ir.Func, dom *analysis.Dominators) {
	if df.known {
		return
	}
	df.known, df.heads, df.links = true, scratch.Zeroed(df.heads, f.NumBlocks()), append(df.links[:0], frontierLink{})
	for _, join := range dom.Order() {
		for _, at := range dom.Preds(join) {
			for ; at != dom.Parent(join) && df.links[df.heads[at]].block != join; at = dom.Parent(at) {
				df.links = append(df.links, frontierLink{join, df.heads[at]})
				df.heads[at] = uint32(len(df.links) - 1)
			}
		}
	}
}
