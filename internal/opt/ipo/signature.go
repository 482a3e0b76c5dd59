package ipo

import (
	"cmp"
	"iter"
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Signatures returns the pass that narrows what the internal functions that were not inlined
// take and give. After [ConstantArgs], unused parameters and results go, and a pointer that
// is only read through gives way to the values that it points at:
//
//	define internal i32 @f(ptr %p, i32 %unused) { %x = load i32, ptr %p ...
//	define internal i32 @f(i32 %x) { ...          ; each caller loads %x
//
// That lets the caller keep its local in registers. All the calls are in sight, so no other
// code knows the old signature. Functions that change go through Stages.Optimise again.
func Signatures(stages Stages) pass.Pass {
	return pass.Pass{Name: "signatures", Module: func(r *pass.Run, m *ir.Module) {
		if !slices.ContainsFunc(m.Globals(), isPrivateFunction) {
			return
		}
		gr := buildGraph(r, m)
		changed, sites := make([]bool, len(gr.nodes)), gr.sites(isPrivateFunction)
		for _, f := range gr.passConstants(sites) {
			changed[gr.idOf(f.Owner)] = true
		}
		// Every call is rewritten before any body is replaced, since the bodies hold the calls.
		var plans []*plan
		for id, sites := range sites {
			if p := planFor(gr.nodes[id].Global, sites); p != nil {
				plans, changed[id] = append(plans, p), true
			}
		}
		for _, p := range plans {
			for _, s := range p.sites {
				if id := gr.idOf(s.Owner); p.rewriteCall(s) {
					changed[id] = true
				}
			}
		}
		var cloner ir.Cloner
		for _, p := range plans {
			p.rewriteBody(&cloner)
		}
		bodies := slices.DeleteFunc(m.Bodies(), func(f *ir.Func) bool { return !changed[gr.idOf(f.Owner)] })
		r.Each(bodies, func(c *pass.Context, i int) { stages.optimise(c, bodies[i]) })
	}}
}

// plan is the new signature of one function.
type plan struct {
	body      *ir.Func
	sites     []site
	params    []fate
	dropsRet  bool
	signature ir.Type
}

// fate is what becomes of a parameter: it stays, or else its fields, of which there may be none, take its place.
type fate struct {
	stays  bool
	fields []field
}

// field is a value that a function loads through a parameter.
type field struct {
	offset int64
	typ    ir.Type
	align  ir.Align
}

// planFor returns nil if a function is to keep its signature.
func planFor(g *ir.Global, sites []site) *plan {
	if sites == nil || g.Module().IsVariadic(g.ValueType) {
		return nil
	}
	f := g.Body
	isMustTail := func(s site) bool { return s.Flags(s.call).Has(ir.MustTail) }
	for v := range f.Insts() {
		if isMustTail(site{f, v}) {
			return nil
		}
	}
	p := &plan{body: f, sites: sites, params: make([]fate, f.NumParams())}
	p.dropsRet = !slices.ContainsFunc(sites, func(s site) bool { return s.HasUses(s.call) })
	result, types := f.Result(g.ValueType), []ir.Type(nil)
	narrower := p.dropsRet && result != ir.Void
	if p.dropsRet {
		result = ir.Void
	}
	for i := range p.params {
		fate := &p.params[i]
		if f.HasUses(f.Param(i)) {
			fate.fields = fieldsOf(f, i)
			fate.stays = fate.fields == nil
		}
		narrower = narrower || !fate.stays
		if fate.stays {
			types = append(types, f.Type(f.Param(i)))
		}
		for _, field := range fate.fields {
			types = append(types, field.typ)
		}
	}
	if !narrower || slices.ContainsFunc(sites, isMustTail) {
		return nil
	}
	p.signature = f.FuncType(result, types, false)
	return p
}

func indexOfField(fields []field, offset int64, t ir.Type) int {
	return slices.IndexFunc(fields, func(x field) bool { return x.offset == offset && x.typ == t })
}

// maxFields is the most fields that replace one pointer.
const maxFields = 8

// fieldsOf returns what f loads through parameter i, if that is its only use and a caller
// could do the loads instead: they cannot fault, and nothing changes the memory before them.
func fieldsOf(f *ir.Func, i int) (fields []field) {
	attrs := f.Owner.AttrsAt(ir.ParamSlot(i))
	stated, _ := f.FindAttr(attrs, ir.AttrAlign)
	memory, known := f.FindAttr(f.Owner.AttrsAt(ir.FuncSlot), ir.AttrMemory)
	unchanging := f.HasAttr(attrs, ir.AttrByVal) || known && ir.MemoryEffects(memory.Int)&ir.Everywhere(ir.Writes) == 0
	for load, offset := range accessesThrough(f, f.Param(i)) {
		in := f.Inst(load)
		if in.Op != ir.Load || analysis.EffectsOf(f, load) != analysis.ReadsArgs || f.IsAggregate(in.Type) || offset < 0 {
			return nil
		}
		next := field{offset, in.Type, in.Align}
		if !runsFirst(f, load) {
			next.align = stated.Align().At(offset)
			if !unchanging || offset+f.StoreSize(in.Type) > analysis.Extent(f, f.Param(i)) || next.align < min(in.Align, f.AlignOf(in.Type)) {
				return nil
			}
		}
		if indexOfField(fields, offset, in.Type) < 0 {
			if fields = append(fields, next); len(fields) > maxFields {
				return nil
			}
		}
	}
	slices.SortStableFunc(fields, func(a, b field) int { return cmp.Compare(a.offset, b.offset) })
	return fields
}

// runsFirst reports whether every call of f reaches v before it writes anything.
func runsFirst(f *ir.Func, v ir.Value) bool {
	const window = 64
	at := f.First(f.Entry())
	for n := 0; n < window && at != v && at != ir.NoValue; n++ {
		if analysis.EffectsOf(f, at).Has(analysis.Writes | analysis.MayStop | analysis.Ordered) {
			return false
		}
		at = f.Next(at)
	}
	return at == v
}

// attrs returns the attributes that are left of a function's or a call's.
func (p *plan) attrs(old ir.AttrList) ir.AttrList {
	f := p.body
	// Dropping allocsize spares renumbering the parameters that it names.
	sets := []ir.AttrSet{f.DropAttrs(f.AttrsAt(old, ir.FuncSlot), func(a ir.Attr) bool { return a.Key == "allocsize" }), 0}
	if !p.dropsRet {
		sets[ir.ResultSlot] = f.AttrsAt(old, ir.ResultSlot)
	}
	for i, fate := range p.params {
		if fate.stays {
			sets = append(sets, f.WithoutAttr(f.AttrsAt(old, ir.ParamSlot(i)), ir.AttrReturned))
		}
		sets = append(sets, make([]ir.AttrSet, len(fate.fields))...)
	}
	return withArgsAsAnyMemory(f.Context, f.AttrList(sets...))
}

// rewriteCall reports whether it leaves the caller anything to clean up.
func (p *plan) rewriteCall(s site) (untidy bool) {
	build := s.Before(s.call)
	var args []ir.Value
	for i, fate := range p.params {
		arg := s.Arg(s.call, i)
		untidy = untidy || !fate.stays && s.IsInst(arg)
		if fate.stays {
			args = append(args, arg)
		}
		for _, field := range fate.fields {
			args = append(args, build.Load(field.typ, build.WrappingOffset(arg, field.offset), field.align))
		}
	}
	in := *s.Inst(s.call)
	in.Elem, in.Type, in.Attrs = p.signature, s.Result(p.signature), p.attrs(in.Attrs)
	in.Flags &^= ir.Tail
	if p.dropsRet {
		in.Flags &^= ir.FastMath
	}
	s.Rewrite(s.call, in, append(args, s.Callee(s.call))...)
	return untidy
}

// rewriteBody gives the function its new signature and body.
func (p *plan) rewriteBody(cloner *ir.Cloner) {
	old, g := p.body, p.body.Owner
	g.ValueType, g.Attrs = p.signature, p.attrs(g.Attrs)
	f := g.Define()
	cloner.Reset(f, old)
	var loads [][2]ir.Value // each old load, with the parameter that stands for it
	next := 0
	for i, fate := range p.params {
		param := old.Param(i)
		if fate.stays {
			cloner.Map(param, f.Param(next))
			next++
			continue
		}
		cloner.Map(param, f.Poison(old.Type(param)))
		for load, offset := range accessesThrough(old, param) {
			loads = append(loads, [2]ir.Value{load, f.Param(next + indexOfField(fate.fields, offset, old.Type(load)))})
		}
		next += len(fate.fields)
	}
	cloner.CloneBlocks()
	for _, pair := range loads {
		f.Replace(cloner.Value(pair[0]), pair[1])
	}
	for b := range f.Blocks() {
		if ret := f.Last(b); p.dropsRet && f.Op(ret) == ir.Ret {
			f.Rewrite(ret, *f.Inst(ret))
		}
	}
}

// accessesThrough yields each user of a pointer, or of a constant offset from it, with the
// offset, which is negative for one that varies.
func accessesThrough(f *ir.Func, ptr ir.Value) iter.Seq2[ir.Value, int64] {
	return func(yield func(ir.Value, int64) bool) {
		for user := range f.Uses(ptr) {
			if f.Op(user) != ir.GEP {
				if !yield(user, 0) {
					return
				}
				continue
			}
			offset, constant := f.ConstOffset(user)
			if !constant {
				offset = -1
			}
			for access := range f.Uses(user) {
				if !yield(access, offset) {
					return
				}
			}
		}
	}
}
