package ptx

import (
	"slices"
	"strings"
)

// An Opcode is an instruction's name taken apart. A decoder consumes the
// modifiers that it understands; one left over means that it does not
// understand the instruction.
type Opcode struct {
	Name      string // "ld" for ld.global.f32
	modifiers []string
}

// SplitOpcode takes apart an opcode such as ld.global.f32.
func SplitOpcode(text string) *Opcode {
	parts := strings.Split(text, ".")
	return &Opcode{parts[0], parts[1:]}
}

// Consumed reports whether no modifier is left.
func (o *Opcode) Consumed() bool { return len(o.modifiers) == 0 }

// take consumes and returns the first modifier that matches, or "".
func (o *Opcode) take(matches func(string) bool) string {
	i := slices.IndexFunc(o.modifiers, matches)
	if i < 0 {
		return ""
	}
	found := o.modifiers[i]
	o.modifiers = slices.Delete(o.modifiers, i, i+1)
	return found
}

// OneOf consumes and returns the first modifier that is among names, or "".
func (o *Opcode) OneOf(names ...string) string {
	return o.take(func(m string) bool { return slices.Contains(names, m) })
}

// Has consumes the named modifier and reports whether it was there.
func (o *Opcode) Has(name string) bool { return o.OneOf(name) != "" }

// Prefixed consumes and returns the first modifier that has the prefix, or "".
func (o *Opcode) Prefixed(prefix string) string {
	return o.take(func(m string) bool { return strings.HasPrefix(m, prefix) })
}

// Type consumes and returns the first type among the modifiers, or 0.
func (o *Opcode) Type() Type {
	return typeNamed(o.take(func(m string) bool { return typeNamed(m) != 0 }))
}

// Ignore consumes those of the named modifiers that are there.
func (o *Opcode) Ignore(names ...string) {
	o.modifiers = slices.DeleteFunc(o.modifiers, func(m string) bool { return slices.Contains(names, m) })
}

// IgnoreRest consumes every modifier.
func (o *Opcode) IgnoreRest() { o.modifiers = nil }
