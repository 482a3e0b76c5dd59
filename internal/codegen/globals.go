package codegen

import (
	"github.com/llptx/llptx/internal/codegen/symbol"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// appendPrototypes declares the functions that are mentioned, so that definitions can come in any order.
func (w *writer) appendPrototypes(dst []byte) []byte {
	for i := range w.symbols.All {
		if s := &w.symbols.All[i]; w.named[i] && s.Global.Kind == ir.Function {
			dst = w.appendPrototype(dst, s, s.Global)
		}
	}
	return dst
}

func (w *writer) appendPrototype(dst []byte, s *symbol.Symbol, function *ir.Global) []byte {
	w.signature.Of(function)
	return append(w.symbols.AppendPrototype(dst, s, function, &w.signature, w.Target), ";\n"...)
}

// appendAliases declares the aliases that other modules can name. This one's code names their targets.
func (w *writer) appendAliases(dst []byte) []byte {
	for i := range w.symbols.All {
		s := &w.symbols.All[i]
		g, target := s.Global, s.Global
		if g.Kind != ir.Alias || g.Linkage.IsDiscardable() {
			continue
		}
		for target != nil && target.Kind == ir.Alias {
			target = w.m.Global(target.Init)
		}
		switch {
		case target == nil || target.Body == nil:
			w.Diags.Errorf(g.Pos, "@%s is an alias of something other than a function of this module, which PTX cannot export", g.Name()).
				Help("give the alias internal linkage")
		case w.symbols.Of(target).Linkage() == ".weak ":
			w.Diags.Errorf(g.Pos, "@%s is an alias of the weak function @%s, which PTX forbids", g.Name(), target.Name()).
				Help("give the alias internal linkage, or its target external linkage")
		default:
			w.need(g, "an alias", 63)
			dst = append(append(w.appendPrototype(dst, s, target), ".alias "...), s.Name...)
			dst = append(append(append(dst, ", "...), w.symbols.Of(target).Name...), ";\n"...)
		}
	}
	return dst
}

// progress is how far a variable has been written.
type progress uint8

const (
	unwritten progress = iota
	waiting            // for those that it refers to
	announced          // likewise, and it has been declared because one of them refers back
	written
)

// heldAddress is the address of a symbol in the initial value of a variable.
type heldAddress struct{ in, of *symbol.Symbol }

// appendVariables defines each variable after those whose addresses it holds, as PTX requires.
// One that closes a cycle is declared first, which ptxas allows only if it is exported.
func (w *writer) appendVariables(dst []byte) []byte {
	type pending struct {
		symbol.Variable
		next int // of its references
	}
	var stack []pending
	states, depths := make([]progress, len(w.symbols.All)), make([]int32, len(w.symbols.All))
	visit := func(s *symbol.Symbol) {
		switch {
		case s.Global.Kind != ir.Variable:
		case states[s.Index] == unwritten:
			states[s.Index], depths[s.Index] = waiting, int32(len(stack))
			stack = append(stack, pending{Variable: w.symbols.NewVariable(s, w.Diags)})
		case states[s.Index] == waiting:
			states[s.Index], dst = announced, stack[depths[s.Index]].AppendDeclaration(dst, ".extern ")
		}
	}
	for i := range w.symbols.All {
		for visit(&w.symbols.All[i]); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if s := top.Reference(top.next); s != nil {
				top.next, w.named[s.Index] = top.next+1, true
				w.held = append(w.held, heldAddress{top.Symbol, s})
				visit(s)
				continue
			}
			v := scratch.Pop(&stack)
			linkage := v.Linkage()
			if linkage == "" && states[v.Index] == announced {
				linkage = ".visible "
			}
			w.need(v.Global, "its declaration", v.Needs())
			states[v.Index], dst = written, v.AppendDefinition(dst, linkage)
		}
	}
	return dst
}
