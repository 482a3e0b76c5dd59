package ir

import "strings"

// WithoutUnrolling returns loop metadata like old, which may be NoMD, that forbids unrolling.
func (c *Context) WithoutUnrolling(old MD) MD {
	const prefix = "llvm.loop.unroll."
	self := c.ReserveMD(1)
	fields := []MDField{{Ref: self}}
	for _, field := range c.MDNode(old).Fields {
		if field.Ref != old && !strings.HasPrefix(c.MDText(c.MDOperand(field.Ref, 0)), prefix) {
			fields = append(fields, field)
		}
	}
	fields = append(fields, MDField{Ref: c.MDTuple(c.MDString(prefix + "disable"))})
	c.DefineMD(self, MDNode{Kind: MDTuple, Distinct: true, Fields: fields})
	return self
}
