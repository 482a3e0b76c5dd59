package build

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/llptx/llptx/ir"
)

// MaxThreads promises that no launch has more threads in a block than the product of one to
// three extents. It lets ptxas give each thread more registers.
func (k *Kernel) MaxThreads(extents ...int) { k.limit("nvvm.maxntid", extents...) }

// RequireThreads fixes the shape of a block, by one to three extents.
func (k *Kernel) RequireThreads(extents ...int) { k.limit("nvvm.reqntid", extents...) }

// RequireCluster fixes the blocks in a cluster, by one to three extents. It needs sm_90.
func (k *Kernel) RequireCluster(extents ...int) { k.limit("nvvm.cluster_dim", extents...) }

// MinBlocks asks that so many blocks fit on a multiprocessor at once.
func (k *Kernel) MinBlocks(n int) { k.limit("nvvm.minctasm", n) }

// MaxRegisters limits the registers of each thread.
func (k *Kernel) MaxRegisters(n int) { k.limit("nvvm.maxnreg", n) }

func (k *Kernel) limit(attribute string, extents ...int) {
	if len(extents) == 0 || len(extents) > 3 || slices.Min(extents) < 1 {
		k.failf("a launch limit takes one to three numbers above 0, not %v", extents)
	}
	if k.module.ok() {
		words := make([]string, len(extents))
		for i, extent := range extents {
			words[i] = strconv.Itoa(extent)
		}
		k.global.AddAttrs(ir.FuncSlot, ir.StringAttr(attribute, strings.Join(words, ",")))
	}
}

// Axis is a dimension of a launch.
type Axis uint8

// The axes.
const (
	X Axis = iota
	Y
	Z
)

// ThreadIndex returns the thread's place in its block.
func (k *Kernel) ThreadIndex(a Axis) Value[int32] { return k.special("tid", a) }

// BlockIndex returns the block's place in the grid.
func (k *Kernel) BlockIndex(a Axis) Value[int32] { return k.special("ctaid", a) }

// BlockSize returns the threads in a block.
func (k *Kernel) BlockSize(a Axis) Value[int32] { return k.special("ntid", a) }

// GridSize returns the blocks in the grid.
func (k *Kernel) GridSize(a Axis) Value[int32] { return k.special("nctaid", a) }

// GlobalIndex returns the thread's place in the grid.
func (k *Kernel) GlobalIndex(a Axis) Value[int32] {
	return k.BlockIndex(a).Mul(k.BlockSize(a)).Add(k.ThreadIndex(a))
}

func (k *Kernel) special(register string, a Axis) Value[int32] {
	if a > Z {
		k.failf("there is no axis %d", a)
	}
	return Value[int32]{k.emit(func(b *ir.Builder) ir.Value {
		return callNVVM(b, fmt.Sprintf("read.ptx.sreg.%s.%c", register, 'x'+a), ir.I32)
	})}
}
