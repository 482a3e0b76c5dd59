package diag

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// List collects the input files and the messages of one run. The zero value is
// ready, and its methods may be called concurrently.
type List struct {
	mu      sync.Mutex
	files   []*File
	entries []*Entry
	failed  atomic.Bool
}

// Entry is a message that its reporter can still add to.
type Entry struct {
	pos                     Pos
	severity                Severity
	function, message, help string
}

// Help says what the user can do about it.
func (e *Entry) Help(format string, args ...any) *Entry {
	e.help = printable(fmt.Sprintf(format, args...))
	return e
}

// In names the function concerned, which is shown when there is no source line.
func (e *Entry) In(function string) *Entry {
	e.function = printable(function)
	return e
}

// Errorf reports an error.
func (l *List) Errorf(pos Pos, format string, args ...any) *Entry {
	l.failed.Store(true)
	return l.add(pos, Error, fmt.Sprintf(format, args...))
}

// Warnf reports a warning.
func (l *List) Warnf(pos Pos, format string, args ...any) *Entry {
	return l.add(pos, Warning, fmt.Sprintf(format, args...))
}

func (l *List) add(pos Pos, severity Severity, message string) *Entry {
	e := &Entry{pos: pos, severity: severity, message: printable(message)}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = append(l.entries, e)
	return e
}

// Failed reports whether there has been an error.
func (l *List) Failed() bool { return l.failed.Load() }

// Diagnostics returns the messages so far, sorted and without repeats. No reporter
// may be running.
func (l *List) Diagnostics() Diagnostics {
	slices.SortFunc(l.entries, func(a, b *Entry) int {
		return cmp.Or(cmp.Compare(a.pos, b.pos), cmp.Compare(a.message, b.message),
			cmp.Compare(a.function, b.function), cmp.Compare(a.help, b.help))
	})
	l.entries = slices.CompactFunc(l.entries, func(a, b *Entry) bool { return *a == *b })
	var all Diagnostics
	var lines locator
	for _, e := range l.entries {
		all = append(all, Diagnostic{
			Location: lines.locate(l.File(e.pos), e.pos),
			Severity: e.severity, Function: e.function, Message: e.message, Help: e.help,
		})
	}
	return all
}

// Err returns the messages as an error if any of them is one, and otherwise nil.
func (l *List) Err() error {
	if !l.Failed() {
		return nil
	}
	return l.Diagnostics()
}
