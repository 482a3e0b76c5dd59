// Command gen expands the families of intrinsics into the static table of
// package nvvm, and into their reference page.
package main

import (
	"flag"
	"log"
	"os"
)

// A section is a group of families under one heading of the reference page.
type section struct {
	title    string
	families []Family
}

func sections() []section {
	return []section{
		{"Special registers", registerFamilies()},
		{"Integer arithmetic", integerFamilies()},
		{"Floating-point arithmetic", floatFamilies()},
		{"Conversions", conversionFamilies()},
		{"Warp operations", warpFamilies()},
		{"Barriers and fences", barrierFamilies()},
		{"Barriers in memory", mbarrierFamilies()},
		{"Memory and addresses", memoryFamilies()},
		{"Asynchronous copies", copyFamilies()},
		{"Tensor copies (TMA)", tensorCopyFamilies()},
		{"Textures and surfaces", textureFamilies()},
		{"Matrices: wmma", wmmaFamilies()},
		{"Matrices: mma", mmaFamilies()},
		{"Matrices: tcgen05", tcgen05Families()},
		{"Control and compile-time", controlFamilies()},
	}
}

func main() {
	tablePath := flag.String("table", "", "where to write the Go table")
	docsPath := flag.String("docs", "", "where to write the reference page")
	flag.Parse()

	table, docs, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	for path, content := range map[string][]byte{*tablePath: table, *docsPath: docs} {
		if err := os.WriteFile(path, content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

func generate() (table, docs []byte, err error) {
	all := sections()
	rows, err := expandAll(all)
	if err != nil {
		return nil, nil, err
	}
	table, err = formatTable(rows)
	return table, formatDocs(all, rows), err
}
