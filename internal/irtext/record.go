package irtext

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/ir"
)

// pendingRecord is a debug record whose operands may not be defined yet. They are a run of
// recordValues: the locations, then for an assignment the address.
type pendingRecord struct {
	ir.DebugRecord
	before     ir.Value
	first, end int
}

// debugRecord reads the likes of #dbg_value(...).
func (p *parser) debugRecord() {
	at := p.at
	p.at++
	name, ok := strings.CutPrefix(p.word(), "dbg_")
	kind := slices.Index(recordNames[:], name)
	if !ok || kind < 0 {
		p.at = at
		p.expected("an instruction or a debug record")
	}
	r := p.recordOperands(ir.RecordKind(kind), false)
	p.expect(',')
	r.Loc = p.node()
	p.expect(')')
}

// debugCall reads the rest of a call to llvm.dbg.name as a record.
func (p *parser) debugCall(name string, at int) {
	kind := slices.Index(recordNames[:], name)
	if name == "addr" {
		kind = int(ir.DebugValue)
	} else if kind < 0 {
		p.fail(at, "use llvm.dbg.value, declare, assign or label", "unknown debug intrinsic '%s'", p.tokenAt(at))
	}
	r := p.recordOperands(ir.RecordKind(kind), true)
	p.expect(')')
	p.funcAttrs()
	r.Loc = p.instAttachments()
	if name == "addr" {
		r.Expr = p.c.NewMD(ir.MDNode{Kind: ir.DIExpression, Fields: withDeref(p.c.MDNode(r.Expr).Fields)})
	}
}

// withDeref returns an expression that loads from the address that another gives.
func withDeref(ops []ir.MDField) []ir.MDField {
	end := len(ops)
	if end >= 3 && ops[end-3].Int == opFragment {
		end -= 3
	}
	return slices.Insert(slices.Clone(ops), end, ir.MDField{IsInt: true, Int: opDeref})
}

// recordOperands reads a record up to its source location. In a call, each operand follows the word "metadata".
func (p *parser) recordOperands(kind ir.RecordKind, inCall bool) *pendingRecord {
	next := func(separator byte) {
		p.expect(separator)
		if inCall {
			if p.eatWord("i64") { // the offset that llvm.dbg.value once had, always 0
				p.signed()
				p.expect(',')
			}
			p.expectWord("metadata")
		}
	}
	nextNode := func() ir.MD {
		next(',')
		return p.node()
	}
	r := pendingRecord{before: ir.Value(p.f.NumValues()), first: len(p.recordValues)}
	r.Kind = kind
	next('(')
	if kind == ir.DebugLabel {
		r.Variable = p.node()
	} else {
		r.ArgList = p.recordLocation()
		r.Variable, r.Expr = nextNode(), nextNode()
	}
	r.end = len(p.recordValues)
	if kind == ir.DebugAssign {
		r.AssignID = nextNode()
		next(',')
		p.recordLocation()
		if len(p.recordValues) == r.end {
			p.recordValues = append(p.recordValues, p.c.Poison(ir.Ptr))
		}
		r.AddressExpr = nextNode()
	}
	p.records = append(p.records, r)
	return &p.records[len(p.records)-1]
}

// recordLocation reads a value, a list of values, or an empty node for none.
func (p *parser) recordLocation() (isList bool) {
	switch {
	case p.eatWord("!DIArgList"):
		p.expect('(')
		for first := true; p.more(first, ')'); first = false {
			p.recordValue()
		}
		return true
	case p.peek() == '!':
		p.node()
	default:
		p.recordValue()
	}
	return false
}

func (p *parser) recordValue() {
	v := p.value(p.valueType(), ir.NoValue, len(p.recordValues))
	p.recordValues = append(p.recordValues, v)
}

// placeRecords gives the function its debug records, now that their operands are known.
func (p *parser) placeRecords() {
	records, first := make([]ir.DebugRecord, len(p.records)), 0
	for i, r := range p.records {
		r.Values = p.recordValues[r.first:r.end:r.end]
		if r.Kind == ir.DebugAssign {
			r.Address = p.recordValues[r.end]
		}
		records[i] = r.DebugRecord
		if end := i + 1; end == len(records) || p.records[end].before != r.before {
			p.f.SetRecords(r.before, records[first:end:end])
			first = end
		}
	}
}
