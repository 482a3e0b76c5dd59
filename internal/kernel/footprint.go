package kernel

import (
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Footprint is the memory that a kernel and the functions that it names declare, in bytes.
type Footprint struct {
	Shared        int64
	DynamicShared bool
	// Local is the stack slots along the deepest chain of calls that repeats no function.
	Local int64
}

// Footprints measures the kernels of one module, visiting each function's body once.
type Footprints struct{ functions map[*ir.Global]*frame }

type frame struct {
	own, deepest int64
	names        []*ir.Global // the functions and shared variables that the body refers to
}

// NewFootprints returns an empty cache.
func NewFootprints() *Footprints { return &Footprints{make(map[*ir.Global]*frame)} }

// Of returns the footprint of a kernel.
func (fs *Footprints) Of(kernel *ir.Global) (total Footprint) {
	type visit struct {
		*frame
		next int
	}
	seen := map[*ir.Global]bool{kernel: true}
	stack := []visit{{frame: fs.frameOf(kernel)}}
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.next == len(top.names) {
			done := scratch.Pop(&stack)
			done.deepest = 0 // it may name itself
			var below int64
			for _, g := range done.names {
				if callee := fs.functions[g]; callee != nil {
					below = max(below, callee.deepest)
				}
			}
			done.deepest = done.own + below
			continue
		}
		g := top.names[top.next]
		top.next++
		switch m := g.Module(); {
		case seen[g]:
		case g.Kind == ir.Function:
			stack = append(stack, visit{frame: fs.frameOf(g)})
		case g.IsDeclaration():
			total.DynamicShared = true
		default:
			total.Shared = max(g.Align, m.AlignOf(g.ValueType)).RoundUp(total.Shared) + m.SizeOf(g.ValueType)
		}
		seen[g] = true
	}
	total.Local = fs.functions[kernel].deepest
	return total
}

func (fs *Footprints) frameOf(g *ir.Global) *frame {
	if known := fs.functions[g]; known != nil {
		return known
	}
	f, fr, seen := g.Body, new(frame), make(map[ir.Value]bool)
	fs.functions[g] = fr
	var operands []ir.Value
	for v := range f.Insts() {
		if in := f.Inst(v); in.Op == ir.Alloca {
			count, _ := f.IntValue(f.Arg(v, 0))
			fr.own = in.Align.RoundUp(fr.own) + count*f.SizeOf(in.Elem)
		}
		for operands = append(operands, f.Args(v)...); len(operands) > 0; {
			operand := scratch.Pop(&operands)
			if !operand.IsConst() || seen[operand] {
				continue
			}
			seen[operand], operands = true, append(operands, f.Args(operand)...)
			if named := f.Global(operand); named != nil && (named.Body != nil && !named.IsKernel() || named.Space() == nvvm.Shared) {
				fr.names = append(fr.names, named)
			}
		}
	}
	return fr
}
