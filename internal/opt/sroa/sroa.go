// Package sroa replaces local memory with values: scalar replacement of aggregates.
//
//	%s = alloca {i32, float}
//	call void @llvm.memcpy(ptr %s, ptr %p, i64 8, i1 false)
//	%at = getelementptr i8, ptr %s, i64 4
//	%x = load float, ptr %at                ; becomes a load of %p + 4, where the copy was
//
// If a local's address never escapes, every access to it is in sight. Its bytes are divided
// into pieces that suit those accesses, each piece becomes a variable in SSA form, and each
// access becomes reads or writes of pieces. Bytes that a variable index or a volatile access
// can reach stay in memory, in a smaller local.
package sroa

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/ssa"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Pass is scalar replacement of aggregates.
var Pass = pass.Pass{Name: "sroa", Func: run}

// maxRounds bounds the levels of locals that hold the address of another.
const maxRounds = 12

type promoter struct {
	pass.Forgetful
	c *pass.Context
	f *ir.Func

	// waiting is the allocas to look at in the next round.
	waiting, candidates []ir.Value

	// These describe one round.
	locals   []local
	accesses []access
	pieces   []piece
	cells    []cell
	derived  []ir.Value // addresses computed from the locals
	merges   []ir.Value // selects and phis of addresses, which block a local
	stack    []address
	touched  scratch.Set[ir.Block]
	accessOf scratch.Map[ir.Value, accessPair]
	ssa      ssa.Builder

	bits     bitBuilder
	moves    []move
	outside  [1]piece // the end of a copy that is no local
	unfolder unfolder
	debug    debugInfo
}

// local is an alloca that is being replaced.
type local struct {
	alloca ir.Value
	size   int64
	// whole is the type of the one variable that it becomes, if it need not be divided.
	whole                            ir.Type
	accesses, pieces, cells, derived span
	// kept says that the local stays as it is after all.
	kept bool
}

// span is a part of one of the promoter's arrays.
type span struct{ start, end int32 }

func spanFrom[T any](start int, all []T) span { return span{int32(start), int32(len(all))} }

func within[T any](all []T, r span) []T { return all[r.start:r.end] }

func run(c *pass.Context, f *ir.Func) (changed pass.Changed) {
	p := pass.Scratch[promoter](c)
	p.c, p.f, p.waiting = c, f, p.waiting[:0]
	for v := f.Param(f.NumParams()); int(v) < f.NumValues(); v++ {
		if f.Op(v) == ir.Alloca {
			p.waiting = append(p.waiting, v)
		}
	}
	for round := 0; round < maxRounds && len(p.waiting) > 0; round++ {
		did := p.promote()
		for _, merge := range p.merges {
			did |= p.unfolder.unfold(f, merge)
		}
		if did == pass.Nothing {
			break
		}
		changed |= did
		if did == pass.Edges {
			c.Invalidate()
		}
	}
	return changed
}

// promote replaces the waiting allocas that it can, and leaves waiting those that this may free.
func (p *promoter) promote() pass.Changed {
	p.candidates, p.waiting = p.waiting, p.candidates[:0]
	p.locals, p.accesses, p.pieces, p.cells = p.locals[:0], p.accesses[:0], p.pieces[:0], p.cells[:0]
	p.derived, p.merges = p.derived[:0], p.merges[:0]
	p.accessOf.Clear()
	for _, alloca := range p.candidates {
		p.addLocal(alloca)
	}
	if !p.layOut() {
		return pass.Nothing
	}
	f, firstNew := p.f, ir.Value(p.f.NumValues())
	var dom *analysis.Dominators
	if f.Entry() != f.LastBlock() {
		dom = p.c.Dominators(f)
	}
	p.ssa.Reset(f, dom)
	p.bits.reset(f)
	p.touched.Clear()
	for i := range p.locals {
		if l := &p.locals[i]; !l.kept {
			p.declare(l)
		}
	}
	p.debug.find(p)
	p.rewriteBlocks(dom)
	p.ssa.Finish()
	p.debug.describePhis(f, &p.ssa)
	p.removeLeftovers(firstNew)
	return pass.Insts
}

func (p *promoter) rewriteBlocks(dom *analysis.Dominators) {
	if dom != nil {
		for _, b := range dom.Order() {
			p.rewriteBlock(b)
		}
	}
	for b := range p.f.Blocks() {
		p.rewriteBlock(b)
	}
}

func (p *promoter) rewriteBlock(b ir.Block) {
	if !p.touched.Has(b) {
		return
	}
	p.touched.Delete(b)
	for v := range p.f.InstsIn(b) {
		if p.accessOf.Has(v) {
			p.rewrite(v, b)
		}
	}
}

// removeLeftovers removes the replaced locals, their addresses, and what was made and not used.
func (p *promoter) removeLeftovers(firstNew ir.Value) {
	f := p.f
	for i := range p.locals {
		if l := &p.locals[i]; !l.kept {
			for _, v := range within(p.derived, l.derived) {
				f.Remove(v)
			}
			f.Remove(l.alloca)
		}
	}
	for v := ir.Value(f.NumValues() - 1); v >= firstNew; v-- {
		if op := f.Op(v); (op.IsComputation() || op == ir.Load || op == ir.Phi) && !f.HasUses(v) {
			f.Remove(v)
		}
	}
}
