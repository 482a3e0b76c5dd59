package loop

import (
	"github.com/llptx/llptx/ir"
)

const (
	unrollPrefix  = "llvm.loop.unroll."
	unrollDisable = unrollPrefix + "disable"
	maxHintCount  = 1 << 20
)

// hints is what a loop's llvm.loop metadata asks for.
type hints struct {
	node ir.MD

	disable, enable, full, noRuntime bool
	count                            int
	mustProgress                     bool
}

// asked reports whether the source asks for unrolling.
func (h hints) asked() bool { return h.enable || h.full || h.count > 0 }

func (e *editor) hints() hints {
	f := e.f
	h := hints{node: f.Attached(f.Last(e.latch)).Find(ir.AttachLoop)}
	onlyForced := false
	for _, field := range f.MDNode(h.node).Fields {
		switch f.MDText(f.MDOperand(field.Ref, 0)) {
		case unrollDisable:
			h.disable = true
		case unrollPrefix + "enable":
			h.enable = true
		case unrollPrefix + "full":
			h.full = true
		case unrollPrefix + "runtime.disable":
			h.noRuntime = true
		case unrollPrefix + "count":
			count, _ := f.UintValue(f.MDValue(f.MDOperand(field.Ref, 1)))
			h.count = int(min(count, maxHintCount))
		case "llvm.loop.disable_nonforced":
			onlyForced = true
		case "llvm.loop.mustprogress":
			h.mustProgress = true
		}
	}
	h.disable = h.disable || h.count == 1 || onlyForced && !h.asked()
	return h
}
