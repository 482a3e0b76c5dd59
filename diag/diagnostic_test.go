package diag_test

import (
	"testing"

	"github.com/llptx/llptx/diag"
)

func TestFileWithoutANameStillHasLines(t *testing.T) {
	var list diag.List
	file := list.AddFile("", []byte("one\ntwo"))
	list.Errorf(file.Pos(5), "here")
	if got, want := list.Err().Error(), "2:2: error: here\ntwo\n ^"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
