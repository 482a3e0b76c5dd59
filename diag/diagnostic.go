package diag

import (
	"fmt"
	"strings"
)

// Severity says whether a diagnostic stops the compile.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Location is a resolved position. Line and Column count from 1, Column in
// characters; both are 0 for bitcode and for IR made by a builder.
type Location struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// Source is the line's text, cut down to the part around Column if it is long.
	Source string `json:"source,omitempty"`

	caret int // the byte of Source that Column means
}

// String returns file:line:column, or as much of it as is known.
func (l Location) String() string {
	switch {
	case l.Line == 0:
		return l.File
	case l.File == "":
		return fmt.Sprintf("%d:%d", l.Line, l.Column)
	}
	return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column)
}

// Diagnostic is one message about the input.
type Diagnostic struct {
	Location
	Severity Severity `json:"severity"`
	// Function names the function that the message is about, if any.
	Function string `json:"function,omitempty"`
	Message  string `json:"message"`
	// Help says what to do.
	Help string `json:"help,omitempty"`
}

// String returns the message as a compiler prints it, without colour or a last newline.
func (d Diagnostic) String() string { return d.Render(false) }

// Render is [Diagnostic.String], with terminal colours if they are asked for.
func (d Diagnostic) Render(colour bool) string {
	const red, yellow, green, cyan = "31", "33", "32", "36"
	paint := func(code, text string) string {
		if !colour {
			return text
		}
		return "\x1b[1;" + code + "m" + text + "\x1b[0m"
	}
	var b strings.Builder
	if where := d.Location.String(); where != "" {
		b.WriteString(where + ": ")
	}
	tint := red
	if d.Severity == Warning {
		tint = yellow
	}
	b.WriteString(paint(tint, string(d.Severity)+":") + " ")
	if d.Line == 0 && d.Function != "" {
		b.WriteString("in @" + d.Function + ": ")
	}
	b.WriteString(d.Message)
	if d.Source != "" {
		indent := strings.Map(func(r rune) rune {
			if r == '\t' {
				return r
			}
			return ' '
		}, d.Source[:min(d.caret, len(d.Source))])
		b.WriteString("\n" + d.Source + "\n" + indent + paint(green, "^"))
	}
	if d.Help != "" {
		b.WriteString("\n" + paint(cyan, "help:") + " " + d.Help)
	}
	return b.String()
}

// Diagnostics is the messages of one run, in source order. As an error, it holds at
// least one of severity [Error].
type Diagnostics []Diagnostic

// Error returns all the messages, one after another.
func (ds Diagnostics) Error() string {
	texts := make([]string, len(ds))
	for i, d := range ds {
		texts[i] = d.String()
	}
	return strings.Join(texts, "\n")
}
