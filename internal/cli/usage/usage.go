// Package usage marks the errors that mean a command was called wrongly.
// They end the program with status 2; every other error ends it with status 1.
package usage

import "fmt"

// UsageError reports a wrong flag or argument. Find it with [errors.As].
type UsageError struct{ Err error }

func (e *UsageError) Error() string { return e.Err.Error() }

// Unwrap returns the underlying error.
func (e *UsageError) Unwrap() error { return e.Err }

// Errorf formats a *UsageError as [fmt.Errorf] would.
func Errorf(format string, args ...any) error {
	return &UsageError{fmt.Errorf(format, args...)}
}
