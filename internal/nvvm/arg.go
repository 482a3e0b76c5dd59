package nvvm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/llptx/llptx/ir"
)

// Arg describes one argument of an intrinsic.
type Arg struct {
	// Immediate arguments must be integer constants, so no pass may make them anything else.
	Immediate bool
	// Read and Written say what the call may do through a pointer.
	Read, Written bool
	// Escapes says that the call returns the pointer, or may use it after it has returned.
	Escapes bool

	typ    *operandType
	values []uint64 // the constants that PTX accepts, in order; empty for all
}

// NumArgs returns the number of arguments.
func (in *Intrinsic) NumArgs() int { return len(in.args) }

// Arg returns the description of argument i.
func (in *Intrinsic) Arg(i int) *Arg { return in.args[i] }

// Accepts reports whether the argument may be a pointer into the given space.
// Where that is more than one, a pass may replace a generic pointer by a specific one.
func (a *Arg) Accepts(space ir.AddrSpace) bool { return a.typ.allows(space) }

// CheckImmediates returns an error if an argument of the call that must be a
// constant is not one, or has a value that the instruction does not allow.
func (in *Intrinsic) CheckImmediates(call Constants) error {
	for i, arg := range in.args {
		if !arg.Immediate {
			continue
		}
		value, ok := call.Constant(i)
		if !ok {
			return fmt.Errorf("argument %d of %s must be a constant integer", i+1, in.Name)
		}
		if len(arg.values) > 0 && !slices.Contains(arg.values, value) {
			return fmt.Errorf("argument %d of %s must be %s, not %d", i+1, in.Name, describeValues(arg.values), value)
		}
	}
	return nil
}

// describeValues spells a list of numbers; one that is long is evenly spaced.
func describeValues(values []uint64) string {
	const longestList = 4
	first, last := values[0], values[len(values)-1]
	switch {
	case len(values) <= longestList:
		return oneOf(decimals(values))
	case values[1] == first+1:
		return fmt.Sprintf("from %d to %d", first, last)
	}
	return fmt.Sprintf("a multiple of %d from %d to %d", values[1]-first, first, last)
}

// oneOf joins items as in "a, b or c".
func oneOf(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " or " + items[last]
	}
	return strings.Join(items, "")
}

// operandType is the type of an argument or a result: a scalar, or a vector if it has lanes.
type operandType struct {
	scalar ir.Type // one of the types that every context has; ir.Ptr stands for all pointers
	lanes  int
	spaces []ir.AddrSpace // that a pointer may point into; empty for all
}

func (t *operandType) allows(space ir.AddrSpace) bool {
	return t.scalar == ir.Ptr && (len(t.spaces) == 0 || slices.Contains(t.spaces, space))
}

// spell returns the type as IR spells it, with bars between the spaces that a pointer may have.
func (t *operandType) spell(c *ir.Context) string {
	name := c.TypeString(t.scalar)
	switch {
	case t.lanes > 0:
		return fmt.Sprintf("<%d x %s>", t.lanes, name)
	case len(t.spaces) > 1 || len(t.spaces) == 1 && t.spaces[0] != Generic:
		return name + " addrspace(" + strings.Join(decimals(t.spaces), "|") + ")"
	}
	return name
}

func decimals[T ir.AddrSpace | uint64](numbers []T) []string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.FormatUint(uint64(n), 10)
	}
	return texts
}
