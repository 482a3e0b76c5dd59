package openmp

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/cfg"
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Fold returns the pass that takes one step in a kernel: the first of these that changes it.
//
//  1. A field into which the kernel only ever stores one constant holds that constant, since it
//     starts undefined. Stores that cannot run if that is so do not count against it.
//  2. A field holds what the runtime has assumed of it, up to the next store; see [phases].
//  3. The stores to a field that nothing reads go.
//
// Each step gives the next more to work with once the kernel has been simplified.
func (s *State) Fold() pass.Pass {
	return pass.Pass{Name: "openmp-state", Func: func(c *pass.Context, f *ir.Func) pass.Changed {
		if !f.Owner.IsKernel() {
			return pass.Nothing
		}
		w := pass.Scratch[walker](c)
		w.State, w.f, w.folder, w.dom = s, f, fold.For(f, c.Config), c.Dominators(f)
		w.fields, w.untraced = w.fields[:0], footprint{}
		for w.again = true; w.again; {
			w.walk()
		}
		if w.foldConstantFields() || w.foldByPhase() || w.removeUnreadFields() {
			return pass.Insts
		}
		return pass.Nothing
	}}
}

// field is a part of a variable that the kernel loads or stores whole.
type field struct {
	variable variableSet
	offset   int64
	typ      ir.Type
	// stored is the meet of all that is stored.
	stored        content
	loads, stores []ir.Value
}

// content is what a field may hold: nothing yet, one constant, or anything.
type content ir.Value

const (
	nothing  = content(ir.NoValue)
	anything = content(1) // no constant has this handle
)

func (a content) meet(b content) content {
	switch {
	case a == nothing || a == b:
		return b
	case b == nothing:
		return a
	}
	return anything
}

func (a content) isConstant() bool { return ir.Value(a).IsConst() }

// walker runs through a kernel supposing that each field holds what has been stored so far,
// and starts again whenever that turns out to be wrong.
type walker struct {
	*State
	f        *ir.Func
	folder   fold.Folder
	dom      *analysis.Dominators
	tracer   analysis.Tracer
	mentions analysis.Mentions

	fields []field
	// untraced is what happens to the variables other than through their fields.
	untraced footprint
	// blind is the instructions that write a variable somewhere unknown, with the variable.
	blind []blindWrite
	again bool

	known   scratch.Map[ir.Value, ir.Value]
	reached scratch.Set[ir.Block]
	only    scratch.Map[ir.Block, ir.Block] // where a block's branch is known to go
	args    []ir.Value
}

type blindWrite struct {
	inst     ir.Value
	variable variableSet
}

func (w *walker) walk() {
	f := w.f
	w.again, w.blind = false, w.blind[:0]
	w.known.Clear()
	w.reached.Clear()
	w.only.Clear()
	for i := range w.fields {
		w.fields[i].loads, w.fields[i].stores = nil, nil
	}
	w.reached.Add(f.Entry())
	for _, b := range w.dom.Order() {
		// Only in irreducible flow may a block be entered from a later one alone.
		if !w.reached.Has(b) && !slices.ContainsFunc(w.dom.Preds(b), func(pred ir.Block) bool { return w.entersLate(pred, b) }) {
			continue
		}
		w.reached.Add(b)
		for v := range f.InstsIn(b) {
			w.visit(v)
		}
		if last := f.Last(b); len(f.Succs(b)) > 1 {
			w.only.Set(b, cfg.Destination(f, last, w.value(f.Arg(last, 0))))
		}
		for _, succ := range f.Succs(b) {
			if w.mayTake(b, succ) {
				w.reached.Add(succ)
			}
		}
	}
	// The values that come round a loop are known only now.
	for _, b := range w.dom.Order() {
		for phi := range f.Phis(b) {
			for i, pred := range f.Targets(phi) {
				if w.reached.Has(b) && !w.known.Has(phi) && w.mayTake(pred, b) {
					w.trace(phi, i)
				}
			}
		}
	}
}

func (w *walker) entersLate(pred, b ir.Block) bool {
	return w.dom.Index(pred) > w.dom.Index(b) && !w.dom.Dominates(b, pred)
}

func (w *walker) mayTake(from, to ir.Block) bool {
	only := w.only.Get(from)
	return w.reached.Has(from) && (only == ir.NoBlock || only == to)
}

func (w *walker) value(v ir.Value) ir.Value {
	if w.known.Has(v) {
		return w.known.Get(v)
	}
	return v
}

func (w *walker) visit(v ir.Value) {
	f := w.f
	w.args = w.args[:0]
	for _, arg := range f.Args(v) {
		w.args = append(w.args, w.value(arg))
	}
	if result := w.evaluate(v); result.IsConst() && w.isPlain(result) {
		w.known.Set(v, result)
		if f.Op(v) != ir.Load {
			return
		}
	}
	switch f.Op(v) {
	case ir.Phi:
		return
	case ir.Call:
		w.note(w.footprints[f.Global(w.args[len(w.args)-1])])
		if isOutOfSight(f, v) {
			w.note(w.exposed)
		}
	case ir.Load, ir.Store:
		if w.access(v) {
			w.args = w.args[:len(w.args)-1]
		}
	}
	for i := range w.args {
		w.trace(v, i)
	}
}

// isPlain reports whether a constant hides no address that [fold.Folder.Object] cannot find.
func (w *walker) isPlain(v ir.Value) bool {
	g, _ := w.folder.Object(v)
	return g != nil || len(w.f.Args(v)) == 0
}

// evaluate returns the constant that an instruction gives, or anything else if there is none.
func (w *walker) evaluate(v ir.Value) ir.Value {
	f, args := w.f, w.args
	switch f.Op(v) {
	case ir.Phi:
		return w.evaluatePhi(v)
	case ir.Select:
		if args[0] == ir.True || args[1] == args[2] {
			return args[1]
		} else if args[0] == ir.False {
			return args[2]
		}
	case ir.And, ir.Or:
		if decides := f.Int(f.Type(v), 0); f.Op(v) == ir.And && slices.Contains(args, decides) {
			return decides
		} else if f.Op(v) == ir.Or && slices.Contains(args, ir.True) {
			return ir.True
		}
	case ir.Load:
		if fd := w.fieldOf(v); fd != nil && w.untraced.written&fd.variable == 0 {
			return ir.Value(fd.stored)
		}
	}
	return w.folder.Inst(f.Inst(v), args)
}

func (w *walker) evaluatePhi(phi ir.Value) ir.Value {
	f, b, all := w.f, w.f.BlockOf(phi), nothing
	for i, pred := range f.Targets(phi) {
		switch {
		case !w.dom.Reachable(pred):
		case w.dom.Index(pred) >= w.dom.Index(b):
			all = all.meet(contentOf(f.Arg(phi, i)))
		case w.mayTake(pred, b):
			all = all.meet(contentOf(w.args[i]))
		}
	}
	return ir.Value(all)
}

func contentOf(v ir.Value) content {
	if v.IsConst() {
		return content(v)
	}
	return anything
}

// fieldOf returns the field that a plain load or store accesses, or nil.
func (w *walker) fieldOf(v ir.Value) *field {
	f := w.f
	ptr, t := w.value(f.Pointer(v)), f.Type(v)
	if !ptr.IsConst() || analysis.EffectsOf(f, v).Has(analysis.Ordered) {
		return nil
	}
	g, offset := w.folder.Object(ptr)
	if w.variables[g] == 0 {
		return nil
	}
	if f.Op(v) == ir.Store {
		t = f.Type(f.Arg(v, 0))
	}
	for i := range w.fields {
		switch fd := &w.fields[i]; {
		case fd.variable != w.variables[g]:
		case fd.offset == offset && fd.typ == t:
			return fd
		case fd.offset < offset+f.StoreSize(t) && offset < fd.offset+f.StoreSize(fd.typ):
			return nil
		}
	}
	if len(w.fields) == maxFields {
		return nil
	}
	w.fields = append(w.fields, field{variable: w.variables[g], offset: offset, typ: t})
	return &w.fields[len(w.fields)-1]
}

const maxFields = 64

// access records a load or store, and reports whether it is of a field.
func (w *walker) access(v ir.Value) bool {
	fd := w.fieldOf(v)
	switch {
	case fd == nil:
		return false
	case w.f.Op(v) == ir.Load:
		fd.loads = append(fd.loads, v)
	default:
		old := fd.stored
		fd.stores, fd.stored = append(fd.stores, v), old.meet(contentOf(w.args[0]))
		w.again = w.again || old != nothing && old != fd.stored
	}
	return true
}

// trace notes what becomes of an operand if it is the address of a variable.
func (w *walker) trace(v ir.Value, i int) {
	arg := w.value(w.f.Arg(v, i))
	if arg.TableIndex() == 0 {
		return
	}
	g, _ := w.folder.Object(arg)
	if variable := w.variables[g]; variable != 0 {
		w.note(footprintOf(variable, w.tracer.Operand(w.f, v, i)))
		for _, writer := range w.tracer.Writers {
			w.blind = append(w.blind, blindWrite{writer, variable})
		}
	} else if g == nil && len(w.f.Args(arg)) > 0 {
		var sum summary
		w.mentions.Reset()
		w.mentions.In(w.f.Context, arg, w.escapesTo(&sum))
		w.note(sum.footprint)
	}
}

func (w *walker) note(fp footprint) { w.again = w.untraced.add(fp) || w.again }

func (w *walker) foldConstantFields() (changed bool) {
	for _, fd := range w.fields {
		if fd.stored.isConstant() && w.untraced.written&fd.variable == 0 {
			for _, load := range fd.loads {
				w.f.Replace(load, ir.Value(fd.stored))
				changed = true
			}
		}
	}
	return changed
}

// removeUnreadFields does not count an assumption about a field as reading it.
func (w *walker) removeUnreadFields() (changed bool) {
	f, read := w.f, w.untraced.read
	for _, fd := range w.fields {
		if w.untraced.read&fd.variable != 0 || slices.ContainsFunc(fd.loads, func(load ir.Value) bool { return !onlyAssumed(f, load) }) {
			read |= fd.variable
			continue
		}
		for _, load := range fd.loads {
			if test := f.OnlyUser(load); test != ir.NoValue && f.HasUses(test) {
				f.Remove(f.OnlyUser(test))
				rewire.RemoveIfDead(f, test)
			}
		}
		for _, store := range fd.stores {
			f.Remove(store)
			changed = true
		}
	}
	for _, write := range w.blind {
		if read&write.variable == 0 && analysis.IsPlainWrite(f, write.inst) {
			f.Remove(write.inst)
			changed = true
		}
	}
	return changed
}

// onlyAssumed reports whether all that becomes of a load is one comparison for llvm.assume.
func onlyAssumed(f *ir.Func, load ir.Value) bool {
	test := f.OnlyUser(load)
	return f.Op(test) == ir.ICmp && f.Intrinsic(f.OnlyUser(test)) == ir.Assume
}
