package vectorize

import (
	"math/bits"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// stackAlign is the alignment of the stack on entry to a function.
const stackAlign = 8

// phase says that the address at an offset from a root has an alignment.
type phase struct {
	offset int64
	align  ir.Align
}

// at returns the alignment of the address at another offset.
func (p phase) at(offset int64) ir.Align { return p.align.At(offset - p.offset) }

// rootInfo is what the accesses of a stretch say of one root.
type rootInfo struct {
	phase
	count    int32
	examined bool // its known bits are part of phase
}

func (vz *vectorizer) learn(a *access) {
	info := vz.perRoot.At(a.Root)
	info.count++
	if vz.f.Inst(a.inst).Align > info.align {
		info.phase = phase{a.Offset, vz.f.Inst(a.inst).Align}
	}
}

// mayBeOverAligned is a cheap test for an access that may be aligned to more than its size.
func (vz *vectorizer) mayBeOverAligned(v ir.Value) bool {
	const maxSteps = 8
	f := vz.f
	if kindOf(f, v) == other {
		return false
	}
	size, base := f.StoreSize(f.AccessType(v)), f.Pointer(v)
	if size >= widestGlobal || f.Inst(v).Align.Bytes() > size || vz.assumes {
		return size < widestGlobal
	}
	for range maxSteps {
		if op := f.Op(base); op != ir.GEP && op != ir.AddrSpaceCast {
			return op == ir.Alloca || vz.aliases.Values.Align(base).Bytes() > size
		}
		base = f.Arg(base, 0)
	}
	return true
}

// attainable returns the best alignment, up to a limit, that the root of an access has or can be given.
func (vz *vectorizer) attainable(a *access, limit int64) phase {
	info := vz.perRoot.At(a.Root)
	if !info.examined && info.align.Bytes() < limit {
		if computed := vz.computed(a.Root); computed.align > info.align {
			info.phase = computed
		}
		info.examined = true
	}
	return info.phase
}

// computed returns the alignment that follows from the parts of a root, given that an alloca's can be raised.
func (vz *vectorizer) computed(root analysis.Root) phase {
	base, terms := vz.aliases.Parts(root)
	known := &vz.aliases.Values
	p := phase{align: known.Align(base)}
	if vz.f.Op(base) == ir.Alloca {
		p.align = max(p.align, vz.affordable(base))
	}
	if a := vz.assumed.Get(vz.aliases.Address(base).Root); a.align > p.align && vz.c.Dominators(vz.f).Dominates(a.block, vz.block) {
		p = a.phase
	}
	for _, t := range terms {
		if p.align.Bytes() == 1 {
			break
		}
		// The low bits of an index that are known count as part of the offset.
		index := known.Of(t.Index)
		fixed := min(bits.TrailingZeros64(^(index.Zero | index.One)), vz.f.Bits(vz.f.Type(t.Index))-1, widestGlobal)
		p.offset -= int64(index.One&analysis.LowBits(fixed)) * t.Scale
		p.align = p.align.At(t.Scale << fixed)
	}
	return p
}

// assumption is a promise about a base pointer that holds from some block on.
type assumption struct {
	phase
	block ir.Block
}

// assume learns from the "align" bundles of a call to llvm.assume.
func (vz *vectorizer) assume(call ir.Value) {
	f, args := vz.f, vz.f.Args(call)[1:]
	for _, bundle := range f.Bundles(call) {
		if bundle.Tag == "align" && bundle.Len == 2 && f.Kind(f.Type(args[0])) == ir.PtrKind {
			if n, ok := f.IntValue(args[1]); ok && n > 0 && n&(n-1) == 0 {
				a := vz.aliases.Address(args[0])
				vz.assumes = true
				vz.assumed.Set(a.Root, assumption{phase{a.Offset, ir.AlignTo(n)}, vz.block})
			}
		}
		args = args[bundle.Len:]
	}
}

// affordable returns the alignment that a local may have without making the frame larger. It
// must divide the size, and ptxas has to realign the stack of a called function for more than 8.
func (vz *vectorizer) affordable(local ir.Value) ir.Align {
	limit := int64(stackAlign)
	if vz.f.Owner.IsKernel() {
		limit = widest
	}
	return ir.AlignTo(analysis.Extent(vz.f, local) | limit)
}

// attain raises the alignment of the alloca, if any, on which that of a root was promised.
func (vz *vectorizer) attain(root analysis.Root, align ir.Align) {
	if base, _ := vz.aliases.Parts(root); vz.f.Op(base) == ir.Alloca && vz.f.Inst(base).Align < align {
		vz.f.Edit(base).Align = align
	}
}

// realign improves the alignment of an access that would otherwise be split.
func (vz *vectorizer) realign(v ir.Value) {
	f := vz.f
	size, stated := min(f.StoreSize(f.AccessType(v)), widest), f.Inst(v).Align
	if size < 2*stated.Bytes() {
		return
	}
	a := vz.aliases.Address(f.Pointer(v))
	if align := min(vz.computed(a.Root).at(a.Offset), ir.AlignTo(1<<(bits.Len64(uint64(size))-1))); align > stated {
		vz.attain(a.Root, align)
		f.Edit(v).Align, vz.changed = align, pass.Insts
	}
}
