// Package stack grows goroutine stacks in one step. Growing by doubling moves every frame each
// time, and moving a frame reads its function's tables, which takes a page fault or two.
//
// Importing it grows the main goroutine's stack to what most compiles need. It imports nothing,
// so that this happens before other packages are initialised.
package stack

func init() { Reserve[[48 << 10]byte]() }

// Reserve makes room for a T on the goroutine's stack, and touches none of it.
func Reserve[T any]() { frameFor[T](nil) }

//go:noinline
func frameFor[T any](never *T) {
	if never != nil {
		take(*never)
	}
}

//go:noinline
func take[T any](T) {}
