// Package pass runs transformations over functions: it gives each worker a [Context] with
// cached analyses and scratch space, and times, traces and blames each [Pass].
package pass

import (
	"time"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/par"
	"github.com/llptx/llptx/ir"
)

// Changed says what a pass did, and so which analyses still hold. Values combine with |.
type Changed uint8

// The degrees of change.
const (
	Nothing Changed = 0
	Insts   Changed = 1 // blocks and edges are untouched, so dominators and loops stay valid
	Edges   Changed = 3
)

// Pass is a named transformation: of one function at a time, or of a whole module.
type Pass struct {
	Name string
	// Func may change its function and declare intrinsics, and nothing else of the module.
	// It must not replace the function's body by another.
	Func func(*Context, *ir.Func) Changed
	// Module is set instead of Func for a pass that needs the whole module to itself.
	Module func(*Run, *ir.Module)
}

// Context is one worker's view of a [Run].
type Context struct {
	*nvvm.Config
	Diags *diag.List

	run     *Run
	scratch []any
	times   timings
	failed  *ir.Func

	dom              analysis.Dominators
	loops            analysis.Loops
	domFor, loopsFor *ir.Func
}

// Scratch returns the worker's one T, which starts as the zero value. A pass keeps its
// buffers there, so that they serve one function after another.
func Scratch[T any](c *Context) *T {
	for _, s := range c.scratch {
		if found, ok := s.(*T); ok {
			return found
		}
	}
	made := new(T)
	c.scratch = append(c.scratch, made)
	return made
}

// Lasting is [Scratch] that may go on to serve other runs, in which the same handles mean
// other things. Growing scratch anew would be half of what a small compile allocates.
type Lasting interface {
	// ForgetModule drops all that is remembered from one function to the next.
	ForgetModule()
}

// Forgetful is embedded in scratch that starts afresh on each function, to make it [Lasting].
type Forgetful struct{}

// ForgetModule does nothing.
func (Forgetful) ForgetModule() {}

// Workspace returns the worker's memory for editing functions in.
func (c *Context) Workspace() *ir.Workspace {
	type lasting struct {
		Forgetful
		ir.Workspace
	}
	return &Scratch[lasting](c).Workspace
}

// Dominators returns the dominator tree of f. It holds until a pass returns [Edges], or
// [Context.Invalidate] is called, and its memory is reused after that.
func (c *Context) Dominators(f *ir.Func) *analysis.Dominators {
	if c.domFor != f {
		c.dom.Compute(f)
		c.domFor = f
	}
	return &c.dom
}

// Loops returns the loops of f, under the rules of [Context.Dominators].
func (c *Context) Loops(f *ir.Func) *analysis.Loops {
	if c.loopsFor != f {
		c.loops.Compute(c.Dominators(f))
		c.loopsFor = f
	}
	return &c.loops
}

// Aliases starts an alias analysis of f, which ends the worker's previous one.
func (c *Context) Aliases(f *ir.Func) *analysis.Aliases {
	aliases := Scratch[analysis.Aliases](c)
	aliases.Reset(f)
	return aliases
}

// Invalidate forgets the cached analyses, for a pass that wants them again after changing edges.
func (c *Context) Invalidate() { c.domFor, c.loopsFor = nil, nil }

// Errorf reports an error at a value of f.
func (c *Context) Errorf(f *ir.Func, at ir.Value, format string, args ...any) *diag.Entry {
	c.failed = f
	return c.Diags.Errorf(f.Pos(at), format, args...).In(f.Owner.Name())
}

// Failed reports whether the latest [Context.Errorf] was about f. Unlike [Run.Stopped], it
// does not depend on what other workers have got to.
func (c *Context) Failed(f *ir.Func) bool { return c.failed == f }

// Cancelled reports whether the run's result is no longer wanted. A pass that may take long can then stop anywhere.
func (c *Context) Cancelled() bool { return c.run.Pool.Err() != nil }

// Apply runs function passes over f, in order, until one refuses it or the run is cancelled.
func (c *Context) Apply(f *ir.Func, passes ...Pass) (changed Changed) {
	for i := range passes {
		if c.Cancelled() || c.Failed(f) {
			break
		}
		changed |= c.apply(f, &passes[i])
	}
	return changed
}

func (c *Context) apply(f *ir.Func, p *Pass) Changed {
	defer par.Blame(p.Name, f.Owner.Name())
	var start time.Time
	if c.run.Timed {
		start = c.times.begin()
	}
	changed := p.Func(c, f)
	if c.run.Timed {
		c.times.end(p.Name, start)
	}
	if changed == Edges {
		c.Invalidate()
	}
	if c.run.After != nil && !c.Cancelled() {
		c.run.After(p.Name, f)
	}
	return changed
}
