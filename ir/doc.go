// Package ir is LLVM's intermediate representation, laid out for speed.
//
// A [Context] interns types, constants, attributes and metadata; a [Module] names
// [Global] functions and variables; a [Func] is one function's body; a [Builder]
// adds instructions to it. Everything small is a 32-bit handle ([Type], [Value],
// [Block], [AttrSet], [MD]) into a flat array, and its zero value means "none".
// Equal types, constants and attribute sets have equal handles.
//
// # Concurrency
//
// A Context may be used from many goroutines, so the number behind an interned
// handle depends on scheduling: compare handles for equality, but never order by
// them. A Func belongs to one goroutine at a time. Many may read a finished Func,
// so long as none asks for its uses or predecessors, which are built on demand.
package ir
