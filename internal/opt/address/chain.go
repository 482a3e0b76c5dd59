package address

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Chain computes a 64-bit address from a recent one, when they differ by one stride:
//
//	load a[(r+1)*n + i]
//	load a[(r+2)*n + i]     ; uses the first address plus 4*n, which takes no multiplication
//
// The first address is not poison, since it has been accessed, so both equal their forms.
var Chain = pass.Pass{Name: "chain-addresses", Func: chain}

const (
	addressBits = 64
	// maxReach is how many accesses back an address may be, since its registers stay taken until then.
	maxReach = 48
	// recentBits is the size of the table of recent addresses, in which a collision only loses a chance.
	recentBits = 10
)

type chainer struct {
	pass.Forgetful
	f       *ir.Func
	dom     *analysis.Dominators
	loops   *analysis.Loops
	aliases *analysis.Aliases

	forms          scratch.Map[analysis.Root, form]
	products, rest []product

	accessed []accessed // from 1
	// recent finds accesses by the hash of their form, whole or less one product.
	// It counts them on from those of earlier functions, so that it need not be cleared.
	recent   [1 << recentBits]uint32
	earlier  uint32
	rewrites scratch.Map[ir.Value, uint32] // by the original pointer: its latest access
	stale    []ir.Value
}

// accessed is an address that a block has accessed.
type accessed struct {
	form
	offset int64
	ptr    ir.Value
	block  ir.Block
}

func chain(c *pass.Context, f *ir.Func) pass.Changed {
	ch := pass.Scratch[chainer](c)
	ch.f, ch.dom, ch.loops = f, c.Dominators(f), c.Loops(f)
	ch.aliases = c.Aliases(f)
	ch.earlier += uint32(len(ch.accessed))
	ch.forms.Clear()
	ch.rewrites.Clear()
	ch.products, ch.accessed, ch.stale = ch.products[:0], append(ch.accessed[:0], accessed{}), ch.stale[:0]
	for _, b := range ch.dom.Order() {
		for v := range f.InstsIn(b) {
			if ptr := f.Pointer(v); ptr.IsLocal() && f.Op(ptr) == ir.GEP && f.Space(f.Type(ptr)) <= nvvm.Global {
				ch.visit(v, ptr)
			}
		}
	}
	return removeDead(f, ch.stale)
}

func (ch *chainer) visit(access, ptr ir.Value) {
	f, address := ch.f, ch.aliases.Address(ptr)
	here := accessed{ch.formOf(address.Root), address.Offset, ptr, f.BlockOf(access)}
	if here.start == here.end || here.end-here.start > maxProducts || address.IsNarrow() {
		return
	}
	if ch.loops.Of(f.BlockOf(ptr)) == ch.loops.Of(here.block) {
		if here.ptr = ch.derive(access, &here); here.ptr != ptr {
			f.SetArg(access, pointerOperand(f, access), here.ptr)
			ch.stale = append(ch.stale, ptr)
		}
	}
	index := uint32(len(ch.accessed))
	ch.accessed = append(ch.accessed, here)
	ch.rewrites.Set(ptr, index)
	*ch.slot(here.hash) = ch.earlier + index
	for _, p := range ch.products[here.start:here.end] {
		*ch.slot(here.hash - p.hash()) = ch.earlier + index
	}
}

func (ch *chainer) slot(hash uint64) *uint32 { return &ch.recent[mix(hash)>>(64-recentBits)] }

// derive returns the cheapest pointer for an access, which may be its own.
func (ch *chainer) derive(access ir.Value, here *accessed) ir.Value {
	f := ch.f
	if earlier := &ch.accessed[ch.rewrites.Get(here.ptr)]; earlier.ptr != ir.NoValue && ch.dom.Dominates(earlier.block, here.block) {
		return earlier.ptr
	}
	best, stride := uint32(0), analysis.Term{}
	for i := here.start; i <= here.end; i++ {
		key := here.hash
		if i < here.end {
			key -= ch.products[i].hash()
		}
		found := *ch.slot(key) - ch.earlier
		if found == 0 || found >= uint32(len(ch.accessed)) || found == best || !ch.isUsable(found, here) {
			continue
		}
		// A constant distance beats a variable one, and of two variable ones the later access wins.
		t, ok := ch.difference(here.form, ch.accessed[found].form)
		if ok && (t.Scale == 0 || found > best && (best == 0 || stride.Scale != 0)) {
			best, stride = found, t
		}
	}
	if best == 0 || stride.Scale != 0 && ch.isPlainIndex(here.ptr) {
		return here.ptr
	}
	b, from := f.Before(access), &ch.accessed[best]
	return b.WrappingOffset(advance(&b, from.ptr, stride), here.offset-from.offset)
}

func (ch *chainer) isUsable(index uint32, here *accessed) bool {
	from := &ch.accessed[index]
	distance := here.offset - from.offset
	return len(ch.accessed)-int(index) <= maxReach && -maxOffset <= distance && distance <= maxOffset &&
		ch.f.Type(from.ptr) == ch.f.Type(here.ptr) &&
		ch.loops.Of(from.block) == ch.loops.Of(here.block) && ch.dom.Dominates(from.block, here.block)
}

// isPlainIndex reports whether a pointer is one step from another, by an index that takes no
// arithmetic in the same loop.
func (ch *chainer) isPlainIndex(gep ir.Value) bool {
	f := ch.f
	if _, constant := f.ConstOffset(gep); constant && f.Op(f.Arg(gep, 0)) == ir.GEP {
		gep = f.Arg(gep, 0)
	}
	args := f.Args(gep)
	index := args[len(args)-1]
	if f.Op(index) == ir.SExt || f.Op(index) == ir.ZExt {
		index = f.Arg(index, 0)
	}
	computed := f.Op(index).IsBinary() && ch.loops.Of(f.BlockOf(index)) == ch.loops.Of(f.BlockOf(gep))
	return len(args) == 2 && !computed && (f.Op(args[0]) != ir.GEP || !f.HasOneUse(args[0]))
}
