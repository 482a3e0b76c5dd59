package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"runtime/debug"
	"runtime/pprof"
	"time"

	"github.com/llptx/llptx"
)

// trainingTime is how long each source is compiled for, so that small and large ones weigh the same.
const trainingTime = 3 * time.Second

// forms is the IR of one source, as the front end wrote it and as LLVM optimised it.
type forms struct{ raw, bitcode, optimised llptx.Source }

// profile compiles the sources in this process, and writes a profile for Go's compiler to optimise by.
func (b *bench) profile(sources []string, path string) error {
	all := make([]forms, len(sources))
	for i, source := range sources {
		err := b.makeIR(source)
		read := func(name string) llptx.Source {
			form, failure := llptx.ReadFile(b.path(name))
			err = errors.Join(err, failure)
			return form
		}
		all[i] = (forms{read("raw.ll"), read("raw.bc"), read("opt.ll")})
		if err != nil {
			return err
		}
	}
	debug.SetGCPercent(1000) // the command seldom collects
	var profile bytes.Buffer
	if err := pprof.StartCPUProfile(&profile); err != nil {
		return err
	}
	for _, f := range all {
		for start := time.Now(); time.Since(start) < trainingTime; {
			if err := f.train(context.Background()); err != nil {
				return err
			}
		}
	}
	pprof.StopCPUProfile()
	return os.WriteFile(path, profile.Bytes(), 0o666)
}

// train runs the main jobs. The back end alone is quick, and so is repeated.
func (f *forms) train(ctx context.Context) (err error) {
	check := func(_ *llptx.Result, failure error) { err = errors.Join(err, failure) }
	opts := llptx.Options{CPU: "sm_90", Jobs: 1}
	check(llptx.Compile(ctx, opts, f.raw))
	check(llptx.Compile(ctx, opts, f.bitcode))
	check(llptx.Upgrade(ctx, opts, f.raw))
	opts.BackendOnly = true
	for range 4 {
		check(llptx.Compile(ctx, opts, f.optimised))
	}
	return err
}
