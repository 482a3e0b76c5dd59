package upgrade

import (
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// upgradeAnnotations turns the entries of !nvvm.annotations into conventions and attributes:
//
//	!{ptr @k, !"kernel", i32 1, !"maxntidy", i32 4}
//
//	define ptx_kernel void @k() "nvvm.maxntid"="1,4"
//
// Keys that have no modern form stay. Repeated nodes, and those of deleted globals, go.
func upgradeAnnotations(m *ir.Module, diags *diag.List) {
	nodes := m.NamedNodes(nvvm.AnnotationsName)
	if len(nodes) == 0 {
		return
	}
	var kept []ir.MD
	var content []byte
	seen := make(map[string]bool)
	a := annotation{Module: m, diags: diags, slots: make(map[*ir.Global][]ir.AttrSet)}
	for _, md := range nodes {
		if a.node, a.target = m.MDNode(md), annotated(m, md); a.target == nil {
			continue
		}
		rest := a.upgrade()
		content = content[:0]
		for _, field := range rest {
			content = binary.LittleEndian.AppendUint32(content, uint32(field.Ref))
		}
		if len(rest) > 1 && !seen[string(content)] {
			seen[string(content)] = true
			kept = append(kept, m.NewMD(ir.MDNode{Kind: ir.MDTuple, Pos: a.node.Pos, Fields: rest}))
		}
	}
	for g, sets := range a.slots {
		sets[ir.FuncSlot] = g.AttrsAt(ir.FuncSlot)
		g.Attrs = m.AttrList(sets...)
	}
	m.SetNamedNodes(nvvm.AnnotationsName, kept)
}

// annotated returns the global that a node is about, or nil.
func annotated(m *ir.Module, md ir.MD) *ir.Global {
	if m.MDKind(md) != ir.MDTuple {
		return nil
	}
	v := m.MDValue(m.MDOperand(md, 0))
	for m.Op(v) == ir.BitCast || m.Op(v) == ir.AddrSpaceCast {
		v = m.Args(v)[0]
	}
	return m.Global(v)
}

// annotation is one node: a global, then pairs of a key and a value.
type annotation struct {
	*ir.Module
	diags  *diag.List
	node   ir.MDNode
	target *ir.Global
	key    string

	// slots holds the attributes of results and parameters until all nodes have been read, so
	// that a function with many annotations gets only one new list.
	slots map[*ir.Global][]ir.AttrSet
}

func (a *annotation) errorf(help, format string, args ...any) {
	pos := a.node.Pos
	if pos == diag.NoPos {
		pos = a.target.Pos
	}
	a.diags.Errorf(pos, "the annotation %q of @%s "+format, append([]any{a.key, a.target.Name()}, args...)...).Help("%s", help)
}

// upgrade applies the pairs that have a modern form, and returns the node without them.
func (a *annotation) upgrade() []ir.MDField {
	rest := []ir.MDField{{Ref: a.MDConst(a.target.Addr())}}
	for pairs := a.node.Fields[1:]; len(pairs) > 0; pairs = pairs[2:] {
		const shape = `follow the global with pairs of a key and a value, as in !"maxntidx", i32 128`
		switch a.key = a.MDText(pairs[0].Ref); {
		case a.MDKind(pairs[0].Ref) != ir.MDText:
			a.diags.Errorf(a.node.Pos, "an annotation of @%s has a key that is not a string", a.target.Name()).Help(shape)
			return nil
		case len(pairs) == 1:
			a.errorf(shape, "has no value")
			return nil
		case !a.apply(pairs[1].Ref):
			rest = append(rest, pairs[:2]...)
		}
	}
	return rest
}

// limitAttr returns the attribute that a key for a launch limit becomes, and which of its numbers the key gives.
func limitAttr(key string) (attr string, axis int) {
	switch key {
	case "minctasm", "maxnreg", "maxclusterrank":
		return "nvvm." + key, 0
	case "cluster_max_blocks":
		return "nvvm.maxclusterrank", 0
	case "maxntidx", "maxntidy", "maxntidz", "reqntidx", "reqntidy", "reqntidz", "cluster_dim_x", "cluster_dim_y", "cluster_dim_z":
		last := len(key) - 1
		return "nvvm." + strings.TrimSuffix(key[:last], "_"), int(key[last] - 'x')
	}
	return "", 0
}

// apply reports whether the key has a modern form, and gives it that form.
func (a *annotation) apply(value ir.MD) bool {
	attr, axis := limitAttr(a.key)
	if attr == "" && a.key != "kernel" && a.key != "align" && a.key != "grid_constant" {
		return false
	}
	n, isInt := a.UintValue(a.MDValue(value))
	switch {
	case a.target.Kind != ir.Function:
		a.errorf("annotate the function itself", "applies only to a function")
	case a.key == "grid_constant":
		a.markGridConstants(value)
	case !isInt:
		a.errorf("give it a value such as i32 1", "is not an integer")
	case a.key == "kernel":
		if n != 0 {
			a.markKernel()
		}
	case a.key == "align":
		a.align(n>>16, n&0xFFFF)
	default:
		a.setLimit(attr, axis, n)
	}
	return true
}

// markKernel also serves AMDGPU, whose kernels old OpenMP annotated too.
func (a *annotation) markKernel() {
	switch {
	case a.target.IsKernel():
	case a.IsAMDGPU():
		a.target.Conv = ir.AMDGPUKernel
	default:
		a.target.Conv = ir.PTXKernel
	}
}

func (a *annotation) setLimit(attr string, axis int, n uint64) {
	var extents []string
	if text, ok := a.target.StringAttr(attr); ok && text != "" {
		extents = strings.Split(text, ",")
	}
	for len(extents) <= axis {
		extents = append(extents, "1")
	}
	extents[axis] = strconv.FormatUint(n, 10)
	a.target.AddAttrs(ir.FuncSlot, ir.StringAttr(attr, strings.Join(extents, ",")))
}

// align takes an index in which 0 is the result and 1 the first parameter.
func (a *annotation) align(index, bytes uint64) {
	const packing = "the low 16 bits are the alignment, and the rest is 0 for the result or a parameter counted from 1"
	switch {
	case index > a.numParams():
		a.errorf(packing, "names parameter %d, but there are only %d", index, a.numParams())
	case bytes == 0 || bytes&(bytes-1) != 0:
		a.errorf(packing, "gives the alignment %d, which is not a power of two", bytes)
	default:
		a.addAttr(index, ir.Attr{Kind: ir.AttrAlignStack, Int: bytes})
	}
}

func (a *annotation) markGridConstants(list ir.MD) {
	const shape = "list the parameters, counted from 1, as in !{i32 1, i32 3}"
	if a.MDKind(list) != ir.MDTuple {
		a.errorf(shape, "is not a list")
		return
	}
	for _, field := range a.MDNode(list).Fields {
		index, ok := a.UintValue(a.MDValue(field.Ref))
		if !ok || index == 0 || index > a.numParams() {
			a.errorf(shape, "names something other than one of its %d parameters", a.numParams())
			return
		}
		a.addAttr(index, ir.StringAttr("nvvm.grid_constant", ""))
	}
}

// addAttr adds to the result, which has the index 0, or to a parameter.
func (a *annotation) addAttr(index uint64, attr ir.Attr) {
	sets := a.slots[a.target]
	if sets == nil {
		old := a.Slots(a.target.Attrs)
		sets = make([]ir.AttrSet, max(len(old), int(ir.ParamSlot(int(a.numParams())))))
		copy(sets, old)
		a.slots[a.target] = sets
	}
	slot := ir.ResultSlot + ir.Slot(index)
	sets[slot] = a.AddAttrs(sets[slot], attr)
}

func (a *annotation) numParams() uint64 { return uint64(len(a.ParamTypes(a.target.ValueType))) }
