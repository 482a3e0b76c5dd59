// Command llptx compiles LLVM IR to NVIDIA PTX. Run "llptx help" for its commands.
package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/llptx/llptx/internal/cli"
)

func main() {
	delayFirstCollection()
	os.Exit(cli.Main(os.Args))
}

// heapFloor is the memory below which collecting garbage costs a short run more than it saves.
const heapFloor = 48 << 20

// delayFirstCollection lets the heap reach heapFloor, and then gives the collector back its settings.
func delayFirstCollection() {
	percent := debug.SetGCPercent(-1)
	limit := debug.SetMemoryLimit(heapFloor)
	runtime.AddCleanup(new([math.MaxUint8]byte), func(struct{}) {
		debug.SetMemoryLimit(limit)
		debug.SetGCPercent(percent)
	}, struct{}{})
}
