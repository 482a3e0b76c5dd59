// Package usage marks the errors that mean a command was called wrongly.
// They end the program with status 2; every other error ends it with status 1.
package usage

import "fmt"

// Error reports a wrong flag or argument. Find it with [errors.As].
type Error struct{ Err error }

func (e *Error) Error() string { return e.Err.Error() }

// Unwrap returns the underlying error.
func (e *Error) Unwrap() error { return e.Err }

// Errorf formats a *Error as [fmt.Errorf] would.
func Errorf(format string, args ...any) error {
	return &Error{fmt.Errorf(format, args...)}
}
