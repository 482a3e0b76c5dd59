package build

import "github.com/llptx/llptx/ir"

// operand is a value of the IR and the scope in which it may be used. The zero operand is what
// the user never set, and what every call returns after a mistake.
type operand struct {
	ir    ir.Value
	scope *scope
}

// emit checks the operands of some code, and adds it if nothing has gone wrong.
func (k *Kernel) emit(code func(*ir.Builder) ir.Value, operands ...operand) operand {
	for _, o := range operands {
		switch {
		case o.scope == nil:
			k.failf("an operand was never set")
		case o.scope.kernel != k:
			k.failf("an operand belongs to the kernel %q", o.scope.kernel.name)
		case o.scope.closed:
			k.failf("an operand was made inside a branch or loop that has ended; carry it out in a Var")
		}
	}
	if !k.module.ok() {
		return operand{}
	}
	return operand{code(&k.b), k.scope}
}

// emit is [Kernel.emit] in the kernel of the operands. If none has one, the mistake is
// reported where the result meets a kernel.
func emit(code func(*ir.Builder) ir.Value, operands ...operand) operand {
	for _, o := range operands {
		if o.scope != nil {
			return o.scope.kernel.emit(code, operands...)
		}
	}
	return operand{}
}

// everywhere is [Kernel.emit] for what holds throughout the kernel, wherever it was made.
func (k *Kernel) everywhere(code func(*ir.Builder) ir.Value) operand {
	o := k.emit(code)
	for o.scope != nil && o.scope.outer != nil {
		o.scope = o.scope.outer
	}
	return o
}
