package startup

import (
	"iter"
	"syscall"
	"unsafe"

	"github.com/llptx/llptx/internal/startup/stack"
)

const (
	hugePage = 2 << 20
	// advisedHeap is a little more than heapFloor, and a power of two as stacks are.
	advisedHeap = 32 << 20
)

// useHugePages asks for huge pages under the next advisedHeap bytes of the heap. Faulting
// memory in by small pages costs ten times as much, and is a quarter of a compile.
//
// Advice holds only for memory that is mapped, and the runtime maps its heap as it grows. So the
// heap is grown first, by a goroutine with a large stack, which is the one kind of memory
// that is freed without a collection. A runtime that behaves otherwise loses only the speed.
func useHugePages() {
	start := skipToHugePage()
	run, _ := iter.Pull(func(func(struct{}) bool) { // unlike a go statement, this wakes no thread
		stack.Reserve[[advisedHeap * 3 / 4]byte]() // the size is rounded up
	})
	run()
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, start, advisedHeap+hugePage, syscall.MADV_HUGEPAGE)
}

// skipped makes allocations escape to the heap.
var skipped *[32 << 10]byte

// skipToHugePage uses up, without touching it, the rest of the huge page in which the heap ends,
// where it is too late for advice. It returns the address of the next.
func skipToHugePage() uintptr {
	next := func() uintptr {
		skipped = new([32 << 10]byte)
		return uintptr(unsafe.Pointer(skipped)) &^ (hugePage - 1)
	}
	for first := next(); ; {
		if page := next(); page > first {
			return page
		}
	}
}
