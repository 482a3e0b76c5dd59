package ir

import "strings"

const (
	unrollPrefix   = "llvm.loop.unroll."
	maxUnrollCount = 1 << 20
)

// LoopHints is what the llvm.loop metadata of a back edge asks for.
type LoopHints struct {
	Node MD // the metadata itself, or NoMD

	// Disable, Enable, Full, NoRuntime and Count are about unrolling. A count of 1 sets Disable.
	Disable, Enable, Full, NoRuntime bool
	Count                            int

	OnlyForced   bool // do nothing to the loop but what is asked for
	MustProgress bool
}

// Asked reports whether the hints ask for unrolling.
func (h LoopHints) Asked() bool { return h.Enable || h.Full || h.Count > 0 }

// LoopHints reads the llvm.loop metadata of a branch.
func (f *Func) LoopHints(branch Value) LoopHints {
	h := LoopHints{Node: f.Attached(branch).Find(AttachLoop)}
	for _, field := range f.MDNode(h.Node).Fields {
		switch f.MDText(f.MDOperand(field.Ref, 0)) {
		case unrollPrefix + "disable":
			h.Disable = true
		case unrollPrefix + "enable":
			h.Enable = true
		case unrollPrefix + "full":
			h.Full = true
		case unrollPrefix + "runtime.disable":
			h.NoRuntime = true
		case unrollPrefix + "count":
			count, _ := f.UintValue(f.MDValue(f.MDOperand(field.Ref, 1)))
			h.Count = int(min(count, maxUnrollCount))
		case "llvm.loop.disable_nonforced":
			h.OnlyForced = true
		case "llvm.loop.mustprogress":
			h.MustProgress = true
		}
	}
	h.Disable = h.Disable || h.Count == 1
	return h
}

// WithoutUnrolling returns loop metadata like old, which may be NoMD, that forbids unrolling.
func (c *Context) WithoutUnrolling(old MD) MD {
	self := c.ReserveMD(1)
	fields := []MDField{{Ref: self}}
	for _, field := range c.MDNode(old).Fields {
		if field.Ref != old && !strings.HasPrefix(c.MDText(c.MDOperand(field.Ref, 0)), unrollPrefix) {
			fields = append(fields, field)
		}
	}
	fields = append(fields, MDField{Ref: c.MDTuple(c.MDString(unrollPrefix + "disable"))})
	c.DefineMD(self, MDNode{Kind: MDTuple, Distinct: true, Fields: fields})
	return self
}
