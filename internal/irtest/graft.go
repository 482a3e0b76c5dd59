package irtest

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// learnInstructions records the instructions of a sample by the type of their result, which is
// known from its uses. Of those that differ only in their operands, one is kept.
func (m *Mutator) learnInstructions(text Text, seen map[string]bool) {
	types := map[string]string{}
	for end := len(text); end > 0; {
		start, _ := text.lineAt(end - 1)
		line, result := text[start:end], ""
		if end = start; len(line) > 2 && line[0].sort == local && line[1].text == "=" {
			line, result = line[2:], types[line[0].text]
		} else if first := line[0].text; first != "store" && first != "call" && first != "fence" {
			result = "label"
		}
		kind, portable := result, result != "label" && line[0].text != "phi" && line[0].text != "type"
		for _, w := range line {
			if w.sort == local {
				types[w.text] = w.context
			} else if w.sort != constant {
				kind += " " + w.text
			}
			portable = portable && (w.sort != name || strings.HasPrefix(w.text, "@llvm."))
		}
		if portable && !seen[kind] {
			seen[kind], m.instructions[result] = true, append(m.instructions[result], line)
		}
	}
}

// graft makes an operand the result of an instruction from the samples, or else adds one that has no result.
func (m *Mutator) graft(text Text, at int, random *rand.Rand) Text {
	start, _ := text.lineAt(at)
	g := grafter{Mutator: m, random: random, before: text[:start]}
	rest := slices.Clone(text[start:])
	if w := &rest[at-start]; (w.sort == local || w.sort == constant) && w.context != "" {
		w.text, w.sort = g.instruction(w.context, 0), local
	} else {
		g.instruction("", 0)
	}
	return slices.Concat(g.before, g.added, rest)
}

// A grafter adds instructions at one point of a text.
type grafter struct {
	*Mutator
	random        *rand.Rand
	before, added Text
}

// instruction adds one that has a result of some type, and returns its name.
func (g *grafter) instruction(result string, depth int) string {
	const maxDepth = 3
	choices := g.instructions[result]
	if len(choices) == 0 || depth > maxDepth {
		return "zeroinitializer"
	}
	line := slices.Clone(choices[g.random.IntN(len(choices))])
	for i, w := range line {
		if w.sort != local {
			continue
		}
		if near := g.before.localsNearEnd(w.context); len(near) > 0 && g.random.IntN(4) > 0 {
			line[i].text = near[g.random.IntN(len(near))]
		} else {
			line[i].text = g.instruction(w.context, depth+1)
		}
	}
	name := "%g" + strconv.Itoa(g.random.IntN(1<<20))
	if line[0].blanks = "\n  "; result != "" {
		line[0].blanks = " "
		g.added = append(g.added, word{"\n  ", name, place{local, result}}, word{blanks: " ", text: "="})
	}
	g.added = append(g.added, line...)
	return name
}
