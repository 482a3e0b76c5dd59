package main

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	table, docs, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string][]byte{"../table_gen.go": table, "../../../docs/intrinsics.md": docs} {
		got, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n")), want) {
			t.Errorf("%s is stale: run go generate ./internal/nvvm", path)
		}
	}
}

func TestExpansion(t *testing.T) {
	rows, err := Family{
		Name: "op.{t:a,b}{wide?}",
		Sig:  "{t:i32,v2f16} ({t:i32,v2f16} x, p3 address, i64 extra*{wide:0,2}, i1 flag imm)",
		PTX:  "op.{t}$flag(|.on)$space $result, $x, [$address], {$extra};",
	}.rows()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range rows {
		got = append(got, r.Name+": "+r.template)
	}
	want := []string{
		"op.a: op.a$?2|.on)$s1 $d01, $v01, $a1;",
		"op.a.wide: op.a$?4|.on)$s1 $d01, $v01, $a1, {$r22};",
		"op.b: op.b$?2|.on)$s1 $d01, $r01, $a1;",
		"op.b.wide: op.b$?4|.on)$s1 $d01, $r01, $a1, {$r22};",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestFaultyFamiliesAreRefused(t *testing.T) {
	for want, family := range map[string]Family{
		"{t} is not declared":        {Name: "op.{t}", Sig: "()"},
		"should have 2 alternatives": {Name: "op.{t:a,b}", Sig: "{t:i32} ()"},
		`unknown type "i33"`:         {Name: "op", Sig: "i33 ()"},
		"has no name":                {Name: "op", Sig: "(i32)"},
		"unknown property":           {Name: "op", Sig: "(i32 a constant)"},
		`the signature has no "b"`:   {Name: "op", Sig: "(i32 a)", PTX: "op $b;"},
		"op is defined twice":        {Name: "op", Sig: "{t:i32,i64} ()"},
	} {
		if _, err := expandAll([]section{{families: []Family{family}}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %s", err, want)
		}
	}
}
