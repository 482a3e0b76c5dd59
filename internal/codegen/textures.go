package codegen

import (
	"slices"

	"github.com/llptx/llptx/internal/codegen/isel"
	"github.com/llptx/llptx/internal/codegen/symbol"
	"github.com/llptx/llptx/ir"
)

// usesIndependentSamplers chooses the module's one texturing mode, and reports what needs the other.
// In the unified mode, ptxas silently takes a sampler for the coordinates, and those for offsets.
func (w *writer) usesIndependentSamplers() bool {
	const help = "a module has one texturing mode: use only the unified intrinsics, or none of them"
	unified, _ := w.find(func(r *isel.Result) ir.Value { return r.UnifiedFetch })
	sampled, fetch := w.find(func(r *isel.Result) ir.Value { return r.SampledFetch })
	sampler := slices.IndexFunc(w.symbols.All, func(s symbol.Symbol) bool { return s.Opaque == ".samplerref" })
	switch {
	case unified == nil:
		return sampled != nil || sampler >= 0
	case sampler >= 0:
		g := w.symbols.All[sampler].Global
		w.Diags.Errorf(g.Pos, "@%s is a sampler, but @%s has a unified texture fetch", g.Name(), unified.Owner.Name()).Help(help)
	case sampled != nil:
		report := w.Diags.Errorf
		if w.MixedFetches && !slices.ContainsFunc(w.code, hasBothFetches) {
			report = w.Diags.Warnf
		}
		report(sampled.Pos(fetch), "this texture fetch cannot use its sampler, because @%s has a unified fetch", unified.Owner.Name()).
			In(sampled.Owner.Name()).Help(help)
	}
	return false
}

func hasBothFetches(r isel.Result) bool {
	return r.UnifiedFetch != ir.NoValue && r.SampledFetch != ir.NoValue
}
