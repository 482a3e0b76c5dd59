package build

import "github.com/llptx/llptx/ir"

// Barrier waits for all threads of the block, and makes their earlier writes visible to each
// other. Every thread of the block must reach it.
func (k *Kernel) Barrier() {
	k.emit(func(b *ir.Builder) ir.Value {
		return callNVVM(b, "barrier.cta.sync.aligned.all", ir.Void, b.F.Int(ir.I32, 0))
	})
}

// Word is the types that a warp can exchange in one step.
type Word interface{ int32 | uint32 | float32 }

// Shuffle returns the x of a lane of the warp. All 32 lanes must call it together.
func Shuffle[T Word](x Value[T], lane Value[int32]) Value[T] { return shuffle("idx", x, lane) }

// ShuffleDown returns the x of the lane that is some way above the thread's, or its own if
// there is none. All 32 lanes must call it together.
func ShuffleDown[T Word](x Value[T], by Value[int32]) Value[T] { return shuffle("down", x, by) }

// ShuffleXor returns the x of the lane whose number differs from the thread's by the bits of
// mask. All 32 lanes must call it together.
func ShuffleXor[T Word](x Value[T], mask Value[int32]) Value[T] { return shuffle("bfly", x, mask) }

func shuffle[T Word](mode string, x Value[T], lane Value[int32]) Value[T] {
	const allLanes, lastLane = -1, 31
	return Value[T]{emit(func(b *ir.Builder) ir.Value {
		name := "shfl.sync." + mode + formFor[T](".i32", ".i32", ".f32")
		return callNVVM(b, name, typeOf[T]().ir, b.F.Int(ir.I32, allLanes), x.ir, lane.ir, b.F.Int(ir.I32, lastLane))
	}, x.operand, lane.operand)}
}
