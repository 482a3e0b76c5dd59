package bitcode

import (
	"math"

	"github.com/llptx/llptx/ir"
)

// The codes of a function's records.
const (
	declareBlocks      = 1
	instBinary         = 2
	instCast           = 3
	instExtractElement = 6
	instInsertElement  = 7
	instShuffle        = 8
	instRet            = 10
	instBr             = 11
	instSwitch         = 12
	instInvoke         = 13
	instUnreachable    = 15
	instPhi            = 16
	instAlloca         = 19
	instLoad           = 20
	instVAArg          = 23
	instExtractValue   = 26
	instInsertValue    = 27
	instCompare        = 28
	instSelect         = 29
	sameLocation       = 33
	instCall           = 34
	newLocation        = 35
	instFence          = 36
	instOldAtomicRMW   = 38
	instResume         = 39
	instAtomicLoad     = 41
	instGEP            = 43
	instStore          = 44
	instAtomicStore    = 45
	instCmpXchg        = 46
	instLandingPad     = 47
	operandBundle      = 55
	instUnary          = 56
	instFreeze         = 58
	instAtomicRMW      = 59
	recordValue        = 61
	recordDeclare      = 62
	recordAssign       = 63
	recordPlainValue   = 64
	recordLabel        = 65
	recordDeclareValue = 66
)

// refusedInsts names the records that are valid and cannot be compiled.
var refusedInsts = [...]string{
	4: oldInst, 5: oldInst, 9: oldInst, 24: oldInst, 30: oldInst, 37: oldInst, 40: oldInst, 42: oldInst,
	31: "an indirectbr instruction", 48: "a cleanupret instruction",
	49: "a catchret instruction", 50: "a catchpad instruction", 51: "a cleanuppad instruction",
	52: "a catchswitch instruction", 57: "a callbr instruction", 60: "a blockaddress constant",
}

const oldInst = "an instruction in the form of LLVM 3.6"

func (d *decoder) readRecord(code uint64) {
	switch code {
	case instBinary:
		x, t := d.typed()
		y, number := d.value(), d.next()
		d.emit(d.binary(number, t, d.optional()), x, y)
	case instUnary:
		x, t := d.typed()
		check(d.next() == 0, "it has an unknown unary operation")
		d.emit(ir.Inst{Op: ir.FNeg, Type: t, Flags: flagsOf(ir.FNeg, d.optional())}, x)
	case instCast:
		x, t := d.anyValue(), d.nextType()
		op := *pick(castOps[:], d.next(), "cast")
		d.emit(ir.Inst{Op: op, Type: t, Flags: flagsOf(op, d.optional())}, x)
	case instCompare:
		x, t := d.typed()
		y, number := d.value(), d.next()
		d.emit(d.comparison(number, t, d.optional()), x, y)
	case instSelect:
		ifTrue, t := d.typed()
		ifFalse, condition := d.value(), d.anyValue()
		d.emit(ir.Inst{Op: ir.Select, Type: t, Flags: flagsOf(ir.Select, d.optional())}, condition, ifTrue, ifFalse)
	case instFreeze:
		x, t := d.typed()
		d.emit(ir.Inst{Op: ir.Freeze, Type: t}, x)
	case instGEP:
		d.readGEP()
	case instExtractElement, instInsertElement, instShuffle:
		d.readVectorInst(code)
	case instExtractValue, instInsertValue:
		d.readAggregateInst(code)
	case instAlloca:
		d.readAlloca()
	case instLoad, instAtomicLoad, instStore, instAtomicStore:
		d.readAccess(code)
	case instCmpXchg:
		d.readCmpXchg()
	case instAtomicRMW, instOldAtomicRMW:
		d.readAtomicRMW(code)
	case instFence:
		d.emit(ir.Inst{Op: ir.Fence, Type: ir.Void, Order: d.ordering(), Scope: d.scope()})
	case instVAArg:
		d.next() // the list's type
		list := d.value()
		d.emit(ir.Inst{Op: ir.VAArg, Type: d.nextType()}, list)
	case instCall:
		d.readCall()
	case instInvoke, instLandingPad, instResume:
		d.readUnwinding(code)
	case operandBundle:
		d.readBundle()
	case instPhi:
		d.readPhi()
	case instRet, instBr, instSwitch, instUnreachable:
		d.readTerminator(code)
	case newLocation, sameLocation:
		d.readLocation(code)
	case recordValue, recordDeclare, recordAssign, recordPlainValue, recordLabel, recordDeclareValue:
		d.readDebugRecord(code)
	default:
		if name := *pick(refusedInsts[:], code, "instruction"); name != "" {
			unsupported("%s", name)
		}
		unknown("instruction", code)
	}
}

func (d *decoder) readGEP() {
	in := ir.Inst{Op: ir.GEP, Flags: flagsOf(ir.GEP, d.next()), Elem: d.nextType()}
	base, t := d.typed()
	d.args, in.Type = append(d.args, base), t
	for d.more() {
		index, indexType := d.typed()
		d.args = append(d.args, index)
		if indexType > ir.I128 && d.Kind(indexType) == ir.VectorKind {
			in.Type = d.WithScalar(indexType, d.Scalar(t))
		}
	}
	d.emit(in, d.args...)
}

func (d *decoder) readVectorInst(code uint64) {
	vector, t := d.typed()
	check(d.Kind(t) == ir.VectorKind, "a vector instruction has another operand")
	switch code {
	case instExtractElement:
		d.emit(ir.Inst{Op: ir.ExtractElement, Type: d.Elem(t)}, vector, d.anyValue())
	case instInsertElement:
		d.emit(ir.Inst{Op: ir.InsertElement, Type: t}, vector, d.value(), d.anyValue())
	default:
		second := d.value()
		mask, maskType := d.typed()
		d.emit(ir.Inst{Op: ir.ShuffleVector, Type: d.WithScalar(maskType, d.Elem(t))}, vector, second, mask)
	}
}

func (d *decoder) readAggregateInst(code uint64) {
	whole, t := d.typed()
	in := ir.Inst{Op: ir.ExtractValue, Type: t}
	d.args = append(d.args, whole)
	if code == instInsertValue {
		in.Op, d.args = ir.InsertValue, append(d.args, d.anyValue())
	}
	check(d.more(), "an aggregate instruction has no index")
	for _, index := range d.rest {
		check(d.IsAggregate(t) && index < uint64(min(d.Len(t), math.MaxInt32)), "an aggregate instruction's index is out of range")
		d.args, t = append(d.args, d.Int(ir.I32, int64(index))), d.Member(t, int(index))
	}
	if in.Op == ir.ExtractValue {
		in.Type = t
	}
	d.emit(in, d.args...)
}

func (d *decoder) readPhi() {
	in := ir.Inst{Op: ir.Phi, Type: d.nextType()}
	for len(d.rest) >= 2 {
		d.args = append(d.args, d.valueAt(d.absolute(uint64(unrotate(d.next())))))
		d.targets = append(d.targets, d.blockAt(d.next()))
	}
	in.Flags = flagsOf(ir.Phi, d.optional())
	d.emitBranching(in)
}

func (d *decoder) readTerminator(code uint64) {
	op := ir.Unreachable
	switch code {
	case instRet:
		op = ir.Ret
		if d.more() {
			d.args = append(d.args, d.anyValue())
		}
	case instBr:
		op, d.targets = ir.Br, append(d.targets, d.blockAt(d.next()))
		if d.more() {
			op, d.targets = ir.CondBr, append(d.targets, d.blockAt(d.next()))
			d.args = append(d.args, d.value())
		}
	case instSwitch:
		d.nextType()
		op, d.args, d.targets = ir.Switch, append(d.args, d.value()), append(d.targets, d.blockAt(d.next()))
		for d.more() {
			d.args, d.targets = append(d.args, d.valueAt(d.next())), append(d.targets, d.blockAt(d.next()))
		}
	}
	d.emitBranching(ir.Inst{Op: op, Type: ir.Void})
}
