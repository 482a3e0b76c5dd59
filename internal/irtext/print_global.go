package irtext

import (
	"strconv"

	"github.com/llptx/llptx/ir"
)

func (w *writer) qualifiers(g *ir.Global) {
	if g.Linkage != ir.External || g.Kind == ir.Variable && g.Init == ir.NoValue {
		w.word(g.Linkage.String())
	}
	implied := g.Linkage.IsLocal() || g.Visibility != ir.DefaultVisibility && g.Linkage != ir.ExternWeak
	w.strIf(g.DSOLocal && !implied, "dso_local ")
	w.word(visibilityNames[g.Visibility])
	if g.Rare != nil {
		w.word(g.Rare.DLLStorage)
		w.word(g.Rare.ThreadLocal)
	}
}

func (w *writer) addrSpace(before string, space ir.AddrSpace, after string) {
	if space != 0 {
		w.str(before)
		w.str("addrspace(")
		w.uint(uint64(space))
		w.char(')')
		w.str(after)
	}
}

func (w *writer) variables(globals []*ir.Global, kind ir.GlobalKind) {
	w.paragraph()
	for _, g := range globals {
		if g.Kind != kind {
			continue
		}
		w.globalName(g)
		w.str(" = ")
		w.qualifiers(g)
		w.word(unnamedAddrNames[g.UnnamedAddr])
		if kind == ir.Alias {
			w.str("alias ")
			w.typ(g.ValueType)
			w.str(", ")
			w.aliasTarget(g.Init)
		} else {
			w.variableContent(g)
		}
		w.properties(g, ", ")
		w.attachments(", ", g.Attached)
		w.attrGroup(g.AttrsAt(ir.FuncSlot))
		w.char('\n')
	}
}

// aliasTarget leaves out the type of the expressions for which LLVM wants none.
func (w *writer) aliasTarget(v ir.Value) {
	if op := w.c.Op(v); op == ir.GEP || op == ir.BitCast || op == ir.AddrSpaceCast || op == ir.IntToPtr {
		w.constant(v)
	} else {
		w.typedValue(v)
	}
}

func (w *writer) variableContent(g *ir.Global) {
	w.addrSpace("", g.Space(), " ")
	w.strIf(g.ExternallyInitialized, "externally_initialized ")
	w.strIf(g.Constant, "constant ")
	w.strIf(!g.Constant, "global ")
	w.typ(g.ValueType)
	if g.Init != ir.NoValue {
		w.char(' ')
		w.constant(g.Init)
	}
}

// properties writes what ends a global, each item after a separator.
func (w *writer) properties(g *ir.Global, separator string) {
	var rare ir.RareProperties
	if g.Rare != nil {
		rare = *g.Rare
	}
	w.labelled(separator+"section ", g.Section)
	w.labelled(separator+"partition ", rare.Partition)
	w.labelled(separator+"code_model ", rare.CodeModel)
	for _, word := range rare.Sanitizer {
		w.str(separator + word)
	}
	if g.Comdat != nil {
		w.str(separator + "comdat")
		if g.Comdat.Name != g.Name() {
			w.buf = append(appendName(append(w.buf, "($"...), g.Comdat.Name), ')')
		}
	}
	w.align(separator, g.Align)
	w.labelled(" gc ", rare.GC)
	for i, v := range [...]ir.Value{rare.Prefix, rare.Prologue, rare.Personality} {
		if v != ir.NoValue {
			w.str([...]string{" prefix ", " prologue ", " personality "}[i])
			w.typedValue(v)
		}
	}
}

func (w *writer) align(separator string, align ir.Align) {
	if align != ir.NoAlign {
		w.str(separator)
		w.str("align ")
		w.int(align.Bytes())
	}
}

func (w *writer) callConv(conv ir.CallConv) {
	if conv == ir.CConv {
		return
	}
	for _, name := range convNames {
		if name.conv == conv {
			w.word(name.word)
			return
		}
	}
	w.word("cc" + strconv.Itoa(int(conv)))
}

func (w *writer) function(g *ir.Global) {
	f := g.Body
	if f == nil {
		w.str("declare")
		w.attachments(" ", g.Attached)
		w.char(' ')
	} else {
		w.nameLocals(f)
		w.str("define ")
	}
	w.qualifiers(g)
	w.callConv(g.Conv)
	w.word(w.attrText(g.AttrsAt(ir.ResultSlot)))
	w.typ(w.c.Result(g.ValueType))
	w.char(' ')
	w.globalName(g)
	w.parameters(g)
	if g.UnnamedAddr != ir.NamedAddr {
		w.str(" " + unnamedAddrNames[g.UnnamedAddr])
	}
	w.addrSpace(" ", g.Space(), "")
	w.attrGroup(g.AttrsAt(ir.FuncSlot))
	w.properties(g, " ")
	if f != nil {
		w.attachments(" ", g.Attached)
		w.body()
	}
	w.char('\n')
}

func (w *writer) parameters(g *ir.Global) {
	w.char('(')
	params := w.c.ParamTypes(g.ValueType)
	for i, t := range params {
		w.comma(i)
		w.typ(t)
		w.paramAttrs(g.AttrsAt(ir.ParamSlot(i)))
		if g.Body != nil {
			w.char(' ')
			w.value(g.Body.Param(i))
		}
	}
	if w.c.IsVariadic(g.ValueType) {
		w.comma(len(params))
		w.str("...")
	}
	w.char(')')
}
