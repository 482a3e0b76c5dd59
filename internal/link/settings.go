package link

import (
	"strings"

	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/ir"
)

// isSetting reports whether g is named as one of the constants that configure OpenMP's device
// runtime and AMD's device libraries.
func isSetting(g *ir.Global) bool {
	return g.Kind == ir.Variable && (strings.HasPrefix(g.Name(), "__omp_rtl_") || strings.HasPrefix(g.Name(), "__oclc_"))
}

// applySettings replaces the loads of settings by their values, and removes the branches that
// those rule out. Such a branch may need what the link or the GPU lacks.
func (l *linker) applySettings(f *ir.Func) (changed bool) {
	p := pruner{f: f}
	for v := range f.Insts() {
		if f.Op(v) != ir.Load || f.Flags(v).Has(ir.Volatile) || !f.Arg(v, 0).IsConst() {
			continue
		}
		if g := f.BaseGlobal(f.Arg(v, 0)); g != nil && isSetting(g) {
			if g = l.resolve(g); g.ValueType == f.Type(v) && l.isFixed(g) {
				p.replace(v, g.Init)
				changed = true
			}
		}
	}
	p.run()
	return changed
}

// isFixed reports whether neither the host nor a later link can change a variable.
func (l *linker) isFixed(g *ir.Global) bool {
	return l.ir.Op(g.Init) == ir.ConstInt && (fold.HasFixedContent(g) || g.Constant && l.isHidden(l.unitOf(g), g))
}
