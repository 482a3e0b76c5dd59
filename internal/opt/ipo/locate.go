package ipo

import (
	"slices"

	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// locator makes the debug locations of one inlined body: each is the callee's own, with
// the call at the end of its chain of inlinedAt. It makes each node once.
type locator struct {
	c    *ir.Context
	call ir.MD
	// site is the call's location as a distinct node, which tells two calls on one line apart.
	site   ir.MD
	made   scratch.Map[ir.MD, ir.MD]
	chain  []ir.MD
	fields []ir.MDField // many nodes share one array
}

// fieldsPerArray is how many fields a locator makes room for at a time.
const fieldsPerArray = 512

func (l *locator) reset(c *ir.Context, call ir.MD) {
	l.c, l.call, l.site = c, call, ir.NoMD
	l.made.Clear()
}

func (l *locator) locate(loc ir.MD) ir.MD {
	if loc == ir.NoMD || l.call == ir.NoMD {
		return l.call
	}
	if l.site == ir.NoMD {
		node := l.c.MDNode(l.call)
		node.Distinct = true
		l.site = l.c.NewMD(node)
	}
	for ; loc != ir.NoMD && !l.made.Has(loc); loc = l.c.MDField(loc, ir.KeyInlinedAt).Ref {
		l.made.Set(loc, l.site) // so that a chain that loops ends
		l.chain = append(l.chain, loc)
	}
	at := l.site
	if loc != ir.NoMD {
		at = l.made.Get(loc)
	}
	for len(l.chain) > 0 {
		loc = scratch.Pop(&l.chain)
		at = l.inlinedAt(loc, at)
		l.made.Set(loc, at)
	}
	return at
}

// inlinedAt returns a copy of loc with another inlinedAt.
func (l *locator) inlinedAt(loc, at ir.MD) ir.MD {
	node := l.c.MDNode(loc)
	if l.fields = l.fields[len(l.fields):]; cap(l.fields) <= len(node.Fields) {
		l.fields = make([]ir.MDField, 0, fieldsPerArray)
	}
	l.fields = append(l.fields, node.Fields...)
	if i := slices.IndexFunc(l.fields, func(f ir.MDField) bool { return f.Key == ir.KeyInlinedAt }); i >= 0 {
		l.fields[i].Ref = at
	} else {
		l.fields = append(l.fields, ir.MDField{Key: ir.KeyInlinedAt, Ref: at})
	}
	node.Fields = slices.Clip(l.fields)
	return l.c.NewMD(node)
}
