// Package startup sets the Go runtime up for a process that lives for a few milliseconds.
// Only the command uses it, since its settings are global. None of them changes a result.
package startup

import (
	"runtime"
	"runtime/debug"
)

// The sizes of heap from which it is worth preparing, and from which it repays huge pages,
// which take milliseconds each if a virtual machine's host has taken them back.
const (
	smallHeap = 64 << 10
	largeHeap = 1 << 20
)

var prepared bool

// PrepareHeap readies the heap for work that allocates about so many bytes, unless that has been done.
func PrepareHeap(bytes int) {
	if bytes < smallHeap || prepared {
		return
	}
	prepared = true
	delayFirstCollection()
	if bytes >= largeHeap {
		useHugePages()
	}
}

// heapFloor is the memory below which collecting garbage costs a short run more than it saves.
const heapFloor = 24 << 20

// delayFirstCollection lets the heap reach heapFloor, and then gives the collector back its setting.
func delayFirstCollection() {
	const usualFloor = 4 << 20 // which the runtime scales by the percentage
	percent := debug.SetGCPercent(100 * heapFloor / usualFloor)
	afterCollection(func() { debug.SetGCPercent(percent) })
}

// afterCollection calls do once the next collection has ended. A cleanup would wait until all
// the heap has been swept, but an object with pages of its own is among the first to be.
func afterCollection(do func()) {
	type sentinel [40 << 10]byte
	runtime.SetFinalizer(new(sentinel), func(*sentinel) { do() })
}
