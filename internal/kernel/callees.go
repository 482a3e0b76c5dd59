package kernel

import (
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// parameter is one parameter of one function.
type parameter struct {
	function *ir.Global
	index    int
}

// callees works out from their bodies what device functions do with pointers. It reads and
// adds to the whole module, so only one goroutine may use it.
type callees struct {
	tracer
	verdicts map[parameter]bool
	byRef    map[parameter]*ir.Global
	cloner   ir.Cloner
	// unvisited is the parameters in byRef whose copies may still pass them on by value.
	unvisited []parameter
}

func newCallees() *callees {
	return &callees{verdicts: make(map[parameter]bool), byRef: make(map[parameter]*ir.Global)}
}

// onlyReads reports whether a function, and all that it hands the pointer on to, only read
// through a parameter and neither keep nor compare it.
func (cs *callees) onlyReads(root parameter) bool {
	if verdict, ok := cs.verdicts[root]; ok {
		return verdict
	}
	reached, seen := []parameter{root}, map[parameter]bool{root: true}
	handedBy := []int{-1} // places in reached
	for i := 0; i < len(reached); i++ {
		f := reached[i].function.Body
		cs.trace(f, f.Param(reached[i].index))
		for _, u := range cs.uses {
			if u.role <= lends {
				continue
			}
			next := parameter{f.CalledFunction(u.user), u.operand}
			verdict, known := cs.verdicts[next]
			if u.role != delegates || known && !verdict {
				for ; i >= 0; i = handedBy[i] {
					cs.verdicts[reached[i]] = false
				}
				return false
			}
			if !known && !seen[next] {
				seen[next], reached, handedBy = true, append(reached, next), append(handedBy, i)
			}
		}
	}
	for _, p := range reached {
		cs.verdicts[p] = true
	}
	return true
}

// settle gives each use that delegates to a callee its real role.
func (cs *callees) settle(t *tracer) {
	for i := range t.uses {
		if u := &t.uses[i]; u.role == delegates {
			u.role = escapes
			if cs.onlyReads(parameter{t.f.CalledFunction(u.user), u.operand}) {
				u.role = lends
			}
		}
	}
}

// leastByReference is the size from which reading a struct through a pointer beats passing it in registers.
const leastByReference = 64

// passByReference makes a call take the address of a struct that nothing writes, where it took a copy:
//
//	call @lookup(ptr byval(%T) %p)  ; becomes  call @lookup.byref(ptr %p)
//
// The new callee is a private copy of the old, so other callers are not affected. Its own calls
// are treated in the same way.
func (cs *callees) passByReference(f *ir.Func, u use, align ir.Align) {
	for cs.redirect(f, u, align); len(cs.unvisited) > 0; {
		p := scratch.Pop(&cs.unvisited)
		_, align := byValue(p.function, p.index)
		twin := cs.byRef[p].Body
		var t tracer // redirect needs the other one
		t.trace(twin, twin.Param(p.index))
		for _, u := range t.uses {
			if at := t.pointerOf(u); u.role == passes && !at.foreign && at.offsets.size() == 1 {
				cs.redirect(twin, u, align.At(at.offsets.lo))
			}
		}
	}
}

func (cs *callees) redirect(f *ir.Func, u use, align ir.Align) {
	callee, slot := knownCallee(f, u.user), ir.ParamSlot(u.operand)
	if callee == nil || callee.IsKernel() || !callee.HasAttr(slot, ir.AttrByVal) {
		return
	}
	p := parameter{callee, u.operand}
	if t, wanted := byValue(callee, u.operand); f.SizeOf(t) < leastByReference || wanted > align || !cs.onlyReads(p) {
		return
	}
	withoutCopy := func(list ir.AttrList) ir.AttrList {
		return f.WithAttrsAt(list, slot, f.DropAttrs(f.AttrsAt(list, slot), func(a ir.Attr) bool { return a.Kind == ir.AttrByVal }))
	}
	if cs.byRef[p] == nil {
		cs.byRef[p] = copyFunction(&cs.cloner, callee, callee.Name()+".byref")
		cs.byRef[p].Attrs = withoutCopy(callee.Attrs)
		cs.unvisited = append(cs.unvisited, p)
	}
	in := f.Edit(u.user)
	in.Attrs, in.Flags = withoutCopy(in.Attrs), in.Flags&^ir.Tail
	f.SetArg(u.user, len(f.Args(u.user))-1, cs.byRef[p].Addr())
}
