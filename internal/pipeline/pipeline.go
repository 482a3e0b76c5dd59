// Package pipeline puts the passes in order.
package pipeline

import (
	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/kernel"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Optimize takes a linked module as far as it can go while it is still ordinary IR.
func Optimize(r *pass.Run, m *ir.Module, backendOnly bool) {
	r.Apply(m, kernel.CheckLimits)
}

// Compile takes a linked module to PTX. It returns nil after an error.
func Compile(r *pass.Run, m *ir.Module, backendOnly bool) []byte {
	Optimize(r, m, backendOnly)
	r.Diags.Errorf(diag.NoPos, "code generation is not supported yet")
	return nil
}
