package link

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// lowerConstructors gives PTX, which has no sections, the names by which offload runtimes
// find a module's constructors and destructors. For constructors they are:
//
//	__init_array_object_NAME_HASH_PRIORITY  a pointer to each one
//	__init_array_start, __init_array_end    the bounds of a sorted array of such pointers
//	nvptx$device$init                       a kernel that calls what is in that array
//
// A runtime may gather the objects of many modules and overwrite the bounds. They start
// out around this module's own array, so launching the kernel is enough.
func lowerConstructors(m *ir.Module) {
	for _, kind := range [...]struct{ list, phase string }{{constructorList, "init"}, {destructorList, "fini"}} {
		list := m.Lookup(kind.list)
		if list == nil || list.Linkage != ir.Appending {
			continue
		}
		if calls := addObjects(m, list, kind.phase); len(calls) > 0 && m.Lookup(phaseKernel(kind.phase)) == nil {
			addPhaseKernel(m, kind.phase, calls)
		}
		m.RemoveGlobals(func(g *ir.Global) bool { return g == list })
	}
}

func phaseKernel(phase string) string { return "nvptx$device$" + phase }

// addObjects adds the variable for each entry of a list, and returns the functions by priority.
func addObjects(m *ir.Module, list *ir.Global, phase string) []ir.Value {
	priority := func(entry ir.Value) uint64 { return m.ConstBits(m.ConstMember(entry, 0)) }
	all := entries(list)
	slices.SortStableFunc(all, func(a, b ir.Value) int { return cmp.Compare(priority(a), priority(b)) })
	var calls []ir.Value
	for _, entry := range all {
		callee := m.BaseGlobal(m.ConstMember(entry, 1))
		if callee == nil {
			continue
		}
		// The runtime reads the priority from the end of the name, so a clash changes the hash.
		var name string
		for hash := lowMD5(m.SourceName); name == "" || m.Lookup(name) != nil; hash++ {
			name = fmt.Sprintf("__%s_array_object_%s_%x_%d", phase, strings.ReplaceAll(callee.Name(), ".", "_"), hash, priority(entry))
		}
		object := m.NewGlobal(ir.Variable, name, ir.Ptr, nvvm.Const)
		object.Init, object.Constant, object.Visibility, object.Pos = callee.Addr(), true, ir.Protected, list.Pos
		calls = append(calls, callee.Addr())
	}
	return calls
}

// addPhaseKernel adds the kernel that calls constructors in order, or destructors in reverse.
func addPhaseKernel(m *ir.Module, phase string, calls []ir.Value) {
	prefix, cursorType := "__"+phase+"_array_", m.PtrType(nvvm.Global)
	table := m.NewGlobal(ir.Variable, prefix+"table", m.ArrayType(ir.Ptr, len(calls)), nvvm.Global)
	table.Init, table.Linkage, table.Constant = m.Aggregate(table.ValueType, calls), ir.Internal, true
	tableEnd := m.Expr(ir.Inst{Op: ir.GEP, Type: cursorType, Elem: ir.I8}, table.Addr(), m.Int(ir.I64, m.SizeOf(table.ValueType)))
	startVariable, endVariable := addBound(m, prefix+"start", table.Addr()), addBound(m, prefix+"end", tableEnd)

	kernel := m.NewFunction(phaseKernel(phase), ir.Void)
	kernel.Conv, kernel.Linkage = ir.PTXKernel, ir.WeakODR
	kernel.AddAttrs(ir.FuncSlot, ir.StringAttr("nvvm.maxntid", "1"), ir.StringAttr("nvvm.maxclusterrank", "1"))
	f := kernel.Define()
	entry, loop, exit := f.NewBlock(), f.NewBlock(), f.NewBlock()

	b := f.AtEnd(entry)
	from, to := b.Load(cursorType, startVariable, ir.NoAlign), b.Load(cursorType, endVariable, ir.NoAlign)
	step, backwards := m.SizeOf(ir.Ptr), phase == "fini"
	if backwards {
		from, to, step = to, from, -step
	}
	b.CondBr(b.Compare(ir.EQ, from, to), exit, loop)

	b.MoveToEnd(loop)
	cursor := b.Phi(cursorType)
	next := b.Offset(cursor, step)
	slot := cursor
	if backwards {
		slot = next
	}
	b.Emit(ir.Inst{Op: ir.Call, Type: ir.Void, Elem: kernel.ValueType}, b.Load(ir.Ptr, slot, ir.NoAlign))
	b.CondBr(b.Compare(ir.EQ, next, to), exit, loop)
	f.AddCase(cursor, from, entry)
	f.AddCase(cursor, next, loop)

	b.MoveToEnd(exit)
	b.Ret()
}

// addBound returns the address of a variable that bounds the array, which the module may have already.
func addBound(m *ir.Module, name string, init ir.Value) ir.Value {
	g := m.Lookup(name)
	if g == nil {
		g = m.NewGlobal(ir.Variable, name, m.Type(init), nvvm.Global)
		g.Init, g.Linkage, g.Visibility = init, ir.Weak, ir.Protected
	}
	return g.Addr()
}
