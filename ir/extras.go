package ir

import "slices"

// extras is what few instructions have, or few runs need, and so is kept beside them.
type extras struct {
	valueNames []string
	blockNames []string
	bundles    map[Value][]Bundle
	records    map[Value][]DebugRecord
	forwarded  map[Value]Value // what replaced each value, for debug records
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = make(map[K]V)
	}
	(*m)[key] = value
}

func nameAt(names []string, i uint32) string {
	if uint(i) < uint(len(names)) {
		return names[i]
	}
	return ""
}

// setName sets one of at most limit names.
func setName(names *[]string, i uint32, limit int, name string) {
	if int(i) >= len(*names) {
		if name == "" || int(i) >= limit {
			return
		}
		*names = append(*names, make([]string, limit-len(*names))...)
	}
	(*names)[i] = name
}

// Name returns the name of a local value, without the "%". It is empty for a numbered one.
func (f *Func) Name(v Value) string { return nameAt(f.valueNames, uint32(v)) }

// SetName names a local value. Names need not be unique; printing makes them so.
func (f *Func) SetName(v Value, name string) { setName(&f.valueNames, uint32(v), cap(f.insts), name) }

// BlockName returns the label of a block. It is empty for a numbered one.
func (f *Func) BlockName(b Block) string { return nameAt(f.blockNames, uint32(b)) }

// SetBlockName labels a block.
func (f *Func) SetBlockName(b Block, name string) {
	setName(&f.blockNames, uint32(b), cap(f.blocks), name)
}

// Attached returns the metadata on an instruction, its location aside. The caller must not change it.
func (f *Func) Attached(v Value) Attachments {
	start := f.insts[v].attached
	if start == 0 {
		return nil
	}
	end := start
	for f.attachments[end].Node != NoMD {
		end++
	}
	return f.attachments[start:end:end]
}

// SetAttached replaces all the metadata on an instruction.
func (f *Func) SetAttached(v Value, all Attachments) {
	if len(all) == 0 {
		f.insts[v].attached = 0
		return
	}
	if len(f.attachments) == 0 {
		const usual = 16
		f.attachments = make([]Attachment, 1, usual)
	}
	f.insts[v].attached = uint32(len(f.attachments))
	f.attachments = append(append(f.attachments, all...), Attachment{})
}

// ShareAttached gives v the metadata of another instruction, without copying it.
func (f *Func) ShareAttached(v, from Value) { f.insts[v].attached = f.insts[from].attached }

// Attach sets one kind of metadata on an instruction, or with NoMD removes it.
func (f *Func) Attach(v Value, kind AttachKind, node MD) {
	if f.Attached(v).Find(kind) == node {
		return
	}
	all := append(make(Attachments, 0, 8), f.Attached(v)...)
	all = slices.DeleteFunc(all, func(a Attachment) bool { return a.Kind == kind })
	if node != NoMD {
		all = append(all, Attachment{kind, node})
	}
	f.SetAttached(v, all)
}

// Bundle is an operand bundle of a call, which owns the next Len operands after the arguments.
type Bundle struct {
	Tag string
	Len int
}

// Bundles returns the operand bundles of a call.
func (f *Func) Bundles(call Value) []Bundle {
	if f.bundles == nil {
		return nil
	}
	return f.bundles[call]
}

// SetBundles says how a call's operands between its arguments and its callee are grouped.
func (f *Func) SetBundles(call Value, bundles []Bundle) { put(&f.bundles, call, bundles) }

// RecordKind says what a [DebugRecord] tells the debugger.
type RecordKind uint8

// The kinds of debug record.
const (
	DebugValue RecordKind = iota
	DebugDeclare
	DebugAssign
	DebugLabel
	DebugDeclareValue
)

// DebugRecord ties a source variable or label to a point in the code. Records are not
// instructions and their operands are not uses, so they never change what a pass does.
type DebugRecord struct {
	Kind RecordKind
	// ArgList says that Values is spelled as a DIArgList.
	ArgList bool
	// Values is the location: one value, several in an ArgList, or none for "!{}".
	// Read each through [Func.RecordValue].
	Values []Value
	// Variable is a DILocalVariable, or for [DebugLabel] a DILabel.
	Variable, Expr, Loc MD

	// The rest is for [DebugAssign].
	Address               Value
	AssignID, AddressExpr MD
}

// HasRecords reports whether the function may have debug records.
func (f *Func) HasRecords() bool { return f.records != nil }

// Records returns the debug records that come just before an instruction.
func (f *Func) Records(before Value) []DebugRecord { return f.records[before] }

// SetRecords replaces the debug records that come just before an instruction.
func (f *Func) SetRecords(before Value, records []DebugRecord) {
	if len(records) == 0 {
		delete(f.records, before)
	} else {
		put(&f.records, before, records)
	}
}

// RecordValue returns what an operand of a debug record has become: its replacement if it
// was replaced, and poison if it was removed.
func (f *Func) RecordValue(v Value) Value {
	for f.IsInst(v) && f.insts[v].Op == Removed {
		with, ok := f.forwarded[v]
		if !ok {
			return f.Poison(f.insts[v].Type)
		}
		v = with
	}
	return v
}

// MapRecords replaces each value of each debug record, in no particular order.
func (f *Func) MapRecords(replace func(Value) Value) {
	for _, records := range f.records {
		for _, record := range records {
			for i, v := range record.Values {
				record.Values[i] = replace(f.RecordValue(v))
			}
		}
	}
}

// ForwardRecords makes the debug records of old follow with, once old is removed.
// [Func.ReplaceUses] does this itself.
func (f *Func) ForwardRecords(old, with Value) {
	if f.records != nil && f.Op(with) != Removed {
		put(&f.forwarded, old, with)
	}
}

// passRecordsOn keeps the records before v at that point when v leaves it.
func (f *Func) passRecordsOn(v Value) {
	records, ok := f.records[v]
	if !ok {
		return
	}
	delete(f.records, v)
	if next := f.insts[v].next; next != NoValue {
		f.records[next] = append(records, f.records[next]...)
	}
}
