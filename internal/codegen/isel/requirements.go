package isel

import (
	"fmt"
	"math"

	"github.com/llptx/llptx/internal/nvvm"
)

// The generations that added instructions on narrow or paired floats.
var (
	halfUnits = nvvm.Requirement{SM: 53, PTX: 42}
	ampere    = nvvm.Requirement{SM: 80, PTX: 70}
	hopper    = nvvm.Requirement{SM: 90, PTX: 78}
	blackwell = nvvm.Requirement{SM: 100, PTX: 86}
	never     = nvvm.Requirement{SM: math.MaxUint8}
)

// What atomic operations need. Before the memory model of sm_70, order takes a membar on each side.
var (
	scopedAtomics = nvvm.Requirement{SM: 60, PTX: 50}
	memoryModel   = nvvm.Requirement{SM: 70, PTX: 60}
	shortAtomics  = nvvm.Requirement{SM: 70, PTX: 63}
	oneWayFences  = nvvm.Requirement{SM: 90, PTX: 86}
)

var dynamicStack = nvvm.Requirement{SM: 52, PTX: 73}

// wideVectors is what 256-bit accesses to global memory need.
var wideVectors = nvvm.Requirement{SM: 100, PTX: 88}

// packedIntegers is what instructions on two 16-bit integers need.
var packedIntegers = nvvm.Requirement{SM: 90, PTX: 80}

var jumpTables = nvvm.Requirement{PTX: 60}

// genericParams is what converting to and from the parameter space needs.
var genericParams = nvvm.Requirement{SM: 70, PTX: 77}

// wideCarries is what carrying between 64-bit words needs.
var wideCarries = nvvm.Requirement{PTX: 43}

// allows reports whether the target has a feature, and raises the version of PTX if that is what it takes.
func (s *selector) allows(needs nvvm.Requirement) bool {
	target := s.Target
	if !s.FixedPTX {
		target.PTX = max(target.PTX, needs.PTX)
	}
	if !target.Meets(needs) {
		return false
	}
	s.result.PTX = max(s.result.PTX, needs.PTX)
	return true
}

// require is [selector.allows] for a feature that nothing can stand in for.
func (s *selector) require(feature string, needs nvvm.Requirement) {
	if s.allows(needs) {
		return
	}
	help := fmt.Sprintf("compile for %v, or guard this code with __nvvm_reflect", needs)
	if newer := (nvvm.Target{SM: s.SM, Variant: s.Variant, PTX: needs.PTX}); needs.PTX > s.PTX && newer.Meets(needs) {
		help = fmt.Sprintf("ask for PTX %v or later, or for no version", needs.PTX)
	}
	s.fail("%s needs %v, but the target is %v", feature, needs, s.Target).Help("%s", help)
}
