package symbol

import (
	"github.com/llptx/llptx/internal/codegen/abi"
	"github.com/llptx/llptx/internal/kernel"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// ParamName returns the name of a function's parameter.
func (t *Table) ParamName(function *Symbol, i int) abi.Name {
	return abi.Name{Owner: function.Name, Stem: "_param_", Index: i, Suffix: t.LocalSuffix}
}

// ResultName returns the name of every function's result.
func (t *Table) ResultName() abi.Name { return abi.Name{Stem: "func_retval", Suffix: t.LocalSuffix} }

// noReturnPTX is the version that added .noreturn.
const noReturnPTX nvvm.Version = 64

// AppendPrototype appends the declaration of a function, less its semicolon. For an alias, function is its target.
func (t *Table) AppendPrototype(dst []byte, s *Symbol, function *ir.Global, signature *abi.Signature, target nvvm.Target) []byte {
	dst = append(dst, s.Linkage()...)
	if signature.Kernel {
		dst = append(dst, ".entry "...)
	} else {
		dst = append(dst, ".func "...)
	}
	dst = signature.AppendPrototype(dst, function.Module().Context, s.Name, t.ResultName(), t.ParamName(s, 0))
	if !signature.Kernel && signature.Result.Size == 0 && target.PTX >= noReturnPTX && function.HasAttr(ir.FuncSlot, ir.AttrNoReturn) {
		dst = append(dst, " .noreturn"...)
	}
	return dst
}

// AppendHead appends the lines of a function's definition that come before its body.
func (t *Table) AppendHead(dst []byte, s *Symbol, signature *abi.Signature, target nvvm.Target) []byte {
	dst = append(t.AppendPrototype(dst, s, s.Global, signature, target), '\n')
	if signature.Kernel {
		dst = kernel.Launch(s.Global).AppendDirectives(dst)
	}
	return dst
}
