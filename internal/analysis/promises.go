package analysis

import (
	"slices"

	"github.com/llptx/llptx/ir"
)

// Metadata may be circular or huge, so no walk over it goes further than this.
const (
	maxTypeDepth = 24
	maxScopes    = 64
)

// typeCache answers questions of type-based aliasing (!tbaa), and remembers recent answers.
type typeCache struct {
	c       *ir.Context
	answers [128]typeAnswer
	steps   int // left for comparing types
}

type typeAnswer struct {
	a, b     ir.MD
	mayAlias bool
}

// accessTag says that a scalar of type access, at an offset in a base, is accessed.
type accessTag struct {
	base, access ir.MD
	offset       int64
}

func (tc *typeCache) use(c *ir.Context) {
	if tc.c != c {
		*tc = typeCache{c: c}
	}
}

func (tc *typeCache) mayAlias(a, b ir.MD) bool {
	if a == b || a == ir.NoMD || b == ir.NoMD {
		return true
	}
	answer := &tc.answers[int(a*17+b)%len(tc.answers)]
	if answer.a != a || answer.b != b {
		tc.steps = maxTypeDepth * maxScopes
		*answer = typeAnswer{a, b, tc.compare(tc.tag(a), tc.tag(b)) || tc.steps < 0}
	}
	return answer.mayAlias
}

func (tc *typeCache) number(node ir.MD, i int) int64 {
	n, _ := tc.c.IntValue(tc.c.MDValue(tc.c.MDOperand(node, i)))
	return n
}

func (tc *typeCache) tag(node ir.MD) accessTag {
	if tc.c.MDKind(tc.c.MDOperand(node, 0)) == ir.MDText { // the oldest form is the type alone
		return accessTag{base: node, access: node}
	}
	return accessTag{tc.c.MDOperand(node, 0), tc.c.MDOperand(node, 1), tc.number(node, 2)}
}

func (tc *typeCache) compare(a, b accessTag) bool {
	aRoot, within, mayAlias := tc.descend(a, b)
	if within {
		return mayAlias
	}
	bRoot, within, mayAlias := tc.descend(b, a)
	if within {
		return mayAlias
	}
	return aRoot == ir.NoMD || bRoot == ir.NoMD || !tc.same(aRoot, bRoot)
}

// descend follows the fields that hold outer's offset, and then the parents of the scalar
// there, until it meets inner's base. Failing that, it returns the root, if it understood the way.
func (tc *typeCache) descend(outer, inner accessTag) (root ir.MD, within, mayAlias bool) {
	t, offset, pastAccess := outer.base, outer.offset, false
	for range maxTypeDepth {
		fields := tc.c.MDNode(t).Fields
		if len(fields) == 0 || tc.c.MDKind(fields[0].Ref) != ir.MDText {
			break
		}
		pastAccess = pastAccess || tc.same(t, outer.access)
		if tc.same(t, inner.base) {
			return ir.NoMD, true, offset == inner.offset || pastAccess || tc.same(inner.base, inner.access)
		}
		if len(fields) == 1 {
			return t, false, false
		}
		field := 1
		for field+3 < len(fields) && tc.number(t, field+3) <= offset {
			field += 2
		}
		if len(fields) > 3 || !pastAccess {
			offset -= tc.number(t, field+1)
		}
		t = fields[field].Ref
	}
	return ir.NoMD, false, false
}

// same compares types by content, since equal nodes may have different handles.
func (tc *typeCache) same(a, b ir.MD) bool {
	if a == b {
		return true
	}
	x, y := tc.c.MDNode(a), tc.c.MDNode(b)
	tc.steps--
	return x.Kind == ir.MDTuple && y.Kind == ir.MDTuple && tc.steps >= 0 &&
		slices.EqualFunc(x.Fields, y.Fields, func(p, q ir.MDField) bool { return tc.same(p.Ref, q.Ref) })
}

// scopeDeclarations says where each noalias scope begins: NoValue if that is in several places.
type scopeDeclarations struct {
	known bool
	at    map[ir.MD]ir.Value
}

func (d *scopeDeclarations) find(f *ir.Func) {
	d.known = true
	clear(d.at)
	for v := range f.Insts() {
		if f.Intrinsic(v) != ir.NoAliasScopeDecl {
			continue
		}
		if d.at == nil {
			d.at = map[ir.MD]ir.Value{}
		}
		for _, scope := range f.MDNode(f.WrappedMD(f.Arg(v, 0))).Fields {
			if _, again := d.at[scope.Ref]; again {
				d.at[scope.Ref] = ir.NoValue
			} else {
				d.at[scope.Ref] = v
			}
		}
	}
}

// scopesExclude reports whether, in some domain, every scope of one access is among those
// that another promises not to alias. A scope that begins anew between them promises nothing.
func (as *Aliases) scopesExclude(scopes, noAlias ir.MD, it Iterations) bool {
	if scopes == ir.NoMD || noAlias == ir.NoMD {
		return false
	}
	f := as.f
	ours, excluded := f.MDNode(scopes).Fields, f.MDNode(noAlias).Fields
	if len(ours) > maxScopes || len(excluded) > maxScopes*maxScopes {
		return false
	}
	if !as.scopes.known {
		as.scopes.find(f)
	}
	holds := func(scope ir.MDField) bool {
		at, declared := as.scopes.at[scope.Ref]
		return slices.Contains(excluded, scope) && (!declared || at != ir.NoValue && !it.NewScopes && !it.varies(f, at))
	}
	return slices.ContainsFunc(ours, func(first ir.MDField) bool {
		domain := f.MDOperand(first.Ref, 1)
		return holds(first) && !slices.ContainsFunc(ours, func(scope ir.MDField) bool {
			return f.MDOperand(scope.Ref, 1) == domain && !holds(scope)
		})
	})
}
