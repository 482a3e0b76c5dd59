package llptx

import (
	"context"
	"strings"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/pipeline"
)

// Compile links the inputs, optimises them and returns PTX.
func Compile(ctx context.Context, opts Options, inputs ...Source) (*Result, error) {
	return do(ctx, opts, toPTX, func(j *job) []byte {
		m := j.link(inputs)
		if m == nil {
			return nil
		}
		j.allowForInlineAsm(m)
		return pipeline.Compile(&j.run, m, opts.BackendOnly)
	})
}

// Link joins the inputs, and what they need of the libraries, into one module for NVPTX or
// AMDGPU, and returns it as text.
func Link(ctx context.Context, opts Options, inputs ...Source) (*Result, error) {
	return do(ctx, opts, toIR, func(j *job) []byte { return j.print(j.link(inputs)) })
}

// Upgrade returns a module as LLVM 22 text. Nothing else changes and nothing is lost.
// Of the options it reads Jobs and TimePasses.
func Upgrade(ctx context.Context, opts Options, input Source) (*Result, error) {
	return do(ctx, opts, toIR, func(j *job) []byte { return j.print(j.load(input, true)) })
}

// Verify returns every error in a module. Of the options it reads Jobs and TimePasses.
func Verify(ctx context.Context, opts Options, input Source) (*Result, error) {
	return do(ctx, opts, toIR, func(j *job) []byte {
		j.load(input, false)
		return nil
	})
}

// Optimize links the inputs, runs the named passes and returns the IR as text. Without names
// it runs all that [Compile] does before it lowers the IR for the code generator.
func Optimize(ctx context.Context, opts Options, passes []string, inputs ...Source) (*Result, error) {
	return do(ctx, opts, toOptimizedIR, func(j *job) []byte {
		chosen, unknown := pipeline.Named(passes)
		if unknown != "" {
			j.diags.Errorf(diag.NoPos, "there is no pass %q", unknown).Help("the passes are %s", strings.Join(Passes(), ", "))
			return nil
		}
		m := j.link(inputs)
		if m == nil {
			return nil
		}
		if len(passes) == 0 {
			pipeline.Optimize(&j.run, m, opts.BackendOnly, nil)
		}
		j.run.Apply(m, chosen...)
		return j.print(m)
	})
}

// Passes returns the names that [Optimize] takes, sorted.
func Passes() []string { return pipeline.Names() }
