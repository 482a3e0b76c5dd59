package ipo

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// A noalias parameter promises something of one run of its function. To outlive inlining it
// becomes an alias scope, which each copy of the body has anew and declares where it starts.

const (
	// maxScopes bounds the scopes of a body that are kept.
	maxScopes = 16
	// leastAccesses is how many a body without loops needs for its caller to gain from scopes.
	leastAccesses = 4
)

// scope is one of the alias scopes that a function's accesses are in.
type scope struct {
	node     ir.MD
	declared bool
}

func isAliasScope(a ir.Attachment) bool {
	return a.Kind == ir.AttachAliasScope || a.Kind == ir.AttachNoAlias
}

// addScopes notes the scopes of a list, and one past maxScopes at most.
func (s *summary) addScopes(f *ir.Func, list ir.MD, declared bool) {
	if list == ir.NoMD {
		return
	}
	for _, field := range f.MDNode(list).Fields {
		if i := slices.IndexFunc(s.scopes, func(old scope) bool { return old.node == field.Ref }); i >= 0 {
			s.scopes[i].declared = s.scopes[i].declared || declared
		} else if len(s.scopes) <= maxScopes {
			s.scopes = append(s.scopes, scope{field.Ref, declared})
		}
	}
}

// stateScopes says on the loads and stores of f what its noalias parameters promise, and
// reports whether there was anything to say.
func stateScopes(c *pass.Context, f *ir.Func, mayLoop bool) bool {
	var aliases *analysis.Aliases
	var params []analysis.Object
	for i := range f.NumParams() {
		if hasPromise(f, i) && len(params) < maxScopes {
			if params == nil {
				aliases = c.Aliases(f)
			}
			params = append(params, aliases.Address(f.Param(i)).Object)
		}
	}
	if params == nil {
		return false
	}
	var accesses []ir.Value
	for v := range f.Insts() {
		if analysis.EffectsOf(f, v)&^(analysis.ReadsArgs|analysis.WritesArgs) == 0 && f.Pointer(v) != ir.NoValue {
			accesses = append(accesses, v)
		}
	}
	if !mayLoop && len(accesses) < leastAccesses || !slices.ContainsFunc(accesses, func(v ir.Value) bool { return f.Op(v) == ir.Store }) {
		return false
	}
	domain, scopes := newScope(f.Context), make([]ir.MD, len(params))
	for i := range scopes {
		scopes[i] = newScope(f.Context, domain)
	}
	for _, v := range accesses {
		object := aliases.Of(v).Object
		var within, outside []ir.MD
		for i, param := range params {
			if object == param {
				within = append(within, scopes[i])
			} else if aliases.Distinct(object, param) {
				outside = append(outside, scopes[i])
			}
		}
		extendList(f, v, ir.AttachAliasScope, within)
		extendList(f, v, ir.AttachNoAlias, outside)
	}
	return true
}

// hasPromise reports whether a parameter is noalias, and f does enough with it for that to matter.
func hasPromise(f *ir.Func, param int) bool {
	g, slot := f.Owner, ir.ParamSlot(param)
	if !g.HasAttr(slot, ir.AttrNoAlias) || g.HasAttr(slot, ir.AttrStructRet) || g.HasAttr(slot, ir.AttrByVal) {
		return false
	}
	for user := range f.Uses(f.Param(param)) {
		if f.Op(user) != ir.Load {
			return true
		}
	}
	return false
}

// hasPromises reports whether f knows something of its pointers that its caller may not.
func hasPromises(f *ir.Func) bool {
	for i := range f.NumParams() {
		if hasPromise(f, i) {
			return true
		}
	}
	return false
}

// newScope returns a scope of a domain, or without one a domain.
func newScope(c *ir.Context, domain ...ir.MD) ir.MD {
	node := c.ReserveMD(1)
	fields := []ir.MDField{{Ref: node}}
	for _, d := range domain {
		fields = append(fields, ir.MDField{Ref: d})
	}
	c.DefineMD(node, ir.MDNode{Kind: ir.MDTuple, Distinct: true, Fields: fields})
	return node
}

func extendList(f *ir.Func, v ir.Value, kind ir.AttachKind, scopes []ir.MD) {
	if scopes == nil {
		return
	}
	for _, old := range f.MDNode(f.Attached(v).Find(kind)).Fields {
		scopes = append(scopes, old.Ref)
	}
	f.Attach(v, kind, f.MDTuple(scopes...))
}

// rescoper gives one copy of a body its own scopes.
type rescoper struct {
	// made maps the callee's scopes, and lists of them, to the copy's. It is empty if they are dropped.
	made map[ir.MD]ir.MD
	// declared says that a declaration has been made since the flag was last cleared.
	declared bool
}

// reset makes the scopes for one call. They are worth their declarations, which stand in the
// way of other passes, only between pointers whose objects the caller cannot tell apart.
func (r *rescoper) reset(f *ir.Func, call ir.Value, scopes []scope) {
	clear(r.made)
	if len(scopes) == 0 || len(scopes) > maxScopes {
		return
	}
	unknown := 0
	for _, arg := range f.CallArgs(call) {
		if f.Kind(f.Type(arg)) == ir.PtrKind && f.Op(analysis.Origin(f, arg)) != ir.Alloca {
			unknown++
		}
	}
	if unknown < 2 {
		return
	}
	r.declared = true
	if r.made == nil {
		r.made = make(map[ir.MD]ir.MD)
	}
	build := f.Before(call)
	for _, old := range scopes {
		r.made[old.node] = newScope(f.Context, f.MDOperand(old.node, 1))
		if !old.declared {
			build.Intrinsic(ir.NoAliasScopeDecl, ir.Void, f.MetadataValue(f.MDTuple(r.made[old.node])))
		}
	}
}

// list returns the copy's form of a list of scopes, which is NoMD if none is kept.
func (r *rescoper) list(c *ir.Context, old ir.MD) ir.MD {
	if list, ok := r.made[old]; ok || len(r.made) == 0 {
		return list
	}
	var scopes []ir.MD
	for _, field := range c.MDNode(old).Fields {
		if scope := r.made[field.Ref]; scope != ir.NoMD {
			scopes = append(scopes, scope)
		}
	}
	r.made[old] = ir.NoMD
	if scopes != nil {
		r.made[old] = c.MDTuple(scopes...)
	}
	return r.made[old]
}

// adapt puts a copied instruction in the copy's scopes.
func (r *rescoper) adapt(f *ir.Func, v ir.Value) {
	for _, a := range f.Attached(v) {
		if isAliasScope(a) {
			f.Attach(v, a.Kind, r.list(f.Context, a.Node))
		}
	}
	if f.Intrinsic(v) == ir.NoAliasScopeDecl {
		f.SetArg(v, 0, f.MetadataValue(r.list(f.Context, f.WrappedMD(f.Arg(v, 0)))))
	}
}

// dropDeclarations removes those outside all cycles: such a scope starts once, so it may as well start with f.
func dropDeclarations(c *pass.Context, f *ir.Func) {
	c.Invalidate()
	loops := c.Loops(f)
	if loops.Irreducible() {
		return
	}
	for _, b := range c.Dominators(f).Order() {
		for v := range f.InstsIn(b) {
			if loops.Of(b) == analysis.NoLoop && f.Intrinsic(v) == ir.NoAliasScopeDecl {
				f.Remove(v)
			}
		}
	}
}
