// Package vectorize joins the loads, or the stores, of adjacent bytes in a block:
//
//	%x = load float, ptr %p, align 8
//	%q = getelementptr i8, ptr %p, i64 4
//	%y = load float, ptr %q, align 4    ; both become lanes of one load of <2 x float>
//
// The joined access is aligned to its size, as PTX requires. It takes the place of the first
// load or of the last store, so the others must be free to pass all that lies between.
package vectorize

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Pass is the load and store vectoriser.
var Pass = pass.Pass{Name: "vectorize", Func: run}

// The sizes of the widest access, and of the widest to global memory where the target has that.
const (
	widest       = 16
	widestGlobal = 32
)

var needsWidestGlobal = nvvm.Requirement{SM: 100, PTX: 88}

type vectorizer struct {
	pass.Forgetful
	f       *ir.Func
	c       *pass.Context
	block   ir.Block
	assumed scratch.Map[analysis.Root, assumption]
	assumes bool
	aliases *analysis.Aliases
	changed pass.Changed

	// A stretch is a run of instructions that is executed whole, or not at all.
	insts    []ir.Value // those of the stretch that touch memory
	accesses []access   // likewise
	writes   []int32    // which of them may write
	sorted   []slot
	perRoot  scratch.Map[analysis.Root, rootInfo]
	members  []int32
	stale    []ir.Value // what may have lost its last use
	pairs    []ir.Value
}

// access is an instruction of the stretch. Its place there is its index.
type access struct {
	analysis.Location
	inst ir.Value
	kind kind
	// writesBefore is how many of vectorizer.writes come earlier.
	writesBefore int32
	// slot is the access's index in vectorizer.sorted while it may still be joined, and otherwise -1.
	slot int32
	// joined leads through the loads that now happen here, and is 0 at the end. moved marks those.
	joined int32
	moved  bool
}

type kind uint8

const (
	other kind = iota
	load
	store
)

// slot orders accesses so that those that might be joined are neighbours.
type slot struct {
	class  uint64 // the root, the type of the pointer and the kind
	offset int64
	index  int32
}

func (a slot) isBefore(b slot) bool {
	return a.class < b.class || a.class == b.class && (a.offset < b.offset || a.offset == b.offset && a.index < b.index)
}

// compareSlots orders two slots, which are never equal.
func compareSlots(a, b slot) int {
	if a.isBefore(b) {
		return -1
	}
	return 1
}

func run(c *pass.Context, f *ir.Func) pass.Changed {
	vz := pass.Scratch[vectorizer](c)
	vz.f, vz.c, vz.changed = f, c, pass.Nothing
	vz.aliases = c.Aliases(f)
	vz.assumed.Clear()
	vz.assumes = false
	for b := range f.Blocks() {
		var count [store + 1]int
		vz.block = b
		for v := range f.InstsIn(b) {
			if op := f.Op(v); op < ir.Load { // most instructions only compute
				if op == ir.InsertElement {
					vz.notePair(v)
				}
				continue
			}
			effects := analysis.EffectsOf(f, v)
			if effects.Has(analysis.MayStop) || f.Op(v).IsTerminator() {
				if (count[load] > 1 || count[store] > 1) && slices.ContainsFunc(vz.insts, vz.mayBeOverAligned) {
					vz.stretch()
				}
				vz.insts, count = vz.insts[:0], [store + 1]int{}
			} else if effects.Has(analysis.Reads | analysis.Writes) {
				vz.insts = append(vz.insts, v)
				if k := kindOf(f, v); k != other {
					count[k]++
					vz.realign(v)
				}
			} else if effects != 0 && f.Intrinsic(v) == ir.Assume {
				vz.assume(v)
			}
		}
	}
	for len(vz.pairs) > 0 {
		vz.computeInPairs(scratch.Pop(&vz.pairs))
	}
	for len(vz.stale) > 0 {
		rewire.RemoveIfDead(f, scratch.Pop(&vz.stale))
	}
	return vz.changed
}

func kindOf(f *ir.Func, v ir.Value) kind {
	switch in := f.Inst(v); {
	case in.Flags.Has(ir.Volatile) || in.Order != ir.NotAtomic:
	case in.Op == ir.Load:
		return load
	case in.Op == ir.Store:
		return store
	}
	return other
}

// stretch joins loads from the first on, and then stores from the last back.
func (vz *vectorizer) stretch() {
	vz.collect()
	if len(vz.sorted) < 2 {
		return
	}
	slices.SortFunc(vz.sorted, compareSlots)
	for i, s := range vz.sorted {
		vz.accesses[s.index].slot = int32(i)
	}
	for i := range vz.accesses {
		if a := &vz.accesses[i]; a.kind == load && a.slot >= 0 {
			vz.lead(int32(i))
		}
	}
	for i := len(vz.accesses) - 1; i >= 0; i-- {
		if a := &vz.accesses[i]; a.kind == store && a.slot >= 0 {
			vz.lead(int32(i))
		}
	}
}

func (vz *vectorizer) collect() {
	f := vz.f
	vz.accesses, vz.writes, vz.sorted = slices.Grow(vz.accesses[:0], len(vz.insts)), vz.writes[:0], vz.sorted[:0]
	vz.perRoot.Clear()
	for i, v := range vz.insts {
		a := access{inst: v, kind: kindOf(f, v), writesBefore: int32(len(vz.writes)), slot: -1}
		if a.kind != other {
			a.Location = vz.aliases.Of(v)
			vz.learn(&a)
		}
		if a.kind == store || a.kind == other && analysis.EffectsOf(f, v).Has(analysis.Writes) {
			vz.writes = append(vz.writes, int32(i))
		}
		vz.accesses = append(vz.accesses, a)
	}
	for i := range vz.accesses {
		a := &vz.accesses[i]
		if a.kind == other || vz.perRoot.Get(a.Root).count < 2 || laneSize(f, f.AccessType(a.inst)) == 0 {
			continue
		}
		if limit := vz.limit(a); a.Size < limit && vz.attainable(a, limit).align.Bytes() > a.Size {
			class := uint64(a.Root)<<32 | uint64(f.Space(f.Type(f.Pointer(a.inst))))<<2 | uint64(a.kind)
			vz.sorted = append(vz.sorted, slot{class, a.Offset, int32(i)})
		}
	}
}

// limit returns the size of the widest access that one could become part of.
func (vz *vectorizer) limit(a *access) int64 {
	f := vz.f
	if f.Space(f.Type(f.Pointer(a.inst))) == nvvm.Global && vz.c.Meets(needsWidestGlobal) {
		return widestGlobal
	}
	return widest
}
