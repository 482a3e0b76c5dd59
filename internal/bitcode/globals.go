package bitcode

import (
	"slices"

	"github.com/llptx/llptx/ir"
)

// globalLayout says which operand of a global's record holds each property. Operand 0 is
// always the type, so 0 stands for a property that the kind of global lacks.
type globalLayout struct {
	align, section, visibility, threadLocal, unnamedAddr, dllStorage, comdat, dsoLocal, partition int
}

var globalLayouts = [...]globalLayout{
	ir.Function: {align: 5, section: 6, visibility: 7, unnamedAddr: 9, dllStorage: 11, comdat: 12, dsoLocal: 15, partition: 17},
	ir.Variable: {align: 4, section: 5, visibility: 6, threadLocal: 7, unnamedAddr: 8, dllStorage: 10, comdat: 11, dsoLocal: 13, partition: 14},
	ir.Alias:    {visibility: 4, dllStorage: 5, threadLocal: 6, unnamedAddr: 7, dsoLocal: 8, partition: 9},
}

// globalLinkage is the operand that holds the linkage of any global.
const globalLinkage = 3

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

func linkageOf(rec *record) ir.Linkage {
	return *pick(linkages[:], rec.op(globalLinkage), "linkage")
}

// global returns the address of the global of an ID, which it declares if that is still to do.
func (r *reader) global(id uint64) ir.Value {
	entry := &r.globals[id]
	if entry.addr == ir.NoValue {
		entry.addr = r.declare(entry).Addr()
	}
	return entry.addr
}

func (r *reader) declare(entry *globalEntry) *ir.Global {
	name := r.textOf(entry.name)
	kind, typeID, space := r.shapeOf(r.globalRecord(entry))
	g := r.module.Lookup(name)
	// Upgrading a library's earlier bodies may have declared an intrinsic that it also has.
	if g == nil || g.Intrinsic() == ir.NotIntrinsic || g.ValueType != r.typeAt(typeID) {
		g = r.module.NewGlobal(kind, name, r.typeAt(typeID), space)
		check(g.Name() == name || r.isLazy, "two globals have one name")
		g.Pos = r.file.Pos(int(entry.recordAt / 8))
		r.unfinished = append(r.unfinished, entry)
	}
	return g
}

// globalRecord reads a global's record again, less its name.
func (r *reader) globalRecord(entry *globalEntry) *record {
	r.records.pos = entry.recordAt
	r.records.next()
	if rec := &r.records.record; r.hasStrtab {
		rec.ops = slices.Delete(rec.ops, 0, 2)
	}
	return &r.records.record
}

// shapeOf returns the kind of a global, the ID of its value's type, and its address space.
func (r *reader) shapeOf(rec *record) (ir.GlobalKind, uint64, ir.AddrSpace) {
	const explicitType = 2
	switch typeID := rec.op(0); {
	case rec.code == moduleAlias:
		return ir.Alias, typeID, addressSpace(rec.op(aliasSpace))
	case rec.code == moduleVariable && rec.op(variableFlags)&explicitType == 0:
		return ir.Variable, r.pointee(typeID), addressSpace(r.types[typeID].opt(1))
	case rec.code == moduleVariable:
		return ir.Variable, typeID, addressSpace(rec.op(variableFlags) >> 2)
	default:
		if pick(r.types, typeID, "type").code == typeTypedPointer {
			typeID = r.pointee(typeID)
		}
		check(r.Kind(r.typeAt(typeID)) == ir.FuncKind, "a function has another type")
		return ir.Function, typeID, addressSpace(rec.opt(functionSpace))
	}
}

// finishGlobals gives the new globals their properties, once the module's constants are known.
func (r *reader) finishGlobals() {
	var ops []uint64
	for i := 0; i < len(r.unfinished); i++ { // an initial value may declare more
		entry := r.unfinished[i]
		g, rec := r.Global(entry.addr), *r.globalRecord(entry)
		ops = append(ops[:0], rec.ops...)
		rec.ops = ops
		_, rec.ops[0], _ = r.shapeOf(&rec)
		r.setProperties(g, &rec)
		if entry.body != 0 {
			g.Source = &body{r, r.blocks[functionBlock][entry.body-1]}
		}
		if r.isLazy {
			r.fresh = append(r.fresh, g)
		}
	}
	r.unfinished = r.unfinished[:0]
}

func (r *reader) setProperties(g *ir.Global, rec *record) {
	rare := r.setCommonProperties(g, rec)
	switch g.Kind {
	case ir.Alias:
		g.Init = r.optionalConstant(rec.op(aliasTarget) + 1)
	case ir.Variable:
		r.setVariableProperties(g, rec, &rare)
	case ir.Function:
		g.Conv, g.Attrs = callConv(rec.op(functionConv)), r.attrsAt(rec.op(functionAttrs), rec.op(0))
		rare.GC = optional(r.collectors, rec.opt(functionCollector), "garbage collector")
		rare.Prefix = r.optionalConstant(rec.opt(functionPrefix))
		rare.Prologue = r.optionalConstant(rec.opt(functionPrologue))
		rare.Personality = r.optionalConstant(rec.opt(functionPersonality))
	}
	if rare.DLLStorage+rare.ThreadLocal+rare.Partition+rare.CodeModel+rare.GC != "" ||
		rare.Sanitizer != nil || rare.Prefix|rare.Prologue|rare.Personality != ir.NoValue {
		g.Rare = new(rare)
	}
}

// optionalConstant returns a global or constant of the module by its ID plus one, or for 0 none.
func (r *reader) optionalConstant(number uint64) ir.Value {
	if number-1 < uint64(len(r.globals)) {
		return r.global(number - 1)
	}
	return optional(r.values, number, "constant")
}

// optional returns an entry of a table that the file indexes from 1, with 0 for none.
func optional[T any](table []T, number uint64, what string) (entry T) {
	if number != 0 {
		entry = *pick(table, number-1, what)
	}
	return entry
}

func (r *reader) setCommonProperties(g *ir.Global, rec *record) (rare ir.RareProperties) {
	at := &globalLayouts[g.Kind]
	get := func(i int) uint64 {
		if i == 0 {
			return 0
		}
		return rec.opt(i)
	}
	g.Linkage = linkageOf(rec)
	g.Align = alignment(get(at.align))
	g.Section = optional(r.sections, get(at.section), "section")
	if number := get(at.comdat); number != 0 {
		g.Comdat = pick(r.comdats, number-1, "comdat")
	}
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
		rare.Partition = r.textOf(r.refAt(rec, at.partition))
	}
	return rare
}

func (r *reader) setVariableProperties(g *ir.Global, rec *record, rare *ir.RareProperties) {
	g.Constant, g.ExternallyInitialized = rec.op(variableFlags)&1 != 0, rec.opt(variableExternalInit) != 0
	g.Init = r.optionalConstant(rec.op(variableInit))
	g.Attrs = r.attrsAt(rec.opt(variableAttrs), rec.op(0))
	rare.CodeModel = optional([]string{"tiny", "small", "kernel", "medium", "large"}, rec.opt(variableCodeModel), "code model")
	for bit, keyword := range [...]string{"no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"} {
		if rec.opt(variableSanitizer)>>bit&1 != 0 {
			rare.Sanitizer = append(rare.Sanitizer, keyword)
		}
	}
}
