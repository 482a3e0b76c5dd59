package memory

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

// maxIndexSteps bounds the getelementptrs between a local and a load from it.
const maxIndexSteps = 6

// readOriginal makes a load from anywhere in a local that one memcpy filled read the original:
//
//	memcpy(%copy, %array, all of it)
//	%v = load (gep %copy, %i)          ; becomes load (gep %array, %i)
//
// Languages whose arrays are values copy one each time that they index it. The load is within
// the local, so whatever its index, the copy covers it.
func (fw *Forwarder) readOriginal(load ir.Value, at point) ir.Value {
	f, local, align := fw.f, fw.f.Pointer(load), fw.f.Inst(load).Align
	steps := make([]ir.Value, 0, maxIndexSteps)
	for ; f.Op(local) == ir.GEP && len(steps) < maxIndexSteps; local = f.Arg(local, 0) {
		steps = append(steps, local)
	}
	if f.Op(local) != ir.Alloca || f.Inst(local).Align < align {
		return ir.NoValue
	}
	whole := analysis.Location{Address: fw.aliases.Address(local), Size: analysis.Extent(f, local)}
	if whole.Size <= 0 {
		return ir.NoValue
	}
	s, ok := fw.dominating(&whole, at)
	if !ok || !isCopy(f, s.inst) || s.offset != whole.Offset || f.Type(f.Arg(s.inst, 1)) != f.Type(local) {
		return ir.NoValue
	}
	original, originalAlign := fw.original(&s, &whole)
	if originalAlign > align && !fw.aliases.IsStack(original.Object) && f.Op(f.Arg(s.inst, 1)) != ir.GlobalAddr {
		return ir.NoValue // the copy can use wide loads, which nothing else would know to be aligned
	}
	if originalAlign < align || !fw.unchanged(&whole, s.at, at) || !fw.unchanged(&original, s.at, at) {
		return ir.NoValue
	}
	b, ptr := f.Before(load), f.Arg(s.inst, 1)
	for _, step := range slices.Backward(steps) {
		ptr = b.GEP(f.Flags(step), f.Inst(step).Elem, ptr, f.Args(step)[1:]...)
	}
	return b.Load(f.Type(load), ptr, align)
}
