package sroa

import "github.com/llptx/llptx/ir"

// Slicer computes what a load would read from bytes whose content is known. Its results
// are scalars and vectors, and its instructions go just before the load.
type Slicer struct{ bits bitBuilder }

// Slice returns what a load reads at an offset into a stored scalar or vector.
func (s *Slicer) Slice(f *ir.Func, load, stored ir.Value, offset int64) ir.Value {
	return s.before(f, load).extract(stored, offset, f.Type(load))
}

// Fill returns what a load reads where every byte is the same.
func (s *Slicer) Fill(f *ir.Func, load, fill ir.Value) ir.Value {
	return s.before(f, load).repeat(fill, f.Type(load))
}

func (s *Slicer) before(f *ir.Func, load ir.Value) *bitBuilder {
	s.bits.reset(f)
	s.bits.Builder = f.Before(load)
	return &s.bits
}
