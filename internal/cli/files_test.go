package cli

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestOutputKeepsItsPermissions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.ptx")
	if err := errors.Join(writeOutput(path, nil), os.Chmod(path, 0o666)); err != nil { // which a umask would narrow
		t.Fatal(err)
	}
	if err := writeOutput(path, []byte("new")); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o666 {
		t.Errorf("got %v, %v", info, err)
	}
}

// TestReplaceInput writes over a file that has been read, and perhaps mapped.
func TestReplaceInput(t *testing.T) {
	for _, size := range []int{0, 1, leastMapped - 1, leastMapped, 3*leastMapped + 1} {
		path, want := filepath.Join(t.TempDir(), "in.ll"), bytes.Repeat([]byte{';'}, size)
		if err := writeOutput(path, want); err != nil {
			t.Fatal(err)
		}
		got, err := readFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if err := writeOutput(path, []byte("new")); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(got, want) {
			t.Errorf("the %d bytes read from a file of %d differ from it", len(got), size)
		}
		if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
			t.Errorf("the folder holds %v, want only the file", files)
		}
		if now, _ := os.ReadFile(path); string(now) != "new" {
			t.Errorf("the file holds %q, want it replaced", now)
		}
	}
}
