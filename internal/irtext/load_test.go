package irtext_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/link"
	"github.com/llptx/llptx/ir"
)

// load reads, upgrades and verifies all of a text on one goroutine.
func load(text []byte, keepNames bool) (*ir.Module, error) {
	source := link.Source{Name: "in.ll", Data: text}
	return link.Load(context.Background(), source, new(diag.List), link.Options{Jobs: 1, KeepNames: keepNames})
}

// repeat joins n copies of a format, in which %[1]d counts from 1 and %[2]d is one less.
func repeat(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i+1, i)
	}
	return b.String()
}
