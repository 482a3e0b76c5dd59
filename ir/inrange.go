package ir

// InRangeGEP is [Context.Expr] for a getelementptr marked inrange(low, high), as pointers
// into virtual tables are. The mark is carried only so that printing loses nothing.
func (c *Context) InRangeGEP(in Inst, low, high int32, args ...Value) Value {
	gep := Inst{Op: GEP, Type: in.Type, Elem: in.Elem, Flags: in.Flags}
	return c.internConst(constant{Inst: gep, bits: uint64(uint32(low))<<32 | uint64(uint32(high))}, args)
}

// InRange returns the bounds of a constant made by [Context.InRangeGEP].
func (c *Context) InRange(v Value) (low, high int32, ok bool) {
	e := c.entry(v)
	return int32(e.bits >> 32), int32(e.bits), e.Op == GEP && e.bits != 0
}
