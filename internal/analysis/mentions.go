package analysis

import (
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Mentions finds the globals that constants name. The zero value is ready.
type Mentions struct {
	stack []ir.Value
	seen  scratch.Set[uint32] // the compound constants that have been opened, by table index
}

// Reset makes later searches open the constants that earlier ones did.
func (m *Mentions) Reset() { m.seen.Clear() }

// In calls visit with each global that v names, other than within a constant that has been opened already.
func (m *Mentions) In(c *ir.Context, v ir.Value, visit func(*ir.Global)) {
	for {
		if g := c.Global(v); g != nil {
			visit(g)
		} else if parts := c.Args(v); len(parts) > 0 && m.seen.Add(v.TableIndex()) {
			m.stack = append(m.stack, parts...)
		}
		if len(m.stack) == 0 {
			return
		}
		v = scratch.Pop(&m.stack)
	}
}

// InDefinition is [Mentions.In] for all of a global but its body.
func (m *Mentions) InDefinition(g *ir.Global, visit func(*ir.Global)) {
	c := g.Module().Context
	m.In(c, g.Init, visit)
	if rare := g.Rare; rare != nil {
		for _, v := range [...]ir.Value{rare.Prefix, rare.Prologue, rare.Personality} {
			m.In(c, v, visit)
		}
	}
}

// InBody is [Mentions.In] for each operand of a function.
func (m *Mentions) InBody(f *ir.Func, visit func(*ir.Global)) {
	for v := range f.Insts() {
		for _, arg := range f.Args(v) {
			if arg.TableIndex() != 0 {
				m.In(f.Context, arg, visit)
			}
		}
	}
}
