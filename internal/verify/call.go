package verify

import (
	"strconv"
	"strings"

	"github.com/llptx/llptx/ir"
)

func (v *verifier) checkCall(call ir.Value, in *ir.Inst, operands []ir.Value) bool {
	f, n := v.f, len(operands)-1
	callee := operands[n]
	if !v.checkType(in.Elem) || !v.need(v.Kind(in.Elem) == ir.FuncKind, ir.Call, "a function type", in.Elem) ||
		!v.checkPointer(ir.Call, v.types[n]) {
		return false
	}
	for _, bundle := range f.Bundles(call) {
		if n -= bundle.Len; n < 0 || bundle.Len < 0 {
			return v.failf("the operand bundles of a call claim operands that it does not have")
		}
	}
	types := v.types[:n]
	if !v.checkArguments(in.Elem, types) || !v.expectResult(in.Type, v.Result(in.Elem)) || !v.checkAttrs(in.Attrs, in.Elem, types) {
		return false
	}
	if g := v.Global(callee); g != nil && g.Intrinsic() != ir.NotIntrinsic {
		return v.checkIntrinsicCall(call, g, operands[:n], types)
	}
	if in.Type == ir.Token {
		return v.failf("only an intrinsic can return a token")
	}
	for _, t := range types {
		if !v.isData(t) {
			return v.failf("only an intrinsic can take an argument of type %s", v.spell(t))
		}
	}
	if asm := v.Asm(callee); asm != nil {
		return v.checkConstraints(asm.Constraints, in.Elem)
	}
	return true
}

func (v *verifier) checkArguments(signature ir.Type, types []ir.Type) bool {
	params := v.ParamTypes(signature)
	if len(types) < len(params) || len(types) > len(params) && !v.IsVariadic(signature) {
		v.errorf("the call has %d arguments, but its type, %s, takes %d", len(types), v.spell(signature), len(params)).
			Help("pass one argument for each parameter")
		return false
	}
	for i, want := range params {
		if types[i] != want {
			v.mismatch("argument "+strconv.Itoa(i+1), types[i], want)
			return false
		}
	}
	return true
}

// checkConstraints checks that inline assembly has a constraint for each result and argument.
func (v *verifier) checkConstraints(constraints string, signature ir.Type) bool {
	const help = "list the outputs (=r), then the inputs (r, or an output's number), then the clobbers (~{memory})"
	params := v.ParamTypes(signature)
	results, args, outputs, inputs, clobbers := 0, 0, 0, 0, 0
	for rest, more := constraints, constraints != ""; more; {
		var c string
		c, rest, more = strings.Cut(rest, ",")
		ok := c != "" && clobbers == 0
		switch {
		case strings.HasPrefix(c, "~"):
			clobbers, ok = clobbers+1, true
		case strings.HasPrefix(c, "=*"):
			outputs, args, ok = outputs+1, args+1, ok && inputs == 0
		case strings.HasPrefix(c, "="):
			outputs, results, ok = outputs+1, results+1, ok && inputs == 0 && len(c) > 1
		default:
			inputs, args = inputs+1, args+1
			if ok && '0' <= c[0] && c[0] <= '9' {
				tied, err := strconv.Atoi(c)
				ok = err == nil && tied < outputs
			}
		}
		if !ok {
			v.errorf("the constraint %q of the inline assembly is malformed or out of place", c).Help(help)
			return false
		}
		isIndirect := strings.HasPrefix(strings.TrimPrefix(c, "="), "*")
		if isIndirect && args <= len(params) && v.Kind(params[args-1]) != ir.PtrKind {
			return v.failf("the constraint %q of the inline assembly needs a pointer, not %s", c, v.spell(params[args-1]))
		}
	}
	result, have := v.Result(signature), 1
	if result == ir.Void {
		have = 0
	} else if v.Kind(result) == ir.StructKind && results > 1 {
		have = v.Len(result)
	}
	if have != results || args != len(params) || v.IsVariadic(signature) {
		v.errorf("the inline assembly has constraints for %d results and %d arguments, but its type is %s", results, args, v.spell(signature)).Help(help)
		return false
	}
	return true
}
