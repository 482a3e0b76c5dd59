package link

import (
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
	if g.Body != nil {
		s.mentions.InBody(g.Body, s.add)
	}
}

func (s *scanner) add(g *ir.Global) {
	if n := len(s.found); n == 0 || s.found[n-1] != g {
		s.found = append(s.found, g)
	}
}
