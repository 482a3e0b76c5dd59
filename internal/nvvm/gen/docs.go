package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
)

// docsHead is the top of the reference page, with a verb for the number of names.
//
//go:embed head.md
var docsHead string

// formatDocs writes the reference page: for each section, a line for each requirement.
func formatDocs(sections []section, rows []row) []byte {
	var out bytes.Buffer
	names := slices.CompactFunc(slices.Clone(rows), func(a, b row) bool { return a.Name == b.Name })
	fmt.Fprintf(&out, docsHead, len(names))
	for _, s := range sections {
		var order []nvvm.Requirement
		patterns := map[nvvm.Requirement][]string{}
		for _, f := range s.families {
			if patterns[f.Needs] == nil {
				order = append(order, f.Needs)
			}
			if pattern := f.docPattern() + f.docTypes(rows); !slices.Contains(patterns[f.Needs], pattern) {
				patterns[f.Needs] = append(patterns[f.Needs], pattern)
			}
		}
		fmt.Fprintf(&out, "\n## %s\n\n| Needs | Intrinsics |\n|---|---|\n", s.title)
		for _, needs := range order {
			fmt.Fprintf(&out, "| %v | %s |\n", needs, strings.Join(patterns[needs], ", "))
		}
	}
	return out.Bytes()
}

// docPattern returns the family's name with its choices spelled for readers: shfl.{up,down}[.p].
func (f Family) docPattern() string {
	pattern := choicePattern.ReplaceAllStringFunc(f.Name, func(text string) string {
		_, alternatives := parseChoice(text)
		alternatives = slices.Compact(alternatives)
		switch {
		case alternatives[0] == "":
			return "[" + strings.Join(alternatives[1:], ",") + "]"
		case len(alternatives) == 1:
			return alternatives[0]
		}
		return "{" + strings.Join(alternatives, ",") + "}"
	})
	if f.Overloaded {
		pattern += ".*"
	}
	return "`" + pattern + "`"
}

// docTypes returns the result types of a family that holds only some of the overloads of its names.
func (f Family) docTypes(all []row) string {
	own, _ := f.rows() // expandAll has reported any error
	if !slices.ContainsFunc(all, func(r row) bool { return r.Name == own[0].Name && r.Needs != f.Needs }) {
		return ""
	}
	var types []string
	for _, r := range own {
		if result, _, _ := strings.Cut(r.Sig, " "); !slices.Contains(types, result) {
			types = append(types, result)
		}
	}
	return " (" + strings.Join(types, ", ") + ")"
}
