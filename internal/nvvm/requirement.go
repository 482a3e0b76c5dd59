package nvvm

import (
	"slices"
	"strings"
)

// Requirement is what an instruction needs of the target. The zero value is met by all.
type Requirement struct {
	SM  SM      // the oldest GPU
	PTX Version // the oldest version of PTX

	// Only, unless it is empty, lists the a and f targets that have the feature.
	Only TargetSet
	// PreVolta marks the warp instructions without a member mask,
	// which PTX 6.4 withdrew from sm_70 and later.
	PreVolta bool
}

// TargetSet is a set of architecture-specific and family-specific targets.
type TargetSet uint32

// The members of a TargetSet. An f constant includes the a target of the same
// GPU, which has every feature of its family.
const (
	SM90a TargetSet = 1 << iota
	SM100a
	SM101a
	SM103a
	SM110a
	SM120a
	SM121a

	SM100f = SM100a | SM100a<<familyShift
	SM101f = SM101a | SM101a<<familyShift
	SM103f = SM103a | SM103a<<familyShift
	SM110f = SM110a | SM110a<<familyShift
	SM120f = SM120a | SM120a<<familyShift
	SM121f = SM121a | SM121a<<familyShift

	familyShift = 16
)

// specificSMs lists the GPUs in the order of their bits in a TargetSet.
var specificSMs = [...]SM{90, 100, 101, 103, 110, 120, 121}

func (s TargetSet) has(t Target) bool {
	bit := slices.Index(specificSMs[:], t.SM)
	if bit < 0 || t.Variant == Portable {
		return false
	}
	if t.Variant == FamilySpecific {
		bit += familyShift
	}
	return s>>bit&1 != 0
}

// String lists the targets, as in "sm_90a, sm_100f or sm_103f". An f target stands for its a target too.
func (s TargetSet) String() string {
	var names []string
	for _, sm := range specificSMs {
		for _, t := range [...]Target{{SM: sm, Variant: FamilySpecific}, {SM: sm, Variant: ArchSpecific}} {
			if s.has(t) {
				names = append(names, t.CPU())
				break
			}
		}
	}
	return oneOf(names)
}

// Meets reports whether both the GPU and the version of PTX are enough for r.
func (t Target) Meets(r Requirement) bool {
	if r.PreVolta && t.SM >= 70 && t.PTX >= 64 {
		return false
	}
	return t.SM >= r.SM && t.PTX >= r.PTX && (r.Only == 0 || r.Only.has(t))
}

// and returns the requirement of needing both r and other.
func (r Requirement) and(other Requirement) Requirement {
	only := r.Only | other.Only
	if r.Only != 0 && other.Only != 0 {
		only = r.Only & other.Only
	}
	return Requirement{max(r.SM, other.SM), max(r.PTX, other.PTX), only, r.PreVolta || other.PreVolta}
}

// String returns a description for messages, such as "sm_80 and PTX 7.0".
func (r Requirement) String() string {
	var parts []string
	switch {
	case r.PreVolta:
		return "a GPU older than sm_70, or PTX older than 6.4"
	case r.Only != 0:
		parts = append(parts, r.Only.String())
	case r.SM != 0:
		parts = append(parts, r.SM.String())
	}
	if r.PTX != 0 {
		parts = append(parts, "PTX "+r.PTX.String())
	}
	if parts == nil {
		return "any target"
	}
	return strings.Join(parts, " and ")
}
