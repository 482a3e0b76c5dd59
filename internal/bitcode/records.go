package bitcode

import (
	"slices"

	"github.com/llptx/llptx/ir"
)

// placedRecord is a debug record whose operands may still be stand-ins.
type placedRecord struct {
	ir.DebugRecord
	before ir.Value
}

// locationCode is the code of a DILocation in a block of metadata.
const locationCode = 7

// readLocation gives the latest instruction a new debug location, or the one before again.
func (d *decoder) readLocation(code uint64) {
	check(len(d.insts) > 0, "a debug location belongs to no instruction")
	if code == newLocation {
		// A node's record starts with its flags, and does not offset the ID of its scope.
		var ops [8]uint64
		copy(ops[1:], d.rest)
		ops[3]--
		d.loc = d.NewMD(d.debugNode(&record{code: locationCode, ops: ops[:]}))
	}
	if v := d.insts[len(d.insts)-1]; v != ir.NoValue {
		d.f.Edit(v).Loc = d.loc
	} else {
		d.records[len(d.records)-1].Loc = d.loc
	}
}

// readDebugRecord reads a record, which is stored after the instruction that it comes before.
func (d *decoder) readDebugRecord(code uint64) {
	check(len(d.insts) > 0 && d.insts[len(d.insts)-1] != ir.NoValue, "a debug record belongs to no instruction")
	r := ir.DebugRecord{Loc: d.at(d.next())}
	switch code {
	case recordDeclare:
		r.Kind = ir.DebugDeclare
	case recordAssign:
		r.Kind = ir.DebugAssign
	case recordLabel:
		r.Kind = ir.DebugLabel
	case recordDeclareValue:
		r.Kind = ir.DebugDeclareValue
	}
	r.Variable = d.at(d.next())
	if r.Kind != ir.DebugLabel {
		r.Expr = d.at(d.next())
		if code == recordPlainValue {
			r.Values = []ir.Value{d.value()}
		} else {
			r.Values, r.ArgList = d.recordValues(d.next())
		}
	}
	if r.Kind == ir.DebugAssign {
		r.AssignID, r.AddressExpr, r.Address = d.at(d.next()), d.at(d.next()), d.recordAddress(d.next())
	}
	d.records = append(d.records, placedRecord{r, d.insts[len(d.insts)-1]})
}

// debugRecordKind returns the [ir.RecordKind] that calls to g become, or -1.
func debugRecordKind(g *ir.Global) int {
	if g == nil || g.Intrinsic() != ir.DebugIntrinsic {
		return -1
	}
	return slices.Index([]string{
		ir.DebugValue: "llvm.dbg.value", ir.DebugDeclare: "llvm.dbg.declare", ir.DebugAssign: "llvm.dbg.assign",
		ir.DebugLabel: "llvm.dbg.label", debugAddress: "llvm.dbg.addr",
	}, g.Name())
}

// debugAddress stands for llvm.dbg.addr, which gives the address of a variable from there on.
const debugAddress = ir.DebugDeclareValue + 1

// readDebugCall reads the arguments of a call to llvm.dbg.* as a record before the next instruction.
func (d *decoder) readDebugCall(kind ir.RecordKind) {
	id := func() uint64 { return d.absolute(d.next()) }
	r := ir.DebugRecord{Kind: kind}
	if kind != ir.DebugLabel {
		r.Values, r.ArgList = d.recordValues(id())
	}
	if kind == ir.DebugValue && len(d.rest) == 3 {
		d.next() // the offset that LLVM 6 dropped
	}
	r.Variable = d.at(id())
	if kind != ir.DebugLabel {
		r.Expr = d.at(id())
	}
	switch kind {
	case ir.DebugAssign:
		r.AssignID, r.Address, r.AddressExpr = d.at(id()), d.recordAddress(id()), d.at(id())
	case debugAddress:
		const deref = 6 // DW_OP_deref
		expr := d.MDNode(r.Expr)
		expr.Fields = slices.Concat([]ir.MDField{{IsInt: true, Int: deref}}, expr.Fields)
		r.Kind, r.Expr = ir.DebugValue, d.NewMD(expr)
	}
	d.insts = append(d.insts, ir.NoValue)
	d.records = append(d.records, placedRecord{r, ir.Value(d.f.NumValues())})
}

// recordValues returns the values that a metadata ID holds, which are none for "!{}".
func (d *decoder) recordValues(id uint64) (values []ir.Value, isArgList bool) {
	e := d.entry(id)
	if !e.isArgList {
		if v := d.recordAddress(id); v != ir.NoValue {
			values = append(values, v)
		}
		return values, false
	}
	for _, member := range e.values {
		v := d.recordAddress(member)
		check(v != ir.NoValue, "a list of arguments holds something that is not a value")
		values = append(values, v)
	}
	return values, true
}

// recordAddress returns the one value that a metadata ID holds, or NoValue.
func (d *decoder) recordAddress(id uint64) ir.Value {
	if e := d.entry(id); e.md != ir.NoMD || e.isArgList {
		return d.MDValue(e.md)
	}
	return d.valueAt(d.entry(id).values[0])
}

// placeRecords hands the records to the function, once all values are defined.
func (d *decoder) placeRecords() {
	for _, r := range d.records {
		check(int(r.before) < d.f.NumValues(), "a debug record belongs to no instruction")
		for i, v := range r.Values {
			r.Values[i] = d.defined(v)
		}
		r.Address = d.defined(r.Address)
		d.f.SetRecords(r.before, append(d.f.Records(r.before), r.DebugRecord))
	}
}
