package nvvm

import (
	"iter"

	"github.com/llptx/llptx/ir"
)

// AnnotationsName names the list whose nodes each hold a global, and then pairs of a key and a value.
const AnnotationsName = "nvvm.annotations"

// Marks yields each global of m's upgraded annotations, with each key whose value is not zero.
func Marks(m *ir.Module) iter.Seq2[*ir.Global, string] {
	return func(yield func(*ir.Global, string) bool) {
		for _, node := range m.NamedNodes(AnnotationsName) {
			g := m.Global(m.MDValue(m.MDOperand(node, 0)))
			for i := 1; g != nil && i < len(m.MDNode(node).Fields); i += 2 {
				if !m.IsZero(m.MDValue(m.MDOperand(node, i+1))) && !yield(g, m.MDText(m.MDOperand(node, i))) {
					return
				}
			}
		}
	}
}
