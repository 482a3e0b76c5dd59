package loop

import (
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Optimise rotates loops, moves what is invariant out of them, and deletes those that do nothing.
var Optimise = pass.Pass{Name: "loops", Func: optimise}

func optimise(c *pass.Context, f *ir.Func) pass.Changed {
	e := begin(c, f)
	if e == nil {
		return pass.Nothing
	}
	rotated := false
	for l := range e.outerFirst() {
		e.focus(l)
		rotated = !e.Exhausted() && e.rotate() || rotated
	}
	if rotated {
		e.analyse()
	}
	for l := range e.innerFirst() {
		e.focus(l)
		e.hoist()
	}
	for range maxNestRounds {
		if !e.replaceLoops(e.deleteIfIdle) {
			break
		}
	}
	return e.changed
}
