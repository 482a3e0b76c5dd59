//go:build !linux

package startup

// useHugePages does nothing: only Linux gives huge pages to a process that asks in passing.
func useHugePages() {}

// ShedPages does nothing: the pages of a mapped file stay until the system wants them.
func ShedPages([]byte) {}
