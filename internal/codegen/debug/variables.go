package debug

import (
	"encoding/binary"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// addressClass is NVIDIA's number for a state space, which cuda-gdb needs with every location.
type addressClass uint8

const (
	classRegister addressClass = 2
	classConst    addressClass = 4
	classGlobal   addressClass = 5
	classLocal    addressClass = 6
	classParam    addressClass = 7
	classShared   addressClass = 8
	classGeneric  addressClass = 12
)

func classOf(space ir.AddrSpace) addressClass {
	switch space {
	case nvvm.Const:
		return classConst
	case nvvm.Global:
		return classGlobal
	case nvvm.Local:
		return classLocal
	case nvvm.Param:
		return classParam
	case nvvm.Shared:
		return classShared
	}
	return classGeneric
}

// Derefs returns how many loads, none or one, lead from the operand of a DIExpression to what it
// describes. It returns false for an expression that does more than that and name an address space.
func Derefs(c *ir.Context, expression ir.MD) (int, bool) {
	ops := c.MDNode(expression).Fields
	if n := len(ops) - 4; n >= 0 && ops[n].Int == opConstU && ops[n+2].Int == opSwap && ops[n+3].Int == opXDeref {
		ops = ops[:n]
	}
	return len(ops), len(ops) == 0 || len(ops) == 1 && ops[0].Int == opDeref
}

func (w *Writer) describeGlobals() {
	for i := range w.symbols.All {
		s := &w.symbols.All[i]
		if s.Global.Kind != ir.Variable || s.Global.IsDeclaration() || s.Opaque != "" {
			continue
		}
		for _, attached := range s.Global.Attached {
			md := w.MDField(attached.Node, ir.KeyVar).Ref
			if derefs, ok := Derefs(w.Context, w.MDField(attached.Node, ir.KeyExpr).Ref); md == ir.NoMD || !ok || derefs > 0 {
				continue
			}
			parent := w.bodies[w.scopeOf(md)]
			if parent == nil {
				parent = w.parentOf(md)
			}
			e := w.describeVariable(parent, md, Place{Symbol: s.Name, Space: s.Space()})
			e.putText(atLinkageName, w.text(md, ir.KeyLinkageName))
			e.putFlag(atExternal, !s.Global.Linkage.IsLocal())
		}
	}
}

func (w *Writer) describeVariable(parent *entry, md ir.MD, at Place) *entry {
	e := parent.newChild(tagVariable)
	if w.MDField(md, ir.KeyArg).Int != 0 {
		e.tag = tagFormalParameter
	}
	e.putPlace(at)
	w.describeName(e, md)
	e.putRef(atType, w.entryOf(w.MDField(md, ir.KeyType).Ref))
	return e
}

func (e *entry) putPlace(at Place) {
	switch {
	case at.Symbol != "":
		var offset []byte
		if at.Offset != 0 {
			offset = binary.AppendUvarint([]byte{opPlusConst}, uint64(at.Offset))
		}
		e.putNumber(atAddressClass, uint64(classOf(at.Space)))
		e.put(field{attribute: atLocation, form: formBlock1, head: []byte{byte(1 + 8 + len(offset)), opAddress}, symbol: at.Symbol, tail: offset})
	case at.Register == "" || len(at.Register) > 8:
	case at.InMemory:
		e.putNumber(atAddressClass, uint64(classOf(at.Space)))
		e.putExpression(atLocation, append(appendRegister([]byte{opBaseRegister}, at.Register), 0)...)
	default:
		e.putNumber(atAddressClass, uint64(classRegister))
		e.putExpression(atLocation, appendRegister([]byte{opRegister}, at.Register)...)
	}
}

// appendRegister appends the number of a PTX register, which is its name read as big-endian bytes.
func appendRegister(dst []byte, name string) []byte {
	var number uint64
	for _, c := range []byte(name) {
		number = number<<8 | uint64(c)
	}
	return binary.AppendUvarint(dst, number)
}
