package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/diag"
)

// messageFormat is the value of --diagnostics.
type messageFormat struct{ json bool }

func (*messageFormat) Type() string { return "FORMAT" }

func (f *messageFormat) String() string {
	if f.json {
		return "json"
	}
	return "text"
}

func (f *messageFormat) Set(name string) error {
	if name != "text" && name != "json" {
		return errors.New("the formats are text and json")
	}
	f.json = name == "json"
	return nil
}

// reporter writes messages to standard error.
type reporter struct{ format messageFormat }

func (r *reporter) messages(all diag.Diagnostics) {
	if len(all) == 0 {
		return
	}
	colour := term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("NO_COLOR") == ""
	for _, d := range all {
		if r.format.json {
			_ = json.NewEncoder(os.Stderr).Encode(d) // there is nowhere left to report a failure
		} else {
			fmt.Fprintln(os.Stderr, d.Render(colour))
		}
	}
}

func (r *reporter) failure(err error) {
	all, ok := errors.AsType[diag.Diagnostics](err)
	if !ok {
		all = diag.Diagnostics{{Severity: diag.Error, Message: err.Error()}}
	}
	r.messages(all)
}

// notes writes all of a result but its output.
func (r *reporter) notes(result *llptx.Result) {
	r.messages(result.Warnings)
	if len(result.Trace) > 0 {
		fmt.Fprintf(os.Stderr, "%s", result.Trace)
	}
	if len(result.Timings) == 0 {
		return
	}
	var total time.Duration
	for _, t := range result.Timings {
		total += t.Time
	}
	table := newTable(os.Stderr)
	table.row("pass\t       ms\t share\t   runs")
	for _, t := range result.Timings {
		table.row("%s\t%9.3f\t%5.1f%%\t%7d", t.Name, t.Time.Seconds()*1e3, 100*t.Time.Seconds()/total.Seconds(), t.Runs)
	}
	_ = table.Flush()
}

// finish writes a call's result to path, or returns its error.
func (r *reporter) finish(path string, result *llptx.Result, err error) error {
	if err != nil {
		return err
	}
	r.notes(result)
	return writeOutput(path, result.Output)
}
