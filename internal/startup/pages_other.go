//go:build !linux

package startup

// useHugePages does nothing: only Linux gives huge pages to a process that asks in passing.
func useHugePages() {}
