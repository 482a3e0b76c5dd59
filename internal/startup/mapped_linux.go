package startup

import "syscall"

// ShedPages gives back the pages of a read-only file mapping after each collection. Most of an
// input is read once, and what is read again comes back from the kernel's cache.
func ShedPages(mapping []byte) {
	afterCollection(func() {
		_ = syscall.Madvise(mapping, syscall.MADV_DONTNEED) // if it fails, the pages only stay
		ShedPages(mapping)
	})
}
