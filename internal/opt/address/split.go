package address

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Split moves the constants in an address to its end, where the access takes them
// for free, and shares what is left:
//
//	%j = add nsw i32 %i, 1
//	%p = getelementptr float, ptr %a, i32 %i
//	%q = getelementptr float, ptr %a, i32 %j    ; an access to %q now uses %p + 4
var Split = pass.Pass{Name: "split-addresses", Func: splitAddresses}

type splitter struct {
	pass.Forgetful
	f       *ir.Func
	dom     *analysis.Dominators
	aliases *analysis.Aliases

	splits scratch.Map[ir.Value, split]
	uses   []use
	stale  []ir.Value
	steps
	opener
}

// split is a getelementptr as a variable part plus a constant.
type split struct {
	part
	offset   int64
	buried   bool // some of the constant comes before a variable index, or is inside one
	outlives bool // that arithmetic has other uses, so moving the constant saves nothing by itself
}

// use is an operand that is accessed.
type use struct {
	inst    ir.Value
	operand int
}

func splitAddresses(c *pass.Context, f *ir.Func) pass.Changed {
	s := pass.Scratch[splitter](c)
	s.f, s.dom = f, c.Dominators(f)
	s.aliases = c.Aliases(f)
	s.splits.Clear()
	s.forgetSteps()
	s.uses, s.stale = s.uses[:0], s.stale[:0]
	for _, b := range s.dom.Order() {
		for v := range f.InstsIn(b) {
			if op := f.Op(v); op == ir.GEP || op >= ir.Load {
				s.visit(v, op)
			}
		}
	}
	for _, u := range s.uses {
		s.rewrite(u)
	}
	return removeDead(f, s.stale)
}

func (s *splitter) visit(v ir.Value, op ir.Op) {
	f := s.f
	switch op {
	case ir.GEP:
		if f.Kind(f.Type(v)) == ir.PtrKind {
			s.split(v)
		}
	case ir.Load, ir.Store, ir.AtomicRMW, ir.CmpXchg:
		s.use(v, pointerOperand(f, v))
	case ir.Call:
		if f.Intrinsic(v) != ir.NotIntrinsic || f.Op(f.Callee(v)) == ir.InlineAsm {
			for i, arg := range f.CallArgs(v) {
				if f.Op(arg) == ir.GEP {
					s.use(v, i)
				}
			}
		}
	}
}

func (s *splitter) use(v ir.Value, operand int) {
	if found := s.splits.Find(s.f.Arg(v, operand)); found != nil && found.step != 0 {
		s.uses = append(s.uses, use{v, operand})
	}
}

func (s *splitter) split(gep ir.Value) {
	base := s.f.Arg(gep, 0)
	result := split{part: part{base: base}}
	if s.splits.Has(base) {
		result = s.splits.Get(base)
	}
	inherited := result.offset
	inside, outside, ok := s.open(gep)
	if !ok {
		return
	}
	result.offset += inside + outside
	if result.offset < -maxOffset || result.offset > maxOffset {
		return
	}
	if len(s.terms) > 0 {
		result.outlives = result.outlives || s.outlives
		result.buried = result.buried || inherited != 0 || inside != 0
	}
	for _, t := range s.terms {
		result.step = s.add(result.part, t, gep)
	}
	if len(s.terms) > 0 && result.offset == 0 && !result.buried {
		s.all[result.step].original = gep
	}
	s.splits.Set(gep, result)
}

func (s *splitter) rewrite(u use) {
	f, old := s.f, s.f.Arg(u.inst, u.operand)
	found := s.splits.Get(old)
	if (!found.buried || found.outlives) && !s.isShared(found.step) {
		return
	}
	b := f.Before(u.inst)
	f.SetArg(u.inst, u.operand, b.WrappingOffset(s.build(found.part), found.offset))
	s.stale = append(s.stale, old)
}
