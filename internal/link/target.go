package link

import (
	"cmp"
	"fmt"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// amdgpuLayout holds the sizes and alignments of an AMDGPU module that states none.
const amdgpuLayout = "e-p:64:64-p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-p9:192:256:256:32-" +
	"i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-A5"

// chooseTarget settles the triple, the layout and the answers of __nvvm_reflect.
func (l *linker) chooseTarget() {
	first := l.inputs[0].module
	inputs := make([]*ir.Module, len(l.inputs))
	for i, u := range l.inputs {
		inputs[i] = u.module
		first.Triple = cmp.Or(first.Triple, u.module.Triple)
		first.DataLayout = cmp.Or(first.DataLayout, u.module.DataLayout)
	}
	l.amdgpu = first.IsAMDGPU()
	if l.Target != nil {
		l.target = l.Target(inputs)
	}
	for _, u := range l.inputs {
		l.target.FTZ = l.target.FTZ || flagIsSet(u.module, "nvvm-reflect-ftz")
	}
	if len(l.libraries) > 0 { // or else the first library to open would impose its layout
		layout := new(nvvm.Config).DataLayout()
		if l.amdgpu {
			layout = amdgpuLayout
		}
		_ = l.ir.AdoptLayout(layout) // both are well formed
	}
}

// checkTarget reports whether m, the module of u, fits the inputs that were opened before it.
func (l *linker) checkTarget(u *unit, m *ir.Module) bool {
	for _, earlier := range l.inputs {
		if earlier == u {
			break
		}
		other := earlier.module
		if other == nil {
			continue
		}
		if m.Arch() != other.Arch() {
			l.diags.Errorf(m.Pos, "the targets differ: %s is for %s, but %s is for %s",
				u.Name, cmp.Or(m.Triple, nvvm.Triple), earlier.Name, cmp.Or(other.Triple, nvvm.Triple)).
				Help("compile both for the same target triple")
			return false
		}
		if difference := layoutDifference(m, other); difference != "" {
			l.diags.Errorf(m.Pos, "the data layouts of %s and %s differ in %s", u.Name, earlier.Name, difference).
				Help("compile both with the same target options")
			return false
		}
		if other.DataLayout != "" { // those before the next were compared with this one
			break
		}
	}
	return true
}

// layoutDifference says how two layouts disagree on the types that modules exchange. It
// passes over what LLVM's versions and NVPTX's short pointers vary: integers past 64 bits
// and the width of pointers to on-chip memory.
func layoutDifference(a, b *ir.Module) string {
	if a.DataLayout == b.DataLayout || a.DataLayout == "" || b.DataLayout == "" {
		return ""
	}
	c := ir.NewContext()
	types := [...]ir.Type{ir.Ptr, c.PtrType(nvvm.Global), ir.I8, ir.I16, ir.I32, ir.I64, ir.Half, ir.Float, ir.Double}
	var sizes, aligns [2][len(types)]int64
	var stacks [2]ir.AddrSpace
	for side, layout := range [...]string{a.DataLayout, b.DataLayout} {
		if err := c.SetLayout(layout); err != nil {
			return fmt.Sprintf("that %v", err)
		}
		for i, t := range types {
			sizes[side][i], aligns[side][i] = c.StoreSize(t), c.AlignOf(t).Bytes()
		}
		stacks[side] = c.AllocaSpace()
	}
	for i, t := range types {
		if sizes[0][i] != sizes[1][i] {
			return fmt.Sprintf("the size of %s: %d and %d bytes", c.TypeString(t), sizes[0][i], sizes[1][i])
		}
		if aligns[0][i] != aligns[1][i] {
			return fmt.Sprintf("the alignment of %s: %d and %d bytes", c.TypeString(t), aligns[0][i], aligns[1][i])
		}
	}
	if stacks[0] != stacks[1] {
		return fmt.Sprintf("the address space of the stack: %d and %d", stacks[0], stacks[1])
	}
	return ""
}
