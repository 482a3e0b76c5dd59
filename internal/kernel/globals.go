package kernel

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// PlaceVariables moves the variables that have no address space to the global one, since PTX
// has no generic variables. Their users get a cast, which [InferSpaces] then sees through.
// Internal variables there are aligned as far as their size suggests, as host compilers do: it
// costs little, allows wider accesses, and C programs that point into packed structs count on it.
var PlaceVariables = pass.Pass{Name: "place-variables", Module: placeVariables}

func placeVariables(r *pass.Run, m *ir.Module) {
	moved := make(map[*ir.Global]*ir.Global)
	for _, old := range slices.Clone(m.Globals()) {
		if old.Kind != ir.Variable || old.Space() > nvvm.Global || strings.HasPrefix(old.Name(), "llvm.") {
			continue
		}
		if size := m.SizeOf(old.ValueType); old.Linkage.IsLocal() && size > 0 {
			const widestAccess = 16
			old.Align = max(old.Align, m.AlignOf(old.ValueType), ir.AlignTo(1<<bits.Len64(uint64(min(size, widestAccess)/2))))
		}
		if old.Space() == nvvm.Generic {
			moved[old] = m.MoveToSpace(old, nvvm.Global)
		}
	}
	if len(moved) == 0 {
		return
	}
	bodies := m.Bodies()
	r.Scan(bodies, func(_ *pass.Context, i int) {
		f, mapper := bodies[i], constantMapper{Context: m.Context, moved: moved}
		for v := range f.Insts() {
			for j, arg := range f.Args(v) {
				if to := mapper.rewrite(arg); to != arg {
					f.SetArg(v, j, to)
				}
			}
		}
		f.MapRecords(mapper.rewrite)
	})
	m.RemoveGlobals(func(g *ir.Global) bool { return moved[g] != nil })
	mapper := constantMapper{Context: m.Context, moved: moved}
	for _, g := range m.Globals() {
		g.Init = mapper.rewrite(g.Init)
	}
	for old, g := range moved {
		old.Redirect(g) // for metadata, which names the variable and not its address
	}
}

// constantMapper rewrites the constants that hold the address of a moved variable.
type constantMapper struct {
	*ir.Context
	moved map[*ir.Global]*ir.Global
	done  map[ir.Value]ir.Value
}

func (c *constantMapper) rewrite(v ir.Value) ir.Value {
	if g := c.Global(v); g != nil && c.moved[g] != nil {
		return c.Expr(ir.Inst{Op: ir.AddrSpaceCast, Type: ir.Ptr}, c.moved[g].Addr())
	}
	if len(c.Args(v)) == 0 {
		return v
	}
	if to, ok := c.done[v]; ok {
		return to
	}
	args := slices.Clone(c.Args(v))
	for i, arg := range args {
		args[i] = c.rewrite(arg)
	}
	to := v
	switch {
	case slices.Equal(args, c.Args(v)):
	case c.Op(v) == ir.ConstAggregate:
		to = c.Aggregate(c.Type(v), args)
	default:
		to = c.Expr(c.Inst(v), args...)
	}
	if c.done == nil {
		c.done = make(map[ir.Value]ir.Value)
	}
	c.done[v] = to
	return to
}
