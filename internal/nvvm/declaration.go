package nvvm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/llptx/llptx/ir"
)

// Of returns the intrinsic that g declares, or nil; g may be nil. Among the
// overloads of a name it picks the one that fits g's type, or else the first.
// The answer is cached in g, and goroutines may ask at the same time.
func Of(g *ir.Global) *Intrinsic {
	if g == nil {
		return nil
	}
	// The cache holds the row plus one, so that 0 is "not yet known" and -1 "no intrinsic".
	cached := g.IntrinsicRow.Load()
	if cached == 0 {
		cached = -1
		if row := findRow(g.Name()); row >= 0 && g.Kind == ir.Function {
			fitting, _ := findOverload(row, g)
			cached = int32(fitting) + 1
		}
		g.IntrinsicRow.Store(cached)
	}
	if cached < 0 {
		return nil
	}
	return &table[cached-1]
}

// LacksSuffix reports whether name is that of an overloaded intrinsic, without the types.
func LacksSuffix(name string) bool {
	row := findRow(name)
	return row >= 0 && table[row].overloaded && table[row].Name == name
}

// Called returns the intrinsic that the instruction v calls, or nil.
func Called(f *ir.Func, v ir.Value) *Intrinsic { return Of(f.CalledFunction(v)) }

// Call is a call in the IR, as a source of Constants.
type Call struct {
	Func *ir.Func
	Inst ir.Value
}

// Constant implements Constants.
func (c Call) Constant(arg int) (uint64, bool) {
	if v := c.Func.Arg(c.Inst, arg); v.IsConst() {
		return c.Func.UintValue(v)
	}
	return 0, false
}

// CheckDeclaration returns an error if g has a name that starts with Prefix,
// but the table has no such intrinsic or none of that type.
func CheckDeclaration(g *ir.Global) error {
	if !strings.HasPrefix(g.Name(), Prefix) {
		return nil
	}
	first := findRow(g.Name())
	if first < 0 {
		return fmt.Errorf("%s is not an intrinsic that PTX can express", g.Name())
	}
	if _, ok := findOverload(first, g); ok {
		return nil
	}
	var wanted []string
	for _, in := range overloads(first) {
		wanted = append(wanted, in.signature(g.Module().Context))
	}
	return fmt.Errorf("%s is declared as %s, but its type is %s", g.Name(), g.Module().TypeString(g.ValueType), oneOf(wanted))
}

// overloads returns the rows that share a name, given the first.
func overloads(first int) []Intrinsic {
	end := first + 1
	for end < len(table) && table[end].Name == table[first].Name {
		end++
	}
	return table[first:end]
}

// findOverload returns the row that fits g's type, or first and false.
func findOverload(first int, g *ir.Global) (row int, ok bool) {
	i := slices.IndexFunc(overloads(first), func(in Intrinsic) bool { return in.fits(g.Module().Context, g.ValueType) })
	return first + max(i, 0), i >= 0
}

func (in *Intrinsic) fits(c *ir.Context, signature ir.Type) bool {
	// Several results come as a struct, which libNVVM's clients may give a name.
	results := []ir.Type{c.Result(signature)}
	if results[0] == ir.Void {
		results = nil
	} else if len(in.results) > 1 {
		results = c.Fields(results[0])
	}
	return !c.IsVariadic(signature) &&
		slices.EqualFunc(in.results, results, func(want *operandType, t ir.Type) bool { return want.fits(c, t) }) &&
		slices.EqualFunc(in.args, c.ParamTypes(signature), func(want *Arg, t ir.Type) bool { return want.typ.fits(c, t) })
}

func (want *operandType) fits(c *ir.Context, t ir.Type) bool {
	switch {
	case want.scalar == ir.Ptr:
		return c.Kind(t) == ir.PtrKind && want.allows(c.Space(t))
	case want.lanes > 0:
		return c.Kind(t) == ir.VectorKind && c.Len(t) == want.lanes && c.Elem(t) == want.scalar
	}
	return t == want.scalar
}

// signature returns the function type as IR spells it.
func (in *Intrinsic) signature(c *ir.Context) string {
	var results, args []string
	for _, result := range in.results {
		results = append(results, result.spell(c))
	}
	for _, arg := range in.args {
		args = append(args, arg.typ.spell(c))
	}
	result := strings.Join(results, ", ")
	if len(results) == 0 {
		result = "void"
	} else if len(results) > 1 {
		result = "{ " + result + " }"
	}
	return result + " (" + strings.Join(args, ", ") + ")"
}
