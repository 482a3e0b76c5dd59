package analysis

import (
	"math"
	"strconv"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// specialRange is [nvvm.Intrinsic.Range], narrowed by the launch limits of the function that reads the register.
func specialRange(function *ir.Global, in *nvvm.Intrinsic) (least, greatest uint32, ok bool) {
	least, greatest, ok = in.Range()
	if in.Kind != nvvm.ThreadID && in.Kind != nvvm.BlockDim || !function.IsKernel() {
		return least, greatest, ok
	}
	size := uint64(math.MaxUint32)
	required, exact := blockLimit(function, nvvm.AttrRequiredThreads)
	if exact {
		size = required[in.Axis()]
	} else if most, ok := blockLimit(function, nvvm.AttrMaxThreads); ok {
		size = most[0] * most[1] * most[2] // only the product is enforced
	}
	if in.Kind == nvvm.ThreadID {
		return 0, uint32(min(uint64(greatest), size-1)), true
	}
	greatest = uint32(min(uint64(greatest), size))
	if exact {
		least = greatest
	}
	return least, greatest, true
}

// blockLimit reads the extents in one of a kernel's attributes, without allocating.
func blockLimit(kernel *ir.Global, key string) (size [3]uint64, ok bool) {
	text, ok := kernel.StringAttr(key)
	size = [3]uint64{1, 1, 1}
	for axis := 0; text != "" && axis < len(size); axis++ {
		var word string
		word, text, _ = strings.Cut(text, ",")
		n, err := strconv.ParseUint(word, 10, 16)
		size[axis], ok = n, ok && err == nil && n > 0
	}
	return size, ok
}
