package llptx

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/irtext"
	"github.com/llptx/llptx/internal/link"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/par"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/verify"
	"github.com/llptx/llptx/ir"
)

// goal is what a job makes.
type goal uint8

const (
	toPTX goal = iota
	toReport
	toOptimizedIR
	toIR
)

// isFinal reports whether nothing is linked after the job, so that libdevice must come in now.
func (g goal) isFinal() bool { return g == toPTX || g == toReport }

// job is the state of one call.
type job struct {
	ctx       context.Context
	opts      Options
	goal      goal
	diags     diag.List
	config    nvvm.Config
	statesPTX bool // the options or the IR name a version of PTX
	run       pass.Run

	traceMu sync.Mutex
	trace   []byte
}

// do runs work, and turns what it reported, a cancellation or a panic into the call's error.
func do(ctx context.Context, opts Options, goal goal, work func(*job) []byte) (result *Result, err error) {
	if opts.Level > O0 || opts.Div > Approx || opts.Sqrt > Approx || opts.Pointers > LongPointers {
		return nil, errors.New("llptx: an option is outside the range of its type")
	}
	if opts.PrintAfter != "" {
		opts.Jobs = 1 // the trace is then in a fixed order
	}
	j := &job{ctx: ctx, opts: opts, goal: goal}
	j.run = pass.Run{Config: &j.config, Diags: &j.diags, Pool: par.NewPool(ctx, opts.Jobs), Timed: opts.TimePasses}
	if opts.PrintAfter != "" || opts.VerifyEach {
		j.run.After = j.afterPass
	}
	defer func() {
		if cause := recover(); cause != nil {
			j.reportFault(par.AsFault(cause, "the driver", ""))
			result, err = nil, j.diags.Err()
		}
	}()
	output := work(j)
	if opts.PrintAfter != "" && j.trace == nil && !j.diags.Failed() {
		j.diags.Warnf(diag.NoPos, "no pass named %q ran on any function", opts.PrintAfter).
			Help("timing the passes lists those that run")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := j.diags.Err(); err != nil {
		return nil, err
	}
	result = &Result{Output: output, Warnings: j.diags.Diagnostics(), Trace: j.trace}
	for _, t := range j.run.Timings() {
		result.Timings = append(result.Timings, Timing(t))
	}
	j.run.Finish()
	return result, nil
}

func (j *job) reportFault(fault *par.Fault) {
	j.diags.Errorf(diag.NoPos, "internal fault in %s: %s", fault.Stage, fault.Cause).In(fault.Function).
		Help("this is a bug in llptx: please report it with the input; -O0 may avoid it")
}

func (j *job) afterPass(name string, f *ir.Func) {
	if name == j.opts.PrintAfter {
		j.traceMu.Lock()
		j.trace = append(fmt.Appendf(j.trace, "; after %s\n", name), irtext.PrintFunc(f)...)
		j.traceMu.Unlock()
	}
	if j.opts.VerifyEach && !j.diags.Failed() && !verify.Body(f, &j.diags) {
		panic(&par.Fault{Stage: name, Function: f.Owner.Name(), Cause: "it left the IR invalid"})
	}
}

func (j *job) linkOptions() link.Options {
	o := &j.opts
	return link.Options{
		Jobs: o.Jobs, Target: j.configure, Final: j.goal.isFinal(),
		KeepNames: j.goal != toPTX || o.PrintAfter != "", KeepUnused: j.goal == toOptimizedIR || o.BackendOnly,
		Internalize: o.Internalize, Keep: o.Keep, LibFuns: o.LibFuns, KeepLibFuns: o.KeepLibFuns,
	}
}

// link reads, upgrades, verifies and links the inputs. It returns nil after an error.
func (j *job) link(inputs []Source) (m *ir.Module) {
	if len(inputs) == 0 {
		j.diags.Errorf(diag.NoPos, "there is no input")
		return nil
	}
	sources := make([]link.Source, 0, len(inputs)+len(j.opts.Libs)+1)
	for _, input := range inputs {
		sources = append(sources, input.as(link.Input))
	}
	for _, lib := range j.opts.Libs {
		sources = append(sources, lib.as(link.Library))
	}
	for i := range sources {
		if sources[i].Name == "" && len(sources) > 1 { // so that a message can tell them apart
			sources[i].Name = fmt.Sprintf("<unnamed %d>", i+1)
		}
	}
	if j.goal.isFinal() && !j.opts.NoDefaultLibs {
		sources = append(sources, defaultLibdevice())
	}
	return j.read(func() (*ir.Module, error) { return link.Link(j.ctx, sources, &j.diags, j.linkOptions()) })
}

// load reads, upgrades and verifies all of one input. It returns nil after an error.
func (j *job) load(input Source, keepNames bool) *ir.Module {
	return j.read(func() (*ir.Module, error) {
		return link.Load(j.ctx, input.as(link.Input), &j.diags, link.Options{Jobs: j.opts.Jobs, KeepNames: keepNames})
	})
}

func (j *job) read(from func() (*ir.Module, error)) (m *ir.Module) {
	j.run.Step("read", func() {
		var err error
		if m, err = from(); err != nil && !j.run.Stopped() {
			j.diags.Errorf(diag.NoPos, "%v", err)
		}
	})
	if j.run.Stopped() {
		return nil
	}
	return m
}

// print returns a module as text, or nil after an error.
func (j *job) print(m *ir.Module) (text []byte) {
	if !j.run.Stopped() {
		j.run.Step("print", func() { text = irtext.PrintOn(j.run.Pool, m) })
	}
	return text
}
