package main

import (
	"strconv"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
)

// Short names for the common combinations of effects.
const (
	pure         = nvvm.Speculatable
	costly       = nvvm.Effects(0) // as pure, but too slow to run where it is not needed
	argMemory    = nvvm.ReadsArgs | nvvm.WritesArgs
	fence        = nvvm.ReadsMemory | nvvm.WritesMemory | nvvm.HiddenState
	synchronises = fence | nvvm.Convergent
	warpWide     = nvvm.HiddenState | nvvm.Convergent
)

// The GPUs that have the features of Blackwell's two lines, and of Hopper too.
const (
	dataCentre      = nvvm.SM100f | nvvm.SM101f | nvvm.SM103f | nvvm.SM110f
	dataCentreExact = nvvm.SM100a | nvvm.SM101a | nvvm.SM103a | nvvm.SM110a
	workstation     = nvvm.SM120f | nvvm.SM121f
	blackwell       = dataCentre | workstation
	hopperOnward    = nvvm.SM90a | blackwell
)

func since(sm nvvm.SM, ptx nvvm.Version) nvvm.Requirement { return nvvm.Requirement{SM: sm, PTX: ptx} }

func only(targets nvvm.TargetSet, ptx nvvm.Version) nvvm.Requirement {
	return nvvm.Requirement{Only: targets, PTX: ptx}
}

// needing gives the families a requirement that they share.
func needing(needs nvvm.Requirement, families ...Family) []Family {
	for i := range families {
		families[i].Needs = needs
	}
	return families
}

// plain makes a family without operands.
func plain(name string, effects nvvm.Effects, opcode string) Family {
	return Family{Name: name, Sig: "()", Effects: effects, PTX: opcode + ";"}
}

// upTo returns a choice among the numbers from 0 to last.
func upTo(name string, last int) string {
	numbers := make([]string, last+1)
	for i := range numbers {
		numbers[i] = strconv.Itoa(i)
	}
	return "{" + name + ":" + strings.Join(numbers, ",") + "}"
}

func (f Family) kind(kind nvvm.Kind) Family { f.Kind = kind; return f }

func (f Family) overloaded() Family { f.Overloaded = true; return f }

func (f Family) onAda(ptx nvvm.Version) Family { f.AdaPTX = ptx; return f }

func (f Family) costly() Family { f.Effects = costly; return f }

// with adds arguments, and operands for them, at the end.
func (f Family) with(args, operands string) Family {
	f.Sig = f.Sig[:len(f.Sig)-1] + ", " + args + ")"
	f.PTX = f.PTX[:len(f.PTX)-1] + ", " + operands + ";"
	return f
}
