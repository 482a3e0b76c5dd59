package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"

	"github.com/llptx/llptx/ir"
	"github.com/llptx/llptx/ir/build"
)

type number = build.Value[float32]

var (
	operators = map[token.Token]func(x, y number) number{
		token.ADD: number.Add, token.SUB: number.Sub, token.MUL: number.Mul, token.QUO: number.Div, token.REM: number.Rem,
	}
	unary = map[string]func(number) number{
		"abs": number.Abs, "sqrt": build.Sqrt[float32], "floor": build.Floor[float32], "ceil": build.Ceil[float32],
		// These need libdevice.
		"exp": build.Exp[float32], "log": build.Log[float32], "sin": build.Sin[float32], "cos": build.Cos[float32], "tanh": build.Tanh[float32],
	}
	binary = map[string]func(x, y number) number{"min": number.Min, "max": number.Max, "pow": build.Pow[float32]}
)

// fuse returns the kernel fused(out, n, arrays...), which sets each out[i] to an expression,
// in Go's syntax, of the arrays' elements i.
func fuse(expression string, names []string) (*ir.Module, error) {
	tree, err := parser.ParseExpr(expression)
	if err != nil {
		return nil, err
	}
	m := build.NewModule()
	k := m.Kernel("fused")
	out, n := build.DistinctBuffer[float32](k, "out"), build.Param[int32](k, "n")
	t := translator{kernel: k, elements: make(map[string]number)}
	k.ForEach(n, func(i build.Value[int32]) {
		for _, name := range names {
			t.elements[name] = build.DistinctBuffer[float32](k, name).Load(i)
		}
		out.Store(i, t.translate(tree))
	})
	if t.err != nil {
		return nil, t.err
	}
	return m.Finish()
}

type translator struct {
	kernel   *build.Kernel
	elements map[string]number
	err      error
}

func (t *translator) translate(expr ast.Expr) number {
	switch e := expr.(type) {
	case *ast.ParenExpr:
		return t.translate(e.X)
	case *ast.Ident:
		if element, ok := t.elements[e.Name]; ok {
			return element
		}
	case *ast.BasicLit:
		if x, err := strconv.ParseFloat(e.Value, 32); err == nil {
			return build.Const(t.kernel, float32(x))
		}
	case *ast.UnaryExpr:
		if e.Op == token.SUB {
			return t.translate(e.X).Neg()
		}
	case *ast.BinaryExpr:
		if apply := operators[e.Op]; apply != nil {
			return apply(t.translate(e.X), t.translate(e.Y))
		}
	case *ast.CallExpr:
		switch name := fmt.Sprint(e.Fun); {
		case len(e.Args) == 1 && unary[name] != nil:
			return unary[name](t.translate(e.Args[0]))
		case len(e.Args) == 2 && binary[name] != nil:
			return binary[name](t.translate(e.Args[0]), t.translate(e.Args[1]))
		}
	}
	t.err = errors.Join(t.err, fmt.Errorf("column %d: this is no array, number, operator or function that is known", expr.Pos()))
	return number{}
}
