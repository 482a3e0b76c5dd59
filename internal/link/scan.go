package link

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

// scanner lists the globals that other globals name. The zero value is ready.
type scanner struct {
	found    []*ir.Global // in order of appearance, with some repeats
	mentions analysis.Mentions
}

// names returns what g names. The next call overwrites it.
func (s *scanner) names(g *ir.Global) []*ir.Global {
	s.found = s.found[:0]
	s.scan(g)
	return s.found
}

// scan appends to s.found what g names, in its body if that is loaded.
func (s *scanner) scan(g *ir.Global) {
	s.mentions.Reset()
	s.mentions.InDefinition(g, s.add)
	if f := g.Body; f != nil {
		for v := range f.Insts() {
			for _, arg := range f.Args(v) {
				if arg.TableIndex() != 0 {
					s.mentions.In(f.Context, arg, s.add)
				}
			}
		}
	}
}

func (s *scanner) add(g *ir.Global) {
	if n := len(s.found); n == 0 || s.found[n-1] != g {
		s.found = append(s.found, g)
	}
}

// baseGlobal returns the global whose address v is, through casts and offsets of zero.
func baseGlobal(c *ir.Context, v ir.Value) *ir.Global {
	for {
		args := c.Args(v)
		isNonZero := func(index ir.Value) bool { return !c.IsZero(index) }
		if op := c.Op(v); !op.IsCast() && (op != ir.GEP || slices.ContainsFunc(args[1:], isNonZero)) {
			return c.Global(v)
		}
		v = args[0]
	}
}

// cString returns the text, up to its first zero byte, of the variable that v points to.
func cString(c *ir.Context, v ir.Value) (string, bool) {
	g := baseGlobal(c, v)
	if g == nil || g.Kind != ir.Variable || g.Init == ir.NoValue || c.Elem(g.ValueType) != ir.I8 {
		return "", false
	}
	text, _, _ := strings.Cut(c.Data(g.Init), "\x00")
	return text, true
}
