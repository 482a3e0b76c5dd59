package irtext

import (
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// label is the number of a local value or block, or the complement of an index of writer.names.
type label int32

// nameLocals gives each value and block of f a unique name, or the next number.
func (w *writer) nameLocals(f *ir.Func) {
	w.f, w.values, w.blocks = f, scratch.Zeroed(w.values, f.NumValues()), scratch.Zeroed(w.blocks, f.NumBlocks())
	w.names = w.names[:0]
	w.taken.reset(f.NumValues())
	var next label
	pick := func(name string) label {
		if name != "" {
			w.names = append(w.names, uniqueName(&w.taken, name))
			return ^label(len(w.names) - 1)
		}
		next++
		return next - 1
	}
	for i := range f.NumParams() {
		w.values[f.Param(i)] = pick(f.Name(f.Param(i)))
	}
	for b := range f.Blocks() {
		w.blocks[b] = pick(f.BlockName(b))
		for v := f.First(b); v != ir.NoValue; v = f.Next(v) {
			if f.Inst(v).Type != ir.Void {
				w.values[v] = pick(f.Name(v))
			}
		}
	}
}

func (w *writer) label(l label) {
	if l >= 0 {
		w.uint(uint64(l))
	} else {
		w.buf = appendName(w.buf, w.names[^l])
	}
}
