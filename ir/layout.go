package ir

import "math/bits"

// Align is an alignment. Larger alignments compare greater.
type Align uint8

// NoAlign is the alignment of what states none. It counts as one byte.
const NoAlign Align = 0

// AlignTo returns the greatest alignment that divides bytes, up to LLVM's limit of 4 GiB.
func AlignTo(bytes int64) Align { return Align(min(bits.TrailingZeros64(uint64(bytes)), 32) + 1) }

// Bytes returns the alignment in bytes.
func (a Align) Bytes() int64 { return 1 << (max(a, 1) - 1) }

// At returns what is known of the alignment of an address offset bytes on.
func (a Align) At(offset int64) Align { return min(max(a, 1), AlignTo(offset)) }

// RoundUp returns the least multiple of the alignment that is at least size.
func (a Align) RoundUp(size int64) int64 { return (size + a.Bytes() - 1) &^ (a.Bytes() - 1) }

// MaxSize is the size, in bytes, at which the sizes of absurd types saturate.
const MaxSize = 1 << 56

func (c *Context) layOut(t *typeInfo) {
	switch t.kind {
	case IntKind, FloatKind:
		t.align = c.layout.align(t.kind, t.bits)
	case PtrKind:
		rule := c.layout.pointer(t.space)
		t.bits, t.align = rule.bits, rule.align
	case VectorKind:
		t.bits = uint32(min(saturatingProduct(t.len, uint64(c.info(t.elem).bits)), 1<<31))
		t.align = c.layout.align(VectorKind, t.bits)
	case ArrayKind:
		elem := c.info(t.elem)
		t.unsized, t.align, t.size = elem.unsized, elem.align, saturatingProduct(t.len, elem.size)
		t.stored = t.size
		return
	case StructKind:
		c.layOutStruct(t)
		return
	default:
		t.unsized = true
		return
	}
	t.stored = (uint64(t.bits) + 7) / 8
	t.size = uint64(t.align.RoundUp(int64(t.stored)))
}

func (c *Context) layOutStruct(t *typeInfo) {
	if t.offsets == nil {
		t.offsets = make([]uint64, len(t.members))
	}
	t.unsized, t.align = t.opaque, AlignTo(1)
	var end int64
	for i, member := range t.members {
		field := c.info(member)
		t.unsized = t.unsized || field.unsized
		if !t.packed {
			end, t.align = field.align.RoundUp(end), max(t.align, field.align)
		}
		t.offsets[i] = uint64(end)
		end = min(end+int64(field.size), MaxSize)
	}
	t.size = uint64(t.align.RoundUp(end))
	t.stored = t.size
}

func saturatingProduct(a, b uint64) uint64 {
	if high, low := bits.Mul64(a, b); high == 0 {
		return min(low, MaxSize)
	}
	return MaxSize
}

// IsSized reports whether values of t can be held in memory.
func (c *Context) IsSized(t Type) bool { return !c.info(t).unsized }

// SizeOf returns the bytes from one t to the next in an array.
func (c *Context) SizeOf(t Type) int64 { return int64(c.info(t).size) }

// StoreSize returns the bytes that a store of t writes.
func (c *Context) StoreSize(t Type) int64 { return int64(c.info(t).stored) }

// AlignOf returns the ABI alignment of t.
func (c *Context) AlignOf(t Type) Align { return c.info(t).align }

// OffsetOf returns the byte offset of field or element i of a struct, an array, or a
// vector whose elements are whole bytes.
func (c *Context) OffsetOf(t Type, i int) int64 {
	switch info := c.info(t); info.kind {
	case StructKind:
		return int64(info.offsets[i])
	case VectorKind:
		return int64(i) * c.StoreSize(info.elem)
	default:
		return int64(i) * c.SizeOf(info.elem)
	}
}

// PathOffset returns the byte offset of the member that the indices of an extractvalue or insertvalue pick.
func (c *Context) PathOffset(t Type, indices []Value) (offset int64) {
	for _, index := range indices {
		i, _ := c.UintValue(index)
		offset, t = offset+c.OffsetOf(t, int(i)), c.Member(t, int(i))
	}
	return offset
}

// IndexType returns the integer type in which offsets from a pointer type are computed.
func (c *Context) IndexType(ptr Type) Type {
	return c.IntType(int(c.layout.pointer(c.Space(ptr)).indexBits))
}

// AllocaSpace returns the address space of stack slots.
func (c *Context) AllocaSpace() AddrSpace { return c.layout.allocaSpace }
