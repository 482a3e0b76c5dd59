package sim

import (
	"fmt"
	"math"

	"github.com/llptx/llptx/device/internal/ptx"
)

// maxAccess is the size of the widest load or store, in bytes.
const maxAccess = 32

// An access is the memory operand of an instruction.
type access struct {
	space       ptx.Space
	remote      bool // .shared::cluster: it may reach other blocks
	writes      bool
	mayOverhang bool // see [access.allowOverhang]
	base        reg
	offset      uint64
	significant uint64 // the bits of the address that count
	size        uint64 // also the alignment that it needs
}

// stateSpace consumes the instruction's state space.
func (d *decoder) stateSpace() (space ptx.Space, remote bool) {
	switch d.op.OneOf("global", "shared", "shared::cta", "shared::cluster", "local", "const", "param", "param::entry", "param::func") {
	case "global":
		return ptx.Global, false
	case "shared", "shared::cta":
		return ptx.Shared, false
	case "shared::cluster":
		return ptx.Shared, true
	case "local":
		return ptx.Local, false
	case "const":
		return ptx.Const, false
	case "":
		return ptx.Generic, true
	}
	return ptx.Param, false
}

// address takes an operand [base+offset], in the instruction's next state space.
func (d *decoder) address(size int, writes bool) *access {
	o := d.take()
	if o.Kind != ptx.Address || len(o.Elems) != 1 || o.Elems[0].Kind > ptx.Integer {
		d.fail("%s needs an address of the form [base+offset]", d.stmt.Name)
	}
	if size > maxAccess {
		d.unsupported()
	}
	a := &access{writes: writes, base: zero, offset: o.Elems[0].Bits, significant: math.MaxUint64, size: uint64(size)}
	a.space, a.remote = d.stateSpace()
	name := o.Elems[0].Name
	if name == "" {
		return a
	}
	s, ok := d.lookUp(name)
	switch {
	case !ok:
		d.fail("%s is not a declared register or variable", name)
	case s.space == ptx.Reg:
		a.significant = 1<<s.decl.Type.Bits() - 1
	case a.space != ptx.Generic && a.space != s.decl.Space && a.space != s.space:
		d.fail("%s cannot reach %s, which is in .%s", d.stmt.Name, name, s.decl.Space)
	default:
		a.space = s.space
		d.checkFrameBounds(a, s)
	}
	a.base, a.offset = s.reg, a.offset+s.offset
	return a
}

// checkFrameBounds catches a named access that leaves its variable but not the stack.
func (d *decoder) checkFrameBounds(a *access, s symbol) {
	offset, size := a.offset, uint64(s.decl.Size)
	if s.reg == framePointer && (offset > size || a.size > size-offset) {
		d.eachThread(func(w *warp, lane int) {
			w.fault(lane, "%s is out of bounds: %s", a, describeOffset(offset, s.decl.Name, size))
		})
	}
}

func (a *access) String() string {
	kind := "read"
	if a.writes {
		kind = "write"
	}
	return fmt.Sprintf("%d-byte %s %s", a.size, a.space, kind)
}

func describeOffset(offset uint64, name string, size uint64) string {
	return fmt.Sprintf("offset %d in %s, which has %d bytes", int64(offset), name, size)
}

// addressIn returns the address that a lane accesses.
func (a *access) addressIn(w *warp, lane int) uint64 {
	return (w.get(a.base, lane) + a.offset) & a.significant
}

// A view is the object that an access reached. The next lane's access may use
// it again if its address is less than reach bytes past base.
type view struct {
	base, reach uint64
	data        []byte
	space       ptx.Space
}

// locate finds the object that holds an access at addr, or faults.
func (w *warp) locate(a *access, lane int, addr uint64) view {
	space, inner := a.space, addr // inner is the address within space
	// The ISA puts the parameter window inside the global one.
	if space == ptx.Generic || space == ptx.Global && spaceOf(addr) == ptx.Param {
		space = spaceOf(addr)
		inner -= windowOf(space)
	}
	l := w.block.cluster.launch
	var o *object
	var stack object
	readOnly := false
	switch space {
	case ptx.Global:
		if s := l.memory.find(inner); s != nil {
			o, readOnly = &s.object, s.owner == moduleConstant
		}
	case ptx.Shared:
		if b := w.sharedOwner(a, lane, inner); b != nil {
			o = b.shared.nearest(inner)
		}
	case ptx.Local:
		stack = object{"the thread's stack", localBase, w.stacks[lane]}
		o = &stack
	case ptx.Const:
		o, readOnly = l.program.module.constants.nearest(inner), true
	case ptx.Param:
		o, readOnly = l.params.nearest(inner), true
	}
	if o == nil {
		w.fault(lane, "%s at %#x is out of bounds: nothing is allocated there", a, addr)
	}
	inBounds := o.holds(inner, a.size) || a.mayOverhang && o.touches(inner, a.size)
	if !inBounds || inner&(a.size-1) != 0 || readOnly && a.writes {
		w.accessFault(a, lane, addr, inner, space, *o)
	}
	v := view{base: o.base + addr - inner, data: o.data, space: space}
	if space != ptx.Local {
		v.reach = uint64(len(o.data)) - a.size + 1
	}
	return v
}

func (w *warp) accessFault(a *access, lane int, addr, inner uint64, space ptx.Space, o object) {
	where := describeOffset(inner-o.base, o.name, uint64(len(o.data)))
	switch {
	case !o.holds(inner, a.size):
		w.fault(lane, "%s at %#x is out of bounds: %s", a, addr, where)
	case inner&(a.size-1) != 0:
		w.fault(lane, "%s at %#x is misaligned: %s", a, addr, where)
	case space == ptx.Param:
		w.fault(lane, "%s at %#x is to read-only parameter space: %s", a, addr, where)
	}
	w.fault(lane, "%s at %#x is to read-only constant space: %s", a, addr, where)
}

// sharedOwner returns the block that a shared address belongs to, or nil.
func (w *warp) sharedOwner(a *access, lane int, addr uint64) *block {
	rank, blocks := addr>>rankShift, w.block.cluster.blocks
	switch {
	case rank == uint64(w.block.rank):
		return w.block
	case !a.remote || rank >= uint64(len(blocks)):
		return nil
	case blocks[rank].liveWarps == 0:
		w.fault(lane, "%s at %#x is in the shared memory of block (%v), which has exited", a, addr, blocks[rank].id)
	}
	return blocks[rank]
}

// bytes returns the memory of one lane's access, and the space that it is in.
func (w *warp) bytes(a *access, lane int) ([]byte, ptx.Space) {
	addr := a.addressIn(w, lane)
	v := w.locate(a, lane, addr)
	return v.data[addr-v.base:][:a.size], v.space
}
