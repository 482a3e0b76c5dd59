package run

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/llptx/llptx/internal/launch"
)

// A long buffer is shown as its first and last elements.
const previewHead, previewTail = 8, 4

func preview(w io.Writer, args []launch.Arg) error {
	var text strings.Builder
	for i, a := range args {
		if a.Kind != launch.Buffer {
			continue
		}
		fmt.Fprintf(&text, "arg%d %s[%d]:", i, a.Type, a.Len())
		for j := 0; j < a.Len(); j++ {
			if j == previewHead && a.Len() > 2*previewHead {
				text.WriteString(" ...")
				j = a.Len() - previewTail
			}
			text.WriteString(" " + a.Type.Format(a.Bits(j)))
		}
		text.WriteString("\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// save writes every buffer before it replaces any file, so that a failure
// leaves the earlier results as they were.
func save(dir string, args []launch.Arg) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(dir, ".llptx-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }() // the results do not depend on it
	var names []string
	for i, a := range args {
		if a.Kind == launch.Buffer {
			names = append(names, fmt.Sprintf("arg%d.npy", i))
			if err := os.WriteFile(filepath.Join(staging, names[len(names)-1]), a.Encode(), 0o666); err != nil {
				return err
			}
		}
	}
	for _, name := range names {
		if err := os.Rename(filepath.Join(staging, name), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}
