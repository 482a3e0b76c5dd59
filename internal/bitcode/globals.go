package bitcode

import "github.com/llptx/llptx/ir"

// globalLayout says which operand of a global's record holds each property. Operand 0 is
// always the type, so 0 stands for a property that the kind of global lacks.
type globalLayout struct {
	linkage, align, section, visibility, threadLocal, unnamedAddr, dllStorage, comdat, dsoLocal, partition int
}

var globalLayouts = [...]globalLayout{
	ir.Function: {linkage: 3, align: 5, section: 6, visibility: 7, unnamedAddr: 9, dllStorage: 11, comdat: 12, dsoLocal: 15, partition: 17},
	ir.Variable: {linkage: 3, align: 4, section: 5, visibility: 6, threadLocal: 7, unnamedAddr: 8, dllStorage: 10, comdat: 11, dsoLocal: 13, partition: 14},
	ir.Alias:    {linkage: 3, visibility: 4, dllStorage: 5, threadLocal: 6, unnamedAddr: 7, dsoLocal: 8, partition: 9},
}

// The operands that only one kind of global has.
const (
	functionConv        = 1
	functionIsDeclared  = 2
	functionAttrs       = 4
	functionCollector   = 8
	functionPrologue    = 10
	functionPrefix      = 13
	functionPersonality = 14
	functionSpace       = 16

	variableFlags        = 1
	variableInit         = 2
	variableExternalInit = 9
	variableAttrs        = 12
	variableSanitizer    = 16
	variableCodeModel    = 17

	aliasSpace  = 1
	aliasTarget = 2
)

var linkages = [...]ir.Linkage{
	1: ir.Weak, 2: ir.Appending, 3: ir.Internal, 4: ir.LinkOnce, 7: ir.ExternWeak, 8: ir.Common, 9: ir.Private,
	10: ir.WeakODR, 11: ir.LinkOnceODR, 12: ir.AvailableExternally, 13: ir.Private, 14: ir.Private,
	16: ir.Weak, 17: ir.WeakODR, 18: ir.LinkOnce, 19: ir.LinkOnceODR,
}

// declareGlobals adds the globals to the module, and returns their addresses.
func (r *reader) declareGlobals(o *outline) []ir.Value {
	addresses := make([]ir.Value, len(o.globals))
	for i := range o.globals {
		rec := &o.globals[i]
		kind, typeID, space := ir.Function, rec.op(0), rec.opt(functionSpace)
		const explicitType = 2
		switch rec.code {
		case moduleAlias:
			kind, space = ir.Alias, rec.op(aliasSpace)
		case moduleVariable:
			kind, space = ir.Variable, rec.op(variableFlags)>>2
			if rec.op(variableFlags)&explicitType == 0 {
				typeID, space = r.pointee(typeID), r.types[typeID].opt(1)
			}
		default:
			if pick(r.types, typeID, "type").code == typeTypedPointer {
				typeID = r.pointee(typeID)
			}
			check(r.Kind(r.typeAt(typeID)) == ir.FuncKind, "a function has another type")
		}
		rec.ops[0] = typeID
		g := r.module.NewGlobal(kind, rec.name, r.typeAt(typeID), addressSpace(space))
		check(g.Name() == rec.name, "two globals have one name")
		g.Pos, addresses[i] = rec.pos, g.Addr()
	}
	return addresses
}

// defineGlobals gives the globals their properties, once the constants are known.
func (r *reader) defineGlobals(o *outline) {
	blocks := o.blocks[functionBlock]
	bodies := make([]body, len(blocks))
	for i := range o.globals {
		rec, g := &o.globals[i].record, r.Global(r.values[i])
		rare := r.setCommonProperties(g, rec, o)
		switch g.Kind {
		case ir.Alias:
			g.Init = *pick(r.values, rec.op(aliasTarget), "constant")
		case ir.Variable:
			r.setVariableProperties(g, rec, &rare)
		case ir.Function:
			g.Conv, g.Attrs = callConv(rec.op(functionConv)), r.attrsAt(rec.op(functionAttrs), rec.op(0))
			rare.GC = optional(o.collectors, rec.opt(functionCollector), "garbage collector")
			rare.Prefix = optional(r.values, rec.opt(functionPrefix), "constant")
			rare.Prologue = optional(r.values, rec.opt(functionPrologue), "constant")
			rare.Personality = optional(r.values, rec.opt(functionPersonality), "constant")
			if rec.op(functionIsDeclared) == 0 {
				check(len(blocks) > 0, "a function's body is missing")
				bodies[0] = body{r, &blocks[0]}
				g.Source, bodies, blocks = &bodies[0], bodies[1:], blocks[1:]
			}
		}
		if rare.DLLStorage+rare.ThreadLocal+rare.Partition+rare.CodeModel+rare.GC != "" ||
			rare.Sanitizer != nil || rare.Prefix|rare.Prologue|rare.Personality != ir.NoValue {
			g.Rare = new(rare)
		}
	}
	check(len(blocks) == 0, "it has a body that belongs to no function")
}

// optional returns an entry of a table that the file indexes from 1, with 0 for none.
func optional[T any](table []T, number uint64, what string) (entry T) {
	if number != 0 {
		entry = *pick(table, number-1, what)
	}
	return entry
}

func (r *reader) setCommonProperties(g *ir.Global, rec *record, o *outline) (rare ir.RareProperties) {
	at := &globalLayouts[g.Kind]
	get := func(i int) uint64 {
		if i == 0 {
			return 0
		}
		return rec.opt(i)
	}
	g.Linkage = *pick(linkages[:], rec.op(at.linkage), "linkage")
	g.Align = alignment(get(at.align))
	g.Section = optional(o.sections, get(at.section), "section")
	g.Comdat = optional(o.comdats, get(at.comdat), "comdat")
	check(get(at.visibility) <= uint64(ir.Protected) && get(at.unnamedAddr) <= uint64(ir.LocalUnnamedAddr), "a global is malformed")
	g.UnnamedAddr = ir.UnnamedAddr(get(at.unnamedAddr))
	if !g.Linkage.IsLocal() {
		g.Visibility = ir.Visibility(get(at.visibility))
	}
	isImplied := g.Linkage.IsLocal() || g.Visibility != ir.DefaultVisibility && g.Linkage != ir.ExternWeak
	g.DSOLocal = get(at.dsoLocal) != 0 && !isImplied

	rare.DLLStorage = optional([]string{"dllimport", "dllexport"}, get(at.dllStorage), "storage class")
	rare.ThreadLocal = optional([]string{
		"thread_local", "thread_local(localdynamic)", "thread_local(initialexec)", "thread_local(localexec)",
	}, get(at.threadLocal), "thread-local model")
	if rec.opt(at.partition+1) != 0 {
		rare.Partition = r.nameAt(rec, at.partition)
	}
	return rare
}

func (r *reader) setVariableProperties(g *ir.Global, rec *record, rare *ir.RareProperties) {
	g.Constant, g.ExternallyInitialized = rec.op(variableFlags)&1 != 0, rec.opt(variableExternalInit) != 0
	g.Init = optional(r.values, rec.op(variableInit), "constant")
	g.Attrs = r.attrsAt(rec.opt(variableAttrs), rec.op(0))
	rare.CodeModel = optional([]string{"tiny", "small", "kernel", "medium", "large"}, rec.opt(variableCodeModel), "code model")
	for bit, keyword := range [...]string{"no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"} {
		if rec.opt(variableSanitizer)>>bit&1 != 0 {
			rare.Sanitizer = append(rare.Sanitizer, keyword)
		}
	}
}
