package irtext

import "github.com/llptx/llptx/ir"

func (w *writer) body() {
	f := w.f
	w.str(" {\n")
	for b := range f.Blocks() {
		if b != f.Entry() || w.blocks[b] < 0 {
			w.strIf(b != f.Entry(), "\n")
			w.label(w.blocks[b])
			w.str(":\n")
		}
		for v := f.First(b); v != ir.NoValue; v = f.Next(v) {
			if f.HasRecords() {
				for _, r := range f.Records(v) {
					w.record(&r)
				}
			}
			w.str("  ")
			w.instruction(v)
			if loc := f.Inst(v).Loc; loc != ir.NoMD {
				w.str(", !dbg ")
				w.metadata(loc)
			}
			w.attachments(", ", f.Attached(v))
			w.char('\n')
		}
	}
	w.char('}')
}

// badRef stands for an operand that is missing, so that broken IR can still be shown.
const badRef = "<badref>"

func (w *writer) value(v ir.Value) {
	switch {
	case v.IsConst():
		w.constant(v)
	case int(v) >= len(w.values) || w.f.Op(v) == ir.Removed:
		w.str(badRef)
	default:
		w.char('%')
		w.label(w.values[v])
	}
}

func (w *writer) typeOf(v ir.Value) ir.Type {
	if v.IsConst() {
		return w.c.Type(v)
	}
	return w.f.Type(v)
}

func (w *writer) typedValue(v ir.Value) {
	w.typ(w.typeOf(v))
	w.char(' ')
	w.value(v)
}

func (w *writer) typedValues(values []ir.Value) {
	for i, v := range values {
		w.comma(i)
		w.typedValue(v)
	}
}

func (w *writer) block(before string, b ir.Block) {
	w.str(before)
	if !w.f.HasBlock(b) {
		w.str(badRef)
		return
	}
	w.char('%')
	w.label(w.blocks[b])
}

// opcode writes the keywords that start an instruction or constant expression, and a space.
func (w *writer) opcode(in *ir.Inst) {
	w.word(in.Op.String())
	w.strIf(in.Order != ir.NotAtomic && (in.Op == ir.Load || in.Op == ir.Store), "atomic ")
	if flags := in.Flags; flags != 0 {
		for _, name := range allowedFlags[in.Op] {
			if flags.Has(name.flags) {
				w.word(name.word)
				flags &^= name.flags
			}
		}
	}
	switch in.Op {
	case ir.ICmp, ir.FCmp:
		w.word(in.Pred.String())
	case ir.AtomicRMW:
		w.word(in.RMW.String())
	}
}

// operands writes the operands of an instruction or constant expression, each with its type.
func (w *writer) operands(in *ir.Inst, args []ir.Value) {
	typed := len(args)
	switch in.Op {
	case ir.GEP:
		w.typ(in.Elem)
		w.str(", ")
	case ir.Load:
		w.typ(in.Type)
		w.str(", ")
	case ir.ExtractValue:
		typed = min(typed, 1)
	case ir.InsertValue:
		typed = min(typed, 2)
	}
	w.typedValues(args[:typed])
	for _, index := range args[typed:] {
		w.str(", ")
		w.value(index)
	}
	if in.Op.IsCast() || in.Op == ir.VAArg {
		w.strIf(in.Op != ir.VAArg, " to ")
		w.strIf(in.Op == ir.VAArg, ", ")
		w.typ(in.Type)
	}
}

func (w *writer) instruction(v ir.Value) {
	in, args := w.f.Inst(v), w.f.Args(v)
	if in.Type != ir.Void {
		w.value(v)
		w.str(" = ")
	}
	switch op := in.Op; {
	case op == ir.Call:
		w.call(v)
	case op.IsTerminator():
		w.terminator(op, args, w.f.Targets(v))
	case op == ir.Phi:
		w.phi(in, args, w.f.Targets(v))
	case op == ir.Alloca:
		w.alloca(in, args)
	case op == ir.Fence:
		w.str("fence")
		w.atomicity(in)
	case (op.IsBinary() || op == ir.ICmp || op == ir.FCmp) && len(args) == 2:
		w.opcode(in)
		w.typedValue(args[0])
		w.str(", ")
		w.value(args[1])
	default:
		w.opcode(in)
		w.operands(in, args)
		if !op.IsComputation() {
			w.atomicity(in)
			w.align(", ", in.Align)
		}
	}
}

func (w *writer) atomicity(in *ir.Inst) {
	if in.Order == ir.NotAtomic {
		return
	}
	w.labelled(" syncscope(", w.c.SyncScopeName(in.Scope))
	w.strIf(in.Scope != ir.ScopeSystem, ")")
	w.str(" " + in.Order.String())
	if in.Op == ir.CmpXchg {
		w.str(" " + in.FailOrder.String())
	}
}

func (w *writer) alloca(in *ir.Inst, args []ir.Value) {
	w.str("alloca ")
	w.typ(in.Elem)
	if len(args) > 0 && args[0] != w.c.Int(ir.I32, 1) {
		w.str(", ")
		w.typedValues(args)
	}
	w.align(", ", in.Align)
	w.addrSpace(", ", w.c.Space(in.Type), "")
}

func (w *writer) phi(in *ir.Inst, args []ir.Value, blocks []ir.Block) {
	w.opcode(in)
	w.typ(in.Type)
	for i, arg := range args {
		w.strIf(i > 0, ",")
		w.str(" [ ")
		w.value(arg)
		w.block(", ", blocks[i])
		w.str(" ]")
	}
}

func (w *writer) terminator(op ir.Op, args []ir.Value, targets []ir.Block) {
	w.str(op.String())
	switch op {
	case ir.Ret:
		w.char(' ')
		w.strIf(len(args) == 0, "void")
		w.typedValues(args)
	case ir.Br:
		w.block(" label ", targets[0])
	case ir.CondBr:
		w.char(' ')
		w.typedValues(args)
		for _, b := range targets {
			w.block(", label ", b)
		}
	case ir.Switch:
		for i, arg := range args {
			w.strIf(i > 0, "   ")
			w.char(' ')
			w.typedValue(arg)
			w.block(", label ", targets[i])
			w.strIf(i == 0, " [")
			w.char('\n')
		}
		w.str("  ]")
	}
}

func (w *writer) call(v ir.Value) {
	f := w.f
	in, callee, args := f.Inst(v), f.Callee(v), f.CallArgs(v)
	w.strIf(in.Flags.Has(ir.Tail), "tail ")
	w.strIf(in.Flags.Has(ir.MustTail), "musttail ")
	w.strIf(in.Flags.Has(ir.NoTail), "notail ")
	w.opcode(in)
	w.callConv(in.Conv)
	w.word(w.attrText(f.AttrsAt(in.Attrs, ir.ResultSlot)))
	w.addrSpace("", f.Space(f.Type(callee)), " ")
	if f.IsVariadic(in.Elem) {
		w.typ(in.Elem)
	} else {
		w.typ(in.Type)
	}
	w.char(' ')
	w.value(callee)
	w.char('(')
	for i, arg := range args {
		w.comma(i)
		w.typ(f.Type(arg))
		w.paramAttrs(f.AttrsAt(in.Attrs, ir.ParamSlot(i)))
		w.char(' ')
		w.value(arg)
	}
	if in.Flags.Has(ir.MustTail) && f.IsVariadic(f.Owner.ValueType) {
		w.comma(len(args))
		w.str("...")
	}
	w.char(')')
	w.attrGroup(f.AttrsAt(in.Attrs, ir.FuncSlot))
	w.bundles(f.Bundles(v), f.Args(v)[len(args):])
}

func (w *writer) bundles(bundles []ir.Bundle, operands []ir.Value) {
	for i, bundle := range bundles {
		w.strIf(i == 0, " [ ")
		w.comma(i)
		w.quoted(bundle.Tag)
		w.char('(')
		w.typedValues(operands[:bundle.Len])
		w.char(')')
		operands = operands[bundle.Len:]
	}
	w.strIf(len(bundles) > 0, " ]")
}

func (w *writer) record(r *ir.DebugRecord) {
	node := func(md ir.MD) {
		w.str(", ")
		w.metadata(md)
	}
	w.str("    #dbg_" + recordNames[r.Kind] + "(")
	if r.Kind == ir.DebugLabel {
		w.metadata(r.Variable)
	} else {
		w.strIf(r.ArgList, "!DIArgList(")
		w.strIf(!r.ArgList && len(r.Values) == 0, "!{}")
		for i, v := range r.Values {
			w.comma(i)
			w.typedValue(w.f.RecordValue(v))
		}
		w.strIf(r.ArgList, ")")
		node(r.Variable)
		node(r.Expr)
	}
	if r.Kind == ir.DebugAssign {
		node(r.AssignID)
		w.str(", ")
		w.typedValue(w.f.RecordValue(r.Address))
		node(r.AddressExpr)
	}
	node(r.Loc)
	w.str(")\n")
}
