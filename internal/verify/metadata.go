package verify

import "github.com/llptx/llptx/ir"

// checkMetadata checks the location, attachments and debug records of an instruction.
func (v *verifier) checkMetadata(inst ir.Value, in *ir.Inst) {
	if in.Loc != ir.NoMD {
		v.checkLocation(in.Loc)
	}
	for _, a := range v.f.Attached(inst) {
		v.checkAttachment(a, in)
	}
	if v.f.HasRecords() {
		records := v.f.Records(inst)
		for i := range records {
			v.checkRecord(&records[i])
		}
	}
}

func (v *verifier) checkMDHandle(md ir.MD) bool {
	return md == ir.NoMD || v.HasMD(md) || v.failf("metadata is not defined, or belongs to another context")
}

// checkKind checks that md, which the words what name, is a node of one kind.
func (v *verifier) checkKind(what string, md ir.MD, want ir.MDKind) bool {
	if !v.checkMDHandle(md) {
		return false
	}
	if got := v.MDKind(md); got != want {
		v.errorf("%s must be a %s, not a %s", what, want, got).Help("correct the metadata, or strip it")
		return false
	}
	return true
}

// checkLocation checks a location and those that it is inlined at.
func (v *verifier) checkLocation(loc ir.MD) bool {
	if v.validLocations.Has(loc) && v.MDKind(loc) == ir.DILocation {
		return true
	}
	v.chain = v.chain[:0]
	v.visiting.Clear()
	for {
		if !v.checkKind("a debug location", loc, ir.DILocation) {
			return false
		}
		if v.validLocations.Has(loc) {
			break
		}
		if !v.visit(loc) || !v.checkScope(v.MDField(loc, ir.KeyScope).Ref) {
			return false
		}
		if loc = v.MDField(loc, ir.KeyInlinedAt).Ref; loc == ir.NoMD {
			break
		}
	}
	for _, md := range v.chain {
		v.validLocations.Add(md)
	}
	return true
}

func (v *verifier) visit(md ir.MD) bool {
	v.chain = append(v.chain, md)
	return v.visiting.Add(md) || v.failf("a debug location or its scope is nested in itself")
}

// checkScope checks that lexical blocks lead from a location's scope to a subprogram.
func (v *verifier) checkScope(scope ir.MD) bool {
	first := len(v.chain)
	for v.checkMDHandle(scope) {
		kind := v.MDKind(scope)
		isBlock := kind == ir.DILexicalBlock || kind == ir.DILexicalBlockFile
		if !isBlock || v.validLocations.Has(scope) {
			if !isBlock && !v.checkKind("the scope of a debug location", scope, ir.DISubprogram) {
				return false
			}
			for _, block := range v.chain[first:] {
				v.validLocations.Add(block)
			}
			return true
		}
		if !v.visit(scope) {
			return false
		}
		scope = v.MDField(scope, ir.KeyScope).Ref
	}
	return false
}

func (v *verifier) checkAttachment(a ir.Attachment, in *ir.Inst) {
	if a.Kind == ir.AttachDebug || a.Kind >= ir.AttachAssignID {
		v.checkMDHandle(a.Node)
		return
	}
	if !v.HasMD(a.Node) || v.MDKind(a.Node) != ir.MDTuple {
		v.checkKind("!"+v.AttachKindName(a.Kind), a.Node, ir.MDTuple)
		return
	}
	fields := v.MDNode(a.Node).Fields
	switch a.Kind {
	case ir.AttachRange:
		if !v.isRange(fields, v.Scalar(in.Type)) {
			v.errorf("!range does not hold pairs of different bounds of the result's type, %s", v.spell(in.Type)).
				Help("write !{LOW, HIGH} on a load or call of an integer")
		}
	case ir.AttachNonNull:
		if v.Kind(in.Type) != ir.PtrKind {
			v.errorf("!nonnull applies only to pointers").Help("remove it")
		}
	case ir.AttachAlign:
		if v.Kind(in.Type) != ir.PtrKind || len(fields) != 1 || !v.isInteger(fields[0].Ref, ir.I64) ||
			!isAlignment(v.ConstBits(v.MDValue(fields[0].Ref))) {
			v.errorf("!align must hold one i64 that is a power of two, and applies only to pointers").Help("correct it, or remove it")
		}
	}
}

func (v *verifier) isInteger(md ir.MD, t ir.Type) bool {
	return v.HasMD(md) && v.HasConst(v.MDValue(md)) && v.Op(v.MDValue(md)) == ir.ConstInt && v.Type(v.MDValue(md)) == t
}

func (v *verifier) isRange(fields []ir.MDField, t ir.Type) bool {
	for i := 0; i+1 < len(fields); i += 2 {
		low, high := fields[i].Ref, fields[i+1].Ref
		if !v.isInteger(low, t) || !v.isInteger(high, t) || low == high {
			return false
		}
	}
	return len(fields) > 0 && len(fields)%2 == 0
}

func (v *verifier) checkRecord(r *ir.DebugRecord) {
	v.checkLocation(r.Loc)
	if r.Kind == ir.DebugLabel {
		v.checkKind("the label of a debug record", r.Variable, ir.DILabel)
		return
	}
	v.checkKind("the variable of a debug record", r.Variable, ir.DILocalVariable)
	v.checkKind("the expression of a debug record", r.Expr, ir.DIExpression)
	for _, value := range r.Values {
		v.checkRecordValue(value)
	}
	if r.Address != ir.NoValue {
		v.checkRecordValue(r.Address)
	}
}

func (v *verifier) checkRecordValue(value ir.Value) {
	if value.IsConst() {
		v.checkConst(value)
	} else if value == ir.NoValue || int(value) >= v.f.NumValues() {
		v.errorf("a debug record names no value of this function")
	}
}
