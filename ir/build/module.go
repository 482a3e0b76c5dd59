// Package build writes GPU kernels from Go.
//
// A [Module] holds kernels; a [Kernel] gains code as its methods, and those of its values, are
// called. The finished module goes to [github.com/llptx/llptx.Compile] as it is:
//
//	m := build.NewModule()
//	k := m.Kernel("scale")
//	x, n := build.Buffer[float32](k, "x"), build.Param[int32](k, "n")
//	k.ForEach(n, func(i build.Value[int32]) { x.Store(i, x.Load(i).Mul(build.Const[float32](k, 2))) })
//	module, err := m.Finish()
//
// Go's types rule out most mistakes. The rest, such as using a value outside the block that
// made it, come back from [Module.Finish] with the line of Go that made them; nothing panics.
package build

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/llptx/llptx/ir"
)

// Module is a set of kernels under construction. Only one goroutine may use it at a time.
type Module struct {
	ir       *ir.Module
	kernels  []*Kernel
	mistake  error
	finished bool
}

// NewModule returns an empty module.
func NewModule() *Module {
	m := ir.NewContext().NewModule()
	m.Triple = "nvptx64-nvidia-cuda"
	return &Module{ir: m}
}

// Finish returns the IR, or the first mistake that was made in building it.
func (m *Module) Finish() (*ir.Module, error) {
	if m.finished {
		return nil, errors.New("build: the module has been finished already")
	}
	for _, k := range m.kernels {
		if k.scope.outer != nil {
			k.failf("Finish was called inside a branch or loop")
		}
	}
	m.finished = true
	if m.mistake != nil {
		return nil, m.mistake
	}
	var cloner ir.Cloner
	for _, k := range m.kernels {
		k.finish(&cloner)
	}
	return m.ir, nil
}

// ok reports whether the module may still change.
func (m *Module) ok() bool { return m.mistake == nil && !m.finished }

// failf records a mistake. Only the first counts, since later ones tend to follow from it.
func (k *Kernel) failf(format string, args ...any) {
	if k.module.ok() {
		k.module.mistake = fmt.Errorf("%s: kernel %q: %s", caller(), k.name, fmt.Sprintf(format, args...))
	}
}

// caller returns the FILE:LINE from which this package was last entered.
func caller() string {
	var counters [16]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(1, counters[:])])
	frame, more := frames.Next()
	own := strings.TrimSuffix(frame.Function, "caller")
	for more && strings.HasPrefix(frame.Function, own) {
		frame, more = frames.Next()
	}
	return fmt.Sprintf("%s:%d", frame.File, frame.Line)
}
