package vectorize

import (
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// maxPairDepth is how many operations deep a pair is followed.
const maxPairDepth = 12

// The first GPUs that do arithmetic on pairs of each type.
var (
	needsHalfPairs   = nvvm.Requirement{SM: 53}
	needsBFloatPairs = nvvm.Requirement{SM: 90, PTX: 78}
	needsShortPairs  = nvvm.Requirement{SM: 90, PTX: 80}
)

// notePair remembers an insertelement that may complete a register of two 16-bit lanes.
func (vz *vectorizer) notePair(insert ir.Value) {
	f := vz.f
	if t := f.Type(f.Arg(insert, 1)); t == ir.Half && vz.c.Meets(needsHalfPairs) ||
		t == ir.BFloat && vz.c.Meets(needsBFloatPairs) || t == ir.I16 && vz.c.Meets(needsShortPairs) {
		vz.pairs = append(vz.pairs, insert)
	}
}

// computeInPairs does once, on both lanes, the arithmetic that leads to each half of a register:
//
//	%x = fadd half %a0, %b0
//	%y = fadd half %a1, %b1     ; if %x and %y become neighbours, both come from one fadd of <2 x half>
func (vz *vectorizer) computeInPairs(high ir.Value) {
	f, low := vz.f, vz.f.Arg(high, 0)
	if f.Op(low) != ir.InsertElement || f.BlockOf(low) != f.BlockOf(high) || !f.HasOneUse(low) || !areNeighbours(f, f.Arg(low, 2), f.Arg(high, 2)) {
		return
	}
	x, y := f.Arg(low, 1), f.Arg(high, 1)
	vz.block = f.BlockOf(high)
	if !vz.areTwins(x, y) || vz.gain(x, y, maxPairDepth) < 0 {
		return
	}
	f.InsertBefore(high, low)
	b := f.Before(low)
	both := vz.pack(&b, x, y, maxPairDepth)
	f.SetArg(low, 1, b.Extract(both, 0))
	f.SetArg(high, 1, b.Extract(both, 1))
	vz.stale, vz.changed = append(vz.stale, x, y), pass.Insts
}

// areNeighbours reports whether two indices are those of the halves of one register.
func areNeighbours(f *ir.Func, low, high ir.Value) bool {
	i, okLow := f.IntValue(low)
	j, okHigh := f.IntValue(high)
	return okLow && okHigh && i%2 == 0 && j == i+1
}

// areTwins reports whether two values come from one operation that has a form for pairs, and serve nothing else.
func (vz *vectorizer) areTwins(x, y ir.Value) bool {
	f := vz.f
	if f.BlockOf(x) != vz.block || f.BlockOf(y) != vz.block || f.Op(x) != f.Op(y) || !f.HasOneUse(x) || !f.HasOneUse(y) {
		return false
	}
	switch f.Op(x) {
	case ir.FAdd, ir.FSub, ir.FMul, ir.FNeg, ir.Add, ir.And, ir.Or, ir.Xor:
		return true
	}
	switch id := f.Intrinsic(x); id {
	case ir.FMA, ir.FMulAdd, ir.FAbs, ir.MinNum, ir.MaxNum, ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		return f.Intrinsic(y) == id
	}
	return false
}

func operands(f *ir.Func, v ir.Value) []ir.Value {
	if f.Op(v) == ir.Call {
		return f.CallArgs(v)
	}
	return f.Args(v)
}

// gain returns how many instructions are saved by having two values in one register.
func (vz *vectorizer) gain(x, y ir.Value, depth int) int {
	f := vz.f
	switch {
	case x == y || x.IsConst() && y.IsConst():
		return 0
	case f.Op(x) == ir.ExtractElement && f.Op(y) == ir.ExtractElement && f.Arg(x, 0) == f.Arg(y, 0) && areNeighbours(f, f.Arg(x, 1), f.Arg(y, 1)):
		return 0
	case depth == 0 || !vz.areTwins(x, y):
		return -1
	}
	total := 1
	for i, arg := range operands(f, x) {
		total += vz.gain(arg, f.Arg(y, i), depth-1)
	}
	return max(total, -1)
}

// pack returns a vector of two values.
func (vz *vectorizer) pack(b *ir.Builder, x, y ir.Value, depth int) ir.Value {
	f := vz.f
	t := f.VectorType(f.Type(x), 2)
	if x.IsConst() && y.IsConst() {
		return f.Aggregate(t, []ir.Value{x, y})
	}
	if !vz.areTwins(x, y) || vz.gain(x, y, depth) < 0 {
		return b.Insert(b.Insert(f.Poison(t), x, 0), y, 1)
	}
	args := make([]ir.Value, 0, 3)
	for i, arg := range operands(f, x) {
		args = append(args, vz.pack(b, arg, f.Arg(y, i), depth-1))
	}
	var both ir.Value
	if f.Op(x) == ir.Call {
		both = b.Intrinsic(f.Intrinsic(x), t, args...)
	} else {
		both = b.Emit(ir.Inst{Op: f.Op(x), Type: t}, args...)
	}
	f.Edit(both).Flags, f.Edit(both).Loc = f.Flags(x)&f.Flags(y), f.Inst(x).Loc
	return both
}
