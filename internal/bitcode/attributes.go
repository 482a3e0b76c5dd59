package bitcode

import (
	"math"
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// The forms in which a group stores an attribute.
const (
	formFlag = iota
	formNumber
	_
	formKey
	formKeyText
	formUntyped
	formTyped
	formRange
	formRanges
)

// attrList is a row of the table of attribute lists.
type attrList struct {
	list ir.AttrList
	// untyped says that it has a byval or the like from before those named their type.
	untyped bool
}

type attrGroup struct {
	slot    ir.Slot
	set     ir.AttrSet
	untyped bool
}

func (r *reader) readAttrGroups(block *cursor) map[uint64]attrGroup {
	const mostParams = 1 << 20
	groups := make(map[uint64]attrGroup)
	var attrs []ir.Attr
	for rec := range block.records() {
		group := attrGroup{slot: ir.FuncSlot}
		if index := rec.op(1); index != math.MaxUint32 {
			check(index < min(mostParams, uint64(len(block.data))*8), "an attribute is for a parameter that cannot exist")
			group.slot = ir.ResultSlot + ir.Slot(index)
		}
		attrs = attrs[:0]
		for in := (operands{rec.from(2)}); in.more(); {
			a := r.readAttr(&in)
			group.untyped = group.untyped || lacksType(a)
			attrs = append(attrs, a)
		}
		if group.slot == ir.FuncSlot {
			attrs = ir.MergeMemoryAttrs(attrs)
		}
		group.set = r.AttrSet(attrs...)
		groups[rec.op(0)] = group
	}
	return groups
}

func lacksType(a ir.Attr) bool { return a.Kind.TakesType() && a.Type == ir.NoType }

func (r *reader) readAttrLists(block *cursor, groups map[uint64]attrGroup) {
	const listCode = 2
	var sets []ir.AttrSet
	for rec := range block.records() {
		if rec.code != listCode {
			unsupported("attributes in the form of LLVM 3.2")
		}
		var row attrList
		sets = sets[:0]
		for _, id := range rec.ops {
			group, ok := groups[id]
			if !ok {
				unknown("attribute group", id)
			}
			if sets = scratch.Extended(sets, int(group.slot)+1); sets[group.slot] != 0 {
				group.set = r.AddAttrs(sets[group.slot], r.AttrsOf(group.set)...)
			}
			sets[group.slot], row.untyped = group.set, row.untyped || group.untyped
		}
		row.list = r.AttrList(sets...)
		r.attrLists = append(r.attrLists, row)
	}
}

// attrsAt returns the attributes of a function or call, by their number and its function type.
func (r *reader) attrsAt(number, signatureID uint64) ir.AttrList {
	if number == 0 {
		return 0
	}
	row := *pick(r.attrLists, number-1, "attribute list")
	if !row.untyped {
		return row.list
	}
	sets := slices.Clone(r.Slots(row.list))
	for slot, set := range sets {
		for _, a := range r.AttrsOf(set) {
			if lacksType(a) {
				check(ir.Slot(slot) >= ir.ParamSlot(0), "a parameter's attribute is not on a parameter")
				a.Type = r.paramPointee(signatureID, slot-int(ir.ParamSlot(0)))
				sets[slot] = r.AddAttrs(sets[slot], a)
			}
		}
	}
	return r.AttrList(sets...)
}

func (r *reader) readAttr(in *operands) ir.Attr {
	form := in.next()
	if form == formKey || form == formKeyText {
		a := ir.StringAttr(in.cString(), "")
		if form == formKeyText {
			a.Text = in.cString()
		}
		return a
	}
	a := attrOf(in.next())
	switch form {
	case formFlag, formUntyped:
	case formNumber:
		setNumber(&a, in.next())
	case formTyped:
		a.Type = r.typeAt(in.next())
	case formRange:
		a.Low, a.High = r.readRange(in, in.next())
	case formRanges:
		n, width := in.next(), in.next()
		var pairs []string
		for range n {
			low, high := r.readRange(in, width)
			pairs = append(pairs, "("+r.BigValue(low, true).String()+", "+r.BigValue(high, true).String()+")")
		}
		a.Text = "(" + strings.Join(pairs, ", ") + ")"
	default:
		unknown("form of attribute", form)
	}
	isNumeric := ir.AttrAlign <= a.Kind && a.Kind <= ir.AttrMemory && a.Kind != ir.AttrCaptures
	check((a.Kind == ir.AttrRange) == (form == formRange) && (!isNumeric || form == formNumber), "an attribute has the wrong form")
	return a
}

func (r *reader) readRange(in *operands, width uint64) (low, high ir.Value) {
	check(0 < width && width <= ir.MaxIntBits, "a range has the wrong width")
	t, sizes := r.IntType(int(width)), uint64(1<<32|1)
	if width > 64 {
		sizes = in.next()
	}
	return r.wideInt(t, in.take(sizes&math.MaxUint32)), r.wideInt(t, in.take(sizes>>32))
}
