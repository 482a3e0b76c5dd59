// Package upgrade rewrites what older front ends emit into the forms of LLVM 22.
package upgrade

import (
	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/ir"
)

// Module upgrades all of m but its function bodies. It runs before any body is loaded.
func Module(m *ir.Module, diags *diag.List) {}

// Global upgrades a global that was added to its module after [Module] ran.
func Global(g *ir.Global, diags *diag.List) {}

// Body upgrades a body that has not been verified. It may run concurrently for different bodies.
func Body(f *ir.Func, diags *diag.List) {}

// Finish removes the retired declarations, once every body that is kept has been through [Body].
func Finish(m *ir.Module) {}
