package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/llptx/llptx"
)

// standardStream is the file name that means standard input or output.
const standardStream = "-"

func readInput(path string) (llptx.Source, error) {
	if path != standardStream {
		data, err := readFile(path)
		return llptx.Source{Name: path, Data: data}, err
	}
	data, err := io.ReadAll(os.Stdin)
	return llptx.Source{Name: "<stdin>", Data: data}, err
}

// leastMapped is the size from which mapping a file is cheaper than copying it.
const leastMapped = 16 << 10

func readFile(path string) ([]byte, error) {
	file, err := openFile(path, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // nothing was written
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil && info.Size() < leastMapped {
		data.Grow(int(info.Size()) + bytes.MinRead)
	} else if err == nil && info.Size() <= math.MaxInt {
		if mapped := mapFile(file, int(info.Size())); mapped != nil {
			return mapped, nil
		}
	}
	_, err = data.ReadFrom(file)
	return data.Bytes(), err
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
	info, err := os.Lstat(path)
	if err == nil {
		if info.Mode()&fs.ModeSymlink != 0 {
			if target, err := filepath.EvalSymlinks(path); err == nil {
				return writeOutput(target, data)
			}
		}
		if !info.Mode().IsRegular() {
			return os.WriteFile(path, data, 0o666)
		}
	}
	draft := path + ".tmp" + strconv.Itoa(os.Getpid())
	err = createFile(draft, data, info)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft) // it may never have been made
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return nil
}

// createFile gives the new file the permissions of the one that it will replace, unless that is nil.
func createFile(path string, data []byte, replaced fs.FileInfo) error {
	file, err := openFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	if replaced != nil {
		_ = file.Chmod(replaced.Mode()) // some file systems have no permissions
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}

// isPTX tells PTX, which starts with a directive or a C comment, from IR, which never does.
func isPTX(data []byte) bool {
	text := bytes.TrimLeft(data, "\uFEFF \t\r\n")
	return bytes.HasPrefix(text, []byte(".")) || bytes.HasPrefix(text, []byte("//")) ||
		bytes.HasPrefix(text, []byte("/*")) && bytes.Contains(text, []byte(".version"))
}
