// Package link is the front of the pipeline: it turns inputs and libraries into one
// upgraded, verified module.
//
// All sources are read into one [ir.Context], so nothing is copied: a declaration is
// redirected to its definition, and the globals that survive are adopted by the first
// input's module. Bodies are decoded in a walk from the roots, so dead code is never read,
// and a library is opened only when that walk meets a name that no input defines.
package link

import (
	"context"
	"errors"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/par"
	"github.com/llptx/llptx/internal/upgrade"
	"github.com/llptx/llptx/ir"
)

// Options says how to link. The zero value joins the inputs and drops what none of them can use.
type Options struct {
	// Jobs is the most bodies that are decoded at once, or 0 for one on each processor.
	Jobs int
	// KeepNames keeps the names of values and blocks, for a module that will be printed.
	KeepNames bool
	// KeepUnused keeps all that the inputs define, as llc and opt do.
	KeepUnused bool
	// Internalize takes the sources to be the whole program: only what the host can see stays
	// external, and an undefined symbol is an error.
	Internalize bool
	// Keep names definitions that stay, and stay external, whether or not they are used.
	Keep []string
	// LibFuns names functions to treat as if they had the attribute "amdgpu-lib-fun".
	LibFuns []string
	// KeepLibFuns keeps all library functions external, for a later stage to call.
	KeepLibFuns bool
	// Final says that PTX will be made of the result. An operation that needs a missing
	// library is then an error, and constructors and destructors get their entry points.
	Final bool
	// Target is called with the inputs before any body is decoded, when the first has the link's
	// triple and layout. It may change the context's data layout. If it is nil, the target is unknown.
	Target func(inputs []*ir.Module) Target
}

// Target is what a link must know of the GPU: mostly, the answers that __nvvm_reflect gives.
type Target struct {
	// SM is the GPU's number, such as 90. If it is 0, calls to __nvvm_reflect are left alone.
	SM int
	// FTZ is true by itself if the module flag nvvm-reflect-ftz is set.
	FTZ                     bool
	PreciseSqrt, PreciseDiv bool
	// OverridesLayout says that the user has chosen the data layout, whatever the sources state.
	OverridesLayout bool
}

type linker struct {
	Options
	pool      par.Pool
	diags     *diag.List
	ir        *ir.Context
	inputs    []*unit
	libraries []*unit
	units     map[*ir.Module]*unit
	target    Target
	amdgpu    bool
	asWritten bool // the module will be printed, not compiled

	symbols map[string]*ir.Global // what each name means across several inputs
	groups  map[*ir.Comdat][]*ir.Global
	beaten  map[*ir.Comdat]bool // the comdats for which another input's was chosen

	live     map[*ir.Global]*ir.Global // each global that is reached, and its first user or nil
	exported map[*ir.Global]bool       // those that must stay external
	queue    []*ir.Global              // reached and not yet visited
	scanners []scanner                 // one for each worker
}

// Link joins the sources, of which at least one must be an [Input]. The result is the first
// input's module, with every body loaded. The error is that of diags or of ctx.
func Link(ctx context.Context, sources []Source, diags *diag.List, opts Options) (*ir.Module, error) {
	l := newLinker(ctx, sources, diags, opts)
	if len(l.inputs) == 0 {
		return nil, errors.New("there is no input to link")
	}
	for _, u := range l.inputs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		l.open(u)
	}
	if diags.Failed() {
		return nil, diags.Err()
	}
	m := l.inputs[0].module
	l.chooseTarget()
	l.resolveInputs()
	l.addRoots()
	if err := l.walk(); err != nil {
		return nil, err
	}
	l.reportUndefined()
	l.assemble(m)
	if opts.Final && !l.amdgpu {
		lowerConstructors(m)
	}
	if diags.Failed() {
		return nil, diags.Err()
	}
	upgrade.Finish(m)
	return m, nil
}

// Load reads, upgrades and verifies all of one source, and changes nothing else. Of the
// options it reads Jobs and KeepNames. It reports the errors of every body.
func Load(ctx context.Context, source Source, diags *diag.List, opts Options) (*ir.Module, error) {
	source.Role = Input
	l := newLinker(ctx, []Source{source}, diags, opts)
	l.asWritten = true
	m := l.read(l.inputs[0])
	if m == nil {
		return nil, diags.Err()
	}
	var bodies []body
	for _, g := range m.Globals() {
		if g.Kind == ir.Function && !g.IsDeclaration() {
			bodies = append(bodies, body{g: g})
		}
	}
	if err := l.eachBody(bodies, func(_ int, b *body) { l.loadBody(b.g) }); err != nil {
		return nil, err
	}
	if diags.Failed() {
		return nil, diags.Err()
	}
	upgrade.MirrorLLVM(m, l.inputs[0].isBitcode)
	upgrade.Finish(m)
	return m, nil
}

func newLinker(ctx context.Context, sources []Source, diags *diag.List, opts Options) *linker {
	l := &linker{
		Options: opts, pool: par.NewPool(ctx, opts.Jobs), diags: diags, units: make(map[*ir.Module]*unit),
		live: make(map[*ir.Global]*ir.Global), exported: make(map[*ir.Global]bool),
	}
	for _, source := range sources {
		if source.Module != nil && l.ir == nil {
			l.ir = source.Module.Context
		}
		if u := (&unit{Source: source}); source.Role == Input {
			l.inputs = append(l.inputs, u)
		} else {
			l.libraries = append(l.libraries, u)
		}
	}
	if l.ir == nil {
		l.ir = ir.NewContext()
	}
	return l
}
