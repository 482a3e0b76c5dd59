//go:build !nogpu && (amd64 || arm64)

package cuda

import "golang.org/x/sys/windows"

func openDriver() (lookUp func(name string) (uintptr, error), err error) {
	// Only System32 is searched, so that a file in the working folder is never loaded.
	handle, err := windows.LoadLibraryEx("nvcuda.dll", 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	return func(name string) (uintptr, error) { return windows.GetProcAddress(handle, name) }, err
}
