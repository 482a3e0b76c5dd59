// Package codegen selects PTX instructions for legalised IR and writes the module.
package codegen

import (
	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Emit applies prepare to each function of m and returns the module's PTX, or nil after
// reporting an error.
func Emit(r *pass.Run, m *ir.Module, prepare ...pass.Pass) []byte {
	r.Apply(m, prepare...)
	r.Diags.Errorf(diag.NoPos, "PTX generation is not implemented")
	return nil
}
