package main

import (
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
)

// A Family holds every fact about a set of similar intrinsics.
//
// Name, Sig and PTX may hold choices, and the family has a row for each way
// of making them:
//
//	{mode:up,down}  at its first use, declares a choice
//	{ftz?}          is short for {ftz:,.ftz}
//	{mode}          is the alternative that was chosen
//	{mode:x,y}      at a later use, is x for the first alternative and y for the second
type Family struct {
	// Name leaves out "llvm.nvvm." and the type suffixes of an overloaded intrinsic.
	Name       string
	Overloaded bool

	// Sig is "RESULTS (ARGUMENTS)". Types are spelled as in a mangled name (i32,
	// f16, v2bf16, p3); "ptr" is a pointer to any space, and p0/1/3 to one of
	// those. T*N is N of them. An argument is "TYPE NAME" and any of these:
	//
	//	imm           it must be a constant
	//	=1..3 =0/4/8  the values that a constant may have; see parseValues
	//	read, write   the only access that ReadsArgs and WritesArgs make through it
	//	escapes       the call may keep the pointer, or return it
	Sig string

	Kind    nvvm.Kind
	Effects nvvm.Effects
	Needs   nvvm.Requirement
	When    []When
	// AdaPTX is the version that sm_89 needs, where it gained the instruction later than sm_90 did.
	AdaPTX nvvm.Version

	// PTX names its operands as Sig does:
	//
	//	$x            a register or, where PTX allows one, a literal; a list if x is repeated or a vector
	//	#x            always in a register, as everything between braces is too
	//	$x1           the second of a repeated argument
	//	[$x]          an address
	//	$x(a|b)       the alternative at the position that the immediate x has among its values
	//	$result       all results; $result1 is the second
	//	$space $bits  the state space and the width of the first pointer argument
	//
	// An operand that is repeated zero times vanishes, with the comma before it.
	PTX string
	// Emit names the function in package nvvm that writes an irregular intrinsic.
	Emit string
}

// When is a further requirement on calls whose immediate Arg has the given Value.
type When struct {
	Arg   string
	Value uint64
	Needs nvvm.Requirement
}

var choicePattern = regexp.MustCompile(`\{(\w+)(\?|:[^{}]*)?\}`)

// parseChoice splits a match of choicePattern; a bare reference has no alternatives.
func parseChoice(text string) (name string, alternatives []string) {
	m := choicePattern.FindStringSubmatch(text)
	switch m[2] {
	case "":
		return m[1], nil
	case "?":
		return m[1], []string{"", "." + m[1]}
	}
	return m[1], strings.Split(m[2][1:], ",")
}

// expand returns a family without choices for each way of making those of f.
func (f Family) expand() ([]Family, error) {
	declared := map[string][]string{}
	picks := []map[string]int{{}}
	for _, text := range choicePattern.FindAllString(f.Name+f.Sig+f.PTX, -1) {
		name, alternatives := parseChoice(text)
		if first, ok := declared[name]; ok {
			if alternatives != nil && len(alternatives) != len(first) {
				return nil, fmt.Errorf("%s should have %d alternatives", text, len(first))
			}
			continue
		}
		if alternatives == nil {
			return nil, fmt.Errorf("%s is not declared", text)
		}
		declared[name] = alternatives
		var longer []map[string]int
		for _, pick := range picks {
			for i := range alternatives {
				pick[name] = i
				longer = append(longer, maps.Clone(pick))
			}
		}
		picks = longer
	}

	rows := make([]Family, len(picks))
	for i, pick := range picks {
		rows[i] = f
		for _, field := range []*string{&rows[i].Name, &rows[i].Sig, &rows[i].PTX} {
			*field = choicePattern.ReplaceAllStringFunc(*field, func(text string) string {
				name, alternatives := parseChoice(text)
				if alternatives == nil {
					alternatives = declared[name]
				}
				return alternatives[pick[name]]
			})
		}
	}
	return rows, nil
}
