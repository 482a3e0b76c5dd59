package sroa

import (
	"slices"

	"github.com/llptx/llptx/internal/opt/ssa"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// debugInfo keeps scalar source variables visible once they have no address: a #dbg_declare
// of the local becomes a #dbg_value at each assignment and phi.
type debugInfo struct {
	variableOf scratch.Map[ir.Value, ssa.Var]
	declared   scratch.Map[ssa.Var, ir.DebugRecord]
}

// find takes the declarations of the scalars that are being replaced out of the function.
func (d *debugInfo) find(p *promoter) {
	f := p.f
	d.declared.Clear()
	if !f.HasRecords() {
		return
	}
	d.variableOf.Clear()
	for _, l := range p.locals {
		if l.whole != ir.NoType && l.whole != ir.Void && !f.IsAggregate(l.whole) && f.SizeOf(l.whole) == l.size {
			d.variableOf.Set(l.alloca, p.pieces[l.pieces.start].variable)
		}
	}
	take := func(r ir.DebugRecord) bool {
		if r.Kind != ir.DebugDeclare || len(r.Values) != 1 || !d.variableOf.Has(r.Values[0]) {
			return false
		}
		d.declared.Set(d.variableOf.Get(r.Values[0]), r)
		return true
	}
	for v := range f.Insts() {
		if records := f.Records(v); records != nil {
			f.SetRecords(v, slices.DeleteFunc(records, take))
		}
	}
}

// describe records that a variable holds a value from just before an instruction.
func (d *debugInfo) describe(f *ir.Func, variable ssa.Var, value, before ir.Value) {
	if d.declared.Has(variable) {
		record := d.declared.Get(variable)
		record.Kind, record.Values = ir.DebugValue, []ir.Value{value}
		f.SetRecords(before, append(f.Records(before), record))
	}
}

func (d *debugInfo) describePhis(f *ir.Func, made *ssa.Builder) {
	made.Phis(func(variable ssa.Var, phi ir.Value) {
		if d.declared.Has(variable) {
			d.describe(f, variable, phi, f.FirstNonPhi(f.BlockOf(phi)))
		}
	})
}
