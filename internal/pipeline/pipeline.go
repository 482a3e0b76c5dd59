// Package pipeline puts the passes in order.
package pipeline

import (
	"slices"

	"github.com/llptx/llptx/internal/codegen"
	"github.com/llptx/llptx/internal/expand"
	"github.com/llptx/llptx/internal/kernel"
	"github.com/llptx/llptx/internal/legalize"
	"github.com/llptx/llptx/internal/link"
	"github.com/llptx/llptx/internal/opt"
	"github.com/llptx/llptx/internal/opt/address"
	"github.com/llptx/llptx/internal/opt/loop"
	"github.com/llptx/llptx/internal/opt/memory"
	"github.com/llptx/llptx/internal/opt/sroa"
	"github.com/llptx/llptx/internal/opt/vectorize"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Compile takes a linked module to PTX. It returns nil after an error.
func Compile(r *pass.Run, m *ir.Module, backendOnly bool) []byte {
	r.Apply(m, wholeModule(r, m, backendOnly, nil)...)
	if r.Stopped() {
		return nil
	}
	passes := append(eachFunction(r, backendOnly), lowering()...)
	if r.OptLevel > 0 { // not in eachFunction, since only our code generator takes the calls that it leaves
		passes = slices.Insert(passes, 0, memory.PassValues)
	}
	return codegen.Emit(r, m, passes...)
}

// Optimize takes a linked module as far as it goes while it is still ordinary IR. It records
// how parameters are lowered in report, unless that is nil.
func Optimize(r *pass.Run, m *ir.Module, backendOnly bool, report kernel.Report) {
	r.Apply(m, append(wholeModule(r, m, backendOnly, report), eachFunction(r, backendOnly)...)...)
}

// wholeModule is the optimiser, and then the passes that settle the kernels' ABI.
func wholeModule(r *pass.Run, m *ir.Module, backendOnly bool, report kernel.Report) []pass.Pass {
	passes := []pass.Pass{kernel.CheckLimits, kernel.SeparateEntries}
	if !backendOnly {
		passes = append(append(passes, opt.Module(m, r.OptLevel)...), sweep)
	}
	return append(passes, kernel.PlaceVariables, kernel.LowerArgsInto(report, link.Sweep), expand.Variadics)
}

// eachFunction is the back end's own improvements, which IR that is already optimised needs too.
func eachFunction(r *pass.Run, backendOnly bool) []pass.Pass {
	if r.OptLevel == 0 {
		return []pass.Pass{expand.Early, kernel.InferSpaces}
	}
	passes := []pass.Pass{sroa.Pass, expand.Early, kernel.MarkReadOnly, kernel.InferSpaces}
	if backendOnly {
		passes = append(passes, loop.Induction)
	} else {
		passes = append(passes, opt.Late)
	}
	return append(passes, vectorize.Pass, address.Chain, address.Split)
}

// lowering rewrites what PTX lacks.
func lowering() []pass.Pass { return []pass.Pass{expand.Pass, legalize.Pass} }

var sweep = pass.Pass{Name: "sweep", Module: func(_ *pass.Run, m *ir.Module) { link.Sweep(m) }}
