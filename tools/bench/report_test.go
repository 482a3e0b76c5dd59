package main

import (
	"encoding/xml"
	"strings"
	"testing"
	"time"
)

func TestReport(t *testing.T) {
	rows := []row{{name: "small", bytes: 4096}, {name: "large", bytes: 1 << 20}}
	for i := range tasks {
		rows[0].tasks[i] = times{time.Millisecond, 4 * time.Millisecond}
		rows[1].tasks[i] = times{10 * time.Millisecond, 250 * time.Millisecond}
	}
	rows[1].ptxas.ours = 90 * time.Millisecond
	for _, want := range []string{"| large | 1024 | 250 | 10.0 | 25.0x | 250 | 10.0 | 25.0x | 90 | 90% |", "| verify | 10.0x | 4.0x |"} {
		if got := tables(rows); !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
	var svg struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(drawChart(rows)), &svg); err != nil || svg.Texts[len(svg.Texts)-1] != "25.0x" {
		t.Errorf("the chart has the texts %q: %v", svg.Texts, err)
	}
}
