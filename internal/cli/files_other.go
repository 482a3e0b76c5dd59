//go:build !unix

package cli

import (
	"io/fs"
	"os"
)

func openFile(path string, flag int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, flag, mode)
}

// mapFile returns nil, since Windows would not let the output replace a mapped input.
func mapFile(*os.File, int) []byte { return nil }
