package pipeline

import (
	"slices"

	"github.com/llptx/llptx/internal/expand"
	"github.com/llptx/llptx/internal/kernel"
	"github.com/llptx/llptx/internal/legalize"
	"github.com/llptx/llptx/internal/opt"
	"github.com/llptx/llptx/internal/opt/address"
	"github.com/llptx/llptx/internal/opt/cfg"
	"github.com/llptx/llptx/internal/opt/ipo"
	"github.com/llptx/llptx/internal/opt/loop"
	"github.com/llptx/llptx/internal/opt/memory"
	"github.com/llptx/llptx/internal/opt/openmp"
	"github.com/llptx/llptx/internal/opt/simplify"
	"github.com/llptx/llptx/internal/opt/sroa"
	"github.com/llptx/llptx/internal/opt/vectorize"
	"github.com/llptx/llptx/internal/pass"
)

// named is the passes that can be run by name.
func named() []pass.Pass {
	var runtimeState openmp.State
	return []pass.Pass{
		cfg.Simplify,
		cfg.Tables,
		ipo.ConstantArgs(0),
		expand.Early,
		expand.Pass,
		expand.Variadics,
		ipo.Inline(ipo.Stages{}),
		ipo.InlineRest(ipo.Stages{}),
		ipo.Signatures(ipo.Stages{}),
		ipo.Variables(ipo.Stages{}),
		kernel.CheckLimits,
		kernel.InferSpaces,
		kernel.LowerArgs,
		kernel.MarkReadOnly,
		kernel.PlaceVariables,
		kernel.SeparateEntries,
		legalize.Pass,
		memory.Pass,
		memory.PassValues,
		address.Chain,
		address.Split,
		vectorize.Pass,
		loop.Induction,
		loop.Optimise,
		loop.Unroll,
		loop.UnrollFull,
		openmp.Barriers,
		openmp.Locals,
		openmp.Regions,
		runtimeState.Fold(),
		runtimeState.Survey(),
		opt.Late,
		simplify.DeadCode,
		simplify.Narrow,
		simplify.Pass,
		simplify.WithLoads,
		sroa.Pass,
		sweep,
	}
}

// Names returns the names of the passes, sorted.
func Names() []string {
	var names []string
	for _, p := range named() {
		names = append(names, p.Name)
	}
	slices.Sort(names)
	return names
}

// Named returns the passes of the given names, or else the first name that no pass has.
func Named(names []string) (passes []pass.Pass, unknown string) {
	all := named()
	for _, name := range names {
		i := slices.IndexFunc(all, func(p pass.Pass) bool { return p.Name == name })
		if i < 0 {
			return nil, name
		}
		passes = append(passes, all[i])
	}
	return passes, ""
}
