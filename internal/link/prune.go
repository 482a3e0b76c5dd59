package link

import (
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// pruner spreads a few integer constants through a function, as far as the branches that
// they decide, and removes the blocks that are then never run.
type pruner struct {
	f      *ir.Func
	work   []ir.Value // instructions that have gained a constant operand or lost an edge
	pruned bool       // an edge has gone since unreachable blocks were last removed
}

func (p *pruner) run() {
	for len(p.work) > 0 {
		for len(p.work) > 0 {
			p.visit(scratch.Pop(&p.work))
		}
		if p.pruned {
			p.removeUnreachable()
		}
	}
}

func (p *pruner) replace(v, with ir.Value) {
	if with.IsConst() {
		for user := range p.f.Uses(v) {
			p.work = append(p.work, user)
		}
	}
	p.f.Replace(v, with)
}

func (p *pruner) visit(v ir.Value) {
	f := p.f
	switch op := f.Op(v); op {
	case ir.CondBr, ir.Switch:
		p.visitBranch(v)
	case ir.Store: // unoptimised code keeps the answer in a variable
		if slot := f.Arg(v, 1); f.Arg(v, 0).IsConst() && onlyStore(f, slot) == v {
			for user := range f.Uses(slot) {
				if f.Op(user) == ir.Load {
					p.replace(user, f.Arg(v, 0))
				}
			}
		}
	default:
		if with := p.evaluate(v); with != ir.NoValue && with != v {
			p.replace(v, with)
		}
	}
}

func (p *pruner) visitBranch(v ir.Value) {
	f := p.f
	args, from := f.Args(v), f.BlockOf(v)
	if f.Op(args[0]) != ir.ConstInt {
		return
	}
	targets := slices.Clone(f.Targets(v))
	taken := slices.Index(args[1:], args[0]) + 1
	if f.Op(v) == ir.CondBr && args[0] == ir.False {
		taken = 1
	}
	b := f.Before(v)
	b.Br(targets[taken])
	f.Remove(v)
	for i, target := range targets {
		if i != taken {
			p.dropEdge(from, target)
		}
	}
	p.pruned = true
}

func (p *pruner) dropEdge(from, to ir.Block) {
	p.f.DropIncoming(to, from)
	for phi := range p.f.Phis(to) {
		p.work = append(p.work, phi)
	}
}

func (p *pruner) removeUnreachable() {
	f := p.f
	p.pruned = false
	reached := make([]bool, f.NumBlocks())
	reached[f.Entry()] = true
	for stack := []ir.Block{f.Entry()}; len(stack) > 0; {
		for _, succ := range f.Succs(scratch.Pop(&stack)) {
			if !reached[succ] {
				reached[succ], stack = true, append(stack, succ)
			}
		}
	}
	for b := range f.Blocks() {
		if reached[b] {
			continue
		}
		for _, succ := range f.Succs(b) {
			if reached[succ] {
				p.dropEdge(b, succ)
			}
		}
		f.RemoveBlock(b)
	}
}

// evaluate returns the value that an instruction is known to have, or NoValue.
func (p *pruner) evaluate(v ir.Value) ir.Value {
	f := p.f
	op, args := f.Op(v), f.Args(v)
	switch {
	case len(args) == 0:
		return ir.NoValue
	case op == ir.Phi && (len(args) == 1 || args[0].IsConst()):
		if slices.ContainsFunc(args, func(arg ir.Value) bool { return arg != args[0] }) {
			return ir.NoValue
		}
		return args[0]
	case op == ir.Select && args[0] == ir.True:
		return args[1]
	case op == ir.Select && (args[0] == ir.False || args[1] == args[2]):
		return args[2]
	case op == ir.And && slices.ContainsFunc(args, func(arg ir.Value) bool { return arg.IsConst() && f.IsZero(arg) }):
		return f.Zero(f.Type(v))
	case op == ir.Or && slices.Contains(args, ir.True):
		return ir.True
	case f.Intrinsic(v) == ir.Expect:
		return args[0]
	}
	isOther := func(arg ir.Value) bool { return f.Op(arg) != ir.ConstInt }
	if !op.IsComputation() || f.Kind(f.Type(v)) != ir.IntKind || slices.ContainsFunc(args, isOther) {
		return ir.NoValue
	}
	return fold.For(f, new(nvvm.Config)).Inst(f.Inst(v), args) // integers fold alike on every target
}
