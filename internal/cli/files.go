package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/llptx/llptx"
)

// standardStream is the file name that means standard input or output.
const standardStream = "-"

func readInput(path string) (llptx.Source, error) {
	if path != standardStream {
		return llptx.ReadFile(path)
	}
	data, err := io.ReadAll(os.Stdin)
	return llptx.Source{Name: "<stdin>", Data: data}, err
}

// readInputs reads the named files, or standard input if there are none.
func readInputs(paths []string) ([]llptx.Source, error) {
	if len(paths) == 0 {
		paths = []string{standardStream}
	}
	return readEach(paths, readInput)
}

func readLibrary(path string) (_ llptx.Source, err error) {
	if path == "libdevice" {
		if path, err = llptx.FindLibdevice(); err != nil {
			return llptx.Source{}, err
		}
	}
	return readInput(path)
}

func readEach(paths []string, read func(string) (llptx.Source, error)) (sources []llptx.Source, err error) {
	sources = make([]llptx.Source, len(paths))
	for i, path := range paths {
		if sources[i], err = read(path); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// writeOutput replaces a file whole or not at all. A device or pipe is written as it stands.
func writeOutput(path string, data []byte) error {
	if path == "" || path == standardStream {
		_, err := os.Stdout.Write(data)
		return err
	}
	mode := fs.FileMode(0o666)
	if info, err := os.Lstat(path); err == nil {
		if info.Mode()&fs.ModeSymlink != 0 {
			if target, err := filepath.EvalSymlinks(path); err == nil {
				return writeOutput(target, data)
			}
		}
		if mode = info.Mode(); !mode.IsRegular() {
			return os.WriteFile(path, data, 0o666)
		}
	}
	draft := path + ".tmp" + strconv.Itoa(os.Getpid())
	err := os.WriteFile(draft, data, mode)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft) // it may never have been made
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return nil
}

// isPTX tells PTX, which starts with a directive or a C comment, from IR, which never does.
func isPTX(data []byte) bool {
	text := bytes.TrimLeft(data, "\uFEFF \t\r\n")
	return bytes.HasPrefix(text, []byte(".")) || bytes.HasPrefix(text, []byte("//")) ||
		bytes.HasPrefix(text, []byte("/*")) && bytes.Contains(text, []byte(".version"))
}
