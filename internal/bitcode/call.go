package bitcode

import (
	"strings"

	"github.com/llptx/llptx/ir"
)

// The bits of a call's second operand.
const (
	callTail         = 1 << 0
	callConvShift    = 1
	callConvMask     = 1<<10 - 1
	callMustTail     = 1 << 14
	callExplicitType = 1 << 15
	callNoTail       = 1 << 16
	callHasFastMath  = 1 << 17
)

func (d *decoder) readCall() {
	attrs, packed := d.next(), d.next()
	in := ir.Inst{Op: ir.Call, Conv: callConv(packed >> callConvShift & callConvMask)}
	if packed&callHasFastMath != 0 {
		in.Flags = flagsOf(ir.Call, d.next())
	}
	switch {
	case packed&callExplicitType == 0:
		unsupported(oldInst)
	case packed&callMustTail != 0:
		in.Flags |= ir.MustTail
	case packed&callNoTail != 0:
		in.Flags |= ir.NoTail
	case packed&callTail != 0:
		in.Flags |= ir.Tail
	}
	d.finishCall(in, attrs)
}

// readUnwinding reads exception handling as package irtext does: nothing on a GPU throws.
func (d *decoder) readUnwinding(code uint64) {
	if d.asWritten {
		unsupported("exception handling")
	}
	switch code {
	case instResume:
		d.emit(ir.Inst{Op: ir.Unreachable, Type: ir.Void})
	case instLandingPad:
		t := d.nextType()
		d.emit(ir.Inst{Op: ir.Freeze, Type: t}, d.Poison(t))
	default:
		attrs, conv := d.next(), callConv(d.next()&callConvMask)
		targets := []ir.Block{d.blockAt(d.next()), d.blockAt(d.next())}
		d.finishCall(ir.Inst{Op: ir.Call, Conv: conv}, attrs)
		// The branch has no number of its own, so later records do not count it.
		d.append(d.f.NewBranching(ir.Inst{Op: ir.CondBr, Type: ir.Void, Pos: d.f.Owner.Pos}, []ir.Value{ir.True}, targets))
		d.block++
	}
}

// finishCall reads the function type, callee and arguments that end a call or an invoke.
func (d *decoder) finishCall(in ir.Inst, attrs uint64) {
	signatureID := d.next()
	in.Elem = d.typeAt(signatureID)
	check(d.Kind(in.Elem) == ir.FuncKind, "a call's type is not a function's")
	in.Type, in.Attrs = d.Result(in.Elem), d.attrsAt(attrs, signatureID)
	callee := d.anyValue()
	if kind := debugRecordKind(d.Global(callee)); kind >= 0 {
		d.readDebugCall(ir.RecordKind(kind))
		return
	}
	for _, t := range d.ParamTypes(in.Elem) {
		if t == ir.Metadata {
			d.args = append(d.args, d.MetadataValue(d.at(d.absolute(d.next()))))
		} else {
			d.args = append(d.args, d.value())
		}
	}
	for d.more() {
		d.args = append(d.args, d.anyValue())
	}
	if asm := d.Asm(callee); asm != nil && strings.Contains(asm.Constraints, "*") {
		in.Attrs = d.addElementTypes(in.Attrs, asm.Constraints, signatureID)
	}
	d.args = append(append(d.args, d.bundled...), callee)
	call := d.emit(in, d.args...)
	if d.bundles != nil {
		d.f.SetBundles(call, d.bundles)
		d.bundles, d.bundled = nil, d.bundled[:0]
	}
}

// addElementTypes states what the indirect operands of inline assembly point to, which
// typed pointers used to say.
func (d *decoder) addElementTypes(attrs ir.AttrList, constraints string, signatureID uint64) ir.AttrList {
	arg := 0
	for constraint := range strings.SplitSeq(constraints, ",") {
		isIndirect := strings.Contains(constraint, "*")
		if strings.HasPrefix(constraint, "~") || strings.HasPrefix(constraint, "=") && !isIndirect {
			continue
		}
		set := d.AttrsAt(attrs, ir.ParamSlot(arg))
		if isIndirect && !d.HasAttr(set, ir.AttrElementType) && d.hasTypedPointer(signatureID, arg) {
			set = d.AddAttrs(set, ir.Attr{Kind: ir.AttrElementType, Type: d.paramPointee(signatureID, arg)})
			attrs = d.WithAttrsAt(attrs, ir.ParamSlot(arg), set)
		}
		arg++
	}
	return attrs
}

// readBundle reads an operand bundle, which belongs to the next call.
func (d *decoder) readBundle() {
	const metadataMark = 1 << 31
	bundle := ir.Bundle{Tag: *pick(d.bundleTags, d.next(), "operand bundle")}
	for ; d.more(); bundle.Len++ {
		if d.rest[0] == metadataMark {
			d.bundled = append(d.bundled, d.MetadataValue(d.at(d.absolute(d.take(2)[1]))))
		} else {
			d.bundled = append(d.bundled, d.anyValue())
		}
	}
	d.bundles = append(d.bundles, bundle)
}
