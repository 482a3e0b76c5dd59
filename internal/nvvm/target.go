// Package nvvm describes NVIDIA GPUs as compilation targets, and holds the
// table of llvm.nvvm.* intrinsics: for each one its signature, its effects,
// the target that it needs and the PTX that it becomes.
package nvvm

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// SM is a compute capability: 90 is sm_90.
type SM uint8

// String returns the name of the capability, such as "sm_90".
func (sm SM) String() string { return "sm_" + strconv.Itoa(int(sm)) }

// Variant says how far beyond the portable features of its SM a target goes.
type Variant uint8

const (
	// Portable code also runs on every later GPU.
	Portable Variant = iota
	// FamilySpecific code, as for sm_100f, runs on later GPUs of one family.
	FamilySpecific
	// ArchSpecific code, as for sm_90a, runs on one GPU only.
	ArchSpecific
)

// String returns the suffix of the variant: "", "f" or "a".
func (v Variant) String() string { return [...]string{"", "f", "a"}[v] }

// Version is a version of the PTX ISA: 80 is 8.0.
type Version uint8

// String returns the version as the .version directive spells it.
func (v Version) String() string { return strconv.Itoa(int(v/10)) + "." + strconv.Itoa(int(v%10)) }

// Target is a GPU and the version of PTX to write for it.
type Target struct {
	SM      SM
	Variant Variant
	PTX     Version
}

// DefaultCPU is the GPU to compile for when neither the user nor the IR names one.
const DefaultCPU = "sm_75"

// CPU returns the GPU's name as the .target directive spells it, such as "sm_90a".
func (t Target) CPU() string { return t.SM.String() + t.Variant.String() }

// String returns a description for messages, such as "sm_90a with PTX 8.0".
func (t Target) String() string { return t.CPU() + " with PTX " + t.PTX.String() }

// Architecture returns the name of the GPU's generation, such as "Hopper".
func (t Target) Architecture() string { return t.gpu().architecture }

// LeastPTX returns the first version of PTX that knows the GPU, or 0 if there is no such GPU.
func (t Target) LeastPTX() Version { return t.gpu().leastPTX[t.Variant] }

func (t Target) gpu() gpu {
	for _, g := range gpus {
		if g.sm == t.SM {
			return g
		}
	}
	return gpu{}
}

type gpu struct {
	sm           SM
	architecture string
	leastPTX     [ArchSpecific + 1]Version // by Variant; 0 where the GPU has no such variant
}

var gpus = [...]gpu{
	{50, "Maxwell", [...]Version{40, 0, 0}},
	{52, "Maxwell", [...]Version{41, 0, 0}},
	{53, "Maxwell", [...]Version{42, 0, 0}},
	{60, "Pascal", [...]Version{50, 0, 0}},
	{61, "Pascal", [...]Version{50, 0, 0}},
	{62, "Pascal", [...]Version{50, 0, 0}},
	{70, "Volta", [...]Version{60, 0, 0}},
	{72, "Volta", [...]Version{61, 0, 0}},
	{75, "Turing", [...]Version{63, 0, 0}},
	{80, "Ampere", [...]Version{70, 0, 0}},
	{86, "Ampere", [...]Version{71, 0, 0}},
	{87, "Ampere", [...]Version{74, 0, 0}},
	{88, "Ampere", [...]Version{90, 0, 0}},
	{89, "Ada", [...]Version{78, 0, 0}},
	{90, "Hopper", [...]Version{78, 0, 80}},
	{100, "Blackwell", [...]Version{86, 88, 86}},
	{101, "Blackwell", [...]Version{86, 88, 86}},
	{103, "Blackwell", [...]Version{88, 88, 88}},
	{110, "Blackwell", [...]Version{90, 90, 90}},
	{120, "Blackwell", [...]Version{87, 88, 87}},
	{121, "Blackwell", [...]Version{88, 88, 88}},
}

// Targets yields every GPU and variant, oldest first, each with its least version of PTX.
func Targets() iter.Seq[Target] {
	return func(yield func(Target) bool) {
		for _, g := range gpus {
			for variant, least := range g.leastPTX {
				if least != 0 && !yield(Target{g.sm, Variant(variant), least}) {
					return
				}
			}
		}
	}
}

// ParseCPU returns the target that a name such as "sm_90a" or "compute_80"
// stands for, with its least version of PTX.
//
// Fermi and Kepler, which old front ends name by default, become sm_50:
// CUDA 12 generates code for nothing older.
func ParseCPU(name string) (Target, error) {
	digits, ok := strings.CutPrefix(name, "sm_")
	if !ok {
		digits, ok = strings.CutPrefix(name, "compute_")
	}
	var t Target
	switch digits {
	case "20", "21", "30", "32", "35", "37":
		digits = "50"
	}
	if rest, found := strings.CutSuffix(digits, "a"); found {
		digits, t.Variant = rest, ArchSpecific
	} else if rest, found := strings.CutSuffix(digits, "f"); found {
		digits, t.Variant = rest, FamilySpecific
	}
	sm, err := strconv.ParseUint(digits, 10, 8)
	t.SM = SM(sm)
	t.PTX = t.LeastPTX()
	if !ok || err != nil || t.PTX == 0 {
		return Target{}, fmt.Errorf("unknown GPU %q: want a name from %v to %v, such as sm_80 or sm_90a",
			name, gpus[0].sm, gpus[len(gpus)-1].sm)
	}
	return t, nil
}

// LatestPTX is the newest version of PTX that can be written.
const LatestPTX Version = 90

const firstMajor = 3

// lastMinor holds the last minor version of each major version of PTX.
var lastMinor = [...]Version{firstMajor: 2, 4: 3, 5: 0, 6: 5, 7: 8, 8: 8, LatestPTX / 10: LatestPTX % 10}

// ParsePTX reads a version of PTX, spelled "8.0", "80", "ptx80" or "+ptx80".
func ParsePTX(text string) (Version, error) {
	digits := strings.TrimPrefix(strings.TrimPrefix(text, "+"), "ptx")
	if major, minor, _ := strings.Cut(digits, "."); len(minor) == 1 {
		digits = major + minor
	}
	n, err := strconv.ParseUint(digits, 10, 8)
	v := Version(n)
	if err != nil || v < 10*firstMajor || v > LatestPTX || v%10 > lastMinor[v/10] {
		return 0, fmt.Errorf("unknown PTX version %q: want a released version up to %v, such as 8.0", text, LatestPTX)
	}
	return v, nil
}
