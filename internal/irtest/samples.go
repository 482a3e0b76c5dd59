package irtest

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Samples returns the IR, valid or not, in the .ll files and the scripts under some folders.
func Samples(t testing.TB, folders ...string) (all []txtar.File) {
	t.Helper()
	add := func(path string, _ fs.DirEntry, err error) error {
		kind := filepath.Ext(path)
		if err != nil || kind != ".ll" && kind != ".txtar" {
			return err
		}
		data, err := os.ReadFile(path)
		if kind == ".ll" {
			all = append(all, txtar.File{Name: path, Data: data})
			return err
		}
		for _, file := range txtar.Parse(data).Files {
			if strings.HasSuffix(file.Name, ".ll") {
				all = append(all, txtar.File{Name: path + ":" + file.Name, Data: file.Data})
			}
		}
		return err
	}
	for _, folder := range folders {
		before := len(all)
		if err := filepath.WalkDir(folder, add); err != nil || len(all) == before {
			t.Fatalf("no IR in %s: %v", folder, err)
		}
	}
	return all
}

var (
	function   = regexp.MustCompile(`(?m)^(?:declare .*|define (?s:.*?)^})\n?`)
	globalName = regexp.MustCompile(`@(?:"[^"]*"|[\w.$-]+)`)
)

// Pieces returns a module for each function that a module defines, without the functions that it
// does not need. A change to a small module is more likely to matter, and quicker to try.
func Pieces(module string) (pieces []string) {
	functions, rest := map[string]string{}, function.ReplaceAllString(module, "")
	var defined []string
	for _, text := range function.FindAllString(module, -1) {
		name := globalName.FindString(text)
		functions[name] = text
		if strings.HasPrefix(text, "define") {
			defined = append(defined, name)
		}
	}
	namedByRest := globalName.FindAllString(rest, -1)
	for _, name := range defined {
		if len(pieces) > 0 && slices.Contains(namedByRest, name) {
			continue // every other piece has it too
		}
		piece, taken := []byte(rest), map[string]bool{}
		for wanted := append(slices.Clone(namedByRest), name); len(wanted) > 0; wanted = wanted[1:] {
			if text := functions[wanted[0]]; !taken[wanted[0]] {
				taken[wanted[0]], piece = true, append(piece, text...)
				wanted = append(wanted, globalName.FindAllString(text, -1)...)
			}
		}
		pieces = append(pieces, string(piece))
	}
	if len(pieces) == 0 {
		return []string{module}
	}
	return pieces
}
