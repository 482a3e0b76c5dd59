package cfg

import (
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Tables replaces the switches that choose among too many constants for [Simplify] by loads:
//
//	switch (x) { case 1: r = 1.008; ... case 16: r = 32.06; default: r = 0 }
//	r = table[min(x - 1, 16)]
//
// Threads that take different cases then stay together. It adds variables, so it needs the whole module.
var Tables = pass.Pass{Name: "switch-tables", Module: func(r *pass.Run, m *ir.Module) {
	var made tables
	for _, f := range m.Bodies() {
		if hasSwitch(f) && !f.Owner.HasAttr(ir.FuncSlot, ir.AttrOptNone) {
			simplifyFlow(r.Worker(0), f, &made)
		}
	}
}}

func hasSwitch(f *ir.Func) bool {
	for b := range f.Blocks() {
		if f.Op(f.Last(b)) == ir.Switch {
			return true
		}
	}
	return false
}

// tables holds a module's tables by their content, so that the inlined copies of a switch share one.
type tables struct{ byContent map[ir.Value]*ir.Global }

// load adds the load of an entry of type t, or of the last one if the unsigned index is beyond it.
func (ts *tables) load(build *ir.Builder, t ir.Type, entries []int64, index ir.Value) ir.Value {
	f, members := build.F, make([]ir.Value, len(entries))
	for i, entry := range entries {
		members[i] = f.FromBits(t, uint64(entry))
	}
	table := ts.holding(f, f.Aggregate(f.ArrayType(t, len(members)), members))
	last := build.Intrinsic(ir.UMin, f.Type(index), index, f.Int(f.Type(index), int64(len(entries)-1)))
	address := build.GEP(ir.InBounds|ir.NoUnsignedSignedWrap, t, table.Addr(), build.Resize(ir.ZExt, last, ir.I64))
	return build.Load(t, address, ir.NoAlign)
}

func (ts *tables) holding(f *ir.Func, content ir.Value) *ir.Global {
	if ts.byContent == nil {
		ts.byContent = map[ir.Value]*ir.Global{}
	}
	g := ts.byContent[content]
	if g == nil {
		g = f.Module().NewGlobal(ir.Variable, "switch_table", f.Type(content), nvvm.Global)
		g.Linkage, g.Constant, g.Init, g.Align = ir.Private, true, content, f.AlignOf(f.Type(content))
		ts.byContent[content] = g
	}
	return g
}
