package llptx_test

import (
	"strings"
	"testing"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/ir/build"
)

func TestMessagesAboutSources(t *testing.T) {
	const function = "define void @f() {\n  ret void\n}\n"
	m := build.NewModule()
	m.Kernel("k")
	used, err := m.Finish()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := llptx.Compile(t.Context(), llptx.Options{}, llptx.Source{Module: used}); err != nil {
		t.Fatal(err)
	}
	for want, inputs := range map[string][]llptx.Source{
		"the module has been compiled already": {{Module: used}},
		"in <unnamed 1> and in <unnamed 2>":    {{Data: []byte(function)}, {Data: []byte(function)}},
		"old.ll:4:1: error":                    {{Name: "old.ll", Data: []byte(strings.ReplaceAll(function+"?\n", "\n", "\r"))}},
	} {
		if _, err := llptx.Compile(t.Context(), llptx.Options{}, inputs...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
