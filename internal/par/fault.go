package par

import (
	"fmt"
	"runtime"
	"strings"
)

// Fault is a panic, which always means a bug in the compiler, with what it was doing at the time.
type Fault struct {
	// Stage is the pass or other step, and Function what it was working on, if anything.
	Stage, Function string
	// Cause is the panic's message and the place in the compiler's source that raised it.
	Cause string
}

// Blame, when deferred, labels a passing panic as a [*Fault] of a stage, unless it is one already.
func Blame(stage, function string) {
	if cause := recover(); cause != nil {
		panic(AsFault(cause, stage, function))
	}
}

// AsFault describes a recovered panic. It must be called from the deferred function that recovered it.
func AsFault(cause any, stage, function string) *Fault {
	if fault, ok := cause.(*Fault); ok {
		return fault
	}
	return &Fault{Stage: stage, Function: function, Cause: fmt.Sprint(cause) + origin()}
}

// origin names the innermost frames of a panicking goroutine that are the compiler's own.
func origin() string {
	const shown = 3
	var counters [32]uintptr
	var places []string
	frames := runtime.CallersFrames(counters[:runtime.Callers(4, counters[:])])
	for more := true; more && len(places) < shown; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.Contains(frame.Function, "llptx") {
			path := strings.Split(frame.File, "/")
			places = append(places, fmt.Sprintf("%s:%d", strings.Join(path[max(len(path)-2, 0):], "/"), frame.Line))
		}
	}
	return " (at " + strings.Join(places, ", ") + ")"
}
