package irtext

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/llptx/llptx/ir"
)

func (w *writer) constant(v ir.Value) {
	c := w.c
	switch op, t := c.Op(v), c.Type(v); op {
	case ir.ConstInt:
		if n, fits := c.IntValue(v); t == ir.I1 {
			w.buf = strconv.AppendBool(w.buf, n != 0)
		} else if fits {
			w.int(n)
		} else {
			w.buf = c.BigValue(v, true).Append(w.buf, 10)
		}
	case ir.ConstFloat:
		if data := c.Data(v); data != "" {
			w.wideFloat(t, data)
		} else {
			w.buf = appendFloat(w.buf, t, c.ConstBits(v))
		}
	case ir.ConstZero:
		w.str(zeroName(c.Kind(t)))
	case ir.Undef, ir.Poison, ir.Removed:
		w.str(op.String())
	case ir.ConstAggregate:
		w.aggregate(v, t)
	case ir.ConstData:
		w.dataArray(c.Elem(t), c.Data(v))
	case ir.GlobalAddr:
		w.globalName(c.Global(v))
	case ir.InlineAsm:
		w.inlineAsm(c.Asm(v))
	case ir.MetadataValue:
		w.metadata(c.WrappedMD(v))
	default:
		w.expression(v)
	}
}

func zeroName(kind ir.Kind) string {
	switch kind {
	case ir.PtrKind:
		return "null"
	case ir.TokenKind:
		return "none"
	}
	return "zeroinitializer"
}

func appendHex(dst []byte, bits uint64, digits int) []byte {
	for shift := 4 * (digits - 1); shift >= 0; shift -= 4 {
		dst = append(dst, hexDigits[bits>>shift&15])
	}
	return dst
}

// appendFloat appends a float up to 64 bits wide: in decimal if six places are exact, and otherwise as bits.
func appendFloat(dst []byte, t ir.Type, bits uint64) []byte {
	if t == ir.Half || t == ir.BFloat {
		return appendHex(append(dst, hexPrefix(t)...), bits, 4)
	}
	x := ir.DecodeFloat(t, bits)
	decimal := strconv.AppendFloat(dst, x, 'e', 6, 64)
	if back, err := strconv.ParseFloat(string(decimal[len(dst):]), 64); err == nil && back == x && !math.IsInf(x, 0) {
		return decimal
	}
	return appendHex(append(dst, "0x"...), math.Float64bits(x), 16)
}

func (w *writer) wideFloat(t ir.Type, data string) {
	w.str(hexPrefix(t))
	if t != ir.X86FP80 {
		data = data[8:] + data[:8]
	}
	for _, b := range slices.Backward([]byte(data)) {
		w.buf = appendHex(w.buf, uint64(b), 2)
	}
}

func (w *writer) aggregate(v ir.Value, t ir.Type) {
	c := w.c
	kind := c.Kind(t)
	if elem := c.SplatValue(v); kind == ir.VectorKind && (c.Op(elem) == ir.ConstInt || c.Op(elem) == ir.ConstFloat) {
		w.str("splat (")
		w.typedValue(elem)
		w.char(')')
		return
	}
	opener, closer := aggregateBrackets(kind)
	w.strIf(c.IsPacked(t), "<")
	w.char(opener)
	w.strIf(kind == ir.StructKind, " ")
	w.typedValues(c.Args(v))
	w.strIf(kind == ir.StructKind, " ")
	w.char(closer)
	w.strIf(c.IsPacked(t), ">")
}

func (w *writer) dataArray(elem ir.Type, data string) {
	if elem == ir.I8 {
		w.char('c')
		w.quoted(data)
		return
	}
	size := int(w.c.StoreSize(elem))
	w.char('[')
	for i := 0; i < len(data); i += size {
		var word [8]byte
		copy(word[:], data[i:i+size])
		w.comma(i)
		w.typ(elem)
		w.char(' ')
		if bits, spare := binary.LittleEndian.Uint64(word[:]), 64-8*size; elem <= ir.I64 {
			w.int(int64(bits) << spare >> spare)
		} else {
			w.buf = appendFloat(w.buf, elem, bits)
		}
	}
	w.char(']')
}

func (w *writer) inlineAsm(asm *ir.Asm) {
	w.str("asm ")
	w.strIf(asm.SideEffects, "sideeffect ")
	w.strIf(asm.AlignStack, "alignstack ")
	w.strIf(asm.Intel, "inteldialect ")
	w.strIf(asm.CanUnwind, "unwind ")
	w.quoted(asm.Text)
	w.str(", ")
	w.quoted(asm.Constraints)
}

func (w *writer) expression(v ir.Value) {
	in := w.c.Inst(v)
	w.opcode(&in)
	if low, high, ok := w.c.InRange(v); ok {
		w.str("inrange(")
		w.int(int64(low))
		w.str(", ")
		w.int(int64(high))
		w.str(") ")
	}
	w.char('(')
	w.operands(&in, w.c.Args(v))
	w.char(')')
}
