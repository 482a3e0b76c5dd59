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
	for range maxNestRounds {
		if !e.replaceLoops(e.improve) {
			break
		}
	}
	return e.changed
}

// improve does what it can for the loop at hand, and reports whether it changed edges.
func (e *editor) improve() bool {
	e.hoist()
	e.proveNoWrap()
	return e.promote() || e.deleteIfIdle() || e.unswitch() || e.sink()
}
