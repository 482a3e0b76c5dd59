package bitcode

import "github.com/llptx/llptx/ir"

func (d *decoder) readAlloca() {
	const (
		alignLow, alignLowBits = 1<<5 - 1, 5
		inAlloca               = 1 << 5
		explicitType           = 1 << 6
		alignHighShift         = 8
	)
	typeID, _, count, packed := d.next(), d.next(), d.valueAt(d.next()), d.next()
	if packed&inAlloca != 0 {
		unsupported("an inalloca stack slot")
	}
	if packed&explicitType == 0 {
		typeID = d.pointee(typeID)
	}
	space := d.AllocaSpace()
	if d.more() {
		space = addressSpace(d.next())
	}
	in := ir.Inst{Op: ir.Alloca, Type: d.PtrType(space), Elem: d.typeAt(typeID)}
	if in.Align = alignment(packed&alignLow | packed>>alignHighShift<<alignLowBits); in.Align == ir.NoAlign {
		in.Align = d.AlignOf(in.Elem)
	}
	d.emit(in, count)
}

// readAccess reads a load or a store.
func (d *decoder) readAccess(code uint64) {
	var in ir.Inst
	var t ir.Type
	if ptr := d.anyValue(); code == instLoad || code == instAtomicLoad {
		t = d.nextType()
		in.Op, in.Type, d.args = ir.Load, t, append(d.args, ptr)
	} else {
		var stored ir.Value
		stored, t = d.typed()
		in.Op, in.Type, d.args = ir.Store, ir.Void, append(d.args, stored, ptr)
	}
	if in.Align, in.Flags = alignment(d.next()), d.flag(ir.Volatile); in.Align == ir.NoAlign {
		in.Align = d.AlignOf(t)
	}
	if code == instAtomicLoad || code == instAtomicStore {
		in.Order, in.Scope = d.ordering(), d.scope()
	}
	d.emit(in, d.args...)
}

func (d *decoder) readCmpXchg() {
	ptr := d.anyValue()
	expected, t := d.typed()
	replacement := d.value()
	in := ir.Inst{
		Op: ir.CmpXchg, Type: d.StructType(t, ir.I1),
		Flags: d.flag(ir.Volatile), Order: d.ordering(), Scope: d.scope(), FailOrder: d.ordering(),
	}
	in.Flags |= d.flag(ir.WeakExchange)
	in.Align = d.atomicAlign(t)
	d.emit(in, ptr, expected, replacement)
}

func (d *decoder) readAtomicRMW(code uint64) {
	in, ptr := ir.Inst{Op: ir.AtomicRMW}, d.anyValue()
	operand := d.value()
	if !isStandIn(operand) {
		in.Type = d.f.Type(operand)
	} else if code == instAtomicRMW {
		in.Type = d.nextType()
	}
	number := d.next()
	if number >= uint64(ir.NumRMWOps) {
		unknown("atomic operation", number)
	}
	in.RMW, in.Flags, in.Order, in.Scope = ir.RMWOp(number), d.flag(ir.Volatile), d.ordering(), d.scope()
	in.Align = d.atomicAlign(in.Type)
	d.emit(in, ptr, operand)
}

// atomicAlign reads the alignment that LLVM 13 added, which before that was the size.
func (d *decoder) atomicAlign(t ir.Type) ir.Align {
	if align := alignment(d.optional()); align != ir.NoAlign || t == ir.NoType {
		return align
	}
	return ir.AlignTo(d.StoreSize(t))
}

// flag reads an operand that says whether a flag is set.
func (d *decoder) flag(flag ir.Flags) ir.Flags {
	if d.next() == 0 {
		return 0
	}
	return flag
}

func (d *decoder) ordering() ir.Ordering {
	number := d.next()
	if number > uint64(ir.SeqCst) {
		unknown("memory ordering", number)
	}
	return ir.Ordering(number)
}

func (d *decoder) scope() ir.SyncScope {
	number := d.next()
	if fixed := [...]ir.SyncScope{ir.ScopeThread, ir.ScopeSystem}; number < uint64(len(fixed)) {
		return fixed[number]
	}
	scope, ok := d.SyncScope(*pick(d.scopeNames, number, "synchronisation scope"))
	if !ok {
		unsupported("too many synchronisation scopes")
	}
	return scope
}
