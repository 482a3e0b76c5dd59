//go:build unix

package cli

import (
	"io/fs"
	"os"
	"syscall"

	"github.com/llptx/llptx/internal/startup"
)

// openFile is [os.OpenFile] without the attempt to poll the file, whose setting up costs as
// much as parsing a small kernel.
func openFile(path string, flag int, mode fs.FileMode) (*os.File, error) {
	fd, err := syscall.Open(path, flag|syscall.O_CLOEXEC, uint32(mode.Perm()))
	if err != nil {
		return os.OpenFile(path, flag, mode) // which retries if interrupted, and words the error
	}
	return os.NewFile(uintptr(fd), path), nil
}

// largeFile is the size from which a mapped file is a good part of a compile's memory.
const largeFile = 2 << 20

// mapFile returns the bytes of a file without copying them, or nil. They stay until the process ends.
func mapFile(file *os.File, size int) []byte {
	data, _ := syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_PRIVATE)
	if len(data) >= largeFile {
		startup.ShedPages(data)
	}
	return data
}
